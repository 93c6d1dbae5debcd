#include "mesh/partition/dual_graph.h"

#include "base/threads.h"
#include "mesh/partition/metis_graph.h"
#include "mesh/topology.h"

enum { IMBALANCE_PER_MILLE = 1 };
/* Pieces are asked for this much smaller than a patch, so that few turn out too large. */
static const double slack = 1.01;

/* For each side of each marker's element, the marker beyond it, or -1. */
static Status find_neighbors(const Mesh *mesh, const Marker *markers, int32_t count, int sides, idx_t *beyond,
                             Error *err)
{
    SCRATCH(scratch);
    WideKey *keys = NULL;
    int32_t *first = NULL;
    ALLOCATE(&scratch, keys, count * sides);
    ALLOCATE(&scratch, first, count * sides);
#pragma omp parallel for num_threads(team_size())
    for (int32_t face = 0; face < count * sides; face++) {
        keys[face] = mesh_face_key(mesh, (Face){markers[face / sides].element, face % sides});
        beyond[face] = -1;
    }
    TRY(find_first_equal(keys, count * sides, first, err));
    for (int32_t face = 0; face < count * sides; face++)
        if (first[face] / sides != face / sides && beyond[first[face]] < 0) {
            beyond[face] = first[face] / sides;
            beyond[first[face]] = face / sides;
        }
    return STATUS_OK;
}

/* METIS wants each edge once in each direction, though two elements may share several faces. */
static Status connect_elements(const Mesh *mesh, const Marker *markers, Pool *pool, MetisGraph *graph, Error *err)
{
    const int sides = mesh_element_shape(mesh, markers[0].element)->side_count;
    ALLOCATE(pool, graph->start, graph->count + 1);
    ALLOCATE(pool, graph->neighbors, graph->count * sides);
    TRY(find_neighbors(mesh, markers, graph->count, sides, graph->neighbors, err));
    idx_t edges = 0;
    for (idx_t m = 0; m < graph->count; m++) {
        for (int side = 0; side < sides; side++) {
            const idx_t other = graph->neighbors[m * sides + side];
            bool wanted = other >= 0;
            for (idx_t k = graph->start[m]; k < edges; k++)
                wanted = wanted && graph->neighbors[k] != other;
            if (wanted)
                graph->neighbors[edges++] = other;
        }
        graph->start[m + 1] = edges;
    }
    return STATUS_OK;
}

Status dual_graph_cut(const Mesh *mesh, const Marker *markers, int32_t count, int32_t patch_size, Pool *pool,
                      Lists *pieces, Error *err)
{
    SCRATCH(scratch);
    const int32_t piece_count = (int32_t)ceil(slack * count / patch_size);
    MetisGraph graph = {.count = count};
    int32_t *piece_of = NULL;
    ALLOCATE(&scratch, piece_of, count);
    TRY(connect_elements(mesh, markers, &scratch, &graph, err));
    TRY(metis_partition(&graph, piece_count, IMBALANCE_PER_MILLE, piece_of, err));
    return group_by_key(piece_of, count, piece_count, pool, pieces, err);
}
