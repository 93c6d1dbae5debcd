#include "solver/cpu/lanes/lanes.h"

const CpuKernels JOIN(cpu_kernels_, VARIANT) = {JOIN(pass_forces_, VARIANT), JOIN(add_stiffness_, VARIANT)};
