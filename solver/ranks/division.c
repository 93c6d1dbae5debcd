#include "solver/ranks/division.h"

#include "mesh/partition/ownership.h"
#include "solver/model/grading.h"
#include "solver/model/loads.h"
#include "solver/model/temperatures.h"

#include <string.h>

enum { ABSENT = -1 };

void division_release(Division *division)
{
    pool_release(&division->pool);
}

static void name_if(bool holds, const char *name, Error *names)
{
    if (holds && !strstr(names->message, name))
        error_append(names, "%s%s", *names->message ? "; " : "", name);
}

static Status require_divisible(const Model *model, int rank_count, Error *err)
{
    Error names = {0};
    name_if(model->contact_pairs.count, "contact between bodies", &names);
    name_if(model_has_couplings(model), "couplings, springs, point masses and local frames", &names);
    FOR_EACH (const LoadStep, load_step, model->load_steps) {
        const Analysis *analysis = &load_step->analysis;
        const bool is_explicit = analysis->type == ANALYSIS_EXPLICIT;
        name_if(is_explicit && analysis->stiffness_damping > 0, "stiffness_damping in an explicit analysis", &names);
        FOR_EACH (const Material, material, model->materials)
            name_if(analysis->type == ANALYSIS_MODAL && material->has_mass_at_points &&
                        material->behaviour.formulation == FORMULATION_INCOMPATIBLE,
                    "the modes of a deck's C3D8I", &names);
    }
    if (*names.message)
        return FAIL(err, STATUS_BAD_INPUT, "this does not work across ranks: %s; run the model on one", names.message);
    return model->mesh.node_count >= rank_count
               ? STATUS_OK
               : FAIL(err, STATUS_BAD_INPUT, "there are %d ranks, and only %d nodes to share", rank_count,
                      model->mesh.node_count);
}

/* A nodal pressure, and the penalty of contact at a node, depend on the elements round a neighbour. */
static int count_layers(const Discretization *whole)
{
    bool reaches_further = whole->contact.host.slave_count;
    for (int64_t g = 0; g < whole->layout.groups.count; g++)
        reaches_further |= whole->blocks[g].nodal_bulk != 0;
    return 1 + reaches_further;
}

static Status flatten_load(const Mesh *mesh, double forces[][3], Pool *pool, Load *load, Error *err)
{
    IndexList nodes = {0};
    load_add_forces(mesh, load, forces);
    FOR_EACH (const int32_t, node, load->nodes)
        APPEND(pool, nodes, *node);
    FOR_EACH (const Face, face, load->faces) {
        int32_t own[MAX_SIDE_NODES];
        for (int a = mesh_face_nodes(mesh, *face, own); a-- > 0;)
            APPEND(pool, nodes, own[a]);
    }
    nodes.count = nodes.count ? sort_unique(nodes.items, (int32_t)nodes.count) : 0;
    *load = (Load){LOAD_NODAL, .curve = load->curve, .nodes = nodes};
    ALLOCATE(pool, load->forces, nodes.count);
    for (int64_t k = 0; k < nodes.count; k++) {
        memcpy(load->forces[k], forces[nodes.items[k]], sizeof *forces);
        memset(forces[nodes.items[k]], 0, sizeof *forces);
    }
    return STATUS_OK;
}

static Status flatten_loads(Division *division, Error *err)
{
    const Model *model = division->model;
    SCRATCH(scratch);
    double(*forces)[3] = NULL;
    ALLOCATE(&scratch, forces, model->mesh.node_count);
    division->loads = pool_allocate(&division->pool, model->load_steps.count, sizeof(Load *), err);
    if (!division->loads)
        return STATUS_MACHINE;
    FOR_EACH (const LoadStep, load_step, model->load_steps) {
        ALLOCATE(&division->pool, division->loads[load_step->index], load_step->loads.count);
        for (int64_t l = 0; l < load_step->loads.count; l++) {
            Load *load = &division->loads[load_step->index][l];
            *load = load_step->loads.items[l];
            if (load->kind == LOAD_FORCE || load->kind == LOAD_TRACTION)
                TRY(flatten_load(&model->mesh, forces, &division->pool, load, err));
        }
    }
    return STATUS_OK;
}

static void give_to_leader(int32_t rank, int32_t owners[], int32_t count)
{
    for (int32_t n = 0; n < count; n++)
        owners[n] = owners[n] == rank ? 0 : owners[n] == 0 ? rank : owners[n];
}

Status division_open(const Discretization *whole, int rank_count, Division *division, Error *err)
{
    const Model *model = whole->model;
    const Mesh *mesh = &model->mesh;
    const Surfaces *surfaces = &whole->contact.host;
    *division = (Division){.model = model, .layers = count_layers(whole)};
    Pool *pool = &division->pool;
    TRY(require_divisible(model, rank_count, err));
    division->facts = (WholeFacts){mesh->node_count,
                                   mesh->element_count,
                                   (int32_t)model->contact_nodes.count,
                                   (int32_t)model->surface.count,
                                   whole->history_count,
                                   model_bounds(model),
                                   model_thickness(model),
                                   surfaces->pair_count ? surfaces->pairs->reach : 0,
                                   whole->contact.is_nodal,
                                   model_may_have_zero_energy_modes(model)};
    const Lists nodes_of_elements = {mesh->element_count, mesh->first_node, mesh->element_nodes};
    TRY(lists_transpose(&nodes_of_elements, mesh->node_count, pool, &division->elements_of_nodes, err));
    ALLOCATE(pool, division->owners, mesh->node_count);
    TRY(ownership_find(mesh, &division->elements_of_nodes, rank_count, division->owners, err));
    if (model->contact_nodes.count) /* it then follows the obstacles, for the checkpoints */
        give_to_leader(division->owners[model->contact_nodes.items[0]], division->owners, mesh->node_count);
    TRY(group_by_key(division->owners, mesh->node_count, rank_count, pool, &division->nodes_of_ranks, err));
    TRY(discretization_find_histories(whole, pool, &division->histories, err));
    ALLOCATE(pool, division->surface_nodes, mesh->node_count);
    for (int32_t n = 0; surfaces->slave_count && n < model->contact_nodes.count; n++)
        division->surface_nodes[whole->contact.mesh_nodes[n]] = n;
    ALLOCATE(pool, division->local_node, mesh->node_count);
    ALLOCATE(pool, division->local_element, mesh->element_count);
    memset(division->local_node, ABSENT, sizeof(int32_t) * mesh->node_count);
    memset(division->local_element, ABSENT, sizeof(int32_t) * mesh->element_count);
    return flatten_loads(division, err);
}

/* One subdomain in the making. */
typedef struct {
    Division *of;
    Pool *pool;
    IndexList nodes, elements; /* of the whole */
} Cutting;

static Status add_element(Cutting *cutting, int32_t element, Error *err)
{
    const Mesh *mesh = &cutting->of->model->mesh;
    cutting->of->local_element[element] = 0;
    APPEND(cutting->pool, cutting->elements, element);
    for (int a = 0; a < mesh_element_size(mesh, element); a++) {
        const int32_t node = mesh_element_nodes(mesh, element)[a];
        if (cutting->of->local_node[node] == ABSENT)
            APPEND(cutting->pool, cutting->nodes, node);
        cutting->of->local_node[node] = 0;
    }
    return STATUS_OK;
}

static void number_members(IndexList members, int32_t numbers[])
{
    sort_integers(members.items, (int32_t)members.count);
    for (int32_t k = 0; k < members.count; k++)
        numbers[members.items[k]] = k;
}

static Status find_members(Cutting *cutting, int rank, Error *err)
{
    Division *of = cutting->of;
    const Lists *around = &of->elements_of_nodes;
    for (int32_t k = of->nodes_of_ranks.start[rank]; k < of->nodes_of_ranks.start[rank + 1]; k++) {
        APPEND(cutting->pool, cutting->nodes, of->nodes_of_ranks.items[k]);
        of->local_node[of->nodes_of_ranks.items[k]] = 0;
    }
    for (int64_t layer = 0, next = 0; layer < of->layers; layer++)
        for (const int64_t end = cutting->nodes.count; next < end; next++)
            for (int32_t node = cutting->nodes.items[next], k = around->start[node]; k < around->start[node + 1]; k++)
                if (of->local_element[around->items[k]] == ABSENT)
                    TRY(add_element(cutting, around->items[k], err));
    number_members(cutting->nodes, of->local_node);
    number_members(cutting->elements, of->local_element);
    return STATUS_OK;
}

/* NULL stays so. */
static Status pick_rows(Pool *pool, const void *from, const IndexList *rows, size_t size, void *to, Error *err)
{
    char *picked = from ? pool_allocate(pool, rows->count, size, err) : NULL;
    for (int64_t k = 0; picked && k < rows->count; k++)
        memcpy(picked + k * size, (const char *)from + rows->items[k] * size, size);
    memcpy(to, &picked, sizeof picked);
    return picked || !from ? STATUS_OK : STATUS_MACHINE;
}

#define PICK(to, from, rows) TRY(pick_rows(cutting->pool, from, &(rows), sizeof *(to), &(to), err))

/* `kept` gets the places of those that the subdomain has. */
static Status keep_members(const Cutting *cutting, IndexList given, const int32_t numbers[], IndexList *own,
                           IndexList *kept, Error *err)
{
    *own = (IndexList){0};
    for (int32_t k = 0; k < given.count; k++)
        if (numbers[given.items[k]] != ABSENT) {
            APPEND(cutting->pool, *own, numbers[given.items[k]]);
            APPEND(cutting->pool, *kept, k);
        }
    return STATUS_OK;
}

static Status keep_faces(const Cutting *cutting, FaceList given, FaceList *own, IndexList *kept, Error *err)
{
    *own = (FaceList){0};
    for (int32_t k = 0; k < given.count; k++) {
        Face face = given.items[k];
        face.element = cutting->of->local_element[face.element];
        if (face.element == ABSENT)
            continue;
        APPEND(cutting->pool, *own, face);
        APPEND(cutting->pool, *kept, k);
    }
    return STATUS_OK;
}

static Status cut_mesh(const Cutting *cutting, Mesh *mesh, Error *err)
{
    const Mesh *whole = &cutting->of->model->mesh;
    *mesh = (Mesh){.node_count = (int32_t)cutting->nodes.count, .element_count = (int32_t)cutting->elements.count};
    PICK(mesh->coords, whole->coords, cutting->nodes);
    PICK(mesh->node_ids, whole->node_ids, cutting->nodes);
    PICK(mesh->kinds, whole->kinds, cutting->elements);
    PICK(mesh->element_ids, whole->element_ids, cutting->elements);
    ALLOCATE(cutting->pool, mesh->first_node, mesh->element_count + 1);
    for (int32_t e = 0; e < mesh->element_count; e++)
        mesh->first_node[e + 1] = mesh->first_node[e] + mesh_element_size(whole, cutting->elements.items[e]);
    ALLOCATE(cutting->pool, mesh->element_nodes, mesh->first_node[mesh->element_count]);
    for (int32_t e = 0; e < mesh->element_count; e++)
        for (int a = 0; a < mesh_element_size(mesh, e); a++)
            mesh->element_nodes[mesh->first_node[e] + a] =
                cutting->of->local_node[mesh_element_nodes(whole, cutting->elements.items[e])[a]];
    return STATUS_OK;
}

static Status cut_grading(const Cutting *cutting, const Model *part, int32_t index, Error *err)
{
    const Grading *whole = part->materials.items[index].grading;
    IndexList rows = {0};
    Grading *own = NULL;
    ALLOCATE(cutting->pool, own, 1);
    ALLOCATE(cutting->pool, own->row_of, part->mesh.element_count);
    for (int32_t e = 0; e < cutting->elements.count; e++)
        if (part->material_of[e] == index) {
            own->row_of[e] = own->row_count++;
            APPEND(cutting->pool, rows, whole->row_of[cutting->elements.items[e]]);
        }
    own->graded = whole->graded;
    part->materials.items[index].grading = own;
    return pick_rows(cutting->pool, whole->values, &rows, sizeof(double) * whole->graded.count, &own->values, err);
}

static Status cut_materials(const Cutting *cutting, Model *part, Error *err)
{
    const Model *whole = cutting->of->model;
    PICK(part->material_of, whole->material_of, cutting->elements);
    PICK(part->initial_temperatures, whole->initial_temperatures, cutting->nodes);
    if (whole->initial_stresses) {
        ALLOCATE(cutting->pool, part->initial_stresses, 1);
        PICK(part->initial_stresses->of_element, whole->initial_stresses->of_element, cutting->elements);
    }
    for (int32_t m = 0; m < whole->materials.count; m++) {
        APPEND(cutting->pool, part->materials, whole->materials.items[m]);
        if (whole->materials.items[m].grading)
            TRY(cut_grading(cutting, part, m, err));
    }
    return STATUS_OK;
}

static Status cut_load(const Cutting *cutting, Load *load, Error *err)
{
    IndexList faces = {0};
    IndexList nodes = {0};
    TRY(keep_faces(cutting, load->faces, &load->faces, &faces, err));
    TRY(keep_members(cutting, load->nodes, cutting->of->local_node, &load->nodes, &nodes, err));
    TRY(keep_members(cutting, load->elements, cutting->of->local_element, &load->elements, &(IndexList){0}, err));
    PICK(load->shares, load->shares, faces);
    PICK(load->forces, load->forces, nodes);
    PICK(load->point_masses, load->point_masses, nodes);
    return STATUS_OK;
}

static Status cut_load_step(const Cutting *cutting, const LoadStep *whole, LoadStep *own, Error *err)
{
    *own = *whole;
    own->loads = (__typeof__(own->loads)){0};
    PICK(own->dirichlet_of, whole->dirichlet_of, cutting->nodes);
    PICK(own->velocities, whole->velocities, cutting->nodes);
    if (whole->temperatures) {
        ALLOCATE(cutting->pool, own->temperatures, 1);
        own->temperatures->count = (int32_t)cutting->nodes.count;
        PICK(own->temperatures->values, whole->temperatures->values, cutting->nodes);
        PICK(own->temperatures->curves, whole->temperatures->curves, cutting->nodes);
    }
    for (int64_t l = 0; l < whole->loads.count; l++) {
        APPEND(cutting->pool, own->loads, cutting->of->loads[whole->index][l]);
        TRY(cut_load(cutting, &own->loads.items[l], err));
    }
    return STATUS_OK;
}

/* A ghost may lie on the surface without any of its faces there. */
static Status cut_surface(const Cutting *cutting, Model *part, Subdomain *subdomain, Error *err)
{
    const Model *whole = cutting->of->model;
    IndexList faces = {0};
    IndexList places = {0};
    IndexList nodes = {0};
    bool *marked = NULL;
    TRY(keep_faces(cutting, whole->surface, &part->surface, &faces, err));
    ALLOCATE(cutting->pool, marked, part->mesh.node_count);
    mesh_mark_face_nodes(&part->mesh, &part->surface, marked);
    for (int32_t k = 0; k < whole->contact_nodes.count; k++) {
        const int32_t node = cutting->of->local_node[whole->contact_nodes.items[k]];
        if (node == ABSENT || !marked[node])
            continue;
        APPEND(cutting->pool, part->contact_nodes, node);
        APPEND(cutting->pool, places, k);
        APPEND(cutting->pool, nodes, whole->contact_nodes.items[k]);
    }
    subdomain->faces = faces.items;
    subdomain->contact_nodes = places.items;
    PICK(subdomain->surface_nodes, cutting->of->surface_nodes, nodes);
    return STATUS_OK;
}

Status division_extract(Division *division, int rank, Pool *pool, Model *part, Error *err)
{
    const Model *whole = division->model;
    Cutting *cutting = &(Cutting){division, .pool = pool};
    Subdomain *subdomain = NULL;
    TRY(find_members(cutting, rank, err));
    ALLOCATE(pool, subdomain, 1);
    *subdomain = (Subdomain){division->facts, rank, .nodes = cutting->nodes.items, .elements = cutting->elements.items};
    *part = (Model){.curves = whole->curves,
                    .obstacles = whole->obstacles,
                    .obstacle_names = whole->obstacle_names,
                    .obstacle_facets = whole->obstacle_facets,
                    .subdomain = subdomain};
    PICK(subdomain->owners, division->owners, cutting->nodes);
    PICK(subdomain->histories, division->histories, cutting->elements);
    TRY(cut_mesh(cutting, &part->mesh, err));
    TRY(cut_materials(cutting, part, err));
    TRY(cut_surface(cutting, part, subdomain, err));
    FOR_EACH (const LoadStep, load_step, whole->load_steps) {
        APPEND(pool, part->load_steps, (LoadStep){0});
        TRY(cut_load_step(cutting, load_step, model_last_load_step(part), err));
    }
    FOR_EACH (const int32_t, node, cutting->nodes)
        division->local_node[*node] = ABSENT;
    FOR_EACH (const int32_t, element, cutting->elements)
        division->local_element[*element] = ABSENT;
    return STATUS_OK;
}
