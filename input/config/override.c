#include "input/config/override.h"

#include "input/config/syntax.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* One part of a path: a member of a group or, where there is no name, a place in a list. */
typedef struct {
    const char *name;
    long index;
} PathStep;

static Status read_step(const char **path, Pool *pool, PathStep *step, Error *err)
{
    const char *text = *path;
    size_t length = strcspn(text, ".[");
    *step = (PathStep){0};
    if (length) {
        step->name = pool_copy_text(pool, text, length, err);
        if (!step->name)
            return STATUS_MACHINE;
    } else if (text[0] == '[' && isdigit((unsigned char)text[1])) {
        char *end = NULL;
        step->index = strtol(text + 1, &end, 10);
        length = *end == ']' ? (size_t)(end - text) + 1 : 0;
    }
    if (!length || strcmp(text + length, ".") == 0)
        return FAIL(err, STATUS_BAD_INPUT, "a path looks like solver.tolerance or materials[0].young");
    *path = text + length + (text[length] == '.');
    return STATUS_OK;
}

/* The child is NULL where it is still to be made. */
static Status find_child(Item *parent, PathStep step, Item **child, Error *err)
{
    if (step.name && config_setting_is_list(parent))
        return FAIL(err, STATUS_BAD_INPUT, "'%s' follows a list; choose an entry first, such as [0]", step.name);
    if (step.name && !config_setting_is_group(parent))
        return FAIL(err, STATUS_BAD_INPUT, "'%s' follows something that is not a group", step.name);
    if (!step.name && !config_setting_is_list(parent))
        return FAIL(err, STATUS_BAD_INPUT, "[%ld] follows something that is not a list", step.index);
    if (!step.name && step.index > item_count(parent))
        return FAIL(err, STATUS_BAD_INPUT, "there is no [%ld] in a list of %d; indices count from 0", step.index,
                    item_count(parent));
    *child = step.name ? config_setting_get_member(parent, step.name)
                       : config_setting_get_elem(parent, (unsigned)step.index);
    return STATUS_OK;
}

static Status add_child(Item *parent, const char *name, int type, const char *word, Item **child, Error *err)
{
    *child = config_setting_add(parent, name, type);
    if (!*child)
        return FAIL(err, STATUS_BAD_INPUT, "'%s' is not the name of a key", name ? name : "");
    item_set_origin(*child, word);
    return STATUS_OK;
}

static Status add_copy(Item *parent, const char *name, const Item *value, const char *word, Error *err)
{
    Item *copy = NULL;
    const int type = config_setting_type(value);
    TRY(add_child(parent, name, type, word, &copy, err));
    if (type == CONFIG_TYPE_FLOAT)
        config_setting_set_float(copy, config_setting_get_float(value));
    if (type == CONFIG_TYPE_BOOL)
        config_setting_set_bool(copy, config_setting_get_bool(value));
    if (type == CONFIG_TYPE_STRING)
        config_setting_set_string(copy, config_setting_get_string(value));
    for (int k = 0; k < item_count(value); k++)
        TRY(add_copy(copy, config_setting_name(item_at(value, k)), item_at(value, k), word, err));
    return STATUS_OK;
}

static Status replace_child(Item *old, PathStep step, const Item *value, const char *word, Error *err)
{
    Item *parent = config_setting_parent(old);
    const int index = config_setting_index(old);
    config_setting_remove_elem(parent, (unsigned)index);
    TRY(add_copy(parent, step.name, value, word, err));
    /* libconfig can only append, and the order of a list matters. */
    Item **children = parent->value.list->elements;
    const int last = item_count(parent) - 1;
    Item *added = children[last];
    memmove(children + index + 1, children + index, (size_t)(last - index) * sizeof(Item *));
    children[index] = added;
    return STATUS_OK;
}

static Status place_value(Item *parent, const char *path, const Item *value, const char *word, Error *err)
{
    SCRATCH(scratch);
    for (;;) {
        PathStep step;
        Item *child = NULL;
        TRY(read_step(&path, &scratch, &step, err));
        TRY(find_child(parent, step, &child, err));
        if (!*path)
            return child ? replace_child(child, step, value, word, err) : add_copy(parent, step.name, value, word, err);
        if (!child)
            TRY(add_child(parent, step.name, *path == '[' ? CONFIG_TYPE_LIST : CONFIG_TYPE_GROUP, word, &child, err));
        parent = child;
    }
}

/* Leaves the value as the only member of the holder's root. */
static Status parse_value(const char *value, config_t *holder, Error *err)
{
    static const char prefix[] = "value = ";
    SCRATCH(scratch);
    FileContents text = {.size = strlen(prefix) + strlen(value)};
    ALLOCATE(&scratch, text.bytes, text.size + 1);
    snprintf(text.bytes, text.size + 1, "%s%s", prefix, value);
    int line = 0;
    TRY(syntax_parse(&text, holder, &line, err));
    if (item_count(config_root_setting(holder)) != 1)
        return FAIL(err, STATUS_BAD_INPUT, "give each key a --set of its own");
    return STATUS_OK;
}

/* The shell takes the quotes off a string, so a bare word that is no number or flag stands for one. */
static Status read_value(const char *value, config_t *holder, Error *err)
{
    const Status status = parse_value(value, holder, err);
    if (status != STATUS_BAD_INPUT || strchr("\"([{", value[0]))
        return status;
    config_destroy(holder);
    config_init(holder);
    config_setting_set_string(config_setting_add(config_root_setting(holder), "value", CONFIG_TYPE_STRING), value);
    return STATUS_OK;
}

static Status apply_word(Item *root, const char *word, Error *err)
{
    const char *equals = strchr(word, '=');
    const char *value = equals ? equals + 1 + strspn(equals + 1, " ") : "";
    if (!*value)
        return FAIL(err, STATUS_BAD_INPUT, "expected PATH=VALUE");
    while (equals > word && equals[-1] == ' ')
        equals--;
    SCRATCH(scratch);
    const char *path = pool_copy_text(&scratch, word, (size_t)(equals - word), err);
    if (!path)
        return STATUS_MACHINE;
    SCOPED(config_destroy) config_t holder;
    config_init(&holder);
    TRY(read_value(value, &holder, err));
    return place_value(root, path, item_at(config_root_setting(&holder), 0), word, err);
}

Status override_apply(Item *root, const char *word, Error *err)
{
    return error_locate(err, apply_word(root, word, err), "--set %.200s", word);
}
