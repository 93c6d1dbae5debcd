/* The matrix of a `reduced` hexahedron, column by column: the change of its forces along each unknown. */
#ifndef SOLVER_PHYSICS_FORMULATIONS_REDUCED_TANGENT_H
#define SOLVER_PHYSICS_FORMULATIONS_REDUCED_TANGENT_H

#include "solver/physics/formulations/reduced/reduced.h"

/* What the changes of the levers and of the volume's slopes add at finite strain. */
PORTABLE void add_geometric_change(const ReducedState *state, const real du[HEX_MODES][3], const Hourglass *de,
                                   real forces[HEX_MODES][3])
{
    const Hexahedron *of = &state->hexahedron;
    real first[VOLUME_MODES][3];
    real second[VOLUME_MODES][3];
    volume_slopes(of->now, du, first);
    volume_slopes(du, of->now, second);
    FOR_MODES (m, i, VOLUME_MODES) {
        real sum = state->hydrostatic * (first[m][i] + second[m][i]);
        for (int k = 0; k < HOURGLASS_MODES; k++)
            sum -= state->pushed.modes[k][i] * vector_dot(de->modes[k], of->slopes[m]);
        forces[m][i] += (real)(1.0 / 64) * sum;
    }
}

PORTABLE void find_force_change(const ReducedState *state, Tangent centre, const CentreCoupling *coupling, bool finite,
                                real bulk, const real du[HEX_MODES][3], real forces[HEX_MODES][3])
{
    const Hexahedron *of = &state->hexahedron;
    real dh[9];
    real dp[9];
    Hourglass de;
    mean_gradient(of, du, dh);
    for (int m = 0; m < HOURGLASS_MODES; m++) {
        const real lever[3] = {hourglass_lever(of, finite, m, 0), hourglass_lever(of, finite, m, 1),
                               hourglass_lever(of, finite, m, 2)};
        pull_back(of, finite, du[3 + m], dh, lever, de.modes[m]);
    }
    const real dq = hourglass_dot(&state->elastic_stress, &de);
    const real along = tensor_contract(coupling->cross, dh) + coupling->curvature * dq;
    for (int k = 0; k < 9; k++)
        dp[k] = tensor_contract(centre[k], dh) + coupling->cross[k] * dq;
    /* d(F^-T s) = F^-T (ds - dH^T F^-T s) */
    Hourglass ds = hourglass_stress(&state->stiffness, of->x, &de);
    FOR_MODES (m, i, HOURGLASS_MODES) {
        const real *pushed = state->pushed.modes[m];
        const real turned = finite ? dh[i] * pushed[0] + dh[3 + i] * pushed[1] + dh[6 + i] * pushed[2] : 0;
        ds.modes[m][i] = coupling->share * ds.modes[m][i] + along * state->elastic_stress.modes[m][i] - turned;
    }
    const Hourglass pushed = push_forward(of, finite, &ds);
    const real hydrostatic = finite ? bulk * of->per_size * modes_dot(du, of->slopes_now, VOLUME_MODES) : 0;
    find_mode_forces(of, finite, dp, &pushed, hydrostatic, forces);
    if (finite)
        add_geometric_change(state, du, &de, forces);
}

/* Fills a lower triangle. */
BULKY void reduced_matrix(Behaviour behaviour, const real parameters[], StateVariables variables, const real x[][3],
                          const real u[][3], real matrix[])
{
    ReducedState state;
    Tangent centre = {{0}};
    CentreCoupling coupling;
    reduced_open(behaviour, parameters, variables, x, u, &state);
    centre_tangent(behaviour, parameters, state.hexahedron.h, variables,
                   hourglass_dot(&state.elastic, &state.elastic_stress) / 2, centre, &coupling);
    KEEP_ROLLED
    for (int column = 0; column < HEX_UNKNOWNS; column++) {
        real corners[8][3];
        real du[HEX_MODES][3];
        real forces[HEX_MODES][3];
        FOR_MODES (a, i, 8)
            corners[a][i] = (real)(3 * a + i == column);
        corners_to_modes(corners, du);
        find_force_change(&state, centre, &coupling, law_is_finite_strain(behaviour.law),
                          parameters[PARAMETER_BULK_APART], du, forces);
        modes_to_corners(forces, corners);
        FOR_MODES (a, i, 8)
            if (3 * a + i >= column)
                matrix[triangle_place(3 * a + i, column)] = corners[a][i];
    }
}

#endif
