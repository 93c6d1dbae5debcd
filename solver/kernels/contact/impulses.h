/* Contact between surfaces after an explicit step. A point that has closed gets the pressure that would open it again
 * within the step,
 *
 *   p = overclosure / compliance,   compliance = dt^2 sum_a |N_a| W_a / m_a,   W_a = sum of area |N_a|,
 *
 * where a runs over the nodes of both faces, and W over the closed points. By Gershgorin's theorem all points together
 * then never overshoot, so they need no iteration and do not shorten the stable step. The kernels run in the order that
 * they stand in. */
#ifndef SOLVER_KERNELS_CONTACT_IMPULSES_H
#define SOLVER_KERNELS_CONTACT_IMPULSES_H

#include "solver/kernels/contact/drift.h"
#include "solver/kernels/contact/nodal.h"
#include "solver/kernels/contact/sums.h"

typedef struct {
    double nodes[MAX_SIDE_NODES];
} FaceWeights;

typedef struct {
    SurfaceContact contact;  /* its `start` is where the step before had the surfaces, before they were pushed */
    KinematicContact bodies; /* by row of `copies` */
    TimeStep step;
    bool looks;           /* whether to pair anew */
    bool records;         /* the open points too, for the gaps in the results */
    int64_t stride;       /* as in Pairing */
    FaceWeights *weights; /* by face of the bodies */
    double *mobilities;   /* W / m, by node of the bodies */
    FaceField *slips;     /* by slave: the way back to where it sticks */
    uint8_t *idle_steps;  /* by row of `copies`: for how many it has had no points, up to 2 */
} Impulses;

/* By surface node, once the obstacles are placed. */
PORTABLE void follow_surface(Impulses of, int64_t index)
{
    const SurfaceContact *contact = &of.contact;
    const SurfaceMotion motion = {of.contact, of.bodies.single, of.bodies.displacement};
    for (int i = 0; i < 3; i++)
        contact->start.displacement[3 * index + i] = contact->now.displacement[3 * index + i];
    gather_surface_motion(motion, index);
    if (of.looks)
        flag_node_drift(contact, index);
}

/* Strided, by point. */
PORTABLE void find_overclosures(Impulses of, int64_t index)
{
    const SurfaceContact *contact = &of.contact;
    for (int64_t p = index, count = contact_point_count(contact); p < count; p += of.stride) {
        const ContactPoint *point = &contact->points[p];
        double motion[3];
        relative_motion(contact, point, &contact->now, motion);
        const double gap = point_gap(contact, point, motion);
        if (of.looks && point->area > 0)
            flag_point_drift(contact, point, gap, motion);
        of.contact.overclosures[p] = point->area > 0 && gap < 0 ? -gap : 0;
    }
}

/* By surface node, and by obstacle. The pairing comes next. */
PORTABLE void move_pairing(Impulses of, int64_t index)
{
    const SurfaceContact *contact = &of.contact;
    if (!contact->flags->is_due)
        return;
    for (int i = 0; i < 3; i++)
        contact->paired.displacement[3 * index + i] = contact->now.displacement[3 * index + i];
    if (index < contact->surfaces.obstacle_count)
        contact->paired.placements[index] = contact->now.placements[index];
}

/* Strided, by point and by slave. */
PORTABLE void adopt_pairing(Impulses of, int64_t index)
{
    const FaceField none = {{{0}}};
    if (!of.contact.flags->is_due)
        return;
    for (int64_t slave = index; slave < of.contact.surfaces.slave_count; slave += of.stride)
        if (!face_has_points(&of.contact, (int32_t)slave))
            of.slips[slave] = none;
    of.looks = false;
    find_overclosures(of, index);
}

/* Here and below, `most` is 3 for surfaces of linear triangles, which have few points and need far fewer registers. */
PORTABLE int team_size_for(int most)
{
    return most == 3 ? MIN(8, WARP_LANES) : WARP_LANES;
}

/* Goes through a strided index's share of the busy faces. Whole warps stay together. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares the lane
#define FOR_BUSY_LANES(lane, of, size, index)                                                             \
    for (int64_t lane = (index); lane - lane % WARP_LANES < (int64_t) * (of).contact.busy_count * (size); \
         lane += (of).stride)
// NOLINTEND(bugprone-macro-parentheses)

PORTABLE FaceTeam busy_team(const SurfaceContact *of, int size, int64_t lane)
{
    return face_team(of, lane / size < *of->busy_count ? of->busy_faces[lane / size] : NO_FACE, size, lane);
}

PORTABLE void weigh_faces(const Impulses *of, int most, int64_t index)
{
    const SurfaceContact *contact = &of->contact;
    const int size = team_size_for(most);
    if (!index) {
        contact->flags->is_due = 0;
        contact->flags->is_halted = contact->flags->too_fast || contact->flags->too_deep;
    }
    FOR_BUSY_LANES (lane, *of, size, index) {
        const FaceTeam team = busy_team(contact, size, lane);
        FaceWeights weights = {{0}};
        FOR_TEAM_POINTS (place, team) {
            const int32_t p = face_point_at(contact, team.face, place);
            const ContactPoint *point = &contact->points[p];
            const double area = contact->overclosures[p] > 0 ? point->area : 0;
            double values[MAX_SIDE_NODES];
            face_values(most == 3 ? 3 : contact->surfaces.faces[team.face].node_count,
                        team.face < contact->surfaces.slave_count ? point->on_slave : point->on_master, values);
            UNROLL
            for (int a = 0; a < most; a++)
                weights.nodes[a] += area * fabs(values[a]);
        }
        UNROLL
        for (int a = 0; a < most; a++) {
            const double sum = sum_over_team(weights.nodes[a], size);
            if (team.leads)
                of->weights[team.face].nodes[a] = sum;
        }
    }
}

/* Strided. */
PORTABLE void weigh_contact_faces(Impulses of, int64_t index)
{
    weigh_faces(&of, MAX_SIDE_NODES, index);
}

PORTABLE void weigh_contact_triangles(Impulses of, int64_t index)
{
    weigh_faces(&of, 3, index);
}

/* By row of `copies`. */
PORTABLE void weigh_contact_node(Impulses of, int64_t row)
{
    const Pattern *copies = &of.contact.surfaces.copies;
    const Pattern *faces = &of.contact.surfaces.faces_of_nodes;
    double weight = 0;
    bool is_idle = true;
    for (int32_t e = copies->row_start[row]; e < copies->row_start[row + 1]; e++) {
        const int32_t end = faces->row_start[copies->columns[e] + 1];
        UNROLL_BY_3
        for (int32_t k = faces->row_start[copies->columns[e]]; k < end; k++) {
            const int32_t face = faces->columns[k] / MAX_SIDE_NODES;
            const bool is_busy = face_has_points(&of.contact, face);
            weight += is_busy ? of.weights[face].nodes[faces->columns[k] % MAX_SIDE_NODES] : 0;
            is_idle &= !is_busy;
        }
    }
    of.idle_steps[row] = (uint8_t)(is_idle ? MIN(of.idle_steps[row] + 1, 2) : 0);
    for (int32_t e = copies->row_start[row]; e < copies->row_start[row + 1] && !is_idle; e++)
        of.mobilities[copies->columns[e]] = weight / of.bodies.contacts.nodes[row].mass;
}

/* Along the normal, and across it. */
PORTABLE void add_face_compliance(const Impulses *of, int32_t index, const double at[2], const double normal[3],
                                  double compliances[2])
{
    double values[MAX_SIDE_NODES];
    if (!is_body_face(&of->contact.surfaces, index))
        return;
    const SurfaceFace *face = &of->contact.surfaces.faces[index];
    face_values(face->node_count, at, values);
    UNROLL
    for (int a = 0; a < MAX_SIDE_NODES; a++) {
        if (a >= face->node_count)
            continue;
        const int held = of->contact.held[face->nodes[a]];
        const double own = of->step.duration * of->step.kick * fabs(values[a]) * of->mobilities[face->nodes[a]];
        double square = 0;
        for (int i = 0; i < 3; i++)
            square += held >> i & 1 ? 0 : normal[i] * normal[i];
        compliances[0] += held ? own * sqrt(square) : own;
        compliances[1] += own;
    }
}

/* A linear law is a spring in series. The response's `trial` is the slip that stays elastic. */
BULKY void find_impulse(const Impulses *of, const ContactPoint *point, double overclosure, PointResponse *response)
{
    const SurfaceContact *contact = &of->contact;
    const Interaction *interaction = point_interaction(contact, point);
    const bool is_linear = interaction->law == PRESSURE_LINEAR;
    double compliances[2] = {is_linear ? 1 / interaction->stiffness : 0,
                             interaction->stick_stiffness > 0 ? 1 / interaction->stick_stiffness : 0};
    double motion[3];
    double trial[3] = {0, 0, 0};
    double pressure = 0;
    double share = 0;
    relative_motion(contact, point, &contact->now, motion);
    if (overclosure > 0) {
        add_face_compliance(of, point->slave, point->on_slave, point->normal, compliances);
        add_face_compliance(of, point->master, point->on_master, point->normal, compliances);
        find_trial(contact, point, of->slips[point->slave].corners, 1, motion, trial);
    }
    const bool is_closed = overclosure > 0 && compliances[0] > 0 && compliances[1] > 0;
    if (is_closed) {
        pressure = overclosure / compliances[0];
        share = share_within(trial, interaction->friction * pressure * compliances[1]);
    }
    const double gap = !is_closed  ? point_gap(contact, point, motion)
                       : is_linear ? -pressure / interaction->stiffness
                                   : 0; /* once pushed */
    double force[3];
    for (int i = 0; i < 3; i++)
        force[i] = is_closed ? point->area * (pressure * point->normal[i] + share * trial[i] / compliances[1]) : 0;
    if (overclosure > 0.9 * point->depth)
        raise_to(&contact->flags->too_deep, contact->surfaces.faces[point->slave].pair + 1);
    response->gap = gap;
    response->pressure = pressure;
    response->slip = (1 - share) * sqrt(double_dot(trial, trial));
    for (int i = 0; i < 3; i++) {
        response->force[i] = force[i];
        response->trial[i] = share * trial[i];
    }
}

/* Strided, by point. */
PORTABLE void find_impulses(Impulses of, int64_t index)
{
    const SurfaceContact *contact = &of.contact;
    for (int64_t p = index, count = contact_point_count(contact); p < count; p += of.stride)
        if (of.contact.overclosures[p] > 0 || of.records)
            find_impulse(&of, &contact->points[p], of.contact.overclosures[p], &contact->responses[p]);
}

PORTABLE void sum_faces(const Impulses *of, int most, int64_t index)
{
    const SurfaceContact *contact = &of->contact;
    const int size = team_size_for(most);
    FOR_BUSY_LANES (lane, *of, size, index) {
        FaceTeam team = busy_team(contact, size, lane);
        sum_over_face(contact, team, most, of->records ? 0 : contact->overclosures);
        if (team.face >= contact->surfaces.slave_count)
            team = face_team(contact, NO_FACE, size, lane);
        FaceFit fit = {{{0}}};
        FOR_TEAM_POINTS (p, team)
            if (contact->overclosures[p] > 0)
                fit_add(contact, &contact->points[p], 1, contact->responses[p].trial, face_corner_count(most), &fit);
        fit_solve(&fit, team, face_corner_count(most), of->slips[MAX(team.face, 0)].corners);
    }
}

/* Strided. They keep the elastic slips too. */
PORTABLE void sum_face_impulses(Impulses of, int64_t index)
{
    sum_faces(&of, MAX_SIDE_NODES, index);
}

PORTABLE void sum_triangle_impulses(Impulses of, int64_t index)
{
    sum_faces(&of, 3, index);
}

PORTABLE void push_contact_node(const Impulses *of, int64_t row)
{
    const KinematicContact *bodies = &of->bodies;
    const Surfaces *surfaces = &of->contact.surfaces;
    const ContactNode *node = &bodies->contacts.nodes[row];
    const int64_t first = 3 * (int64_t)node->node;
    double force[3];
    SteppedNode moved;
    record_contact(&of->contact, row, true, force);
    for (int32_t e = surfaces->copies.row_start[row]; e < surfaces->copies.row_start[row + 1]; e++) {
        const int32_t copy = surfaces->copies.columns[e];
        const int32_t obstacle = surfaces->pairs[surfaces->nodes[copy].pair].obstacle;
        for (int i = 0; i < 3 && obstacle != NO_OBSTACLE; i++)
            bodies->contacts.forces[3 * (row * surfaces->obstacle_count + obstacle) + i] =
                of->contact.node_records[copy].force[i];
    }
    for (int i = 0; i < 3; i++) {
        if (force[i] == 0 || node->constrained >> i & 1)
            continue;
        const double gained = of->step.kick * force[i] / node->mass;
        moved.velocity_before[i] = bodies->velocities_before[3 * row + i];
        moved.velocity[i] = load_real(bodies->velocity, bodies->single, first + i) + gained;
        store_real(bodies->velocity, bodies->single, first + i, moved.velocity[i]);
        store_real(bodies->displacement, bodies->single, first + i,
                   load_real(bodies->displacement, bodies->single, first + i) + of->step.duration * gained);
        add_contact_work(bodies, &of->step, row, i, gained, force[i], &moved);
    }
}

/* By row of `copies`, which are whole warps. A node that has been idle for a step has its records cleared. */
PORTABLE void push_contact_nodes(Impulses of, int64_t row)
{
    if (row < of.bodies.contacts.count && of.idle_steps[row] < 2)
        push_contact_node(&of, row);
    if (row < of.bodies.contacts.count)
        note_contact_velocity(of.bodies, row);
    sum_warp_forces(&of.bodies, &of.step, of.bodies.contacts.forces, row);
}

#endif
