#include "solver/checks/difference.h"

#include "base/clock.h"
#include "solver/reference/reference.h"

Difference difference_between(int32_t node_count, const double found[][3], const double expected[][3])
{
    Difference difference = {0};
    double wrong = 0;
    double whole = 0;
    for (int32_t n = 0; n < node_count; n++) {
        const double gap[3] = {found[n][0] - expected[n][0], found[n][1] - expected[n][1],
                               found[n][2] - expected[n][2]};
        const double square = isnan(vector_dot(gap, gap)) ? INFINITY : vector_dot(gap, gap);
        wrong += square;
        whole += vector_dot(expected[n], expected[n]);
        if (sqrt(square) > difference.worst_length) {
            difference.worst_length = sqrt(square);
            difference.worst_node = n;
        }
    }
    difference.relative = wrong == 0 ? 0 : sqrt(wrong / whole);
    return difference;
}

void force_trial_release(ForceTrial *trial)
{
    pool_release(&trial->pool);
}

Status force_trial_make(const Problem *problem, const double base[][3], ForceTrial *trial, Error *err)
{
    const Mesh *mesh = &problem->model->mesh;
    const double size = 1e-4 * mesh_thickness(mesh).least;
    const bool single = problem->settings.assembly.precision == PRECISION_SINGLE;
    ALLOCATE(&trial->pool, trial->displacement, mesh->node_count);
    ALLOCATE(&trial->pool, trial->expected, mesh->node_count);
    ALLOCATE(&trial->pool, trial->found, mesh->node_count);
#pragma omp parallel for
    for (int32_t n = 0; n < mesh->node_count; n++)
        for (int i = 0; i < 3; i++) {
            const double value = (base ? base[n][i] : 0) + size * hash_noise(i, n);
            trial->displacement[n][i] = single ? (float)value : value; /* both sides get the same input */
        }
    double start = clock_seconds();
    reference_forces(problem->model, trial->displacement, trial->expected);
    trial->seconds = clock_lap(&start);
    return STATUS_OK;
}
