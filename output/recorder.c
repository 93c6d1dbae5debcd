#include "output/recorder.h"

#include "base/clock.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* A sample takes a pass over the elements on the host, so a large mesh gets fewer unless they are asked for. */
static int64_t count_samples(const Problem *problem, const OutputSettings *output)
{
    enum { USUAL_SAMPLES = 100, ELEMENTS_SAMPLED = 5000000 };
    const int64_t usual =
        output->fields ? MIN(USUAL_SAMPLES, DIVIDE_UP(ELEMENTS_SAMPLED, problem->layout->element_count)) : 1;
    return output->samples ? output->samples : usual;
}

Status recorder_claim_files(const Model *model, const OutputSettings *output, Folder *folder, Error *err)
{
    const LoadStep *load_step = model->load_steps.items;
    if (load_step->analysis.type != ANALYSIS_MODAL)
        TRY(folder_claim(folder, SERIES_FILE, err));
    if (!output->fields)
        return STATUS_OK;
    for (int64_t frame = 1; frame < output->frames && !analysis_is_linear(load_step->analysis.type); frame++)
        TRY(folder_claim(folder, frame_name(frame).text, err));
    TRY(folder_claim(folder, RESULT_FILE, err));
    return folder_claim(folder, COLLECTION_FILE, err);
}

Status recorder_open(const Problem *problem, const OutputSettings *output, Folder *folder, Procedure *procedure,
                     Recorder *recorder, Error *err)
{
    const Model *model = problem->model;
    const int64_t frames = procedure ? output->frames : MAX(1, problem->load_step->analysis.modes);
    const int spare_threads = problem->backend->on_host ? 0 : MAX(1, omp_get_max_threads() - 1);
    double start = clock_seconds();
    *recorder = (Recorder){.problem = problem,
                           .output = output,
                           .folder = folder,
                           .locale = uselocale((locale_t)0),
                           .procedure = procedure,
                           .samples_in_frame = DIVIDE_UP(count_samples(problem, output), frames),
                           .worker_count = MIN(MOST_SAMPLES_AT_ONCE, spare_threads)};
    recorder->sample_count = recorder->samples_in_frame * frames;
    recorder->worker_threads = spare_threads ? spare_threads / recorder->worker_count : 0;
    TRY(series_open(model, &recorder->series, err));
    if (output->fields) {
        TRY(fields_pack_grid(problem, output->partitions, &recorder->grid, err));
        TRY(gallery_open(&model->mesh, frames, &recorder->gallery, err));
    }
    recorder->seconds = clock_lap(&start);
    return STATUS_OK;
}

static Status stage_fields(const Recorder *recorder, const char *name, const Solution *solution, const Results *results,
                           VtuType type, Staging *staging, Error *err)
{
    SCRATCH(scratch);
    FieldList fields = {0};
    Path path;
    TRY(fields_list(&recorder->problem->model->mesh, solution, results, &scratch, &fields, err));
    for (int64_t f = 1; f < fields.count; f++)
        fields.items[f].type = type;
    TRY(path_join(recorder->output->directory.text, name, &path, err));
    return vtu_stage(&recorder->grid, fields.items, (int)fields.count, path.text, staging, err);
}

/* A frame keeps its displacement whole, and the rest in single precision. */
static Status work_on(Sample *sample, Error *err)
{
    const Recorder *recorder = sample->recorder;
    Results *results = &sample->results;
    SCOPED(staging_release) Staging staging = {0};
    TRY(procedure_complete(recorder->procedure, &sample->solution, err));
    TRY(results_compute(recorder->problem, &sample->solution, results, err));
    series_fill_row(&recorder->series, &sample->solution, results, sample->row);
    if (sample->picture)
        gallery_draw(&recorder->gallery, sample->solution.displacement, results, sample->picture);
    if (!sample->frame)
        return STATUS_OK;
    const FrameName name = frame_name(sample->frame);
    TRY(stage_fields(recorder, name.text, &sample->solution, results, VTU_ROUNDED_FLOAT32, &staging, err));
    return folder_commit_progress(recorder->folder, &staging, err);
}

static void *run_worker(void *context)
{
    Sample *sample = context;
    uselocale(sample->recorder->locale);
    omp_set_num_threads(sample->recorder->worker_threads);
    sample->status = work_on(sample, &sample->failure);
    return NULL;
}

static Status take_in(Recorder *recorder, const Sample *sample, Error *err)
{
    const double time = sample->solution.schedule.end_time;
    /* The state is unsound, and the procedure is about to go back or to fail. */
    if (sample->status == STATUS_FAILED)
        return STATUS_OK;
    if (sample->status != STATUS_OK)
        return FAIL(err, sample->status, "%s", sample->failure.message);
    diagnostics_warn(recorder->problem, &sample->solution, &sample->results, false, recorder->diagnostics);
    if (sample->frame)
        APPEND(&recorder->pool, recorder->frames, (Frame){(double)sample->frame, time});
    if (sample->picture)
        TRY(gallery_add(&recorder->gallery, time, sample->picture, err));
    return series_add_row(&recorder->series, sample->row, err);
}

/* Waits for the oldest samples until no more than `kept` are under way. */
static Status drain(Recorder *recorder, int kept, Error *err)
{
    while (recorder->queued_count > kept) {
        Sample *sample = &recorder->queue[recorder->first_queued];
        recorder->first_queued = (recorder->first_queued + 1) % MOST_SAMPLES_AT_ONCE;
        recorder->queued_count--;
        if (sample->threaded)
            pthread_join(sample->thread, NULL);
        const Status status = take_in(recorder, sample, err);
        solution_release(&sample->solution);
        results_release(&sample->results);
        TRY(status);
    }
    return STATUS_OK;
}

void recorder_release(Recorder *recorder)
{
    while (recorder->queued_count)
        drain(recorder, 0, &(Error){0});
    for (int k = 0; k < MOST_SAMPLES_AT_ONCE; k++)
        solution_release(&recorder->queue[k].solution);
    gallery_release(&recorder->gallery);
    series_release(&recorder->series);
    vtu_grid_release(&recorder->grid);
    pool_release(&recorder->pool);
}

static Status take_sample(Recorder *recorder, int64_t frame, Error *err)
{
    TRY(drain(recorder, MAX(0, recorder->worker_count - 1), err));
    Sample *sample = &recorder->queue[(recorder->first_queued + recorder->queued_count) % MOST_SAMPLES_AT_ONCE];
    *sample = (Sample){recorder, .frame = recorder->output->fields ? frame : 0};
    TRY(procedure_capture(recorder->procedure, &sample->solution, err));
    ALLOCATE(&sample->solution.pool, sample->row, recorder->series.columns.count);
    if (sample->frame && frame % recorder->gallery.frame_stride == 0)
        ALLOCATE(&sample->solution.pool, sample->picture, gallery_picture_size(&recorder->gallery));
    recorder->queued_count++;
    sample->threaded = recorder->worker_count && pthread_create(&sample->thread, NULL, run_worker, sample) == 0;
    if (sample->threaded)
        return STATUS_OK;
    sample->status = work_on(sample, &sample->failure);
    return drain(recorder, 0, err);
}

Status recorder_take_start(Recorder *recorder, Error *err)
{
    return recorder->sample_count > 1 ? take_sample(recorder, 0, err) : STATUS_OK;
}

typedef struct {
    const Recorder *recorder;
    const Solution *final; /* NULL while the run goes on */
} Collection;

static Status fill_collection(FILE *stream, const void *context, Error *err)
{
    const Collection *collection = context;
    const Recorder *recorder = collection->recorder;
    (void)err;
    fputs("<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n", stream);
    for (int64_t f = 0; f < recorder->frames.count; f++)
        fprintf(stream, "<DataSet timestep=\"%.17g\" part=\"0\" file=\"%s\"/>\n", recorder->frames.items[f].time,
                frame_name((int64_t)recorder->frames.items[f].number).text);
    if (collection->final)
        fprintf(stream, "<DataSet timestep=\"%.17g\" part=\"0\" file=\"%s\"/>\n", collection->final->schedule.end_time,
                RESULT_FILE);
    fputs("</Collection>\n</VTKFile>\n", stream);
    return STATUS_OK;
}

static Status stage_lists(const Recorder *recorder, const Solution *final, Staging *staging, Error *err)
{
    const char *folder = recorder->output->directory.text;
    Path path;
    TRY(path_join(folder, SERIES_FILE, &path, err));
    if (series_row_count(&recorder->series))
        TRY(series_stage_csv(&recorder->series, path.text, staging, err));
    TRY(path_join(folder, COLLECTION_FILE, &path, err));
    if (recorder->frames.count || (final && recorder->output->fields))
        TRY(file_stage(staging, path.text, fill_collection, &(Collection){recorder, final}, err));
    return STATUS_OK;
}

Status recorder_publish(Recorder *recorder, Error *err)
{
    SCOPED(staging_release) Staging staging = {0};
    recorder->published_at = clock_seconds();
    TRY(stage_lists(recorder, NULL, &staging, err));
    return folder_commit_progress(recorder->folder, &staging, err);
}

Status recorder_wait(Recorder *recorder, Error *err)
{
    return drain(recorder, 0, err);
}

/* The run is measured in steps if it is given in steps, and otherwise in time. */
static double share_done(const Recorder *recorder)
{
    const Analysis *analysis = &recorder->problem->load_step->analysis;
    const Procedure *procedure = recorder->procedure;
    return analysis->steps ? (double)*procedure->step / (double)procedure->schedule->steps
                           : procedure_time(procedure) / analysis->end_time;
}

static void locate_procedure(Recorder *recorder)
{
    recorder->step = *recorder->procedure->step;
    recorder->index = (int64_t)(share_done(recorder) * (double)recorder->sample_count * (1 + 1e-14));
}

int64_t recorder_next_step(const Recorder *recorder)
{
    const Analysis *analysis = &recorder->problem->load_step->analysis;
    const Schedule *schedule = recorder->procedure->schedule;
    const double share = (double)(recorder->index + 1) / (double)recorder->sample_count;
    const int64_t due = analysis->steps ? (int64_t)ceil(share * (double)schedule->steps * (1 - 1e-12))
                                        : schedule_step_at(schedule, share * analysis->end_time);
    return MAX(recorder->step + 1, due);
}

/* Drops what was recorded from this time on, or after it. */
static void drop_after(Recorder *recorder, double time, bool inclusive)
{
    Series *series = &recorder->series;
    Gallery *gallery = &recorder->gallery;
    const double first = inclusive ? time : nextafter(time, INFINITY);
    while (series->values.count &&
           series->values.items[series->values.count - series->columns.count + COLUMN_TIME] >= first)
        series->values.count -= series->columns.count;
    while (recorder->frames.count && recorder->frames.items[recorder->frames.count - 1].time >= first)
        recorder->frames.count--;
    while (gallery->labels.count && gallery->labels.items[gallery->labels.count - 1] >= first)
        gallery->values.count = --gallery->labels.count * gallery_picture_size(gallery);
}

Status recorder_follow(Recorder *recorder, Error *err)
{
    static const double seconds_between_lists = 10;
    const int64_t step = recorder->step;
    const int64_t index = recorder->index;
    double start = clock_seconds();
    locate_procedure(recorder);
    if (recorder->step <= step) {
        TRY(drain(recorder, 0, err));
        drop_after(recorder, procedure_time(recorder->procedure), false);
    } else if (recorder->index > index && !procedure_has_ended(recorder->procedure)) {
        const int64_t frame = recorder->index / recorder->samples_in_frame;
        TRY(take_sample(recorder, frame > index / recorder->samples_in_frame ? frame : 0, err));
        if (recorder->frames.count && start > recorder->published_at + seconds_between_lists)
            TRY(recorder_publish(recorder, err));
    }
    recorder->seconds += clock_lap(&start);
    return STATUS_OK;
}

/* A frame that has gone since, or that another run has replaced, is no longer listed. */
static Status exchange_frames(Recorder *recorder, Archive *archive, Error *err)
{
    EXCHANGE_LIST(archive, "frames", &recorder->pool, recorder->frames);
    const int64_t count = recorder->frames.count;
    uint64_t *digests = archive_record(archive, "frame digests", count * (int64_t)sizeof *digests);
    TRY(archive_status(archive, err));
    recorder->frames.count = 0;
    for (int64_t f = 0; f < count; f++) {
        const Frame frame = recorder->frames.items[f];
        const FrameName name = frame_name((int64_t)frame.number);
        Path path;
        TRY(path_join(recorder->folder->path, name.text, &path, err));
        const uint64_t digest =
            archive->restores ? file_digest(path.text) : ledger_latest(&recorder->folder->ledger, name.text);
        if (digests && !archive->restores)
            digests[f] = digest;
        if (!archive->restores || (digest && (!digests || digests[f] == digest)))
            recorder->frames.items[recorder->frames.count++] = frame;
    }
    if (recorder->frames.count < count)
        log_warning(
            recorder->problem->log,
            "%lld of the checkpoint's %lld frames are gone from %s or have been replaced, so they are not listed",
            (long long)(count - recorder->frames.count), (long long)count, recorder->folder->path);
    return STATUS_OK;
}

Status recorder_exchange(Recorder *recorder, Archive *archive, Error *err)
{
    Gallery *gallery = &recorder->gallery;
    EXCHANGE(archive, "sample count", recorder->sample_count);
    EXCHANGE(archive, "samples in a frame", recorder->samples_in_frame);
    TRY(series_exchange(&recorder->series, archive, err));
    TRY(exchange_frames(recorder, archive, err));
    EXCHANGE_LIST(archive, "picture times", &gallery->surface.pool, gallery->labels);
    EXCHANGE_LIST(archive, "pictures", &gallery->surface.pool, gallery->values);
    if (!recorder->output->fields || gallery->values.count != gallery->labels.count * gallery_picture_size(gallery))
        gallery->values.count = gallery->labels.count = 0; /* they were drawn on another surface */
    locate_procedure(recorder);
    return archive_status(archive, err);
}

static Status add_final_pictures(Gallery *gallery, const Solution *solution, const Results *results, Error *err)
{
    SCRATCH(scratch);
    float *picture = NULL;
    ALLOCATE(&scratch, picture, gallery_picture_size(gallery));
    for (int64_t m = 0; m < MIN(solution->modes.count, gallery->most_pictures); m++) {
        gallery_draw(gallery, solution->modes.items[m].shape, NULL, picture);
        TRY(gallery_add(gallery, solution->modes.items[m].frequency, picture, err));
    }
    if (solution->modes.count)
        return STATUS_OK;
    gallery_draw(gallery, solution->displacement, results, picture);
    return gallery_add(gallery, solution->schedule.end_time, picture, err);
}

Status recorder_finish(Recorder *recorder, const Solution *solution, const Results *results, Staging *staging,
                       Error *err)
{
    SCRATCH(scratch);
    double *row = NULL;
    ALLOCATE(&scratch, row, recorder->series.columns.count);
    if (recorder->output->fields)
        TRY(stage_fields(recorder, RESULT_FILE, solution, results, VTU_FLOAT64, staging, err));
    TRY(drain(recorder, 0, err));
    drop_after(recorder, solution->schedule.end_time, true);
    if (recorder->output->fields)
        TRY(add_final_pictures(&recorder->gallery, solution, results, err));
    series_fill_row(&recorder->series, solution, results, row);
    if (!solution->modes.count)
        TRY(series_add_row(&recorder->series, row, err));
    return stage_lists(recorder, solution, staging, err);
}

static bool is_stale(const char *name, const void *context)
{
    const Recorder *recorder = context;
    if (strcmp(name, RESULT_FILE) == 0 || strcmp(name, COLLECTION_FILE) == 0)
        return !recorder->output->fields;
    if (strcmp(name, SERIES_FILE) == 0)
        return !series_row_count(&recorder->series);
    const long long number = strtoll(name + strcspn(name, "0123456789"), NULL, 10);
    bool listed = strcmp(name, frame_name(number).text) != 0;
    for (int64_t f = MIN(number, recorder->frames.count);
         f-- > 0 && !listed && recorder->frames.items[f].number >= (double)number;)
        listed = recorder->frames.items[f].number == (double)number;
    return !listed;
}

Status recorder_remove_stale_files(const Recorder *recorder, Error *err)
{
    return folder_sweep(recorder->folder, is_stale, recorder, err);
}
