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

/* The iterations go on when the vector has vanished or overflowed, and the host then drops them. */
PORTABLE bool has_direction(const LanczosTerms *terms)
{
    return terms->peak > 0 && terms->square > 0 && isfinite(terms->square);
}

/* Normalizes the vector too. */
PORTABLE void perturb(LanczosIteration of, int64_t i)
{
    const bool moves = has_direction(of.terms);
    const double way = moves ? of.nudge / of.terms->peak * of.scale[i] * of.vector[i] : 0;
    store_real(of.trial, of.single, i, load_real(of.base, of.single, i) + way);
    of.vector[i] *= moves ? 1 / sqrt(of.terms->square) : 0;
}

/* Returns its term of the diagonal entry. */
PORTABLE double difference_forces(LanczosIteration of, int64_t i)
{
    const double length = sqrt(of.terms->square);
    const double inverse_size = has_direction(of.terms) ? of.terms->peak / (of.nudge * length) : 0;
    const double change = load_real(of.trial_forces, of.single, i) - load_real(of.base_forces, of.single, i);
    of.other[i] = of.scale[i] * change * inverse_size - length * of.other[i];
    return of.other[i] * of.vector[i];
}

/* Returns the square of the next vector. */
PORTABLE double orthogonalize(LanczosIteration of, int64_t i)
{
    of.other[i] -= of.terms->diagonal * of.vector[i];
    return of.other[i] * of.other[i];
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
