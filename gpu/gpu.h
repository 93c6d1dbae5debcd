/* The CUDA back end. */
#ifndef GPU_GPU_H
#define GPU_GPU_H

#include "solver/backend.h"

/* Takes the first visible device. Without a usable one it fails with the reason, and gives no back end. */
Status gpu_open(Backend **backend, Error *err);

#endif
