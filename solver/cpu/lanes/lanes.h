/* The build defines REAL and VARIANT, such as float and float_avx2. */
#ifndef SOLVER_CPU_LANES_LANES_H
#define SOLVER_CPU_LANES_LANES_H

#include "solver/cpu/work.h"
#include "solver/physics/point.h"

void JOIN(pass_forces_, VARIANT)(CpuForces *work, const ForcePass *pass);
void JOIN(add_stiffness_, VARIANT)(const CpuStiffness *work, int block);

#endif
