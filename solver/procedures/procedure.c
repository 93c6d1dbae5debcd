#include "solver/procedures/analyses.h"

#include "base/clock.h"

/* Stable steps, penalties and the multigrid's coarsening are those of the undeformed body. So they are the same for a
 * run that is restored in the middle of a load step. */
Status procedure_open(const Problem *problem, Procedure **procedure, Error *err)
{
    static Status (*const openers[ANALYSIS_COUNT])(const Problem *, Procedure **, Error *) = {
        [ANALYSIS_STATIC] = static_open,
        [ANALYSIS_EXPLICIT] = explicit_open,
        [ANALYSIS_NONLINEAR_STATIC] = incrementation_open,
        [ANALYSIS_IMPLICIT] = incrementation_open,
        [ANALYSIS_MODAL] = modal_open,
    };
    SCOPED(snapshot_release) Snapshot set_aside = {0};
    if (problem_follows_another(problem)) {
        snapshot_take(&set_aside, problem->state);
        state_clear(problem->state);
    }
    const Status status = openers[problem->load_step->analysis.type](problem, procedure, err);
    snapshot_restore(&set_aside, problem->state);
    return status;
}

void procedure_release(Procedure **procedure)
{
    if (*procedure)
        (*procedure)->operations->release(*procedure);
    *procedure = NULL;
}

Status procedure_log_progress(const Procedure *procedure, Error *err)
{
    const Problem *problem = procedure->problem;
    if (analysis_is_linear(problem->load_step->analysis.type))
        return STATUS_OK; /* its iterations are logged instead */
    const Progress progress = {"step", *procedure->step, procedure->schedule->steps};
    return log_progress(problem->log, progress, err, "time %.4g",
                        problem->state->start.time + procedure_time(procedure));
}

Status procedure_capture(Procedure *procedure, Solution *solution, Error *err)
{
    TRY(solution_begin(procedure->problem, solution, err));
    solution->seconds = procedure->seconds;
    return procedure->operations->capture(procedure, solution, err);
}

Status procedure_complete(const Procedure *procedure, Solution *solution, Error *err)
{
    return procedure->operations->complete ? procedure->operations->complete(procedure, solution, err) : STATUS_OK;
}

Status procedure_conclude(Procedure *procedure, Status status, Solution *solution, Error *err)
{
    if (status != STATUS_OK && !procedure->stuck)
        return status;
    const Error cause = *err;
    double start = clock_seconds();
    TRY(procedure_capture(procedure, solution, err));
    TRY(procedure_complete(procedure, solution, err));
    solution->seconds.results += clock_lap(&start);
    solution->partial = procedure->stuck;
    *err = cause;
    return status;
}

Status procedure_run(Procedure *procedure, Solution *solution, Error *err)
{
    Status status = STATUS_OK;
    while (status == STATUS_OK && !procedure_has_ended(procedure)) {
        TRY(procedure_log_progress(procedure, err));
        status = procedure->operations->advance(procedure, INT64_MAX, err);
    }
    return procedure_conclude(procedure, status, solution, err);
}

static Status open_and_run(const Problem *problem, Solution *solution, Error *err)
{
    SCOPED(procedure_release) Procedure *procedure = NULL;
    TRY(procedure_open(problem, &procedure, err));
    TRY(procedure_start(procedure, err));
    return procedure_run(procedure, solution, err);
}

Status solve(const Problem *problem, Solution *solution, Error *err)
{
    SCOPED(snapshot_release) Snapshot before = {0};
    snapshot_take(&before, problem->state);
    const Status status = open_and_run(problem, solution, err);
    snapshot_restore(&before, problem->state);
    return status;
}
