#ifndef CONFIG_OVERRIDE_H
#define CONFIG_OVERRIDE_H

#include "config/item.h"

/* Applies one PATH=VALUE word, which must outlive the config. Missing groups and lists are created, and the
 * index just past the end of a list adds to it. */
Status override_apply(Item *root, const char *word, Error *err);

#endif
