#include "solver/procedures/procedure.h"

#include "base/clock.h"

#include <string.h>

Status procedure_open(const Problem *problem, Procedure **procedure, Error *err)
{
    TRY((problem->model->analysis.type == ANALYSIS_EXPLICIT ? explicit_open : incrementation_open)(problem, procedure,
                                                                                                   err));
    (*procedure)->seconds.prepare += problem->layout_seconds;
    return STATUS_OK;
}

void procedure_release(Procedure **procedure)
{
    if (*procedure)
        (*procedure)->operations->release(*procedure);
    *procedure = NULL;
}

Status procedure_log_progress(const Procedure *procedure, Error *err)
{
    const Progress progress = {"step", *procedure->step, procedure->schedule->steps};
    return log_progress(procedure->problem->log, progress, err, "time %.4g", procedure_time(procedure));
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

Status solve_in_steps(const Problem *problem, Solution *solution, Error *err)
{
    SCOPED(procedure_release) Procedure *procedure = NULL;
    TRY(procedure_open(problem, &procedure, err));
    Status status = STATUS_OK;
    while (status == STATUS_OK && !procedure_has_ended(procedure)) {
        TRY(procedure_log_progress(procedure, err));
        status = procedure->operations->advance(procedure, INT64_MAX, err);
    }
    return procedure_conclude(procedure, status, solution, err);
}

void exchange_reals(Archive *archive, const char *name, Backend *backend, void *values, int64_t count)
{
    double *record = archive_record(archive, name, count * (int64_t)sizeof *record);
    if (record && archive->restores)
        upload_reals(backend, PRECISION_DOUBLE, values, record, count);
    else if (record)
        download_reals(backend, PRECISION_DOUBLE, record, values, count);
}

Status exchange_vectors(Archive *archive, const char *name, const Problem *problem, void *values, Error *err)
{
    const Precision precision = problem->settings.assembly.precision;
    double(*record)[3] = archive_record(archive, name, problem->layout.node_count * (int64_t)sizeof *record);
    TRY(archive_status(archive, err));
    return archive->restores ? problem_upload(problem, precision, record, values, err)
                             : problem_download(problem, precision, values, record, err);
}

/* Release 0.1 had no viscous sum at a point, and gave a reduced element eight points, of which it used the first. */
static int former_point_size(const Material *material)
{
    return material_history_size(material) - material->behaviour.viscous;
}

static int64_t former_stride(const Problem *problem)
{
    int stride = 0;
    FOR_EACH (const Group, group, problem->layout.groups) {
        const Material material = model_material(problem->model, group->region, group->kind);
        stride = MAX(stride, former_point_size(&material) * element_table(group->kind)->stress.rule.count);
    }
    return stride;
}

static void widen_history(const Problem *problem, const double *record, double *ordered)
{
    const Layout *layout = &problem->layout;
    const int64_t strides[] = {former_stride(problem), model_history_stride(problem->model)};
    FOR_EACH (const Group, group, layout->groups) {
        const Material material = model_material(problem->model, group->region, group->kind);
        const int64_t sizes[] = {former_point_size(&material), material_history_size(&material)};
        const int points =
            material.behaviour.formulation == FORMULATION_REDUCED ? 1 : element_table(group->kind)->stress.rule.count;
        for (int32_t e = group->first_element; e < group->first_element + group->element_count; e++)
            for (int q = 0; q < points; q++)
                memcpy(ordered + e * strides[1] + q * sizes[1],
                       record + layout->mesh_element[e] * strides[0] + q * sizes[0], sizeof *record * sizes[0]);
    }
}

Status exchange_history(Archive *archive, const char *name, const Problem *problem, void *history, Error *err)
{
    const Precision precision = problem->settings.assembly.precision;
    const int64_t stride = model_history_stride(problem->model);
    const int64_t count = problem_history_count(problem);
    const bool former = archive_lacks(archive, "history layout");
    const int64_t saved = former ? problem->layout.element_count * former_stride(problem) : count;
    double *record = archive_record(archive, name, saved * (int64_t)sizeof *record);
    TRY(archive_status(archive, err));
    SCRATCH(scratch);
    double *ordered = NULL;
    ALLOCATE(&scratch, ordered, count);
    if (!archive->restores)
        download_reals(problem->backend, precision, ordered, history, count);
    if (former)
        widen_history(problem, record, ordered);
    for (int64_t e = 0; e * stride < count && !former; e++) {
        double *const sides[] = {record + problem->layout.mesh_element[e] * stride, ordered + e * stride};
        memcpy(sides[archive->restores], sides[!archive->restores], (size_t)stride * sizeof *record);
    }
    if (archive->restores)
        upload_reals(problem->backend, precision, history, ordered, count);
    return backend_finish(problem->backend, err);
}

Status procedure_exchange(Procedure *procedure, Archive *archive, Error *err)
{
    enum { HISTORY_LAYOUT = 2 };
    if (!archive->restores)
        archive_number(archive, "history layout", HISTORY_LAYOUT);
    return procedure->operations->exchange(procedure, archive, err);
}
