#include "input/config/obstacles.h"

#include "base/tensor.h"

#include "input/config/keys.h"

static Status check_shape(const Item *entry, ObstacleShape shape, Error *err)
{
    static const char *const names[] = {"normal", "radius", "end"};
    const bool needed[] = {shape == OBSTACLE_PLANE, shape != OBSTACLE_PLANE, shape == OBSTACLE_CAPSULE};
    const char *noun = key_of(item_member(entry, "shape"))->choices.names[shape];
    for (int k = 0; k < 3; k++) {
        const Item *item = item_member(entry, names[k]);
        if (needed[k] != (item != NULL))
            return REFUSE(item ? item : entry, "a %s %s '%s'", noun, item ? "takes no" : "needs", names[k]);
    }
    return STATUS_OK;
}

Status entry_obstacle(const Item *entry, Obstacle *obstacle, Error *err)
{
    *obstacle = (Obstacle){.shape = key_choice(entry, "shape", 0), .radius = item_number(entry, "radius", 0)};
    TRY(check_shape(entry, obstacle->shape, err));
    item_numbers(item_member(entry, "point"), obstacle->point);

    item_numbers(item_member(entry, obstacle->shape == OBSTACLE_PLANE ? "normal" : "end"), obstacle->direction);
    for (int i = 0; i < 3 && obstacle->shape == OBSTACLE_CAPSULE; i++)
        obstacle->direction[i] -= obstacle->point[i];
    if (obstacle->shape == OBSTACLE_PLANE && !isnormal(vector_normalize(obstacle->direction)))
        return REFUSE(item_member(entry, "normal"), "obstacles.normal must be a direction, and not zero");
    return STATUS_OK;
}
