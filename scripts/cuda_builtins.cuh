/* Declares what NVRTC has built in, so that clang-tidy can read the kernels whatever CUDA release it knows. */
#define __CUDACC__
#define __CUDACC_RTC__
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline
#define __grid_constant__
#define __align__(bytes) __attribute__((aligned(bytes)))

#include <__clang_cuda_builtin_vars.h>

__device__ unsigned long __cvta_generic_to_shared(const void *address);
__device__ void __threadfence();
__device__ void __syncwarp();
__device__ int __syncthreads_or(int predicate);
__device__ int __any_sync(unsigned lanes, int predicate);
__device__ unsigned __ballot_sync(unsigned lanes, int predicate);
__device__ unsigned __match_any_sync(unsigned lanes, unsigned value);
__device__ int __popc(unsigned bits);
__device__ int __ffs(int bits);
__device__ float fabsf(float x);
__device__ long lrintf(float x);
__device__ float expm1f(float x);
__device__ float log1pf(float x);
__device__ float rsqrtf(float x);
__device__ double rsqrt(double x);
__device__ bool signbit(double x);
__device__ bool isfinite(double x);
__device__ unsigned atomicInc(unsigned *address, unsigned limit);
__device__ float sqrtf(float x);
__device__ double sqrt(double x);
__device__ double fabs(double x);
__device__ double expm1(double x);
__device__ double log1p(double x);
__device__ double pow(double x, double y);
__device__ double fma(double x, double y, double z);
__device__ long long atomicMin(long long *address, long long value);
__device__ unsigned atomicOr(unsigned *address, unsigned bits);
__device__ double log(double x);
__device__ double exp(double x);
__device__ double fmin(double x, double y);
__device__ double fmax(double x, double y);
__device__ int atomicExch_block(int *address, int value);
template <typename Value, typename Term> __device__ Value atomicAdd(Value *address, Term term);
template <typename Value, typename Term> __device__ Value atomicMax(Value *address, Term term);
template <typename Value> __device__ Value __ldg(const Value *address);
template <typename Value> __device__ Value __ldcg(const Value *address);
template <typename Value> __device__ Value __ldcs(const Value *address);
template <typename Value> __device__ Value __shfl_sync(unsigned lanes, Value value, int lane, int width = 32);
template <typename Value> __device__ Value __shfl_xor_sync(unsigned lanes, Value value, int mask);
template <typename Value> __device__ Value __shfl_down_sync(unsigned lanes, Value value, unsigned distance);
