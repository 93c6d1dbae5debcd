/* What the report can hide: each material of each separate body. */
#ifndef OUTPUT_GALLERY_PARTS_H
#define OUTPUT_GALLERY_PARTS_H

#include "solver/discrete/problem.h"
#include "solver/results/bonds.h"

/* Where there are more, bodies are not told apart. Materials that are still too many share the last part. */
enum { MOST_PARTS = 64, NO_PART = -1 };

typedef struct {
    const Model *model;
    Bonds bonds;
    int count;
    int32_t materials[MOST_PARTS]; /* of each, rising */
    int32_t *of_site;              /* NO_PART at a node that has bonds, or no element */
    const int32_t *bodies;         /* [node_count], a label; NULL where they are not told apart */
    bool merged;
} Parts;

Status parts_find(const Problem *problem, Pool *pool, Parts *parts, Error *err);

static inline int32_t parts_site(const Parts *parts, int32_t element, int32_t node)
{
    return bonds_site(&parts->bonds, node, parts->model->material_of[element]);
}

static inline int32_t parts_of_element(const Parts *parts, int32_t element)
{
    return parts->of_site[parts_site(parts, element, *mesh_element_nodes(&parts->model->mesh, element))];
}

/* The boundary of every part. A face between two is listed for both. */
Status parts_list_faces(const Parts *parts, Pool *pool, FaceList *faces, Error *err);

#endif
