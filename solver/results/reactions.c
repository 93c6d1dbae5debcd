#include "solver/results/reactions.h"

typedef struct {
    int32_t reaction_set;
    int axis;
    double position[3], force;
} ConstrainedUnknown;

Status reactions_sum(const LoadStep *load_step, const Solution *solution, double forces[][3], ReactionMoment moments[],
                     Error *err)
{
    const Model *model = load_step->model;
    /* A geometrically linear run has its balance on the undeformed body. */
    const bool deformed = load_step_is_finite_strain(load_step);
    SCRATCH(scratch);
    LIST(ConstrainedUnknown) constrained = {0};
    Bounds *bounds = NULL;
    ALLOCATE(&scratch, bounds, model->reaction_sets.count);
    for (int64_t s = 0; s < model->reaction_sets.count; s++)
        bounds[s] = bounds_of(NULL, 0);
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int axis = 0; axis < 3; axis++) {
            if (load_step->dirichlet_of[n][axis] == UNCONSTRAINED)
                continue;
            ConstrainedUnknown unknown = {load_step->dirichlets.items[load_step->dirichlet_of[n][axis]].reaction_set,
                                          axis, .force = solution->reaction[n][axis]};
            for (int i = 0; i < 3; i++)
                unknown.position[i] = model->mesh.coords[n][i] + (deformed ? solution->displacement[n][i] : 0);
            bounds_include(&bounds[unknown.reaction_set], unknown.position);
            APPEND(&scratch, constrained, unknown);
        }
    FOR_EACH (const ConstrainedUnknown, unknown, constrained) {
        ReactionMoment *about = &moments[unknown->reaction_set];
        const int next = (unknown->axis + 1) % 3;
        const int last = (unknown->axis + 2) % 3;
        for (int i = 0; i < 3; i++)
            about->centre[i] = (bounds[unknown->reaction_set].low[i] + bounds[unknown->reaction_set].high[i]) / 2;
        forces[unknown->reaction_set][unknown->axis] += unknown->force;
        about->moment[next] += (unknown->position[last] - about->centre[last]) * unknown->force;
        about->moment[last] -= (unknown->position[next] - about->centre[next]) * unknown->force;
    }
    return STATUS_OK;
}
