#include "output/gallery/parts.h"

#include "base/threads.h"
#include "mesh/topology.h"

#include <string.h>

typedef struct {
    const Layout *layout;
    Parts *parts;
} Labelling;

static void note_materials(void *context, const Patch *patch)
{
    const Labelling *work = context;
    const Layout *layout = work->layout;
    const int32_t material = layout->groups.items[patch->group].region;
    for (int32_t c = patch->first_local; c < patch->first_local + patch->local_count; c++)
        work->parts->of_site[bonds_site(&work->parts->bonds, layout->mesh_node[layout->global_node[c]], material)] =
            material;
}

/* Of a site that is still labelled with its material. Keys sort by material first. */
static int64_t key_of(const Parts *parts, int32_t site)
{
    if (!parts->bodies)
        return (int64_t)parts->of_site[site] << 32;
    return (int64_t)parts->of_site[site] << 32 | parts->bodies[bonds_node(&parts->bonds, site)];
}

/* The place of the first key that is no lower, or else the last. */
static int place_of(const int64_t keys[], int count, int64_t key)
{
    int place = 0;
    while (place < count - 1 && keys[place] < key)
        place++;
    return place;
}

/* Keeps the lowest keys in rising order. Returns whether there was room for all. */
static bool list_keys(Parts *parts, int64_t keys[MOST_PARTS + 1])
{
    int64_t last = -1;
    bool fits = true;
    parts->count = 0;
    for (int32_t site = 0; site < bonds_site_count(&parts->bonds); site++) {
        if (parts->of_site[site] == NO_PART || key_of(parts, site) == last)
            continue;
        last = key_of(parts, site);
        keys[parts->count] = INT64_MAX;
        const int place = place_of(keys, parts->count + 1, last);
        if (keys[place] == last)
            continue;
        memmove(keys + place + 1, keys + place, (size_t)(parts->count - place) * sizeof *keys);
        keys[place] = last;
        fits = parts->count < MOST_PARTS;
        parts->count += fits;
    }
    return fits;
}

Status parts_find(const Problem *problem, Pool *pool, Parts *parts, Error *err)
{
    int64_t keys[MOST_PARTS + 1] = {0};
    *parts = (Parts){.model = problem->model, .bodies = problem->model->parts.of_node};
    TRY(bonds_find(problem->layout, pool, &parts->bonds, err));
    const int32_t site_count = bonds_site_count(&parts->bonds);
    ALLOCATE(pool, parts->of_site, site_count);
    memset(parts->of_site, NO_PART, (size_t)site_count * sizeof *parts->of_site);
    FOR_EACH (const Group, group, problem->layout->groups)
        layout_visit_patches(problem->layout, group, note_materials, &(Labelling){problem->layout, parts});
    parts->merged = !list_keys(parts, keys);
    if (parts->merged) {
        parts->bodies = NULL;
        list_keys(parts, keys);
    }
    for (int p = 0; p < parts->count; p++)
        parts->materials[p] = (int32_t)(keys[p] >> 32);
#pragma omp parallel for num_threads(team_size())
    for (int32_t site = 0; site < site_count; site++)
        if (parts->of_site[site] != NO_PART)
            parts->of_site[site] = place_of(keys, parts->count, key_of(parts, site));
    return STATUS_OK;
}

static Status add_inner_faces(const Parts *parts, Pool *pool, FaceList *faces, Error *err)
{
    const Mesh *mesh = &parts->model->mesh;
    SCRATCH(scratch);
    FaceList bonded = {0};
    bool *marked = NULL;
    WideKey *keys = NULL;
    int32_t *first = NULL;
    ALLOCATE(&scratch, marked, mesh->node_count);
    FOR_EACH (const Bond, bond, parts->bonds.list)
        marked[bond->node] = true;
    TRY(mesh_marked_faces(mesh, &(Selection){marked, NULL, mesh->element_count}, &scratch, &bonded, err));
    ALLOCATE(&scratch, keys, bonded.count);
    ALLOCATE(&scratch, first, bonded.count);
#pragma omp parallel for num_threads(team_size())
    for (int64_t f = 0; f < bonded.count; f++)
        keys[f] = mesh_face_key(mesh, bonded.items[f]);
    TRY(find_first_equal(keys, (int32_t)bonded.count, first, err));
    for (int64_t f = 0; f < bonded.count; f++) {
        const Face own = bonded.items[f];
        const Face other = bonded.items[first[f]];
        if (parts_of_element(parts, own.element) == parts_of_element(parts, other.element))
            continue;
        APPEND(pool, *faces, other);
        APPEND(pool, *faces, own);
    }
    return STATUS_OK;
}

Status parts_list_faces(const Parts *parts, Pool *pool, FaceList *faces, Error *err)
{
    TRY(set_faces(&parts->model->mesh, NULL, pool, faces, err));
    return parts->bonds.list.count ? add_inner_faces(parts, pool, faces, err) : STATUS_OK;
}
