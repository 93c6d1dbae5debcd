/* One kernel for each row of solver/kernels/table.h. */
#include "gpu/kernels/device.cuh"
#include "solver/kernels/table.h"

PORTABLE int64_t global_index()
{
    return (int64_t)blockIdx.x * TABLE_BLOCK_SIZE + thread_index();
}

PORTABLE double reduce_warp(Reduction reduction, double value)
{
    UNROLL
    for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2)
        value = reduce_pair(reduction, value, __shfl_down_sync(ALL_LANES, value, distance));
    return value;
}

/* The first thread gets the value. */
PORTABLE double reduce_block(Reduction reduction, double value)
{
    enum { WARPS = TABLE_BLOCK_SIZE / WARP_SIZE };
    __shared__ double of_warp[WARPS];
    value = reduce_warp(reduction, value);
    if (lane_index() == 0)
        of_warp[thread_index() / WARP_SIZE] = value;
    __syncthreads();
    return reduce_warp(reduction, lane_index() < WARPS ? of_warp[lane_index()] : 0);
}

/* The whole block calls this, once its first thread has written its result. */
PORTABLE bool is_last_to_arrive(uint32_t *arrivals)
{
    bool is_last = false;
    if (thread_index() == 0) {
        __threadfence();
        is_last = atomicInc(arrivals, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    return __syncthreads_or(is_last);
}

PORTABLE void finish_reduction(Reduction reduction, double value, ReductionTarget target)
{
    value = reduce_block(reduction, value);
    if (thread_index() == 0)
        target.partial_results[blockIdx.x] = value;
    if (!target.value || !is_last_to_arrive(target.arrivals))
        return;
    value = 0;
    for (unsigned b = threadIdx.x; b < gridDim.x; b += TABLE_BLOCK_SIZE)
        value = reduce_pair(reduction, value, __ldcg(target.partial_results + b));
    value = reduce_block(reduction, value);
    if (thread_index() == 0)
        *target.value = value;
}

PORTABLE void await_if_overlapping()
{
    if (launches_overlap(JOIN(KERNELS_, GROUP)))
        await_earlier_kernels();
}

#define MAP_KERNEL(name, Arguments)                          \
    KERNEL name##_kernel(Arguments arguments, int64_t count) \
    {                                                        \
        await_if_overlapping();                              \
        if (global_index() < count)                          \
            name(arguments, global_index());                 \
    }

#define REDUCTION_KERNEL(name, Arguments, reduction)                                            \
    KERNEL name##_kernel(Arguments arguments, int64_t count, ReductionTarget target)            \
    {                                                                                           \
        await_if_overlapping();                                                                 \
        double value = 0;                                                                       \
        for (int64_t i = global_index(); i < count; i += (int64_t)gridDim.x * TABLE_BLOCK_SIZE) \
            value = reduce_pair(reduction, value, name(arguments, i));                          \
        finish_reduction(reduction, value, target);                                             \
    }

/* The recipe names the group. */
#define EACH_OF_GROUP(sort, ROW) JOIN(JOIN(EACH_, GROUP), sort)(ROW)
EACH_OF_GROUP(_MAP, MAP_KERNEL)
EACH_OF_GROUP(_REDUCTION, REDUCTION_KERNEL)
