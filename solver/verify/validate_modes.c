/* Each mode must be one of the reference's, they must all differ, and the reference must have no lower one. */
#include "solver/linear/tridiagonal.h"
#include "solver/reference/reference.h"
#include "solver/verify/validators.h"

#include <string.h>

typedef struct {
    Pool pool;
    ReferenceMatrices matrices;
    const Solution *solution;
    int32_t node_count;
    double zero;  /* a squared frequency below this is that of a rigid motion */
    double shift; /* keeps the matrix of a free body definite */
    double (*vector)[3], (*image)[3], (*spare)[3];
} Audit;

static void audit_release(Audit *audit)
{
    reference_matrices_release(&audit->matrices);
    pool_release(&audit->pool);
}

static double squared_frequency(const Mode *mode)
{
    return 4 * M_PI * M_PI * mode->frequency * mode->frequency;
}

/* image = M x */
static void multiply_mass_by(const Audit *audit, const double x[][3])
{
    memset(audit->image, 0, sizeof *audit->image * audit->node_count);
    reference_multiply(&audit->matrices, 0, 1, x, audit->image);
}

static void add_multiple(const Audit *audit, double factor, const double x[][3], double y[][3])
{
    for (int64_t i = 0; i < 3 * (int64_t)audit->node_count; i++)
        y[i / 3][i % 3] += factor * x[i / 3][i % 3];
}

/* The worst of: the correction of one inverse iteration, the error of the Rayleigh quotient, and the departure from
 * orthonormality. */
static Status check_mode(Audit *audit, const Mode *mode, Difference *difference, Error *err)
{
    const int32_t count = audit->node_count;
    const double value = squared_frequency(mode);
    TRY(reference_linear_forces(audit->matrices.model, mode->shape, audit->spare, err));
    multiply_mass_by(audit, mode->shape);
    add_multiple(audit, -value, audit->image, audit->spare);
    double worst = fabs(reference_dot(count, mode->shape, audit->spare)) / fmax(value, 1e3 * audit->zero);
    FOR_EACH (const Mode, other, audit->solution->modes)
        worst = fmax(worst, fabs(reference_dot(count, other->shape, audit->image) - (other == mode)));
    TRY(reference_solve(&audit->matrices, 1, audit->shift, 1e-3, audit->spare, audit->vector, err));
    *difference = difference_against(count, audit->vector, sqrt(reference_dot(count, mode->shape, mode->shape)));
    difference->relative = fmax(difference->relative, worst);
    return STATUS_OK;
}

/* Takes the modes out of the vector and scales it to unit mass. Returns its length before, and leaves M times it. */
static double deflate(const Audit *audit, double vector[][3])
{
    for (int pass = 0; pass < 2; pass++) {
        multiply_mass_by(audit, vector);
        FOR_EACH (const Mode, mode, audit->solution->modes)
            add_multiple(audit, -reference_dot(audit->node_count, mode->shape, audit->image), mode->shape, vector);
    }
    multiply_mass_by(audit, vector);
    const double length = sqrt(reference_dot(audit->node_count, vector, audit->image));
    for (int64_t i = 0; i < 3 * (int64_t)audit->node_count; i++) {
        vector[i / 3][i % 3] /= length;
        audit->image[i / 3][i % 3] /= length;
    }
    return length;
}

/* Lanczos iterations on (K + shift M)^-1 M, beside the modes that were found. They approach the lowest other squared
 * frequency from above. */
static Status find_next_value(Audit *audit, double *value, Error *err)
{
    enum { ITERATIONS = 40 };
    const LoadStep *load_step = audit->matrices.load_step;
    const int32_t count = audit->node_count;
    int64_t left = -audit->solution->modes.count;
    Tridiagonal matrix = {0};
    double(*before)[3] = NULL;
    double(*load)[3] = NULL;
    ALLOCATE(&audit->pool, before, count);
    ALLOCATE(&audit->pool, load, count);
    for (int64_t i = 0; i < 3 * (int64_t)count; i++) {
        const bool constrained = load_step->dirichlet_of[i / 3][i % 3] != UNCONSTRAINED;
        audit->vector[i / 3][i % 3] = constrained ? 0 : hash_noise(1, (uint64_t)i);
        left += !constrained;
    }
    for (int k = 0; k < MIN(ITERATIONS, left); k++) {
        const double length = deflate(audit, audit->vector);
        if (k && !(length > 1e-6 * matrix.diagonal[0]))
            break;
        memcpy(load, audit->image, sizeof *load * count);
        TRY(reference_solve(&audit->matrices, 1, audit->shift, 1e-6, load, audit->spare, err));
        matrix.beside[k] = k ? length : 0;
        matrix.diagonal[matrix.size++] = reference_dot(count, audit->spare, audit->image);
        add_multiple(audit, -matrix.diagonal[k], audit->vector, audit->spare);
        add_multiple(audit, -matrix.beside[k], before, audit->spare);
        memcpy(before, audit->vector, sizeof *before * count);
        memcpy(audit->vector, audit->spare, sizeof *before * count);
    }
    *value = 1 / tridiagonal_largest_eigenvalue(&matrix) - audit->shift;
    return STATUS_OK;
}

Status validate_modes(const Problem *problem, const Solution *solution, Validation *validation, Error *err)
{
    const Model *model = problem->model;
    const LoadStep *load_step = problem->load_step;
    const Bounds bounds = bounds_of(model->mesh.coords, model->mesh.node_count);
    const double highest = squared_frequency(&solution->modes.items[solution->modes.count - 1]);
    double natural = INFINITY; /* near the lowest squared frequency of a thick body */
    FOR_EACH (const Material, material, model->materials)
        natural =
            fmin(natural, material->parameters[PARAMETER_SHEAR] / material->density / pow(bounds_size(&bounds), 2));
    SCOPED(audit_release)
    Audit audit = {.solution = solution, .node_count = model->mesh.node_count, .zero = 1e-9 * natural};
    audit.shift = highest > audit.zero ? highest / 10 : natural;
    ALLOCATE(&audit.pool, audit.vector, audit.node_count);
    ALLOCATE(&audit.pool, audit.image, audit.node_count);
    ALLOCATE(&audit.pool, audit.spare, audit.node_count);
    TRY(reference_matrices_open(load_step, &audit.matrices, err));
    /* An error in a shape shows squared in its frequency. */
    validation->displacement.tolerance = fmin(WIDEST_LIMIT, 10 * sqrt(fmax(modal_tolerance(problem), solution->error)));
    FOR_EACH (const Mode, mode, solution->modes) {
        Difference difference;
        TRY(check_mode(&audit, mode, &difference, err));
        if (!(difference.relative <= validation->displacement.difference.relative))
            validation->displacement.difference = difference;
    }
    double next = 0;
    TRY(find_next_value(&audit, &next, err));
    validation->missed_mode = highest > audit.zero && next < highest * (1 - WIDEST_LIMIT);
    validation->missed_frequency = sqrt(fmax(next, 0)) / (2 * M_PI);
    return STATUS_OK;
}
