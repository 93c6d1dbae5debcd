#include "solver/analysis/newton.h"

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
    int iteration, stalls;
    bool moves_held, indefinite;
    double worst_norm, least_norm;
    double change; /* the last correction, relative to the displacement */
} Attempt;

Status newton_open(Balance *balance, Newton *newton, Error *err)
{
    const Model *model = balance->problem->model;
    *newton = (Newton){balance, .matrix_factor = NAN};
    newton->linear = !model_is_finite_strain(model) && !model_history_stride(model) && !model->obstacles.count;
    NEW_ARRAY(&balance->arena, newton->correction, balance->size);
    NEW_ARRAY(&balance->arena, newton->held_step, balance->size);
    NEW_ARRAY(&balance->arena, newton->load, balance->size);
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
    if (attempt->iteration == 0 || attempt->indefinite || newton->last_effort > STALE_EFFORT ||
        balance->pressing.contacts.count)
        TRY(system_precondition(system, err));
    balance->seconds->setup += clock_lap(&start);
    return STATUS_OK;
}

/* Where the tangent is indefinite, the iterations so far still lead downhill. */
static Status find_correction(Newton *newton, Attempt *attempt, Error *err)
{
    Balance *balance = newton->balance;
    LinearSystem *linear = &balance->system.linear;
    TRY(prepare_solve(newton, attempt, err));
    const double load = sqrt(dot_product(balance, newton->load, newton->load));
    const double share = load / fmax(fmax(balance->scale, newton->largest_scale), attempt->moves_held ? load : 0);
    const double enough = 0.3 * balance->problem->settings.solver.tolerance / share;
    const double reduction = newton->linear ? enough : fmax(enough, fmin(1e-3, share));
    backend_clear(linear->backend, newton->correction, (size_t)balance->size * sizeof(double));
    linear->iterations = 0;
    const Status status =
        conjugate_gradients(linear, fmin(fmax(reduction, 1e-12), 0.1), newton->load, newton->correction, err);
    newton->linear_iterations += newton->last_effort = linear->iterations;
    attempt->indefinite = status == STATUS_FAILED && linear->indefinite;
    if (attempt->indefinite && linear->iterations == 0)
        return FAIL(
            err, STATUS_FAILED,
            "the tangent stiffness is not positive definite, so the body may have buckled or reached its limit load");
    return attempt->indefinite ? STATUS_OK : status;
}

/* Shortens a correction that overshoots, by the secant of the residual's part along it. */
static Status search_line(Newton *newton, Attempt *attempt, Error *err)
{
    Balance *balance = newton->balance;
    const double first_slope = dot_product(balance, newton->correction, balance->residual);
    const bool trusted = attempt->iteration == 0 || newton->linear;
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
            trusted || (attempt->iteration < FREE_ITERATIONS && balance->norm <= attempt->worst_norm);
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

/* Rounding may keep the residual above the tolerance. That shows as corrections that no longer matter. */
static bool is_balanced(Newton *newton, const Attempt *attempt)
{
    const Problem *problem = newton->balance->problem;
    const double residual = relative_residual(newton);
    if (attempt->moves_held || attempt->indefinite)
        return false;
    if (residual <= problem->settings.solver.tolerance || attempt->change <= 1e-12)
        return true;
    if (attempt->stalls < 2 || attempt->change > 1e-7 || residual > 1e-5)
        return false;
    if (!newton->warned)
        log_warning(problem->log, "rounding keeps the residual at %.1e, above the tolerance of %g", residual,
                    problem->settings.solver.tolerance);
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
    attempt->least_norm = attempt->change = INFINITY;
    return balance_weigh(balance, err);
}

static Status start_attempt(Newton *newton, Attempt *attempt, Error *err)
{
    Balance *balance = newton->balance;
    balance->loading.result = newton->held_step;
    *attempt = (Attempt){.least_norm = INFINITY, .change = INFINITY};
    attempt->moves_held =
        backend_run(balance->arena.backend, KERNEL_find_held_step, balance->size, &balance->loading) > 0;
    if (attempt->moves_held && newton->linear) {
        COMBINE(balance, 1, newton->held_step, 1, balance->displacement);
        attempt->moves_held = false;
    }
    return balance_weigh(balance, err);
}

Status newton_solve(Newton *newton, Error *err)
{
    Balance *balance = newton->balance;
    const int most = balance->pressing.contacts.count ? MOST_ITERATIONS_IN_CONTACT : MOST_ITERATIONS;
    Attempt attempt;
    TRY(start_attempt(newton, &attempt, err));
    for (bool ever_indefinite = false;; attempt.iteration++, newton->iterations++) {
        const bool balanced = is_balanced(newton, &attempt);
        bool settled = false;
        log_residual(balance->problem->log, relative_residual(newton));
        TRY(settle_contact(newton, &attempt, balanced, &settled, err));
        if (balanced && settled)
            break;
        if (attempt.iteration == most)
            return FAIL(err, STATUS_FAILED, "the residual is still %.1e after %d iterations%s",
                        relative_residual(newton), most,
                        ever_indefinite ? ", and the tangent stiffness is not positive definite, so the body may have "
                                          "buckled or reached its limit load"
                                        : ", so the load may be more than the body can carry");
        TRY(find_correction(newton, &attempt, err));
        TRY(search_line(newton, &attempt, err));
        ever_indefinite |= attempt.indefinite;
    }
    newton->residual = relative_residual(newton);
    newton->largest_scale = fmax(newton->largest_scale, balance->scale);
    return STATUS_OK;
}
