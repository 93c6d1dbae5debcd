#include "solver/discrete/mpc_system.h"

#include "solver/model/linkage.h"

#include <string.h>

static size_t listed_bytes(const MpcSystem *system)
{
    return sizeof(double) * system->elimination.size;
}

static const char *row_name(const MpcSystem *system, const ConstraintRow *row)
{
    return row->mpc ? system->problem->model->couplings.names.items[row->mpc->name] : "a constraint";
}

static void gather_terms(const MpcSystem *system, const Mpc *mpc, const double values[])
{
    const Term *terms = mpc_terms(system->problem->model, mpc);
    for (int32_t t = 0; t < mpc->term_count; t++)
        system->term_values[t] = values[listed_unknown(system->listed, terms[t].node, terms[t].axis)];
}

static double along_axis(const MpcSystem *system, const ConstraintRow *row, const double values[])
{
    double axes[3][3];
    model_node_axes(system->problem->model, row->node, axes);
    return vector_dot(axes[row->axis], values + listed_unknown(system->listed, row->node, 0));
}

/* Puts the row's gradient in the entries, at the displacement if it is `exact` and otherwise at rest. Returns c(u),
 * which is 0 for a Dirichlet condition. */
static double evaluate_row(MpcSystem *system, const ConstraintRow *row, bool exact)
{
    const Model *model = system->problem->model;
    EntryList *entries = &system->entries;
    double value = 0;
    entries->count = 0;
    if (!row->mpc) {
        double axes[3][3];
        model_node_axes(model, row->node, axes);
        for (int i = 0; i < 3; i++)
            entries->items[entries->count++] =
                (Entry){listed_unknown(system->listed, row->node, i), axes[row->axis][i]};
        return 0;
    }
    const Term *terms = mpc_terms(model, row->mpc);
    gather_terms(system, row->mpc, system->displacement);
    if (exact)
        value = mpc_evaluate(model, row->mpc, system->term_values, system->gradient);
    for (int32_t t = 0; t < row->mpc->term_count; t++) {
        entries->items[entries->count++] = (Entry){listed_unknown(system->listed, terms[t].node, terms[t].axis),
                                                   exact ? system->gradient[t] : terms[t].coefficient};
        value += exact ? 0 : terms[t].coefficient * system->term_values[t];
    }
    return value;
}

static Status mark_unknowns(MpcSystem *system, Error *err)
{
    const LoadStep *load_step = system->problem->load_step;
    const Model *model = load_step->model;
    ALLOCATE(&system->pool, system->idle, model->mesh.node_count);
    load_step_find_idle_axes(load_step, system->idle);
    FOR_EACH (const int32_t, node, system->listed->nodes) {
        system->elimination.units[system->listed->places[*node]] = couplings_unit_motion(model, *node, system->size);
        system->needs_checking |= system->idle[*node];
        for (int i = 0; i < 3; i++) {
            const bool prescribed = load_step->dirichlet_of[*node][i] != UNCONSTRAINED;
            if (prescribed && model_has_frame(model, *node))
                APPEND(&system->pool, system->rows, (ConstraintRow){NULL, *node, i});
            if ((prescribed && !model_has_frame(model, *node)) || system->idle[*node] >> i & 1)
                system->elimination.row_of[listed_unknown(system->listed, *node, i)] = UNKNOWN_PRESCRIBED;
        }
    }
    return STATUS_OK;
}

/* CalculiX follows rotations exactly whenever it iterates, at small strain too. */
static bool follows_rotations(const LoadStep *load_step)
{
    const Analysis *analysis = &load_step->analysis;
    return load_step_is_finite_strain(load_step) || (analysis->as_calculix && !analysis_is_linear(analysis->type));
}

static Status list_rows(MpcSystem *system, Error *err)
{
    const LoadStep *load_step = system->problem->load_step;
    int32_t longest = 3;
    for (MpcKind kind = 0; kind < MPC_KIND_COUNT; kind++)
        FOR_EACH (const Mpc, mpc, load_step->model->couplings.mpcs) {
            if (mpc->kind != kind || !mpc_acts_in(mpc, load_step) || mpc_gives_way(load_step, mpc))
                continue;
            APPEND(&system->pool, system->rows, (ConstraintRow){.mpc = mpc});
            longest = MAX(longest, mpc->term_count);
            system->curved |= !mpc_is_linear(mpc) && follows_rotations(load_step);
        }
    ALLOCATE(&system->pool, system->entries.items, longest);
    ALLOCATE(&system->pool, system->term_values, longest);
    ALLOCATE(&system->pool, system->gradient, longest);
    ALLOCATE(&system->pool, system->right_side, system->rows.count);
    ALLOCATE(&system->pool, system->multipliers, system->rows.count);
    return STATUS_OK;
}

Status mpc_system_open(const Problem *problem, const ListedNodes *listed, MpcSystem *system, Error *err)
{
    /* Coordinates in files are rounded. A slave that two ties bind is projected a little differently by each. */
    static const double least_share = 1e-6;
    static const double least_share_of_tie = 0.05;
    SparseElimination *elimination = &system->elimination;
    *system = (MpcSystem){.problem = problem, .listed = listed, .size = couplings_size(&problem->model->mesh)};
    TRY(elimination_open((int32_t)listed->nodes.count, elimination, err));
    ALLOCATE(&system->pool, system->displacement, elimination->size);
    ALLOCATE(&system->pool, system->values, elimination->size);
    ALLOCATE(&system->pool, system->forces, elimination->size);
    TRY(mark_unknowns(system, err));
    TRY(list_rows(system, err));
    FOR_EACH (const ConstraintRow, row, system->rows) {
        const bool ties = row->mpc && row->mpc->kind == MPC_TIE;
        evaluate_row(system, row, false);
        TRY(elimination_add_row(elimination, &system->entries, ties ? least_share_of_tie : least_share, err));
        system->needs_checking |= elimination->rows.items[elimination->rows.count - 1].unknown == NO_PIVOT;
    }
    return STATUS_OK;
}

void mpc_system_release(MpcSystem *system)
{
    elimination_release(&system->elimination);
    pool_release(&system->pool);
}

int mpc_system_bound_axes(const MpcSystem *system, int32_t node)
{
    if (system->listed->places[node] < 0)
        return load_step_constrained_axes(system->problem->load_step, node);
    int axes = 0;
    for (int i = 0; i < 3; i++)
        axes |= (system->elimination.row_of[listed_unknown(system->listed, node, i)] != UNKNOWN_FREE) << i;
    return axes;
}

static void fetch_to_solve(const MpcSystem *system, const double *x)
{
    listed_fetch(system->listed, x, system->values);
    memset(system->right_side, 0, sizeof(double) * system->rows.count);
}

static void solve_and_store(const MpcSystem *system, double *x)
{
    elimination_solve(&system->elimination, system->right_side, system->values);
    listed_store(system->listed, system->values, x);
}

void mpc_system_extend(const MpcSystem *system, double *x)
{
    fetch_to_solve(system, x);
    solve_and_store(system, x);
}

void mpc_system_restrict(const MpcSystem *system, bool notes, double *forces)
{
    listed_fetch(system->listed, forces, system->values);
    elimination_transpose(&system->elimination, system->values, notes ? system->multipliers : system->right_side);
    listed_store(system->listed, system->values, forces);
}

/* The rows of frames come first. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares the row
#define FOR_FRAME_ROWS(row, system)                       \
    for (const ConstraintRow *row = (system)->rows.items; \
         row && row < (system)->rows.items + (system)->rows.count && !row->mpc; row++)
// NOLINTEND(bugprone-macro-parentheses)

void mpc_system_turn_increment(const MpcSystem *system, const double *base, double *increment)
{
    const double *from = system->forces;
    listed_fetch(system->listed, base, system->forces);
    listed_fetch(system->listed, increment, system->values);
    FOR_FRAME_ROWS(row, system)
    {
        const int32_t slot = listed_unknown(system->listed, row->node, row->axis);
        const double *own = from + (slot - row->axis);
        const double way = system->values[slot] + from[slot] - along_axis(system, row, from);
        system->values[slot] = fabs(way) > 1e-13 * sqrt(vector_dot(own, own)) ? way : 0; /* or else it is rounding */
    }
    listed_store(system->listed, system->values, increment);
}

void mpc_system_spread_increment(const MpcSystem *system, double *increment)
{
    fetch_to_solve(system, increment);
    FOR_FRAME_ROWS(row, system)
    {
        double *slot = &system->values[listed_unknown(system->listed, row->node, row->axis)];
        system->right_side[row - system->rows.items] = *slot;
        *slot = 0;
    }
    solve_and_store(system, increment);
}

/* At the host's displacement. The right side gets -c(u). */
static Status renew_rows(MpcSystem *system, Error *err)
{
    for (int32_t i = 0; i < system->rows.count; i++) {
        system->right_side[i] = -evaluate_row(system, &system->rows.items[i], true);
        if (!elimination_renew_row(&system->elimination, i, &system->entries))
            return FAIL(err, STATUS_FAILED, "%s has turned so far that it no longer settles its dependent node",
                        row_name(system, &system->rows.items[i]));
    }
    return STATUS_OK;
}

Status mpc_system_find_misses(MpcSystem *system, Error *err)
{
    for (int64_t i = 0; i < system->rows.count && !system->curved; i++)
        system->right_side[i] = -evaluate_row(system, &system->rows.items[i], false);
    return system->curved ? renew_rows(system, err) : STATUS_OK;
}

Status mpc_system_linearize(MpcSystem *system, const double *displacement, Error *err)
{
    listed_fetch(system->listed, displacement, system->displacement);
    return renew_rows(system, err);
}

static double largest_motion(const MpcSystem *system, const double values[])
{
    double largest = 0;
    for (int32_t k = 0; k < system->elimination.size; k++)
        largest = fmax(largest, fabs(values[k]) / system->elimination.units[k / 3]);
    return largest;
}

/* Newton's method on the dependent unknowns alone. A rigid body needs one step. */
Status mpc_system_meet(MpcSystem *system, double *displacement, Error *err)
{
    enum { MOST_STEPS = 20 };
    listed_fetch(system->listed, displacement, system->displacement);
    const double reach = fmax(largest_motion(system, system->displacement), 1e-6 * system->size);
    double before = INFINITY;
    for (int step = 0; step < MOST_STEPS; step++) {
        TRY(mpc_system_find_misses(system, err));
        memset(system->values, 0, listed_bytes(system));
        elimination_solve(&system->elimination, system->right_side, system->values);
        const double way = largest_motion(system, system->values);
        if (way <= 1e-14 * reach || (way > before / 2 && way <= 1e-7 * reach)) {
            listed_store(system->listed, system->displacement, displacement);
            return STATUS_OK;
        }
        before = way;
        for (int32_t k = 0; k < system->elimination.size; k++)
            system->displacement[k] += system->values[k];
    }
    return FAIL(err, STATUS_FAILED, "the multi-point constraints cannot be met");
}

/* The slots of frames have been set to values along their axes, and have lost what was there `before`. With `changes`
 * the constraints hold for the change from that. */
static void settle_slots(const MpcSystem *system, const double before[], bool changes, double *vector)
{
    fetch_to_solve(system, vector);
    FOR_FRAME_ROWS(row, system)
    {
        const int32_t slot = listed_unknown(system->listed, row->node, row->axis);
        system->right_side[row - system->rows.items] =
            system->values[slot] - (changes ? along_axis(system, row, before) : 0);
        system->values[slot] = before[slot];
    }
    for (int32_t k = 0; k < system->elimination.size && changes; k++)
        system->values[k] -= before[k];
    elimination_solve(&system->elimination, system->right_side, system->values);
    for (int32_t k = 0; k < system->elimination.size && changes; k++)
        system->values[k] += before[k];
    listed_store(system->listed, system->values, vector);
}

Status mpc_system_set_initial_conditions(MpcSystem *system, bool *deformed, Error *err)
{
    const Problem *problem = system->problem;
    const Analysis *analysis = &problem->load_step->analysis;
    double *velocity = system->forces;
    listed_fetch(system->listed, problem->state->displacement, system->displacement);
    listed_fetch(system->listed, problem->state->velocity, velocity);
    TRY(problem_set_initial_conditions(problem, deformed, err));
    if (system->curved)
        TRY(renew_rows(system, err));
    settle_slots(system, system->displacement, true, problem->state->displacement);
    TRY(mpc_system_meet(system, problem->state->displacement, err));
    listed_fetch(system->listed, problem->state->velocity, system->values);
    for (int32_t k = 0; k < system->elimination.size && (analysis->sets_velocity || problem->load_step->velocities);
         k++) {
        const int32_t node = system->listed->nodes.items[k / 3];
        const bool moves = mesh_node_is_point(&problem->model->mesh, node) && !(system->idle[node] >> k % 3 & 1);
        const double(*given)[3] = problem->load_step->velocities;
        velocity[k] = given ? given[node][k % 3] : moves ? analysis->initial_velocity[k % 3] : 0;
        if (!given && !moves && problem->load_step->dirichlet_of[node][k % 3] == UNCONSTRAINED)
            system->values[k] = 0;
    }
    listed_store(system->listed, system->values, problem->state->velocity);
    settle_slots(system, velocity, false, problem->state->velocity);
    return STATUS_OK;
}

static Status refuse_conflicts(MpcSystem *system, Error *err)
{
    const Model *model = system->problem->model;
    const double reach = largest_motion(system, system->displacement);
    for (int64_t i = 0; i < system->rows.count; i++) {
        const ConstraintRow *row = &system->rows.items[i];
        if (system->elimination.rows.items[i].unknown != NO_PIVOT || !row->mpc)
            continue;
        const double miss = evaluate_row(system, row, system->curved);
        double weight = 0;
        FOR_EACH (const Entry, entry, system->entries)
            weight += fabs(entry->value) * system->elimination.units[entry->index / 3];
        /* A tie is dropped where the others settle it only nearly. */
        if (fabs(miss) <= (row->mpc->kind == MPC_TIE ? 0.1 : 1e-5) * weight * reach)
            continue;
        error_format(err, "%s conflicts with the constraints or the other couplings: they leave it unmet by %.3g at ",
                     row_name(system, row), fabs(miss));
        mesh_describe_node(&model->mesh, mpc_terms(model, row->mpc)->node, err);
        return STATUS_BAD_INPUT;
    }
    return STATUS_OK;
}

Status mpc_system_check(MpcSystem *system, const double *displacement, const double *net_force, Error *err)
{
    if (!system->needs_checking)
        return STATUS_OK;
    listed_fetch(system->listed, displacement, system->displacement);
    listed_fetch(system->listed, net_force, system->forces);
    TRY(backend_finish(system->problem->backend, err));
    for (int32_t k = 0; k < system->elimination.size; k++) {
        const int32_t node = system->listed->nodes.items[k / 3];
        if (!(system->idle[node] >> k % 3 & 1) || system->forces[k] == 0)
            continue;
        error_format(err, "nothing carries the load along %c on the reference ", "xyz"[k % 3]);
        mesh_describe_node(&system->problem->model->mesh, node, err);
        return STATUS_BAD_INPUT;
    }
    return refuse_conflicts(system, err);
}

/* By central differences of the gradient, which is a polynomial or nearly so. */
static void add_curvature_of(const MpcSystem *system, const Mpc *mpc, double multiplier, const LooseBlocks *blocks)
{
    const Model *model = system->problem->model;
    const Term *terms = mpc_terms(model, mpc);
    const int32_t first = mpc_first_curved_term(mpc);
    const double *ends[2] = {model->mesh.coords[terms[0].node], model->mesh.coords[terms[mpc->term_count - 1].node]};
    const double step = 1e-5 * (mpc->kind == MPC_RIGID ? 1 : sqrt(square_distance(ends[0], ends[1])));
    gather_terms(system, mpc, system->displacement);
    for (int32_t t = first; t < mpc->term_count && step > 0; t++) {
        const double value = system->term_values[t];
        for (int sign = -1; sign <= 1; sign += 2) {
            system->term_values[t] = value + sign * step;
            mpc_evaluate(model, mpc, system->term_values, system->gradient);
            for (int32_t s = first; s < mpc->term_count; s++) {
                const double half = multiplier * sign * system->gradient[s] / (4 * step);
                loose_block(blocks, terms[s].node, terms[t].node)[block_place(terms[s].axis, terms[t].axis)] += half;
                loose_block(blocks, terms[t].node, terms[s].node)[block_place(terms[t].axis, terms[s].axis)] += half;
            }
        }
        system->term_values[t] = value;
    }
}

void mpc_system_add_curvature(const MpcSystem *system, double factor, const LooseBlocks *blocks)
{
    for (int64_t i = 0; i < system->rows.count; i++) {
        const Mpc *mpc = system->rows.items[i].mpc;
        if (mpc && mpc_first_curved_term(mpc) < mpc->term_count && system->multipliers[i] != 0)
            add_curvature_of(system, mpc, factor * system->multipliers[i], blocks);
    }
}

void mpc_system_split_forces(MpcSystem *system, double forces[], double coupling_forces[])
{
    const Model *model = system->problem->model;
    double *multipliers = system->right_side;
    memcpy(coupling_forces, forces, listed_bytes(system));
    elimination_transpose(&system->elimination, forces, multipliers);
    for (int32_t k = 0; k < system->elimination.size; k++) {
        coupling_forces[k] = forces[k] - coupling_forces[k];
        forces[k] = system->elimination.row_of[k] == UNKNOWN_PRESCRIBED ? -forces[k] : 0;
    }
    FOR_FRAME_ROWS(row, system)
    {
        double axes[3][3];
        model_node_axes(model, row->node, axes);
        for (int i = 0; i < 3; i++) {
            const double reaction = -multipliers[row - system->rows.items] * axes[row->axis][i];
            forces[listed_unknown(system->listed, row->node, i)] += reaction;
            coupling_forces[listed_unknown(system->listed, row->node, i)] -= reaction;
        }
    }
}
