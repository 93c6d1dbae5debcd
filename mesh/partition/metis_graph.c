#include "mesh/partition/metis_graph.h"

#include "mesh/partition/metis_guard.h"

Status metis_partition(const MetisGraph *graph, int32_t part_count, int imbalance_per_mille, int32_t part[], Error *err)
{
    SCRATCH(scratch);
    idx_t options[METIS_NOPTIONS];
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_UFACTOR] = imbalance_per_mille;
    idx_t count = graph->count;
    idx_t constraints = 1;
    idx_t parts = part_count;
    idx_t cut = 0;
    idx_t *found = NULL;
    ALLOCATE(&scratch, found, count);
    USING_METIS;
    const int outcome = METIS_PartGraphRecursive(&count, &constraints, graph->start, graph->neighbors, graph->weights,
                                                 NULL, graph->edge_weights, &parts, NULL, NULL, options, &cut, found);
    if (outcome != METIS_OK)
        return FAIL(err, STATUS_MACHINE, "METIS could not partition the mesh (code %d)", outcome);
    for (idx_t v = 0; v < count; v++)
        part[v] = found[v];
    return STATUS_OK;
}
