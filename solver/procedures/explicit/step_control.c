#include "solver/procedures/explicit/step_control.h"

#include "base/clock.h"
#include "solver/procedures/procedure.h"

enum {
    QUEUED_STEPS = 16 * STEP_BATCH, /* between looks at a device, each of which empties its queue */
    STEPS_BETWEEN_REST_CHECKS = 4 * STEP_BATCH,
    FEWEST_CHECKS = 8,
    MOST_RETREATS = 4,
    ELEMENTS_BETWEEN_LOOKS = 20000000, /* on the host */
};

/* At the highest frequency, the velocities of the half steps hold up to a hundred times the energy of a stable
 * motion. An unstable one passes that within a few steps more. */
static const double most_kinetic_share = 1000;
static const double shortest_step_share = 1e-3;

void pace_release(Pace *pace)
{
    gauge_release(&pace->gauge);
    pool_release(&pace->pool);
}

static void copy_state(Pace *pace, bool restores)
{
    const ForceRequest *request = &pace->dynamics->request;
    const size_t size = precision_size(request->settings.precision);
    void *const arrays[SAVED_ARRAYS] = {request->motion.displacement, request->motion.velocity, request->history};
    const size_t vector_bytes = 3 * size * request->layout->node_count;
    const size_t bytes[SAVED_ARRAYS] = {vector_bytes, vector_bytes,
                                        size * problem_history_count(pace->dynamics->problem)};
    for (int k = 0; k < SAVED_ARRAYS; k++) {
        if (!pace->saved[k])
            pace->saved[k] = arena_allocate(&pace->gauge.arena, (int64_t)bytes[k], 1);
        backend_copy(pace->gauge.arena.backend, restores ? arrays[k] : pace->saved[k],
                     restores ? pace->saved[k] : arrays[k], bytes[k], WITHIN_BACKEND);
    }
}

static Status change_step(Pace *pace, double time_step, Error *err)
{
    Dynamics *dynamics = pace->dynamics;
    return schedule_plan_explicit(dynamics->problem->model, time_step, dynamics->step, &pace->pool, &dynamics->schedule,
                                  err);
}

static double time_now(const Pace *pace)
{
    return schedule_time(&pace->dynamics->schedule, pace->dynamics->step);
}

static Status check_stability(Pace *pace, const Account *account, double kinetic, double *limit, Error *err)
{
    const Dynamics *dynamics = pace->dynamics;
    const double time_step = dynamics->schedule.time_step;
    const double supplied = fmax(pace->supplied, account->initial + fabs(account->work) + fabs(account->contact));
    TRY(backend_finish(dynamics->problem->backend, err));
    if (!(kinetic + account->damping <= most_kinetic_share * supplied))
        return FAIL(err, STATUS_FAILED,
                    "by time %g the run has become unstable: its kinetic energy is %.3g, and it was given only %.3g; "
                    "shorten analysis.time_step",
                    time_now(pace), kinetic, supplied);
    if (model_is_finite_strain(dynamics->problem->model))
        TRY(gauge_limit_now(&pace->gauge, limit, err));
    if (time_step > *limit)
        return FAIL(err, STATUS_FAILED,
                    "by time %g the body has stiffened, so that the time step of %g is past the stable %.2g; shorten "
                    "analysis.time_step",
                    time_now(pace), time_step, *limit);
    pace->supplied = supplied;
    return STATUS_OK;
}

/* The longest time constant with which any material creeps under a held load. */
static double creep_time(const Model *model)
{
    double longest = 0;
    FOR_EACH (const Material, material, model->materials) {
        const double *prony = material->parameters + PARAMETER_PRONY;
        double lasting = 1;
        double time = 0;
        for (int t = 0; material->behaviour.viscous && t < (int)prony[0]; t++) {
            lasting -= prony[1 + 2 * t];
            time = fmax(time, prony[2 + 2 * t]);
        }
        longest = fmax(longest, time / lasting);
    }
    return longest;
}

/* The loss to damping gives the mean kinetic energy since the last check, so a turning point is not taken for rest.
 * A body can also creep with next to no kinetic energy. The energy of viscous creep decays as exp(-2 t / creep time).
 * Against heavy damping, it is at rest once the present rate of loss would not have mattered over all its settling. */
static bool is_at_rest(const Pace *pace, const Account *account, double kinetic)
{
    const Model *model = pace->dynamics->problem->model;
    const double tolerance = model->analysis.rest_tolerance;
    const double since = schedule_time(&pace->dynamics->schedule, pace->step);
    double steady_from = 0;
    if (tolerance == 0)
        return false;
    FOR_EACH (const Curve, curve, model->curves)
        steady_from = fmax(steady_from, curve->steered ? curve->points[1][0] : curve->last_corner);
    if (since < steady_from - creep_time(model) * log(tolerance) / 2)
        return false;
    const double power = (account->damping - pace->account.damping) / (time_now(pace) - since);
    const double mean = power / (2 * model->analysis.damping);
    return fmax(fmax(kinetic, mean), power * (time_now(pace) - steady_from)) <= tolerance * pace->supplied;
}

/* A failure that a shorter step does not put off is the model's. */
static Status retreat(Pace *pace, int64_t reached, Error *err)
{
    Dynamics *dynamics = pace->dynamics;
    const double time = schedule_time(&dynamics->schedule, reached);
    const bool inverted = reached < dynamics->step;
    const double shorter = dynamics->schedule.time_step / 2;
    if (!pace->adapts || dynamics->problem->driven || pace->retreats++ == MOST_RETREATS ||
        shorter < shortest_step_share * pace->first_step || (inverted && fabs(time - pace->failed_at) <= 0.01 * time))
        return STATUS_FAILED;
    pace->failed_at = time;
    pace->interval = STEP_BATCH;
    dynamics->step = pace->step;
    copy_state(pace, true);
    dynamics_take_account(dynamics, &(Account){0});
    dynamics_clear_peaks(dynamics);
    return change_step(pace, shorter, err);
}

/* Checks grow rarer while the limit holds steady. Small changes of the step are not worth making. */
static Status follow_limit(Pace *pace, double limit, Error *err)
{
    const Dynamics *dynamics = pace->dynamics;
    const Model *model = dynamics->problem->model;
    const double change = fabs(limit / pace->limit - 1);
    const int64_t expected = dynamics->problem->driven ? 0 : dynamics->schedule.steps;
    const int64_t longest =
        model->analysis.rest_tolerance > 0 ? STEPS_BETWEEN_REST_CHECKS : MAX(QUEUED_STEPS, expected / FEWEST_CHECKS);
    if (change > 0.1)
        pace->interval = MAX(pace->interval / 2, STEP_BATCH);
    else if (!(change > 0.03) && 2 * pace->interval <= longest)
        pace->interval *= 2;
    pace->limit = limit;
    if (!pace->adapts || dynamics->step == dynamics->schedule.steps)
        return STATUS_OK;
    const double safe = stable_step_within(model, limit);
    const double time_step = dynamics->schedule.time_step;
    if (safe < shortest_step_share * pace->first_step)
        return FAIL(err, STATUS_FAILED,
                    "by time %g the stable time step has fallen from %g to %g, so some element is being crushed; apply "
                    "the loads more gently, or refine the mesh there",
                    time_now(pace), pace->first_step, safe);
    pace->retreats *= time_now(pace) <= pace->failed_at;
    copy_state(pace, false);
    if (time_step > 1.1 * safe || (time_step < 0.8 * safe && !pace->retreats))
        TRY(change_step(pace, fmin(safe, 1.5 * time_step), err));
    return STATUS_OK;
}

/* `status` is that of the steps, and `reached` the last of them that was sound. */
static Status check(Pace *pace, Status status, int64_t reached, Error *err)
{
    Dynamics *dynamics = pace->dynamics;
    Account account = pace->account;
    double limit = pace->limit;
    const double kinetic = dynamics_take_account(dynamics, &account);
    if (status == STATUS_OK)
        status = check_stability(pace, &account, kinetic, &limit, err);
    if (status != STATUS_OK)
        return status == STATUS_FAILED ? retreat(pace, reached, err) : status;
    if (is_at_rest(pace, &account, kinetic)) {
        dynamics->schedule.end_time = time_now(pace);
        dynamics->schedule.steps = dynamics->step;
        pace->came_to_rest = true;
    }
    pace->step = dynamics->step;
    pace->account = account;
    TRY(dynamics_raise_peaks(dynamics, pace->peaks, err));
    if (pace->from_even_steps && !pace->came_to_rest && dynamics->step < dynamics->schedule.steps)
        TRY(change_step(pace, dynamics->schedule.time_step, err));
    pace->from_even_steps = false;
    return follow_limit(pace, limit, err);
}

Status pace_advance(Pace *pace, int64_t limit, Error *err)
{
    Dynamics *dynamics = pace->dynamics;
    const Problem *problem = dynamics->problem;
    const int64_t stride =
        problem->backend->on_host
            ? MIN(STEP_BATCH, DIVIDE_UP(ELEMENTS_BETWEEN_LOOKS, (int64_t)problem->layout.element_count))
            : QUEUED_STEPS;
    const int64_t due = MIN(dynamics->schedule.steps, pace->step + pace->interval);
    double start = clock_seconds();
    dynamics_advance(dynamics, MIN(stride, MIN(due, limit) - dynamics->step));
    int64_t reached = dynamics->step;
    Status status = dynamics_check(dynamics, &reached, err);
    pace->seconds->solve += clock_lap(&start);
    if (status != STATUS_OK || dynamics->step == due)
        status = check(pace, status, reached, err);
    pace->seconds->setup += clock_lap(&start);
    return status;
}

Status pace_open(Dynamics *dynamics, double strain_energy, Seconds *seconds, Pace *pace, Error *err)
{
    const Model *model = dynamics->problem->model;
    double start = clock_seconds();
    *pace = (Pace){.dynamics = dynamics,
                   .seconds = seconds,
                   .adapts = model_is_finite_strain(model) && model->analysis.time_step == 0,
                   .interval = 2 * (int64_t)STEP_BATCH,
                   .failed_at = -1};
    Schedule schedule = {0};
    ALLOCATE(&pace->pool, pace->peaks, model->obstacles.count);
    TRY(gauge_open(dynamics, dynamics->inertias, &pace->gauge, err));
    TRY(stable_step_choose(&pace->gauge, &pace->first_step, err));
    pace->limit = pace->first_step / stable_step_margin(model);
    TRY(schedule_plan_explicit(model, pace->first_step, 0, &pace->pool, &schedule, err));
    TRY(dynamics_start(dynamics, schedule, err));
    pace->account.initial = strain_energy + dynamics_take_account(dynamics, &(Account){0});
    if (pace->adapts)
        copy_state(pace, false);
    seconds->setup += clock_lap(&start);
    return STATUS_OK;
}

/* Release 0.1 saved its last run of equal steps alone, which paid no heed to corners. */
static Status restore_even_steps(Pace *pace, Archive *archive, Error *err)
{
    Schedule *schedule = &pace->dynamics->schedule;
    const double before = archive_number(archive, "time step before", 0);
    const Leg last = {archive_number(archive, "first equal step", 0), archive_number(archive, "first equal time", 0),
                      schedule->time_step};
    schedule->legs.count = 0;
    if (last.first_step > 0)
        APPEND(&pace->pool, schedule->legs, (Leg){last.first_step - 1, last.start_time - before, before});
    APPEND(&pace->pool, schedule->legs, last);
    pace->from_even_steps = pace->dynamics->problem->model->corners.count > 0;
    return STATUS_OK;
}

static Status exchange_schedule(Pace *pace, Archive *archive, Error *err)
{
    Schedule *schedule = &pace->dynamics->schedule;
    EXCHANGE(archive, "steps", schedule->steps);
    EXCHANGE(archive, "time step", schedule->time_step);
    EXCHANGE(archive, "end time", schedule->end_time);
    if (archive_lacks(archive, "legs"))
        return restore_even_steps(pace, archive, err);
    EXCHANGE(archive, "from even steps", pace->from_even_steps);
    EXCHANGE_LIST(archive, "legs", &pace->pool, schedule->legs);
    return schedule->legs.count ? STATUS_OK : FAIL(err, STATUS_BAD_INPUT, "it is damaged: it has no steps");
}

/* Back ends have different slots, so the peaks since the last check go into the first. */
static Status exchange_peaks(Pace *pace, Archive *archive, Error *err)
{
    const Dynamics *dynamics = pace->dynamics;
    const int64_t size = dynamics->problem->model->obstacles.count * (int64_t)sizeof(double);
    if (archive_lacks(archive, "obstacle peaks"))
        return STATUS_OK;
    archive_bytes(archive, "checked obstacle peaks", pace->peaks, size);
    double *latest = archive_record(archive, "obstacle peaks", size);
    TRY(archive_status(archive, err));
    if (!archive->restores)
        return dynamics_raise_peaks(dynamics, latest, err);
    backend_copy(dynamics->arena.backend, dynamics->request.collision.peaks, latest, (size_t)size, TO_BACKEND);
    return STATUS_OK;
}

Status pace_exchange(Pace *pace, Archive *archive, Error *err)
{
    const Problem *problem = pace->dynamics->problem;
    EXCHANGE(archive, "came to rest", pace->came_to_rest);
    EXCHANGE(archive, "check interval", pace->interval);
    EXCHANGE(archive, "first time step", pace->first_step);
    EXCHANGE(archive, "stable limit", pace->limit);
    EXCHANGE(archive, "supplied energy", pace->supplied);
    EXCHANGE(archive, "retreats", pace->retreats);
    EXCHANGE(archive, "failed at", pace->failed_at);
    EXCHANGE(archive, "checked step", pace->step);
    EXCHANGE(archive, "initial energy", pace->account.initial);
    EXCHANGE(archive, "checked work", pace->account.work);
    EXCHANGE(archive, "checked contact work", pace->account.contact);
    EXCHANGE(archive, "checked damping", pace->account.damping);
    TRY(exchange_schedule(pace, archive, err));
    TRY(exchange_peaks(pace, archive, err));
    if (!pace->adapts)
        return archive_status(archive, err);
    TRY(exchange_vectors(archive, "checked displacement", problem, pace->saved[0], err));
    TRY(exchange_vectors(archive, "checked velocity", problem, pace->saved[1], err));
    return exchange_history(archive, "checked history", problem, pace->saved[2], err);
}
