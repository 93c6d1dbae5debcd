/* The driver's functions for loading and launching compiled kernels, which the runtime lacks before CUDA 12.8.
 * They are looked up when a GPU is opened, so that the program starts on a machine without a driver. */
#ifndef GPU_DRIVER_H
#define GPU_DRIVER_H

#include "base/error.h"

#include <cuda.h>

// clang-format off
#define EACH_DRIVER_FUNCTION(X) \
    X(cuGetErrorString) X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuModuleGetGlobal) \
    X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuLaunchKernel) \
    X(cuLaunchKernelEx)
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration
#define DRIVER_MEMBER(name) __typeof__(name) *name;
typedef struct {
    EACH_DRIVER_FUNCTION(DRIVER_MEMBER)
} Driver;

Status driver_load(Driver *driver, Error *err);

#endif
