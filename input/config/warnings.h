/* Warnings of entries that are valid, and may not do what the user means. */
#ifndef INPUT_CONFIG_WARNINGS_H
#define INPUT_CONFIG_WARNINGS_H

#include "input/config/item.h"
#include "solver/model/model.h"

/* With the item's place in front. */
void warn_at(const Item *item, const Log *log, const char *format, ...) PRINTF_LIKE(3);

/* The model is the finished one of this config. */
void warn_of_entries(const Item *root, const Model *model, const Log *log);

#endif
