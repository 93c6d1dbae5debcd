#include "mesh/elements/collapse.h"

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

ElementKind element_uncollapse(ElementKind kind, const int64_t nodes[], int places[MAX_NODES])
{
    const Shape *shape = element_type(kind)->shape;
    for (int s = 0; shape->linear == ELEMENT_HEX8 && s < 2 * shape->side_count; s++) {
        const int *corners = shape->sides[s / 2];
        const int side[4] = {corners[s % 2], corners[s % 2 + 1], corners[s % 2 + 2], corners[(s % 2 + 3) % 4]};
        if (nodes[side[0]] == nodes[side[1]] && nodes[side[2]] == nodes[side[3]])
            return list_wedge(kind, side, places);
    }
    for (int a = 0; a < element_type(kind)->node_count; a++)
        places[a] = a;
    return kind;
}
