#include "base/eigen.h"

#include "base/pool.h"
#include "base/tensor.h"

#include <string.h>

static void rotate(double *first, double *second, int64_t size, int64_t stride, double cosine, double sine)
{
    for (int64_t k = 0; k < size * stride; k += stride) {
        const double kept = first[k];
        first[k] = cosine * kept - sine * second[k];
        second[k] = cosine * second[k] + sine * kept;
    }
}

/* Jacobi's method, which gives small eigenvalues all their digits. The `size` rows of `vectors`, each `length`
 * long, turn with the matrix. */
static void diagonalize(double *matrix, int64_t size, double *vectors, int64_t length)
{
    enum { MOST_SWEEPS = 40 };
    bool turned = true;
    for (int sweep = 0; turned && sweep < MOST_SWEEPS; sweep++) {
        turned = false;
        for (int64_t p = 0; p < size; p++)
            for (int64_t q = p + 1; q < size; q++) {
                const double first = matrix[p * size + p];
                const double second = matrix[q * size + q];
                const double between = matrix[p * size + q];
                const double scale = sqrt(fabs(first)) * sqrt(fabs(second));
                if (!(fabs(between) > 1e-15 * scale))
                    continue;
                const double unit = fabs(first) + fabs(second) + fabs(between);
                const double tangent = jacobi_tangent(first / unit, second / unit, between / unit);
                const double cosine = 1 / sqrt(1 + tangent * tangent);
                rotate(matrix + p * size, matrix + q * size, size, 1, cosine, tangent * cosine);
                rotate(matrix + p, matrix + q, size, size, cosine, tangent * cosine);
                rotate(vectors + p * length, vectors + q * length, length, 1, cosine, tangent * cosine);
                matrix[p * size + q] = matrix[q * size + p] = 0;
                turned = true;
            }
    }
}

/* Fills the first rows of `basis` with directions that are orthonormal under B, and returns their number. */
static int64_t find_basis(double *b, int64_t size, double *basis)
{
    static const double least_value = 1e-10;
    for (int64_t i = 0; i < size; i++)
        basis[i * size + i] = b[i * size + i] > 0 ? 1 / sqrt(b[i * size + i]) : 0;
    for (int64_t k = 0; k < size * size; k++)
        b[k] = b[k] * basis[k / size * (size + 1)] * basis[k % size * (size + 1)];
    diagonalize(b, size, basis, size);
    int64_t rank = 0;
    for (int64_t i = 0; i < size; i++) {
        const double value = b[i * size + i];
        for (int64_t k = 0; k < size && value > least_value; k++)
            basis[rank * size + k] = basis[i * size + k] / sqrt(value);
        rank += value > least_value;
    }
    return rank;
}

/* product = left right^T, for rows that are `length` long. */
static void multiply_rows(const double *left, int64_t left_count, const double *right, int64_t right_count,
                          int64_t length, double *product)
{
    for (int64_t k = 0; k < left_count * right_count; k++) {
        double sum = 0;
        for (int64_t m = 0; m < length; m++)
            sum += left[k / right_count * length + m] * right[k % right_count * length + m];
        product[k] = sum;
    }
}

Status dense_pencil(const double *a, double *b, int size, double *vectors, int *rank, Error *err)
{
    SCRATCH(scratch);
    double *basis = NULL;
    ALLOCATE(&scratch, basis, (int64_t)size * size);
    const int64_t count = find_basis(b, size, basis);
    multiply_rows(basis, count, a, size, size, vectors);
    multiply_rows(vectors, count, basis, count, size, b);
    for (int64_t k = 0; k < count * count; k++)
        if (k % count < k / count)
            b[k] = b[k % count * count + k / count];
    diagonalize(b, count, basis, size);
    for (int64_t i = 0; i < count; i++) {
        int64_t place = 0;
        for (int64_t j = 0; j < count; j++)
            place += j < i ? b[j * (count + 1)] <= b[i * (count + 1)] : b[j * (count + 1)] < b[i * (count + 1)];
        memcpy(vectors + place * size, basis + i * size, sizeof *basis * size);
    }
    *rank = (int)count;
    return STATUS_OK;
}
