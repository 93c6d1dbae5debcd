/* Kernels that watch an explicit run. Three make a Lanczos iteration on M^(-1/2) K M^(-1/2), through differences of
 * forces. `scale` is M^(-1/2), and 0 where an unknown is constrained. The untyped arrays are in the working precision.
 */
#ifndef SOLVER_KERNELS_LANCZOS_H
#define SOLVER_KERNELS_LANCZOS_H

#include "solver/kernels/vectors.h"

/* What the reductions of one iteration find. They stay in the back end until the last has been queued. */
typedef struct {
    double square, peak; /* of its vector before that is normalized, and the largest of `scale` times that */
    double diagonal;
} LanczosTerms;

typedef struct {
    bool single;
    double nudge; /* no node is moved further to measure the stiffness */
    const LanczosTerms *terms;
    const double *scale;
    double *vector, *other; /* the second is the vector before, and becomes the next */
    const void *base, *base_forces, *trial_forces;
    void *trial;
} LanczosIteration;

/* Returns the square of the vector. The iterations go on when that has vanished or overflowed, and the host then drops
 * them. */
PORTABLE double perturb(LanczosIteration of, int64_t i)
{
    const double way = of.nudge / of.terms->peak * of.scale[i] * of.vector[i];
    store_real(of.trial, of.single, i, load_real(of.base, of.single, i) + (isfinite(way) ? way : 0));
    return of.vector[i] * of.vector[i];
}

/* Normalizes the vector too, and returns its term of the diagonal entry. */
PORTABLE double difference_forces(LanczosIteration of, int64_t i)
{
    const double length = sqrt(of.terms->square);
    const double inverse = length > 0 ? 1 / length : 0;
    const double change = load_real(of.trial_forces, of.single, i) - load_real(of.base_forces, of.single, i);
    of.vector[i] *= inverse;
    of.other[i] = of.scale[i] * change * (of.terms->peak * inverse / of.nudge) - length * of.other[i];
    return of.other[i] * of.vector[i];
}

/* Returns what makes the peak of the next vector. */
PORTABLE double orthogonalize(LanczosIteration of, int64_t i)
{
    of.other[i] -= of.terms->diagonal * of.vector[i];
    return fabs(of.scale[i] * of.other[i]);
}

typedef struct {
    bool single;
    const void *velocity, *inverse_mass;
} Velocities;

PORTABLE double kinetic_energy(Velocities of, int64_t i)
{
    const double velocity = load_real(of.velocity, of.single, i);
    const double inverse_mass = load_real(of.inverse_mass, of.single, i / 3);
    return inverse_mass == 0 ? 0 : velocity * velocity / fabs(2 * inverse_mass);
}

#endif
