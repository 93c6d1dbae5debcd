#include "solver/procedures/implicit/newton.h"

#include "base/clock.h"

enum {
    MOST_ITERATIONS = 25,
    MOST_ITERATIONS_IN_CONTACT = 60,
    FREE_ITERATIONS = 6, /* in which the residual may rise, as it does while a slender body turns */
    MOST_TRIALS = 6,
    STALE_EFFORT = 20, /* a solve that takes more has the preconditioner refreshed */
};

/* One call of newton_solve. */
typedef struct {
    int iteration, stalls, error_stalls;
    bool moves_held, indefinite;
    double worst_norm, least_norm;
    double change; /* the last correction, relative to the displacement */
    double error;  /* of the displacement, once the forces are in balance; otherwise 0 */
    double least_error;
} Attempt;

Status newton_open(Balance *balance, Newton *newton, Error *err)
{
    const Model *model = balance->problem->model;
    *newton = (Newton){balance, .matrix_factor = NAN};
    newton->linear = !model_is_finite_strain(model) && !model_history_stride(model) && !model->obstacles.count;
    NEW_ARRAY(&balance->arena, newton->correction, balance->size);
    NEW_ARRAY(&balance->arena, newton->held_step, balance->size);
    NEW_ARRAY(&balance->arena, newton->load, balance->size);
    return newton_refresh(newton, err);
}

Status newton_refresh(Newton *newton, Error *err)
{
    Balance *balance = newton->balance;
    balance_assemble(balance);
    system_hold(&balance->system);
    return system_precondition(&balance->system, err);
}

static double relative_residual(const Newton *newton)
{
    const Balance *balance = newton->balance;
    return balance->norm == 0 ? 0 : balance->norm / fmax(balance->scale, newton->largest_scale);
}

static double dot_product(const Balance *balance, const double *x, const double *y)
{
    return RUN(balance->arena.backend, dot, balance->size, x, y);
}

/* Held unknowns move through the tangent, so that their neighbours move with them and are not crushed. */
static Status prepare_solve(Newton *newton, const Attempt *attempt, Error *err)
{
    Balance *balance = newton->balance;
    Backend *backend = balance->arena.backend;
    System *system = &balance->system;
    double start = clock_seconds();
    COPY_VECTOR(balance, newton->load, balance->residual);
    if (newton->linear && newton->matrix_factor == balance->inertia.factor)
        return STATUS_OK;
    newton->matrix_factor = balance->inertia.factor;
    balance_assemble(balance);
    if (attempt->moves_held) {
        system->linear.product->apply(system->linear.product, newton->held_step, balance->spare);
        COMBINE(balance, -1, balance->spare, 1, newton->load);
        RUN(backend, clear_held, balance->size, system->space.held, newton->load);
    }
    system_hold(system);
    TRY(backend_finish(backend, err));
    balance->seconds->assemble += clock_lap(&start);
    if (attempt->iteration == 0 || attempt->indefinite || system->method == METHOD_DIRECT ||
        newton->last_effort > STALE_EFFORT || balance->pressing.contacts.count)
        TRY(system_precondition(system, err));
    balance->seconds->setup += clock_lap(&start);
    return STATUS_OK;
}

/* Where the tangent is indefinite, the iterations of conjugate gradients so far still lead downhill. An exact
 * correction may lead uphill, to an unstable balance, and is turned round unless it is nearly there. */
static Status find_correction(Newton *newton, Attempt *attempt, Error *err)
{
    Balance *balance = newton->balance;
    LinearSystem *linear = &balance->system.linear;
    const double tolerance = balance->problem->settings.solver.tolerance;
    TRY(prepare_solve(newton, attempt, err));
    const double load = sqrt(dot_product(balance, newton->load, newton->load));
    const double share = load / fmax(fmax(balance->scale, newton->largest_scale), attempt->moves_held ? load : 0);
    const double enough = 0.3 * tolerance / fmax(share, attempt->error);
    const double reduction = newton->linear ? enough : fmax(enough, fmin(1e-3, share));
    backend_clear(linear->backend, newton->correction, (size_t)balance->size * sizeof(double));
    linear->iterations = 0;
    const Status status =
        system_solve(&balance->system, fmin(fmax(reduction, 1e-12), 0.1), newton->load, newton->correction, err);
    newton->linear_iterations += newton->last_effort = linear->iterations;
    attempt->indefinite = linear->indefinite;
    newton->met_indefinite |= linear->indefinite;
    if (attempt->indefinite && linear->iterations == 0)
        return FAIL(err, STATUS_FAILED, "the tangent stiffness is not positive definite");
    if (status == STATUS_OK && attempt->indefinite && !attempt->moves_held && share > 1e-3 &&
        dot_product(balance, newton->correction, balance->residual) < 0)
        COMBINE(balance, 0, newton->correction, -1, newton->correction);
    return attempt->indefinite && status == STATUS_FAILED && balance->system.method == METHOD_CG ? STATUS_OK : status;
}

/* Shortens a correction that overshoots, by the secant of the residual's part along it. */
static Status search_line(Newton *newton, Attempt *attempt, Error *err)
{
    Balance *balance = newton->balance;
    const double first_slope = dot_product(balance, newton->correction, balance->residual);
    const bool trusted = attempt->iteration == 0 || newton->linear || first_slope < 0;
    const bool turns = model_is_finite_strain(balance->problem->model);
    double length = 1;
    if (attempt->moves_held)
        COMBINE(balance, 1, newton->held_step, 1, newton->correction);
    COMBINE(balance, 1, newton->correction, 1, balance->displacement);
    for (int trial = 1;; trial++) {
        const Status status = balance_weigh(balance, err);
        if (status == STATUS_MACHINE || (status != STATUS_OK && (attempt->moves_held || trial == MOST_TRIALS)))
            return status;
        const double slope =
            status == STATUS_OK ? dot_product(balance, newton->correction, balance->residual) : -first_slope;
        const bool tolerated =
            trusted || (turns && attempt->iteration < FREE_ITERATIONS && balance->norm <= 2 * attempt->worst_norm);
        if (status == STATUS_OK && (tolerated || slope >= -0.5 * first_slope || trial == MOST_TRIALS))
            break;
        const double shorter = length * fmax(0.1, first_slope / (first_slope - slope));
        COMBINE(balance, shorter - length, newton->correction, 1, balance->displacement);
        length = shorter;
    }
    attempt->change = sqrt(dot_product(balance, newton->correction, newton->correction) /
                           dot_product(balance, balance->displacement, balance->displacement));
    attempt->stalls = balance->norm > attempt->least_norm / 2 ? attempt->stalls + 1 : 0;
    attempt->worst_norm = fmax(attempt->worst_norm, balance->norm);
    attempt->least_norm = fmin(attempt->least_norm, balance->norm);
    attempt->moves_held = false;
    return STATUS_OK;
}

static double find_reach(const Newton *newton)
{
    const Balance *balance = newton->balance;
    return fmax(newton->largest_reach,
                RUN(balance->arena.backend, largest_real, balance->size, false, balance->displacement));
}

/* The forces are judged first, since that is cheaper. Rounding may keep either error above the tolerance, which
 * shows as corrections that no longer matter. Before the first of them the matrix is not this step's. */
static bool is_balanced(Newton *newton, Attempt *attempt, double *error)
{
    Balance *balance = newton->balance;
    const double tolerance = balance->problem->settings.solver.tolerance;
    attempt->error = *error = 0;
    if (attempt->moves_held || attempt->iteration == 0 || balance->norm == 0)
        return !attempt->moves_held && balance->norm == 0;
    const double in_forces = system_force_error(&balance->system, balance->residual, balance->displacement);
    if (attempt->change <= 1e-12 && !attempt->indefinite)
        return true;
    *error = in_forces > 0 ? in_forces / fmax(balance->scale, newton->largest_scale) : 0;
    bool stalled = attempt->stalls >= 2 && attempt->change <= 1e-7;
    if (*error <= tolerance) {
        attempt->error =
            system_displacement_error(&balance->system, balance->residual, balance->spare) / find_reach(newton);
        *error = fmax(*error, attempt->error);
        attempt->error_stalls = attempt->error > attempt->least_error / 2 ? attempt->error_stalls + 1 : 0;
        stalled = attempt->error_stalls >= 2;
        attempt->least_error = fmin(attempt->least_error, attempt->error);
    }
    if (*error <= tolerance)
        return true;
    if (!stalled || *error > WORST_ROUNDING_ERROR)
        return false;
    if (!newton->warned)
        warn_of_rounding(balance->problem->log, *error, tolerance);
    return newton->warned = true;
}

/* Near a balance, the contact forces become the multipliers. `settled` says that they hardly changed. */
static Status settle_contact(Newton *newton, Attempt *attempt, bool balanced, bool *settled, Error *err)
{
    Balance *balance = newton->balance;
    Backend *backend = balance->arena.backend;
    const Pressing *pressing = &balance->pressing;
    *settled = !pressing->contacts.count;
    if (*settled || attempt->moves_held || (!balanced && relative_residual(newton) > 1e-3))
        return STATUS_OK;
    const double miss = backend_run(backend, KERNEL_update_multipliers, pressing->contacts.count, pressing);
    const double reach = RUN(backend, largest_real, balance->size, false, balance->displacement);
    *settled = miss <= fmax(balance->problem->settings.solver.tolerance, 1e-11) * reach;
    if (*settled && balanced)
        return STATUS_OK;
    attempt->least_norm = attempt->least_error = attempt->change = INFINITY;
    return balance_weigh(balance, err);
}

static Status start_attempt(Newton *newton, Attempt *attempt, Error *err)
{
    Balance *balance = newton->balance;
    balance->loading.result = newton->held_step;
    *attempt = (Attempt){.least_norm = INFINITY, .change = INFINITY, .least_error = INFINITY};
    balance->system.linear.gain = 1;
    newton->met_indefinite = false;
    attempt->moves_held =
        backend_run(balance->arena.backend, KERNEL_find_held_step, balance->size, &balance->loading) > 0;
    const bool loads_alone = !attempt->moves_held;
    if (attempt->moves_held && newton->linear) {
        COMBINE(balance, 1, newton->held_step, 1, balance->displacement);
        attempt->moves_held = false;
    }
    TRY(balance_weigh(balance, err));
    newton->load_step = loads_alone ? balance->norm : 0;
    return STATUS_OK;
}

Status newton_solve(Newton *newton, Error *err)
{
    Balance *balance = newton->balance;
    const int most = balance->pressing.contacts.count ? MOST_ITERATIONS_IN_CONTACT : MOST_ITERATIONS;
    Attempt attempt;
    TRY(start_attempt(newton, &attempt, err));
    double error = 0;
    for (;; attempt.iteration++, newton->iterations++) {
        const bool balanced = is_balanced(newton, &attempt, &error);
        bool settled = false;
        log_residual(balance->problem->log, relative_residual(newton));
        TRY(settle_contact(newton, &attempt, balanced, &settled, err));
        if (balanced && settled)
            break;
        if (attempt.iteration == most)
            return FAIL(err, STATUS_FAILED, "the error is still %.1e after %d iterations%s", error, most,
                        newton->met_indefinite ? ", and the tangent stiffness is not positive definite" : "");
        TRY(find_correction(newton, &attempt, err));
        TRY(search_line(newton, &attempt, err));
    }
    newton->residual = relative_residual(newton);
    newton->error = error;
    return STATUS_OK;
}

void newton_accept(Newton *newton)
{
    newton->largest_scale = fmax(newton->largest_scale, newton->balance->scale);
    newton->largest_reach = find_reach(newton);
}

/* Conjugate gradients cannot solve for noise without meeting any direction of negative curvature that there is. */
Status newton_check_stability(Newton *newton, bool *stable, Error *err)
{
    Balance *balance = newton->balance;
    LinearSystem *linear = &balance->system.linear;
    TRY(newton_refresh(newton, err));
    RUN(linear->backend, draw_noise, balance->size, 0, newton->load);
    RUN(linear->backend, clear_held, balance->size, balance->system.space.held, newton->load);
    linear->iterations = 0;
    const Status status =
        system_solve(&balance->system, 0.01 / sqrt((double)balance->size), newton->load, newton->correction, err);
    *stable = !linear->indefinite;
    return status == STATUS_FAILED ? STATUS_OK : status;
}
