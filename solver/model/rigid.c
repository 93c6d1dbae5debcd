#include "solver/model/rigid.h"

#include "base/dense.h"

/* Constraints closer to one line than a millionth of the body's size do not stop it turning. */
static const double least_pivot = 1e-12;

RigidBody rigid_body_of(const LoadStep *load_step, const int32_t *nodes, int32_t count)
{
    const double(*coords)[3] = load_step->model->mesh.coords;
    const Mesh *mesh = &load_step->model->mesh;
    RigidBody body = {.bounds = count == mesh->node_count ? bounds_of(coords, count) : bounds_of(coords + nodes[0], 1)};
    for (int32_t k = 0; k < count && count < mesh->node_count; k++)
        bounds_include(&body.bounds, coords[nodes[k]]);
    for (int32_t k = 0; k < count; k++)
        for (int axis = 0; axis < 3; axis++)
            if (load_step->dirichlet_of[nodes[k]][axis] != UNCONSTRAINED)
                rigid_body_stop(&body, coords[nodes[k]], axis);
    return body;
}

void rigid_modes(const RigidBody *body, const double position[3], int axis, double modes[RIGID_MODES])
{
    const double size = bounds_size(&body->bounds);
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    modes[axis] = 1;
    modes[next] = modes[last] = modes[3 + axis] = 0;
    modes[3 + next] = (position[last] - body->bounds.low[last]) / size;
    modes[3 + last] = -(position[next] - body->bounds.low[next]) / size;
}

void rigid_body_stop(RigidBody *body, const double position[3], int axis)
{
    double modes[RIGID_MODES];
    rigid_modes(body, position, axis, modes);
    for (int k = 0; k < RIGID_MODES * RIGID_MODES; k++)
        body->overlap[k] += modes[k / RIGID_MODES] * modes[k % RIGID_MODES];
}

static void describe_direction(const double vector[3], Error *text)
{
    double unit[3];
    for (int i = 0; i < 3; i++)
        unit[i] = round(100 * vector[i] / sqrt(vector_dot(vector, vector))) / 100 + 0;
    error_append(text, "(%g, %g, %g)", unit[0], unit[1], unit[2]);
}

int rigid_find_motion(double *overlap, int count, Error *motion)
{
    const int size = RIGID_MODES * count;
    double largest = 0;
    for (int k = 0; k < size; k++)
        largest = fmax(largest, overlap[(int64_t)k * (size + 1)]);
    /* The first mode that the earlier ones can make up for at every stopped unknown. */
    const int free_mode = dense_factor(overlap, size, least_pivot * largest);
    if (free_mode < 0)
        return -1;
    const int mode = free_mode % RIGID_MODES;
    double *shares = overlap + (int64_t)free_mode * size; /* the row is no longer needed */
    for (int k = 0; k < free_mode; k++)
        shares[k] = -overlap[(int64_t)k * size + free_mode];
    dense_solve(overlap, size, free_mode, shares);
    double own[RIGID_MODES] = {0};
    for (int k = 0; k <= mode; k++)
        own[k] = k < mode ? shares[free_mode - mode + k] : 1;
    if (mode < 3 && vector_dot(own, own) < 1 + 1e-6) {
        error_format(motion, "move along %c", "xyz"[mode]);
    } else {
        error_format(motion, mode < 3 ? "move along " : "turn about an axis along ");
        describe_direction(mode < 3 ? own : own + 3, motion);
    }
    return free_mode / RIGID_MODES;
}
