/* From the points to their faces, and from those to the nodes. Each sum has one writer and a fixed order. */
#ifndef SOLVER_KERNELS_CONTACT_SUMS_H
#define SOLVER_KERNELS_CONTACT_SUMS_H

#include "solver/kernels/contact/surfaces.h"

PORTABLE const double *point_on(const SurfaceContact *of, const ContactPoint *point, int32_t face)
{
    return face < of->surfaces.slave_count ? point->on_slave : point->on_master;
}

/* Whole warps call it. Points whose `weights` are 0 are left out; those may be NULL. */
PORTABLE void sum_over_face(const SurfaceContact *of, FaceTeam team, const double *weights)
{
    const int node_count = face_node_count(&of->surfaces.faces[MAX(team.face, 0)]);
    const double rounding = 1e-10; /* a point on an edge does not press the node across from it */
    const int corners = face_corner_count(node_count);
    const double sign = team.face < of->surfaces.slave_count ? 1 : -1;
    double forces[MOST_FACE_NODES][3] = {{0}};
    double means[MOST_CORNERS][MEAN_COUNT] = {{0}};
    FOR_TEAM_POINTS (place, team) {
        const int32_t p = face_point_at(of, team.face, place);
        const bool counts = !weights || weights[p] != 0;
        const ContactPoint *point = &of->points[p];
        const PointResponse *response = &of->responses[p];
        const double *at = point_on(of, point, team.face);
        const double terms[3 + MEAN_COUNT] = {response->force[0],
                                              response->force[1],
                                              response->force[2],
                                              point->area,
                                              point->true_area,
                                              point->area * response->pressure,
                                              point->true_area * response->gap,
                                              point->area * response->pressure * response->slip};
        double values[MAX_SIDE_NODES];
        face_values(node_count, at, values);
        UNROLL
        for (int a = 0; a < MOST_FACE_NODES; a++)
            for (int i = 0; i < 3; i++)
                forces[a][i] += sign * values[a] * (counts ? terms[i] : 0);
        face_values(corners, at, values);
        UNROLL
        for (int a = 0; a < MOST_CORNERS; a++)
            for (int k = 0; k < MEAN_COUNT; k++)
                means[a][k] += counts && values[a] > rounding ? values[a] * terms[3 + k] : 0;
    }
    UNROLL
    for (int k = 0; k < MOST_CORNERS * MEAN_COUNT; k++)
        means[k / MEAN_COUNT][k % MEAN_COUNT] = sum_over_team(means[k / MEAN_COUNT][k % MEAN_COUNT], team.size);
    UNROLL
    for (int a = 0; a < MOST_FACE_NODES; a++) {
        NodeSums own;
        for (int i = 0; i < 3; i++)
            own.force[i] = sum_over_team(forces[a][i], team.size);
        for (int k = 0; k < MEAN_COUNT; k++)
            own.means[k] = corners == 3
                               ? means[a % 3][k] + (a < 3 ? 0 : means[(a + 1) % 3][k])
                               : means[a % MOST_CORNERS][k] + (a < MOST_CORNERS ? 0 : means[(a + 1) % MOST_CORNERS][k]);
        if (team.leads && a < node_count)
            of->sums[MAX_SIDE_NODES * (int64_t)team.face + a] = own;
    }
}

/* WARP_LANES indices share a face of a body. */
PORTABLE void sum_contact_face(SurfaceContact of, int64_t index)
{
    const int32_t face = (int32_t)(index / WARP_LANES);
    if (face_has_points(&of, face))
        sum_over_face(&of, face_team(&of, face, WARP_LANES, index), 0);
}

/* A GPU takes a node's faces this many at a time and without a branch, so that their loads overlap. */
enum { FACE_BATCH = WARP_LANES > 1 ? 6 : 1 };

/* Where some of a node's faces are pressed, its true area and its gap are theirs alone, since the others may lie round
 * an edge. */
BULKY void sum_surface_node(const SurfaceContact *of, int32_t node, double force[3], double means[MEAN_COUNT])
{
    const Pattern *faces = &of->surfaces.faces_of_nodes;
    double pressed[2] = {0, 0};
    for (int k = 0; k < MEAN_COUNT; k++)
        means[k] = force[k % 3] = 0;
    for (int32_t first = faces->row_start[node], end = faces->row_start[node + 1]; first < end; first += FACE_BATCH) {
        UNROLL
        for (int b = 0; b < FACE_BATCH; b++) {
            const int32_t entry = faces->columns[MIN(first + b, end - 1)];
            const bool counts = (first + b < end) & face_has_points(of, entry / MAX_SIDE_NODES);
            if (FACE_BATCH == 1 && !counts)
                continue;
            const NodeSums own = of->sums[entry];
            for (int i = 0; i < 3; i++)
                force[i] += counts ? own.force[i] : 0;
            for (int k = 0; k < MEAN_COUNT; k++)
                means[k] += counts ? own.means[k] : 0;
            const bool is_pressed = counts & (own.means[MEAN_PRESSURE] != 0);
            pressed[0] += is_pressed ? own.means[MEAN_TRUE_AREA] : 0;
            pressed[1] += is_pressed ? own.means[MEAN_GAP] : 0;
        }
    }
    if (pressed[0] > 0) {
        means[MEAN_TRUE_AREA] = pressed[0];
        means[MEAN_GAP] = pressed[1];
    }
}

/* Writes the records of one row of `copies`, and adds up their forces. With `commits` the slip is added too. */
PORTABLE void record_contact(const SurfaceContact *of, int64_t row, bool commits, double force[3])
{
    const Pattern *copies = &of->surfaces.copies;
    force[0] = force[1] = force[2] = 0;
    for (int32_t e = copies->row_start[row], end = copies->row_start[row + 1]; e < end; e++) {
        const int32_t node = copies->columns[e];
        NodeRecord *record = &of->node_records[node];
        const double slip = record->slip;
        const double reach = of->surfaces.pairs[of->surfaces.nodes[node].pair].reach;
        double own[3];
        double means[MEAN_COUNT];
        sum_surface_node(of, node, own, means);
        const bool is_paired = means[MEAN_TRUE_AREA] > 0;
        record->mean_pressure = means[MEAN_AREA] > 0 ? means[MEAN_PRESSURE] / means[MEAN_AREA] : 0;
        record->pressure = is_paired ? means[MEAN_PRESSURE] / means[MEAN_TRUE_AREA] : 0;
        record->gap = is_paired ? fmin(means[MEAN_GAP] / means[MEAN_TRUE_AREA], reach) : reach;
        record->slip = slip + (commits && means[MEAN_PRESSURE] > 0 ? means[MEAN_SLIP] / means[MEAN_PRESSURE] : 0);
        for (int i = 0; i < 3; i++)
            force[i] += record->force[i] = own[i];
    }
}

PORTABLE const SurfaceNode *first_copy(const Surfaces *surfaces, int64_t row)
{
    return &surfaces->nodes[surfaces->copies.columns[surfaces->copies.row_start[row]]];
}

typedef struct VECTOR_ALIGNED {
    double corners[MAX_FACE_CORNERS][2];
} FaceField;

/* Points come and go, so a tangential vector is kept as the linear field on their slave that fits it best where they
 * are closed. That keeps its resultant and its moment, and fitting it again changes nothing. */
typedef struct {
    double rows[MAX_FACE_CORNERS][MAX_FACE_CORNERS + 2]; /* the normal equations, with both right-hand sides */
} FaceFit;

PORTABLE void fit_add(const SurfaceContact *of, const ContactPoint *point, double factor, const double vector[3],
                      FaceFit *fit)
{
    const double lumped = 1e-3; /* a share that keeps the fit to a sliver or a single point regular */
    const int corners = face_corner_count(face_node_count(&of->surfaces.faces[point->slave]));
    double values[MAX_SIDE_NODES];
    face_values(corners, point->on_slave, values);
    values[3] *= corners == 4;
    UNROLL
    for (int a = 0; a < MOST_CORNERS; a++) {
        const double weight = point->area * fmax(values[a], 0);
        for (int b = 0; b < MOST_CORNERS; b++)
            fit->rows[a][b] += weight * ((1 - lumped) * values[b] + (a == b ? lumped : 0));
        for (int k = 0; k < 2; k++)
            fit->rows[a][MOST_CORNERS + k] += weight * factor * double_dot(of->frames[point->slave].axes[k], vector);
    }
}

/* Whole warps call it, and those that lead write. */
PORTABLE void fit_solve(FaceFit *fit, FaceTeam team, double field[MAX_FACE_CORNERS][2])
{
    double total = 0;
    UNROLL
    for (int a = 0; a < MOST_CORNERS; a++) {
        for (int b = 0; b < MOST_CORNERS + 2; b++)
            fit->rows[a][b] = sum_over_team(fit->rows[a][b], team.size);
        total += fit->rows[a][a];
    }
    UNROLL
    for (int pivot = 0; pivot < MOST_CORNERS; pivot++) {
        const double inverse = fit->rows[pivot][pivot] > 1e-12 * total ? 1 / fit->rows[pivot][pivot] : 0;
        for (int b = 0; b < MOST_CORNERS + 2; b++)
            fit->rows[pivot][b] *= inverse;
        for (int a = 0; a < MOST_CORNERS; a++) {
            const double factor = a == pivot ? 0 : fit->rows[a][pivot];
            for (int b = 0; b < MOST_CORNERS + 2; b++)
                fit->rows[a][b] -= factor * fit->rows[pivot][b];
        }
    }
    UNROLL
    for (int k = 0; k < 2 * MAX_FACE_CORNERS; k++)
        if (team.leads)
            field[k / 2][k % 2] = fit->rows[k / 2][MOST_CORNERS + k % 2];
}

PORTABLE void fitted_vector(const SurfaceContact *of, const ContactPoint *point,
                            const double field[MAX_FACE_CORNERS][2], double vector[3])
{
    const int corners = face_corner_count(face_node_count(&of->surfaces.faces[point->slave]));
    double values[MAX_SIDE_NODES];
    double along[2] = {0, 0};
    face_values(corners, point->on_slave, values);
    UNROLL
    for (int k = 0; k < 2 * MAX_FACE_CORNERS; k++)
        along[k % 2] += k < 2 * corners ? values[k / 2] * field[k / 2][k % 2] : 0;
    for (int i = 0; i < 3; i++)
        vector[i] = along[0] * of->frames[point->slave].axes[0][i] + along[1] * of->frames[point->slave].axes[1][i];
}

PORTABLE void drop_normal_part(const double normal[3], double vector[3])
{
    const double along = double_dot(normal, vector);
    for (int i = 0; i < 3; i++)
        vector[i] -= along * normal[i];
}

/* The kept field less `stiffness` times the slip. */
PORTABLE void find_trial(const SurfaceContact *of, const ContactPoint *point, const double field[MAX_FACE_CORNERS][2],
                         double stiffness, const double slip[3], double trial[3])
{
    fitted_vector(of, point, field, trial);
    for (int i = 0; i < 3; i++)
        trial[i] -= stiffness * slip[i];
    drop_normal_part(point->normal, trial);
}

typedef struct {
    SurfaceContact contact;
    const uint8_t *are_new; /* by pair */
    double kept_share;      /* of the allowance of the others */
} Allowances;

/* By slave, while `allowance_share` is 0. Returns a new allowance over the thickness. */
PORTABLE double renew_allowance(Allowances of, int64_t slave)
{
    const SurfaceContact *contact = &of.contact;
    const SurfaceFace *face = &contact->surfaces.faces[slave];
    double overlap = 0;
    for (int32_t p = contact->starts[slave]; p < contact->starts[slave + 1] && of.are_new[face->pair]; p++) {
        double motion[3];
        relative_motion(contact, &contact->points[p], &contact->paired, motion);
        overlap =
            contact->points[p].area > 0 ? fmax(overlap, -point_gap(contact, &contact->points[p], motion)) : overlap;
    }
    for (int k = 0; k < 2 * MAX_FACE_CORNERS && contact->is_explicit; k++) /* such steps keep slips instead */
        contact->face_records[slave].tractions[k / 2][k % 2] = 0;
    double *allowance = &contact->face_records[slave].allowance;
    *allowance = of.are_new[face->pair] ? overlap : of.kept_share * *allowance;
    return overlap / face->thickness;
}

#endif
