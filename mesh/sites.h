/* Sites are where refinement puts nodes: the middles of edges, of quadrilateral sides and of hexahedra. */
#ifndef MESH_SITES_H
#define MESH_SITES_H

#include "mesh/mesh.h"

enum { MAX_SITES = MAX_EDGES + MAX_SIDES + 1 };

/* Each site is midway between two corners. The edges come first, in the shape's order. */
typedef struct {
    int count;
    int ends[MAX_SITES][2];
    int side[MAX_SITES];                   /* for the middle of a side; otherwise -1 */
    int between[MAX_CORNERS][MAX_CORNERS]; /* the site midway between two corners */
} ShapeSites;

ShapeSites shape_sites(const Shape *shape);

/* Where the point with these natural coordinates in an element lies. */
typedef void (*SitePlacer)(const void *context, int32_t element, const double natural[3], double position[3]);

typedef struct {
    int32_t *first; /* [element_count + 1], into nodes */
    int32_t *nodes;
} SiteNodes;

/* Gives the first site_counts[e] sites of each element a node, shared with the neighbours that have the same
 * site, and adds those that are new to the mesh. The edges of sets learn their middle nodes. */
Status mesh_add_site_nodes(Mesh *mesh, const uint8_t *site_counts, SitePlacer place, const void *context, Pool *pool,
                           SiteNodes *sites, Error *err);

#endif
