#include "gpu/gpu.h"

#include "gpu/device.h"
#include "gpu/kernels/arguments.h"

#include <stdlib.h>

static void *allocate(Backend *backend, size_t bytes)
{
    Gpu *gpu = gpu_of(backend);
    DeviceMemory memory = {0};
    const CUresult result = gpu->memory_pool ? DRIVER_RESULT(gpu, cuMemAllocFromPoolAsync, &memory.address, bytes,
                                                             gpu->memory_pool, gpu->stream)
                                             : DRIVER_RESULT(gpu, cuMemAlloc, &memory.address, bytes);
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        backend_fail(backend, STATUS_MACHINE,
                     "the GPU is out of memory: %.2f GB more are needed beside %.2f GB, and it has %.2f GB in all",
                     (double)bytes / 1e9, (double)backend->bytes / 1e9, (double)gpu->facts.bytes / 1e9);
    if (!gpu_check(gpu, result, "allocating memory"))
        return NULL;
    backend_clear(backend, memory.pointer, bytes);
    return memory.pointer;
}

/* What the pool has kept from earlier work is free to us too. */
static Status require(Backend *backend, double bytes, Error *err)
{
    Gpu *gpu = gpu_of(backend);
    size_t free_bytes = 0;
    size_t total = 0;
    cuuint64_t kept = (cuuint64_t)backend->bytes;
    DRIVER(gpu, cuMemGetInfo, &free_bytes, &total);
    if (gpu->memory_pool)
        DRIVER(gpu, cuMemPoolGetAttribute, gpu->memory_pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &kept);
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
    Gpu *gpu = gpu_of(backend);
    if (gpu->memory_pool) {
        DRIVER_ALWAYS(gpu, cuMemFreeAsync, (CUdeviceptr)memory, gpu->stream);
        return;
    }
    DRIVER_ALWAYS(gpu, cuStreamSynchronize, gpu->stream);
    DRIVER_ALWAYS(gpu, cuMemFree, (CUdeviceptr)memory);
}

static void wait_for_work(Backend *backend)
{
    DRIVER(gpu_of(backend), cuStreamSynchronize, gpu_of(backend)->stream);
}

static void wait_for_device(Backend *backend)
{
    Gpu *gpu = gpu_of(backend);
    gpu_check(gpu, gpu_enter(gpu) ? gpu_leave(gpu, gpu->driver.cuCtxSynchronize()) : CUDA_SUCCESS, "cuCtxSynchronize");
}

static void mark(Backend *backend)
{
    Gpu *gpu = gpu_of(backend);
    if (!gpu->mark)
        DRIVER(gpu, cuEventCreate, &gpu->mark, CU_EVENT_DISABLE_TIMING);
    DRIVER(gpu, cuEventRecord, gpu->mark, gpu->stream);
}

static void wait_for_mark(Backend *backend)
{
    DRIVER(gpu_of(backend), cuEventSynchronize, gpu_of(backend)->mark);
}

static void free_mailbox(Gpu *gpu)
{
    Backend *backend = &gpu->backend;
    if (!backend->mailbox)
        return;
    DRIVER_ALWAYS(gpu, cuStreamSynchronize, gpu->stream);
    if (gpu->has_mailbox_on_device)
        DRIVER_ALWAYS(gpu, cuMemFree, (CUdeviceptr)backend->mailbox);
    else
        DRIVER_ALWAYS(gpu, cuMemFreeHost, backend->mailbox);
    backend->mailbox = NULL;
}

/* Kernels reach pinned memory directly. An MPI that takes device memory needs it from outside a pool, and works in the
 * thread's own context. */
static void resize_mailbox(Backend *backend, size_t bytes)
{
    Gpu *gpu = gpu_of(backend);
    DeviceMemory memory = {0};
    free_mailbox(gpu);
    gpu->has_mailbox_on_device = backend->ranks->of.takes_device_memory;
    if (gpu->has_mailbox_on_device && gpu_check(gpu, gpu->driver.cuCtxSetCurrent(gpu->context), "cuCtxSetCurrent"))
        DRIVER(gpu, cuMemAlloc, &memory.address, bytes);
    else
        DRIVER(gpu, cuMemAllocHost, &memory.pointer, bytes);
    backend->mailbox = memory.pointer;
}

/* A copy from pageable memory has read its source by the time the call returns. */
static void copy(Backend *backend, void *to, const void *from, size_t bytes, Direction direction)
{
    Gpu *gpu = gpu_of(backend);
    if (direction == TO_BACKEND)
        DRIVER(gpu, cuMemcpyHtoDAsync, (CUdeviceptr)to, from, bytes, gpu->stream);
    else if (direction == WITHIN_BACKEND)
        DRIVER(gpu, cuMemcpyDtoDAsync, (CUdeviceptr)to, (CUdeviceptr)from, bytes, gpu->stream);
    else if (DRIVER(gpu, cuMemcpyDtoHAsync, to, (CUdeviceptr)from, bytes, gpu->stream))
        wait_for_work(backend);
}

static void clear(Backend *backend, void *memory, size_t bytes)
{
    DRIVER(gpu_of(backend), cuMemsetD8Async, (CUdeviceptr)memory, 0, bytes, gpu_of(backend)->stream);
}

#define MAP_ROW(name, Arguments) {#name "_kernel", false, REDUCE_SUM},
#define REDUCTION_ROW(name, Arguments, reduction) {#name "_kernel", true, reduction},
static const struct {
    const char *name;
    bool reduces;
    Reduction reduction;
} rows[KERNEL_COUNT] = {EACH_MAP(MAP_ROW) EACH_REDUCTION(REDUCTION_ROW)};

static KernelGroup group_of(Kernel kernel)
{
#define IS_KERNEL(name, ...) || kernel == KERNEL_##name
#define RETURN_IF_IN_GROUP(group, ROW)                                   \
    if (false MAPS_OF_GROUP(group, ROW) REDUCTIONS_OF_GROUP(group, ROW)) \
        return KERNELS_##group;
    EACH_GROUP(RETURN_IF_IN_GROUP, IS_KERNEL)
    __builtin_unreachable();
}

/* The arguments of the kernels of one group start alike. */
static TableVariant variant_of(KernelGroup group, const void *arguments)
{
    if (group == KERNELS_BLOCK)
        return (TableVariant){.behaviour = ((const SolidBlock *)arguments)->behaviour};
    return (TableVariant){.only_triangles =
                              group == KERNELS_PAIRING && ((const SurfaceContact *)arguments)->surfaces.are_triangles};
}

static Status add_table(Gpu *gpu, TableVariant variant, Error *err)
{
    APPEND(&gpu->pool, gpu->tables, (KernelTable){.variant = variant});
    return STATUS_OK;
}

/* NULL after a failure. */
static CUfunction *table_of(Gpu *gpu, TableVariant variant)
{
    FOR_EACH (KernelTable, table, gpu->tables)
        if (table->variant.only_triangles == variant.only_triangles &&
            behaviours_match(table->variant.behaviour, variant.behaviour))
            return table->kernels;
    Error err;
    if (add_table(gpu, variant, &err) == STATUS_OK)
        return gpu->tables.items[gpu->tables.count - 1].kernels;
    backend_fail(&gpu->backend, STATUS_MACHINE, "%s", err.message);
    return NULL;
}

void gpu_bind_group(Gpu *gpu, KernelGroup group, TableVariant variant)
{
    const Recipe recipe = table_recipe(group, variant);
    CUfunction *table = table_of(gpu, variant);
    for (Kernel kernel = 0; table && kernel < KERNEL_COUNT; kernel++) {
        if (group_of(kernel) != group || table[kernel])
            continue;
        Launcher launcher = {0};
        gpu_bind(gpu, &recipe, rows[kernel].name, &launcher);
        table[kernel] = launcher.kernel;
    }
}

static void load_kernels(Backend *backend, const Behaviour behaviours[], int count)
{
    enum { MOST_AT_ONCE = 48 }; /* any more are compiled one by one */
    const int together = MIN(KERNELS_PAIRING + count, MOST_AT_ONCE);
    Recipe recipes[MOST_AT_ONCE];
    for (int k = 0; k < together; k++)
        recipes[k] = k < KERNELS_PAIRING
                         ? table_recipe(k, (TableVariant){0})
                         : table_recipe(KERNELS_BLOCK, (TableVariant){.behaviour = behaviours[k - KERNELS_PAIRING]});
    gpu_load_programs(gpu_of(backend), recipes, together);
    for (KernelGroup group = 0; group < KERNELS_PAIRING; group++)
        gpu_bind_group(gpu_of(backend), group, (TableVariant){0});
    for (int k = 0; k < count; k++)
        gpu_bind_group(gpu_of(backend), KERNELS_BLOCK, (TableVariant){.behaviour = behaviours[k]});
}

/* Blocks that start early crowd on the first multiprocessors to come free, which a kernel of few, long blocks minds. */
static bool starts_early(Kernel kernel, KernelGroup group)
{
    return launches_overlap(group) && kernel != KERNEL_follow_loads && kernel != KERNEL_collide;
}

/* Returns the number of blocks. */
static unsigned launch(Gpu *gpu, Kernel kernel, int64_t count, const void *arguments, ReductionTarget target)
{
    const int64_t needed = DIVIDE_UP(count, TABLE_BLOCK_SIZE);
    const unsigned blocks = (unsigned)(rows[kernel].reduces ? MIN(needed, REDUCTION_BLOCKS) : needed);
    void *parameters[] = {(void *)arguments, &count, &target};
    const KernelGroup group = group_of(kernel);
    const TableVariant variant = variant_of(group, arguments);
    const CUfunction *table = table_of(gpu, variant);
    if (!table)
        return 0;
    if (!table[kernel])
        gpu_bind_group(gpu, group, variant);
    gpu_launch_with(gpu, &(Launcher){table[kernel], TABLE_BLOCK_SIZE, .overlaps = starts_early(kernel, group)}, blocks,
                    parameters);
    return blocks;
}

static double run(Backend *backend, Kernel kernel, int64_t count, const void *arguments)
{
    Gpu *gpu = gpu_of(backend);
    const unsigned blocks =
        launch(gpu, kernel, count, arguments, (ReductionTarget){.partial_results = gpu->partial_results});
    if (!rows[kernel].reduces)
        return 0;
    wait_for_work(backend);
    double value = 0;
    for (unsigned b = 0; b < blocks; b++)
        value = reduce_pair(rows[kernel].reduction, value, gpu->partial_results[b]);
    return backend->status == STATUS_OK ? value : NAN;
}

/* The count of arrivals follows the partial results. */
static void run_into(Backend *backend, Kernel kernel, int64_t count, const void *arguments, double *value)
{
    Gpu *gpu = gpu_of(backend);
    double *room = gpu->device_results;
    launch(gpu, kernel, count, arguments, (ReductionTarget){room, value, (uint32_t *)(room + REDUCTION_BLOCKS)});
}

static void close_backend(Backend *backend)
{
    Gpu *gpu = gpu_of(backend);
    free_mailbox(gpu);
    if (gpu->device_results)
        release(backend, gpu->device_results);
    if (gpu->mark)
        DRIVER_ALWAYS(gpu, cuEventDestroy, gpu->mark);
    if (gpu->stream) {
        DRIVER_ALWAYS(gpu, cuStreamSynchronize, gpu->stream);
        DRIVER_ALWAYS(gpu, cuStreamDestroy, gpu->stream);
    }
    FOR_EACH (const Program, program, gpu->programs)
        DRIVER_ALWAYS(gpu, cuModuleUnload, program->module);
    if (gpu->memory_pool)
        DRIVER_ALWAYS(gpu, cuMemPoolDestroy, gpu->memory_pool);
    if (gpu->partial_results)
        DRIVER_ALWAYS(gpu, cuMemFreeHost, gpu->partial_results);
    pool_release(&gpu->pool);
    free(gpu);
}

static const BackendOperations operations = {
    .allocate = allocate,
    .release = release,
    .copy = copy,
    .clear = clear,
    .run = run,
    .run_into = run_into,
    .load_kernels = load_kernels,
    .wait = wait_for_work,
    .wait_for_device = wait_for_device,
    .mark = mark,
    .wait_for_mark = wait_for_mark,
    .resize_mailbox = resize_mailbox,
    .require = require,
    .patch_size = gpu_patch_size,
    .patches_fit = gpu_patches_fit,
    .arrange_patches = gpu_arrange_patches,
    .plan_forces = gpu_plan_forces,
    .plan_stiffness = gpu_plan_stiffness,
    .plan_product = gpu_plan_product,
    .close = close_backend,
};

static Status load_libraries(Gpu *gpu, Error *err)
{
    TRY(compiler_open(&gpu->facts, &gpu->compiler, err));
    TRY(cusparse_load(&gpu->cusparse, err));
    TRY(driver_load_queries(&gpu->driver, err));
    return driver_load_work(&gpu->driver, err);
}

/* The context is the one that the CUDA runtime would use. It is kept to the end, since waking it is slow. */
static void start_device(Gpu *gpu, int index)
{
    CUdevice device = 0;
    if (!gpu_check(gpu, gpu->driver.cuDeviceGet(&device, index), "cuDeviceGet") ||
        !gpu_check(gpu, gpu->driver.cuDevicePrimaryCtxRetain(&gpu->context, device), "cuDevicePrimaryCtxRetain"))
        return;
    DRIVER(gpu, cuStreamCreate, &gpu->stream, CU_STREAM_NON_BLOCKING);
    if (gpu->facts.has_memory_pools) {
        const CUmemPoolProps pool = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                     .location = {CU_MEM_LOCATION_TYPE_DEVICE, device}};
        cuuint64_t keep_all = UINT64_MAX; /* handing memory back at every wait would make temporaries dear */
        DRIVER(gpu, cuMemPoolCreate, &gpu->memory_pool, &pool);
        DRIVER(gpu, cuMemPoolSetAttribute, gpu->memory_pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep_all);
    }
    DRIVER(gpu, cuMemAllocHost, (void **)&gpu->partial_results, REDUCTION_BLOCKS * sizeof(double));
    if (gpu->backend.status == STATUS_OK)
        gpu->device_results = allocate(&gpu->backend, (REDUCTION_BLOCKS + 1) * sizeof(double));
}

static Status prepare(Gpu *gpu, int turn, Error *err)
{
    int count = 0;
    Error cause;
    TRY(gpu_count(&count, err));
    TRY(gpu_describe(turn % count, &gpu->facts, err));
    if (load_libraries(gpu, &cause) != STATUS_OK)
        return FAIL(err, STATUS_MACHINE, NO_GPU "%s", cause.message);
    gpu->features = facts_features(&gpu->facts, &gpu->compiler);
    gpu->backend.double_slowdown = gpu->facts.double_slowdown;
    snprintf(gpu->backend.description, sizeof gpu->backend.description, "%s", gpu->facts.name);
    start_device(gpu, turn % count);
    return backend_finish(&gpu->backend, err);
}

Status gpu_open(int turn, Backend **backend, Error *err)
{
    Gpu *gpu = NULL;
    *backend = NULL;
    CREATE(gpu, .backend = {.operations = &operations, .name = "gpu"});
    *backend = &gpu->backend;
    const Status status = prepare(gpu, turn, err);
    if (status != STATUS_OK)
        backend_close(backend);
    return status;
}

bool gpu_has_resident_kernel(const Backend *backend)
{
    return !backend->on_host && ((const Gpu *)backend)->features.resident_kernel;
}
