/* The nonlinear static and the implicit analysis: steps, each solved by Newton's method and cut back where
 * that fails. */
#include "base/clock.h"
#include "solver/model/freedom.h"
#include "solver/procedures/analyses.h"
#include "solver/procedures/cutback.h"
#include "solver/procedures/equilibrium.h"
#include "solver/procedures/implicit/extrapolation.h"
#include "solver/procedures/implicit/hht.h"
#include "solver/procedures/implicit/load_path.h"

#include <stdlib.h>
#include <string.h>

/* The shortest part of a step is one tick. */
enum { MOST_HALVINGS = 10, TICKS = 1 << MOST_HALVINGS };

typedef struct {
    Procedure procedure;
    Pool pool;
    Equations equations;
    Newton newton;
    Hht hht;       /* without equations in a static analysis */
    LoadPath path; /* of a static one */
    Extrapolation extrapolation;
    Schedule schedule;
    int64_t step, parts; /* the whole steps taken, and the parts that they were taken in */
    Cutback cutback;     /* a part is halved where it fails, and doubled where the ticks allow */
    int32_t easy_count;  /* of automatic increments in a row that have converged quickly */
    SolverMethod method;
    double time;
    double *obstacle_peaks; /* on the host */
} Incrementation;

static int ticks_in_part(const Incrementation *own)
{
    return TICKS >> own->cutback.halvings;
}

static Status accept_state(Incrementation *own, double next_step, Error *err)
{
    const Problem *problem = own->procedure.problem;
    cutback_accept(&own->cutback, problem->state);
    return problem->watcher.see ? problem->watcher.see(problem->watcher.context, own->time, next_step, err) : STATUS_OK;
}

static Status raise_peaks(Incrementation *own, Error *err)
{
    const Problem *problem = own->procedure.problem;
    if (!problem->model->obstacles.count)
        return STATUS_OK;
    SCRATCH(scratch);
    double(*forces)[3] = NULL;
    ALLOCATE(&scratch, forces, problem->model->obstacles.count);
    TRY(contact_records_read(problem, &(ContactResults){.on_obstacles = forces}, err));
    for (int64_t o = 0; o < problem->model->obstacles.count; o++)
        own->obstacle_peaks[o] = fmax(own->obstacle_peaks[o], sqrt(vector_dot(forces[o], forces[o])));
    return STATUS_OK;
}

/* A step, or a part of one. Its duration is given apart, so that equal steps are equal to the last bit. */
typedef struct {
    double time, duration, next_step;
} Increment;

static Status try_increment(Incrementation *own, Increment increment, Error *err)
{
    Equations *equations = &own->equations;
    const PathStep step = {increment.time, snapshot_displacement(&own->cutback.accepted), ticks_in_part(own) > 1,
                           increment.next_step == 0};
    AugmentedContact *contact = equations->stiffness.contact;
    if (contact) {
        TRY(augmented_pair_state(contact, own->time, err));
        augmented_aim(contact, increment.time);
    }
    equations_set_time(equations, increment.time, increment.duration);
    if (own->hht.equations)
        hht_start_step(&own->hht, increment.time, increment.duration, increment.next_step);
    own->newton.has_guess = extrapolation_guess(&own->extrapolation, increment.duration, own->newton.correction);
    TRY(newton_solve(&own->newton, err));
    TRY(own->hht.equations ? hht_end_step(&own->hht, err) : path_judge(&own->path, &own->newton, &step, err));
    newton_accept(&own->newton);
    extrapolation_record(&own->extrapolation, step.start, increment.duration);
    solids_commit(equations->stiffness.solids);
    if (contact)
        augmented_commit(contact);
    if (contact && own->hht.equations)
        TRY(hht_arrest_contact(&own->hht, err));
    own->time = increment.time;
    own->parts++;
    return raise_peaks(own, err);
}

static Increment increment_up_to(const Incrementation *own, int tick)
{
    const Schedule *schedule = &own->schedule;
    const double length = schedule_step_after(schedule, own->step);
    const double duration = length * ticks_in_part(own) / TICKS;
    if (tick < TICKS)
        return (Increment){schedule_time(schedule, own->step) + length * tick / TICKS, duration, duration};
    return (Increment){schedule_time(schedule, own->step + 1), duration,
                       schedule_step_after(schedule, own->step + 1) * ticks_in_part(own) / TICKS};
}

static Status give_up(Incrementation *own, double duration, Error *err)
{
    own->procedure.stuck = true;
    own->procedure.stuck_at = own->time;
    const AugmentedContact *contact = own->equations.stiffness.contact;
    if (contact && contact->is_loose)
        return error_locate(
            err, STATUS_FAILED,
            "no balance is found beyond time %g, where nothing but contact holds some body; it may lift "
            "off, tip over or slide away",
            own->time);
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
    double work = 0;
    bool may_matter = false;
    if (!own->hht.equations)
        TRY(equilibrium_screen_second_order(&own->equations, &may_matter, &work, err));
    if (!may_matter)
        return STATUS_OK;
    TRY(newton_refresh(&own->newton, err));
    return equilibrium_warn_of_second_order(&own->procedure, &own->equations, work, err);
}

static bool is_automatic(const Incrementation *own)
{
    return own->procedure.problem->load_step->analysis.first_increment > 0;
}

/* Increments go on at the length that a cutback has found, and grow by half after two easy ones in a row. */
static Status adapt_increment(Incrementation *own, int64_t parts, int32_t iterations, Error *err)
{
    enum { EASY_ITERATIONS = 6 };
    const LoadStep *load_step = own->procedure.problem->load_step;
    double increment = own->schedule.time_step;
    own->easy_count = parts == 1 && iterations <= EASY_ITERATIONS ? own->easy_count + 1 : 0;
    if (parts > 1)
        increment = ldexp(schedule_step_before(&own->schedule, own->step), -MAX(1, own->cutback.halvings));
    else if (own->easy_count >= 2)
        increment = fmin(1.5 * increment, schedule_longest_increment(&load_step->analysis));
    own->cutback.halvings = 0;
    if (increment < 1e-9 * load_step->analysis.end_time && parts > 1)
        return give_up(own, increment, err);
    return increment == own->schedule.time_step
               ? STATUS_OK
               : schedule_replan_increments(load_step, increment, own->step, &own->pool, &own->schedule, err);
}

static Status take_step(Incrementation *own, Error *err)
{
    const int64_t parts = own->parts;
    const int32_t iterations = own->newton.iterations;
    for (int tick = 0, failed_at = -1; tick < TICKS;) {
        const int end = tick + ticks_in_part(own);
        const Increment increment = increment_up_to(own, end);
        const Status status = try_increment(own, increment, err);
        if (status == STATUS_FAILED) {
            if (!cutback_retry(&own->cutback, own->procedure.problem->state))
                return give_up(own, increment.duration, err);
            failed_at = tick;
            continue;
        }
        TRY(status);
        TRY(accept_state(own, increment.next_step, err));
        const bool came_easily = tick != failed_at;
        if (came_easily && own->cutback.halvings && end % (2 * ticks_in_part(own)) == 0)
            own->cutback.halvings--;
        tick = end;
    }
    if (!own->cutback.halvings)
        own->path.suspect = false;
    own->method = own->newton.solver->method;
    own->step++;
    if (own->step == own->schedule.steps)
        return check_second_order(own, err);
    return is_automatic(own) ? adapt_increment(own, own->parts - parts, own->newton.iterations - iterations, err)
                             : STATUS_OK;
}

static Status start(Procedure *procedure, Error *err)
{
    Incrementation *own = (Incrementation *)procedure;
    double since = clock_seconds();
    TRY(own->hht.equations ? hht_start(&own->hht, err) : equations_start_contact(&own->equations, err));
    if (!own->hht.equations && problem_follows_another(procedure->problem)) {
        equilibrium_clear_velocity(&own->equations);
        TRY(equations_take_up_state(&own->equations, err));
    }
    if (problem_follows_another(procedure->problem))
        newton_accept(&own->newton); /* the step may end with no force at all to measure an error against */
    procedure->seconds.prepare += clock_lap(&since);
    return accept_state(own, 0, err);
}

static Status advance(Procedure *procedure, int64_t limit, Error *err)
{
    (void)limit;
    Seconds *seconds = &procedure->seconds;
    double since = clock_seconds() - seconds->assemble - seconds->setup;
    const Status status = take_step((Incrementation *)procedure, err);
    seconds->solve += clock_lap(&since) - seconds->assemble - seconds->setup;
    return status;
}

static Status capture(Procedure *procedure, Solution *solution, Error *err)
{
    Incrementation *own = (Incrementation *)procedure;
    Equations *equations = &own->equations;
    solution->schedule = (Schedule){.steps = own->parts, .time_step = own->schedule.time_step, .end_time = own->time};
    solution->iterations = own->newton.linear_iterations;
    solution->newton_iterations = own->newton.iterations;
    solution->relative_residual = own->newton.residual;
    solution->error = own->newton.error;
    solution->method = procedure->stuck ? own->newton.solver->method : own->method;
    memcpy(solution->obstacle_peaks, own->obstacle_peaks, sizeof(double) * procedure->problem->model->obstacles.count);
    equations_set_time(equations, own->time, 0);
    TRY(equations_find_net_force(equations, equations->residual, equations->spare, err));
    if (own->hht.equations)
        TRY(hht_capture(&own->hht, solution, err));
    return equilibrium_capture(equations, solution, err);
}

static Status exchange_increments(Incrementation *own, Archive *archive, Error *err)
{
    Schedule *schedule = &own->schedule;
    EXCHANGE(archive, "easy increments", own->easy_count);
    EXCHANGE(archive, "increment", schedule->time_step);
    EXCHANGE(archive, "increments", schedule->steps);
    EXCHANGE_LIST(archive, "segments", &own->pool, schedule->segments);
    TRY(archive_status(archive, err));
    return schedule->segments.count && schedule->time_step > 0
               ? STATUS_OK
               : FAIL(err, STATUS_BAD_INPUT, "it is damaged: it has no increments");
}

/* The pattern of the matrix is part of the bits. Older checkpoints have the forces of nodal contact. */
static Status exchange_contact(Equations *equations, Archive *archive, Error *err)
{
    AugmentedContact *contact = equations->stiffness.contact;
    if (!equations->problem->model->contact_pairs.count)
        return archive->restores ? contact_records_take_nodal_forces(equations->problem, err) : STATUS_OK;
    EXCHANGE_LIST(archive, "face pairs", &contact->search.pool, contact->face_pairs);
    TRY(archive_status(archive, err));
    return archive->restores ? equations_fit_contact(equations, err) : STATUS_OK;
}

static Status exchange(Procedure *procedure, Archive *archive, Error *err)
{
    Incrementation *own = (Incrementation *)procedure;
    bool direct = own->method == METHOD_DIRECT;
    EXCHANGE(archive, "parts", own->parts);
    EXCHANGE(archive, "halvings", own->cutback.halvings);
    EXCHANGE(archive, "time", own->time);
    EXCHANGE(archive, "last duration", own->hht.last_duration);
    EXCHANGE(archive, "force scale", own->newton.largest_scale);
    EXCHANGE(archive, "displacement scale", own->newton.largest_reach);
    EXCHANGE(archive, "newton iterations", own->newton.iterations);
    EXCHANGE(archive, "linear iterations", own->newton.linear_iterations);
    EXCHANGE(archive, "residual", own->newton.residual);
    EXCHANGE(archive, "error", own->newton.error);
    EXCHANGE(archive, "direct", direct);
    path_exchange(&own->path, archive);
    archive_bytes(archive, "obstacle peaks", own->obstacle_peaks,
                  procedure->problem->model->obstacles.count * (int64_t)sizeof(double));
    if (is_automatic(own))
        TRY(exchange_increments(own, archive, err));
    if (own->equations.stiffness.contact)
        TRY(exchange_contact(&own->equations, archive, err));
    if (!archive->restores)
        return STATUS_OK;
    if (own->cutback.halvings < 0 || own->cutback.halvings > MOST_HALVINGS)
        return FAIL(err, STATUS_BAD_INPUT, "it is damaged: its increment has no length");
    if (direct && linear_solver_fall_back(own->newton.solver))
        own->method = METHOD_DIRECT;
    own->step = schedule_step_at(&own->schedule, own->time);
    return accept_state(own, 0, err);
}

static void release(Procedure *procedure)
{
    Incrementation *own = (Incrementation *)procedure;
    snapshot_release(&own->cutback.accepted);
    equations_release(&own->equations);
    pool_release(&own->pool);
    free(own);
}

Status incrementation_open(const Problem *problem, Procedure **procedure, Error *err)
{
    static const ProcedureOperations operations = {start, advance, capture, release, .exchange = exchange};
    const bool dynamic = problem->load_step->analysis.type == ANALYSIS_IMPLICIT;
    double since = clock_seconds();
    Incrementation *own = NULL;
    CREATE(own, .procedure = {&operations, problem, &own->schedule, .step = &own->step},
           .cutback.most_halvings = MOST_HALVINGS);
    *procedure = &own->procedure;
    TRY(schedule_plan_increments(problem->load_step, problem->log, &own->pool, &own->schedule, err));
    if (!dynamic)
        TRY(load_step_require_restraint(problem->load_step, err));
    ALLOCATE(&own->pool, own->obstacle_peaks, problem->model->obstacles.count);
    TRY(equations_open(problem, &own->equations, err));
    if (dynamic) {
        TRY(hht_open(&own->equations, &own->hht, err));
        hht_start_step(&own->hht, 0, own->schedule.time_step, 0);
    } else {
        extrapolation_open(&own->equations, &own->extrapolation);
    }
    own->procedure.seconds.prepare = clock_lap(&since);
    TRY(newton_open(&own->equations, &own->procedure.seconds, &own->newton, err));
    own->procedure.seconds.setup = clock_lap(&since);
    own->method = own->newton.solver->method;
    if (own->newton.linear)
        own->newton.solver->solves_per_matrix =
            fmax(1, (double)own->schedule.steps / (double)own->schedule.segments.count);
    return STATUS_OK;
}
