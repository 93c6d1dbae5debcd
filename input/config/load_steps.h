/* Where a config has the parts of each load step. */
#ifndef INPUT_CONFIG_LOAD_STEPS_H
#define INPUT_CONFIG_LOAD_STEPS_H

#include "input/config/item.h"
#include "solver/model/load_step.h"

/* Without `load_steps`, the root is the only one. */
int config_step_count(const Item *root);
const Item *config_step(const Item *root, int index);
Analysis config_step_analysis(const Item *step);

/* The top-level list of that name, where it acts in a load step beside the step's own; otherwise NULL. */
const Item *config_shared_list(const Item *step, const char *name);

#endif
