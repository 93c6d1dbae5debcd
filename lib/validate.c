#include "solver/verify/validate.h"
#include "lib/session.h"

static json_t *describe(const Problem *problem, const Validation *validation)
{
    json_t *report =
        json_pack("{ss sb so sf so sf sI}", "strategy", strategy_names[problem->settings.assembly.strategy], "passed",
                  validation->passed, "displacement_error", report_number(validation->displacement.difference.relative),
                  "displacement_tolerance", validation->displacement.tolerance, "force_error",
                  report_number(validation->force.difference.relative), "force_tolerance", validation->force.tolerance,
                  "steps", (json_int_t)validation->steps);
    if (*problem->load_step->name)
        report_merge(&report, json_pack("{ss ss}", "load_step", problem->load_step->name, "analysis",
                                        analysis_names[problem->load_step->analysis.type]));
    if (!validation->passed)
        report_merge(&report, json_pack("{sI sI}", "first_step", (json_int_t)validation->first_step, "worst_node",
                                        (json_int_t)problem->model->mesh.node_ids[validation->worst_node]));
    if (validation->missed_mode)
        report_set(&report, "missed_frequency", json_real(validation->missed_frequency));
    return report;
}

/* Each load step is validated from the state that the run itself has come to. The report is of the first that fails, or
 * else of the last. */
static Status validate_load_steps(valence *session, Error *err)
{
    Simulation *simulation = &session->simulation;
    for (;;) {
        Validation validation;
        TRY(validate(&simulation->problem, &validation, err));
        TRY(session_set_model_report(session, describe(&simulation->problem, &validation), err));
        if (!validation.passed)
            return validation_explain(&simulation->problem, &validation, err);
        if (simulation_is_in_last_step(simulation))
            return STATUS_OK;
        SCOPED(solution_release) Solution solution = {0};
        session->started = true;
        TRY(simulation_start_step(simulation, err));
        TRY(procedure_run(simulation->procedure, &solution, err));
        TRY(simulation_leave_step(simulation, &solution, err));
        procedure_release(&simulation->procedure);
    }
}

static Status validate_model(valence *session, Error *err)
{
    TRY(session_start(session, err));
    return session_locate(session, validate_load_steps(session, err), err);
}

valence_status valence_validate(valence *session)
{
    SERVE(session, validate_model(session, err));
}
