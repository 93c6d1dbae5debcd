/* The stress at a point: its law, what it remembers, and what its formulation takes from the whole element.
 *
 *   mixed    the pressure comes from the element's mean dilation, and the law has no bulk modulus. For tet4 the
 *            mean is over the elements at each node, and the pressure is added elsewhere.
 *   reduced  the law sees the element's mean gradient alone. A point's departure from the mean, which is hourglass
 *            motion, meets a small stiffness. Its energy is unchanged by any rotation. */
#ifndef SOLVER_PHYSICS_RESPONSE_H
#define SOLVER_PHYSICS_RESPONSE_H

#include "solver/physics/laws.h"
#include "solver/physics/relaxation.h"

typedef enum { FORMULATION_STANDARD, FORMULATION_MIXED, FORMULATION_REDUCED, FORMULATION_COUNT } Formulation;

/* What decides the code. Where it is a constant, the choices cost nothing. */
typedef struct {
    Law law;
    Formulation formulation;
    bool viscous; /* then the pressure is found outside the law too */
} Behaviour;

/* A point's history, and the time since it was written. */
typedef struct {
    real *values;
    real duration;
    bool commits; /* finding the stress moves the history on */
} Past;

PORTABLE bool has_history(Behaviour behaviour)
{
    return behaviour.viscous || behaviour.law == LAW_J2_PLASTICITY;
}

PORTABLE real dilation_of(Law law, const real h[9])
{
    return law_is_finite_strain(law) ? deformation_of(h).dilation : tensor_trace(h);
}

/* The derivative of the dilation by H. */
PORTABLE void find_dilation_slope(Law law, const real h[9], real slope[9])
{
    const Deformation of = deformation_of(h);
    UNROLL
    for (int k = 0; k < 9; k++)
        slope[k] = law_is_finite_strain(law) ? of.cofactor[k] : (real)(k % 4 == 0);
}

/* The second Piola-Kirchhoff stress. */
PORTABLE void instant_stress(Law law, const real parameters[], const real h[9], real second[9])
{
    const Deformation of = deformation_of(h);
    real first[9];
    law_stress(law, parameters, h, reciprocal(of.volume), first);
    tensor_transpose_times(of.cofactor, first, second);
}

BULKY real viscous_stress(Law law, const real parameters[], const real h[9], Past past, real scale, real stress[9])
{
    const Deformation of = deformation_of(h);
    const Relaxation relaxation = relaxation_of(parameters, past.values, past.duration);
    real second[9];
    instant_stress(law, parameters, h, second);
    if (past.commits)
        relaxation_commit(parameters, second, past.duration, past.values);
    UNROLL
    for (int k = 0; k < 9; k++)
        second[k] = scale * (relaxation.kept * second[k] - relaxation.recalled[k]);
    tensor_times(of.f, second, stress);
    return of.volume;
}

/* As law_stress, with the history. */
PORTABLE real material_stress(Behaviour behaviour, const real parameters[], const real h[9], Past past, real scale,
                              real stress[9])
{
    if (behaviour.law == LAW_J2_PLASTICITY) {
        const Flow flow = flow_of(parameters, h, past.values);
        if (past.commits)
            flow_commit(&flow, past.values);
        return linear_elastic_stress(parameters, flow.elastic, scale, stress);
    }
    if (!behaviour.viscous)
        return law_stress(behaviour.law, parameters, h, scale, stress);
    const Deformation of = deformation_of(h);
    viscous_stress(behaviour.law, parameters, h, past, scale, stress);
    if (behaviour.formulation != FORMULATION_MIXED)
        tensor_add(stress, scale * parameters[PARAMETER_BULK_APART] * of.dilation, of.cofactor);
    return of.volume;
}

BULKY void material_tangent(Behaviour behaviour, const real parameters[], const real h[9], Past past, real scale,
                            Tangent tangent)
{
    if (behaviour.law == LAW_J2_PLASTICITY) {
        const Flow flow = flow_of(parameters, h, past.values);
        flow_tangent(parameters, &flow, scale, tangent);
        return;
    }
    real kept = 1;
    if (behaviour.viscous) {
        const Deformation of = deformation_of(h);
        const Relaxation relaxation = relaxation_of(parameters, past.values, past.duration);
        kept = relaxation.kept;
        tangent_add_carried(tangent, -scale, relaxation.recalled);
        if (behaviour.formulation != FORMULATION_MIXED)
            volume_tangent(&of, scale * parameters[PARAMETER_BULK_APART], tangent);
    }
    law_tangent(behaviour.law, parameters, h, kept * scale, tangent);
}

/* The elastic energy. */
BULKY real material_energy(Behaviour behaviour, const real parameters[], const real h[9], Past past)
{
    if (behaviour.law == LAW_J2_PLASTICITY) {
        const Flow flow = flow_of(parameters, h, past.values);
        return linear_elastic_energy(parameters, flow.elastic);
    }
    const real energy = law_energy(behaviour.law, parameters, h);
    if (!behaviour.viscous)
        return energy;
    const real dilation = behaviour.formulation == FORMULATION_MIXED ? 0 : deformation_of(h).dilation;
    real second[9];
    instant_stress(behaviour.law, parameters, h, second);
    return relaxation_energy(parameters, second, energy, past.values, past.duration) +
           parameters[PARAMETER_BULK_APART] / 2 * dilation * dilation;
}

/* First sums over the points of an element, and then means. */
typedef struct {
    real volume, dilation, h[9];
    real stress[9], volume_ratio; /* at the mean gradient */
} Mean;

PORTABLE real hourglass_modulus(const real parameters[])
{
    return (real)0.1 * parameters[PARAMETER_SHEAR];
}

PORTABLE void mean_add(Behaviour behaviour, const real h[9], real volume, Mean *mean)
{
    mean->volume += volume;
    if (behaviour.formulation == FORMULATION_MIXED)
        mean->dilation += volume * dilation_of(behaviour.law, h);
    else
        tensor_add(mean->h, volume, h);
}

PORTABLE void mean_finish(Behaviour behaviour, const real parameters[], Past past, Mean *mean)
{
    const real inverse = reciprocal(mean->volume);
    mean->dilation *= inverse;
    UNROLL
    for (int k = 0; k < 9; k++)
        mean->h[k] *= inverse;
    if (behaviour.formulation == FORMULATION_REDUCED)
        mean->volume_ratio = material_stress(behaviour, parameters, mean->h, past, 1, mean->stress);
}

/* As law_stress. The standard formulation needs no mean. */
PORTABLE real formulated_stress(Behaviour behaviour, const real parameters[], const Mean *mean, const real h[9],
                                Past past, real scale, real stress[9])
{
    if (behaviour.formulation == FORMULATION_REDUCED) {
        UNROLL
        for (int k = 0; k < 9; k++)
            stress[k] = scale * (mean->stress[k] + hourglass_modulus(parameters) * (h[k] - mean->h[k]));
        return mean->volume_ratio;
    }
    const real volume_ratio = material_stress(behaviour, parameters, h, past, scale, stress);
    if (behaviour.formulation == FORMULATION_MIXED) {
        real slope[9];
        find_dilation_slope(behaviour.law, h, slope);
        tensor_add(stress, scale * parameters[PARAMETER_BULK_APART] * mean->dilation, slope);
    }
    return volume_ratio;
}

#endif
