#include "solver/discrete/conditions.h"

#include "base/threads.h"
#include "solver/discrete/pressure_cells.h"
#include "solver/model/loads.h"

#include <string.h>

typedef struct {
    Pool pool;
    const double *masses, *weights;
    const Model *model;
    const Layout *layout;
    LIST(Term) terms;
    int32_t *first_term; /* [node_count] */
    LIST(PressedFace) faces;
    IndexList corner_terms; /* for each of MAX_SIDE_NODES places in each face; -1 where unused */
} Terms;

static void terms_release(Terms *list)
{
    pool_release(&list->pool);
}

static Status add_term(Terms *list, int32_t mesh_node, Term term, Error *err)
{
    int32_t *first = &list->first_term[list->layout->node_of_mesh[mesh_node]];
    term.next = *first;
    *first = (int32_t)list->terms.count;
    APPEND(&list->pool, list->terms, term);
    return STATUS_OK;
}

static bool follows_surface(const Model *model, const Load *load)
{
    return load->kind == LOAD_PRESSURE && model_is_finite_strain(model);
}

/* Gives each of the load's nodes one term. */
static Status add_following_pressure(Terms *list, const Load *load, Error *err)
{
    const Mesh *mesh = &list->model->mesh;
    const int64_t first_of_load = list->terms.count;
    for (int64_t f = 0; f < load->faces.count; f++) {
        const Face face = load->faces.items[f];
        PressedFace pressed = {.pressure = load->value[0], .table = mesh->kinds[face.element] * MAX_SIDES + face.side};
        int32_t nodes[MAX_SIDE_NODES];
        const int count = mesh_face_nodes(mesh, face, nodes);
        gather_vectors(mesh->coords, nodes, count, pressed.coords);
        for (int a = 0; a < count; a++) {
            pressed.nodes[a] = list->layout->node_of_mesh[nodes[a]];
            if (list->first_term[pressed.nodes[a]] < first_of_load)
                TRY(add_term(list, nodes[a], (Term){.curve = load->curve, .held_axis = TERM_IS_LOAD}, err));
        }
        for (int a = 0; a < MAX_SIDE_NODES; a++)
            APPEND(&list->pool, list->corner_terms, a < count ? list->first_term[pressed.nodes[a]] : -1);
        APPEND(&list->pool, list->faces, pressed);
    }
    return STATUS_OK;
}

static Status upload_pressures(Terms *list, Arena *arena, Pressures *pressures, Error *err)
{
    const Model *model = list->model;
    for (int64_t l = 0; l < model->loads.count; l++)
        if (follows_surface(model, &model->loads.items[l]))
            TRY(add_following_pressure(list, &model->loads.items[l], err));
    pressures->count = (int32_t)list->terms.count;
    if (!pressures->count)
        return STATUS_OK;
    Lists corners = {0};
    SideTable *tables = NULL;
    TRY(group_by_key(list->corner_terms.items, (int32_t)list->corner_terms.count, pressures->count, &list->pool,
                     &corners, err));
    ALLOCATE(&list->pool, tables, ELEMENT_KIND_COUNT * MAX_SIDES);
    for (int t = 0; t < ELEMENT_KIND_COUNT * MAX_SIDES; t++)
        tables[t] = element_table(t / MAX_SIDES)->sides[t % MAX_SIDES];
    pressures->first_corner = UPLOAD(arena, corners.start, corners.count + 1);
    pressures->corners = UPLOAD(arena, corners.items, corners.start[corners.count]);
    pressures->faces = UPLOAD(arena, list->faces.items, list->faces.count);
    pressures->tables = UPLOAD(arena, tables, (int64_t)ELEMENT_KIND_COUNT * MAX_SIDES);
    return STATUS_OK;
}

/* Moves the force on a node into a term. */
static Status take_force(Terms *list, int32_t curve, int32_t node, double force[3], Error *err)
{
    if (force[0] == 0 && force[1] == 0 && force[2] == 0)
        return STATUS_OK;
    const Term term = {{force[0], force[1], force[2]}, curve, TERM_IS_LOAD, 0};
    force[0] = force[1] = force[2] = 0;
    return add_term(list, node, term, err);
}

static Status take_forces(Terms *list, const Load *load, double forces[][3], Error *err)
{
    const Mesh *mesh = &list->model->mesh;
    for (int32_t n = 0; load->kind == LOAD_GRAVITY && n < mesh->node_count; n++)
        TRY(take_force(list, load->curve, n, forces[n], err));
    FOR_EACH (const int32_t, node, load->nodes)
        TRY(take_force(list, load->curve, *node, forces[*node], err));
    FOR_EACH (const Face, face, load->faces) {
        int32_t nodes[MAX_SIDE_NODES];
        for (int a = mesh_face_nodes(mesh, *face, nodes); a-- > 0;)
            TRY(take_force(list, load->curve, nodes[a], forces[nodes[a]], err));
    }
    return STATUS_OK;
}

/* The loads along one curve that keep their direction add up to one term a node. */
static Status add_fixed_loads(Terms *list, Error *err)
{
    const Model *model = list->model;
    SCRATCH(scratch);
    double(*forces)[3] = NULL;
    int32_t *curves = NULL;
    Lists by_curve = {0};
    ALLOCATE(&scratch, forces, model->mesh.node_count);
    ALLOCATE(&scratch, curves, model->loads.count);
    for (int64_t l = 0; l < model->loads.count; l++) {
        const Load *load = &model->loads.items[l];
        const bool fixed = load->kind == LOAD_GRAVITY ? list->weights != list->masses : !follows_surface(model, load);
        curves[l] = fixed ? load->curve : -1;
    }
    TRY(group_by_key(curves, (int32_t)model->loads.count, (int32_t)model->curves.count, &scratch, &by_curve, err));
    for (int32_t curve = 0; curve < by_curve.count; curve++) {
        for (int32_t k = by_curve.start[curve]; k < by_curve.start[curve + 1]; k++) {
            const Load *load = &model->loads.items[by_curve.items[k]];
            load_add_forces(model, load, 1, NULL, forces);
            /* Gravity acts as an acceleration, so this makes up for a mass that is not the node's weight. */
            for (int64_t i = 0; load->kind == LOAD_GRAVITY && i < 3 * (int64_t)model->mesh.node_count; i++)
                forces[i / 3][i % 3] += (list->weights[i / 3] - list->masses[i / 3]) * load->value[i % 3];
        }
        for (int32_t k = by_curve.start[curve]; k < by_curve.start[curve + 1]; k++)
            TRY(take_forces(list, &model->loads.items[by_curve.items[k]], forces, err));
    }
    return STATUS_OK;
}

static bool never_moves(const Model *model, int32_t node)
{
    for (int axis = 0; axis < 3; axis++)
        if (model->hold_of[node][axis] == NOT_HELD || model->holds.items[model->hold_of[node][axis]].value != 0)
            return false;
    return true;
}

static Status add_holds(Terms *list, Error *err)
{
    const Model *model = list->model;
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int axis = 0; axis < 3; axis++) {
            if (model->hold_of[n][axis] == NOT_HELD || never_moves(model, n))
                continue;
            const Hold *hold = &model->holds.items[model->hold_of[n][axis]];
            Term term = {.curve = hold->curve, .held_axis = axis};
            term.value[axis] = hold->value;
            TRY(add_term(list, n, term, err));
        }
    return STATUS_OK;
}

Status terms_upload(const Problem *problem, const double masses[], const double weights[], Arena *arena,
                    ForceRequest *request, Error *err)
{
    const Model *model = problem->model;
    const Layout *layout = &problem->layout;
    const Precision precision = request->settings.precision;
    SCOPED(terms_release) Terms list = {.masses = masses, .weights = weights, .model = model, .layout = layout};
    ALLOCATE(&list.pool, list.first_term, layout->node_count);
    memset(list.first_term, NO_TERM, (size_t)layout->node_count * sizeof *list.first_term);
    TRY(upload_pressures(&list, arena, &request->pressures, err));
    const int64_t first_cell_term = list.terms.count;
    IndexList cell_nodes = {0};
    TRY(pressure_cells_upload(problem, arena, &request->nodal_pressure, &list.pool, &cell_nodes, err));
    for (int64_t c = 0; c < cell_nodes.count; c++)
        TRY(add_term(&list, cell_nodes.items[c], (Term){.held_axis = TERM_IS_INNER_LOAD}, err));
    TRY(add_fixed_loads(&list, err));
    TRY(add_holds(&list, err));

    double *inverse_mass = NULL;
    ALLOCATE(&list.pool, inverse_mass, layout->node_count);
#pragma omp parallel for num_threads(team_size())
    for (int32_t n = 0; n < layout->node_count; n++)
        if (!never_moves(model, layout->mesh_node[n]))
            inverse_mass[n] = (list.first_term[n] == NO_TERM ? 1 : -1) / masses[layout->mesh_node[n]];
    request->motion.inverse_mass = arena_upload_reals(arena, precision, inverse_mass, layout->node_count);
    request->motion.first_term = UPLOAD(arena, list.first_term, list.terms.count ? layout->node_count : 0);
    request->motion.terms = request->pressures.terms = UPLOAD(arena, list.terms.items, list.terms.count);
    request->nodal_pressure.terms = request->pressures.terms + first_cell_term;
    request->nodal_pressure.displacement = request->motion.displacement;
    request->nodal_pressure.single = request->pressures.single = precision == PRECISION_SINGLE;
    request->pressures.displacement = request->motion.displacement;
    return backend_finish(problem->backend, err);
}
