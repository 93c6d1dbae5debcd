#include "app/launch.h"

#include "app/report/mesh_report.h"
#include "base/clock.h"
#include "gpu/gpu.h"
#include "solver/cpu/cpu.h"

#include <pthread.h>

void launch_release(Launch *launch)
{
    json_decref(launch->report);
    problem_release(&launch->problem);
    backend_close(&launch->backend);
    job_release(&launch->job);
}

Status launch_load_job(const Options *options, const Log *log, Job *job, Error *err)
{
    const JobSource source = {options->path, options->overrides.items, (int)options->overrides.count};
    TRY(job_load(&source, log, job, err));
    if (options->strategy != NOT_CHOSEN)
        job->settings.assembly.strategy = options->strategy;
    if (options->precision != NOT_CHOSEN)
        job->settings.assembly.precision = options->precision;
    return options->output ? path_beside("", options->output, &job->output.directory, err) : STATUS_OK;
}

typedef struct {
    Backend *backend;
    Status status;
    Error err;
} GpuStart;

static void *start_gpu(void *context)
{
    GpuStart *start = context;
    start->status = gpu_open(&start->backend, &start->err);
    return NULL;
}

/* Waking a GPU takes a good part of a second, so it goes on while the mesh is read. */
static Status load_and_open(const Options *options, const Log *log, Launch *launch, Error *err)
{
    const bool try_gpu = options->backend != BACKEND_CPU;
    GpuStart gpu = {.status = STATUS_MACHINE};
    pthread_t thread = {0};
    if (try_gpu && pthread_create(&thread, NULL, start_gpu, &gpu) != 0)
        return FAIL(err, STATUS_MACHINE, "cannot start a thread");
    const Status status = launch_load_job(options, log, &launch->job, err);
    if (try_gpu)
        pthread_join(thread, NULL);
    launch->backend = gpu.backend;
    TRY(status);
    if (gpu.status == STATUS_OK)
        return STATUS_OK;
    if (options->backend == BACKEND_GPU)
        return FAIL(err, gpu.status, "%s", gpu.err.message);
    if (try_gpu && !options->quiet)
        fprintf(stderr, "valence: running on the CPU: %s\n", gpu.err.message);
    return cpu_open(cpu_widest_vectors(), &launch->backend, err);
}

Status launch_open(const Options *options, const Log *log, Launch *launch, Error *err)
{
    double start = clock_seconds();
    TRY(load_and_open(options, log, launch, err));
    const Backend *backend = launch->backend;
    const Job *job = &launch->job;
    if (options->backend == BACKEND_AUTO && !backend->on_host && !options->quiet)
        fprintf(stderr, "valence: running on the GPU: %s\n", backend->description);
    json_t *mesh = NULL;
    TRY(mesh_report(&job->model.mesh, log, &mesh, err));
    launch->report = json_pack("{ss ss ss ss ss so sI}", "version", VALENCE_VERSION, "analysis",
                               analysis_names[job->model.analysis.type], "backend", backend->name, "device",
                               backend->description, "precision", precision_names[job->settings.assembly.precision],
                               "mesh", mesh, "unknowns", 3 * (json_int_t)job->model.mesh.node_count);
    launch->read_seconds = clock_lap(&start);
    launch->problem =
        (Problem){.model = &job->model, .backend = launch->backend, .log = log, .settings = job->settings};
    return problem_lay_out(&launch->problem, err);
}

void launch_print(const Launch *launch)
{
    mesh_report_print_counts(json_object_get(launch->report, "mesh"));
    printf(LABEL "%s (%s), %s precision\n", "back end", launch->backend->name, launch->backend->description,
           precision_names[launch->job.settings.assembly.precision]);
}
