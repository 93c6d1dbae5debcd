#include "base/blas.h"

#include <cblas.h>
#include <omp.h>
#include <pthread.h>

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

ThreadCounts blas_enter(void)
{
    pthread_mutex_lock(&turn);
    const ThreadCounts before = {openblas_get_num_threads(), omp_get_max_threads()};
    openblas_set_num_threads(1);
    return before;
}

/* OpenBLAS's build for OpenMP sets that count along with its own. */
void blas_leave(const ThreadCounts *before)
{
    openblas_set_num_threads(before->blas);
    omp_set_num_threads(before->openmp);
    pthread_mutex_unlock(&turn);
}
