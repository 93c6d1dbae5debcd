/* The product of a block matrix and a vector, by cuSPARSE. */
#include "gpu/device.h"

#include <stdlib.h>

static const double one = 1;
static const double zero = 0;

/* A matrix of more than 2^31 values is given in slabs of rows, so that no 32-bit index can overflow. */
enum { MOST_BLOCKS_IN_SLAB = INT32_MAX / 9 };

typedef struct {
    int64_t first_row;
    BlockMatrix rows; /* with its own row_start, from 0 */
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t y;
    void *buffer;
} Slab;

typedef struct SparseProduct SparseProduct;
struct SparseProduct {
    Product product;
    Arena arena;
    Pool pool;
    cusparseHandle_t handle;
    int32_t column_count;
    cusparseDnVecDescr_t x;
    cusparseMatDescr_t plain;
    LIST(Slab) slabs;
    void (*multiply_slab)(SparseProduct *own, const Slab *slab, const double *x, double *y);
};

static Gpu *gpu_of_product(const SparseProduct *own)
{
    return gpu_of(own->arena.backend);
}

static void leave(SparseProduct *own, cusparseStatus_t result, const char *call)
{
    Gpu *gpu = gpu_of_product(own);
    if (result != CUSPARSE_STATUS_SUCCESS)
        backend_fail(&gpu->backend, STATUS_MACHINE, "the GPU failed in %s: %s", call,
                     gpu->cusparse.cusparseGetErrorString(result));
    gpu_check(gpu, gpu_leave(gpu, CUDA_SUCCESS), "cuCtxPopCurrent");
}

#define SPARSE_IF(condition, own, function, ...)                                      \
    ((condition) && gpu_enter(gpu_of_product(own))                                    \
         ? leave(own, gpu_of_product(own)->cusparse.function(__VA_ARGS__), #function) \
         : (void)0)
#define SPARSE(own, function, ...) SPARSE_IF((own)->arena.backend->status == STATUS_OK, own, function, __VA_ARGS__)
#define DESTROY(own, function, object) SPARSE_IF(object, own, function, object)

/* The routine that block matrices have to themselves, for libraries whose generic product does not take them. */
static void multiply_by_own_routine(SparseProduct *own, const Slab *slab, const double *x, double *y)
{
    const BlockMatrix *rows = &slab->rows;
    if (!own->plain)
        SPARSE(own, cusparseCreateMatDescr, &own->plain);
    SPARSE(own, cusparseDbsrmv, own->handle, CUSPARSE_DIRECTION_COLUMN, CUSPARSE_OPERATION_NON_TRANSPOSE,
           rows->row_count, own->column_count, rows->block_count, &one, own->plain, rows->values, rows->row_start,
           rows->columns, 3, x, &zero, y);
}

#if CUSPARSE_VERSION >= GENERIC_BLOCKS_VERSION
/* Gives the same bits on every run. */
static const cusparseSpMVAlg_t algorithm = CUSPARSE_SPMV_BSR_ALG1;

static void describe_slab(SparseProduct *own, Slab *slab, double *x, double *y)
{
    const BlockMatrix *rows = &slab->rows;
    size_t buffer_size = 0;
    if (!own->x)
        SPARSE(own, cusparseCreateDnVec, &own->x, 3 * (int64_t)own->column_count, x, CUDA_R_64F);
    SPARSE(own, cusparseCreateBsr, &slab->matrix, rows->row_count, own->column_count, rows->block_count, 3, 3,
           (void *)rows->row_start, (void *)rows->columns, rows->values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
           CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F, CUSPARSE_ORDER_COL);
    SPARSE(own, cusparseCreateDnVec, &slab->y, 3 * (int64_t)rows->row_count, y, CUDA_R_64F);
    SPARSE(own, cusparseSpMV_bufferSize, own->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, slab->matrix, own->x,
           &zero, slab->y, CUDA_R_64F, algorithm, &buffer_size);
    slab->buffer = arena_allocate(&own->arena, (int64_t)buffer_size, 1);
}

static void multiply_generically(SparseProduct *own, const Slab *slab, const double *x, double *y)
{
    SPARSE(own, cusparseDnVecSetValues, own->x, (double *)x);
    SPARSE(own, cusparseDnVecSetValues, slab->y, y);
    SPARSE(own, cusparseSpMV, own->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, slab->matrix, own->x, &zero, slab->y,
           CUDA_R_64F, algorithm, slab->buffer);
}

/* The library at hand may be older than the one that this was built against. */
static void prefer_generic_product(SparseProduct *own, double *x, double *y)
{
    int version = 0;
    SPARSE(own, cusparseGetVersion, own->handle, &version);
    if (version < GENERIC_BLOCKS_VERSION || gpu_of_product(own)->facts.driver_version < CUDA_RELEASE(13, 0))
        return;
    FOR_EACH (Slab, slab, own->slabs)
        describe_slab(own, slab, x, y);
    own->multiply_slab = multiply_generically;
}
#endif

static void multiply(Product *product, const double *x, double *y)
{
    SparseProduct *own = (SparseProduct *)product;
    FOR_EACH (const Slab, slab, own->slabs)
        own->multiply_slab(own, slab, x, y + 3 * slab->first_row);
}

static void release(Product *product)
{
    SparseProduct *own = (SparseProduct *)product;
    DESTROY(own, cusparseDestroyDnVec, own->x);
    for (int64_t s = 0; s < own->slabs.count; s++) {
        DESTROY(own, cusparseDestroyDnVec, own->slabs.items[s].y);
        DESTROY(own, cusparseDestroySpMat, own->slabs.items[s].matrix);
    }
    DESTROY(own, cusparseDestroyMatDescr, own->plain);
    DESTROY(own, cusparseDestroy, own->handle);
    arena_release(&own->arena);
    pool_release(&own->pool);
    free(own);
}

/* The arrays of every slab start on a multiple of 16 bytes. */
static bool may_cut(const int32_t *start, int32_t first, int32_t row)
{
    return start[row] - start[first] >= MOST_BLOCKS_IN_SLAB / 2 && row % 2 == 0 && start[row] % 4 == 0;
}

static Status cut_slabs(SparseProduct *own, const BlockMatrix *matrix, Error *err)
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
        APPEND(&own->pool, own->slabs, (Slab){first, .rows = rows});
    }
    return STATUS_OK;
}

Status gpu_plan_product(Backend *backend, const BlockMatrix *matrix, Product **product, Error *err)
{
    SparseProduct *own = NULL;
    CREATE(own, .product = {multiply, release}, .arena.backend = backend, .column_count = matrix->row_count,
           .multiply_slab = multiply_by_own_routine);
    *product = &own->product;
    const int64_t size = 3 * (int64_t)matrix->row_count;
    ARENA(scratch, backend);
    double *x = arena_allocate(&scratch, size, sizeof *x);
    double *y = arena_allocate(&scratch, size, sizeof *y);
    SPARSE(own, cusparseCreate, &own->handle);
    SPARSE(own, cusparseSetStream, own->handle, gpu_of(backend)->stream);
    if (matrix->block_count <= MOST_BLOCKS_IN_SLAB)
        APPEND(&own->pool, own->slabs, (Slab){.rows = *matrix});
    else
        TRY(cut_slabs(own, matrix, err));
#if CUSPARSE_VERSION >= GENERIC_BLOCKS_VERSION
    prefer_generic_product(own, x, y);
#endif
    multiply(*product, x, y); /* loads the library's kernels */
    return backend_finish(backend, err);
}
