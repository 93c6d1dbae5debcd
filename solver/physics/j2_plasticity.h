/* Von Mises plasticity at small strain with linear isotropic hardening, by radial return. Without its history it
 * is Hooke's law. */
#ifndef SOLVER_PHYSICS_J2_PLASTICITY_H
#define SOLVER_PHYSICS_J2_PLASTICITY_H

#include "solver/physics/linear_elastic.h"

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
} Flow;

PORTABLE Flow flow_of(const real parameters[], const real h[9], const real history[])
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
    flow.trial = square_root((real)1.5 * tensor_contract(deviator, deviator));
    /* A point that rests on the yield surface counts as elastic, whichever way it was rounded. */
    const bool yields = flow.trial > (real)(1 + 1e-12) * strength;
    flow.strain = yields ? (flow.trial - strength) / (3 * shear + hardening) : 0;
    const real per_stress = yields ? (real)1.5 / flow.trial : 0;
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

BULKY void flow_tangent(const real parameters[], const Flow *flow, real scale, Tangent tangent)
{
    const real shear = parameters[PARAMETER_SHEAR];
    const real returned = flow->strain > 0 ? 3 * shear * flow->strain / flow->trial : 0;
    const real softened[] = {shear * (1 - returned), parameters[PARAMETER_BULK]};
    const real along = 3 * shear / (3 * shear + parameters[PARAMETER_HARDENING]) - returned;
    linear_elastic_tangent(softened, flow->elastic, scale, tangent);
    tangent_add_outer(tangent, -(real)(4.0 / 3) * scale * shear * along, flow->direction, flow->direction);
}

#endif
