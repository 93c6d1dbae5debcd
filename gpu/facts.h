/* What a device is, and which features of the back end it can have. */
#ifndef GPU_FACTS_H
#define GPU_FACTS_H

#include "gpu/compiler.h"
#include "gpu/gpu.h"

/* Lowers the facts by a list such as "architecture=75,shared=65536", so that one GPU can stand in for a lesser one. */
Status facts_limit(GpuFacts *facts, const char *limits, Error *err);

typedef struct {
    bool overlapping_launches; /* a kernel may start before the one ahead of it ends */
    bool resident_kernel;
} GpuFeatures;

GpuFeatures facts_features(const GpuFacts *facts, const Compiler *compiler);

#endif
