/* Changing the materials of a loaded model. The config is read again with the changes, so they are checked as if they
 * had been there from the start. */
#include "base/text.h"
#include "input/config/check.h"
#include "input/config/material_fields.h"
#include "input/config/override.h"
#include "input/config/syntax.h"
#include "input/deck/deck.h"
#include "lib/session.h"
#include "solver/model/grading.h"
#include "solver/model/suitability.h"

#include <string.h>

/* What the job's text has before each override. */
static const char comment[] = "\n# --set ";

static void revision_release(Revision *revision)
{
    pool_release(&revision->pool);
}

static Status find_material(const Model *model, const char *region, int *index, Error *err)
{
    SCRATCH(scratch);
    const char **regions = NULL;
    ALLOCATE(&scratch, regions, model->materials.count);
    for (int64_t m = 0; m < model->materials.count; m++)
        regions[m] = model->materials.items[m].region;
    return text_choose(region, regions, (int)model->materials.count, "material region", index, err);
}

/* It takes the place of an earlier word for the same key, so that a long fit does not pile them up. */
static Status add_word(Revision *revision, const char *word, Error *err)
{
    const char *copy = pool_copy_text(&revision->pool, word, strlen(word), err);
    if (!copy)
        return STATUS_MACHINE;
    FOR_EACH (const char *, earlier, revision->words)
        if (strncmp(*earlier, copy, strcspn(copy, "=") + 1) == 0) {
            *earlier = copy;
            return STATUS_OK;
        }
    APPEND(&revision->pool, revision->words, copy);
    return STATUS_OK;
}

static Status add_assignment(Revision *revision, int material, const char *assignment, Error *err)
{
    if (!assignment)
        return FAIL(err, STATUS_BAD_INPUT, "valence_set_material was given NULL for an assignment");
    const int length = (int)strcspn(assignment, " =.[");
    const char *rest = assignment + length + strspn(assignment + length, " ");
    if (*rest != '=')
        return FAIL(err, STATUS_BAD_INPUT,
                    "expected a whole key of the material and its value, as in young=70e9, not '%.200s'", assignment);
    if (strncmp(assignment, "region", (size_t)length) == 0 && length == (int)strlen("region"))
        return FAIL(err, STATUS_BAD_INPUT, "the region of a material cannot change; load a new model");
    SCRATCH(scratch);
    const size_t size = strlen(assignment) + sizeof "materials[2147483647].";
    char *word = NULL;
    ALLOCATE(&scratch, word, size);
    snprintf(word, size, "materials[%d].%.*s%s", material, length, assignment, rest);
    return add_word(revision, word, err);
}

static Status read_config(const valence *session, const Revision *revision, config_t *config, Error *err)
{
    SCRATCH(scratch);
    FileContents text = {.size = strlen(session->loaded_text)};
    FOR_EACH (const char *, word, session->options.overrides) /* which may have more lines than their comments */
        text.size -= strlen(comment) + strlen(*word);
    text.bytes = pool_copy_text(&scratch, session->loaded_text, text.size, err);
    if (!text.bytes)
        return STATUS_MACHINE;
    TRY(syntax_parse(&text, config, &(int){0}, err));
    Item *root = config_root_setting(config);
    item_set_origin(root, session->config_path.text);
    FOR_EACH (const char *, word, session->options.overrides)
        TRY(override_apply(root, *word, err));
    FOR_EACH (const char *, word, revision->words)
        TRY(override_apply(root, *word, err));
    config_setting_add(root, "mesh", CONFIG_TYPE_GROUP); /* unless there is one */
    const Item *mesh = item_member(root, "mesh");
    TRY(check_values(root, err));
    return check_combinations(root, !item_member(mesh, "file") && !item_member(mesh, "box"), err);
}

static bool has_same_densities(const Model *model, const Material *old, const Material *material)
{
    for (int32_t e = 0; old->grading && e < model->mesh.element_count; e++)
        if (&model->materials.items[model->material_of[e]] == old &&
            material_value_at(material, e, PLACE_DENSITY) != material_value_at(old, e, PLACE_DENSITY))
            return false;
    return old->grading || material->density == old->density;
}

/* The layout is sized for a kernel, and the forces of body loads are part of the model. */
static Status check_change(const Model *model, const Material *old, const Material *material, Error *err)
{
    if (!behaviours_match(material->behaviour, old->behaviour) ||
        material_history_size(material) != material_history_size(old))
        return FAIL(err, STATUS_BAD_INPUT,
                    "only the parameters of a material can change, and not its model, its formulation, its number of "
                    "Prony terms or what it varies with; load a new model");
    FOR_EACH (const LoadStep, load_step, model->load_steps) {
        TRY(material_check_load_step(material, &load_step->analysis, err));
        FOR_EACH (const Load, load, load_step->loads)
            if (load->kind == LOAD_BODY && !has_same_densities(model, old, material))
                return FAIL(
                    err, STATUS_BAD_INPUT,
                    "a density cannot change under a centrifugal load, or under gravity on a set; load a new model");
    }
    return STATUS_OK;
}

static bool is_revised(const Revision *revision, const Item *item)
{
    FOR_EACH (const char *, word, revision->words)
        if (*word == item_origin(item))
            return true;
    return false;
}

static Status read_materials(const valence *session, Revision *revision, Material materials[], Error *err)
{
    const Model *model = &session->job.model;
    SCOPED(config_destroy) config_t config;
    config_init(&config);
    TRY(read_config(session, revision, &config, err));
    for (int m = 0; m < model->materials.count; m++) {
        const Item *entry = item_at(item_member(config_root_setting(&config), "materials"), m);
        const Material *old = &model->materials.items[m];
        for (int k = 0; k < item_count(entry); k++)
            if (is_revised(revision, item_at(entry, k)))
                TRY(entry_require_revisable(entry, config_setting_name(item_at(entry, k)), model, m, err));
        TRY(entry_revise_material(entry, model, m, &revision->pool, &materials[m], err));
        TRY_AT(entry, check_change(model, old, &materials[m], err));
    }
    return STATUS_OK;
}

/* The report shows it. */
static Status revise_text(valence *session, Revision *revision, Error *err)
{
    size_t size = strlen(session->loaded_text) + 1;
    char *text = NULL;
    FOR_EACH (const char *, word, revision->words)
        size += strlen(comment) + strlen(*word);
    ALLOCATE(&revision->pool, text, size);
    session->job.text = text;
    text = stpcpy(text, session->loaded_text);
    FOR_EACH (const char *, word, revision->words)
        text = stpcpy(stpcpy(text, comment), *word);
    return STATUS_OK;
}

static Status set_material(valence *session, const char *region, int64_t count, const char *const assignments[],
                           Error *err)
{
    Model *model = &session->job.model;
    SCOPED(revision_release) Revision revision = {0};
    Material *materials = NULL;
    int index = 0;
    TRY(session_require_model(session, err));
    TRY(session_require_one_rank(session, "a change of material", err));
    if (path_is_deck(session->config_path.text))
        return FAIL(err, STATUS_BAD_INPUT,
                    "the materials of a deck cannot be changed; use a config with the deck as its mesh");
    TRY(find_material(model, region, &index, err));
    FOR_EACH (const char *, word, session->revision.words)
        TRY(add_word(&revision, *word, err));
    for (int64_t k = 0; k < count; k++)
        TRY(add_assignment(&revision, index, assignments[k], err));
    ALLOCATE(&revision.pool, materials, model->materials.count);
    TRY(read_materials(session, &revision, materials, err));
    TRY(revise_text(session, &revision, err));

    const Revision old = session->revision; /* the simulation borrows its tables until the reset */
    session->revision = revision;
    revision = old;
    memcpy(model->materials.items, materials, (size_t)model->materials.count * sizeof *materials);
    session_begin_edition(session);
    TRY(session_reset(session, err));
    return model_warn_of_locking(model, &session->log, err);
}

valence_status valence_set_material(valence *session, const char *region, int64_t count,
                                    const char *const assignments[])
{
    SERVE_GIVEN(session, set_material(session, region, count, assignments, err), region, assignments);
}
