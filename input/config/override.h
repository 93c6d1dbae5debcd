#ifndef INPUT_CONFIG_OVERRIDE_H
#define INPUT_CONFIG_OVERRIDE_H

#include "input/config/item.h"

/* Applies one PATH=VALUE word, which must outlive the config. Missing groups and lists are created, and the
 * index just past the end of a list adds to it. */
Status override_apply(Item *root, const char *word, Error *err);

#endif
