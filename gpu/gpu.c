#include "gpu/gpu.h"

#include "gpu/device.h"
#include "gpu/kernels/arguments.h"

#include <stdlib.h>

static void *allocate(Backend *backend, size_t bytes)
{
    Gpu *gpu = gpu_of(backend);
    void *memory = NULL;
    const cudaError_t result = cudaMallocFromPoolAsync(&memory, bytes, gpu->memory_pool, gpu->stream);
    if (result == cudaErrorMemoryAllocation)
        backend_fail(backend, STATUS_MACHINE,
                     "the GPU is out of memory: %.2f GB more are needed beside %.2f GB, and it has %.2f GB in all",
                     (double)bytes / 1e9, (double)backend->bytes / 1e9, (double)gpu->properties.totalGlobalMem / 1e9);
    if (!gpu_check(gpu, result, "cudaMallocFromPoolAsync"))
        return NULL;
    backend_clear(backend, memory, bytes);
    return memory;
}

/* What the pool has kept from earlier work is free to us too. */
static Status require(Backend *backend, double bytes, Error *err)
{
    Gpu *gpu = gpu_of(backend);
    size_t free_bytes = 0;
    size_t total = 0;
    uint64_t kept = 0;
    CUDA(gpu, cudaMemGetInfo(&free_bytes, &total));
    CUDA(gpu, cudaMemPoolGetAttribute(gpu->memory_pool, cudaMemPoolAttrReservedMemCurrent, &kept));
    TRY(backend_finish(backend, err));
    const double available = (double)free_bytes + (double)kept - (double)backend->bytes;
    if (bytes <= available)
        return STATUS_OK;
    return FAIL(err, STATUS_MACHINE,
                "the model needs at least %.3g GB of GPU memory, and %.3g of %.3g GB are free; use a coarser mesh, or "
                "--backend cpu",
                bytes / 1e9, available / 1e9, (double)total / 1e9);
}

static void release(Backend *backend, void *memory)
{
    CUDA_ALWAYS(gpu_of(backend), cudaFreeAsync(memory, gpu_of(backend)->stream));
}

static void wait_for_work(Backend *backend)
{
    CUDA(gpu_of(backend), cudaStreamSynchronize(gpu_of(backend)->stream));
}

/* A copy from pageable memory has read its source by the time the call returns. */
static void copy(Backend *backend, void *to, const void *from, size_t bytes, Direction direction)
{
    static const enum cudaMemcpyKind kinds[] = {[TO_BACKEND] = cudaMemcpyHostToDevice,
                                                [TO_HOST] = cudaMemcpyDeviceToHost,
                                                [WITHIN_BACKEND] = cudaMemcpyDeviceToDevice};
    CUDA(gpu_of(backend), cudaMemcpyAsync(to, from, bytes, kinds[direction], gpu_of(backend)->stream));
    if (direction == TO_HOST)
        wait_for_work(backend);
}

static void clear(Backend *backend, void *memory, size_t bytes)
{
    CUDA(gpu_of(backend), cudaMemsetAsync(memory, 0, bytes, gpu_of(backend)->stream));
}

#define MAP_ROW(name, Arguments) {#name "_kernel", false, REDUCE_SUM},
#define REDUCTION_ROW(name, Arguments, reduction) {#name "_kernel", true, reduction},
static const struct {
    const char *name;
    bool reduces;
    Reduction reduction;
} rows[KERNEL_COUNT] = {EACH_MAP(MAP_ROW) EACH_REDUCTION(REDUCTION_ROW)};

#define SOLID_ROW(name, ...) [KERNEL_##name] = KERNELS_SOLID,
#define REDUCED_ROW(name, ...) [KERNEL_##name] = KERNELS_REDUCED,
static const KernelGroup groups[KERNEL_COUNT] = {EACH_SOLID_MAP(SOLID_ROW) EACH_SOLID_REDUCTION(SOLID_ROW)
                                                     EACH_REDUCED_MAP(REDUCED_ROW) EACH_REDUCED_REDUCTION(REDUCED_ROW)};

static void load_kernels(Backend *backend, KernelGroup group)
{
    Gpu *gpu = gpu_of(backend);
    const Recipe recipe = table_recipe(group);
    for (int kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        if (groups[kernel] != group || gpu->table[kernel])
            continue;
        Launcher launcher = {0};
        gpu_bind(gpu, &recipe, rows[kernel].name, &launcher);
        gpu->table[kernel] = launcher.kernel;
    }
}

static double run(Backend *backend, Kernel kernel, int64_t count, const void *arguments)
{
    Gpu *gpu = gpu_of(backend);
    const int64_t needed = DIVIDE_UP(count, TABLE_BLOCK_SIZE);
    const unsigned blocks = (unsigned)(rows[kernel].reduces ? MIN(needed, REDUCTION_BLOCKS) : needed);
    void *parameters[] = {(void *)arguments, &count, &gpu->partial_results};
    if (!gpu->table[kernel])
        load_kernels(backend, groups[kernel]);
    DRIVER(gpu, cuLaunchKernel, gpu->table[kernel], blocks, 1, 1, TABLE_BLOCK_SIZE, 1, 1, 0, gpu->stream, parameters,
           NULL);
    if (!rows[kernel].reduces)
        return 0;
    wait_for_work(backend);
    double value = 0;
    for (unsigned b = 0; b < blocks; b++)
        value = reduce_pair(rows[kernel].reduction, value, gpu->partial_results[b]);
    return backend->status == STATUS_OK ? value : NAN;
}

static void close_backend(Backend *backend)
{
    Gpu *gpu = gpu_of(backend);
    if (gpu->stream) {
        CUDA_ALWAYS(gpu, cudaStreamSynchronize(gpu->stream));
        CUDA_ALWAYS(gpu, cudaStreamDestroy(gpu->stream));
    }
    for (int64_t p = 0; p < gpu->programs.count; p++)
        gpu_check_driver(gpu, gpu->driver.cuModuleUnload(gpu->programs.items[p].module), "cuModuleUnload");
    if (gpu->memory_pool)
        CUDA_ALWAYS(gpu, cudaMemPoolDestroy(gpu->memory_pool));
    if (gpu->partial_results)
        CUDA_ALWAYS(gpu, cudaFreeHost(gpu->partial_results));
    pool_release(&gpu->pool);
    free(gpu);
}

static const BackendOperations operations = {
    .allocate = allocate,
    .release = release,
    .copy = copy,
    .clear = clear,
    .run = run,
    .load_kernels = load_kernels,
    .wait = wait_for_work,
    .require = require,
    .patch_size = gpu_patch_size,
    .patches_fit = gpu_patches_fit,
    .plan_forces = gpu_plan_forces,
    .plan_stiffness = gpu_plan_stiffness,
    .plan_product = gpu_plan_product,
    .close = close_backend,
};

static void start_device(Gpu *gpu)
{
    uint64_t keep_all = UINT64_MAX; /* handing memory back at every wait would make temporaries dear */
    gpu->backend.status = driver_load(&gpu->driver, &gpu->backend.failure);
    CUDA(gpu, cudaSetDevice(0));
    CUDA(gpu, cudaGetDeviceProperties(&gpu->properties, 0));
    CUDA(gpu, cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking));
    CUDA(gpu,
         cudaMemPoolCreate(&gpu->memory_pool, &(struct cudaMemPoolProps){.allocType = cudaMemAllocationTypePinned,
                                                                         .location.type = cudaMemLocationTypeDevice}));
    CUDA(gpu, cudaMemPoolSetAttribute(gpu->memory_pool, cudaMemPoolAttrReleaseThreshold, &keep_all));
    CUDA(gpu, cudaMallocHost((void **)&gpu->partial_results, REDUCTION_BLOCKS * sizeof(double)));
    load_kernels(&gpu->backend, KERNELS_COMMON);
    snprintf(gpu->backend.description, sizeof gpu->backend.description, "%s", gpu->properties.name);
}

Status gpu_count(int *count, Error *err)
{
    const cudaError_t result = cudaGetDeviceCount(count);
    if (result == cudaErrorInsufficientDriver)
        return FAIL(err, STATUS_MACHINE,
                    "no GPU can be used: the NVIDIA driver is missing, or older than CUDA %d needs",
                    CUDART_VERSION / 1000);
    if (result != cudaSuccess || *count == 0)
        return FAIL(err, STATUS_MACHINE, "no GPU can be used: %s", cudaGetErrorString(result));
    return STATUS_OK;
}

Status gpu_describe(int index, GpuFacts *facts, Error *err)
{
    struct cudaDeviceProp properties;
    const cudaError_t result = cudaGetDeviceProperties(&properties, index);
    if (result != cudaSuccess)
        return FAIL(err, STATUS_MACHINE, "GPU %d does not answer: %s", index, cudaGetErrorString(result));
    *facts = (GpuFacts){properties.major, properties.minor, properties.multiProcessorCount,
                        .bytes = (int64_t)properties.totalGlobalMem};
    snprintf(facts->name, sizeof facts->name, "%s", properties.name);
    return STATUS_OK;
}

Status gpu_open(Backend **backend, Error *err)
{
    int count = 0;
    *backend = NULL;
    TRY(gpu_count(&count, err));
    Gpu *gpu = NULL;
    CREATE(gpu, .backend = {.operations = &operations, .name = "gpu"});
    start_device(gpu);
    *backend = &gpu->backend;
    const Status status = backend_finish(*backend, err);
    if (status != STATUS_OK)
        backend_close(backend);
    return status;
}
