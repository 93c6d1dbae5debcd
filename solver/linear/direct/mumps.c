#include "solver/linear/direct/mumps.h"

#include "base/blas.h"
#include "solver/linear/linear.h"

#include <dmumps_c.h>
#include <stdlib.h>

/* MUMPS's manual counts from 1. */
#define ICNTL(k) icntl[(k)-1]
#define CNTL(k) cntl[(k)-1]
#define INFOG(k) infog[(k)-1]

typedef enum { JOB_END = -2, JOB_BEGIN = -1, JOB_ANALYSE = 1, JOB_FACTORIZE = 2, JOB_SOLVE = 3 } MumpsJob;
enum { WHOLE_WORLD = -987654, GENERAL_SYMMETRIC = 2 };
enum { SHORT_OF_INDICES = -8, SHORT_OF_REALS = -9, SINGULAR = -10, OUT_OF_MEMORY = -13 };

struct Mumps {
    Pool pool;
    BlockMatrix matrix;
    double *scales; /* by unknown; they bring the diagonal near 1 */
    DMUMPS_STRUC_C solver;
    bool begun;
};

static int call(Mumps *mumps, MumpsJob job)
{
    USING_BLAS;
    mumps->solver.job = job;
    dmumps_c(&mumps->solver);
    return mumps->solver.INFOG(1);
}

static Status run_job(Mumps *mumps, MumpsJob job, Error *err)
{
    enum { MOST_SPARE_PERCENT = 1000 };
    DMUMPS_STRUC_C *solver = &mumps->solver;
    int outcome = call(mumps, job);
    /* Pivots that were put off take more room than planned. */
    while ((outcome == SHORT_OF_INDICES || outcome == SHORT_OF_REALS) && solver->ICNTL(14) < MOST_SPARE_PERCENT) {
        solver->ICNTL(14) *= 3;
        outcome = call(mumps, job);
    }
    if (outcome == SINGULAR)
        return FAIL(err, STATUS_FAILED, "the stiffness matrix is singular; %s", ill_conditioning_causes);
    if (outcome == OUT_OF_MEMORY)
        return FAIL(err, STATUS_MACHINE, "the direct solver is out of memory; it needs about %d MB", solver->INFOG(17));
    return outcome >= 0
               ? STATUS_OK
               : FAIL(err, STATUS_MACHINE, "the direct solver failed: MUMPS reports %d, %d", outcome, solver->INFOG(2));
}

/* The lower triangle, scaled. */
static void list_entries(Mumps *mumps)
{
    const BlockMatrix *matrix = &mumps->matrix;
    DMUMPS_STRUC_C *solver = &mumps->solver;
    int64_t entry = 0;
    for (int32_t node = 0; node < matrix->row_count; node++)
        for (int32_t b = matrix->row_start[node]; b < matrix->row_start[node + 1] && matrix->columns[b] <= node; b++)
            for (int k = 0; k < 9; k++) {
                const int32_t row = 3 * node + k / 3;
                const int32_t column = 3 * matrix->columns[b] + k % 3;
                if (column > row)
                    continue;
                solver->irn[entry] = row + 1;
                solver->jcn[entry] = column + 1;
                solver->a[entry++] =
                    mumps->scales[row] * matrix_block(matrix, b)[block_place_of(k)] * mumps->scales[column];
            }
}

Status mumps_factorize(Mumps *mumps, int32_t *negative_eigenvalues, Error *err)
{
    const BlockMatrix *matrix = &mumps->matrix;
    for (int32_t i = 0; i < mumps->solver.n; i++) {
        const double diagonal = fabs(matrix_block(matrix, matrix_find(matrix, i / 3, i / 3))[4 * (int64_t)(i % 3)]);
        if (!isfinite(diagonal))
            return FAIL(err, STATUS_FAILED, "the stiffness is too large to compute with");
        /* A power of two, so that scaling rounds nothing. */
        mumps->scales[i] = diagonal > 0 ? ldexp(1, -ilogb(diagonal) / 2) : 1;
    }
    list_entries(mumps);
    TRY(run_job(mumps, JOB_FACTORIZE, err));
    *negative_eigenvalues = mumps->solver.INFOG(12);
    return STATUS_OK;
}

Status mumps_solve(Mumps *mumps, double vector[], Error *err)
{
    for (int32_t i = 0; i < mumps->solver.n; i++)
        vector[i] *= mumps->scales[i];
    mumps->solver.rhs = vector;
    TRY(run_job(mumps, JOB_SOLVE, err));
    for (int32_t i = 0; i < mumps->solver.n; i++)
        vector[i] *= mumps->scales[i];
    return STATUS_OK;
}

static void choose_controls(DMUMPS_STRUC_C *solver)
{
    solver->ICNTL(1) = solver->ICNTL(2) = solver->ICNTL(3) = solver->ICNTL(4) = 0; /* print nothing */
    solver->ICNTL(6) = solver->ICNTL(8) = 0;                                       /* no matching and no scaling */
    solver->ICNTL(7) = solver->ICNTL(12) = 1;                                      /* the order is given */
    solver->CNTL(1) = 1e-6; /* the least pivot against its column; a tangent is nearly definite */
}

Status mumps_open(const BlockMatrix *matrix, const int32_t places[], Mumps **mumps, Error *err)
{
    CREATE(*mumps, .matrix = *matrix, .solver = {.sym = GENERAL_SYMMETRIC, .par = 1, .comm_fortran = WHOLE_WORLD});
    Mumps *own = *mumps;
    DMUMPS_STRUC_C *solver = &own->solver;
    TRY(run_job(own, JOB_BEGIN, err));
    own->begun = true;
    choose_controls(solver);
    solver->n = 3 * matrix->row_count;
    solver->nnz = (9 * (int64_t)matrix->block_count + solver->n) / 2;
    ALLOCATE(&own->pool, solver->irn, solver->nnz);
    ALLOCATE(&own->pool, solver->jcn, solver->nnz);
    ALLOCATE(&own->pool, solver->a, solver->nnz);
    ALLOCATE(&own->pool, solver->perm_in, solver->n);
    ALLOCATE(&own->pool, own->scales, solver->n);
    for (int32_t i = 0; i < solver->n; i++)
        solver->perm_in[i] = 3 * places[i / 3] + i % 3 + 1;
    list_entries(own);
    TRY(run_job(own, JOB_ANALYSE, err));
    return memory_require(1e6 * solver->INFOG(17), "the direct solver", err);
}

void mumps_close(Mumps *mumps)
{
    if (!mumps)
        return;
    if (mumps->begun)
        call(mumps, JOB_END);
    pool_release(&mumps->pool);
    free(mumps);
}
