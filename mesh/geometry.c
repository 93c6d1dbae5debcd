#include "mesh/geometry.h"

#include "base/tensor.h"

#include <inttypes.h>
#include <string.h>

/* A point's volume counts as zero below this share of the cube of its element's size. */
#define FLAT_VOLUME 1e-13

Bounds bounds_of(const double points[][3], int32_t count)
{
    Bounds bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int32_t n = 0; n < count; n++)
        for (int i = 0; i < 3; i++) {
            bounds.low[i] = MIN(bounds.low[i], points[n][i]);
            bounds.high[i] = MAX(bounds.high[i], points[n][i]);
        }
    return bounds;
}

double bounds_size(const Bounds *bounds)
{
    double size = 0;
    for (int i = 0; i < 3; i++)
        size = MAX(size, bounds->high[i] - bounds->low[i]);
    return size;
}

bool bounds_contain(const Bounds *bounds, const double point[3], double margin)
{
    for (int i = 0; i < 3; i++)
        if (point[i] < bounds->low[i] - margin || point[i] > bounds->high[i] + margin)
            return false;
    return true;
}

double mesh_element_volume(const Mesh *mesh, int32_t element)
{
    const PointTable *points = &element_table(mesh->kinds[element])->volume;
    double coords[MAX_NODES][3];
    mesh_element_coords(mesh, element, coords);
    double volume = 0;
    for (int q = 0; q < points->rule.count; q++)
        volume += element_point_volume(mesh_element_size(mesh, element), points, q, coords);
    return volume;
}

double mesh_element_quality(const Mesh *mesh, int32_t element)
{
    const Shape *shape = mesh_element_shape(mesh, element);
    const int32_t *nodes = mesh_element_nodes(mesh, element);
    double edges[MAX_CORNERS][9] = {{0}};
    int found[MAX_CORNERS] = {0};
    for (int e = 0; e < shape->edge_count; e++) {
        const int *ends = shape->edges[e];
        double along[3];
        for (int i = 0; i < 3; i++)
            along[i] = mesh->coords[nodes[ends[1]]][i] - mesh->coords[nodes[ends[0]]][i];
        const double scale = 1 / sqrt(vector_dot(along, along));
        for (int k = 0; k < 2; k++)
            for (int i = 0; i < 3 && found[ends[k]] < 9; i++) /* a pyramid's apex has four */
                edges[ends[k]][found[ends[k]]++] = scale * along[i];
    }
    double least = 1;
    for (int a = 0; a < shape->corner_count; a++) {
        double cofactor[9];
        const double quality = fabs(tensor_cofactor(edges[a], cofactor)) / shape->ideal_corner;
        least = MIN(least, quality);
    }
    return least;
}

double mesh_element_thickness(const Mesh *mesh, int32_t element)
{
    double coords[MAX_NODES][3];
    mesh_element_coords(mesh, element, coords);
    const Bounds bounds = bounds_of(coords, mesh_element_size(mesh, element));
    const double length = bounds_size(&bounds);
    return mesh_element_volume(mesh, element) / (length * length);
}

Thickness mesh_thickness(const Mesh *mesh)
{
    double least = INFINITY;
    double sum = 0;
#pragma omp parallel for reduction(min : least) reduction(+ : sum)
    for (int32_t e = 0; e < mesh->element_count; e++) {
        const double thickness = mesh_element_thickness(mesh, e);
        least = fmin(least, thickness);
        sum += thickness;
    }
    return (Thickness){least, sum / mesh->element_count};
}

void mesh_orient_elements(Mesh *mesh)
{
#pragma omp parallel for
    for (int32_t e = 0; e < mesh->element_count; e++) {
        if (mesh_element_volume(mesh, e) >= 0)
            continue;
        int32_t *nodes = mesh->element_nodes + mesh->first_node[e];
        int32_t original[MAX_NODES];
        memcpy(original, nodes, (size_t)mesh_element_size(mesh, e) * sizeof *nodes);
        for (int a = 0; a < mesh_element_size(mesh, e); a++)
            nodes[a] = original[element_table(mesh->kinds[e])->mirror[a]];
    }
}

/* What is wrong with an element, or NULL. */
static const char *element_fault(const Mesh *mesh, int32_t element)
{
    const int count = mesh_element_size(mesh, element);
    const int32_t *nodes = mesh_element_nodes(mesh, element);
    for (int a = 0; a < count; a++)
        for (int b = 0; b < a; b++)
            if (nodes[a] == nodes[b])
                return "names one node twice; of collapsed elements, only hexahedra that make a wedge are supported";

    double coords[MAX_NODES][3];
    mesh_element_coords(mesh, element, coords);
    const Bounds bounds = bounds_of(coords, count);
    const double size = bounds_size(&bounds);
    const double flat = FLAT_VOLUME * size * size * size;
    const ElementType *type = element_type(mesh->kinds[element]);
    const ElementTable *table = element_table(mesh->kinds[element]);
    const PointTable *rules[] = {&table->stress, &table->volume};
    for (int r = 0; r < (type->stress_rule == type->volume_rule ? 1 : 2); r++)
        for (int q = 0; q < rules[r]->rule.count; q++) {
            const double volume = element_point_volume(count, rules[r], q, coords);
            if (!isfinite(volume))
                return "is too large to compute with";
            if (volume <= flat)
                return volume < -flat ? "is tangled or inside out: its Jacobian is negative"
                                      : "is flat: it has no volume";
        }
    return NULL;
}

Status mesh_check_elements(const Mesh *mesh, int32_t *faulty, Error *err)
{
    int32_t first = mesh->element_count;
#pragma omp parallel for reduction(min : first)
    for (int32_t e = 0; e < mesh->element_count; e++)
        if (e < first && element_fault(mesh, e))
            first = e;
    if (first == mesh->element_count)
        return STATUS_OK;
    *faulty = first;
    *err = (Error){0};
    mesh_describe_element(mesh, first, err);
    error_append(err, " %s", element_fault(mesh, first));
    return STATUS_BAD_INPUT;
}

void mesh_describe_element(const Mesh *mesh, int32_t element, Error *err)
{
    const int corners = mesh_element_shape(mesh, element)->corner_count;
    double centre[3] = {0};
    for (int a = 0; a < corners; a++)
        for (int i = 0; i < 3; i++)
            centre[i] += mesh->coords[mesh_element_nodes(mesh, element)[a]][i] / corners;
    error_append(err, "element %" PRId64 " at (%g, %g, %g)", mesh->element_ids[element], centre[0], centre[1],
                 centre[2]);
}

void mesh_describe_node(const Mesh *mesh, int32_t node, Error *err)
{
    const double *x = mesh->coords[node];
    error_append(err, "node %" PRId64 " at (%g, %g, %g)", mesh->node_ids[node], x[0], x[1], x[2]);
}

static void merge_survey(MeshSurvey *total, const MeshSurvey *part)
{
    for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++)
        total->element_counts[kind] += part->element_counts[kind];
    total->volume += part->volume;
    total->mean_quality += part->mean_quality;
    if (part->worst_quality < total->worst_quality) {
        total->worst_quality = part->worst_quality;
        total->worst_element = part->worst_element;
    }
}

MeshSurvey mesh_survey(const Mesh *mesh)
{
    /* A fixed number of pieces keeps the sums the same for any number of threads. */
    enum { PIECES = 256 };
    MeshSurvey pieces[PIECES];
    const int32_t length = DIVIDE_UP(mesh->element_count, PIECES);
#pragma omp parallel for
    for (int p = 0; p < PIECES; p++) {
        MeshSurvey piece = {.worst_quality = INFINITY};
        for (int32_t e = p * length; e < MIN((p + 1) * length, mesh->element_count); e++) {
            const double quality = mesh_element_quality(mesh, e);
            MeshSurvey one = {.volume = mesh_element_volume(mesh, e),
                              .worst_quality = quality,
                              .mean_quality = quality,
                              .worst_element = e};
            one.element_counts[mesh->kinds[e]] = 1;
            merge_survey(&piece, &one);
        }
        pieces[p] = piece;
    }
    MeshSurvey total = {.worst_quality = INFINITY, .bounds = bounds_of(mesh->coords, mesh->node_count)};
    for (int p = 0; p < PIECES; p++)
        merge_survey(&total, &pieces[p]);
    total.mean_quality /= mesh->element_count;
    return total;
}
