#include "app/commands/commands.h"
#include "app/launch.h"
#include "app/report/digest.h"
#include "app/report/fields.h"
#include "base/clock.h"

Status command_run(const Options *options, const Log *log, Error *err)
{
    const double begun = clock_seconds();
    SCOPED(launch_release) Launch launch = {0};
    SCOPED(solution_release) Solution solution = {0};
    SCOPED(results_release) Results results = {0};
    TRY(launch_open(options, log, &launch, err));
    const OutputSettings *output = &launch.job.output;
    Path summary;
    TRY(path_join(output->directory.text, "summary.json", &summary, err));
    TRY(folder_create(output->directory.text, err)); /* before the work that it would waste */
    Error cause;
    const Status solved = solve(&launch.problem, &solution, &cause);
    if (solved != STATUS_OK && !solution.partial)
        return FAIL(err, solved, "%s", cause.message);

    Seconds *seconds = &solution.seconds;
    double start = clock_seconds();
    TRY(results_compute(&launch.problem, &solution, &results, err));
    results_warn_of_size(&launch.problem, &solution, &results);
    seconds->results += clock_lap(&start);
    if (output->fields)
        TRY(fields_write(output->directory.text, &launch.job.model, &solution, &results, err));
    seconds->write = clock_lap(&start);
    seconds->read = launch.read_seconds;
    seconds->total = start - begun;
    report_merge(&launch.report, summary_report(&launch.problem, &solution, &results));
    TRY(report_save(launch.report, summary.text, err));

    if (solution.partial)
        return FAIL(err, solved, "%s; the state at that time is saved in %s", cause.message, output->directory.text);
    if (options->format == FORMAT_JSON)
        return report_print(launch.report, err);
    if (!options->quiet) {
        launch_print(&launch);
        digest_print(&launch.problem, &solution, &results);
        printf(LABEL "%s\n", "saved in", output->directory.text);
    }
    return STATUS_OK;
}
