/* The nonlinear static and the implicit analysis: steps, each solved by Newton's method and cut back where
 * that fails. */
#include "base/clock.h"
#include "solver/discrete/contacts.h"
#include "solver/model/freedom.h"
#include "solver/procedures/implicit/hht.h"
#include "solver/procedures/implicit/load_path.h"
#include "solver/procedures/procedure.h"
#include "solver/results/second_order.h"

#include <stdlib.h>
#include <string.h>

/* The shortest part of a step is one tick. */
enum { TICKS = 1 << 10 };

typedef struct {
    Stepper stepper;
    Pool pool;
    Balance balance;
    Newton newton;
    Hht hht;       /* without a balance in a static analysis */
    LoadPath path; /* of a static one */
    Schedule schedule;
    int64_t step, parts; /* the whole steps taken, and the parts that they were taken in */
    int stride;          /* in ticks; it halves where a part fails, and doubles where the ticks allow */
    SolverMethod method;
    double time;
    /* At that time. */
    double *displacement, *multipliers;
    double *obstacle_peaks; /* on the host */
} March;

static size_t multiplier_bytes(const March *march)
{
    const Contacts *contacts = &march->balance.pressing.contacts;
    return (size_t)contacts->count * contacts->obstacle_count * sizeof(double);
}

static Status keep_state(March *march, double next_step, Error *err)
{
    Balance *balance = &march->balance;
    const Problem *problem = balance->problem;
    COPY_VECTOR(balance, march->displacement, balance->displacement);
    backend_copy(problem->backend, march->multipliers, balance->pressing.multipliers, multiplier_bytes(march),
                 WITHIN_BACKEND);
    if (!problem->watcher.see)
        return STATUS_OK;
    SCRATCH(scratch);
    double(*displacement)[3] = NULL;
    ALLOCATE(&scratch, displacement, problem->layout.node_count);
    TRY(problem_download(problem, PRECISION_DOUBLE, balance->displacement, displacement, err));
    return problem->watcher.see(problem->watcher.context, march->time, next_step, displacement, err);
}

static void restore_state(March *march)
{
    Balance *balance = &march->balance;
    COPY_VECTOR(balance, balance->displacement, march->displacement);
    backend_copy(balance->arena.backend, balance->pressing.multipliers, march->multipliers, multiplier_bytes(march),
                 WITHIN_BACKEND);
    balance_set_time(balance, march->time, 0);
}

static Status raise_peaks(March *march, Error *err)
{
    const Problem *problem = march->balance.problem;
    SCOPED(solution_release) Solution touch = {0};
    TRY(contacts_download(problem, &march->balance.pressing.contacts, &touch, err));
    for (int64_t o = 0; o < problem->model->obstacles.count; o++)
        march->obstacle_peaks[o] =
            fmax(march->obstacle_peaks[o], sqrt(vector_dot(touch.obstacle_forces[o], touch.obstacle_forces[o])));
    return STATUS_OK;
}

/* A step, or a part of one. Its duration is given apart, so that equal steps are equal to the last bit. */
typedef struct {
    double time, duration, next_step;
} Part;

static Status try_part(March *march, Part part, Error *err)
{
    Balance *balance = &march->balance;
    const PathStep step = {part.time, march->displacement, march->stride > 1, part.next_step == 0};
    balance_set_time(balance, part.time, part.duration);
    if (march->hht.balance)
        hht_start_step(&march->hht, part.time, part.duration, part.next_step);
    TRY(newton_solve(&march->newton, err));
    TRY(march->hht.balance ? hht_end_step(&march->hht, err) : path_judge(&march->path, &march->newton, &step, err));
    newton_accept(&march->newton);
    solids_commit(balance->system.stiffness.solids);
    march->time = part.time;
    march->parts++;
    return raise_peaks(march, err);
}

static Part part_up_to(const March *march, int tick)
{
    const Schedule *schedule = &march->schedule;
    const double length = schedule_step_after(schedule, march->step);
    const double duration = length * march->stride / TICKS;
    if (tick < TICKS)
        return (Part){schedule_time(schedule, march->step) + length * tick / TICKS, duration, duration};
    return (Part){schedule_time(schedule, march->step + 1), duration,
                  schedule_step_after(schedule, march->step + 1) * march->stride / TICKS};
}

static Status give_up(March *march, double duration, Error *err)
{
    march->stepper.stuck = true;
    march->stepper.stuck_at = march->time;
    if (march->hht.balance || !path_ends_at_limit(&march->path, &march->newton))
        return error_locate(err, STATUS_FAILED, "no balance is found beyond time %g, even in steps of %g", march->time,
                            duration);
    return FAIL(
        err, STATUS_FAILED,
        "no balance is found beyond time %g: that is the limit load, at which the body collapses or snaps through. "
        "Prescribe a displacement instead to follow it further",
        march->time);
}

/* Were this a run at finite strain, would it differ? Points that rest on the yield surface count as elastic. */
static Status check_second_order(March *march, Error *err)
{
    Balance *balance = &march->balance;
    const Problem *problem = balance->problem;
    const double work = RUN(problem->backend, dot, balance->size, balance->displacement, balance->internal);
    if (march->hht.balance || model_is_finite_strain(problem->model) ||
        !second_order_may_matter(problem, balance->displacement, work))
        return STATUS_OK;
    SCOPED(solution_release) Solution solution = {0};
    TRY(stepper_capture(&march->stepper, &solution, err));
    TRY(newton_refresh(&march->newton, err));
    return second_order_warn(&balance->system, &solution, work, err);
}

static Status take_step(March *march, Error *err)
{
    for (int tick = 0, failed_at = -1; tick < TICKS;) {
        const int end = tick + march->stride;
        const Part part = part_up_to(march, end);
        const Status status = try_part(march, part, err);
        if (status == STATUS_FAILED) {
            restore_state(march);
            if (march->stride == 1)
                return give_up(march, part.duration, err);
            march->stride /= 2;
            failed_at = tick;
            continue;
        }
        TRY(status);
        TRY(keep_state(march, part.next_step, err));
        const bool came_easily = tick != failed_at;
        if (came_easily && march->stride < TICKS && end % (2 * march->stride) == 0)
            march->stride *= 2;
        tick = end;
    }
    march->path.suspect &= march->stride < TICKS;
    march->method = march->balance.system.method;
    return ++march->step == march->schedule.steps ? check_second_order(march, err) : STATUS_OK;
}

static Status advance(Stepper *stepper, int64_t limit, Error *err)
{
    (void)limit;
    Seconds *seconds = &stepper->seconds;
    double start = clock_seconds() - seconds->assemble - seconds->setup;
    const Status status = take_step((March *)stepper, err);
    seconds->solve += clock_lap(&start) - seconds->assemble - seconds->setup;
    return status;
}

static Status capture(Stepper *stepper, Solution *solution, Error *err)
{
    March *march = (March *)stepper;
    Balance *balance = &march->balance;
    const Problem *problem = balance->problem;
    const Contacts *contacts = &balance->pressing.contacts;
    solution->schedule =
        (Schedule){.steps = march->parts, .time_step = march->schedule.time_step, .end_time = march->time};
    solution->iterations = march->newton.linear_iterations;
    solution->newton_iterations = march->newton.iterations;
    solution->relative_residual = march->newton.residual;
    solution->error = march->newton.error;
    solution->method = stepper->stuck ? balance->system.method : march->method;
    ALLOCATE(&solution->pool, solution->obstacle_peaks, contacts->obstacle_count);
    memcpy(solution->obstacle_peaks, march->obstacle_peaks, sizeof(double) * contacts->obstacle_count);
    if (stepper->stuck)
        backend_run(problem->backend, KERNEL_add_contact_forces, contacts->count, &balance->pressing);
    TRY(problem_download(problem, PRECISION_DOUBLE, balance->displacement, solution->displacement, err));
    TRY(solution_download_history(problem, PRECISION_DOUBLE, balance->system.stiffness.solids->state.history, solution,
                                  err));
    TRY(contacts_download(problem, contacts, solution, err));
    TRY(solution_imbalance(problem, balance->masses, solution, solution->reaction, err));
    if (march->hht.balance)
        TRY(hht_download(&march->hht, solution, solution->reaction, err));
    /* Internal forces sum to zero, so all the imbalances sum to the loads. */
    for (int32_t n = 0; n < problem->layout.node_count; n++)
        for (int i = 0; i < 3; i++) {
            solution->load[i] += solution->reaction[n][i];
            solution->reaction[n][i] *= problem->model->hold_of[n][i] == NOT_HELD ? 0 : -1;
        }
    return STATUS_OK;
}

static Status exchange(Stepper *stepper, Archive *archive, Error *err)
{
    March *march = (March *)stepper;
    Balance *balance = &march->balance;
    const Problem *problem = balance->problem;
    const Contacts *contacts = &balance->pressing.contacts;
    const int64_t pairs = (int64_t)contacts->count * contacts->obstacle_count;
    EXCHANGE(archive, "parts", march->parts);
    EXCHANGE(archive, "stride", march->stride);
    EXCHANGE(archive, "time", march->time);
    EXCHANGE(archive, "force scale", march->newton.largest_scale);
    EXCHANGE(archive, "newton iterations", march->newton.iterations);
    EXCHANGE(archive, "linear iterations", march->newton.linear_iterations);
    EXCHANGE(archive, "residual", march->newton.residual);
    EXCHANGE_IF_SAVED(archive, "error", march->newton.error);
    EXCHANGE_IF_SAVED(archive, "displacement scale", march->newton.largest_reach);
    path_exchange(&march->path, archive);
    if (!archive_lacks(archive, "obstacle peaks"))
        archive_bytes(archive, "obstacle peaks", march->obstacle_peaks,
                      contacts->obstacle_count * (int64_t)sizeof(double));
    bool direct = march->method == METHOD_DIRECT;
    EXCHANGE_IF_SAVED(archive, "direct", direct);
    if (direct && system_can_turn(&balance->system, INFINITY)) {
        system_turn_direct(&balance->system);
        march->method = METHOD_DIRECT;
    }
    march->step = schedule_step_at(&march->schedule, march->time);
    exchange_reals(archive, "multipliers", problem->backend, balance->pressing.multipliers, pairs);
    exchange_reals(archive, "contact forces", problem->backend, contacts->forces, 3 * pairs);
    TRY(exchange_vectors(archive, "displacement", problem, balance->displacement, err));
    TRY(exchange_history(archive, "history", problem, balance->system.stiffness.solids->state.history, err));
    if (march->hht.balance)
        TRY(hht_exchange(&march->hht, archive, err));
    return keep_state(march, 0, err);
}

static void release(Stepper *stepper)
{
    balance_release(&((March *)stepper)->balance);
    pool_release(&((March *)stepper)->pool);
    free(stepper);
}

Status increments_open(const Problem *problem, Stepper **stepper, Error *err)
{
    static const StepperOperations operations = {advance, capture, NULL, exchange, release};
    const Analysis *analysis = &problem->model->analysis;
    const bool dynamic = analysis->type == ANALYSIS_IMPLICIT;
    double start = clock_seconds();
    March *march = NULL;
    CREATE(march,
           .stepper = {&operations, problem, .schedule = &march->schedule, .step = &march->step,
                       .contacts = &march->balance.pressing.contacts},
           .stride = TICKS);
    *stepper = &march->stepper;
    Balance *balance = &march->balance;
    TRY(schedule_plan_increments(problem->model, problem->log, &march->pool, &march->schedule, err));
    if (!dynamic)
        TRY(model_require_restraint(problem->model, err));
    ALLOCATE(&march->pool, march->obstacle_peaks, problem->model->obstacles.count);
    TRY(balance_open(problem, &march->stepper.seconds, balance, err));
    march->stepper.displacement = balance->displacement;
    NEW_ARRAY(&balance->arena, march->displacement, balance->size);
    march->multipliers = arena_allocate(&balance->arena, (int64_t)multiplier_bytes(march), 1);
    balance_set_time(balance, 0, 0);
    if (dynamic) {
        TRY(hht_open(balance, &march->hht, err));
        hht_start_step(&march->hht, 0, march->schedule.time_step, 0);
    }
    march->stepper.seconds.prepare = clock_lap(&start);
    TRY(newton_open(balance, &march->newton, err));
    march->stepper.seconds.setup = clock_lap(&start);
    march->method = balance->system.method;
    if (march->newton.linear)
        balance->system.solves_per_matrix = fmax(1, (double)march->schedule.steps / (double)march->schedule.legs.count);
    return keep_state(march, 0, err);
}
