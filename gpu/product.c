/* The product of a block matrix and a vector, by cuSPARSE. */
#include "gpu/device.h"

#include <cusparse.h>
#include <stdlib.h>
#include <string.h>

/* Gives the same bits on every run. */
static const cusparseSpMVAlg_t algorithm = CUSPARSE_SPMV_BSR_ALG1;
static const double one = 1;
static const double zero = 0;

/* A matrix of more than 2^31 values is given in slabs of rows, so that no 32-bit index can overflow. */
enum { MOST_BLOCKS_IN_SLAB = INT32_MAX / 9 };

typedef struct {
    int64_t first_row;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t y;
    void *buffer;
} Slab;

typedef struct {
    Product product;
    Arena arena;
    Pool pool;
    cusparseHandle_t handle;
    cusparseDnVecDescr_t x;
    LIST(Slab) slabs;
} SparseProduct;

static void check(SparseProduct *own, cusparseStatus_t result, const char *call)
{
    if (result != CUSPARSE_STATUS_SUCCESS)
        backend_fail(own->arena.backend, STATUS_MACHINE, "the GPU failed in %.*s: %s", (int)strcspn(call, "("), call,
                     cusparseGetErrorString(result));
}

#define SPARSE(own, call) ((own)->arena.backend->status == STATUS_OK ? check(own, call, #call) : (void)0)
#define DESTROY(own, destroy, object) ((object) ? check(own, destroy(object), #destroy) : (void)0)

static void multiply(Product *product, const double *x, double *y)
{
    SparseProduct *own = (SparseProduct *)product;
    SPARSE(own, cusparseDnVecSetValues(own->x, (double *)x));
    for (const Slab *slab = own->slabs.items; slab < own->slabs.items + own->slabs.count; slab++) {
        SPARSE(own, cusparseDnVecSetValues(slab->y, y + 3 * slab->first_row));
        SPARSE(own, cusparseSpMV(own->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, slab->matrix, own->x, &zero,
                                 slab->y, CUDA_R_64F, algorithm, slab->buffer));
    }
}

static void release(Product *product)
{
    SparseProduct *own = (SparseProduct *)product;
    DESTROY(own, cusparseDestroyDnVec, own->x);
    for (int64_t s = 0; s < own->slabs.count; s++) {
        DESTROY(own, cusparseDestroyDnVec, own->slabs.items[s].y);
        DESTROY(own, cusparseDestroySpMat, own->slabs.items[s].matrix);
    }
    DESTROY(own, cusparseDestroy, own->handle);
    arena_release(&own->arena);
    pool_release(&own->pool);
    free(own);
}

/* `rows` has its own row_start, from 0. */
static Status add_slab(SparseProduct *own, const BlockMatrix *rows, int32_t first_row, int32_t column_count, double *y,
                       Error *err)
{
    APPEND(&own->pool, own->slabs, (Slab){.first_row = first_row});
    Slab *slab = &own->slabs.items[own->slabs.count - 1];
    size_t buffer_size = 0;
    SPARSE(own, cusparseCreateBsr(&slab->matrix, rows->row_count, column_count, rows->block_count, 3, 3,
                                  (void *)rows->row_start, (void *)rows->columns, rows->values, CUSPARSE_INDEX_32I,
                                  CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F, CUSPARSE_ORDER_ROW));
    SPARSE(own, cusparseCreateDnVec(&slab->y, 3 * (int64_t)rows->row_count, y, CUDA_R_64F));
    SPARSE(own, cusparseSpMV_bufferSize(own->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, slab->matrix, own->x,
                                        &zero, slab->y, CUDA_R_64F, algorithm, &buffer_size));
    slab->buffer = arena_allocate(&own->arena, (int64_t)buffer_size, 1);
    return STATUS_OK;
}

/* The arrays of every slab start on a multiple of 16 bytes. */
static bool may_cut(const int32_t *start, int32_t first, int32_t row)
{
    return start[row] - start[first] >= MOST_BLOCKS_IN_SLAB / 2 && row % 2 == 0 && start[row] % 4 == 0;
}

static Status cut_slabs(SparseProduct *own, const BlockMatrix *matrix, double *y, Error *err)
{
    SCRATCH(scratch);
    int32_t *start = NULL;
    int32_t *own_start = NULL;
    ALLOCATE(&scratch, start, matrix->row_count + 1);
    ALLOCATE(&scratch, own_start, matrix->row_count + 1);
    backend_copy(own->arena.backend, start, matrix->row_start, (size_t)(matrix->row_count + 1) * sizeof *start,
                 TO_HOST);
    TRY(backend_finish(own->arena.backend, err));
    for (int32_t first = 0, count = 0; first < matrix->row_count; first += count) {
        for (count = 0; first + count < matrix->row_count && !may_cut(start, first, first + count); count++)
            own_start[count + 1] = start[first + count + 1] - start[first];
        const BlockMatrix rows = {count, own_start[count], UPLOAD(&own->arena, own_start, count + 1),
                                  matrix->columns + start[first], matrix_block(matrix, start[first])};
        TRY(add_slab(own, &rows, first, matrix->row_count, y, err));
    }
    return STATUS_OK;
}

Status gpu_plan_product(Backend *backend, const BlockMatrix *matrix, Product **product, Error *err)
{
    SparseProduct *own = NULL;
    CREATE(own, .product = {multiply, release}, .arena.backend = backend);
    *product = &own->product;
    const int64_t size = 3 * (int64_t)matrix->row_count;
    ARENA(scratch, backend);
    double *x = arena_allocate(&scratch, size, sizeof *x);
    double *y = arena_allocate(&scratch, size, sizeof *y);
    SPARSE(own, cusparseCreate(&own->handle));
    SPARSE(own, cusparseSetStream(own->handle, gpu_of(backend)->stream));
    SPARSE(own, cusparseCreateDnVec(&own->x, size, x, CUDA_R_64F));
    TRY(matrix->block_count <= MOST_BLOCKS_IN_SLAB ? add_slab(own, matrix, 0, matrix->row_count, y, err)
                                                   : cut_slabs(own, matrix, y, err));
    multiply(*product, x, y); /* loads the library's kernels */
    return backend_finish(backend, err);
}
