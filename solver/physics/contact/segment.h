/* The part of a slave face that a master face covers, and points to integrate over it (Puso and Laursen, 2004). No
 * edge of either face crosses a segment, so a uniform pressure passes exactly between meshes that do not match.
 * Both faces are in the frame of the slave. */
#ifndef SOLVER_PHYSICS_CONTACT_SEGMENT_H
#define SOLVER_PHYSICS_CONTACT_SEGMENT_H

#include "solver/physics/contact/face.h"

enum { MAX_SEGMENT_CORNERS = 8 };

typedef struct {
    int count;
    double corners[MAX_SEGMENT_CORNERS][2];
    double cosine;       /* 1 where the faces are parallel */
    double least_height; /* of the master over the slave */
} ContactSegment;

/* Twice that of a triangle, and negative if it runs clockwise. */
PORTABLE double plane_area(const double a[2], const double b[2], const double c[2])
{
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

PORTABLE void segment_add_corner(ContactSegment *segment, const double from[2], const double to[2], double share)
{
    if (segment->count == MAX_SEGMENT_CORNERS)
        return;
    for (int i = 0; i < 2; i++)
        segment->corners[segment->count][i] = from[i] + share * (to[i] - from[i]);
    segment->count++;
}

/* Keeps what is left of an edge (Sutherland and Hodgman, 1974). A corner within rounding of the edge is on it, so
 * meshes that match leave no slivers. */
PORTABLE void segment_clip(const ContactSegment *whole, const double from[2], const double to[2], ContactSegment *part)
{
    const double rounding = 1e-10 * ((to[0] - from[0]) * (to[0] - from[0]) + (to[1] - from[1]) * (to[1] - from[1]));
    part->count = 0;
    for (int k = 0; k < whole->count; k++) {
        const double *corner = whole->corners[k];
        const double *next = whole->corners[k + 1 < whole->count ? k + 1 : 0];
        const double sides[2] = {plane_area(from, to, corner), plane_area(from, to, next)};
        if (sides[0] >= -rounding)
            segment_add_corner(part, corner, corner, 0);
        if (fmin(sides[0], sides[1]) < -rounding && fmax(sides[0], sides[1]) > rounding)
            segment_add_corner(part, corner, next, sides[0] / (sides[0] - sides[1]));
    }
}

/* It has no corners unless the master faces the slave, somewhere between these heights above it. */
BULKY void segment_find(const FaceShape *slave, const FaceShape *master, double lowest, double highest,
                        ContactSegment *segment)
{
    const double least_cosine = 0.05;
    const int slave_corners = face_corner_count(slave->node_count);
    const int master_corners = face_corner_count(master->node_count);
    const FaceFrame plane = face_frame(master);
    const double *normal = plane.axes[2];
    ContactSegment spare; /* the polygon changes sides with each edge */
    segment->count = spare.count = 0;
    segment->cosine = -normal[2];
    if (normal[2] > -least_cosine)
        return;
    UNROLL
    for (int a = MAX_FACE_CORNERS - 1; a >= 0; a--)
        if (a < master_corners)
            segment_add_corner(slave_corners % 2 ? &spare : segment, master->positions[a], master->positions[a], 0);
    UNROLL
    for (int a = 0; a < MAX_FACE_CORNERS; a++) {
        const double to[2] = {a + 1 < slave_corners ? slave->positions[a + 1][0] : slave->positions[0][0],
                              a + 1 < slave_corners ? slave->positions[a + 1][1] : slave->positions[0][1]};
        const bool is_first = (slave_corners - a) % 2 == 0;
        if (a < slave_corners)
            segment_clip(is_first ? segment : &spare, slave->positions[a], to, is_first ? &spare : segment);
    }
    double least = 1e300;
    double most = -1e300;
    for (int k = 0; k < segment->count; k++) {
        const double arm[2] = {segment->corners[k][0] - plane.origin[0], segment->corners[k][1] - plane.origin[1]};
        const double height = plane.origin[2] - (normal[0] * arm[0] + normal[1] * arm[1]) / normal[2];
        least = fmin(least, height);
        most = fmax(most, height);
    }
    segment->least_height = least;
    segment->count = least <= highest && most >= lowest && segment->count >= 3 ? segment->count : 0;
}

/* Between linear triangles centroids alone pass a uniform pressure. Returns whether they serve: where the faces are
 * further apart than `far`, or so nearly parallel that no tip is missed. The segment becomes one triangle of the same
 * area and centroid, unless it is so much of the slave that this needs three points or more to keep it from rocking. */
PORTABLE bool segment_lump(ContactSegment *segment, const FaceShape *slave, double far)
{
    const double least_cosine = 0.985;
    double area = 0;
    double moments[2] = {0, 0};
    for (int k = 2; k < segment->count; k++) {
        const double part = plane_area(segment->corners[0], segment->corners[k - 1], segment->corners[k]);
        area += part;
        for (int i = 0; i < 2; i++)
            moments[i] += part * (segment->corners[0][i] + segment->corners[k - 1][i] + segment->corners[k][i]) / 3;
    }
    const bool is_near = segment->least_height < far;
    if (!(area > 0) || (is_near && segment->cosine < least_cosine))
        return false;
    if (is_near && area > 0.45 * plane_area(slave->positions[0], slave->positions[1], slave->positions[2]))
        return segment->count >= 5;
    segment->count = 3;
    for (int k = 0; k < 6; k++)
        segment->corners[k / 2][k % 2] = moments[k % 2] / area + sqrt(area) * ((k / 2 == k % 2 + 1) - 1.0 / 3);
    return true;
}

/* A rule on a triangle: the centre, and sets of three points with the area coordinates (a, a, 1 - 2 a). */
typedef struct {
    int count;
    double centre_weight, places[2], weights[2];
} TriangleRule;

/* Rules with points at the corners notice a sharp tip or edge at once; they are of degree 2 and 3. That of
 * degree 5 is Radon's. */
PORTABLE TriangleRule triangle_rule(int degree)
{
    const TriangleRule first = {1, 1, {0, 0}, {0, 0}};
    const TriangleRule second = {4, 0.75, {0, 0}, {1.0 / 12, 0}};
    const TriangleRule third = {7, 0.45, {0, 0.5}, {0.05, 2.0 / 15}};
    const TriangleRule fifth = {
        7, 0.225, {0.10128650732345634, 0.47014206410511509}, {0.12593918054482715, 0.13239415278850618}};
    return degree == 1 ? first : degree == 2 ? second : degree == 3 ? third : fifth;
}

/* The area coordinates of a point. Returns its weight. */
PORTABLE double triangle_rule_point(const TriangleRule *rule, int q, double shares[3])
{
    const double place = q > 3 ? rule->places[1] : rule->places[0];
    for (int k = 0; k < 3; k++)
        shares[k] = !q ? 1.0 / 3 : k == q % 3 ? 1 - 2 * place : place;
    return !q ? rule->centre_weight : q > 3 ? rule->weights[1] : rule->weights[0];
}

/* The segment is a fan of triangles. */
PORTABLE int segment_point_count(const ContactSegment *segment, const TriangleRule *rule)
{
    return segment->count ? (segment->count - 2) * rule->count : 0;
}

/* Two points that face each other. The normal is the master's, and the gap is along it. */
typedef struct {
    double on_slave[2], on_master[2];
    double normal[3], gap, area;
} FacingPoints;

BULKY FacingPoints segment_point(const ContactSegment *segment, const TriangleRule *rule, int index,
                                 const FaceShape *slave, const FaceShape *master)
{
    const int corners = face_corner_count(slave->node_count);
    const double *fan[3] = {segment->corners[0], segment->corners[index / rule->count + 1],
                            segment->corners[index / rule->count + 2]};
    FacingPoints facing;
    double shares[3];
    double target[2];
    double slave_normal[3];
    const double weight = triangle_rule_point(rule, index % rule->count, shares);
    for (int i = 0; i < 2; i++)
        target[i] = shares[0] * fan[0][i] + shares[1] * fan[1][i] + shares[2] * fan[2][i];
    face_centre(corners, facing.on_slave);
    face_centre(face_corner_count(master->node_count), facing.on_master);
    const FacePoint flat = face_point_over(slave, corners, target, facing.on_slave);
    const FacePoint own = slave->node_count > corners ? face_point(slave, slave->node_count, facing.on_slave) : flat;
    const FacePoint other = face_point_over(master, master->node_count, own.position, facing.on_master);
    const double flat_area = flat.tangents[0][0] * flat.tangents[1][1] - flat.tangents[0][1] * flat.tangents[1][0];
    const double stretch = face_point_normal(&own, slave_normal) / flat_area;
    face_point_normal(&other, facing.normal);
    facing.gap = 0;
    for (int i = 0; i < 3; i++)
        facing.gap += facing.normal[i] * (own.position[i] - other.position[i]);
    const double area = weight * plane_area(fan[0], fan[1], fan[2]) / 2 * stretch;
    facing.area = area > 0 && flat_area > 0 && double_dot(facing.normal, slave_normal) < 0 ? area : 0;
    return facing;
}

#endif
