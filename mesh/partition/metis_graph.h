/* METIS's recursive bisection of a graph. It keeps a closer balance than the k-way method, for about the same cut. */
#ifndef MESH_PARTITION_METIS_GRAPH_H
#define MESH_PARTITION_METIS_GRAPH_H

#include "base/error.h"

#include <metis.h>

typedef struct {
    idx_t count;
    idx_t *start, *neighbors;
    idx_t *weights, *edge_weights; /* NULL where all are 1 */
} MetisGraph;

/* Gives each vertex its part. There are from 2 parts to as many as vertices, and some may stay empty. */
Status metis_partition(const MetisGraph *graph, int32_t part_count, int imbalance_per_mille, int32_t part[],
                       Error *err);

#endif
