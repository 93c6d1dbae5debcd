/* Thin names for what the hardware offers. */
#ifndef GPU_KERNELS_DEVICE_CUH
#define GPU_KERNELS_DEVICE_CUH

#include "gpu/kernels/arguments.h"

#define KERNEL extern "C" __global__ void
#define ALL_LANES 0xffffffffU

extern __shared__ __align__(16) char shared_memory[];

PORTABLE int thread_index()
{
    return (int)threadIdx.x;
}

PORTABLE int lane_index()
{
    return thread_index() % WARP_SIZE;
}

/* From Hopper on, a kernel may start while the one before it runs. It must call the second function before
 * it touches anything that changes. */
PORTABLE void admit_next_kernel()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

PORTABLE void await_earlier_kernels()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* Starts a copy from global to shared memory that holds no register while it is under way. */
template <typename Value> PORTABLE void start_copy(Value *to, const Value *from)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"((uint32_t)__cvta_generic_to_shared(to)), "l"(from),
                 "n"(sizeof(Value))
                 : "memory");
#else
    *to = *from;
#endif
}

/* Waits for the copies of the whole block. */
PORTABLE void finish_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

#endif
