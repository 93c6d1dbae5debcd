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
    Procedure procedure;
    Pool pool;
    Equations equations;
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
} Incrementation;

static size_t multiplier_bytes(const Incrementation *own)
{
    const Contacts *contacts = &own->equations.contact.contacts;
    return (size_t)contacts->count * contacts->obstacle_count * sizeof(double);
}

static Status keep_state(Incrementation *own, double next_step, Error *err)
{
    Equations *equations = &own->equations;
    const Problem *problem = equations->problem;
    COPY_VECTOR(equations, own->displacement, equations->displacement);
    backend_copy(problem->backend, own->multipliers, equations->contact.multipliers, multiplier_bytes(own),
                 WITHIN_BACKEND);
    if (!problem->watcher.see)
        return STATUS_OK;
    SCRATCH(scratch);
    double(*displacement)[3] = NULL;
    ALLOCATE(&scratch, displacement, problem->layout.node_count);
    TRY(problem_download(problem, PRECISION_DOUBLE, equations->displacement, displacement, err));
    return problem->watcher.see(problem->watcher.context, own->time, next_step, displacement, err);
}

static void restore_state(Incrementation *own)
{
    Equations *equations = &own->equations;
    COPY_VECTOR(equations, equations->displacement, own->displacement);
    backend_copy(equations->arena.backend, equations->contact.multipliers, own->multipliers, multiplier_bytes(own),
                 WITHIN_BACKEND);
    equations_set_time(equations, own->time, 0);
}

static Status raise_peaks(Incrementation *own, Error *err)
{
    const Problem *problem = own->equations.problem;
    SCOPED(solution_release) Solution touch = {0};
    TRY(contacts_download(problem, &own->equations.contact.contacts, &touch, err));
    for (int64_t o = 0; o < problem->model->obstacles.count; o++)
        own->obstacle_peaks[o] =
            fmax(own->obstacle_peaks[o], sqrt(vector_dot(touch.obstacle_forces[o], touch.obstacle_forces[o])));
    return STATUS_OK;
}

/* A step, or a part of one. Its duration is given apart, so that equal steps are equal to the last bit. */
typedef struct {
    double time, duration, next_step;
} Part;

static Status try_part(Incrementation *own, Part part, Error *err)
{
    Equations *equations = &own->equations;
    const PathStep step = {part.time, own->displacement, own->stride > 1, part.next_step == 0};
    equations_set_time(equations, part.time, part.duration);
    if (own->hht.equations)
        hht_start_step(&own->hht, part.time, part.duration, part.next_step);
    TRY(newton_solve(&own->newton, err));
    TRY(own->hht.equations ? hht_end_step(&own->hht, err) : path_judge(&own->path, &own->newton, &step, err));
    newton_accept(&own->newton);
    solids_commit(equations->system.stiffness.solids);
    own->time = part.time;
    own->parts++;
    return raise_peaks(own, err);
}

static Part part_up_to(const Incrementation *own, int tick)
{
    const Schedule *schedule = &own->schedule;
    const double length = schedule_step_after(schedule, own->step);
    const double duration = length * own->stride / TICKS;
    if (tick < TICKS)
        return (Part){schedule_time(schedule, own->step) + length * tick / TICKS, duration, duration};
    return (Part){schedule_time(schedule, own->step + 1), duration,
                  schedule_step_after(schedule, own->step + 1) * own->stride / TICKS};
}

static Status give_up(Incrementation *own, double duration, Error *err)
{
    own->procedure.stuck = true;
    own->procedure.stuck_at = own->time;
    if (own->hht.equations || !path_ends_at_limit(&own->path, &own->newton))
        return error_locate(err, STATUS_FAILED, "no balance is found beyond time %g, even in steps of %g", own->time,
                            duration);
    return FAIL(
        err, STATUS_FAILED,
        "no balance is found beyond time %g: that is the limit load, at which the body collapses or snaps through. "
        "Prescribe a displacement instead to follow it further",
        own->time);
}

/* Were this a run at finite strain, would it differ? Points that rest on the yield surface count as elastic. */
static Status check_second_order(Incrementation *own, Error *err)
{
    Equations *equations = &own->equations;
    const Problem *problem = equations->problem;
    const double work = RUN(problem->backend, dot, equations->size, equations->displacement, equations->internal);
    if (own->hht.equations || model_is_finite_strain(problem->model) ||
        !second_order_may_matter(problem, equations->displacement, work))
        return STATUS_OK;
    SCOPED(solution_release) Solution solution = {0};
    TRY(procedure_capture(&own->procedure, &solution, err));
    TRY(newton_refresh(&own->newton, err));
    return second_order_warn(&equations->system, &solution, work, err);
}

static Status take_step(Incrementation *own, Error *err)
{
    for (int tick = 0, failed_at = -1; tick < TICKS;) {
        const int end = tick + own->stride;
        const Part part = part_up_to(own, end);
        const Status status = try_part(own, part, err);
        if (status == STATUS_FAILED) {
            restore_state(own);
            if (own->stride == 1)
                return give_up(own, part.duration, err);
            own->stride /= 2;
            failed_at = tick;
            continue;
        }
        TRY(status);
        TRY(keep_state(own, part.next_step, err));
        const bool came_easily = tick != failed_at;
        if (came_easily && own->stride < TICKS && end % (2 * own->stride) == 0)
            own->stride *= 2;
        tick = end;
    }
    own->path.suspect &= own->stride < TICKS;
    own->method = own->equations.system.method;
    return ++own->step == own->schedule.steps ? check_second_order(own, err) : STATUS_OK;
}

static Status advance(Procedure *procedure, int64_t limit, Error *err)
{
    (void)limit;
    Seconds *seconds = &procedure->seconds;
    double start = clock_seconds() - seconds->assemble - seconds->setup;
    const Status status = take_step((Incrementation *)procedure, err);
    seconds->solve += clock_lap(&start) - seconds->assemble - seconds->setup;
    return status;
}

static Status capture(Procedure *procedure, Solution *solution, Error *err)
{
    Incrementation *own = (Incrementation *)procedure;
    Equations *equations = &own->equations;
    const Problem *problem = equations->problem;
    const Contacts *contacts = &equations->contact.contacts;
    solution->schedule = (Schedule){.steps = own->parts, .time_step = own->schedule.time_step, .end_time = own->time};
    solution->iterations = own->newton.linear_iterations;
    solution->newton_iterations = own->newton.iterations;
    solution->relative_residual = own->newton.residual;
    solution->error = own->newton.error;
    solution->method = procedure->stuck ? equations->system.method : own->method;
    ALLOCATE(&solution->pool, solution->obstacle_peaks, contacts->obstacle_count);
    memcpy(solution->obstacle_peaks, own->obstacle_peaks, sizeof(double) * contacts->obstacle_count);
    if (procedure->stuck)
        backend_run(problem->backend, KERNEL_add_contact_forces, contacts->count, &equations->contact);
    TRY(problem_download(problem, PRECISION_DOUBLE, equations->displacement, solution->displacement, err));
    TRY(solution_download_history(problem, PRECISION_DOUBLE, equations->system.stiffness.solids->state.history,
                                  solution, err));
    TRY(contacts_download(problem, contacts, solution, err));
    TRY(solution_imbalance(problem, equations->masses, solution, solution->reaction, err));
    if (own->hht.equations)
        TRY(hht_download(&own->hht, solution, solution->reaction, err));
    /* Internal forces sum to zero, so all the imbalances sum to the loads. */
    for (int32_t n = 0; n < problem->layout.node_count; n++)
        for (int i = 0; i < 3; i++) {
            solution->load[i] += solution->reaction[n][i];
            solution->reaction[n][i] *= problem->model->dirichlet_of[n][i] == UNCONSTRAINED ? 0 : -1;
        }
    return STATUS_OK;
}

static Status exchange(Procedure *procedure, Archive *archive, Error *err)
{
    Incrementation *own = (Incrementation *)procedure;
    Equations *equations = &own->equations;
    const Problem *problem = equations->problem;
    const Contacts *contacts = &equations->contact.contacts;
    const int64_t pairs = (int64_t)contacts->count * contacts->obstacle_count;
    EXCHANGE(archive, "parts", own->parts);
    EXCHANGE(archive, "stride", own->stride);
    EXCHANGE(archive, "time", own->time);
    EXCHANGE(archive, "force scale", own->newton.largest_scale);
    EXCHANGE(archive, "newton iterations", own->newton.iterations);
    EXCHANGE(archive, "linear iterations", own->newton.linear_iterations);
    EXCHANGE(archive, "residual", own->newton.residual);
    EXCHANGE_IF_SAVED(archive, "error", own->newton.error);
    EXCHANGE_IF_SAVED(archive, "displacement scale", own->newton.largest_reach);
    path_exchange(&own->path, archive);
    if (!archive_lacks(archive, "obstacle peaks"))
        archive_bytes(archive, "obstacle peaks", own->obstacle_peaks,
                      contacts->obstacle_count * (int64_t)sizeof(double));
    bool direct = own->method == METHOD_DIRECT;
    EXCHANGE_IF_SAVED(archive, "direct", direct);
    if (direct && system_can_turn(&equations->system, INFINITY)) {
        system_turn_direct(&equations->system);
        own->method = METHOD_DIRECT;
    }
    own->step = schedule_step_at(&own->schedule, own->time);
    exchange_reals(archive, "multipliers", problem->backend, equations->contact.multipliers, pairs);
    exchange_reals(archive, "contact forces", problem->backend, contacts->forces, 3 * pairs);
    TRY(exchange_vectors(archive, "displacement", problem, equations->displacement, err));
    TRY(exchange_history(archive, "history", problem, equations->system.stiffness.solids->state.history, err));
    if (own->hht.equations)
        TRY(hht_exchange(&own->hht, archive, err));
    return keep_state(own, 0, err);
}

static void release(Procedure *procedure)
{
    equations_release(&((Incrementation *)procedure)->equations);
    pool_release(&((Incrementation *)procedure)->pool);
    free(procedure);
}

Status incrementation_open(const Problem *problem, Procedure **procedure, Error *err)
{
    static const ProcedureOperations operations = {advance, capture, NULL, exchange, release};
    const Analysis *analysis = &problem->model->analysis;
    const bool dynamic = analysis->type == ANALYSIS_IMPLICIT;
    double start = clock_seconds();
    Incrementation *own = NULL;
    CREATE(own,
           .procedure = {&operations, problem, .schedule = &own->schedule, .step = &own->step,
                         .contacts = &own->equations.contact.contacts},
           .stride = TICKS);
    *procedure = &own->procedure;
    Equations *equations = &own->equations;
    TRY(schedule_plan_increments(problem->model, problem->log, &own->pool, &own->schedule, err));
    if (!dynamic)
        TRY(model_require_restraint(problem->model, err));
    ALLOCATE(&own->pool, own->obstacle_peaks, problem->model->obstacles.count);
    TRY(equations_open(problem, &own->procedure.seconds, equations, err));
    own->procedure.displacement = equations->displacement;
    NEW_ARRAY(&equations->arena, own->displacement, equations->size);
    own->multipliers = arena_allocate(&equations->arena, (int64_t)multiplier_bytes(own), 1);
    equations_set_time(equations, 0, 0);
    if (dynamic) {
        TRY(hht_open(equations, &own->hht, err));
        hht_start_step(&own->hht, 0, own->schedule.time_step, 0);
    }
    own->procedure.seconds.prepare = clock_lap(&start);
    TRY(newton_open(equations, &own->newton, err));
    own->procedure.seconds.setup = clock_lap(&start);
    own->method = equations->system.method;
    if (own->newton.linear)
        equations->system.solves_per_matrix =
            fmax(1, (double)own->schedule.steps / (double)own->schedule.segments.count);
    return keep_state(own, 0, err);
}
