/* One central-difference step of one unknown. Velocities are those of the half steps. */
#ifndef SOLVER_PHYSICS_MOTION_H
#define SOLVER_PHYSICS_MOTION_H

#include "base/real.h"

/* v += kick a - drag v, then u += duration v. In memory, one CurveFactors for each curve follows. */
typedef struct {
    double kick, drag, duration;
    double gravity[3];
    int64_t index;
} Step;

typedef struct {
    double start, end;
} CurveFactors;

enum { NO_TERM = -1, TERM_IS_LOAD = -1 };

/* A force on one node, or its displacement along one axis, times a curve. */
typedef struct {
    double value[3];
    int32_t curve;
    int32_t held_axis; /* or TERM_IS_LOAD */
    int32_t next;      /* the node's next term */
} Term;

/* The first three are arrays of `real`. Most nodes have no terms and should not pay for a look, so the
 * inverse mass tells: it is negated where a node has terms, and 0 where the node never moves. */
typedef struct {
    void *displacement, *velocity; /* [node_count][3] */
    const void *inverse_mass;      /* [node_count] */
    const int32_t *first_term;     /* [node_count] */
    const Term *terms;
} Motion;

typedef struct {
    real displacement, velocity, inverse_mass;
} Unknown;

/* Apart from motion_advance, so that a kernel can start the loads before it needs their values. */
PORTABLE Unknown motion_load(const Motion *motion, int32_t node, int axis)
{
    const Unknown unknown = {((const real *)motion->displacement)[3 * node + axis],
                             ((const real *)motion->velocity)[3 * node + axis],
                             ((const real *)motion->inverse_mass)[node]};
    return unknown;
}

PORTABLE void motion_store(const Motion *motion, int32_t node, int axis, Unknown unknown)
{
    ((real *)motion->displacement)[3 * node + axis] = unknown.displacement;
    ((real *)motion->velocity)[3 * node + axis] = unknown.velocity;
}

PORTABLE Unknown motion_next(const Motion *motion, const Step *step, int32_t node, int axis, Unknown now,
                             real internal_force)
{
    real force = -internal_force;
    real inverse_mass = now.inverse_mass;
    if (inverse_mass == 0)
        return now;
    if (inverse_mass < 0) {
        const CurveFactors *factors = (const CurveFactors *)(step + 1);
        for (int32_t t = motion->first_term[node]; t != NO_TERM; t = motion->terms[t].next) {
            const Term *term = &motion->terms[t];
            if (term->held_axis == axis) {
                const CurveFactors factor = factors[term->curve];
                now.displacement = (real)(term->value[axis] * factor.end);
                now.velocity = (real)(term->value[axis] * (factor.end - factor.start) / step->duration);
                return now;
            }
            if (term->held_axis == TERM_IS_LOAD)
                force += (real)(term->value[axis] * factors[term->curve].start);
        }
        inverse_mass = -inverse_mass;
    }
    const real acceleration = inverse_mass * force + (real)step->gravity[axis];
    now.velocity += (real)step->kick * acceleration - (real)step->drag * now.velocity;
    now.displacement += (real)step->duration * now.velocity;
    return now;
}

PORTABLE void motion_advance(const Motion *motion, const Step *step, int32_t node, int axis, Unknown now,
                             real internal_force)
{
    motion_store(motion, node, axis, motion_next(motion, step, node, axis, now, internal_force));
}

PORTABLE const Step *step_at(const void *steps, int64_t step_size, int index)
{
    return (const Step *)((const char *)steps + index * step_size);
}

#endif
