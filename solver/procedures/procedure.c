#include "solver/procedures/procedure.h"

#include "base/clock.h"

#include <string.h>

Status stepper_open(const Problem *problem, Stepper **stepper, Error *err)
{
    TRY((problem->model->analysis.type == ANALYSIS_EXPLICIT ? explicit_open : increments_open)(problem, stepper, err));
    (*stepper)->seconds.prepare += problem->layout_seconds;
    return STATUS_OK;
}

void stepper_release(Stepper **stepper)
{
    if (*stepper)
        (*stepper)->operations->release(*stepper);
    *stepper = NULL;
}

Status stepper_log_progress(const Stepper *stepper, Error *err)
{
    const Progress progress = {"step", *stepper->step, stepper->schedule->steps};
    return log_progress(stepper->problem->log, progress, err, "time %.4g", stepper_time(stepper));
}

Status stepper_capture(Stepper *stepper, Solution *solution, Error *err)
{
    TRY(solution_begin(stepper->problem, solution, err));
    solution->seconds = stepper->seconds;
    return stepper->operations->capture(stepper, solution, err);
}

Status stepper_complete(const Stepper *stepper, Solution *solution, Error *err)
{
    return stepper->operations->complete ? stepper->operations->complete(stepper, solution, err) : STATUS_OK;
}

Status stepper_conclude(Stepper *stepper, Status status, Solution *solution, Error *err)
{
    if (status != STATUS_OK && !stepper->stuck)
        return status;
    const Error cause = *err;
    double start = clock_seconds();
    TRY(stepper_capture(stepper, solution, err));
    TRY(stepper_complete(stepper, solution, err));
    solution->seconds.results += clock_lap(&start);
    solution->partial = stepper->stuck;
    *err = cause;
    return status;
}

Status solve_in_steps(const Problem *problem, Solution *solution, Error *err)
{
    SCOPED(stepper_release) Stepper *stepper = NULL;
    TRY(stepper_open(problem, &stepper, err));
    Status status = STATUS_OK;
    while (status == STATUS_OK && !stepper_has_ended(stepper)) {
        TRY(stepper_log_progress(stepper, err));
        status = stepper->operations->advance(stepper, INT64_MAX, err);
    }
    return stepper_conclude(stepper, status, solution, err);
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

Status stepper_exchange(Stepper *stepper, Archive *archive, Error *err)
{
    enum { HISTORY_LAYOUT = 2 };
    if (!archive->restores)
        archive_number(archive, "history layout", HISTORY_LAYOUT);
    return stepper->operations->exchange(stepper, archive, err);
}
