#include "solver/linear/tridiagonal.h"

#include <math.h>
#include <stdbool.h>

/* Sturm's test: value I - T is definite if every pivot of its L D L^T is positive. */
static bool exceeds_all_eigenvalues(const Tridiagonal *matrix, double value)
{
    double pivot = 1;
    for (int k = 0; k < matrix->size && pivot > 0; k++)
        pivot = value - matrix->diagonal[k] - matrix->beside[k] * (matrix->beside[k] / pivot);
    return pivot > 0;
}

double tridiagonal_largest_eigenvalue(const Tridiagonal *matrix)
{
    enum { BISECTIONS = 40 };
    double low = 0;
    double high = 0;
    for (int k = 0; k < matrix->size; k++)
        high = fmax(high, 3 * fmax(fabs(matrix->diagonal[k]), matrix->beside[k]));
    for (int k = 0; k < BISECTIONS; k++) {
        const double middle = (low + high) / 2;
        if (exceeds_all_eigenvalues(matrix, middle))
            high = middle;
        else
            low = middle;
    }
    return high;
}
