#include "mesh/partition/dissection.h"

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
    /* It draws on rand(), so two sessions must not be in it at once. */
#pragma omp critical(metis)
    outcome = METIS_NodeND(&count, start, neighbours, NULL, NULL, order, inverse);
    if (outcome != METIS_OK)
        return FAIL(err, STATUS_MACHINE, "METIS could not order the unknowns (code %d)", outcome);
    for (int32_t v = 0; v < count; v++)
        places[v] = inverse[v];
    return STATUS_OK;
}
