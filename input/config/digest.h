/* Digests of the parts of a config, by which a checkpoint of format 1 knows its model. They must never change. */
#ifndef INPUT_CONFIG_DIGEST_H
#define INPUT_CONFIG_DIGEST_H

#include "input/config/item.h"

enum { DIGESTED_KEY_COUNT = 10 };
extern const char *const digested_keys[DIGESTED_KEY_COUNT];

/* Layout, comments, letter case, the spelling of numbers and the order of keys do not count. */
void config_digest(const Item *root, uint64_t digests[DIGESTED_KEY_COUNT]);

#endif
