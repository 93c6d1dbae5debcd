/* OpenBLAS is kept to the thread that calls it, so that its bits repeat. That is a setting of the whole process. */
#ifndef BASE_BLAS_H
#define BASE_BLAS_H

#include "base/pool.h"

typedef struct {
    int blas, openmp;
} ThreadCounts;

/* Returns the counts before. No other thread may enter until they are restored. */
ThreadCounts blas_enter(void);
void blas_leave(const ThreadCounts *before);

/* For the rest of the scope. It also guards MUMPS, which keeps global state. */
#define USING_BLAS SCOPED(blas_leave) __attribute__((unused)) const ThreadCounts before_ = blas_enter()

#endif
