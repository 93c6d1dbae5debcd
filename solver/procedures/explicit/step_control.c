#include "solver/procedures/explicit/step_control.h"

#include "base/clock.h"
#include "solver/discrete/point_fields.h"
#include "solver/model/activation.h"
#include "solver/model/grading.h"
#include "solver/model/suitability.h"

enum {
    QUEUED_STEPS = 16 * STEP_BATCH, /* between looks at a device, each of which empties its queue */
    STEPS_BETWEEN_REST_CHECKS = 4 * STEP_BATCH,
    FEWEST_CHECKS = 8,
    FEWEST_STEPS_TO_A_PEAK = STEP_BATCH / 4, /* a check costs about as many */
    MOST_CUTBACKS = 4,
    ELEMENTS_BETWEEN_LOOKS = 20000000, /* on the host */
};

/* At the highest frequency, the velocities of the half steps hold up to a hundred times the energy of a stable
 * motion. An unstable one passes that within a few steps more. */
static const double most_kinetic_share = 1000;
static const double shortest_step_share = 1e-3;

void controller_release(StepController *controller)
{
    snapshot_release(&controller->cutback.accepted);
    critical_step_release(&controller->critical);
    pool_release(&controller->pool);
}

static Status change_step(StepController *controller, double time_step, Error *err)
{
    Dynamics *dynamics = controller->dynamics;
    return schedule_plan_explicit(dynamics->problem->load_step, time_step, dynamics->step, &controller->pool,
                                  &dynamics->schedule, err);
}

static double time_now(const StepController *controller)
{
    return schedule_time(&controller->dynamics->schedule, controller->dynamics->step);
}

static Status check_stability(StepController *controller, const EnergyBalance *energy_balance, double kinetic,
                              double *limit, Error *err)
{
    const Dynamics *dynamics = controller->dynamics;
    const double time_step = dynamics->schedule.time_step;
    const double supplied = fmax(controller->supplied, controller->inner_supply + energy_balance->initial +
                                                           fabs(energy_balance->work) + fabs(energy_balance->contact));
    TRY(backend_finish(dynamics->problem->backend, err));
    if (!(kinetic + energy_balance->damping <= most_kinetic_share * supplied))
        return FAIL(err, STATUS_FAILED,
                    "by time %g the run has become unstable: its kinetic energy is %.3g, and it was given only %.3g; "
                    "shorten analysis.time_step",
                    time_now(controller), kinetic, supplied);
    loads_set_time(&controller->dynamics->loads, time_now(controller));
    if (load_step_is_finite_strain(dynamics->problem->load_step) || dynamics->problem->state->new_history)
        TRY(critical_step_now(&controller->critical, limit, err));
    if (time_step > *limit)
        return FAIL(err, STATUS_FAILED,
                    "by time %g the body has stiffened, so that the time step of %g is past the stable %.2g; shorten "
                    "analysis.time_step",
                    time_now(controller), time_step, *limit);
    controller->supplied = supplied;
    return STATUS_OK;
}

static double material_creep_time(const Material *material)
{
    const double *prony = material->parameters + PARAMETER_PRONY;
    double lasting = 1;
    double time = 0;
    for (int t = 0; material->behaviour.viscous && t < (int)prony[0]; t++) {
        lasting -= prony[1 + 2 * t];
        time = fmax(time, prony[2 + 2 * t]);
    }
    return time / lasting;
}

/* The longest time constant with which any element creeps under a held load. */
static double creep_time(const Model *model)
{
    double longest = 0;
    for (int32_t e = 0; e < model->mesh.element_count; e++) {
        const Material material = model_material(model, e);
        longest = fmax(longest, material_creep_time(&material));
    }
    return longest;
}

/* The loss to damping gives the mean kinetic energy since the last check, so a turning point is not taken for rest.
 * A body can also creep with next to no kinetic energy. The energy of viscous creep decays as exp(-2 t / creep time).
 * Against heavy damping, it is at rest once the present rate of loss would not have mattered over all its settling. */
static bool is_at_rest(const StepController *controller, const EnergyBalance *energy_balance, double kinetic)
{
    const LoadStep *load_step = controller->dynamics->problem->load_step;
    const double tolerance = load_step->analysis.rest_tolerance;
    const double since = schedule_time(&controller->dynamics->schedule, controller->step);
    double steady_from = 0;
    if (tolerance == 0)
        return false;
    FOR_EACH (const Curve, curve, load_step->curves)
        steady_from = fmax(steady_from, curve->steered ? curve->points[1][0] : curve->last_corner);
    if (since < steady_from - controller->creep_time * log(tolerance) / 2)
        return false;
    const double power =
        (energy_balance->damping - controller->energy_balance.damping) / (time_now(controller) - since);
    const double mean = power / (2 * load_step->analysis.damping);
    return fmax(fmax(kinetic, mean), power * (time_now(controller) - steady_from)) <= tolerance * controller->supplied;
}

/* A failure that a shorter step does not put off is the model's, unless fibres stiffen faster than the step halves. */
static Status cut_back(StepController *controller, int64_t reached, Error *err)
{
    Dynamics *dynamics = controller->dynamics;
    const double time = schedule_time(&dynamics->schedule, reached);
    const bool inverted = reached < dynamics->step;
    const double shorter = dynamics->schedule.time_step / 2;
    const bool recurs =
        inverted && fabs(time - controller->failed_at) <= 0.01 * time && !model_has_fibers(dynamics->problem->model);
    const bool may_shorten =
        controller->adapts && !dynamics->problem->driven && shorter >= shortest_step_share * controller->first_step;
    if (inverted && !controller->adapts && model_has_fibers(dynamics->problem->model))
        error_append(err, "; or shorten analysis.time_step, since fibres stiffen as they stretch");
    if (!may_shorten || recurs || !cutback_retry(&controller->cutback, dynamics->problem->state))
        return STATUS_FAILED;
    controller->failed_at = time;
    controller->interval = STEP_BATCH;
    dynamics_go_back(dynamics, controller->step);
    return change_step(controller, shorter, err);
}

/* Checks grow rarer while the limit holds steady. Small changes of the step are not worth making. */
static Status follow_limit(StepController *controller, double limit, Error *err)
{
    const Dynamics *dynamics = controller->dynamics;
    const LoadStep *load_step = dynamics->problem->load_step;
    const double change = fabs(limit / controller->limit - 1);
    const int64_t expected = dynamics->problem->driven ? 0 : dynamics->schedule.steps;
    const int64_t longest = load_step->analysis.rest_tolerance > 0 ? STEPS_BETWEEN_REST_CHECKS
                                                                   : MAX(QUEUED_STEPS, expected / FEWEST_CHECKS);
    if (change > 0.1)
        controller->interval = MAX(controller->interval / 2, STEP_BATCH);
    else if (!(change > 0.03) && 2 * controller->interval <= longest)
        controller->interval *= 2;
    controller->limit = limit;
    if (!controller->adapts || dynamics->step == dynamics->schedule.steps)
        return STATUS_OK;
    const double safe = stable_step_within(load_step, limit);
    const double time_step = dynamics->schedule.time_step;
    if (safe < shortest_step_share * controller->first_step)
        return FAIL(err, STATUS_FAILED,
                    "by time %g the stable time step has fallen from %g to %g, so some element is being crushed; apply "
                    "the loads more gently, or refine the mesh there",
                    time_now(controller), controller->first_step, safe);
    if (time_now(controller) > controller->failed_at)
        controller->cutback.halvings = 0;
    cutback_accept(&controller->cutback, dynamics->problem->state);
    if (time_step > 1.1 * safe || (time_step < 0.8 * safe && !controller->cutback.halvings))
        TRY(change_step(controller, fmin(safe, 1.5 * time_step), err));
    return STATUS_OK;
}

/* `status` is that of the steps, and `reached` the last of them that was sound. */
static Status check(StepController *controller, Status status, int64_t reached, Error *err)
{
    Dynamics *dynamics = controller->dynamics;
    EnergyBalance energy_balance = controller->energy_balance;
    double limit = controller->limit;
    const double kinetic = dynamics_take_energy_balance(dynamics, &energy_balance);
    if (status == STATUS_OK)
        status = check_stability(controller, &energy_balance, kinetic, &limit, err);
    if (status != STATUS_OK)
        return status == STATUS_FAILED ? cut_back(controller, reached, err) : status;
    if (is_at_rest(controller, &energy_balance, kinetic)) {
        dynamics->schedule.end_time = time_now(controller);
        dynamics->schedule.steps = dynamics->step;
        controller->came_to_rest = true;
    }
    controller->step = dynamics->step;
    controller->energy_balance = energy_balance;

    if (controller->from_even_steps && !controller->came_to_rest && dynamics->step < dynamics->schedule.steps)
        TRY(change_step(controller, dynamics->schedule.time_step, err));
    controller->from_even_steps = false;
    return follow_limit(controller, limit, err);
}

static int64_t next_check(const StepController *controller)
{
    const Schedule *schedule = &controller->dynamics->schedule;
    const double soonest = schedule_time(schedule, MIN(schedule->steps, controller->step + FEWEST_STEPS_TO_A_PEAK));
    double peak = INFINITY;
    FOR_EACH (const double, time, controller->peak_times)
        peak = *time > soonest ? fmin(peak, *time) : peak;
    const int64_t due = MIN(schedule->steps, controller->step + controller->interval);
    return peak < schedule_time(schedule, due) ? MAX(controller->step + 1, schedule_step_at(schedule, peak)) : due;
}

Status controller_advance(StepController *controller, int64_t limit, Error *err)
{
    Dynamics *dynamics = controller->dynamics;
    const Problem *problem = dynamics->problem;
    const Subdomain *subdomain = problem->model->subdomain;
    const int64_t elements = subdomain ? DIVIDE_UP(subdomain->whole.element_count, problem->backend->ranks->of.count)
                                       : problem->layout->element_count;
    const int64_t stride =
        problem->backend->on_host ? MIN(STEP_BATCH, DIVIDE_UP(ELEMENTS_BETWEEN_LOOKS, elements)) : QUEUED_STEPS;
    const int64_t due = next_check(controller);
    double start = clock_seconds();
    TRY(dynamics_advance(dynamics, MIN(stride, MIN(due, limit) - dynamics->step), err));
    int64_t reached = dynamics->step;
    Status status = dynamics_check(dynamics, &reached, err);
    controller->seconds->solve += clock_lap(&start);
    if (status != STATUS_OK || dynamics->step == due)
        status = check(controller, status, reached, err);
    controller->seconds->setup += clock_lap(&start);
    return status;
}

/* Fibres stiffen exponentially, so a pulse between two checks could pass the stable step and come back unseen. */
static Status list_peak_times(StepController *controller, Error *err)
{
    const LoadStep *load_step = controller->dynamics->problem->load_step;
    FOR_EACH (const Curve, curve, load_step->curves)
        for (int32_t k = 1; curve->last_corner > 0 && !curve->course.inputs && k < curve_sample_count(curve) - 1; k++) {
            const CurveSample at = curve_sample(curve, k);
            const double rise = at.factor - curve_sample(curve, k - 1).factor;
            if (rise != 0 && rise * (curve_sample(curve, k + 1).factor - at.factor) <= 0)
                APPEND(&controller->pool, controller->peak_times, at.time);
        }
    return STATUS_OK;
}

Status controller_open(Dynamics *dynamics, Seconds *seconds, StepController *controller, Error *err)
{
    const LoadStep *load_step = dynamics->problem->load_step;
    *controller =
        (StepController){.dynamics = dynamics,
                         .seconds = seconds,
                         .adapts = load_step_is_finite_strain(load_step) && load_step->analysis.time_step == 0,
                         .interval = 2 * (int64_t)STEP_BATCH,
                         .creep_time = load_step->analysis.rest_tolerance > 0
                                           ? ranks_max(dynamics->problem->backend, creep_time(load_step->model))
                                           : 0,
                         .cutback.most_halvings = MOST_CUTBACKS,
                         .failed_at = -1};
    if (model_has_fibers(load_step->model))
        TRY(list_peak_times(controller, err));
    TRY(critical_step_open(dynamics, dynamics->inertias, &controller->critical, err));
    TRY(stable_step_choose(&controller->critical, &controller->first_step, err));
    controller->limit = controller->first_step / stable_step_margin(load_step);
    return STATUS_OK;
}

static Status find_inner_supply(StepController *controller, Error *err)
{
    const Problem *problem = controller->dynamics->problem;
    Contraction contraction;
    TRY(load_step_find_contraction(problem->load_step, &contraction, err));
    TRY(state_find_eigenstrain_energy(problem->state, problem->load_step, &controller->inner_supply, err));
    controller->inner_supply += ranks_sum(problem->backend, contraction.work);
    return STATUS_OK;
}

Status controller_start(StepController *controller, Error *err)
{
    Dynamics *dynamics = controller->dynamics;
    const Problem *problem = dynamics->problem;
    double time_step = controller->first_step;
    TRY(dynamics_start(dynamics, (Schedule){0}, err));
    loads_set_time(&dynamics->loads, 0);
    if (controller->adapts && (problem_follows_another(problem) || model_has_active_material(problem->model))) {
        TRY(critical_step_now(&controller->critical, &controller->limit, err));
        time_step = fmin(time_step, stable_step_within(problem->load_step, controller->limit));
    }
    TRY(find_inner_supply(controller, err));
    TRY(change_step(controller, time_step, err));
    controller->energy_balance.initial = dynamics_take_energy_balance(dynamics, &(EnergyBalance){0});
    if (controller->adapts)
        cutback_accept(&controller->cutback, problem->state);
    return STATUS_OK;
}

Status controller_exchange(StepController *controller, Archive *archive, Error *err)
{
    Dynamics *dynamics = controller->dynamics;
    Schedule *schedule = &dynamics->schedule;
    EXCHANGE(archive, "step", dynamics->step);
    EXCHANGE(archive, "steps", schedule->steps);
    EXCHANGE(archive, "time step", schedule->time_step);
    EXCHANGE(archive, "end time", schedule->end_time);
    EXCHANGE_LIST(archive, "segments", &controller->pool, schedule->segments);
    EXCHANGE(archive, "from even steps", controller->from_even_steps);
    EXCHANGE(archive, "came to rest", controller->came_to_rest);
    EXCHANGE(archive, "check interval", controller->interval);
    EXCHANGE(archive, "first time step", controller->first_step);
    EXCHANGE(archive, "stable limit", controller->limit);
    EXCHANGE(archive, "supplied energy", controller->supplied);
    EXCHANGE(archive, "halvings", controller->cutback.halvings);
    EXCHANGE(archive, "failed at", controller->failed_at);
    EXCHANGE(archive, "checked step", controller->step);
    EXCHANGE(archive, "initial energy", controller->energy_balance.initial);
    EXCHANGE(archive, "checked work", controller->energy_balance.work);
    EXCHANGE(archive, "checked contact work", controller->energy_balance.contact);
    EXCHANGE(archive, "checked damping", controller->energy_balance.damping);
    if (archive->restores)
        TRY(find_inner_supply(controller, err));
    if (!schedule->segments.count)
        return FAIL(err, STATUS_BAD_INPUT, "it is damaged: it has no steps");
    return controller->adapts ? snapshot_exchange(&controller->cutback.accepted, dynamics->problem->state, archive, err)
                              : STATUS_OK;
}
