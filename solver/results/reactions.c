#include "solver/results/reactions.h"

typedef struct {
    int32_t support;
    int axis;
    double position[3], force;
} HeldUnknown;

Status reactions_sum(const Model *model, const Solution *solution, double forces[][3], ReactionMoment moments[],
                     Error *err)
{
    /* A geometrically linear run has its balance on the undeformed body. */
    const bool deformed = model_is_finite_strain(model);
    SCRATCH(scratch);
    LIST(HeldUnknown) held = {0};
    Bounds *bounds = NULL;
    ALLOCATE(&scratch, bounds, model->supports.count);
    for (int64_t s = 0; s < model->supports.count; s++)
        bounds[s] = bounds_of(NULL, 0);
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int axis = 0; axis < 3; axis++) {
            if (model->hold_of[n][axis] == NOT_HELD)
                continue;
            HeldUnknown unknown = {model->holds.items[model->hold_of[n][axis]].support, axis,
                                   .force = solution->reaction[n][axis]};
            for (int i = 0; i < 3; i++)
                unknown.position[i] = model->mesh.coords[n][i] + (deformed ? solution->displacement[n][i] : 0);
            bounds_include(&bounds[unknown.support], unknown.position);
            APPEND(&scratch, held, unknown);
        }
    FOR_EACH (const HeldUnknown, unknown, held) {
        ReactionMoment *about = &moments[unknown->support];
        const int next = (unknown->axis + 1) % 3;
        const int last = (unknown->axis + 2) % 3;
        for (int i = 0; i < 3; i++)
            about->centre[i] = (bounds[unknown->support].low[i] + bounds[unknown->support].high[i]) / 2;
        forces[unknown->support][unknown->axis] += unknown->force;
        about->moment[next] += (unknown->position[last] - about->centre[last]) * unknown->force;
        about->moment[last] -= (unknown->position[next] - about->centre[next]) * unknown->force;
    }
    return STATUS_OK;
}
