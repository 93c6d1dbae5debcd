/* Every state that Newton's method finds must satisfy the reference's equations. The displacement error is the
 * correction that the reference would make to the last one. */
#include "solver/model/activation.h"
#include "solver/model/freedom.h"
#include "solver/reference/reference.h"
#include "solver/results/solution.h"
#include "solver/verify/validators.h"

typedef struct {
    const Problem *problem;
    double (*displacement)[3];
    Replay replay;
    Validation *validation;
    Difference furthest; /* the norm of the largest displacement so far */
} Audit;

static void audit_release(Audit *audit)
{
    replay_release(&audit->replay);
}

/* Surfaces that are closed share out their momentum after a step, which the reference does not follow. */
static Status adopt_rates(const Problem *problem, Replay *replay, Error *err)
{
    const State *state = problem->state;
    TRY(download_nodal(problem->discretization, state->velocity, replay->velocity, err));
    TRY(download_nodal(problem->discretization, state_find(state, "acceleration"), replay->acceleration, err));
    return download_nodal(problem->discretization, state_find(state, "balanced acceleration"), replay->balanced, err);
}

static Status see_state(void *context, double time, double next_step, Error *err)
{
    Audit *audit = context;
    Validation *validation = audit->validation;
    const Problem *problem = audit->problem;
    double(*displacement)[3] = audit->displacement;
    TRY(download_nodal(problem->discretization, problem->state->displacement, displacement, err));
    if (time == 0 && state_find(problem->state, "released force")) {
        TRY(download_nodal(problem->discretization, state_find(problem->state, "released force"),
                           audit->replay.released_forces, err));
        TRY(download_nodal(problem->discretization, state_find(problem->state, "dirichlet gap"),
                           audit->replay.dirichlet_gaps, err));
    }
    TRY(audit_contact_forces(problem, audit->replay.contact_forces, validation, err));
    TRY(replay_state(&audit->replay, time, next_step, displacement, err));
    if (problem->load_step->analysis.type == ANALYSIS_IMPLICIT &&
        difference_against(problem->layout->node_count, audit->replay.contact_forces, 1).relative > 0)
        TRY(adopt_rates(problem, &audit->replay, err));

    const Difference found =
        difference_against(audit->replay.model->mesh.node_count, audit->replay.excess, audit->replay.scale);
    const Difference moved = difference_against(audit->replay.model->mesh.node_count, displacement, 1);
    if (moved.relative > audit->furthest.relative)
        audit->furthest = moved;
    if (time == 0)
        return STATUS_OK;
    validation->steps++;
    if (!(found.relative <= validation->force.difference.relative))
        validation->force.difference = found;
    if (!validation->first_step && !verdict_passes(&validation->force)) {
        validation->first_step = validation->steps;
        validation->worst_node = found.worst_node;
    }
    return STATUS_OK;
}

/* A body that contact alone holds has none, and is judged by its forces. */
static Status find_correction(Replay *replay, double correction[][3], Error *err)
{
    const LoadStep *load_step = replay->load_step;
    if (load_step->analysis.type == ANALYSIS_NONLINEAR_STATIC && load_step_has_contact(load_step)) {
        const Status status = load_step_require_own_restraint(load_step, err);
        if (status != STATUS_OK)
            return status == STATUS_FAILED ? STATUS_OK : status;
    }
    return reference_solve(&replay->matrices, 1, replay->mass_factor, 1e-3, replay->residual, correction, err);
}

Status validate_increments(const Problem *problem, const ReferenceStart *start, Validation *validation, Error *err)
{
    const int32_t node_count = problem->layout->node_count;
    SCRATCH(scratch);
    SCOPED(audit_release) Audit audit = {problem, .validation = validation};
    SCOPED(solution_release) Solution solution = {0};
    Problem watched = *problem;
    double(*correction)[3] = NULL;
    Contraction contraction;
    TRY(load_step_find_contraction(problem->load_step, &contraction, err));
    audit.furthest.relative = contraction.least_reach;
    watched.watcher = (Watcher){see_state, &audit};
    validation->force.tolerance = validation->displacement.tolerance = solved_tolerance(problem);
    ALLOCATE(&scratch, correction, node_count);
    ALLOCATE(&scratch, audit.displacement, node_count);
    TRY(replay_start(problem->load_step, start, &audit.replay, err));
    TRY(solve(&watched, &solution, err));
    TRY(find_correction(&audit.replay, correction, err));
    /* A body may end near where it began, so the error is measured against the most that it moved. */
    const Difference moved = audit.furthest;
    Difference *difference = &validation->displacement.difference;
    *difference = difference_against(node_count, correction, moved.relative);
    if (audit.replay.trespass > 0)
        difference->relative = fmax(difference->relative, audit.replay.trespass / moved.worst_length);
    return STATUS_OK;
}
