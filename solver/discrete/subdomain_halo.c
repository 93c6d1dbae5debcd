#include "solver/discrete/subdomain_halo.h"

#include "solver/model/subdomain.h"
#include "solver/ranks/halo.h"

static Status mark_patches(Discretization *own, Error *err)
{
    const Layout *layout = &own->layout;
    ALLOCATE(&own->pool, own->patches_at_ghosts, layout->patch_count);
    for (int32_t p = 0; p < layout->patch_count; p++)
        for (int32_t k = 0; k < layout->patches[p].local_count; k++)
            own->patches_at_ghosts[p] |= !model_owns_node(
                own->model, layout->mesh_node[layout->global_node[layout->patches[p].first_local + k]]);
    return STATUS_OK;
}

/* A ghost is asked for by its number in the whole. */
Status subdomain_halo_open(Discretization *discretization, Error *err)
{
    const Model *model = discretization->model;
    const Layout *layout = &discretization->layout;
    const int32_t count = layout->node_count;
    SCRATCH(scratch);
    int32_t *owners = NULL;
    int32_t *keys = NULL;
    Lists received = {0};
    Lists sent = {0};
    ALLOCATE(&scratch, owners, count);
    ALLOCATE(&scratch, keys, count);
    for (int32_t n = 0; n < count; n++) {
        owners[n] = model_owns_node(model, layout->mesh_node[n]) ? -1 : model->subdomain->owners[layout->mesh_node[n]];
        keys[n] = model_whole_node(model, layout->mesh_node[n]);
    }
    TRY(halo_find_lists(discretization->backend, (Ownership){count, owners, keys}, &discretization->pool, &sent,
                        &received, err));
    for (int32_t k = 0; k < sent.start[sent.count]; k++)
        sent.items[k] = layout->node_of_mesh[find_sorted(model->subdomain->nodes, 0, count, sent.items[k])];
    TRY(halo_open(&discretization->arena, sent, received, &discretization->halo, err));
    return mark_patches(discretization, err);
}
