/* The first half of a pairing: which masters may lie over each slave, by the tree of their boxes. */
#ifndef SOLVER_KERNELS_CONTACT_CANDIDATES_H
#define SOLVER_KERNELS_CONTACT_CANDIDATES_H

#include "solver/kernels/contact/surfaces.h"

/* A slave and a master, or a smooth obstacle, that may meet. */
typedef struct {
    int32_t slave, master;
    int32_t point_count, degree; /* the latter of its quadrature */
    ContactSegment segment;
} Candidate;

typedef struct {
    int32_t first, end;
} CandidateRange;

typedef struct {
    int32_t candidate, index;
} PointOrigin;

typedef struct {
    SurfaceContact contact;
    const int32_t *level; /* the forks to fit */
    int64_t stride;       /* the count of indices, where only the back end knows that of the work */
    int32_t candidate_capacity;
    Candidate *candidates; /* those of one slave lie together, in the order of the tree */
    int32_t *masters;      /* theirs, as the search lists them */
    int32_t *candidate_count;
    CandidateRange *ranges;   /* by slave */
    int32_t *counts, *chunks; /* of points: by face, and by SCAN_CHUNK faces */
    PointOrigin *origins;
} Pairing;

PORTABLE FaceShape surface_shape(const SurfaceContact *of, const SurfaceFace *face, const double *displacement)
{
    const int node_count = face_node_count(face);
    FaceShape shape;
    shape.node_count = node_count;
    UNROLL
    for (int a = 0; a < MAX_SIDE_NODES; a++)
        for (int i = 0; i < 3 && a < node_count; i++)
            shape.positions[a][i] = of->surfaces.nodes[face->nodes[a]].coords[i] +
                                    (displacement ? displacement[3 * (int64_t)face->nodes[a] + i] : 0);
    return shape;
}

PORTABLE Extent empty_extent(void)
{
    const Extent extent = {{1e300, 1e300, 1e300}, {-1e300, -1e300, -1e300}};
    return extent;
}

PORTABLE Extent shape_extent(const FaceShape *shape)
{
    Extent extent = empty_extent();
    UNROLL
    for (int a = 0; a < MAX_SIDE_NODES; a++)
        for (int i = 0; i < 3 && a < shape->node_count; i++) {
            extent.low[i] = MIN(extent.low[i], shape->positions[a][i]);
            extent.high[i] = MAX(extent.high[i], shape->positions[a][i]);
        }
    return extent;
}

/* BRANCHES indices share a fork. */
PORTABLE void fit_branch(Pairing of, int64_t index)
{
    const SurfaceContact *contact = &of.contact;
    if (!contact->flags->is_due)
        return;
    const int64_t fork = of.level[index / BRANCHES];
    const int32_t branch = contact->surfaces.forks[fork].branches[index % BRANCHES];
    Extent extent = empty_extent();
    if (branch <= FIRST_LEAF) {
        const FaceShape shape =
            surface_shape(contact, &contact->surfaces.faces[FIRST_LEAF - branch], contact->paired.displacement);
        extent = shape_extent(&shape);
        of.counts[FIRST_LEAF - branch] = 0;
    } else if (branch != NO_ENTRY) {
        UNROLL
        for (int k = 0; k < BRANCHES; k++) {
            const Extent own = contact->extents[BRANCHES * (int64_t)branch + k];
            for (int i = 0; i < 3; i++) {
                extent.low[i] = MIN(extent.low[i], own.low[i]);
                extent.high[i] = MAX(extent.high[i], own.high[i]);
            }
        }
    }
    contact->extents[BRANCHES * fork + index % BRANCHES] = extent;
}

PORTABLE bool extents_meet(const Extent *a, const Extent *b)
{
    bool meet = true;
    UNROLL
    for (int i = 0; i < 3; i++)
        meet &= (a->low[i] <= b->high[i]) & (b->low[i] <= a->high[i]);
    return meet;
}

/* Returns how many masters meet the box, and lists the first `room` of them. */
PORTABLE int32_t search_tree(const SurfaceContact *of, const SurfacePair *pair, const Extent *swept, int32_t room,
                             int32_t *masters)
{
    enum { MOST_LEVELS = 10 }; /* enough for the limit on faces */
    int32_t pending[MOST_LEVELS * BRANCHES];
    int depth = 0;
    int32_t count = 0;
    pending[depth++] = pair->root;
    while (depth) {
        const int64_t next = pending[--depth];
        if (next <= FIRST_LEAF) {
            if (count < room)
                masters[count] = (int32_t)(FIRST_LEAF - next);
            count++;
            continue;
        }
        const TreeFork fork = of->surfaces.forks[next];
        unsigned met = 0;
        UNROLL
        for (int k = 0; k < BRANCHES; k++) {
            const Extent extent = of->extents[BRANCHES * next + k];
            met |= (unsigned)extents_meet(swept, &extent) << k;
        }
        UNROLL
        for (int k = BRANCHES - 1; k >= 0; k--)
            if (met >> k & 1 && fork.branches[k] != NO_ENTRY)
                pending[depth++] = fork.branches[k];
    }
    return count;
}

PORTABLE bool is_near_smooth_obstacle(const SurfaceContact *of, const SurfacePair *pair, const Extent *extent,
                                      const double corner[3])
{
    const Placement *placement = &of->paired.placements[pair->obstacle];
    double position[3] = {corner[0], corner[1], corner[2]};
    obstacle_see_at_rest(&pair->shape, placement->shift, placement->turn, position);
    return !(obstacle_approach(&pair->shape, 0, position).gap >
             pair->reach + sqrt(square_distance(extent->low, extent->high)));
}

/* Where they lie depends on the order of the threads, but no result does. The range is empty if they do not fit. */
PORTABLE CandidateRange reserve_candidates(const Pairing *of, int32_t count)
{
    const int32_t first = count ? add_to_counter(of->candidate_count, count) : 0;
    const int32_t end = first < 0 || first > 0x7fffffff - count ? 0x7fffffff : first + count;
    const CandidateRange range = {first, end <= of->candidate_capacity ? end : first};
    if (count)
        raise_to(&of->contact.flags->needed_candidates, end);
    return range;
}

/* By slave. It also clears what the later kernels count up. */
PORTABLE void find_candidates(Pairing of, int64_t slave)
{
    enum { USUAL_MOST = 48 }; /* more take a second search */
    const SurfaceContact *contact = &of.contact;
    if (!contact->flags->is_due)
        return;
    const SurfaceFace *face = &contact->surfaces.faces[slave];
    const SurfacePair *pair = &contact->surfaces.pairs[face->pair];
    const bool is_smooth = !ONLY_TRIANGLES && pair->root == NO_ENTRY;
    for (int64_t k = slave; k * SCAN_CHUNK < contact->surfaces.face_count; k += contact->surfaces.slave_count)
        of.chunks[k] = 0;
    of.counts[slave] = 0;
    if (!slave)
        *contact->busy_count = 0;
    const FaceShape shape = surface_shape(contact, face, contact->paired.displacement);
    const FaceFrame frame = contact->frames[slave] = face_frame(&shape);
    Extent swept = shape_extent(&shape);
    for (int i = 0; i < 3 && !is_smooth; i++) {
        const double margin = fabs(frame.axes[2][i]) * fmax(pair->reach, face->thickness);
        swept.low[i] -= margin;
        swept.high[i] += margin;
    }
    int32_t masters[USUAL_MOST];
    masters[0] = NO_FACE;
    const int32_t count = contact->interactions[face->pair].is_removed ? 0
                          : is_smooth ? is_near_smooth_obstacle(contact, pair, &swept, shape.positions[0])
                                      : search_tree(contact, pair, &swept, USUAL_MOST, masters);
    const CandidateRange range = of.ranges[slave] = reserve_candidates(&of, count);
    for (int32_t k = 0; k < range.end - range.first; k++) {
        of.candidates[range.first + k].slave = (int32_t)slave;
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the range is no longer than the count
        of.masters[range.first + k] = masters[MIN(k, USUAL_MOST - 1)];
    }
    if (range.end - range.first > USUAL_MOST)
        search_tree(contact, pair, &swept, count, of.masters + range.first);
}

#endif
