/* Solving, stepping and steering at the caller's pace. */
#include "base/text.h"
#include "lib/session.h"
#include "solver/model/steering.h"

#include <string.h>

static Status start_stepping(valence *session, Error *err)
{
    Model *model = &session->job.model;
    TRY(model_make_steerable(model, err));
    ALLOCATE(&session->pool, session->hold_targets, model->holds.count);
    ALLOCATE(&session->pool, session->obstacle_targets, model->obstacles.count);
    for (int64_t o = 0; o < model->obstacles.count; o++)
        memcpy(session->obstacle_targets[o].home, model->obstacles.items[o].point, sizeof(double[3]));
    session->problem.driven = true;
    return stepper_open(&session->problem, &session->stepper, err);
}

static Status require_stepper(valence *session, Error *err)
{
    if (session->failure != STATUS_OK)
        return FAIL(err, session->failure, "an earlier call has failed; start a new session");
    if (session->problem.driven)
        return STATUS_OK;
    TRY(session_start(session, err));
    const AnalysisType type = session->job.model.analysis.type;
    if (analysis_is_linear(type))
        return FAIL(err, STATUS_BAD_INPUT, "the %s analysis takes no steps", analysis_names[type]);
    session->started = true;
    session->failure = start_stepping(session, err);
    if (session->failure != STATUS_OK)
        stepper_release(&session->stepper);
    return session->failure;
}

/* The time step may change on the way, so a target stands until it is replaced. */
static void steer(valence *session, int64_t end)
{
    Model *model = &session->job.model;
    const Stepper *stepper = session->stepper;
    const double now = stepper_time(stepper);
    const double then = schedule_time(stepper->schedule, end);
    for (int32_t h = 0; h < model->holds.count; h++)
        if (session->hold_targets[h].moved)
            model_steer_hold(model, h, session->hold_targets[h].value[model->holds.items[h].axis], now, then);
    for (int32_t o = 0; o < model->obstacles.count; o++)
        if (session->obstacle_targets[o].moved)
            model_steer_obstacle(model, o, session->obstacle_targets[o].home, session->obstacle_targets[o].value, now,
                                 then);
    backend_copy(session->backend, (Obstacle *)stepper->contacts->obstacles, model->obstacles.items,
                 (size_t)model->obstacles.count * sizeof(Obstacle), TO_BACKEND);
}

/* It is no failure, since a step has always meant as many as are left. */
static void tell_of_end(valence *session, Error *err)
{
    error_format(err, "the analysis has ended at time %g, so no step is taken", stepper_time(session->stepper));
    if (!session->told_of_end)
        log_warning(&session->log, "%s", err->message);
    session->told_of_end = true;
}

static Status step(valence *session, int64_t count, Error *err)
{
    if (count < 0)
        return FAIL(err, STATUS_BAD_INPUT, "the number of steps cannot be negative");
    TRY(require_stepper(session, err));
    Stepper *stepper = session->stepper;
    if (count && stepper_has_ended(stepper))
        tell_of_end(session, err);
    if (!count || stepper_has_ended(stepper))
        return STATUS_OK;
    const int64_t end = *stepper->step + MIN(count, INT64_MAX / 2);
    session_forget_state(session);
    steer(session, MIN(end, stepper->schedule->steps));
    while (*stepper->step < end && !stepper_has_ended(stepper)) {
        TRY(session->failure = stepper->operations->advance(stepper, end, err));
        TRY(stepper_log_progress(stepper, err));
    }
    return STATUS_OK;
}

valence_status valence_step(valence *session, int64_t count)
{
    SERVE(session, step(session, count, err));
}

static Status solve_model(valence *session, Error *err)
{
    if (session->problem.driven)
        return step(session, valence_ended(session) ? 0 : INT64_MAX, err);
    TRY(session_start(session, err));
    session->started = true;
    session_forget_state(session);
    const Status status = solve(&session->problem, &session->solution, err);
    if (status != STATUS_OK && !session->solution.partial)
        return status;
    const Error cause = *err;
    TRY(session_take_results(session, err));
    *err = cause;
    return status;
}

valence_status valence_solve(valence *session)
{
    SERVE(session, solve_model(session, err));
}

double valence_time(const valence *session)
{
    if (!session)
        return NAN;
    const Stepper *stepper = session->stepper;
    return !stepper ? session->solution.schedule.end_time : stepper->stuck ? stepper->stuck_at : stepper_time(stepper);
}

int valence_ended(const valence *session)
{
    if (!session || session->failure != STATUS_OK)
        return 1;
    return session->stepper ? stepper_has_ended(session->stepper) : session->started;
}

static Status aim(Target *target, const double displacement[3], Error *err)
{
    if (!isfinite(displacement[0] + displacement[1] + displacement[2]))
        return FAIL(err, STATUS_BAD_INPUT, "the displacement is not finite");
    target->moved = true;
    memcpy(target->value, displacement, sizeof target->value);
    return STATUS_OK;
}

static Status move_constraint(valence *session, const char *set, const double displacement[3], Error *err)
{
    const Model *model = &session->job.model;
    int support = 0;
    TRY(require_stepper(session, err));
    TRY(text_choose(set, model->supports.items, (int)model->supports.count, "constrained set", &support, err));
    /* A node follows only the first set that holds it, so moving either would leave part of the other behind. */
    for (int64_t h = 0; h < model->holds.count; h++) {
        const Hold *hold = &model->holds.items[h];
        if (hold->support == support && hold->overlaps &&
            displacement[hold->axis] != model_held_value(model, (int32_t)h, stepper_time(session->stepper)))
            return FAIL(err, STATUS_BAD_INPUT,
                        "'%s' cannot move along %c, since another set holds some of its nodes that way", set,
                        "xyz"[hold->axis]);
    }
    for (int64_t h = 0; h < model->holds.count; h++)
        if (model->holds.items[h].support == support)
            TRY(aim(&session->hold_targets[h], displacement, err));
    return STATUS_OK;
}

valence_status valence_move_constraint(valence *session, const char *set, const double displacement[3])
{
    SERVE_GIVEN(session, move_constraint(session, set, displacement, err), set, displacement);
}

static Status move_obstacle(valence *session, const char *name, const double displacement[3], Error *err)
{
    const Model *model = &session->job.model;
    int obstacle = 0;
    TRY(require_stepper(session, err));
    TRY(text_choose(name, model->obstacle_names.items, (int)model->obstacles.count, "obstacle", &obstacle, err));
    return aim(&session->obstacle_targets[obstacle], displacement, err);
}

valence_status valence_move_obstacle(valence *session, const char *name, const double displacement[3])
{
    SERVE_GIVEN(session, move_obstacle(session, name, displacement, err), name, displacement);
}
