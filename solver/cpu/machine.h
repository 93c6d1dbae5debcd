/* The CPU back end's own state, and the parts of its table. */
#ifndef SOLVER_CPU_MACHINE_H
#define SOLVER_CPU_MACHINE_H

#include "solver/cpu/cpu.h"
#include "solver/cpu/work.h"

typedef struct {
    Backend backend;
    VectorSet vectors;
} Cpu;

/* A kernel of the table, over a range of its indices. */
typedef struct {
    double (*range)(const void *arguments, int64_t first, int64_t end);
    Reduction reduction;
} KernelRange;

const CpuKernels *cpu_kernels(const Backend *backend, Precision precision);

Status cpu_plan_forces(Backend *backend, const ForceRequest *request, ForceAssembly **assembly, Error *err);
Status cpu_plan_stiffness(Backend *backend, const StiffnessRequest *request, StiffnessAssembly **assembly, Error *err);

#endif
