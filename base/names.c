#include "base/names.h"

#include "base/pool.h"
#include "base/text.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* A key is a name, and its number is stored just before it. */
static int compare_exactly(const void *a, const void *b)
{
    return strcmp(a, b);
}

static int compare_folded(const void *a, const void *b)
{
    return text_compare_names(a, b, "");
}

static int compare_without_blanks(const void *a, const void *b)
{
    return text_compare_names(a, b, " \t");
}

static int (*const comparisons[])(const void *, const void *) = {[NAMES_EXACT] = compare_exactly,
                                                                 [NAMES_ANY_CASE] = compare_folded,
                                                                 [NAMES_ANY_CASE_OR_BLANKS] = compare_without_blanks};

int32_t names_find(const Names *names, const char *name)
{
    int32_t *const *found = tfind(name, &names->root, comparisons[names->matching]);
    return found ? (*found)[-1] : NO_NAME;
}

Status names_add(Names *names, const char *name, int32_t number, Error *err)
{
    int32_t *entry = memory_allocate(2 + (int64_t)(strlen(name) / sizeof *entry), sizeof *entry, err);
    if (!entry)
        return STATUS_MACHINE;
    *entry = number;
    memcpy(entry + 1, name, strlen(name) + 1);
    if (tsearch(entry + 1, &names->root, comparisons[names->matching]))
        return STATUS_OK;
    free(entry);
    return FAIL(err, STATUS_MACHINE, "out of memory");
}

static void free_key(void *key)
{
    free((int32_t *)key - 1);
}

void names_release(Names *names)
{
    tdestroy(names->root, free_key);
    names->root = NULL;
}
