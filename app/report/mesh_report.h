#ifndef APP_REPORT_MESH_REPORT_H
#define APP_REPORT_MESH_REPORT_H

#include "app/report/json.h"
#include "mesh/mesh.h"

/* Counts, volume, bounds, quality, valence, parts and sets. Warns of parts that touch and are not joined. */
Status mesh_report(const Mesh *mesh, const Log *log, json_t **report, Error *err);

/* On the terminal: the counts in one line, or everything. */
void mesh_report_print_counts(const json_t *report);
void mesh_report_print(const json_t *report);

#endif
