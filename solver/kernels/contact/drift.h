/* When explicit steps must pair the surfaces anew. The points stay true while the bodies move together, so their motion
 * may be larger than that of one side against the other. */
#ifndef SOLVER_KERNELS_CONTACT_DRIFT_H
#define SOLVER_KERNELS_CONTACT_DRIFT_H

#include "solver/kernels/contact/surfaces.h"

/* As shares of the size of a face. */
#define MOST_TRAVEL 0.1
#define MOST_SLIDING 0.05

/* So that bodies come to rest on exact points and normals. */
enum { MOST_STEPS_UNPAIRED = 64 };

PORTABLE void ask_for_pairing(const SurfaceContact *of)
{
    if (!of->flags->is_halted && !of->flags->is_due)
        raise_to(&of->flags->is_due, 1);
}

/* How far a smooth obstacle has moved since it was paired, at most. */
PORTABLE double obstacle_way(const SurfaceContact *of, const SurfacePair *pair)
{
    const Placement *from = &of->paired.placements[pair->obstacle];
    const Placement *to = &of->now.placements[pair->obstacle];
    double turn = 0;
    for (int64_t i = 0; i < 3; i++)
        turn += square_distance(from->turn + 3 * i, to->turn + 3 * i);
    return sqrt(square_distance(from->shift, to->shift)) + sqrt(turn / 2) * pair->extent;
}

PORTABLE void flag_node_drift(const SurfaceContact *of, int64_t index, const double displacement[3])
{
    const SurfaceNode *node = &of->surfaces.nodes[index];
    const SurfacePair *pair = &of->surfaces.pairs[node->pair];
    const double own = sqrt(square_distance(displacement, of->paired.displacement + 3 * index));
    const double way = fmax(own, !ONLY_TRIANGLES && pair->root == NO_ENTRY ? obstacle_way(of, pair) : 0);
    if (way > MOST_TRAVEL * fmin(node->size, pair->reach))
        ask_for_pairing(of);
    if (way > pair->reach && !of->interactions[node->pair].is_removed)
        raise_to(&of->flags->too_fast, node->pair + 1);
}

/* Whether a corner has moved against the first by more than the face may slide. */
PORTABLE bool face_has_turned(const SurfaceContact *of, const SurfaceFace *face, double clearance)
{
    const double allowed = MOST_SLIDING * face->size + clearance;
    double ways[MAX_FACE_CORNERS][3];
    bool turned = false;
    UNROLL
    for (int a = 0; a < MOST_CORNERS; a++) {
        const int64_t node = face->nodes[a < face_corner_count(face_node_count(face)) ? a : 0];
        for (int i = 0; i < 3; i++)
            ways[a][i] = of->now.displacement[3 * node + i] - of->paired.displacement[3 * node + i];
        turned |= square_distance(ways[a], ways[0]) > allowed * allowed;
    }
    return turned;
}

/* `motion` is the relative one now. An open point has time until it closes. */
PORTABLE void flag_point_drift(const SurfaceContact *of, const ContactPoint *point, double gap, const double motion[3])
{
    const SurfaceFace *slave = &of->surfaces.faces[point->slave];
    const SurfaceFace *master = is_smooth_master(point->master) ? slave : &of->surfaces.faces[point->master];
    const double size = is_body_face(&of->surfaces, point->master) ? fmin(slave->size, master->size) : slave->size;
    const double clearance = fmax(gap, 0);
    double sliding[3];
    if (clearance > 2 * MOST_TRAVEL * size)
        return;
    relative_motion(of, point, &of->paired, sliding);
    for (int i = 0; i < 3; i++)
        sliding[i] -= motion[i];
    const double allowed = MOST_SLIDING * size + clearance;
    const double along = double_dot(sliding, point->normal);
    const int turned = face_has_turned(of, slave, clearance) + face_has_turned(of, master, clearance);
    if (turned || double_dot(sliding, sliding) - along * along > allowed * allowed)
        ask_for_pairing(of);
}

#endif
