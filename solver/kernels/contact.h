/* Kernels over the nodes that may touch obstacles. */
#ifndef SOLVER_KERNELS_CONTACT_H
#define SOLVER_KERNELS_CONTACT_H

#include "solver/kernels/block_matrix.h"
#include "solver/kernels/lanes.h"
#include "solver/kernels/vectors.h"
#include "solver/physics/motion.h"
#include "solver/physics/obstacle.h"

typedef struct {
    double coords[3], mass;
    int32_t node, constrained;
} ContactNode;

typedef struct {
    int32_t count, obstacle_count;
    const ContactNode *nodes;
    const Obstacle *obstacles;
    double *forces; /* [count][obstacle_count][3], on the node */
} Contacts;

typedef struct {
    Contacts contacts;
    bool single;
    void *displacement, *velocity;
    double *velocities_before; /* [count][3] */
    double *work; /* [3][count]: of the obstacles, and what their push changes in that of gravity and of damping */
    const TimeStep *step;
    /* Each of the latest steps has a slot, with each obstacle's force on each warp's nodes, and the largest length that
     * their sum has had there. */
    int32_t slot_count;
    double *warp_forces; /* [slot_count][obstacle_count][warps][3] */
    double *peaks;       /* [slot_count][obstacle_count] */
} KinematicContact;

/* After an explicit step. Moving a node back needs no stiffness, so it does not shorten the stable step. */
PORTABLE void collide_node(KinematicContact of, int64_t index)
{
    const ContactNode *node = &of.contacts.nodes[index];
    const int64_t first = 3 * (int64_t)node->node;
    const double duration = of.step->duration;
    for (int32_t o = 0; o < of.contacts.obstacle_count; o++) {
        const Obstacle *obstacle = &of.contacts.obstacles[o];
        const CurveFactors factor = step_factors(of.step)[obstacle->curve];
        double position[3];
        double step[3];
        double push[3];
        for (int i = 0; i < 3; i++) {
            position[i] = node->coords[i] + load_real(of.displacement, of.single, first + i);
            step[i] = duration * load_real(of.velocity, of.single, first + i);
        }
        const bool touches = obstacle_push(obstacle, factor.start, factor.end, position, step, node->constrained, push);
        for (int i = 0; i < 3; i++) {
            const double force = node->mass * push[i] / (duration * of.step->kick);
            const double velocity = (step[i] + push[i]) / duration;
            of.contacts.forces[3 * (index * of.contacts.obstacle_count + o) + i] = force;
            if (!touches || node->constrained >> i & 1)
                continue;
            store_real(of.displacement, of.single, first + i,
                       load_real(of.displacement, of.single, first + i) + push[i]);
            store_real(of.velocity, of.single, first + i, velocity);
            const double mean = (of.velocities_before[3 * index + i] + velocity) / 2;
            const double change = push[i] / (2 * duration); /* of that mean */
            const double impulse = node->mass * of.step->span * change;
            of.work[index] += force * of.step->span * mean;
            of.work[of.contacts.count + index] += impulse * of.step->gravity[i];
            of.work[2 * (int64_t)of.contacts.count + index] += impulse * of.step->damping * (2 * mean - change);
        }
    }
    for (int i = 0; i < 3; i++)
        of.velocities_before[3 * index + i] = load_real(of.velocity, of.single, first + i);
}

/* The indices are whole warps. */
PORTABLE void collide(KinematicContact of, int64_t index)
{
    const Contacts *contacts = &of.contacts;
    const bool present = index < contacts->count;
    if (present)
        collide_node(of, index);
    for (int32_t o = 0; o < contacts->obstacle_count; o++) {
        const int64_t row = of.step->index % of.slot_count * contacts->obstacle_count + o;
        for (int i = 0; i < 3; i++) {
            const double own = present ? contacts->forces[3 * (index * contacts->obstacle_count + o) + i] : 0;
            const double sum = sum_over_team(own, WARP_LANES);
            if (index % WARP_LANES == 0)
                of.warp_forces[3 * (row * DIVIDE_UP(contacts->count, WARP_LANES) + index / WARP_LANES) + i] = sum;
        }
    }
}

/* WARP_LANES indices share one obstacle in one slot. */
PORTABLE void raise_contact_peak(KinematicContact of, int64_t index)
{
    const int64_t warps = DIVIDE_UP(of.contacts.count, WARP_LANES);
    const int64_t row = index / WARP_LANES;
    double force[3] = {0, 0, 0};
    for (int64_t w = index % WARP_LANES; w < warps; w += WARP_LANES)
        for (int i = 0; i < 3; i++)
            force[i] += of.warp_forces[3 * (row * warps + w) + i];
    for (int i = 0; i < 3; i++)
        force[i] = sum_over_team(force[i], WARP_LANES);
    if (index % WARP_LANES == 0)
        of.peaks[row] = MAX(of.peaks[row], sqrt(double_dot(force, force)));
}

/* Frictionless contact by augmented Lagrangians: the force is max(0, multiplier - penalty gap). */
typedef struct {
    Contacts contacts;
    const TimeStep *step;
    const double *displacement;
    double *penalties;   /* [count] */
    double *multipliers; /* [count][obstacle_count] */
    double *residual;
    BlockMatrix matrix;
} AugmentedContact;

PORTABLE double contact_force(const AugmentedContact *of, int64_t index, int32_t obstacle, Approach *near)
{
    const ContactNode *node = &of->contacts.nodes[index];
    const Obstacle *own = &of->contacts.obstacles[obstacle];
    double position[3];
    double along[3];
    for (int i = 0; i < 3; i++)
        position[i] = node->coords[i] + of->displacement[3 * (int64_t)node->node + i];
    *near = obstacle_approach(own, step_factors(of->step)[own->curve].end, position);
    const double force =
        of->multipliers[index * of->contacts.obstacle_count + obstacle] - of->penalties[index] * near->gap;
    return force > 0 && free_part(near->normal, node->constrained, along) > 0 ? force : 0;
}

PORTABLE double *contact_diagonal(const AugmentedContact *of, int64_t index)
{
    const int32_t node = of->contacts.nodes[index].node;
    return matrix_block(&of->matrix, matrix_find(&of->matrix, node, node));
}

/* Each update of the multipliers then gains a digit or two, and Newton's method still finds the nodes in touch. */
PORTABLE void choose_penalty(AugmentedContact of, int64_t index)
{
    const double *block = contact_diagonal(&of, index);
    of.penalties[index] = 10 * (block[0] + block[4] + block[8]);
}

/* A load step starts from the forces that the one before has left. */
PORTABLE void take_multipliers(AugmentedContact of, int64_t pair)
{
    of.multipliers[pair] = sqrt(double_dot(of.contacts.forces + 3 * pair, of.contacts.forces + 3 * pair));
}

PORTABLE void add_contact_forces(AugmentedContact of, int64_t index)
{
    for (int32_t o = 0; o < of.contacts.obstacle_count; o++) {
        Approach near;
        const double force = contact_force(&of, index, o, &near);
        for (int i = 0; i < 3; i++) {
            of.contacts.forces[3 * (index * of.contacts.obstacle_count + o) + i] = force * near.normal[i];
            of.residual[3 * (int64_t)of.contacts.nodes[index].node + i] += force * near.normal[i];
        }
    }
}

PORTABLE void add_contact_stiffness(AugmentedContact of, int64_t index)
{
    for (int32_t o = 0; o < of.contacts.obstacle_count; o++) {
        Approach near;
        const double force = contact_force(&of, index, o, &near);
        for (int k = 0; k < 9 && force > 0; k++) {
            const double normal = near.normal[k / 3] * near.normal[k % 3];
            const double curved = (k % 4 == 0) - normal - near.straight[k / 3] * near.straight[k % 3];
            contact_diagonal(&of, index)[k] += of.penalties[index] * normal - force * near.curvature * curved;
        }
    }
}

/* Returns how far the node is from where contact would have it. */
PORTABLE double update_multipliers(AugmentedContact of, int64_t index)
{
    double miss = 0;
    for (int32_t o = 0; o < of.contacts.obstacle_count; o++) {
        Approach near;
        const double force = contact_force(&of, index, o, &near);
        double *multiplier = &of.multipliers[index * of.contacts.obstacle_count + o];
        miss = MAX(miss, fabs(force - *multiplier) / of.penalties[index]);
        *multiplier = force;
    }
    return miss;
}

#endif
