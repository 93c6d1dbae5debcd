/* Plans and launches gpu/kernels/resident.cu. */
#ifndef GPU_FORCES_RESIDENT_H
#define GPU_FORCES_RESIDENT_H

#include "gpu/device.h"
#include "gpu/kernels/arguments.h"

typedef struct {
    Launcher launcher;
    ResidentArguments arguments;
    int32_t patch_count; /* 0 where the model does not suit it */
} Resident;

/* `patches` are the arguments of the first kernel of an ordinary step. */
Status resident_plan(const ForceRequest *request, const PatchArguments *patches, Arena *arena, Resident *resident,
                     Error *err);

void resident_advance(Gpu *gpu, const Resident *resident, const TimeStep *steps, int count);

#endif
