#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/error.h"

#include <stdbool.h>

/* Names are compared without regard to letter case, in any alphabet. */
bool text_same_name(const char *a, const char *b);
/* Likewise, as strcmp orders them, and passing over the characters of `ignored`. */
int text_compare_names(const char *a, const char *b, const char *ignored);

/* Collects the valid names for a message about a mistyped one. */
typedef struct {
    const char *typed, *nearest;
    int distance, count;
    Error list;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name);

/* Appends the nearest name to the message, or all of them where none is near. */
void suggestion_explain(const Suggestion *suggestion, Error *err);

/* The index of `name` among `count` names, or an error that calls it an unknown `noun`. */
Status text_choose(const char *name, const char *const *names, int count, const char *noun, int *index, Error *err);

#endif
