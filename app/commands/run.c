#include "app/commands/commands.h"
#include "app/launch.h"
#include "app/report/summary.h"
#include "base/clock.h"
#include "mesh/io/vtu.h"

static Status write_fields(const Job *job, const Solution *solution, const Results *results, Error *err)
{
    const Mesh *mesh = &job->model.mesh;
    const VtuField fields[] = {
        {"displacement", VTU_FLOAT64, 3, false, solution->displacement},
        {"stress", VTU_FLOAT64, STRESS_COMPONENTS, false, results->stress},
        {"von_mises", VTU_FLOAT64, 1, false, results->von_mises},
        {"reaction", VTU_FLOAT64, 3, false, solution->reaction},
        {"node_id", VTU_INT64, 1, false, mesh->node_ids},
        {"element_id", VTU_INT64, 1, true, mesh->element_ids},
        {"material", VTU_INT32, 1, true, job->model.material_of},
        {"velocity", VTU_FLOAT64, 3, false, solution->velocity},
    };
    Path path;
    TRY(path_join(job->output.directory.text, "result.vtu", &path, err));
    return vtu_write(path.text, mesh, fields, COUNT_OF(fields) - !solution->velocity, err);
}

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
    TRY(solve(&launch.problem, &solution, err));

    Seconds *seconds = &solution.seconds;
    double start = clock_seconds();
    TRY(results_compute(&launch.problem, &solution, &results, err));
    seconds->results += clock_lap(&start);
    if (output->fields)
        TRY(write_fields(&launch.job, &solution, &results, err));
    seconds->write = clock_lap(&start);
    seconds->read = launch.read_seconds;
    seconds->total = start - begun;
    report_merge(&launch.report, summary_report(&launch.problem, &solution, &results));
    TRY(report_save(launch.report, summary.text, err));

    if (options->format == FORMAT_JSON)
        return report_print(launch.report, err);
    if (!options->quiet) {
        launch_print(&launch);
        summary_print(&launch.problem, &solution, &results);
        printf(LABEL "%s\n", "saved in", output->directory.text);
    }
    return STATUS_OK;
}
