/* One rank's part of a model, which is a model itself. It has the nodes that the rank owns, every element at those, and
 * as ghosts the other nodes of these elements. So forces and rows of the matrix are whole at the nodes that it owns.
 * Nodes and elements keep their order, and materials, curves, obstacles and load steps their numbers. */
#ifndef SOLVER_MODEL_SUBDOMAIN_H
#define SOLVER_MODEL_SUBDOMAIN_H

#include "mesh/geometry.h"
#include "solver/model/model.h"

/* What the procedures need to know of the whole. */
typedef struct {
    int32_t node_count, element_count, contact_node_count, face_count;
    int64_t history_count;
    Bounds bounds;
    Thickness thickness;
    double face_size; /* the mean on the surface, where there are obstacles */
    bool has_nodal_contact, has_single_file;
} WholeFacts;

typedef struct Subdomain {
    WholeFacts whole;
    int32_t rank;
    int32_t *owners; /* by node */
    /* Where each is in the whole. */
    int32_t *nodes, *elements;
    int64_t *histories;                     /* by element: its first state variable, in the mesh's order */
    int32_t *faces;                         /* by face of the surface */
    int32_t *contact_nodes, *surface_nodes; /* both by contact node; the second is among one obstacle's slaves */
} Subdomain;

static inline bool model_owns_node(const Model *model, int32_t node)
{
    return !model->subdomain || model->subdomain->owners[node] == model->subdomain->rank;
}

static inline bool model_owns_element(const Model *model, int32_t element)
{
    return model_owns_node(model, *mesh_element_nodes(&model->mesh, element));
}

/* These are of the whole, for a subdomain too. */

static inline int32_t model_whole_node(const Model *model, int32_t node)
{
    return model->subdomain ? model->subdomain->nodes[node] : node;
}

static inline int32_t model_whole_element(const Model *model, int32_t element)
{
    return model->subdomain ? model->subdomain->elements[element] : element;
}

static inline int32_t model_whole_node_count(const Model *model)
{
    return model->subdomain ? model->subdomain->whole.node_count : model->mesh.node_count;
}

static inline Bounds model_bounds(const Model *model)
{
    return model->subdomain ? model->subdomain->whole.bounds : bounds_of(model->mesh.coords, model->mesh.node_count);
}

static inline Thickness model_thickness(const Model *model)
{
    return model->subdomain ? model->subdomain->whole.thickness : mesh_thickness(&model->mesh);
}

static inline bool model_may_have_zero_energy_modes(const Model *model)
{
    return model->subdomain ? model->subdomain->whole.has_single_file : model->single_file >= 0;
}

#endif
