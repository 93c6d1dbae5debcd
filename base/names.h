/* Numbers by name, for names that may be many. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    void *root;
    bool ignores_case;
} Names;

enum { NO_NAME = -1 };

int32_t names_find(const Names *names, const char *name);
/* Copies the name, which must be new. */
Status names_add(Names *names, const char *name, int32_t number, Error *err);
void names_release(Names *names);

#endif
