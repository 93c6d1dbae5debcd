/* Size, orientation and quality of elements. */
#ifndef MESH_GEOMETRY_H
#define MESH_GEOMETRY_H

#include "mesh/mesh.h"

typedef struct {
    double low[3], high[3];
} Bounds;

Bounds bounds_of(const double points[][3], int32_t count);

/* The longest side. */
double bounds_size(const Bounds *bounds);

bool bounds_contain(const Bounds *bounds, const double point[3], double margin);

double mesh_element_volume(const Mesh *mesh, int32_t element);

/* The least scaled Jacobian over the corners: 1 for the regular shape, 0 for a flat corner. */
double mesh_element_quality(const Mesh *mesh, int32_t element);

/* Its volume over the square of its length. */
double mesh_element_thickness(const Mesh *mesh, int32_t element);

typedef struct {
    double least, mean;
} Thickness;

Thickness mesh_thickness(const Mesh *mesh);

/* Mirrors left-handed elements. Call it before any Face refers to their sides. */
void mesh_orient_elements(Mesh *mesh);

/* Refuses the first element that is flat, tangled or inside out, and gives its index. */
Status mesh_check_elements(const Mesh *mesh, int32_t *faulty, Error *err);

/* Appends "element ID at (x, y, z)" to a message. */
void mesh_describe_element(const Mesh *mesh, int32_t element, Error *err);
void mesh_describe_node(const Mesh *mesh, int32_t node, Error *err);

typedef struct {
    int32_t element_counts[ELEMENT_KIND_COUNT];
    int32_t worst_element;
    double volume;
    Bounds bounds;
    double worst_quality, mean_quality;
} MeshSurvey;

MeshSurvey mesh_survey(const Mesh *mesh);

#endif
