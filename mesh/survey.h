/* What `info` tells of a mesh: its size, the quality of its elements, and its parts. */
#ifndef MESH_SURVEY_H
#define MESH_SURVEY_H

#include "mesh/geometry.h"
#include "mesh/topology.h"

enum { QUALITY_BINS = 10, WORST_LISTED = 5, PARTS_LISTED = 10 };

/* Quality is the least scaled Jacobian over the corners: 1 for the regular shape, 0 for a flat corner. */
typedef struct {
    double quality;
    int32_t element;
} RatedElement;

typedef struct {
    double volume;
    Bounds bounds;
    double mean_quality;
    int32_t histogram[ELEMENT_KIND_COUNT][QUALITY_BINS];
    RatedElement worst[WORST_LISTED]; /* the worst first */
    int worst_count;
    int32_t element_counts[ELEMENT_KIND_COUNT];
} MeshSurvey;

MeshSurvey mesh_survey(const Mesh *mesh);

typedef struct {
    int32_t node_count, element_count;
    Bounds bounds;
} Part;

/* Parts share no node. */
typedef struct {
    int32_t count;
    Part largest[PARTS_LISTED];
    int32_t coincident_count; /* nodes that lie on a node of another part */
    int32_t coincident[2];    /* the first such pair */
} PartSurvey;

Status mesh_survey_parts(const Mesh *mesh, const PartLabels *labels, PartSurvey *survey, Error *err);

/* Appends what coincident nodes mean, and where they are. */
void mesh_describe_coincidence(const Mesh *mesh, const PartSurvey *survey, Error *text);

#endif
