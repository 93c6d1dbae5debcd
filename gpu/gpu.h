/* The CUDA back end. */
#ifndef GPU_GPU_H
#define GPU_GPU_H

#include "solver/backend.h"

typedef struct {
    int major, minor, multiprocessors;
    int64_t bytes;
    char name[256];
} GpuFacts;

/* Of the visible devices. Without any it fails with the reason. */
Status gpu_count(int *count, Error *err);
Status gpu_describe(int index, GpuFacts *facts, Error *err);

/* Takes the first visible device. Without a usable one it fails with the reason, and gives no back end. */
Status gpu_open(Backend **backend, Error *err);

/* Whether a back end can take many steps of a small mesh in one kernel. */
bool gpu_has_resident_kernel(const Backend *backend);

#endif
