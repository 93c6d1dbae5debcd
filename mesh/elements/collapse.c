#include "mesh/elements/collapse.h"

#include <string.h>

/* The corner that an edge joins to `corner`, away from the side. */
static int corner_behind(const Shape *shape, const int side[4], int corner)
{
    int other = 0;
    while (shape_find_edge(shape, corner, other) < 0 || other == side[0] || other == side[1] || other == side[2] ||
           other == side[3])
        other++;
    return other;
}

/* The edges from side[0] to side[1] and from side[3] to side[2] have shrunk. */
static ElementKind list_wedge(ElementKind kind, const int side[4], int places[MAX_NODES])
{
    const Shape *hexahedron = element_type(kind)->shape;
    const ElementKind wedge = kind == hexahedron->linear ? ELEMENT_WEDGE6 : ELEMENT_WEDGE15;
    const Shape *shape = element_type(wedge)->shape;
    const int tips[2][2] = {{side[0], side[1]}, {side[3], side[2]}};
    for (int a = 0; a < 6; a++)
        places[a] = a % 3 ? corner_behind(hexahedron, side, tips[a / 3][a % 3 - 1]) : tips[a / 3][0];
    for (int e = 0; e < element_type(wedge)->node_count - 6; e++) {
        const int *ends = shape->edges[e];
        const bool to_twin = ends[0] % 3 == 2 && ends[1] % 3 == 0;
        places[6 + e] = hexahedron->corner_count +
                        shape_find_edge(hexahedron, places[ends[0]], to_twin ? tips[ends[1] / 3][1] : places[ends[1]]);
    }
    return wedge;
}

static ElementKind make_wedge(ElementKind kind, const int side[4], int32_t nodes[])
{
    int places[MAX_NODES] = {0};
    int32_t original[MAX_NODES];
    memcpy(original, nodes, (size_t)element_type(kind)->node_count * sizeof *nodes);
    const ElementKind wedge = list_wedge(kind, side, places);
    for (int a = 0; a < element_type(wedge)->node_count; a++)
        nodes[a] = original[places[a]];
    return wedge;
}

ElementKind element_uncollapse(ElementKind kind, int32_t nodes[])
{
    const Shape *shape = element_type(kind)->shape;
    for (int s = 0; s < shape->side_count; s++) {
        const int *side = shape->sides[s];
        if (nodes[side[0]] == nodes[side[1]] && nodes[side[2]] == nodes[side[3]])
            return make_wedge(kind, side, nodes);
        if (nodes[side[1]] == nodes[side[2]] && nodes[side[3]] == nodes[side[0]])
            return make_wedge(kind, (const int[]){side[1], side[2], side[3], side[0]}, nodes);
    }
    return kind;
}
