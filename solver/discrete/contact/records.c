#include "solver/discrete/contact/records.h"

static Status download_nodal_forces(const Problem *problem, Pool *pool, double (**forces)[3], Error *err)
{
    const int64_t count = problem->model->contact_nodes.count * problem->model->obstacles.count;
    ALLOCATE(pool, *forces, count);
    backend_copy(problem->backend, *forces, problem->state->contact_forces, (size_t)count * sizeof **forces, TO_HOST);
    return backend_finish(problem->backend, err);
}

static Status download_records(const Problem *problem, Pool *pool, NodeRecord **records, Error *err)
{
    const int32_t count = problem->discretization->contact.host.body_node_count;
    ALLOCATE(pool, *records, count);
    backend_copy(problem->backend, *records, problem->state->contact_nodes, sizeof **records * count, TO_HOST);
    return backend_finish(problem->backend, err);
}

static void add_to_pair(const NodeRecord *record, bool is_first, PairResult *pair)
{
    for (int i = 0; i < 3; i++)
        pair->force[i] += record->force[i];
    pair->max_pressure = fmax(pair->max_pressure, record->pressure);
    pair->max_slip = fmax(pair->max_slip, record->slip);
    pair->least_gap = is_first ? record->gap : fmin(pair->least_gap, record->gap);
}

static void read_fields(const ContactSurfaces *surfaces, const NodeRecord records[], const ContactResults *results)
{
    const Pattern *copies = &surfaces->host.copies;
    for (int32_t row = 0; row < copies->row_count; row++)
        for (int32_t e = copies->row_start[row]; e < copies->row_start[row + 1]; e++) {
            const NodeRecord *record = &records[copies->columns[e]];
            const int32_t node = surfaces->mesh_nodes[copies->columns[e]];
            if (fabs(record->pressure) > fabs(results->pressure[node]))
                results->pressure[node] = record->pressure;
            results->gap[node] = e == copies->row_start[row] ? record->gap : fmin(results->gap[node], record->gap);
            results->slip[node] = fmax(results->slip[node], record->slip);
        }
}

static void read_records(const Problem *problem, const NodeRecord records[], const ContactResults *results)
{
    const ContactSurfaces *surfaces = &problem->discretization->contact;
    const Surfaces *host = &surfaces->host;
    for (int32_t n = 0; n < host->body_node_count; n++) {
        const int32_t pair = host->nodes[n].pair;
        const int32_t obstacle = host->pairs[pair].obstacle;
        if (!model_owns_node(problem->model, surfaces->mesh_nodes[n]))
            continue;
        for (int i = 0; i < 3 && results->on_nodes; i++)
            results->on_nodes[surfaces->mesh_nodes[n]][i] += records[n].force[i];
        for (int i = 0; i < 3 && results->on_obstacles && obstacle != NO_OBSTACLE; i++)
            results->on_obstacles[obstacle][i] -= records[n].force[i];
        if (results->pairs && obstacle == NO_OBSTACLE && n < host->slave_node_count)
            add_to_pair(&records[n], !n || host->nodes[n - 1].pair != pair, &results->pairs[pair]);
    }
    if (results->pressure)
        read_fields(surfaces, records, results);
}

Status contact_records_read(const Problem *problem, const ContactResults *results, Error *err)
{
    const Model *model = problem->model;
    const int64_t obstacles = model->obstacles.count;
    SCRATCH(scratch);
    double(*forces)[3] = NULL;
    NodeRecord *records = NULL;
    TRY(download_nodal_forces(problem, &scratch, &forces, err));
    for (int64_t k = 0; k < model->contact_nodes.count * obstacles; k++)
        for (int i = 0; i < 3 && model_owns_node(model, model->contact_nodes.items[k / obstacles]); i++) {
            if (results->on_nodes)
                results->on_nodes[model->contact_nodes.items[k / obstacles]][i] += forces[k][i];
            if (results->on_obstacles)
                results->on_obstacles[k % obstacles][i] -= forces[k][i];
        }
    if (problem->state->contact_nodes) {
        TRY(download_records(problem, &scratch, &records, err));
        read_records(problem, records, results);
    }
    if (results->on_obstacles)
        ranks_reduce(problem->backend, REDUCE_SUM, *results->on_obstacles, 3 * obstacles);
    return STATUS_OK;
}

Status contact_records_list_places(const Problem *problem, Pool *pool, ContactPlaces *places, Error *err)
{
    const Model *model = problem->model;
    const State *state = problem->state;
    const ContactSurfaces *surfaces = &problem->discretization->contact;
    for (int64_t k = 0; k < model->contact_nodes.count * model->obstacles.count; k++) {
        APPEND(pool, places->nodes, model->contact_nodes.items[k / model->obstacles.count]);
        APPEND(pool, places->forces, state->contact_forces + 3 * k);
    }
    for (int32_t n = 0; n < surfaces->host.body_node_count; n++) {
        APPEND(pool, places->nodes, surfaces->mesh_nodes[n]);
        APPEND(pool, places->forces, state->contact_nodes[n].force);
    }
    return STATUS_OK;
}

/* The share of its faces that a corner stands for, at rest. */
static double node_area(const Surfaces *host, int32_t node)
{
    double area = 0;
    for (int32_t e = host->faces_of_nodes.row_start[node]; e < host->faces_of_nodes.row_start[node + 1]; e++) {
        const SurfaceFace *face = &host->faces[host->faces_of_nodes.columns[e] / MAX_SIDE_NODES];
        const FaceShape shape = surface_shape(&(SurfaceContact){.surfaces = *host}, face, NULL);
        const int corners = face_corner_count(face->node_count);
        double at[2];
        double normal[3];
        const double weight = lobatto_point(corners, host->faces_of_nodes.columns[e] % MAX_SIDE_NODES % corners, at);
        const FacePoint point = face_point(&shape, corners, at);
        area += weight * face_point_normal(&point, normal);
    }
    return area;
}

Status contact_records_take_nodal_forces(const Problem *problem, Error *err)
{
    const Model *model = problem->model;
    const ContactSurfaces *surfaces = &problem->discretization->contact;
    const Surfaces *host = &surfaces->host;
    const int64_t obstacles = model->obstacles.count;
    SCRATCH(scratch);
    double(*forces)[3] = NULL;
    NodeRecord *records = NULL;
    TRY(download_nodal_forces(problem, &scratch, &forces, err));
    TRY(download_records(problem, &scratch, &records, err));
    for (int32_t n = 0; n < host->slave_node_count; n++) {
        const int32_t obstacle = host->pairs[host->nodes[n].pair].obstacle;
        if (obstacle == NO_OBSTACLE)
            continue;
        const int64_t place =
            find_sorted(model->contact_nodes.items, 0, (int32_t)model->contact_nodes.count, surfaces->mesh_nodes[n]);
        const double *force = forces[place * obstacles + obstacle];
        const double pressure = sqrt(vector_dot(force, force)) / node_area(host, n);
        if (pressure > 0)
            records[n] = (NodeRecord){{force[0], force[1], force[2]}, pressure, pressure, pressure, .gap = 0};
    }
    backend_copy(problem->backend, problem->state->contact_nodes, records, sizeof *records * host->body_node_count,
                 TO_BACKEND);
    backend_clear(problem->backend, problem->state->contact_forces,
                  sizeof *forces * model->contact_nodes.count * obstacles);
    return STATUS_OK;
}

void contact_records_clear(const Problem *problem)
{
    const Surfaces *host = &problem->discretization->contact.host;
    backend_clear(problem->backend, problem->state->contact_nodes, sizeof(NodeRecord) * host->body_node_count);
    backend_clear(problem->backend, problem->state->contact_faces, sizeof(FaceRecord) * host->slave_count);
}

void contact_records_warn_of_overlap(const Problem *problem, double share)
{
    if (share > 0.01 && problem->load_step->analysis.type != ANALYSIS_NONLINEAR_STATIC)
        log_warning(problem->log,
                    "surfaces in contact start up to %.2g of an element deep in each other, and stay so without a "
                    "force; a nonlinear_static load step before this one would press an interference fit",
                    share);
}
