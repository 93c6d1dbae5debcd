/* The nonlinear static and the implicit analysis: equal steps, each solved by Newton's method and cut back where
 * that fails. */
#include "base/clock.h"
#include "solver/analysis/contacts.h"
#include "solver/analysis/hht.h"
#include "solver/analysis/newton.h"
#include "solver/analysis/stepper.h"
#include "solver/model/freedom.h"

#include <stdlib.h>

/* The shortest part of a step is one tick. */
enum { TICKS = 1 << 10 };

typedef struct {
    Stepper stepper;
    Balance balance;
    Newton newton;
    Hht hht; /* without a balance in a static analysis */
    Schedule schedule;
    int64_t step, parts; /* the whole steps taken, and the parts that they were taken in */
    int stride;          /* in ticks; it halves where a part fails, and doubles where the ticks allow */
    double time;
    /* At that time. */
    double *displacement, *multipliers;
} March;

static size_t multiplier_bytes(const March *march)
{
    const Contacts *contacts = &march->balance.pressing.contacts;
    return (size_t)contacts->count * contacts->obstacle_count * sizeof(double);
}

static Status keep_state(March *march, Error *err)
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
    return problem->watcher.see(problem->watcher.context, march->time, displacement, err);
}

static void restore_state(March *march)
{
    Balance *balance = &march->balance;
    COPY_VECTOR(balance, balance->displacement, march->displacement);
    backend_copy(balance->arena.backend, balance->pressing.multipliers, march->multipliers, multiplier_bytes(march),
                 WITHIN_BACKEND);
    balance_set_time(balance, march->time, 0);
}

/* `duration` is given apart, so that equal steps are equal to the last bit. */
static Status try_step(March *march, double time, double duration, Error *err)
{
    Balance *balance = &march->balance;
    balance_set_time(balance, time, duration);
    if (march->hht.balance)
        hht_start_step(&march->hht, duration);
    TRY(newton_solve(&march->newton, err));
    if (march->hht.balance)
        TRY(hht_end_step(&march->hht, duration, err));
    solids_commit(balance->system.stiffness.solids);
    march->time = time;
    march->parts++;
    return STATUS_OK;
}

static Status take_step(March *march, Error *err)
{
    const Schedule *schedule = &march->schedule;
    const int64_t step = march->step;
    int *stride = &march->stride;
    const double start = schedule_time(schedule, step);
    for (int tick = 0, failed = -1; tick < TICKS;) {
        const int end = tick + *stride;
        const double time =
            end == TICKS ? schedule_time(schedule, step + 1) : start + schedule->time_step * end / TICKS;
        const Status status = try_step(march, time, schedule->time_step * *stride / TICKS, err);
        if (status == STATUS_FAILED) {
            restore_state(march);
            march->stepper.stuck = *stride == 1;
            if (march->stepper.stuck)
                return error_locate(err, status, "no balance is found beyond time %g, even in steps of %g", march->time,
                                    time - march->time);
            *stride /= 2;
            failed = tick;
            continue;
        }
        TRY(status);
        TRY(keep_state(march, err));
        *stride *= tick != failed && *stride < TICKS && end % (2 * *stride) == 0 ? 2 : 1;
        tick = end;
    }
    march->step++;
    return STATUS_OK;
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
    EXCHANGE(archive, "step", march->step);
    EXCHANGE(archive, "parts", march->parts);
    EXCHANGE(archive, "stride", march->stride);
    EXCHANGE(archive, "time", march->time);
    EXCHANGE(archive, "force scale", march->newton.largest_scale);
    EXCHANGE(archive, "newton iterations", march->newton.iterations);
    EXCHANGE(archive, "linear iterations", march->newton.linear_iterations);
    EXCHANGE(archive, "residual", march->newton.residual);
    exchange_reals(archive, "multipliers", problem->backend, balance->pressing.multipliers, pairs);
    exchange_reals(archive, "contact forces", problem->backend, contacts->forces, 3 * pairs);
    TRY(exchange_vectors(archive, "displacement", problem, balance->displacement, err));
    TRY(exchange_history(archive, "history", problem, balance->system.stiffness.solids->state.history, err));
    if (march->hht.balance) {
        TRY(exchange_vectors(archive, "velocity", problem, march->hht.velocity, err));
        TRY(exchange_vectors(archive, "acceleration", problem, march->hht.acceleration, err));
        TRY(exchange_vectors(archive, "carried force", problem, balance->inertia.carried, err));
    }
    return keep_state(march, err);
}

static void release(Stepper *stepper)
{
    balance_release(&((March *)stepper)->balance);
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
           .schedule = {.steps = analysis->increments, .time_step = 1.0 / analysis->increments, .end_time = 1},
           .stride = TICKS);
    *stepper = &march->stepper;
    Balance *balance = &march->balance;
    TRY(dynamic ? schedule_plan(analysis, analysis->time_step, NULL, 0, &march->schedule, err)
                : model_require_restraint(problem->model, err));
    TRY(balance_open(problem, &march->stepper.seconds, balance, err));
    march->stepper.displacement = balance->displacement;
    NEW_ARRAY(&balance->arena, march->displacement, balance->size);
    march->multipliers = arena_allocate(&balance->arena, (int64_t)multiplier_bytes(march), 1);
    balance_set_time(balance, 0, 0);
    if (dynamic) {
        TRY(hht_open(balance, &march->hht, err));
        hht_start_step(&march->hht, march->schedule.time_step);
    }
    march->stepper.seconds.prepare = clock_lap(&start);
    TRY(newton_open(balance, &march->newton, err));
    march->stepper.seconds.setup = clock_lap(&start);
    return keep_state(march, err);
}
