/* The points of one candidate: how many it has, and each of them. */
#ifndef SOLVER_KERNELS_CONTACT_POINTS_H
#define SOLVER_KERNELS_CONTACT_POINTS_H

#include "solver/kernels/contact/candidates.h"
#include "solver/kernels/contact/drift.h"

PORTABLE double face_mobility(const SurfaceContact *of, int32_t index, const double at[2], const double normal[3])
{
    double values[MAX_SIDE_NODES];
    double mobility = 0;
    if (!is_body_face(&of->surfaces, index))
        return 0;
    const SurfaceFace *face = &of->surfaces.faces[index];
    face_values(face_node_count(face), at, values);
    UNROLL
    for (int a = 0; a < MAX_SIDE_NODES; a++)
        for (int i = 0; i < 3 && a < face_node_count(face); i++)
            mobility += of->held[face->nodes[a]] >> i & 1 ? 0 : values[a] * values[a] * normal[i] * normal[i];
    return mobility;
}

/* Hard contact leaves a point alone where constraints set its gap. */
BULKY void finish_point(const SurfaceContact *of, double gap, ContactPoint *point)
{
    double motion[3];
    relative_motion(of, point, &of->paired, motion);
    point->offset = gap - double_dot(point->normal, motion);
    const double mobility = face_mobility(of, point->slave, point->on_slave, point->normal) +
                            face_mobility(of, point->master, point->on_master, point->normal);
    if (point_interaction(of, point)->law == PRESSURE_HARD && mobility <= 1e-2)
        point->area = point->true_area = 0;
}

PORTABLE int32_t count_smooth_points(const SurfaceContact *of, int32_t slave)
{
    const SurfaceFace *face = &of->surfaces.faces[slave];
    const Obstacle *obstacle = &of->surfaces.pairs[face->pair].shape;
    return lobatto_point_count(face->node_count) +
           (obstacle_is_small(obstacle, face->size) ? nearest_point_count(obstacle, face->node_count) : 0);
}

/* Its area is that at rest, so that a multiplier keeps its force from one pairing to the next. */
BULKY ContactPoint make_smooth_point(const SurfaceContact *of, int32_t slave, int q)
{
    const SurfaceFace *face = &of->surfaces.faces[slave];
    const SurfacePair *pair = &of->surfaces.pairs[face->pair];
    const Obstacle *obstacle = &pair->shape;
    const Placement *placement = &of->paired.placements[pair->obstacle];
    const int fixed = lobatto_point_count(face->node_count);
    const FaceShape at_rest = surface_shape(of, face, 0);
    FaceShape shape = surface_shape(of, face, of->paired.displacement);
    for (int a = 0; a < shape.node_count; a++)
        obstacle_see_at_rest(obstacle, placement->shift, placement->turn, shape.positions[a]);
    ContactPoint point;
    double normal[3];
    const double weight = q < fixed ? lobatto_point(face->node_count, q, point.on_slave)
                                    : nearest_point(obstacle, &shape, q - fixed, point.on_slave);
    const FacePoint resting = face_point(&at_rest, face->node_count, point.on_slave);
    const FacePoint own = face_point(&shape, face->node_count, point.on_slave);
    const Approach near = obstacle_approach(obstacle, 0, own.position);
    point.slave = slave;
    point.master = NO_FACE;
    const double rest_area = weight * face_point_normal(&resting, normal);
    const double area = weight * face_point_normal(&own, normal);
    /* A face that only borders on the obstacle carries nothing. A node of linear faces is one point anyway. */
    const double facing = fmin(fmax(-2 * double_dot(normal, near.normal), 0), 1);
    point.area = of->is_nodal ? rest_area : facing * rest_area;
    point.true_area = q < fixed ? facing * area : 0;
    point.penalty = 1 / face->compliance;
    point.depth = obstacle->shape == OBSTACLE_PLANE ? 1e150 : obstacle->radius;
    point.curvature = of->is_nodal ? near.curvature : 0;
    for (int64_t i = 0; i < 3; i++) {
        point.on_master[i] = own.position[i] - near.gap * near.normal[i];
        point.normal[i] = near.normal[i] + double_dot(placement->turn + 3 * i, near.normal);
    }
    finish_point(of, near.gap, &point);
    return point;
}

/* The far sides of two thin bodies face each other too, but no nearer than the thickness of both. */
PORTABLE double pairing_depth(const SurfacePair *pair, const SurfaceFace *slave, const SurfaceFace *master)
{
    const double share = pair->obstacle != NO_OBSTACLE ? 0.9 : pair->is_self ? 0.2 : 0.45;
    return share * (slave->thickness + master->thickness);
}

PORTABLE bool faces_share_a_node(const Surfaces *surfaces, const SurfaceFace *slave, const SurfaceFace *master)
{
    bool shares = false;
    for (int a = 0; a < face_corner_count(face_node_count(slave)); a++)
        for (int b = 0; b < face_corner_count(face_node_count(master)); b++)
            shares |= surfaces->nodes[slave->nodes[a]].node == surfaces->nodes[master->nodes[b]].node;
    return shares;
}

PORTABLE FaceShape shape_in_frame(const SurfaceContact *of, int32_t face, const FaceFrame *frame)
{
    FaceShape shape = surface_shape(of, &of->surfaces.faces[face], of->paired.displacement);
    face_move_into(frame, &shape);
    return shape;
}

/* Gives it its segment, and returns the count of its points. */
PORTABLE int32_t clip_faces(const SurfaceContact *of, Candidate *candidate)
{
    const SurfaceFace *own = &of->surfaces.faces[candidate->slave];
    const SurfaceFace *other = &of->surfaces.faces[candidate->master];
    const SurfacePair *pair = &of->surfaces.pairs[own->pair];
    const FaceFrame frame = of->frames[candidate->slave];
    const bool is_rigid = pair->obstacle != NO_OBSTACLE;
    const int most_nodes = MAX(face_node_count(own), face_node_count(other));
    const bool is_linear = most_nodes <= (of->is_explicit || is_rigid ? 4 : 3);
    const FaceShape slave = shape_in_frame(of, candidate->slave, &frame);
    const FaceShape master = shape_in_frame(of, candidate->master, &frame);
    if (!is_rigid && faces_share_a_node(&of->surfaces, own, other))
        return 0;
    ContactSegment segment;
    segment_find(&slave, &master, -pairing_depth(pair, own, other), pair->reach, &segment);
    if (!segment.count)
        return 0;
    const bool is_lumped =
        of->is_explicit && most_nodes == 3 && segment_lump(&segment, &slave, 3 * MOST_TRAVEL * pair->reach);
    candidate->degree = is_lumped ? 1 : is_linear ? 2 : is_rigid ? 3 : 5;
    candidate->segment.count = segment.count;
    for (int k = 0; k < segment.count; k++)
        for (int i = 0; i < 2; i++)
            candidate->segment.corners[k][i] = segment.corners[k][i];
    const TriangleRule rule = triangle_rule(candidate->degree);
    return segment_point_count(&segment, &rule);
}

/* Self-contact finds every segment from both sides, so each counts half. A tool with small facets presses on a small
 * area, so its penalty is stiffer. */
PORTABLE ContactPoint make_face_point(const SurfaceContact *of, const Candidate *candidate, int q)
{
    const SurfaceFace *own = &of->surfaces.faces[candidate->slave];
    const SurfaceFace *other = &of->surfaces.faces[candidate->master];
    const SurfacePair *pair = &of->surfaces.pairs[own->pair];
    const FaceFrame frame = of->frames[candidate->slave];
    const double depth = pairing_depth(pair, own, other);
    const double fineness = pair->obstacle != NO_OBSTACLE ? fmin(fmax(other->size / own->size, 0.05), 1) : 1;
    const FaceShape slave = shape_in_frame(of, candidate->slave, &frame);
    const FaceShape master = shape_in_frame(of, candidate->master, &frame);
    const TriangleRule rule = triangle_rule(candidate->degree);
    const FacingPoints facing = segment_point(&candidate->segment, &rule, q, &slave, &master);
    const double area = facing.gap < -depth ? 0 : pair->is_self ? facing.area / 2 : facing.area;
    ContactPoint point = {candidate->slave,
                          candidate->master,
                          0,
                          {facing.on_slave[0], facing.on_slave[1]},
                          {facing.on_master[0], facing.on_master[1], 0},
                          {0, 0, 0},
                          area,
                          area,
                          1 / (fineness * (own->compliance + other->compliance)),
                          depth,
                          0};
    for (int k = 0; k < 9; k++)
        point.normal[k % 3] += facing.normal[k / 3] * frame.axes[k / 3][k % 3];
    finish_point(of, facing.gap, &point);
    return point;
}

#endif
