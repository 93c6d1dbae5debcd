#include "solver/model/contact.h"

#include "base/hash.h"
#include "mesh/topology.h"
#include "solver/model/model.h"

#include <stdlib.h>
#include <string.h>

static int compare_faces(const void *a, const void *b)
{
    const Face *first = a;
    const Face *second = b;
    return first->element != second->element ? (first->element > second->element) - (first->element < second->element)
                                             : first->side - second->side;
}

/* In rising order, and each once. */
static Status keep_faces(Model *model, FaceList *faces, Error *err)
{
    const FaceList given = *faces;
    *faces = (FaceList){0};
    FOR_EACH (const Face, face, given)
        APPEND(&model->pool, *faces, *face);
    if (!faces->count)
        return STATUS_OK;
    qsort(faces->items, (size_t)faces->count, sizeof(Face), compare_faces);
    faces->count = 1;
    for (int64_t k = 1; k < given.count; k++)
        if (compare_faces(&faces->items[k], &faces->items[faces->count - 1]))
            faces->items[faces->count++] = faces->items[k];
    return STATUS_OK;
}

static int64_t count_common_faces(const ContactPair *pair)
{
    int64_t common = 0;
    FOR_EACH (const Face, face, pair->masters)
        common += bsearch(face, pair->slaves.items, (size_t)pair->slaves.count, sizeof *face, compare_faces) != NULL;
    return common;
}

static bool is_face_marked(const Mesh *mesh, Face face, const bool marked[])
{
    int32_t nodes[MAX_SIDE_NODES];
    bool is_marked = true;
    for (int a = mesh_face_nodes(mesh, face, nodes); a-- > 0;)
        is_marked &= marked[nodes[a]];
    return is_marked;
}

static void drop_marked_faces(const Mesh *mesh, const bool marked[], FaceList *faces)
{
    int64_t kept = 0;
    for (int64_t f = 0; f < faces->count; f++)
        if (!is_face_marked(mesh, faces->items[f], marked))
            faces->items[kept++] = faces->items[f];
    faces->count = kept;
}

/* The cut of a bolt is in the skin, and would carry its tension. Self-contact would likewise work against a tie. */
static Status drop_joined_faces(const Model *model, ContactPair *pair, Error *err)
{
    const bool is_self = !pair->masters.count;
    SCRATCH(scratch);
    bool *is_joined = NULL;
    ALLOCATE(&scratch, is_joined, model->mesh.node_count);
    FOR_EACH (const NodeCopy, copy, model->couplings.copies)
        is_joined[copy->original] = is_joined[copy->copy] = true;
    FOR_EACH (const Mpc, mpc, model->couplings.mpcs)
        if (is_self && mpc->kind == MPC_TIE)
            is_joined[model->couplings.terms.items[mpc->first_term].node] = true;
    drop_marked_faces(&model->mesh, is_joined, &pair->slaves);
    drop_marked_faces(&model->mesh, is_joined, &pair->masters);
    return pair->slaves.count && (is_self || pair->masters.count)
               ? STATUS_OK
               : FAIL(err, STATUS_BAD_INPUT, "a side of the contact '%s' has only faces that a bolt or a tie joins",
                      pair->name);
}

Status model_add_contact_pair(Model *model, ContactPair pair, Error *err)
{
    if (!pair.slaves.count)
        return FAIL(err, STATUS_BAD_INPUT, "the contact '%s' has no slave faces", pair.name);
    TRY(keep_faces(model, &pair.slaves, err));
    TRY(keep_faces(model, &pair.masters, err));
    const int64_t common = count_common_faces(&pair);
    if (common == pair.slaves.count && common == pair.masters.count)
        pair.masters = (FaceList){0};
    else if (common)
        return FAIL(err, STATUS_BAD_INPUT,
                    "the contact '%s' has %lld faces on both its sides; for self-contact, the two must be the same",
                    pair.name, (long long)common);
    TRY(drop_joined_faces(model, &pair, err));
    TRY(mesh_append_face_nodes(&model->mesh, &pair.slaves, &model->mesh.pool, &model->mesh.coupled_nodes, err));
    pair.name = pool_copy_text(&model->pool, pair.name, strlen(pair.name), err);
    if (!pair.name)
        return STATUS_MACHINE;
    APPEND(&model->pool, model->contact_pairs, pair);
    return STATUS_OK;
}

static bool has_several_bodies(const Model *model)
{
    const Mesh *mesh = &model->mesh;
    const int32_t *parts = model->parts.of_node;
    for (int32_t e = 1; model->parts.count > 1 && e < mesh->element_count; e++)
        if (parts[*mesh_element_nodes(mesh, e)] != parts[*mesh_element_nodes(mesh, 0)])
            return true;
    return false; /* the others are reference nodes */
}

Status model_find_loose_skin(Model *model, Error *err)
{
    const Mesh *mesh = &model->mesh;
    LooseSkin *skin = &model->loose_skin;
    SCRATCH(scratch);
    bool *marked = NULL;
    FaceList faces = {0};
    if (!has_several_bodies(model))
        return STATUS_OK;
    ALLOCATE(&scratch, marked, mesh->node_count);
    ALLOCATE(&model->pool, skin->is_coupled, mesh->element_count);
    FOR_EACH (const int32_t, node, mesh->coupled_nodes)
        marked[*node] = true;
    for (int32_t e = 0; e < mesh->element_count; e++)
        for (int a = 0; a < mesh_element_size(mesh, e); a++)
            skin->is_coupled[e] |= marked[mesh_element_nodes(mesh, e)[a]];
    TRY(set_faces(mesh, NULL, &scratch, &faces, err));
    FOR_EACH (const Face, face, faces)
        if (!skin->is_coupled[face->element])
            APPEND(&model->pool, skin->faces, *face);
    return STATUS_OK;
}

Interaction *model_step_interaction(const Model *model, int32_t pair)
{
    return &model_last_load_step(model)->interactions[pair];
}

bool model_has_contact(const Model *model)
{
    return model_interaction_count(model) > 0;
}

int32_t model_interaction_count(const Model *model)
{
    return (int32_t)(model->contact_pairs.count + model->obstacles.count);
}

Interaction load_step_interaction(const LoadStep *load_step, int32_t index)
{
    const int64_t obstacle = index - load_step->model->contact_pairs.count;
    const Analysis *analysis = &load_step->analysis;
    if (obstacle < 0)
        return load_step->interactions[index];
    return (Interaction){.is_removed = analysis_is_linear(analysis->type) && !analysis->preloaded,
                         .friction = load_step->obstacles.items[obstacle].friction};
}

bool load_step_has_contact(const LoadStep *load_step)
{
    for (int32_t k = 0; k < model_interaction_count(load_step->model); k++)
        if (!load_step_interaction(load_step, k).is_removed)
            return true;
    return false;
}

void load_step_mark_contact_nodes(const LoadStep *load_step, bool marked[])
{
    const Model *model = load_step->model;
    for (int32_t k = 0; k < model_interaction_count(model); k++) {
        const bool is_pair = k < model->contact_pairs.count;
        if (load_step_interaction(load_step, k).is_removed)
            continue;
        mesh_mark_face_nodes(&model->mesh, is_pair ? &model->contact_pairs.items[k].slaves : &model->surface, marked);
        if (!is_pair)
            return;
        mesh_mark_face_nodes(&model->mesh, &model->contact_pairs.items[k].masters, marked);
    }
}

void model_describe_interaction(const Model *model, int32_t index, Error *err)
{
    const int64_t obstacle = index - model->contact_pairs.count;
    error_append(err, "the %s '%s'", obstacle < 0 ? "contact" : "obstacle",
                 obstacle < 0 ? model->contact_pairs.items[index].name : model->obstacle_names.items[obstacle]);
}

Status load_step_check_contact(const LoadStep *load_step, Error *err)
{
    const Analysis *analysis = &load_step->analysis;
    for (int64_t p = 0; p < load_step->model->contact_pairs.count; p++) {
        const Interaction *interaction = &load_step->interactions[p];
        const char *name = load_step->model->contact_pairs.items[p].name;
        if (interaction->is_removed)
            continue;
        if (analysis->type == ANALYSIS_STATIC)
            return FAIL(err, STATUS_BAD_INPUT, "the contact '%s' needs nonlinear_static, and not static", name);
        if (analysis->type == ANALYSIS_EXPLICIT && interaction->law > PRESSURE_LINEAR)
            return FAIL(err, STATUS_BAD_INPUT, "in an explicit analysis the contact '%s' must be hard or linear", name);
    }
    return STATUS_OK;
}

static uint64_t digest_interaction(uint64_t digest, const Interaction *own)
{
    const double numbers[] = {own->law,       own->is_removed, own->stiffness,      own->pressure,
                              own->clearance, own->friction,   own->stick_stiffness};
    return hash_bytes(hash_bytes(digest, numbers, sizeof numbers), own->table, sizeof *own->table * own->row_count);
}

uint64_t contact_digest(const Model *model)
{
    uint64_t digest = 0;
    for (int64_t p = 0; p < model->contact_pairs.count; p++) {
        const ContactPair *pair = &model->contact_pairs.items[p];
        digest = hash_bytes(digest + 1, pair->slaves.items, sizeof(Face) * pair->slaves.count);
        if (pair->masters.count)
            digest = hash_bytes(digest, pair->masters.items, sizeof(Face) * pair->masters.count);
        FOR_EACH (const LoadStep, load_step, model->load_steps)
            digest = digest_interaction(digest, &load_step->interactions[p]);
    }
    for (int64_t o = 0; o < model->obstacles.count; o++) {
        const Facets *facets = &model->obstacle_facets.items[o];
        if (facets->faces.count) {
            digest = hash_bytes(digest, facets->points, sizeof *facets->points * facets->point_count);
            digest = hash_bytes(digest, facets->faces.items, sizeof(Facet) * facets->faces.count);
        }
        FOR_EACH (const LoadStep, load_step, model->load_steps)
            if (load_step->turnings.items[o].is_given)
                digest =
                    hash_bytes(digest + load_step->index, load_step->turnings.items[o].rotation, sizeof(double[3]));
    }
    return digest;
}
