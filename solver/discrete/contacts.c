#include "solver/discrete/contacts.h"

Status contacts_upload(const Problem *problem, const double masses[], Arena *arena, Contacts *contacts, Error *err)
{
    const Model *model = problem->model;
    *contacts =
        (Contacts){.count = (int32_t)model->contact_nodes.count, .obstacle_count = (int32_t)model->obstacles.count};
    SCRATCH(scratch);
    ContactNode *nodes = NULL;
    ALLOCATE(&scratch, nodes, contacts->count);
    for (int32_t k = 0; k < contacts->count; k++) {
        const int32_t node = model->contact_nodes.items[k];
        const double *x = model->mesh.coords[node];
        nodes[k] = (ContactNode){
            {x[0], x[1], x[2]}, masses[node], problem->layout.node_of_mesh[node], model_constrained_axes(model, node)};
    }
    contacts->nodes = UPLOAD(arena, nodes, contacts->count);
    contacts->obstacles = UPLOAD(arena, model->obstacles.items, contacts->obstacle_count);
    NEW_ARRAY(arena, contacts->forces, 3 * (int64_t)contacts->count * contacts->obstacle_count);
    return STATUS_OK;
}

Status contacts_download(const Problem *problem, const Contacts *contacts, Solution *solution, Error *err)
{
    const Model *model = problem->model;
    const int64_t count = (int64_t)contacts->count * contacts->obstacle_count;
    if (!count)
        return STATUS_OK;
    SCRATCH(scratch);
    double(*forces)[3] = NULL;
    ALLOCATE(&scratch, forces, count);
    ALLOCATE(&solution->pool, solution->contact, model->mesh.node_count);
    ALLOCATE(&solution->pool, solution->obstacle_forces, contacts->obstacle_count);
    backend_copy(problem->backend, forces, contacts->forces, (size_t)count * sizeof *forces, TO_HOST);
    for (int64_t k = 0; k < count; k++)
        for (int i = 0; i < 3; i++) {
            solution->contact[model->contact_nodes.items[k / contacts->obstacle_count]][i] += forces[k][i];
            solution->obstacle_forces[k % contacts->obstacle_count][i] -= forces[k][i];
        }
    return backend_finish(problem->backend, err);
}
