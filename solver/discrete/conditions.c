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
    LIST(NodalCondition) conditions;
    int32_t *first_condition; /* [node_count] */
    LIST(LoadedFace) faces;
    IndexList corner_conditions; /* for each of MAX_SIDE_NODES places in each face; -1 where unused */
} ConditionList;

static void conditions_release(ConditionList *list)
{
    pool_release(&list->pool);
}

static Status add_condition(ConditionList *list, int32_t mesh_node, NodalCondition condition, Error *err)
{
    int32_t *first = &list->first_condition[list->layout->node_of_mesh[mesh_node]];
    condition.next = *first;
    *first = (int32_t)list->conditions.count;
    APPEND(&list->pool, list->conditions, condition);
    return STATUS_OK;
}

static bool follows_surface(const Model *model, const Load *load)
{
    return load->kind == LOAD_PRESSURE && model_is_finite_strain(model);
}

/* Gives each of the load's nodes one condition. */
static Status add_following_pressure(ConditionList *list, const Load *load, Error *err)
{
    const Mesh *mesh = &list->model->mesh;
    const int64_t first_of_load = list->conditions.count;
    for (int64_t f = 0; f < load->faces.count; f++) {
        const Face face = load->faces.items[f];
        LoadedFace loaded = {.pressure = load->value[0], .table = mesh->kinds[face.element] * MAX_SIDES + face.side};
        int32_t nodes[MAX_SIDE_NODES];
        const int count = mesh_face_nodes(mesh, face, nodes);
        gather_vectors(mesh->coords, nodes, count, loaded.coords);
        for (int a = 0; a < count; a++) {
            loaded.nodes[a] = list->layout->node_of_mesh[nodes[a]];
            if (list->first_condition[loaded.nodes[a]] < first_of_load)
                TRY(add_condition(list, nodes[a],
                                  (NodalCondition){.curve = load->curve, .constrained_axis = CONDITION_IS_LOAD}, err));
        }
        for (int a = 0; a < MAX_SIDE_NODES; a++)
            APPEND(&list->pool, list->corner_conditions, a < count ? list->first_condition[loaded.nodes[a]] : -1);
        APPEND(&list->pool, list->faces, loaded);
    }
    return STATUS_OK;
}

static Status upload_follower_loads(ConditionList *list, Arena *arena, FollowerLoads *follower_loads, Error *err)
{
    const Model *model = list->model;
    for (int64_t l = 0; l < model->loads.count; l++)
        if (follows_surface(model, &model->loads.items[l]))
            TRY(add_following_pressure(list, &model->loads.items[l], err));
    follower_loads->count = (int32_t)list->conditions.count;
    if (!follower_loads->count)
        return STATUS_OK;
    Lists corners = {0};
    SideTable *tables = NULL;
    TRY(group_by_key(list->corner_conditions.items, (int32_t)list->corner_conditions.count, follower_loads->count,
                     &list->pool, &corners, err));
    ALLOCATE(&list->pool, tables, ELEMENT_KIND_COUNT * MAX_SIDES);
    for (int t = 0; t < ELEMENT_KIND_COUNT * MAX_SIDES; t++)
        tables[t] = element_table(t / MAX_SIDES)->sides[t % MAX_SIDES];
    follower_loads->first_corner = UPLOAD(arena, corners.start, corners.count + 1);
    follower_loads->corners = UPLOAD(arena, corners.items, corners.start[corners.count]);
    follower_loads->faces = UPLOAD(arena, list->faces.items, list->faces.count);
    follower_loads->tables = UPLOAD(arena, tables, (int64_t)ELEMENT_KIND_COUNT * MAX_SIDES);
    return STATUS_OK;
}

/* Moves the force on a node into a condition. */
static Status take_force(ConditionList *list, int32_t curve, int32_t node, double force[3], Error *err)
{
    if (force[0] == 0 && force[1] == 0 && force[2] == 0)
        return STATUS_OK;
    const NodalCondition condition = {{force[0], force[1], force[2]}, curve, CONDITION_IS_LOAD, 0};
    force[0] = force[1] = force[2] = 0;
    return add_condition(list, node, condition, err);
}

static Status take_forces(ConditionList *list, const Load *load, double forces[][3], Error *err)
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

/* The loads along one curve that keep their direction add up to one condition a node. */
static Status add_fixed_loads(ConditionList *list, Error *err)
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
        if (model->dirichlet_of[node][axis] == UNCONSTRAINED ||
            model->dirichlets.items[model->dirichlet_of[node][axis]].value != 0)
            return false;
    return true;
}

static Status add_dirichlets(ConditionList *list, Error *err)
{
    const Model *model = list->model;
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int axis = 0; axis < 3; axis++) {
            if (model->dirichlet_of[n][axis] == UNCONSTRAINED || never_moves(model, n))
                continue;
            const Dirichlet *dirichlet = &model->dirichlets.items[model->dirichlet_of[n][axis]];
            NodalCondition condition = {.curve = dirichlet->curve, .constrained_axis = axis};
            condition.value[axis] = dirichlet->value;
            TRY(add_condition(list, n, condition, err));
        }
    return STATUS_OK;
}

Status conditions_upload(const Problem *problem, const double masses[], const double weights[], Arena *arena,
                         ForceRequest *request, Error *err)
{
    const Model *model = problem->model;
    const Layout *layout = &problem->layout;
    const Precision precision = request->settings.precision;
    SCOPED(conditions_release)
    ConditionList list = {.masses = masses, .weights = weights, .model = model, .layout = layout};
    ALLOCATE(&list.pool, list.first_condition, layout->node_count);
    memset(list.first_condition, NO_CONDITION, (size_t)layout->node_count * sizeof *list.first_condition);
    TRY(upload_follower_loads(&list, arena, &request->follower_loads, err));
    const int64_t first_cell_condition = list.conditions.count;
    IndexList cell_nodes = {0};
    TRY(pressure_cells_upload(problem, arena, &request->nodal_pressure, &list.pool, &cell_nodes, err));
    for (int64_t c = 0; c < cell_nodes.count; c++)
        TRY(add_condition(&list, cell_nodes.items[c], (NodalCondition){.constrained_axis = CONDITION_IS_INTERNAL_FORCE},
                          err));
    TRY(add_fixed_loads(&list, err));
    TRY(add_dirichlets(&list, err));

    double *inverse_mass = NULL;
    ALLOCATE(&list.pool, inverse_mass, layout->node_count);
#pragma omp parallel for num_threads(team_size())
    for (int32_t n = 0; n < layout->node_count; n++)
        if (!never_moves(model, layout->mesh_node[n]))
            inverse_mass[n] = (list.first_condition[n] == NO_CONDITION ? 1 : -1) / masses[layout->mesh_node[n]];
    request->motion.inverse_mass = arena_upload_reals(arena, precision, inverse_mass, layout->node_count);
    request->motion.first_condition =
        UPLOAD(arena, list.first_condition, list.conditions.count ? layout->node_count : 0);
    request->motion.conditions = request->follower_loads.conditions =
        UPLOAD(arena, list.conditions.items, list.conditions.count);
    request->nodal_pressure.conditions = request->follower_loads.conditions + first_cell_condition;
    request->nodal_pressure.displacement = request->motion.displacement;
    request->nodal_pressure.single = request->follower_loads.single = precision == PRECISION_SINGLE;
    request->follower_loads.displacement = request->motion.displacement;
    return backend_finish(problem->backend, err);
}
