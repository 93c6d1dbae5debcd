/* Small dense symmetric matrices, row-major. */
#ifndef BASE_DENSE_H
#define BASE_DENSE_H

/* Replaces the lower triangle by its Cholesky factor. Returns -1, or the first row whose pivot is not
 * above `least_pivot`; the rows before that one are then complete. */
int dense_factor(double *matrix, int size, double least_pivot);

/* Solves in place with the leading `count` rows of a factor. */
void dense_solve(const double *factor, int size, int count, double *vector);

#endif
