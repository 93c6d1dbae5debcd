/* Kernels for the residual r = f_ext - f_int, for Dirichlet conditions, and for the consistent mass. */
#ifndef SOLVER_KERNELS_RESIDUAL_H
#define SOLVER_KERNELS_RESIDUAL_H

#include "solver/kernels/follower_loads.h"
#include "solver/kernels/lanes.h"
#include "solver/kernels/matrix.h"

typedef struct {
    Motion motion; /* for its conditions and its displacement */
    FollowerLoads follower_loads;
    const TimeStep *step;
    const double *weights; /* the masses that gravity acts on */
    const void *internal;  /* in the precision of the displacement */
    double *result;
    double *external; /* gets the loads alone; may be NULL */
    /* What an earlier load step has left out of balance, and off the Dirichlet values. Both may be NULL. */
    const double *released_forces, *dirichlet_gaps;
    double remaining; /* the share of them that is still there */
    const uint8_t *constrained;
    BlockMatrix matrix;
} ResidualTerms;

/* At a ghost it is 0, as the internal force is. */
PORTABLE real external_force(const ResidualTerms *of, int64_t unknown)
{
    const int32_t node = (int32_t)(unknown / 3);
    real load = (real)(of->weights[node] * of->step->gravity[unknown % 3]);
    motion_conditions(&of->motion, of->step, node, (int)(unknown % 3), &load);
    if (of->released_forces)
        load += (real)(of->remaining * of->released_forces[unknown]);
    return of->constrained && of->constrained[node] & IS_GHOST ? 0 : load;
}

/* f_ext - f_int, at constrained unknowns too. Returns the sum of their squares. */
PORTABLE double find_net_force(ResidualTerms of, int64_t unknown)
{
    const real load = external_force(&of, unknown);
    const real internal = (real)load_real(of.internal, of.follower_loads.single, unknown);
    if (of.external)
        of.external[unknown] = (double)load;
    of.result[unknown] = (double)(load - internal);
    return (double)(load * load + internal * internal);
}

/* What the reaction at one unknown of a body in motion is found from. */
typedef struct {
    double net_force, velocity;
} Imbalance;

typedef struct {
    ResidualTerms terms;
    const int32_t *nodes;
    const int32_t *first_contact;  /* by listed node */
    const double *const *contacts; /* forces on them */
    Imbalance *imbalances;         /* three for each */
} ListedImbalances;

PORTABLE void find_imbalance(ListedImbalances of, int64_t index)
{
    const bool single = of.terms.follower_loads.single;
    const int64_t unknown = 3 * (int64_t)of.nodes[index / 3] + index % 3;
    double contact = 0;
    for (int32_t k = of.first_contact[index / 3]; k < of.first_contact[index / 3 + 1]; k++)
        contact += of.contacts[k][index % 3];
    const double net_force = (double)external_force(&of.terms, unknown) - load_real(of.terms.internal, single, unknown);
    const Imbalance found = {net_force + contact, load_real(of.terms.motion.velocity, single, unknown)};
    of.imbalances[index] = found;
}

/* NULL at a node that never moves, too. */
PORTABLE const NodalCondition *find_dirichlet(const ResidualTerms *of, int64_t unknown)
{
    real ignored = 0;
    return motion_conditions(&of->motion, of->step, (int32_t)(unknown / 3), (int)(unknown % 3), &ignored);
}

/* A constrained unknown gets its value times the step's factor. */
PORTABLE void prescribe(ResidualTerms of, int64_t unknown)
{
    const NodalCondition *dirichlet = find_dirichlet(&of, unknown);
    if (dirichlet)
        of.result[unknown] = dirichlet->value[unknown % 3] * step_factors(of.step)[dirichlet->curve].end;
}

/* How far a constrained unknown is from its place. Returns the size of that. */
PORTABLE double find_prescribed_increment(ResidualTerms of, int64_t unknown)
{
    const NodalCondition *dirichlet = find_dirichlet(&of, unknown);
    const double now = ((const double *)of.motion.displacement)[unknown];
    double value = dirichlet ? dirichlet->value[unknown % 3] * step_factors(of.step)[dirichlet->curve].end : 0;
    if (of.dirichlet_gaps)
        value += of.remaining * of.dirichlet_gaps[unknown];
    of.result[unknown] = of.constrained[unknown / 3] >> unknown % 3 & 1 ? value - now : 0;
    return fabs(of.result[unknown]);
}

PORTABLE void add_spin_softening(const BlockMatrix *matrix, int32_t node, const SpinningNode *spinning, double factor)
{
    const double *axis = spinning->axis;
    for (int32_t b = 0; b < spinning->count; b++) {
        double *block = matrix_block(matrix, matrix_find(matrix, node, spinning->columns[b]));
        for (int k = 0; k < 9; k++)
            block[k] -=
                factor * spinning->squared_speed * spinning->masses[b] * ((k % 4 == 0) - axis[k / 3] * axis[k % 3]);
    }
}

/* The stiffness of all follower loads. Of a pressure's it takes the symmetric part. That is the whole of it where the
 * edges of the pressed surface are fixed or lie in planes of symmetry; pressure_skew.h has the rest. */
PORTABLE void add_pressure_stiffness(ResidualTerms of, int64_t node)
{
    const FollowerLoads *follower_loads = &of.follower_loads;
    for (int32_t t = of.motion.first_condition[node]; t != NO_CONDITION; t = of.motion.conditions[t].next) {
        if (t >= follower_loads->count)
            continue;
        const double factor = step_factors(of.step)[of.motion.conditions[t].curve].end;
        if (t >= follower_loads->pressure_count) {
            add_spin_softening(&of.matrix, (int32_t)node, &follower_loads->spinning[t - follower_loads->pressure_count],
                               factor);
            continue;
        }
        for (int32_t k = follower_loads->first_corner[t]; k < follower_loads->first_corner[t + 1]; k++) {
            const LoadedFace *face = &follower_loads->faces[follower_loads->corners[k] / MAX_SIDE_NODES];
            const SideTable *table = &follower_loads->tables[face->table];
            const double pressure = face->pressure * factor;
            if (follower_loads->pulls_apart && pressure < 0)
                continue;
            double positions[MAX_SIDE_NODES][3];
            place_face(follower_loads, face, positions);
            for (int b = 0; b < table->node_count; b++) {
                double *block = matrix_block(&of.matrix, matrix_find(&of.matrix, (int32_t)node, face->nodes[b]));
                double own[9] = {0};
                surface_add_pressure_stiffness(table, positions, follower_loads->corners[k] % MAX_SIDE_NODES, b,
                                               pressure, own);
                for (int m = 0; m < 9; m++)
                    block[block_place_of(m)] += own[m];
            }
        }
    }
}

typedef struct {
    const uint8_t *constrained;
    double *values;
} ConstrainedVector;

/* Returns the square of what is left. */
PORTABLE double clear_constrained(ConstrainedVector of, int64_t unknown)
{
    if (of.constrained[unknown / 3] & (1 << unknown % 3 | IS_GHOST))
        of.values[unknown] = 0;
    return of.values[unknown] * of.values[unknown];
}

/* The consistent mass has the pattern of the stiffness, and one value for each block. */
typedef struct {
    BlockMatrix matrix;
    const double *masses;
    double factor;
    const double *x;
    double *y;
} MassProduct;

/* y += factor M x. Returns the square of what is added. */
PORTABLE double multiply_mass(MassProduct of, int64_t unknown)
{
    double sum = 0;
    for (int32_t b = of.matrix.row_start[unknown / 3]; b < of.matrix.row_start[unknown / 3 + 1]; b++)
        sum += of.masses[b] * of.x[3 * (int64_t)of.matrix.columns[b] + unknown % 3];
    of.y[unknown] += of.factor * sum;
    return of.factor * sum * (of.factor * sum);
}

/* The matrix gains factor M. */
PORTABLE void add_mass(MassProduct of, int64_t block)
{
    for (int k = 0; k < 9; k += 4)
        of.matrix.values[9 * block + k] += of.factor * of.masses[block];
}

/* Stiffness over mass at one node, which is near the square of the highest frequency. */
PORTABLE double diagonal_ratio(MassProduct of, int64_t node)
{
    const int32_t place = matrix_find(&of.matrix, (int32_t)node, (int32_t)node);
    const double *block = matrix_block(&of.matrix, place);
    return (block[0] + block[4] + block[8]) / (3 * of.masses[place]);
}

#endif
