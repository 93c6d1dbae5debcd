#include "mesh/partition/patches.h"

#include "base/grouping.h"
#include "mesh/geometry.h"
#include "mesh/partition/parts.h"

enum { MOST_PARTS = 32, FEWEST_PATCHES_IN_PART = 8, SIZE_SAMPLES = 1024 };

static Bounds corner_bounds(const Mesh *mesh, int32_t element, int corners)
{
    double coords[MAX_CORNERS][3];
    gather_vectors(mesh->coords, mesh_element_nodes(mesh, element), corners, coords);
    return bounds_of(coords, corners);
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
#pragma omp parallel for
    for (int32_t m = 0; m < count; m++) {
        const Bounds bounds = corner_bounds(mesh, elements[m], corners);
        for (int i = 0; i < 3; i++)
            markers[m].position[i] = (float)(((bounds.low[i] + bounds.high[i]) / 2 - origin[i]) / typical[i]);
        markers[m].element = elements[m];
    }
}

Status patches_cut(const Mesh *mesh, int32_t *elements, int32_t first, int32_t end, int32_t patch_size, Pool *pool,
                   IndexList *starts, Error *err)
{
    SCRATCH(scratch);
    const int32_t count = end - first;
    Marker *unsorted = NULL;
    Marker *markers = NULL;
    int32_t *part = NULL;
    ALLOCATE(&scratch, unsorted, count);
    ALLOCATE(&scratch, markers, count);
    ALLOCATE(&scratch, part, count);
    place_markers(mesh, elements + first, count, unsorted);

    const int32_t least_part = MAX(FEWEST_PATCHES_IN_PART * patch_size, FEWEST_ELEMENTS_IN_PART);
    const int32_t part_count = MAX(1, MIN(MOST_PARTS, count / least_part));
    Lists parts = {0};
    TRY(parts_assign(mesh, unsorted, count, part_count, part, err));
    TRY(group_by_key(part, count, part_count, &scratch, &parts, err));

    int32_t first_patch[MOST_PARTS + 1];
    for (int32_t p = 0; p < part_count; p++)
        first_patch[p] = DIVIDE_UP(lists_length(&parts, p), patch_size);
    const int64_t patch_count = starts_from_lengths(first_patch, part_count);
    RESERVE(pool, starts->items, starts->capacity, starts->count + patch_count);
    int32_t *new_starts = starts->items + starts->count;
    starts->count += patch_count;
#pragma omp parallel
    {
#pragma omp for
        for (int32_t m = 0; m < count; m++)
            markers[m] = unsorted[parts.items[m]];
#pragma omp for schedule(dynamic)
        for (int32_t p = 0; p < part_count; p++)
            if (lists_length(&parts, p))
                bisect_markers(markers, parts.start[p], parts.start[p + 1], first_patch[p + 1] - first_patch[p],
                               new_starts + first_patch[p]);
#pragma omp for
        for (int32_t m = 0; m < count; m++)
            elements[first + m] = markers[m].element;
    }
    for (int64_t p = 0; p < patch_count; p++)
        new_starts[p] += first;
    return STATUS_OK;
}
