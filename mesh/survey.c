#include "mesh/survey.h"

#include "base/tensor.h"
#include "base/threads.h"
#include "mesh/topology.h"

/* Nodes coincide within this share of the mesh's size, which is what six digits keep. */
#define COINCIDENCE 1e-6

/* The far ends of three edges at each corner, in the order that gives a sound element a positive volume. */
typedef struct {
    int ends[MAX_CORNERS][3];
} CornerEdges;

static CornerEdges corner_edges(const Shape *shape)
{
    CornerEdges corners = {0};
    for (int a = 0; a < shape->corner_count; a++) {
        int *ends = corners.ends[a];
        double edges[9] = {0};
        for (int b = 0, found = 0; b < shape->corner_count && found < 3; b++) /* a pyramid's apex has four */
            if (shape_find_edge(shape, a, b) >= 0)
                ends[found++] = b;
        for (int k = 0; k < 9; k++)
            edges[k] = shape->corners[ends[k / 3]][k % 3] - shape->corners[a][k % 3];
        const int first = ends[0];
        if (triple_product(edges, edges + 3, edges + 6) < 0) {
            ends[0] = ends[1];
            ends[1] = first;
        }
    }
    return corners;
}

/* Compares signed squares, so that an element costs one root. */
static double least_corner(const Mesh *mesh, int32_t element, const CornerEdges *corners)
{
    const int32_t *nodes = mesh_element_nodes(mesh, element);
    double least = INFINITY;
    for (int a = 0, count = mesh_element_shape(mesh, element)->corner_count; a < count; a++) {
        double edges[9];
        UNROLL
        for (int k = 0; k < 9; k++)
            edges[k] = mesh->coords[nodes[corners->ends[a][k / 3]]][k % 3] - mesh->coords[nodes[a]][k % 3];
        const double volume = triple_product(edges, edges + 3, edges + 6);
        const double square =
            volume * fabs(volume) /
            (vector_dot(edges, edges) * vector_dot(edges + 3, edges + 3) * vector_dot(edges + 6, edges + 6));
        least = square < least ? square : least;
    }
    return least;
}

/* The same for a tet4, whose corners all span six times its volume. */
static double least_tet4_corner(const Mesh *mesh, int32_t element, double volume)
{
    const int32_t *nodes = mesh_element_nodes(mesh, element);
    double products[4] = {1, 1, 1, 1};
    UNROLL
    for (int a = 1; a < 4; a++) {
        UNROLL
        for (int b = 0; b < a; b++) {
            const double *from = mesh->coords[nodes[a]];
            const double *to = mesh->coords[nodes[b]];
            const double edge[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
            products[a] *= vector_dot(edge, edge);
            products[b] *= vector_dot(edge, edge);
        }
    }
    return 36 * volume * volume / MAX(MAX(products[0], products[1]), MAX(products[2], products[3]));
}

static double element_quality(const Mesh *mesh, int32_t element, double volume, const CornerEdges *corners)
{
    const double least = mesh->kinds[element] == ELEMENT_TET4 ? least_tet4_corner(mesh, element, volume)
                                                              : least_corner(mesh, element, corners);
    return least > 0 && least < INFINITY ? MIN(1, sqrt(least) / mesh_element_shape(mesh, element)->ideal_corner) : 0;
}

static void offer_worst(MeshSurvey *survey, RatedElement rated)
{
    int place = survey->worst_count;
    survey->worst_count += place < WORST_LISTED;
    for (; place > 0 && survey->worst[place - 1].quality > rated.quality; place--)
        if (place < WORST_LISTED)
            survey->worst[place] = survey->worst[place - 1];
    if (place < WORST_LISTED)
        survey->worst[place] = rated;
}

static MeshSurvey survey_range(const Mesh *mesh, int32_t first, int32_t end, const CornerEdges corners[])
{
    MeshSurvey survey = {0};
    for (int32_t e = first; e < end; e++) {
        const double volume = mesh_element_volume(mesh, e);
        const double quality = element_quality(mesh, e, volume, &corners[mesh->kinds[e]]);
        survey.volume += volume;
        survey.mean_quality += quality;
        survey.histogram[mesh->kinds[e]][MIN((int)(quality * QUALITY_BINS), QUALITY_BINS - 1)]++;
        offer_worst(&survey, (RatedElement){quality, e});
    }
    return survey;
}

static void merge_survey(MeshSurvey *total, const MeshSurvey *piece)
{
    for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++)
        for (int bin = 0; bin < QUALITY_BINS; bin++) {
            total->histogram[kind][bin] += piece->histogram[kind][bin];
            total->element_counts[kind] += piece->histogram[kind][bin];
        }
    total->volume += piece->volume;
    total->mean_quality += piece->mean_quality;
    for (int k = 0; k < piece->worst_count; k++)
        offer_worst(total, piece->worst[k]);
}

MeshSurvey mesh_survey(const Mesh *mesh)
{
    /* A fixed number of pieces keeps the sums the same for any number of threads. */
    enum { PIECES = 256 };
    MeshSurvey pieces[PIECES];
    CornerEdges corners[ELEMENT_KIND_COUNT];
    for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++)
        corners[kind] = corner_edges(element_type(kind)->shape);
    const int32_t length = DIVIDE_UP(mesh->element_count, PIECES);
#pragma omp parallel for num_threads(team_size())
    for (int p = 0; p < PIECES; p++)
        pieces[p] = survey_range(mesh, p * length, MIN((p + 1) * length, mesh->element_count), corners);
    MeshSurvey total = {.bounds = bounds_of(mesh->coords, mesh->node_count)};
    for (int p = 0; p < PIECES; p++)
        merge_survey(&total, &pieces[p]);
    total.mean_quality /= mesh->element_count;
    return total;
}

/* Two points within a quarter of a cell share one in at least one of four grids that are shifted along the diagonal. */
static Status find_coincident(const Mesh *mesh, const int32_t *part, PartSurvey *survey, Error *err)
{
    enum { GRIDS = 4 };
    SCRATCH(scratch);
    WideKey *keys = NULL;
    int32_t *first = NULL;
    bool *counted = NULL;
    bool *excused = NULL;
    ALLOCATE(&scratch, keys, mesh->node_count);
    ALLOCATE(&scratch, first, mesh->node_count);
    ALLOCATE(&scratch, counted, mesh->node_count);
    ALLOCATE(&scratch, excused, mesh->node_count);
    for (int32_t n = 0; n < mesh->node_count; n++)
        excused[n] = mesh_node_role(mesh, n) != NODE_OF_SOLID;
    FOR_EACH (const int32_t, node, mesh->coupled_nodes)
        excused[*node] = true;
    const Bounds bounds = bounds_of(mesh->coords, mesh->node_count);
    const double cell = GRIDS * COINCIDENCE * bounds_size(&bounds);
    for (int grid = 0; grid < GRIDS && isnormal(cell); grid++) {
#pragma omp parallel for num_threads(team_size())
        for (int32_t n = 0; n < mesh->node_count; n++) {
            keys[n] = (WideKey){0};
            for (int i = 0; i < 3; i++)
                keys[n].low =
                    keys[n].low << 20 | (uint64_t)((mesh->coords[n][i] - bounds.low[i]) / cell + (double)grid / GRIDS);
        }
        TRY(find_first_equal(keys, mesh->node_count, first, err));
        for (int32_t n = 0; n < mesh->node_count; n++) {
            if (counted[n] || excused[n] || excused[first[n]] || part[first[n]] == part[n])
                continue;
            counted[n] = true;
            if (!survey->coincident_count++) {
                survey->coincident[0] = first[n];
                survey->coincident[1] = n;
            }
        }
    }
    return STATUS_OK;
}

static void list_largest(const Part *parts, PartSurvey *survey)
{
    for (int32_t p = 0; p < survey->count; p++) {
        Part next = parts[p];
        for (int k = 0; k < PARTS_LISTED; k++)
            if (next.element_count > survey->largest[k].element_count) {
                const Part displaced = survey->largest[k];
                survey->largest[k] = next;
                next = displaced;
            }
    }
}

Status mesh_survey_parts(const Mesh *mesh, const PartLabels *labels, PartSurvey *survey, Error *err)
{
    SCRATCH(scratch);
    const int32_t *part = labels->of_node;
    Part *parts = NULL;
    *survey = (PartSurvey){.count = labels->count};
    ALLOCATE(&scratch, parts, survey->count);
    if (survey->count == 1) {
        *parts = (Part){.node_count = mesh->node_count,
                        .element_count = mesh->element_count,
                        .bounds = bounds_of(mesh->coords, mesh->node_count)};
        list_largest(parts, survey);
        return STATUS_OK;
    }
    for (int32_t n = 0; n < mesh->node_count; n++) {
        Part *own = &parts[part[n]];
        if (!own->node_count++)
            own->bounds = bounds_of(NULL, 0);
        bounds_include(&own->bounds, mesh->coords[n]);
    }
    for (int32_t e = 0; e < mesh->element_count; e++)
        parts[part[*mesh_element_nodes(mesh, e)]].element_count++;
    list_largest(parts, survey);
    for (int32_t p = survey->count; p-- > 0;)
        survey->count -= !parts[p].element_count; /* a reference node */
    return survey->count > 1 ? find_coincident(mesh, part, survey, err) : STATUS_OK;
}

void mesh_describe_coincidence(const Mesh *mesh, const PartSurvey *survey, Error *text)
{
    error_append(text, "%d node%s on a node of another part, such as node %lld on ", survey->coincident_count,
                 survey->coincident_count == 1 ? " lies" : "s lie", (long long)mesh->node_ids[survey->coincident[1]]);
    mesh_describe_node(mesh, survey->coincident[0], text);
    error_append(text, "; the parts are not joined there, so merge the nodes in the mesher if they should be");
}
