/* From an entry of `obstacles` to an obstacle. */
#ifndef CONFIG_OBSTACLES_H
#define CONFIG_OBSTACLES_H

#include "config/item.h"
#include "solver/physics/obstacle.h"

/* Leaves the curve to the caller. The values of the entry must have been checked. */
Status entry_obstacle(const Item *entry, Obstacle *obstacle, Error *err);

#endif
