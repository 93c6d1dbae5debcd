/* The symmetric matrix that Lanczos iterations build. */
#ifndef SOLVER_LINEAR_TRIDIAGONAL_H
#define SOLVER_LINEAR_TRIDIAGONAL_H

enum { MOST_LANCZOS_ITERATIONS = 150 };

typedef struct {
    int size;
    double diagonal[MOST_LANCZOS_ITERATIONS];
    double beside[MOST_LANCZOS_ITERATIONS]; /* beside[k] joins k - 1 and k */
} Tridiagonal;

/* 0 if none is positive. */
double tridiagonal_largest_eigenvalue(const Tridiagonal *matrix);

#endif
