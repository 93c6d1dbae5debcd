#include "input/config/combination.h"

#include "input/config/keys.h"

Status forbid_both(const Item *group, const char *a, const char *b, Error *err)
{
    const Item *first = item_member(group, a);
    const Item *second = item_member(group, b);
    if (!first || !second)
        return STATUS_OK;
    return REFUSE(item_is_override(first) ? first : second, "%s takes '%s' or '%s', not both", key_of(group)->path, a,
                  b);
}

Status require_beside(const Item *group, const char *given, const char *needed, Error *err)
{
    const Item *item = item_member(group, given);
    if (!item || item_member(group, needed))
        return STATUS_OK;
    return REFUSE(item, "%s needs '%s' beside it", key_of(item)->path, needed);
}

Status require_one(const Item *group, const char *const *names, int count, Error *err)
{
    bool found = false;
    for (int a = 0; a < count; a++) {
        found = found || item_member(group, names[a]);
        for (int b = a + 1; b < count; b++)
            TRY(forbid_both(group, names[a], names[b], err));
    }
    if (found)
        return STATUS_OK;
    error_format(err, "%s needs ", key_of(group)->path);
    for (int k = 0; k < count; k++)
        error_append(err, "%s'%s'", k == 0 ? "" : k == count - 1 ? " or " : ", ", names[k]);
    return item_locate(group, STATUS_BAD_INPUT, err);
}
