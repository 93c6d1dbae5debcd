#include "gpu/facts.h"

#include <stdlib.h>
#include <string.h>

#define QUERY(driver, function, ...) TRY(check(driver, (driver)->function(__VA_ARGS__), err))

static Status check(const Driver *driver, CUresult result, Error *err)
{
    return result == CUDA_SUCCESS ? STATUS_OK : FAIL(err, STATUS_MACHINE, "%s", driver_explain(driver, result));
}

static Status count_devices(int *count, Error *err)
{
    Driver driver;
    TRY(driver_load_queries(&driver, err));
    QUERY(&driver, cuInit, 0);
    QUERY(&driver, cuDeviceGetCount, count);
    return *count ? STATUS_OK : check(&driver, CUDA_ERROR_NO_DEVICE, err);
}

Status gpu_count(int *count, Error *err)
{
    Error cause;
    *count = 0;
    return count_devices(count, &cause) == STATUS_OK ? STATUS_OK
                                                     : FAIL(err, STATUS_MACHINE, NO_GPU "%s", cause.message);
}

static Status query_device(int index, GpuFacts *facts, Error *err)
{
    Driver driver;
    CUdevice device = 0;
    size_t bytes = 0;
    int major = 0;
    int minor = 0;
    const struct {
        int *value;
        CUdevice_attribute attribute;
    } queries[] = {
        {&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
        {&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
        {&facts->multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
        {&facts->shared_per_block, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
        {&facts->shared_per_multiprocessor, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR},
        {&facts->threads_per_multiprocessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
        {&facts->blocks_per_multiprocessor, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR},
        {&facts->double_slowdown, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO},
        {&facts->has_memory_pools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED},
        {&facts->has_cooperative_launch, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH},
    };
    *facts = (GpuFacts){0};
    TRY(driver_load_queries(&driver, err));
    QUERY(&driver, cuDriverGetVersion, &facts->driver_version);
    if (facts->driver_version < CUDA_RELEASE(OLDEST_CUDA, 0))
        return FAIL(err, STATUS_MACHINE, "the NVIDIA driver is for CUDA %d.%d, and one for %d.0 or later is needed",
                    facts->driver_version / 1000, facts->driver_version % 1000 / 10, OLDEST_CUDA);
    QUERY(&driver, cuDeviceGet, &device, index);
    QUERY(&driver, cuDeviceGetName, facts->name, sizeof facts->name, device);
    QUERY(&driver, cuDeviceTotalMem, &bytes, device);
    for (int k = 0; k < COUNT_OF(queries); k++)
        QUERY(&driver, cuDeviceGetAttribute, queries[k].value, queries[k].attribute, device);
    facts->architecture = 10 * major + minor;
    facts->runs_cuda = facts->driver_version / 1000;
    facts->bytes = (int64_t)bytes;
    const char *limits = getenv("VALENCE_GPU_LIMITS");
    return limits ? facts_limit(facts, limits, err) : STATUS_OK;
}

Status gpu_describe(int index, GpuFacts *facts, Error *err)
{
    Error cause;
    return query_device(index, facts, &cause) == STATUS_OK ? STATUS_OK
                                                           : FAIL(err, STATUS_MACHINE, NO_GPU "%s", cause.message);
}

Status facts_limit(GpuFacts *facts, const char *limits, Error *err)
{
    char *const names[] = {"architecture", "driver", "multiprocessors", "shared", "memory_pools", NULL};
    int *const values[] = {&facts->architecture, &facts->driver_version, &facts->multiprocessors,
                           &facts->shared_per_block, &facts->has_memory_pools};
    static const int least[] = {1, CUDA_RELEASE(OLDEST_CUDA, 0), 1, 48 << 10, 0};
    const GpuFacts before = *facts;
    char text[256];
    snprintf(text, sizeof text, "%s", limits);
    for (char *rest = text; *rest;) {
        char *value = NULL;
        char *end = NULL;
        const int k = getsubopt(&rest, names, &value);
        const long limit = k >= 0 && value ? strtol(value, &end, 10) : 0;
        if (!end || end == value || *end || limit < least[k])
            return FAIL(err, STATUS_BAD_INPUT,
                        "VALENCE_GPU_LIMITS is '%s', and should be like "
                        "'architecture=75,driver=12000,multiprocessors=40,shared=65536,memory_pools=0'",
                        limits);
        *values[k] = (int)MIN(*values[k], limit);
    }
    facts->shared_per_multiprocessor -= before.shared_per_block - facts->shared_per_block;
    facts->poses_as_older = facts->architecture < before.architecture;
    return STATUS_OK;
}

/* CUDA 12.3 brought overlapping launches into graphs, and the 128-bit loads of gpu/kernels/resident.cu. It is the
 * compiled code that must wait for the kernel ahead, so a newer device does not help. */
GpuFeatures facts_features(const GpuFacts *facts, const Compiler *compiler)
{
    const bool recent_driver = facts->driver_version >= CUDA_RELEASE(12, 3);
    return (GpuFeatures){
        .overlapping_launches = recent_driver && compiler->architecture >= 90,
        .resident_kernel = recent_driver && compiler->version >= CUDA_RELEASE(12, 3) && facts->has_cooperative_launch,
    };
}
