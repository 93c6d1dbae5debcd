/* The nonlinear static and the implicit analysis: equal steps, each solved by Newton's method and cut back where
 * that fails. */
#include "base/clock.h"
#include "solver/analysis/contacts.h"
#include "solver/analysis/hht.h"
#include "solver/analysis/newton.h"
#include "solver/model/freedom.h"

/* The shortest part of a step is one tick. */
enum { TICKS = 1 << 10 };

typedef struct {
    Balance balance;
    Newton newton;
    Hht hht; /* without a balance in a static analysis */
    Solution *solution;
    double time;
    /* At that time. */
    double *displacement, *multipliers;
} March;

static void march_release(March *march)
{
    balance_release(&march->balance);
}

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
    TRY(problem_download(problem, PRECISION_DOUBLE, balance->displacement, march->solution->displacement, err));
    return problem->watcher.see(problem->watcher.context, march->time, march->solution->displacement, err);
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
    march->solution->schedule.steps++;
    return STATUS_OK;
}

/* `stride` is in ticks. It halves where a step fails, and doubles where the ticks allow. */
static Status take_step(March *march, const Schedule *schedule, int64_t step, int *stride, Error *err)
{
    const double start = schedule_time(schedule, step);
    for (int tick = 0, failed = -1; tick < TICKS;) {
        const int end = tick + *stride;
        const double time =
            end == TICKS ? schedule_time(schedule, step + 1) : start + schedule->time_step * end / TICKS;
        const Status status = try_step(march, time, schedule->time_step * *stride / TICKS, err);
        if (status == STATUS_FAILED) {
            restore_state(march);
            march->solution->partial = *stride == 1;
            if (march->solution->partial)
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
    return STATUS_OK;
}

static Status march_open(const Problem *problem, March *march, Error *err)
{
    Balance *balance = &march->balance;
    const bool dynamic = problem->model->analysis.type == ANALYSIS_IMPLICIT;
    if (!dynamic)
        TRY(model_require_restraint(problem->model, err));
    TRY(balance_open(problem, &march->solution->seconds, balance, err));
    march->newton = newton_open(balance);
    NEW_ARRAY(&balance->arena, march->displacement, balance->size);
    march->multipliers = arena_allocate(&balance->arena, (int64_t)multiplier_bytes(march), 1);
    if (dynamic)
        TRY(hht_open(balance, &march->hht, err));
    return keep_state(march, err);
}

static Status finish(March *march, Error *err)
{
    Balance *balance = &march->balance;
    Solution *solution = march->solution;
    const Problem *problem = balance->problem;
    const Contacts *contacts = &balance->pressing.contacts;
    solution->schedule.end_time = march->time;
    solution->iterations = march->newton.linear_iterations;
    solution->newton_iterations = march->newton.iterations;
    solution->relative_residual = march->newton.residual;
    if (solution->partial)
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

Status solve_in_increments(const Problem *problem, Solution *solution, Error *err)
{
    const Analysis *analysis = &problem->model->analysis;
    Seconds *seconds = &solution->seconds;
    double start = clock_seconds();
    SCOPED(march_release) March march = {.solution = solution};
    Schedule schedule = {.steps = analysis->increments, .time_step = 1.0 / analysis->increments, .end_time = 1};
    if (analysis->type == ANALYSIS_IMPLICIT)
        TRY(schedule_plan(analysis, analysis->time_step, NULL, 0, &schedule, err));
    solution->schedule.time_step = schedule.time_step;
    TRY(march_open(problem, &march, err));
    seconds->prepare += clock_lap(&start);

    Status status = STATUS_OK;
    Error cause;
    int stride = TICKS;
    for (int64_t step = 0; step < schedule.steps && status == STATUS_OK; step++) {
        status = take_step(&march, &schedule, step, &stride, &cause);
        log_progress(problem->log, "step %lld of %lld, %d Newton iterations", (long long)step + 1,
                     (long long)schedule.steps, march.newton.iterations);
    }
    seconds->solve = clock_lap(&start) - seconds->assemble - seconds->setup;
    const Status finished = status == STATUS_OK || solution->partial ? finish(&march, err) : STATUS_OK;
    solution->partial &= finished == STATUS_OK;
    TRY(finished);
    seconds->results += clock_lap(&start);
    return status == STATUS_OK ? status : FAIL(err, status, "%s", cause.message);
}
