/* A run that writes its results, and can be stopped and restarted. */
#include "base/clock.h"
#include "lib/session.h"
#include "output/checkpoint.h"
#include "output/folder.h"
#include "output/recorder.h"

#include <unistd.h>

typedef struct {
    valence *session;
    Folder folder;
    Recorder recorder;
    Path checkpoint;
    Path set_aside;          /* where an earlier checkpoint has been moved, until this run has results */
    Fingerprint fingerprint; /* taken when first needed, since it reads the whole mesh */
    double begun;            /* the load step under way, by the clock */
} Run;

/* A run that has replaced nothing leaves the folder as it found it. */
static void run_release(Run *run)
{
    recorder_release(&run->recorder);
    if (*run->set_aside.text && !run->folder.is_taken_over && access(run->checkpoint.text, F_OK) != 0)
        file_rename(run->set_aside.text, run->checkpoint.text, &(Error){0});
    folder_close(&run->folder);
}

static Status exchange_earlier_steps(valence *session, Archive *archive, Error *err)
{
    static const char name[] = "earlier load steps";
    const int64_t size =
        archive_count(archive, name, (int64_t)json_dumpb(session->earlier_steps, NULL, 0, JSON_COMPACT), 1);
    char *text = archive_record(archive, name, size);
    if (text && !archive->restores)
        json_dumpb(session->earlier_steps, text, (size_t)size, JSON_COMPACT);
    json_auto_t *saved = text && archive->restores ? json_loadb(text, (size_t)size, 0, NULL) : json_array();
    return json_array_extend(session->earlier_steps, saved) == 0
               ? STATUS_OK
               : FAIL(err, STATUS_BAD_INPUT, "it is damaged: its summaries cannot be read");
}

static Status exchange(Run *run, Archive *archive, Error *err)
{
    valence *session = run->session;
    TRY(simulation_exchange(&session->simulation, archive, err));
    TRY(recorder_exchange(&run->recorder, archive, err));
    TRY(exchange_earlier_steps(session, archive, err));
    journal_exchange(&session->journal, archive);
    return archive_status(archive, err);
}

/* One linear solve has nothing to go on from. */
static bool keeps_checkpoints(const Run *run)
{
    const Model *model = &run->session->job.model;
    return model->load_steps.count > 1 || !analysis_is_linear(model->load_steps.items->analysis.type);
}

static const Fingerprint *run_fingerprint(Run *run)
{
    if (!run->fingerprint.count)
        run->fingerprint = fingerprint_of(&run->session->job.model, &run->session->job.output);
    return &run->fingerprint;
}

static Status save_checkpoint(Run *run, Error *err)
{
    SCOPED(archive_release) Archive archive = {0};
    TRY(recorder_wait(&run->recorder, err));
    TRY(exchange(run, &archive, err));
    TRY(folder_claim(&run->folder, CHECKPOINT_FILE, err));
    TRY(checkpoint_write(run->checkpoint.text, run_fingerprint(run), &archive, err));
    return run->recorder.frames.saved.count ? recorder_publish(&run->recorder, err) : STATUS_OK;
}

static Status restore(Run *run, Error *err)
{
    valence *session = run->session;
    SCOPED(archive_release) Archive archive = {0};
    TRY(checkpoint_read(run->checkpoint.text, &session->job, run_fingerprint(run), &session->simulation.problem,
                        &archive, err));
    TRY(exchange(run, &archive, err));
    const char *name = session->simulation.load_step.name;
    session->restarted_at = *session->simulation.procedure->step;
    session_note(session, "restarting at step %lld%s%s", (long long)session->restarted_at,
                 *name ? " of the load step " : "", name);
    return STATUS_OK;
}

/* Frames are about to be replaced, so a checkpoint that is not restored no longer describes the folder. */
static Status open_procedure(Run *run, bool restart, Error *err)
{
    valence *session = run->session;
    const char *path = run->checkpoint.text;
    const bool exists = access(path, F_OK) == 0;
    if (!keeps_checkpoints(run))
        return session_locate(session, simulation_start_step(&session->simulation, err), err);
    if (restart && exists)
        return error_locate(err, restore(run, err), "cannot restart from the checkpoint %s", path);
    TRY(folder_claim(&run->folder, CHECKPOINT_FILE, err));
    if (exists)
        TRY(folder_claim(&run->folder, OLD_CHECKPOINT_FILE, err));
    TRY(session_locate(session, simulation_start_step(&session->simulation, err), err));
    if (restart)
        log_warning(&session->log, "there is no checkpoint in %s, so the run starts from the beginning",
                    run->folder.path);
    if (exists) {
        TRY(path_join(run->folder.path, OLD_CHECKPOINT_FILE, &run->set_aside, err));
        log_warning(&session->log,
                    "starting from the beginning, since no restart was asked for; the checkpoint is moved to %s",
                    run->set_aside.text);
        TRY(file_rename(path, run->set_aside.text, err));
    }
    return recorder_take_start(&run->recorder, err);
}

static Status stop(Run *run, Error *err)
{
    const Procedure *procedure = run->session->simulation.procedure;
    if (!keeps_checkpoints(run))
        return STATUS_STOPPED;
    TRY(save_checkpoint(run, err));
    return FAIL(err, STATUS_STOPPED, "stopped at step %lld of %lld; a restart goes on from the checkpoint %s",
                (long long)*procedure->step, (long long)procedure->schedule->steps, run->checkpoint.text);
}

static Status take_steps(Run *run, Error *err)
{
    Procedure *procedure = run->session->simulation.procedure;
    const bool linear = analysis_is_linear(procedure->problem->load_step->analysis.type);
    const int64_t every = linear ? 0 : run->session->job.output.checkpoint_every;
    while (!procedure_has_ended(procedure)) {
        const int64_t due = every ? (*procedure->step / every + 1) * every : INT64_MAX;
        Status status = procedure_log_progress(procedure, err);
        if (status == STATUS_OK)
            status = procedure->operations->advance(procedure, MIN(due, recorder_next_step(&run->recorder)), err);
        TRY(status == STATUS_STOPPED ? stop(run, err) : status);
        TRY(recorder_follow(&run->recorder, err));
        if (*procedure->step == due)
            TRY(save_checkpoint(run, err));
    }
    return STATUS_OK;
}

/* After the load step's final state has been written, from `start` on. */
static void take_times_and_peaks(Run *run, double start)
{
    Solution *solution = &run->session->solution;
    solution->seconds.write = run->recorder.seconds + clock_lap(&start);
    solution->seconds.total = start - run->begun;
    run->begun = start;
    run->recorder.seconds = 0;
    run->session->peaks = series_find_peaks(&run->recorder.series, solution->load_step, solution->obstacle_peaks);
}

static Status begin_next_load_step(Run *run, Error *err)
{
    valence *session = run->session;
    TRY(session_require_results(session, err));
    const double start = clock_seconds();
    TRY(recorder_end_load_step(&run->recorder, &session->solution, &session->results, err));
    take_times_and_peaks(run, start);
    TRY(session_leave_load_step(session, err));
    TRY(simulation_start_step(&session->simulation, err));
    TRY(recorder_take_start(&run->recorder, err));
    return session->job.output.checkpoint_every ? save_checkpoint(run, err) : STATUS_OK;
}

static Status analyse(Run *run, bool restart, Error *err)
{
    valence *session = run->session;
    Simulation *simulation = &session->simulation;
    TRY(recorder_open(simulation, &session->job.output, &run->folder, &session->diagnostics, &run->recorder, err));
    TRY(open_procedure(run, restart, err));
    Status status = take_steps(run, err);
    while (status == STATUS_OK && !simulation_is_in_last_step(simulation)) {
        status = begin_next_load_step(run, err);
        if (status == STATUS_OK)
            status = take_steps(run, err);
    }
    session_locate(session, status, err);
    if (status == STATUS_OK || (simulation->procedure && simulation->procedure->stuck))
        return procedure_conclude(simulation->procedure, status, &session->solution, err);
    /* What led up to a failure is worth a look. */
    Error ignored;
    if (status == STATUS_FAILED && keeps_checkpoints(run) && recorder_wait(&run->recorder, &ignored) == STATUS_OK &&
        recorder_publish(&run->recorder, &ignored) == STATUS_OK && run->folder.is_taken_over)
        recorder_remove_stale_files(&run->recorder, &ignored);
    return status;
}

/* All the files are written before any takes the place of an earlier one. */
static Status save_results(Run *run, Error *err)
{
    valence *session = run->session;

    SCOPED(staging_release) Staging staging = {0};
    Path summary;
    const double start = clock_seconds();
    TRY(recorder_finish(&run->recorder, &session->solution, &session->results, &staging, err));
    take_times_and_peaks(run, start);
    TRY(session_summarize(session, err));

    const Page page = {&session->job, session->report, &session->journal, &run->recorder.series,
                       .gallery = &run->recorder.gallery};
    TRY(page_stage(&page, &staging, err));
    TRY(path_join(run->folder.path, SUMMARY_FILE, &summary, err));
    TRY(report_stage(session->report, summary.text, &staging, err));
    TRY(folder_commit(&run->folder, &staging, err));
    *run->set_aside.text = '\0';
    return recorder_remove_stale_files(&run->recorder, err);
}

static Status run_model(valence *session, bool restart, Error *err)
{

    const Job *job = &session->job;
    SCOPED(run_release) Run run = {.session = session, .begun = clock_seconds() - session->read_seconds};
    TRY(session_require_model(session, err));
    TRY(folder_open(job->output.directory.text, job->mesh_file.text,
                    job->output.fields ? 24.0 * job->model.mesh.node_count : 0, &run.folder, err));
    TRY(path_join(run.folder.path, CHECKPOINT_FILE, &run.checkpoint, err));
    TRY(folder_claim(&run.folder, SUMMARY_FILE, err));
    TRY(folder_claim(&run.folder, REPORT_FILE, err));
    TRY(frames_claim_files(&job->model, &job->output, &run.folder, err));
    TRY(session_start(session, err));
    session->started = true;
    session_forget_state(session);
    Error cause;
    session->failure = analyse(&run, restart, &cause);
    if (session->failure != STATUS_OK && !session->solution.partial)
        return FAIL(err, session->failure, "%s", cause.message);
    if (analysis_is_linear(session->simulation.load_step.analysis.type))
        procedure_release(&session->simulation.procedure); /* its matrix makes way for the results */
    TRY(session_take_results(session, err));
    TRY(save_results(&run, err));
    if (session->solution.partial)
        return FAIL(err, session->failure, "%s; the state at that time is saved in %s", cause.message, run.folder.path);
    return STATUS_OK;
}

valence_status valence_run(valence *session, int restart)
{
    SERVE(session, run_model(session, restart, err));
}
