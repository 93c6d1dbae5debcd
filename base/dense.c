#include "base/dense.h"

#include <math.h>
#include <stddef.h>

int dense_factor(double *matrix, int size, double least_pivot)
{
    for (int i = 0; i < size; i++) {
        double *row = matrix + (size_t)i * size;
        for (int j = 0; j <= i; j++) {
            const double *above = matrix + (size_t)j * size;
            double sum = row[j];
            for (int k = 0; k < j; k++)
                sum -= row[k] * above[k];
            if (j == i && !(sum > least_pivot))
                return i;
            row[j] = j == i ? sqrt(sum) : sum / above[j];
        }
    }
    return -1;
}

void dense_solve(const double *factor, int size, int count, double *vector)
{
    for (int i = 0; i < count; i++) {
        const double *row = factor + (size_t)i * size;
        for (int k = 0; k < i; k++)
            vector[i] -= row[k] * vector[k];
        vector[i] /= row[i];
    }
    for (int i = count - 1; i >= 0; i--) {
        const double *row = factor + (size_t)i * size;
        vector[i] /= row[i];
        for (int k = 0; k < i; k++)
            vector[k] -= row[k] * vector[i];
    }
}
