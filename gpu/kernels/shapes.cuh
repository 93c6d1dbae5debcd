#ifndef GPU_KERNELS_SHAPES_CUH
#define GPU_KERNELS_SHAPES_CUH

#include "base/real.h"

/* A program declares `shapes[POINTS]` in the memory that suits it, and the host fills it. */
typedef struct {
    real gradient[NODES][3];
    real weight, natural[3];
} PointShapes;

#endif
