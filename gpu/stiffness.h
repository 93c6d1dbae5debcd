/* The shared memory that a block of gpu/kernels/stiffness.cu takes. */
#ifndef GPU_STIFFNESS_H
#define GPU_STIFFNESS_H

#include "gpu/gpu.h"

typedef struct {
    int teams;
    size_t team_bytes;     /* of all its teams */
    int32_t tile_capacity; /* in 3 x 3 blocks; rows that have more are summed in global memory */
} StiffnessMemory;

StiffnessMemory stiffness_memory(const GpuFacts *facts, ElementKind kind, const AssemblySettings *settings,
                                 const Lists *rows);

#endif
