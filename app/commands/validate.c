#include "solver/checks/validate.h"
#include "app/commands/commands.h"
#include "app/launch.h"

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
    return report;
}

static void print_verdict(const char *label, const Verdict *verdict)
{
    printf(LABEL "%.1e (limit %.0e)\n", label, verdict->difference.relative, verdict->tolerance);
}

Status command_validate(const Options *options, const Log *log, Error *err)
{
    SCOPED(launch_release) Launch launch = {0};
    Validation validation;
    TRY(launch_open(options, log, &launch, err));
    TRY(validate(&launch.problem, &validation, err));
    if (options->format == FORMAT_JSON) {
        report_merge(&launch.report, describe(&launch.problem, &validation));
        TRY(report_print(launch.report, err));
    } else if (!options->quiet) {
        launch_print(&launch);
        printf(LABEL "%s\n", "strategy", strategy_names[launch.problem.settings.assembly.strategy]);
        print_verdict("displacement error", &validation.displacement);
        print_verdict("force error", &validation.force);
        printf(LABEL "%s\n", "validation", validation.passed ? "passed" : "FAILED");
    }
    return validation.passed ? STATUS_OK : validation_explain(&launch.problem, &validation, err);
}
