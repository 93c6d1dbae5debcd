/* Numbers by name, for names that may be many. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum { NAMES_EXACT, NAMES_ANY_CASE, NAMES_ANY_CASE_OR_BLANKS } NameMatching;

typedef struct {
    void *root;
    NameMatching matching;
} Names;

enum { NO_NAME = -1 };

int32_t names_find(const Names *names, const char *name);
/* Copies the name, which must be new. */
Status names_add(Names *names, const char *name, int32_t number, Error *err);
void names_release(Names *names);

#endif
