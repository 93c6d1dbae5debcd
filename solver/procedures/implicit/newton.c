#include "solver/procedures/implicit/newton.h"

#include "base/clock.h"
#include "solver/discrete/pressure_edges.h"
#include "solver/model/activation.h"
#include "solver/procedures/implicit/contact_control.h"
#include "solver/procedures/implicit/skew_solve.h"

enum {
    MOST_ITERATIONS = 25,
    MOST_ITERATIONS_IN_CONTACT = 80,
    FREE_ITERATIONS = 6, /* in which the residual may rise, as it does while a slender body turns */
    MOST_TRIALS = 6,
    STALE_EFFORT = 20, /* a solve that takes more has the preconditioner refreshed */
};

/* One call of newton_solve. */
typedef struct {
    int iteration, stalls, error_stalls;
    double skew_share; /* as skew_solve has it */
    bool prescribes_motion, indefinite;
    bool lags; /* the corrections leave out what the matrix does */
    double worst_norm, least_norm;
    double change; /* the last correction, relative to the displacement */
    double drift;  /* the sum of those since the preconditioner was made */
    double error;  /* of the displacement, once the forces are in balance; otherwise 0 */
    double least_error;
    ContactControl contact;
} Attempt;

Status newton_refresh(Newton *newton, Error *err)
{
    equations_assemble(newton->equations);
    linear_solver_constrain(newton->solver);
    return linear_solver_set_up(newton->solver, err);
}

Status newton_open(Equations *equations, Seconds *seconds, Newton *newton, Error *err)
{
    static const Log silence = {0}; /* the steps are logged, not the iterations within them */
    const Problem *problem = equations->problem;
    const bool finite_strain = load_step_is_finite_strain(problem->load_step);
    *newton = (Newton){equations, &equations->stiffness.solver, seconds, .matrix_factor = NAN};
    newton->solver->system.log = &silence;
    newton->solver->indefiniteness = finite_strain ? INDEFINITE_IS_EXPECTED : INDEFINITE_IS_REPORTED;
    newton->linear = equations_are_linear(equations);
    Contraction contraction;
    TRY(load_step_find_contraction(problem->load_step, &contraction, err));
    newton->largest_reach = ranks_max(problem->backend, contraction.least_reach);
    NEW_ARRAY(&equations->arena, newton->correction, equations->size);
    NEW_ARRAY(&equations->arena, newton->prescribed_increment, equations->size);
    NEW_ARRAY(&equations->arena, newton->load, equations->size);
    return equations->stiffness.contact ? STATUS_OK : newton_refresh(newton, err);
}

static double relative_residual(const Newton *newton)
{
    const Equations *equations = newton->equations;
    return equations->norm == 0 ? 0 : equations->norm / fmax(equations->scale, newton->largest_scale);
}

static double dot_product(const Equations *equations, const double *x, const double *y)
{
    return RUN(equations->arena.backend, dot, equations->size, x, y);
}

/* An elastic tangent that has hardly moved gains nothing from a new preconditioner, however slow its solves. */
static bool needs_set_up(const Newton *newton, const Attempt *attempt)
{
    static const double least_drift = 1e-3;
    const Equations *equations = newton->equations;
    const bool has_changed = equations->problem->state->history || !(attempt->drift < least_drift);
    return attempt->iteration == 0 || attempt->indefinite || linear_solver_is_direct(newton->solver) ||
           equations->stiffness.contact || (newton->last_effort > STALE_EFFORT && has_changed);
}

/* Constrained unknowns move through the tangent, so that their neighbours move with them and are not crushed. */
static Status prepare_solve(Newton *newton, Attempt *attempt, Error *err)
{
    Equations *equations = newton->equations;
    Backend *backend = equations->arena.backend;
    LinearSolver *solver = newton->solver;
    double start = clock_seconds();
    COPY_VECTOR(equations, newton->load, equations->residual);
    if (newton->linear && newton->matrix_factor == equations->inertia.factor)
        return STATUS_OK;
    newton->matrix_factor = equations->inertia.factor;
    equations_assemble(equations);
    if (attempt->prescribes_motion) {
        stiffness_multiply(&equations->stiffness, newton->prescribed_increment, equations->spare);
        COMBINE(equations, -1, equations->spare, 1, newton->load);
        linear_solver_restrict(solver, newton->load);
    }
    linear_solver_constrain(solver);
    TRY(backend_finish(backend, err));
    newton->seconds->assemble += clock_lap(&start);
    if (needs_set_up(newton, attempt)) {
        attempt->drift = 0;
        TRY(linear_solver_set_up(solver, err));
    }
    newton->seconds->setup += clock_lap(&start);
    return STATUS_OK;
}

/* The first correction has the bounds on friction as they were, however far the tools and the constraints move. */
static bool has_skew_part(const Equations *equations, const Attempt *attempt)
{
    const AugmentedContact *contact = equations->stiffness.contact;
    const bool rubs = contact && contact->has_friction && attempt->iteration > 0 && !attempt->prescribes_motion;
    return (equations->loads.has_following_pressure || rubs) && !attempt->lags;
}

/* Where the tangent is indefinite, the iterations of conjugate gradients so far still lead downhill. An exact
 * correction may lead uphill, to an unstable balance, and is turned round unless it is nearly there. */
static Status find_correction(Newton *newton, Attempt *attempt, Error *err)
{
    Equations *equations = newton->equations;
    const double tolerance = equations->problem->settings.solver.tolerance;
    TRY(prepare_solve(newton, attempt, err));
    const double load = sqrt(dot_product(equations, newton->load, newton->load));
    const double forces = fmax(equations->scale, newton->largest_scale);
    const double share = load / (attempt->prescribes_motion ? fmax(forces, load) : forces);
    /* The forcing term of an inexact Newton method (Dembo, Eisenstat and Steihaug, 1982): |K du - r| <= reduction |r|,
     * with a reduction that shrinks as r does, and no further than the tolerance needs. */
    const bool skew = has_skew_part(equations, attempt); /* a digit costs more */
    const double enough = 0.3 * tolerance / fmax(share, attempt->error);
    const double reduction = fmin(fmax(fmax(enough, newton->linear ? 0 : fmin(skew ? 1e-2 : 1e-3, share)), 1e-12), 0.1);
    SolveReport report = {0};
    backend_clear(equations->arena.backend, newton->correction, (size_t)equations->size * sizeof(double));
    const Status status =
        skew ? skew_solve(equations, reduction, &attempt->skew_share, newton->load, newton->correction, &report, err)
             : linear_solve(newton->solver, reduction, newton->load, newton->correction, &report, err);
    newton->last_effort = report.iterations;
    newton->linear_iterations += report.iterations;
    attempt->indefinite = report.indefinite;
    newton->met_indefinite |= report.indefinite;
    TRY(status);
    if (report.indefinite && report.iterations == 0)
        return FAIL(err, STATUS_FAILED, "the tangent stiffness is not positive definite");
    if (report.indefinite && !attempt->prescribes_motion && share > 1e-3 &&
        dot_product(equations, newton->correction, equations->residual) < 0)
        COMBINE(equations, 0, newton->correction, -1, newton->correction);
    return STATUS_OK;
}

/* Shortens a correction that overshoots, by the secant of the residual's part along it. */
static Status search_line(Newton *newton, Attempt *attempt, Error *err)
{
    Equations *equations = newton->equations;
    AugmentedContact *contact = equations->stiffness.contact;
    if (contact)
        contact_control_limit(&attempt->contact);
    const double first_slope = dot_product(equations, newton->correction, equations->residual);
    /* Held points lack the curvature that the tangent has, which would mislead the search near the balance. */
    const bool trusted = (contact && contact->search.surfaces->is_nodal && relative_residual(newton) < 1e-4) ||
                         attempt->iteration == 0 || attempt->prescribes_motion || newton->linear || first_slope < 0;
    const bool turns = load_step_is_finite_strain(equations->problem->load_step);
    double length = 1;
    if (attempt->prescribes_motion)
        COMBINE(equations, 1, newton->prescribed_increment, 1, newton->correction);
    COMBINE(equations, 1, newton->correction, 1, equations->displacement);
    if (contact)
        augmented_take_correction(contact);
    for (int trial = 1;; trial++) {
        const Status status = equations_find_residual(equations, err);
        if (status == STATUS_MACHINE || status == STATUS_BAD_INPUT ||
            (status != STATUS_OK && (attempt->prescribes_motion || trial == MOST_TRIALS)))
            return status;
        const double slope =
            status == STATUS_OK ? dot_product(equations, newton->correction, equations->residual) : -first_slope;
        const bool tolerated =
            trusted || (turns && attempt->iteration < FREE_ITERATIONS && equations->norm <= 2 * attempt->worst_norm);
        if (status == STATUS_OK && (tolerated || slope >= -0.5 * first_slope || trial == MOST_TRIALS))
            break;
        const double shorter = length * fmax(0.1, first_slope / (first_slope - slope));
        COMBINE(equations, shorter - length, newton->correction, 1, equations->displacement);
        length = shorter;
    }
    if (contact)
        TRY(contact_control_follow(&attempt->contact, length, attempt->prescribes_motion ? 0 : first_slope, err));
    attempt->prescribes_motion = attempt->prescribes_motion && contact && attempt->contact.length < length &&
                                 equations_find_prescribed_increment(equations, newton->prescribed_increment) > 0;
    attempt->change = sqrt(dot_product(equations, newton->correction, newton->correction) /
                           dot_product(equations, equations->displacement, equations->displacement));
    attempt->drift += attempt->change;
    attempt->stalls = equations->norm > attempt->least_norm / 2 ? attempt->stalls + 1 : 0;
    attempt->worst_norm = fmax(attempt->worst_norm, equations->norm);
    attempt->least_norm = fmin(attempt->least_norm, equations->norm);
    return STATUS_OK;
}

static double find_reach(const Newton *newton)
{
    const Equations *equations = newton->equations;
    return fmax(newton->largest_reach,
                RUN(equations->arena.backend, largest_real, equations->size, false, equations->displacement));
}

/* The forces are judged first, since that is cheaper. Rounding may keep either error above the tolerance, which
 * shows as corrections that no longer matter. Before the first of them the matrix is not this step's. */
static bool has_converged(Newton *newton, Attempt *attempt, double *error)
{
    Equations *equations = newton->equations;
    const double tolerance = equations->problem->settings.solver.tolerance;
    attempt->error = *error = 0;
    if (attempt->prescribes_motion || attempt->iteration == 0 || equations->norm == 0 ||
        !newton->solver->system.preconditioner)
        return !attempt->prescribes_motion && equations->norm == 0;
    const double in_forces = linear_solver_force_error(newton->solver, equations->residual, equations->displacement);
    if (attempt->change <= 1e-12 && !attempt->indefinite)
        return true;
    *error = in_forces > 0 ? in_forces / fmax(equations->scale, newton->largest_scale) : 0;
    bool stalled = attempt->stalls >= 2 && attempt->change <= 1e-7;
    if (*error <= tolerance) {
        attempt->error = linear_solver_displacement_error(newton->solver, equations->residual, equations->spare) /
                         find_reach(newton);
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
        warn_of_rounding(equations->problem->log, *error, tolerance);
    return newton->warned = true;
}

static Status settle_contact(Newton *newton, Attempt *attempt, bool balanced, bool *settled, Error *err)
{
    Settling settling = attempt->contact.contact ? CONTACT_IS_UNSETTLED : CONTACT_IS_SETTLED;
    if (attempt->contact.contact && !attempt->prescribes_motion)
        TRY(contact_control_settle(&attempt->contact, relative_residual(newton), balanced, find_reach(newton),
                                   &settling, err));
    if (settling == CONTACT_HAS_CHANGED)
        attempt->least_norm = attempt->least_error = attempt->change = INFINITY;
    *settled = settling == CONTACT_IS_SETTLED;
    return STATUS_OK;
}

/* A pull that turns with a taut or yielded part cancels the stiffness that its tension gives against swinging aside.
 * Exact corrections would then blow the mesh's slight asymmetry up into a large deflection. So the pull's stiffness is
 * left out until that is what keeps the residual up, and for good where the residual is tiny and the mode is neutral.
 */
static Status judge_lag(Newton *newton, Attempt *attempt, Error *err)
{
    static const double neutral_residual = 1e-4;
    static const double neutral_eigenvalue = 0.97;
    Equations *equations = newton->equations;
    newton->is_neutral = false;
    if (!attempt->lags)
        return STATUS_OK;
    const bool is_tiny = relative_residual(newton) <= neutral_residual;
    const double lag = skew_length(equations, newton->correction) / equations->norm;
    if (is_tiny ? !(fabs(lag - 1) < 0.01) && attempt->stalls < 2 : lag < 0.5)
        return STATUS_OK;
    attempt->lags = false;
    if (!is_tiny || !(lag > 0.5))
        return STATUS_OK;
    double eigenvalue = 0;
    TRY(skew_find_eigenvalue(equations, newton->correction, newton->load, &eigenvalue, err));
    newton->is_neutral = eigenvalue > neutral_eigenvalue;
    if (newton->is_neutral && !newton->warned_neutral)
        log_warning(equations->problem->log,
                    "a negative pressure follows its surface and leaves the body almost free to swing aside, so the "
                    "forces balance only to %.0e, and a small side load would move it much further than shown; "
                    "a traction or nodal forces keep their direction",
                    neutral_residual);
    newton->warned_neutral |= newton->is_neutral;
    return STATUS_OK;
}

/* A guess is taken if it brings the constrained unknowns to their places, or else lessens the residual's part along
 * itself. So one that runs on where the loads turn back is not. */
static Status try_guess(Newton *newton, Attempt *attempt, Error *err)
{
    Equations *equations = newton->equations;
    const double way = equations_find_prescribed_increment(equations, newton->prescribed_increment);
    const double slope = dot_product(equations, newton->correction, equations->residual);
    COPY_VECTOR(equations, newton->load, equations->displacement);
    COMBINE(equations, 1, newton->correction, 1, equations->displacement);
    const double miss = equations_find_prescribed_increment(equations, newton->prescribed_increment);
    COMBINE(equations, 1, newton->prescribed_increment, 1, equations->displacement);
    const Status status = equations_find_residual(equations, err);
    if (status != STATUS_OK && status != STATUS_FAILED)
        return status;
    const double slope_left = dot_product(equations, newton->correction, equations->residual);
    if (status == STATUS_OK && (way > 0 ? miss <= 1e-9 * way : fabs(slope_left) < 0.5 * slope)) {
        attempt->prescribes_motion = false;
        return STATUS_OK;
    }
    COPY_VECTOR(equations, equations->displacement, newton->load);
    equations_find_prescribed_increment(equations, newton->prescribed_increment);
    return equations_find_residual(equations, err);
}

static Status start_attempt(Newton *newton, Attempt *attempt, Error *err)
{
    Equations *equations = newton->equations;

    *attempt = (Attempt){.least_norm = INFINITY, .skew_share = 0.01, .change = INFINITY, .least_error = INFINITY};
    newton->solver->system.gain = 1;
    newton->met_indefinite = newton->is_neutral = false;
    pressures_set_pulls_apart(newton->solver, &equations->loads);
    attempt->lags = equations->loads.terms.follower_loads.pulls_apart;
    attempt->prescribes_motion = equations_find_prescribed_increment(equations, newton->prescribed_increment) > 0;
    const bool loads_alone = !attempt->prescribes_motion;
    if (attempt->prescribes_motion && newton->linear) {
        COMBINE(equations, 1, newton->prescribed_increment, 1, equations->displacement);
        attempt->prescribes_motion = false;
    }
    TRY(equations_find_residual(equations, err));
    /* A free expansion or contraction has no forces left at its balance to measure an error against. */
    if (equations->problem->state->new_history || model_has_active_material(equations->problem->model))
        newton->largest_scale = fmax(newton->largest_scale, equations->norm);
    newton->load_step = loads_alone ? equations->norm : 0;
    if (!equations->stiffness.contact)
        return newton->has_guess ? try_guess(newton, attempt, err) : STATUS_OK;
    /* The levels follow the closed points, and depend on nothing that a checkpoint lacks. */
    linear_solver_forget_levels(newton->solver);
    attempt->contact = contact_control_open(equations, newton->correction);
    const bool only_tools_move =
        loads_alone && relative_residual(newton) <= 10 * equations->problem->settings.solver.tolerance;
    return only_tools_move ? contact_control_follow(&attempt->contact, 0, 0, err) : STATUS_OK;
}

Status newton_solve(Newton *newton, Error *err)
{
    Equations *equations = newton->equations;
    const int most = equations->stiffness.contact ? MOST_ITERATIONS_IN_CONTACT : MOST_ITERATIONS;
    Attempt attempt;
    TRY(start_attempt(newton, &attempt, err));
    double error = 0;
    for (;; attempt.iteration++, newton->iterations++) {
        error = relative_residual(newton);
        const bool balanced = newton->is_neutral || has_converged(newton, &attempt, &error);
        bool settled = false;
        log_residual(equations->problem->log, relative_residual(newton));
        TRY(settle_contact(newton, &attempt, balanced, &settled, err));
        if (balanced && settled)
            break;
        if (attempt.iteration == most && balanced)
            return FAIL(err, STATUS_FAILED, "the pressures of contact still change after %d iterations", most);
        if (attempt.iteration == most)
            return FAIL(err, STATUS_FAILED, "the error is still %.1e after %d iterations%s", error, most,
                        newton->met_indefinite ? ", and the tangent stiffness is not positive definite" : "");
        TRY(find_correction(newton, &attempt, err));
        TRY(search_line(newton, &attempt, err));
        TRY(judge_lag(newton, &attempt, err));
    }
    newton->residual = relative_residual(newton);
    newton->error = error;
    return STATUS_OK;
}

void newton_accept(Newton *newton)
{
    newton->largest_scale = fmax(newton->largest_scale, newton->equations->scale);
    newton->largest_reach = find_reach(newton);
}

/* Conjugate gradients cannot solve for noise without meeting any direction of negative curvature that there is. */
Status newton_check_stability(Newton *newton, bool *stable, Error *err)
{
    Equations *equations = newton->equations;
    SolveReport report = {0};
    TRY(newton_refresh(newton, err));
    RUN(equations->arena.backend, draw_noise, equations->size, 0, newton->load);
    RUN(equations->arena.backend, clear_constrained, equations->size, newton->solver->space.constrained, newton->load);
    Status status = linear_solve(newton->solver, 0.01 / sqrt(3.0 * model_whole_node_count(equations->problem->model)),
                                 newton->load, newton->correction, &report, err);
    *stable = !report.indefinite;
    if (status == STATUS_OK && *stable && equations->loads.terms.follower_loads.pulls_apart && !newton->is_neutral) {
        double eigenvalue = 0;
        status = skew_find_eigenvalue(equations, newton->correction, newton->load, &eigenvalue, err);
        *stable = !(eigenvalue > 1.01);
    }
    return status == STATUS_FAILED ? STATUS_OK : status;
}
