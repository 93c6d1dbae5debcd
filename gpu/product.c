/* The product of a block matrix and a vector, by cuSPARSE. */
#include "gpu/device.h"

#include <cusparse.h>
#include <stdlib.h>
#include <string.h>

/* Gives the same bits on every run. */
static const cusparseSpMVAlg_t algorithm = CUSPARSE_SPMV_BSR_ALG1;
static const double one = 1;
static const double zero = 0;

typedef struct {
    Product product;
    Arena arena;
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t x, y;
    void *buffer;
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
    SPARSE(own, cusparseDnVecSetValues(own->y, y));
    SPARSE(own, cusparseSpMV(own->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, own->matrix, own->x, &zero, own->y,
                             CUDA_R_64F, algorithm, own->buffer));
}

static void release(Product *product)
{
    SparseProduct *own = (SparseProduct *)product;
    DESTROY(own, cusparseDestroyDnVec, own->x);
    DESTROY(own, cusparseDestroyDnVec, own->y);
    DESTROY(own, cusparseDestroySpMat, own->matrix);
    DESTROY(own, cusparseDestroy, own->handle);
    arena_release(&own->arena);
    free(own);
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
    size_t buffer_size = 0;
    SPARSE(own, cusparseCreate(&own->handle));
    SPARSE(own, cusparseSetStream(own->handle, gpu_of(backend)->stream));
    SPARSE(own,
           cusparseCreateBsr(&own->matrix, matrix->row_count, matrix->row_count, matrix->block_count, 3, 3,
                             (void *)matrix->row_start, (void *)matrix->columns, matrix->values, CUSPARSE_INDEX_32I,
                             CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F, CUSPARSE_ORDER_ROW));
    SPARSE(own, cusparseCreateDnVec(&own->x, size, x, CUDA_R_64F));
    SPARSE(own, cusparseCreateDnVec(&own->y, size, y, CUDA_R_64F));
    SPARSE(own, cusparseSpMV_bufferSize(own->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, own->matrix, own->x, &zero,
                                        own->y, CUDA_R_64F, algorithm, &buffer_size));
    own->buffer = arena_allocate(&own->arena, (int64_t)buffer_size, 1);
    multiply(*product, x, y); /* loads the library's kernels */
    return backend_finish(backend, err);
}
