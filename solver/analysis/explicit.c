/* Total Lagrangian central differences with a lumped mass. */
#include "base/clock.h"
#include "solver/analysis/stable_step.h"

enum {
    QUEUED_STEPS = 16 * STEP_BATCH, /* between looks at a device, each of which empties its queue */
    STABILITY_CHECKS = 4,
    MOST_RETRIES = 4,
};

/* On failure `reached` is the last step that was sound. */
static Status run_schedule(Dynamics *dynamics, int64_t *reached, Seconds *seconds, Error *err)
{
    const Problem *problem = dynamics->problem;
    const int64_t steps = dynamics->schedule.steps;
    const int64_t stride = problem->backend->on_host ? STEP_BATCH : QUEUED_STEPS;
    const int64_t check_stride = MAX(QUEUED_STEPS, steps / STABILITY_CHECKS);
    double start = clock_seconds();
    for (int64_t checked = 0; dynamics->step < steps;) {
        dynamics_advance(dynamics, MIN(stride, steps - dynamics->step));
        *reached = dynamics->step;
        const Status status = dynamics_check(dynamics, reached, err);
        seconds->solve += clock_lap(&start);
        TRY(status);
        log_progress(problem->log, "step %lld of %lld", (long long)dynamics->step, (long long)steps);
        if (dynamics->step == steps || dynamics->step - checked >= check_stride) {
            checked = dynamics->step;
            TRY(stable_step_check(dynamics, err));
            seconds->setup += clock_lap(&start);
        }
    }
    return STATUS_OK;
}

/* One sliver can cost a run a thousand times the steps, and mending it is easy once it is known. */
static void warn_of_slivers(const Dynamics *dynamics)
{
    static const double sliver_share = 0.01;
    const Mesh *mesh = &dynamics->problem->model->mesh;
    const Thickness thickness = dynamics->thickness;
    if (thickness.least >= sliver_share * thickness.mean)
        return;
    int32_t thinnest = 0;
    while (thinnest + 1 < mesh->element_count && mesh_element_thickness(mesh, thinnest) > thickness.least)
        thinnest++;
    Error text = {0};
    mesh_describe_element(mesh, thinnest, &text);
    log_warning(dynamics->problem->log, "%s is %.0f times thinner than the mean; such elements shorten the time step",
                text.message, thickness.mean / thickness.least);
}

/* A step that we chose is ours to mend. A failure that a shorter step does not put off is the model's. */
static Status integrate(Dynamics *dynamics, Seconds *seconds, Error *err)
{
    const Problem *problem = dynamics->problem;
    const Analysis *analysis = &problem->model->analysis;
    double start = clock_seconds();
    double time_step = 0;
    double failed_at = 0;
    TRY(stable_step_choose(dynamics, &time_step, err));
    for (int retry = 0;; retry++) {
        Schedule schedule;
        TRY(schedule_plan(analysis, time_step, &schedule, err));
        TRY(dynamics_start(dynamics, schedule, err));
        seconds->setup += clock_lap(&start);
        int64_t reached = 0;
        const Status status = run_schedule(dynamics, &reached, seconds, err);
        const double time = schedule_time(&schedule, reached);
        const bool inverted = reached < dynamics->step;
        if (status != STATUS_FAILED || analysis->time_step != 0 || retry == MOST_RETRIES ||
            (inverted && time <= 1.01 * failed_at))
            return status;
        failed_at = inverted ? time : 0;
        time_step /= 2;
        log_warning(problem->log, "the time step of %g did not last beyond time %g; starting again with half of it",
                    schedule.time_step, time);
        start = clock_seconds();
    }
}

/* Brings the velocities from the last half step to the end time, and finds the reactions there. */
static Status finish(const Dynamics *dynamics, Solution *solution, Error *err)
{
    const Problem *problem = dynamics->problem;
    const Model *model = problem->model;
    const ForceRequest *request = &dynamics->request;
    const double half_step = dynamics->schedule.time_step / 2;
    const double damping = model->analysis.damping;
    ALLOCATE(&solution->pool, solution->velocity, model->mesh.node_count);
    TRY(problem_download(problem, request->settings.precision, request->motion.displacement, solution->displacement,
                         err));
    TRY(problem_download(problem, request->settings.precision, request->motion.velocity, solution->velocity, err));
    problem_imbalance(problem, dynamics->masses, dynamics->schedule.end_time, solution->displacement,
                      solution->reaction);
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int i = 0; i < 3; i++) {
            const double mass = dynamics->masses[n];
            const double force = solution->reaction[n][i];
            const bool held = model->hold_of[n][i] != NOT_HELD;
            double *velocity = &solution->velocity[n][i];
            if (!held)
                *velocity = (*velocity + half_step * force / mass) / (1 + damping * half_step);
            solution->reaction[n][i] = held ? mass * damping * *velocity - force : 0;
            solution->kinetic_energy += mass * *velocity * *velocity / 2;
        }
    solution->schedule = dynamics->schedule;
    return STATUS_OK;
}

Status solve_explicit(const Problem *problem, Solution *solution, Error *err)
{
    double start = clock_seconds();
    SCOPED(dynamics_release) Dynamics dynamics = {0};
    TRY(dynamics_open(problem, &dynamics, err));
    solution->seconds.prepare += clock_lap(&start);
    warn_of_slivers(&dynamics);
    TRY(integrate(&dynamics, &solution->seconds, err));
    start = clock_seconds();
    TRY(finish(&dynamics, solution, err));
    solution->seconds.results += clock_lap(&start);
    return STATUS_OK;
}
