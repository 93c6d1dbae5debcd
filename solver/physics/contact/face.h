/* Faces of 3, 4, 6 or 8 nodes, at any point. Corners come first, and natural coordinates run from 0 to 1. */
#ifndef SOLVER_PHYSICS_CONTACT_FACE_H
#define SOLVER_PHYSICS_CONTACT_FACE_H

#include "base/tensor.h"
#include "mesh/elements/side_table.h"

enum { MAX_FACE_CORNERS = 4 };

PORTABLE int face_corner_count(int node_count)
{
    return node_count > MAX_FACE_CORNERS ? node_count / 2 : node_count;
}

PORTABLE void face_corner(int corner_count, int corner, double at[2])
{
    at[0] = corner == 1 || (corner == 2 && corner_count == 4);
    at[1] = corner >= 2;
}

PORTABLE void face_centre(int corner_count, double at[2])
{
    at[0] = at[1] = corner_count == 3 ? 1.0 / 3 : 0.5;
}

/* Each mid-edge function takes half of itself from the linear functions of its two ends. */
PORTABLE void lower_corners(int node_count, double values[MAX_SIDE_NODES])
{
    if (node_count == 6) {
        values[0] -= (values[3] + values[5]) / 2;
        values[1] -= (values[4] + values[3]) / 2;
        values[2] -= (values[5] + values[4]) / 2;
    } else if (node_count == 8) {
        UNROLL
        for (int a = 0; a < 4; a++)
            values[a] -= (values[4 + a] + values[4 + (a + 3) % 4]) / 2;
    }
}

/* The shape functions. Those past `node_count` mean nothing. */
PORTABLE void face_values(int node_count, const double at[2], double values[MAX_SIDE_NODES])
{
    const double r = at[0];
    const double s = at[1];
    const double t = 1 - r - s;
    const bool is_triangle = node_count % 3 == 0;
    values[0] = is_triangle ? t : (1 - r) * (1 - s);
    values[1] = is_triangle ? r : r * (1 - s);
    values[2] = is_triangle ? s : r * s;
    values[3] = is_triangle ? 4 * t * r : (1 - r) * s;
    values[4] = is_triangle ? 4 * r * s : 4 * r * (1 - r) * (1 - s);
    values[5] = is_triangle ? 4 * s * t : 4 * s * (1 - s) * r;
    values[6] = 4 * r * (1 - r) * s;
    values[7] = 4 * s * (1 - s) * (1 - r);
    lower_corners(node_count, values);
}

typedef struct {
    int node_count;
    double positions[MAX_SIDE_NODES][3];
} FaceShape;

typedef struct {
    double position[3], tangents[2][3];
} FacePoint;

/* With the count of its corners for `node_count`, it is taken to have straight edges. Along either coordinate the
 * shape functions are at most quadratic, so central differences give their slopes exactly. */
BULKY FacePoint face_point(const FaceShape *shape, int node_count, const double at[2])
{
    FacePoint point = {{0, 0, 0}, {{0, 0, 0}, {0, 0, 0}}};
    if (node_count == 3) {
        for (int i = 0; i < 3; i++) {
            point.tangents[0][i] = shape->positions[1][i] - shape->positions[0][i];
            point.tangents[1][i] = shape->positions[2][i] - shape->positions[0][i];
            point.position[i] = shape->positions[0][i] + at[0] * point.tangents[0][i] + at[1] * point.tangents[1][i];
        }
        return point;
    }
    const double around[4][2] = {
        {at[0] + 0.5, at[1]}, {at[0] - 0.5, at[1]}, {at[0], at[1] + 0.5}, {at[0], at[1] - 0.5}};
    double values[5][MAX_SIDE_NODES];
    face_values(node_count, at, values[4]);
    UNROLL
    for (int k = 0; k < 4; k++)
        face_values(node_count, around[k], values[k]);
    UNROLL
    for (int a = 0; a < MAX_SIDE_NODES; a++)
        for (int i = 0; i < 3 && a < node_count; i++) {
            const double arm = shape->positions[a][i] - shape->positions[0][i];
            point.position[i] += values[4][a] * arm;
            point.tangents[0][i] += (values[0][a] - values[1][a]) * arm;
            point.tangents[1][i] += (values[2][a] - values[3][a]) * arm;
        }
    for (int i = 0; i < 3; i++)
        point.position[i] += shape->positions[0][i];
    return point;
}

/* The outward unit normal. Returns the area for a unit area of the natural coordinates. */
PORTABLE double face_point_normal(const FacePoint *point, double normal[3])
{
    vector_cross(point->tangents[0], point->tangents[1], normal);
    return vector_normalize(normal);
}

/* Two directions in a face at its centre, and its normal. They turn with it. */
typedef struct VECTOR_ALIGNED {
    double origin[3], axes[3][3];
} FaceFrame;

PORTABLE FaceFrame face_frame(const FaceShape *shape)
{
    FaceFrame frame;
    double at[2];
    face_centre(face_corner_count(shape->node_count), at);
    const FacePoint centre = face_point(shape, face_corner_count(shape->node_count), at);
    for (int i = 0; i < 3; i++) {
        frame.origin[i] = centre.position[i];
        frame.axes[0][i] = centre.tangents[0][i];
    }
    face_point_normal(&centre, frame.axes[2]);
    vector_normalize(frame.axes[0]);
    vector_cross(frame.axes[2], frame.axes[0], frame.axes[1]);
    return frame;
}

PORTABLE void face_move_into(const FaceFrame *frame, FaceShape *shape)
{
    UNROLL
    for (int a = 0; a < MAX_SIDE_NODES; a++) {
        double arm[3];
        if (a >= shape->node_count)
            continue;
        for (int i = 0; i < 3; i++)
            arm[i] = shape->positions[a][i] - frame->origin[i];
        for (int i = 0; i < 3; i++)
            shape->positions[a][i] = double_dot(frame->axes[i], arm);
    }
}

/* The point of a face that has the first two coordinates of a target, by Newton's method from `at`. */
BULKY FacePoint face_point_over(const FaceShape *shape, int node_count, const double target[2], double at[2])
{
    enum { MOST_STEPS = 8 };
    FacePoint point = face_point(shape, node_count, at);
    for (int step = 0; step < (node_count == 3 ? 1 : MOST_STEPS); step++) {
        const double(*t)[3] = point.tangents;
        const double miss[2] = {target[0] - point.position[0], target[1] - point.position[1]};
        const double determinant = t[0][0] * t[1][1] - t[0][1] * t[1][0];
        const double move[2] = {(miss[0] * t[1][1] - miss[1] * t[1][0]) / determinant,
                                (miss[1] * t[0][0] - miss[0] * t[0][1]) / determinant};
        if (!(fabs(move[0]) + fabs(move[1]) > 1e-13))
            break;
        for (int k = 0; k < 2; k++)
            at[k] = fmin(fmax(at[k] + move[k], -0.5), 1.5);
        point = face_point(shape, node_count, at);
    }
    return point;
}

#endif
