/* The threaded CPU back end. */
#ifndef SOLVER_CPU_CPU_H
#define SOLVER_CPU_CPU_H

#include "solver/backend.h"

typedef enum { VECTORS_PORTABLE, VECTORS_AVX2, VECTORS_AVX512, VECTORS_COUNT } VectorSet;

/* The widest vector instructions that both the build and the processor have. */
VectorSet cpu_widest_vectors(void);

Status cpu_open(VectorSet vectors, Backend **backend, Error *err);

#endif
