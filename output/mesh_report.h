#ifndef OUTPUT_MESH_REPORT_H
#define OUTPUT_MESH_REPORT_H

#include "mesh/topology.h"
#include "output/json.h"

/* Counts, volume, bounds, quality, valence, parts and sets. Warns of parts that touch and are not joined. */
Status mesh_report(const Mesh *mesh, const PartLabels *labels, const Log *log, json_t **report, Error *err);

#endif
