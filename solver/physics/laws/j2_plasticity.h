/* Von Mises plasticity at small strain with linear isotropic hardening, by radial return. Without its history it
 * is Hooke's law. */
#ifndef SOLVER_PHYSICS_LAWS_J2_PLASTICITY_H
#define SOLVER_PHYSICS_LAWS_J2_PLASTICITY_H

#include "solver/physics/laws/linear_elastic.h"

enum { PARAMETER_YIELD = PARAMETER_OWN, PARAMETER_HARDENING };

/* A point remembers its plastic strain, and then the equivalent plastic strain. */
enum { EQUIVALENT_STRAIN = 6, PLASTIC_HISTORY_SIZE };

#define j2_plasticity_stress linear_elastic_stress
#define j2_plasticity_energy linear_elastic_energy
#define j2_plasticity_tangent linear_elastic_tangent

typedef struct {
    real elastic[9];   /* H less the plastic strain */
    real direction[9]; /* of the flow, for each unit of equivalent strain */
    real strain;       /* the equivalent strain that is added */
    real trial;        /* the von Mises stress before the return */
    real returned;     /* the share of that stress which the return takes off */
} Flow;

/* `energy_beside` is elastic energy of distortion that H does not show. It counts towards yielding, and is returned
 * by the same share. */
PORTABLE Flow flow_of(const real parameters[], const real h[9], const real history[], real energy_beside)
{
    const real shear = parameters[PARAMETER_SHEAR];
    const real hardening = parameters[PARAMETER_HARDENING];
    const real strength = parameters[PARAMETER_YIELD] + hardening * history[EQUIVALENT_STRAIN];
    Flow flow;
    real deviator[9];
    UNROLL
    for (int k = 0; k < 9; k++) {
        flow.elastic[k] = h[k] - history[symmetric_place(k)];
        deviator[k] = shear * (h[k] + h[k % 3 * 3 + k / 3] - 2 * history[symmetric_place(k)]);
    }
    tensor_deviate(deviator);
    flow.trial = square_root((real)1.5 * tensor_contract(deviator, deviator) + 6 * shear * energy_beside);
    /* A point that rests on the yield surface counts as elastic, whichever way it was rounded. */
    const bool yields = flow.trial > (real)(1 + 1e-12) * strength;
    flow.strain = yields ? (flow.trial - strength) / (3 * shear + hardening) : 0;
    const real per_stress = yields ? (real)1.5 / flow.trial : 0;
    flow.returned = 2 * shear * flow.strain * per_stress;
    UNROLL
    for (int k = 0; k < 9; k++)
        flow.direction[k] = per_stress * deviator[k];
    tensor_add(flow.elastic, -flow.strain, flow.direction);
    return flow;
}

PORTABLE void flow_commit(const Flow *flow, real history[])
{
    if (flow->strain == 0)
        return;
    UNROLL
    for (int k = 0; k < 9; k++)
        if (k / 3 <= k % 3)
            history[symmetric_place(k)] += flow->strain * flow->direction[k];
    history[EQUIVALENT_STRAIN] += flow->strain;
}

/* The tangent loses this times the square of the direction. Without hardening a yielding body could have a singular
 * matrix, so a trace of stiffness stays. */
PORTABLE real flow_softening(const real parameters[], const Flow *flow)
{
    const real shear = parameters[PARAMETER_SHEAR];
    const real hardening = MAX(parameters[PARAMETER_HARDENING], (real)1e-9 * shear);
    return (real)(4.0 / 3) * shear * (3 * shear / (3 * shear + hardening) - flow->returned);
}

BULKY void flow_tangent(const real parameters[], const Flow *flow, real scale, Tangent tangent)
{
    const real softened[] = {parameters[PARAMETER_SHEAR] * (1 - flow->returned), parameters[PARAMETER_BULK]};
    linear_elastic_tangent(softened, flow->elastic, scale, tangent);
    tangent_add_outer(tangent, -scale * flow_softening(parameters, flow), flow->direction, flow->direction);
}

#endif
