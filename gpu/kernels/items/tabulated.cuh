/* One element of any kind, from its table of shape functions. */
#include "gpu/kernels/shapes.cuh"

__constant__ PointShapes shapes[POINTS];

/* Differences from corner 0 keep a large displacement from costing digits. */
PORTABLE void differentiate(const PatchWork *work, const PointShapes *point, real dx[9], real du[9])
{
    forget_loads(); /* the nodes do not fit the registers */
    const StagedNode origin = corner_node(work, 0);
    UNROLL
    for (int a = 1; a < NODES; a++) {
        const StagedNode node = corner_node(work, a);
        UNROLL
        for (int k = 0; k < 9; k++) {
            const real slope = point->gradient[a][k / 3];
            dx[k] += slope * (node.fields[k % 3] - origin.fields[k % 3]);
            du[k] += slope * (node.fields[3 + k % 3] - origin.fields[3 + k % 3]);
        }
    }
}

PORTABLE Projection project_dilation(const PatchWork *work)
{
    Projection projection = {};
#pragma unroll 1
    for (int q = 0; q < POINTS; q++) {
        real dx[9] = {};
        real du[9] = {};
        differentiate(work, &shapes[q], dx, du);
        point_project(BEHAVIOUR.law, pressure_count(NODES), shapes[q].natural, dx, du, shapes[q].weight, &projection);
    }
    projection_finish(pressure_count(NODES), &projection);
    return projection;
}

/* The compiler cannot tell that this is point q. It would keep the gradients in registers across the law, and spill. */
PORTABLE const PointShapes *reload_point(const PatchWork *work, int q)
{
    return &shapes[q + (work->arguments->history_size >> 31)];
}

PORTABLE unsigned item_forces(PatchWork *work, Carry *carry)
{
    take_parameters(work, 0);
    const bool mixed = BEHAVIOUR.formulation == FORMULATION_MIXED;
    const Projection projection = mixed ? project_dilation(work) : Projection{};
    real forces[NODES][3] = {};
    bool sound = true;
#pragma unroll 1
    for (int q = 0; q < POINTS; q++) {
        real dx[9] = {};
        real du[9] = {};
        real flux[9];
        differentiate(work, &shapes[q], dx, du);
        const real hydrostatic = mixed ? projected_hydrostatic_stress(pressure_count(NODES), work->parameters,
                                                                      &projection, shapes[q].natural)
                                       : 0;
        sound &= point_flux(BEHAVIOUR, work->parameters, hydrostatic, variables_of(work, 0, q), dx, du,
                            shapes[q].weight, flux);
        const PointShapes *point = reload_point(work, q);
        UNROLL
        for (int k = 0; k < 9 * NODES; k++)
            forces[k / 9][k % 3] += point->gradient[k / 9][k % 9 / 3] * flux[k % 9];
    }
    UNROLL
    for (int a = 0; a < NODES; a++)
        deliver_corner(work, carry, a, forces[a]);
    return !sound && word_present(work->words[0]);
}
