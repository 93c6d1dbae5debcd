/* Rules about which members of a group go together. */
#ifndef INPUT_CONFIG_COMBINATION_H
#define INPUT_CONFIG_COMBINATION_H

#include "input/config/item.h"

Status forbid_both(const Item *group, const char *a, const char *b, Error *err);
Status require_beside(const Item *group, const char *given, const char *needed, Error *err);
Status require_one(const Item *group, const char *const *names, int count, Error *err);

#endif
