/* What can be said of a config without its mesh. */
#ifndef APP_CONFIG_CHECK_H
#define APP_CONFIG_CHECK_H

#include "app/config/item.h"

/* Each key by itself, against the table: its name, type and range, and that no required one is missing. */
Status check_values(const Item *root, Error *err);

/* Keys that need or exclude each other. The values must have been checked. */
Status check_combinations(const Item *root, Error *err);

#endif
