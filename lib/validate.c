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
    if (!validation->passed)
        report_merge(&report, json_pack("{sI sI}", "first_step", (json_int_t)validation->first_step, "worst_node",
                                        (json_int_t)problem->model->mesh.node_ids[validation->worst_node]));
    if (validation->missed_mode)
        report_set(&report, "missed_frequency", json_real(validation->missed_frequency));
    return report;
}

static Status validate_model(valence *session, Error *err)
{
    Validation validation;
    TRY(session_start(session, err));
    TRY(validate(&session->simulation.problem, &validation, err));
    TRY(session_set_model_report(session, describe(&session->simulation.problem, &validation), err));
    return validation.passed ? STATUS_OK : validation_explain(&session->simulation.problem, &validation, err);
}

valence_status valence_validate(valence *session)
{
    SERVE(session, validate_model(session, err));
}
