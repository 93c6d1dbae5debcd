#include "input/config/entries.h"

#include "base/text.h"
#include "input/config/combination.h"
#include "input/config/contacts.h"
#include "input/config/couplings.h"
#include "input/config/field_conditions.h"
#include "input/config/keys.h"
#include "input/config/load_steps.h"
#include "input/config/material_fields.h"
#include "input/config/node_values.h"
#include "input/config/obstacles.h"
#include "input/config/quantity.h"
#include "input/config/temperatures.h"
#include "input/config/warnings.h"
#include "mesh/topology.h"
#include "solver/model/formula_curves.h"
#include "solver/model/suitability.h"

#include <string.h>

const char *const load_keys[LOAD_KEY_COUNT] = {
    [LOAD_PRESSURE] = "pressure",     [LOAD_TRACTION] = "traction", [LOAD_FORCE] = "force",
    [LOAD_GRAVITY] = "gravity",       [LOAD_BODY] = "centrifugal",  [LOAD_NODAL] = "forces",
    [LOAD_NODAL + 1] = "nodal_force",
};

typedef struct {
    Model *model;
    const Log *log;
    const Item *whole_mesh; /* the first item to name the set "all" */
} Builder;

static Status find_set(Builder *builder, const Item *name, const MeshSet **set, Error *err)
{
    TRY_AT(name, mesh_find_set(&builder->model->mesh, config_setting_get_string(name), set, err));
    if (!*set && !builder->whole_mesh)
        builder->whole_mesh = name;
    return STATUS_OK;
}

static void warn_of_hidden_set(const Builder *builder, const Log *log)
{
    const Mesh *mesh = &builder->model->mesh;
    for (int64_t s = 0; builder->whole_mesh && s < mesh->sets.count; s++) {
        const MeshSet *set = &mesh->sets.items[s];
        const bool whole =
            set->elements.count ? set->elements.count == mesh->element_count : set->nodes.count == mesh->node_count;
        if (whole || !text_same_name(set->name, set_name(NULL)))
            continue;
        warn_at(builder->whole_mesh, log,
                "'all' means the whole mesh, not the mesh file's smaller set '%s'; rename that set to use it",
                set->name);
    }
}

static Status add_material(Builder *builder, const Item *entry, Error *err)
{
    const MeshSet *region = NULL;
    TRY(find_set(builder, item_member(entry, "region"), &region, err));
    return entry_add_material(entry, region, builder->model, err);
}

static Status add_formula_curve(Model *model, const Item *entry, Error *err)
{
    const char *text = item_text(entry, "formula", NULL);
    Formula *formula = NULL;
    ALLOCATE(&model->pool, formula, 1);
    TRY(error_locate(err, formula_parse(text, &model->pool, formula, err), "curves.formula = \"%.200s\"", text));
    if (formula->root->varies & VARIES_IN_SPACE)
        return FAIL(err, STATUS_BAD_INPUT, "the formula of a curve may have t alone, and \"%.200s\" has other names",
                    text);
    return model_add_formula_curve(model, item_text(entry, "name", NULL), formula,
                                   item_flag(entry, "total_time", false), err);
}

static Status add_curve(Builder *builder, const Item *entry, Error *err)
{
    TRY(require_one(entry, (const char *const[]){"points", "formula"}, 2, err));
    if (item_member(entry, "formula"))
        return item_locate(item_member(entry, "formula"), add_formula_curve(builder->model, entry, err), err);
    SCRATCH(scratch);
    const Item *list = item_member(entry, "points");
    double(*points)[2] = NULL;
    ALLOCATE(&scratch, points, item_count(list));
    for (int k = 0; k < item_count(list); k++)
        item_numbers(item_at(list, k), points[k]);
    const char *name = item_text(entry, "name", NULL);
    return item_locate(
        list,
        model_add_curve(builder->model, name, points, item_count(list), item_flag(entry, "total_time", false), err),
        err);
}

Status entry_curve(const Item *entry, const Model *model, int32_t *curve, Error *err)
{
    const Item *name = item_member(entry, "curve");
    *curve = CONSTANT_CURVE;
    if (name)
        TRY_AT(name, model_find_curve(model, config_setting_get_string(name), curve, err));
    return STATUS_OK;
}

const Item *entry_displacement(const Item *entry, int axis)
{
    const Item *displacement = item_member(entry, "displacement");
    if (displacement && !config_setting_is_group(displacement))
        return item_names_axis(entry, "along", "xyz", axis) ? displacement : NULL;
    return item_member(displacement, (const char[]){"xyz"[axis], '\0'});
}

static Status add_constraint(Builder *builder, const Item *entry, Error *err)
{
    const MeshSet *set = NULL;
    int32_t curve = 0;
    TRY(find_set(builder, item_member(entry, "on"), &set, err));
    TRY(entry_curve(entry, builder->model, &curve, err));
    if (item_member(entry, "displacements"))
        TRY(entry_add_displacements(entry, set, curve, builder->model, err));
    for (int axis = 0; axis < 3; axis++) {
        if (item_names_axis(entry, "keep", "", axis))
            TRY_AT(item_member(entry, "keep"),
                   model_keep_nodes(builder->model, item_text(entry, "on", NULL), set, axis, err));
        const bool fixed = item_names_axis(entry, "fix", "", axis);
        const Item *given = fixed ? item_member(entry, "fix") : entry_displacement(entry, axis);
        if (item_varies(given))
            TRY(entry_add_field_displacement(entry, given, set, axis, builder->model, err));
        else if (given)
            TRY_AT(given, model_add_constraint(builder->model, item_text(entry, "on", NULL), set, axis,
                                               fixed ? 0 : config_setting_get_float(given), curve, err));
    }
    return STATUS_OK;
}

static Status add_load(Builder *builder, const Item *entry, Error *err)
{
    int key = 0;
    while (!item_member(entry, load_keys[key]))
        key++;
    const Item *given = item_member(entry, load_keys[key]);
    const Item *on = item_member(entry, "on");
    const MeshSet *set = NULL;
    Load load = {on && key == LOAD_GRAVITY ? LOAD_BODY : MIN(key, LOAD_NODAL),
                 .spread = key_choice(entry, "spread", SPREAD_UNSAID)};
    TRY(entry_curve(entry, builder->model, &load.curve, err));
    if (key == LOAD_NODAL)
        return entry_add_forces(entry, load.curve, builder->model, err);
    if (on)
        TRY(find_set(builder, on, &set, err));
    if (load.kind == LOAD_NODAL || item_varies(given))
        return entry_add_field_load(entry, given, set, load, builder->model, err);
    load.value[0] = item_number(entry, "pressure", 0);
    item_numbers(given, key == LOAD_BODY ? load.spin.axis : load.value);
    item_numbers(item_member(entry, "about"), load.spin.point);
    load.spin.squared_speed = vector_dot(load.spin.axis, load.spin.axis);
    return item_locate(on ? on : entry, model_add_load(builder->model, set, load, err), err);
}

static Status add_obstacle(Builder *builder, const Item *entry, Error *err)
{
    return entry_add_obstacle(entry, builder->log, builder->model, err);
}

static Status add_contact(Builder *builder, const Item *entry, Error *err)
{
    static const char *const sides[] = {"slave", "master", "on"};
    for (int k = 0; k < COUNT_OF(sides); k++)
        if (item_member(entry, sides[k])) /* for the warning of a hidden set */
            TRY(find_set(builder, item_member(entry, sides[k]), &(const MeshSet *){NULL}, err));
    return entry_add_contact(entry, builder->model, err);
}

static Status change_contact(Builder *builder, const Item *entry, Error *err)
{
    return entry_change_contact(entry, builder->model, err);
}

Status entries_add_probes(const Item *root, Model *model, Error *err)
{
    const Item *list = item_member(item_member(root, "output"), "probes");
    const int count = item_count(list);
    if (!count)
        return STATUS_OK;
    SCRATCH(scratch);
    const char **names = NULL;
    double(*points)[3] = NULL;
    ALLOCATE(&scratch, names, count);
    ALLOCATE(&scratch, points, count);
    for (int p = 0; p < count; p++) {
        names[p] = item_text(item_at(list, p), "name", NULL);
        item_numbers(item_member(item_at(list, p), "point"), points[p]);
    }
    int faulty = 0;
    const Status status = model_add_probes(model, names, points, count, &faulty, err);
    return item_locate(item_member(item_at(list, faulty), "point"), status, err);
}

typedef Status (*EntryAdder)(Builder *builder, const Item *entry, Error *err);

static Status add_each(Builder *builder, const Item *list, EntryAdder add, Error *err)
{
    for (int k = 0; k < item_count(list); k++)
        TRY(add(builder, item_at(list, k), err));
    return STATUS_OK;
}

Status entries_add_curves(const Item *root, Model *model, Error *err)
{
    return add_each(&(Builder){.model = model}, item_member(root, "curves"), add_curve, err);
}

/* Those that all load steps share come first. */
static Status add_each_of_step(Builder *builder, const Item *step, const char *name, EntryAdder add, Error *err)
{
    TRY(add_each(builder, config_shared_list(step, name), add, err));
    return add_each(builder, item_member(step, name), add, err);
}

static Status add_velocities(Builder *builder, const Item *initial, Error *err)
{
    const Item *on = item_member(initial, "on");
    const Item *velocity = item_member(initial, "velocity");
    const MeshSet *set = NULL;
    if (on)
        TRY(find_set(builder, on, &set, err));
    return on || item_varies(velocity) ? entry_add_field_velocity(velocity, set, builder->model, err) : STATUS_OK;
}

static Status add_load_step(Builder *builder, const Item *root, const Item *step, Error *err)
{
    const Analysis analysis = config_step_analysis(step);
    int faulty = 0;
    Status status = model_begin_load_step(builder->model, item_text(step, "name", ""), &analysis, &faulty, err);
    TRY(item_locate(item_member(item_at(item_member(root, "materials"), faulty), "region"), status, err));
    TRY(add_each_of_step(builder, step, "constraints", add_constraint, err));
    TRY(add_each_of_step(builder, step, "loads", add_load, err));
    TRY(add_velocities(builder, item_member(step, "initial"), err));
    TRY(entries_move_obstacles(step, builder->model, err));
    if (step != root)
        TRY(add_each(builder, item_member(step, "contacts"), change_contact, err));
    TRY(entries_add_temperatures(step, builder->model, err));
    status = model_end_load_step(builder->model, &faulty, err);
    return status == STATUS_BAD_INPUT
               ? item_locate(faulty == NO_OBSTACLE_AT_FAULT ? step : item_at(item_member(root, "obstacles"), faulty),
                             status, err)
               : status;
}

static Status add_entries(Builder *builder, const Item *root, Error *err)
{
    TRY(entries_add_curves(root, builder->model, err));
    TRY(add_each(builder, item_member(root, "materials"), add_material, err));
    TRY(add_each(builder, item_member(root, "contacts"), add_contact, err));
    TRY(add_each(builder, item_member(root, "obstacles"), add_obstacle, err));
    for (int k = 0; k < config_step_count(root); k++)
        TRY(add_load_step(builder, root, config_step(root, k), err));
    return STATUS_OK;
}

Status entries_build_model(const Item *root, const Log *log, Model *model, Error *err)
{
    Builder builder = {.model = model, .log = log};
    SCOPED(adjacency_close) Adjacency adjacency = {0};
    TRY(model_begin(model, err));
    TRY(config_add_couplings(root, log, model, err));
    int searches = item_count(item_member(root, "materials"));
    for (int k = 0; k < config_step_count(root); k++)
        searches += item_count(config_shared_list(config_step(root, k), "loads")) +
                    item_count(item_member(config_step(root, k), "loads"));
    TRY(adjacency_open(&model->mesh, searches, &adjacency, err));
    const Status status = add_entries(&builder, root, err);
    /* Also after a failure, which the hidden set may well explain. */
    warn_of_hidden_set(&builder, log);
    TRY(status);
    TRY(entries_add_probes(root, model, err));
    TRY_AT(item_member(root, "materials"), model_finish(model, err));
    warn_of_entries(root, model, log);
    TRY(model_warn_of_locking(model, log, err));
    model_warn_of_user_laws(model, log);
    return STATUS_OK;
}
