#include "mesh/partition/dissection.h"

#include "mesh/geometry.h"
#include "mesh/partition/metis_guard.h"

#include <metis.h>

Status dissection_order(const Lists *graph, int32_t places[], Error *err)
{
    SCRATCH(scratch);
    idx_t count = graph->count;
    idx_t *start = NULL;
    idx_t *neighbours = NULL;
    idx_t *order = NULL;
    idx_t *inverse = NULL;
    ALLOCATE(&scratch, start, count + 1);
    ALLOCATE(&scratch, neighbours, graph->start[count]);
    ALLOCATE(&scratch, order, count);
    ALLOCATE(&scratch, inverse, count);
    for (int32_t v = 0; v < count; v++) {
        start[v + 1] = start[v];
        for (int32_t k = graph->start[v]; k < graph->start[v + 1]; k++)
            if (graph->items[k] != v)
                neighbours[start[v + 1]++] = graph->items[k];
    }
    int outcome = METIS_OK;
    {
        USING_METIS;
        outcome = METIS_NodeND(&count, start, neighbours, NULL, NULL, order, inverse);
    }
    if (outcome != METIS_OK)
        return FAIL(err, STATUS_MACHINE, "METIS could not order the unknowns (code %d)", outcome);
    for (int32_t v = 0; v < count; v++)
        places[v] = inverse[v];
    return STATUS_OK;
}

Status dissection_cut_size(const Mesh *mesh, int32_t *size, Error *err)
{
    SCRATCH(scratch);
    uint8_t *sides = NULL; /* of each node's elements: two bits for each axis */
    double middle[3] = {0};
    int32_t shared[3] = {0};
    ALLOCATE(&scratch, sides, mesh->node_count);
    for (int32_t n = 0; n < mesh->node_count; n++)
        for (int i = 0; i < 3; i++)
            middle[i] += mesh->coords[n][i] / mesh->node_count;
    int32_t below[3] = {0};
    for (int32_t e = 0; e < mesh->element_count; e++) {
        double centre[3];
        unsigned side = 0;
        mesh_element_centre(mesh, e, centre);
        for (int i = 0; i < 3; i++) {
            side |= (centre[i] < middle[i] ? 1U : 2U) << 2 * i;
            below[i] += centre[i] < middle[i];
        }
        for (int a = 0; a < mesh_element_size(mesh, e); a++)
            sides[mesh_element_nodes(mesh, e)[a]] |= side;
    }
    *size = 0;
    for (int i = 0; i < 3; i++) {
        for (int32_t n = 0; n < mesh->node_count; n++)
            shared[i] += (sides[n] >> 2 * i & 3) == 3;
        const bool halves = MIN(below[i], mesh->element_count - below[i]) >= mesh->element_count / 4;
        if (halves && (*size == 0 || shared[i] < *size))
            *size = shared[i];
    }
    return STATUS_OK;
}
