/* Finds the points of contact in the `paired` configuration. After the kernels of candidates.h come these, in the order
 * that they stand in. Nothing depends on the order of the threads, and nothing needs the host. */
#ifndef SOLVER_KERNELS_CONTACT_PAIRING_H
#define SOLVER_KERNELS_CONTACT_PAIRING_H

#include "solver/kernels/contact/points.h"

PORTABLE void count_points_of_face(const Pairing *of, int32_t face, int32_t count)
{
    add_to_counter(&of->counts[face], count);
    add_to_counter(&of->chunks[face / SCAN_CHUNK], count);
}

/* Strided, by candidate. */
PORTABLE void clip_candidates(Pairing of, int64_t index)
{
    const SurfaceContact *contact = &of.contact;
    if (!contact->flags->is_due || contact->flags->needed_candidates > of.candidate_capacity)
        return;
    for (int64_t c = index, total = *of.candidate_count; c < total; c += of.stride) {
        Candidate *candidate = &of.candidates[c];
        const int32_t slave = candidate->slave;
        const int32_t master = candidate->master = of.masters[c];
        const int32_t count =
            is_smooth_master(master) ? count_smooth_points(contact, slave) : clip_faces(contact, candidate);
        candidate->point_count = count;
        if (count)
            count_points_of_face(&of, slave, count);
        if (count && master != NO_FACE)
            count_points_of_face(&of, master, count);
    }
}

/* The count of the points of the faces before `end`. A whole warp calls it, with ends in one chunk. */
PORTABLE int32_t count_points_before(const Pairing *of, int32_t end, int lane)
{
    int32_t count = 0;
    for (int32_t chunk = lane; chunk < end / SCAN_CHUNK; chunk += WARP_LANES)
        count += of->chunks[chunk];
    count = sum_over_team(count, WARP_LANES);
    for (int32_t face = end - end % SCAN_CHUNK; face < MIN(end, of->contact.surfaces.face_count); face++)
        count += of->counts[face];
    return count;
}

/* WARP_LANES indices share a chunk. If the points do not fit there are none, and the host learns of it from the flags.
 */
PORTABLE void start_points(Pairing of, int64_t index)
{
    enum { SHARE = SCAN_CHUNK / WARP_LANES };
    const SurfaceContact *contact = &of.contact;
    const int32_t first = (int32_t)index * SHARE;
    if (!contact->flags->is_due)
        return;
    const int32_t needed = count_points_before(&of, contact->surfaces.slave_count, (int)(index % WARP_LANES));
    const bool fits = needed <= contact->capacity;
    int32_t start = count_points_before(&of, first, (int)(index % WARP_LANES));
    if (!index) {
        raise_to(&contact->flags->needed_points, needed);
        *of.candidate_count = 0;
    }
    for (int32_t face = first; face < MIN(first + SHARE, contact->surfaces.face_count); face++) {
        const int32_t count = fits ? of.counts[face] : 0;
        start += count;
        contact->starts[face + 1] = fits ? start : 0;
        if (count && face < contact->surfaces.body_face_count)
            contact->busy_faces[add_to_counter(contact->busy_count, 1)] = face;
    }
}

/* By slave. */
PORTABLE void list_origins(Pairing of, int64_t slave)
{
    if (!of.contact.flags->is_due || !face_has_points(&of.contact, (int32_t)slave))
        return;
    const CandidateRange range = of.ranges[slave];
    PointOrigin *origin = of.origins + of.contact.starts[slave];
    for (int32_t c = range.first; c < range.end; c++)
        for (int32_t q = 0, count = of.candidates[c].point_count; q < count; q++, origin++) {
            origin->candidate = c;
            origin->index = q;
        }
}

/* Strided, by point. Each master's count falls again, and hands out its places. */
PORTABLE void make_points(Pairing of, int64_t index)
{
    const SurfaceContact *contact = &of.contact;
    if (!contact->flags->is_due)
        return;
    for (int64_t p = index, total = contact_point_count(contact); p < total; p += of.stride) {
        const PointOrigin origin = of.origins[p];
        const Candidate *candidate = &of.candidates[origin.candidate];
        const int32_t master = candidate->master;
        const bool is_placed = is_body_face(&contact->surfaces, master);
        const int64_t place =
            is_placed ? contact->starts[master] - total + add_to_counter(&of.counts[master], -1) - 1 : 0;
        const ContactPoint point = is_smooth_master(master) ? make_smooth_point(contact, candidate->slave, origin.index)
                                                            : make_face_point(contact, candidate, origin.index);
        if (contact->is_explicit) {
            double motion[3];
            relative_motion(contact, &point, &contact->paired, motion);
            contact->overclosures[p] = point_overclosure(contact, &point, motion);
        }
        contact->points[p] = point;
        if (is_placed)
            contact->places[place] = (int32_t)p;
    }
}

/* Batcher's merge exchange (Knuth, volume 3, algorithm 5.2.2 M), by a whole warp. */
PORTABLE void sort_in_warp(int32_t *values, int32_t count, int lane)
{
    int32_t top = 1;
    while (2 * top < count)
        top *= 2;
    for (int32_t bit = top; bit > 0; bit /= 2)
        for (int32_t span = 2 * top; span > bit; span /= 2) {
            const int32_t distance = span == 2 * top ? bit : span - bit;
            for (int32_t k = lane; k < count - distance; k += WARP_LANES) {
                if ((k & bit) != (span == 2 * top ? 0 : bit))
                    continue;
                const int32_t low = values[k];
                const int32_t high = values[k + distance];
                values[k] = MIN(low, high);
                values[k + distance] = MAX(low, high);
            }
            await_warp();
        }
}

/* Strided, with WARP_LANES indices for each busy face. */
PORTABLE void sort_places(Pairing of, int64_t index)
{
    const SurfaceContact *contact = &of.contact;
    if (!contact->flags->is_due)
        return;
    for (int64_t k = index / WARP_LANES; k < *contact->busy_count; k += of.stride / WARP_LANES) {
        const int32_t face = contact->busy_faces[k];
        if (face >= contact->surfaces.slave_count)
            sort_in_warp(contact->places + (contact->starts[face] - contact_point_count(contact)),
                         contact->starts[face + 1] - contact->starts[face], (int)(index % WARP_LANES));
    }
}

#endif
