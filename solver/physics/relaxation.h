/* Prony-series viscoelasticity of the isochoric stress (Simo, 1987). The law gives the instantaneous second
 * Piola-Kirchhoff stress S, and of each term's share g a part has relaxed: time dR/dt = g S - R.
 * That is integrated exactly for an S that changes linearly within a step. */
#ifndef SOLVER_PHYSICS_RELAXATION_H
#define SOLVER_PHYSICS_RELAXATION_H

#include "solver/physics/kinematics.h"
#include "solver/physics/parameters.h"

/* A point remembers S, and then R of each term. */
PORTABLE int relaxation_history_size(int terms)
{
    return 6 * (1 + terms);
}

/* The new R is kept R + of_old S_old + of_new S. */
typedef struct {
    real kept, of_old, of_new;
} Decay;

PORTABLE Decay decay_of(const real parameters[], int term, real duration)
{
    const real share = parameters[PARAMETER_PRONY + 1 + 2 * term];
    const real ratio = duration / parameters[PARAMETER_PRONY + 2 + 2 * term];
    const real lost = -real_expm1(-ratio);
    const real late =
        ratio < (real)1e-3 ? ratio * ((real)0.5 - ratio * ((real)(1.0 / 6) - ratio / 24)) : 1 - lost / ratio;
    const Decay decay = {1 - lost, share * (lost - late), share * late};
    return decay;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares the index
#define FOR_PRONY_TERMS(index, parameters)                 \
    UNROLL                                                 \
    for (int index = 0; index < MOST_PRONY_TERMS; index++) \
        if ((real)index < (parameters)[PARAMETER_PRONY])
// NOLINTEND(bugprone-macro-parentheses)

PORTABLE real recalled_stress(const Decay *decay, const real history[], int term, int k)
{
    return decay->kept * history[6 * (1 + term) + symmetric_place(k)] + decay->of_old * history[symmetric_place(k)];
}

/* The stress is kept S - recalled. */
typedef struct {
    real kept;
    real recalled[9];
} Relaxation;

PORTABLE Relaxation relaxation_of(const real parameters[], const real history[], real duration)
{
    Relaxation of = {1, {0}};
    FOR_PRONY_TERMS (t, parameters) {
        const Decay decay = decay_of(parameters, t, duration);
        of.kept -= decay.of_new;
        UNROLL
        for (int k = 0; k < 9; k++)
            of.recalled[k] += recalled_stress(&decay, history, t, k);
    }
    return of;
}

/* The model has no exact stored energy at large strain. Each term is given that of its unrelaxed stress at the
 * law's secant compliance, which is exact at small strain, at once, and after a long time. */
PORTABLE real relaxation_energy(const real parameters[], const real second[9], real instant_energy,
                                const real history[], real duration)
{
    const real shear = parameters[PARAMETER_SHEAR];
    const real trace = (real)1e-12 * shear; /* decides the compliance where there is no strain */
    const real compliance = (instant_energy + trace) / (tensor_contract(second, second) + 4 * shear * trace);
    real energy = instant_energy;
    FOR_PRONY_TERMS (t, parameters) {
        const Decay decay = decay_of(parameters, t, duration);
        const real share = parameters[PARAMETER_PRONY + 1 + 2 * t];
        real unrelaxed[9];
        for (int k = 0; k < 9; k++)
            unrelaxed[k] = (share - decay.of_new) * second[k] - recalled_stress(&decay, history, t, k);
        energy += compliance * tensor_contract(unrelaxed, unrelaxed) / share - share * instant_energy;
    }
    return energy;
}

PORTABLE void relaxation_commit(const real parameters[], const real second[9], real duration, real history[])
{
    FOR_PRONY_TERMS (t, parameters) {
        const Decay decay = decay_of(parameters, t, duration);
        UNROLL
        for (int k = 0; k < 9; k++)
            if (k / 3 <= k % 3)
                history[6 * (1 + t) + symmetric_place(k)] =
                    recalled_stress(&decay, history, t, k) + decay.of_new * second[k];
    }
    UNROLL
    for (int k = 0; k < 9; k++)
        if (k / 3 <= k % 3)
            history[symmetric_place(k)] = second[k];
}

#endif
