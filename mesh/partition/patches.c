#include "mesh/partition/patches.h"

#include "base/grouping.h"
#include "base/threads.h"
#include "mesh/geometry.h"
#include "mesh/partition/dual_graph.h"
#include "mesh/partition/parts.h"

#include <string.h>

enum { MOST_PARTS = 32, FEWEST_PATCHES_IN_PART = 8, SIZE_SAMPLES = 1024 };

static Bounds corner_bounds(const Mesh *mesh, int32_t element, int corners)
{
    double coords[MAX_CORNERS][3];
    gather_vectors(mesh->coords, mesh_element_nodes(mesh, element), corners, coords);
    return bounds_of(coords, corners);
}

/* Many meshes come in layers, and a cut that runs within one leaves both sides ragged. A slight turn makes it
 * cross them in clean steps. */
static void turn_slightly(const double from[3], float to[3])
{
    static const double turn[3] = {0.051, 0.042, 0.06};
    for (int i = 0; i < 3; i++)
        to[i] = (float)(from[i] + from[(i + 1) % 3] * turn[(i + 2) % 3] - from[(i + 2) % 3] * turn[(i + 1) % 3]);
}

/* Positions count typical elements along each axis, so patches of stretched elements are compact too. */
static void place_markers(const Mesh *mesh, const int32_t *elements, int32_t count, Marker *markers)
{
    const int corners = mesh_element_shape(mesh, elements[0])->corner_count;
    const double *origin = mesh->coords[mesh_element_nodes(mesh, elements[0])[0]];
    double typical[3] = {0};
    for (int64_t s = 0; s < SIZE_SAMPLES; s++) {
        const Bounds bounds = corner_bounds(mesh, elements[s * count / SIZE_SAMPLES], corners);
        for (int i = 0; i < 3; i++)
            typical[i] += (bounds.high[i] - bounds.low[i]) / SIZE_SAMPLES;
    }
#pragma omp parallel for num_threads(team_size())
    for (int32_t m = 0; m < count; m++) {
        const Bounds bounds = corner_bounds(mesh, elements[m], corners);
        double middle[3];
        for (int i = 0; i < 3; i++)
            middle[i] = ((bounds.low[i] + bounds.high[i]) / 2 - origin[i]) / typical[i];
        turn_slightly(middle, markers[m].position);
        markers[m].element = elements[m];
    }
}

/* Counts distinct nodes by their hashes, which misses a few. */
static int32_t estimate_nodes(const Mesh *mesh, const Marker *markers, int32_t count)
{
    enum { BITS = 14 };
    bool seen[1 << BITS] = {false};
    int32_t nodes = 0;
    const int size = mesh_element_size(mesh, markers[0].element);
    for (int32_t m = 0; m < count; m++)
        for (int a = 0; a < size; a++) {
            const uint32_t node = (uint32_t)mesh_element_nodes(mesh, markers[m].element)[a];
            const uint32_t entry = node * 0x9e3779b1U >> (32 - BITS);
            nodes += !seen[entry];
            seen[entry] = true;
        }
    return nodes;
}

static Status add_patch(const Mesh *mesh, Marker *markers, int32_t first, int32_t end, int32_t most_nodes, Pool *pool,
                        IndexList *starts, Error *err)
{
    if (end - first < 2 || !most_nodes || estimate_nodes(mesh, markers + first, end - first) <= most_nodes) {
        APPEND(pool, *starts, first);
        return STATUS_OK;
    }
    int32_t halves[2];
    bisect_markers(markers, first, end, 2, halves);
    TRY(add_patch(mesh, markers, first, halves[1], most_nodes, pool, starts, err));
    return add_patch(mesh, markers, halves[1], end, most_nodes, pool, starts, err);
}

/* A GPU gives every patch the room of the one with the most nodes, so the few thin ones are halved. */
static Status add_patches(const Mesh *mesh, Marker *markers, const int32_t *cuts, int32_t count, Pool *pool,
                          IndexList *starts, Error *err)
{
    SCRATCH(scratch);
    int32_t *nodes = NULL;
    int64_t total = 0;
    ALLOCATE(&scratch, nodes, count);
#pragma omp parallel for num_threads(team_size()) reduction(+ : total)
    for (int32_t p = 0; p < count; p++) {
        nodes[p] = estimate_nodes(mesh, markers + cuts[p], cuts[p + 1] - cuts[p]);
        total += nodes[p];
    }
    const int32_t most_nodes = (int32_t)ceil(1.15 * (double)total / count);
    for (int32_t p = 0; p < count; p++)
        TRY(add_patch(mesh, markers, cuts[p], cuts[p + 1], nodes[p] > most_nodes ? most_nodes : 0, pool, starts, err));
    return STATUS_OK;
}

/* Gives the starts of all the pieces. The parts take turns, since calls of METIS share rand(). */
static Status cut_by_metis(const Mesh *mesh, Marker *markers, const Lists *parts, int32_t patch_size, Pool *pool,
                           IndexList *starts, Error *err)
{
    for (int32_t p = 0; p < parts->count; p++) {
        const int32_t count = lists_length(parts, p);
        Marker *own = markers + parts->start[p];
        if (count <= patch_size) {
            APPEND(pool, *starts, parts->start[p]);
            continue;
        }
        SCRATCH(scratch);
        Lists pieces = {0};
        Marker *before = NULL;
        ALLOCATE(&scratch, before, count);
        memcpy(before, own, (size_t)count * sizeof *own);
        TRY(dual_graph_cut(mesh, before, count, patch_size, &scratch, &pieces, err));
        for (int32_t m = 0; m < count; m++)
            own[m] = before[pieces.items[m]];
        for (int32_t k = 0; k < pieces.count; k++)
            APPEND(pool, *starts, parts->start[p] + pieces.start[k]);
    }
    APPEND(pool, *starts, parts->start[parts->count]);
    return STATUS_OK;
}

/* Cuts each part into as few equal patches as will hold it. */
static Status cut_by_bisection(Marker *markers, const Lists *parts, int32_t patch_size, Pool *pool, Lists *patches,
                               Error *err)
{
    int32_t *first_patch = NULL;
    ALLOCATE(pool, first_patch, parts->count + 1);
    for (int32_t p = 0; p < parts->count; p++)
        first_patch[p] = DIVIDE_UP(lists_length(parts, p), patch_size);
    patches->count = (int32_t)starts_from_lengths(first_patch, parts->count);
    ALLOCATE(pool, patches->start, patches->count + 1);
    patches->start[patches->count] = parts->start[parts->count];
#pragma omp parallel for num_threads(team_size()) schedule(dynamic)
    for (int32_t p = 0; p < parts->count; p++)
        if (lists_length(parts, p))
            bisect_markers(markers, parts->start[p], parts->start[p + 1], first_patch[p + 1] - first_patch[p],
                           patches->start + first_patch[p]);
    return STATUS_OK;
}

/* Gives the elements' markers part by part. */
static Status cut_parts(const Mesh *mesh, const int32_t *elements, int32_t count, int32_t patch_size, Marker *markers,
                        Pool *pool, Lists *parts, Error *err)
{
    SCRATCH(scratch);
    Marker *unsorted = NULL;
    int32_t *part = NULL;
    ALLOCATE(&scratch, unsorted, count);
    ALLOCATE(&scratch, part, count);
    place_markers(mesh, elements, count, unsorted);
    const int32_t least_part = MAX(FEWEST_PATCHES_IN_PART * patch_size, FEWEST_ELEMENTS_IN_PART);
    const int32_t part_count = MAX(1, MIN(MOST_PARTS, count / least_part));
    TRY(parts_assign(mesh, unsorted, count, part_count, part, err));
    TRY(group_by_key(part, count, part_count, pool, parts, err));
#pragma omp parallel for num_threads(team_size())
    for (int32_t m = 0; m < count; m++)
        markers[m] = unsorted[parts->items[m]];
    return STATUS_OK;
}

Status patches_cut(const Mesh *mesh, int32_t *elements, int32_t first, int32_t end, const PatchPlan *plan, Pool *pool,
                   IndexList *starts, Error *err)
{
    SCRATCH(scratch);
    const int32_t count = end - first;
    const int32_t patch_size = plan->sizes[mesh->kinds[elements[first]]];
    Marker *markers = NULL;
    Lists parts = {0};
    Lists patches = {0};
    ALLOCATE(&scratch, markers, count);
    TRY(cut_parts(mesh, elements + first, count, patch_size, markers, &scratch, &parts, err));
    if (plan->partitioner == PARTITIONER_METIS && patch_size >= LEAST_METIS_PATCH) {
        IndexList pieces = {0};
        TRY(cut_by_metis(mesh, markers, &parts, patch_size, &scratch, &pieces, err));
        parts = (Lists){(int32_t)pieces.count - 1, pieces.items, NULL};
    }
    /* After METIS, this only drops the empty pieces and splits those that are too large. */
    TRY(cut_by_bisection(markers, &parts, patch_size, &scratch, &patches, err));
    const int64_t first_new = starts->count;
    TRY(add_patches(mesh, markers, patches.start, patches.count, pool, starts, err));
    for (int64_t p = first_new; p < starts->count; p++)
        starts->items[p] += first;
#pragma omp parallel for num_threads(team_size())
    for (int32_t m = 0; m < count; m++)
        elements[first + m] = markers[m].element;
    return STATUS_OK;
}
