#include "mesh/partition/numbering.h"

#include "base/threads.h"

#include <omp.h>
#include <stdatomic.h>
#include <string.h>

enum { MAX_PATCH_CORNERS = MAX_PATCH_SIZE * MAX_NODES, TABLE_BITS = 17, USE_CLASSES = 64 };

/* One thread's room for the work on one patch. */
typedef struct {
    uint16_t table[1 << TABLE_BITS]; /* open hashing from a node to its local node + 1 */
    uint16_t rank[MAX_PATCH_CORNERS];
    uint8_t uses[MAX_PATCH_CORNERS];
} Workspace;

typedef struct {
    const Mesh *mesh;
    Layout *layout;
    int32_t *found;           /* [corner_count]: from each patch's first_corner, its mesh nodes as first met */
    _Atomic uint32_t *claims; /* by mesh node: the claim of the first patch that has it, and SHARED if others do */
    int32_t *first_shared;    /* [patch_count + 1]: where those that it is the first to have start in shared_nodes */
    int32_t *shared_of_node, *shared_of_local; /* places in shared_nodes */
} Numbering;

enum { SHARED = 1 };

/* Even, above zero, and higher for an earlier patch. */
static uint32_t claim_of(const Layout *layout, const Patch *patch)
{
    return 2 * (uint32_t)(layout->patches + layout->patch_count - patch);
}

static void claim_node(_Atomic uint32_t *held, uint32_t claim)
{
    uint32_t before = 0;
    while (!atomic_compare_exchange_weak(held, &before, before ? MAX(before, claim) | SHARED : claim))
        ;
}

static void find_copies(const Numbering *work, Patch *patch, Workspace *room)
{
    const Layout *layout = work->layout;
    const int32_t count = layout_corner_count(layout, patch);
    const int size = count / patch->element_count;
    /* Fetching all nodes first lets the cache misses overlap. */
    int32_t *nodes = work->found + patch->first_corner;
    for (int32_t e = 0; e < patch->element_count; e++) {
        const int32_t *source = mesh_element_nodes(work->mesh, layout->mesh_element[patch->first_element + e]);
        for (int a = 0; a < size; a++)
            nodes[e * size + a] = source[a];
    }

    const int bits = 33 - __builtin_clz((unsigned)count);
    memset(room->table, 0, sizeof *room->table << bits);
    int32_t locals = 0;
    for (int32_t k = 0; k < count; k++) {
        uint32_t entry = (uint32_t)nodes[k] * 0x9e3779b1U >> (32 - bits);
        while (room->table[entry] && nodes[room->table[entry] - 1] != nodes[k])
            entry = (entry + 1) & ((1U << bits) - 1);
        if (!room->table[entry]) {
            nodes[locals++] = nodes[k];
            room->table[entry] = (uint16_t)locals;
        }
        layout->corners[patch->first_corner + k] = room->table[entry] - 1;
    }
    patch->local_count = locals;
    for (int32_t c = 0; c < locals; c++)
        claim_node(&work->claims[nodes[c]], claim_of(layout, patch));
}

/* Inner nodes first, and within each sort the most used first: neighbouring threads then sum lists of
 * about the same length. */
static void order_locals(const Numbering *work, Patch *patch, Workspace *room)
{
    const int32_t count = layout_corner_count(work->layout, patch);
    uint16_t *corners = work->layout->corners + patch->first_corner;
    const int32_t *nodes = work->found + patch->first_corner;
    memset(room->uses, 0, (size_t)patch->local_count);
    for (int32_t k = 0; k < count; k++)
        room->uses[corners[k]] += room->uses[corners[k]] < USE_CLASSES;

    int32_t next[2 * USE_CLASSES + 1] = {0};
    int32_t first_to_share = 0;
    for (int32_t c = 0; c < patch->local_count; c++) {
        const uint32_t claim = work->claims[nodes[c]];
        room->rank[c] = (claim & SHARED ? 2 * USE_CLASSES : USE_CLASSES) - room->uses[c];
        next[room->rank[c]]++;
        first_to_share += claim == (claim_of(work->layout, patch) | SHARED);
    }
    work->first_shared[patch - work->layout->patches] = first_to_share;
    starts_from_lengths(next, 2 * USE_CLASSES);
    patch->inner_count = next[USE_CLASSES];
    for (int32_t c = 0; c < patch->local_count; c++) {
        room->rank[c] = (uint16_t)next[room->rank[c]]++;
        work->layout->global_node[patch->first_local + room->rank[c]] = nodes[c];
    }
    for (int32_t k = 0; k < count; k++)
        corners[k] = room->rank[corners[k]];
}

static void for_each_patch(const Numbering *work, Workspace *workspaces,
                           void (*step)(const Numbering *, Patch *, Workspace *))
{
#pragma omp parallel for num_threads(team_size()) schedule(dynamic, 4)
    for (int32_t p = 0; p < work->layout->patch_count; p++)
        step(work, &work->layout->patches[p], &workspaces[omp_get_thread_num()]);
}

/* Numbers the nodes that a patch is the first to have. */
static void number_claimed(const Numbering *work, Patch *patch, Workspace *room)
{
    (void)room;
    const Layout *layout = work->layout;
    int32_t node = patch->first_inner;
    int32_t shared = work->first_shared[patch - layout->patches];
    for (int32_t c = 0; c < patch->local_count; c++) {
        const int32_t in_mesh = layout->global_node[patch->first_local + c];
        if (c >= patch->inner_count) {
            if (work->claims[in_mesh] != (claim_of(layout, patch) | SHARED))
                continue;
            work->shared_of_node[node] = shared;
            layout->shared_nodes[shared++] = node;
        }
        layout->mesh_node[node] = in_mesh;
        layout->node_of_mesh[in_mesh] = node++;
    }
}

static void renumber_locals(const Numbering *work, Patch *patch, Workspace *room)
{
    (void)room;
    int32_t *nodes = work->layout->global_node + patch->first_local;
    for (int32_t c = 0; c < patch->local_count; c++) {
        const bool inner = c < patch->inner_count;
        nodes[c] = inner ? patch->first_inner + c : work->layout->node_of_mesh[nodes[c]];
        work->shared_of_local[patch->first_local + c] = inner ? -1 : work->shared_of_node[nodes[c]];
    }
}

/* Turns global_node from the mesh's numbers into the layout's, which go by first appearance. */
static Status renumber(Numbering *work, Workspace *workspaces, Pool *scratch, Error *err)
{
    Layout *layout = work->layout;
    const int32_t shared_count = (int32_t)starts_from_lengths(work->first_shared, layout->patch_count);
    ALLOCATE(scratch, work->shared_of_node, layout->node_count);
    ALLOCATE(scratch, work->shared_of_local, layout->local_count);
    ALLOCATE(&layout->pool, layout->mesh_node, layout->node_count);
    ALLOCATE(&layout->pool, layout->node_of_mesh, layout->node_count);
    ALLOCATE(&layout->pool, layout->shared_nodes, shared_count);
    int32_t numbered = 0;
    for (int32_t p = 0; p < layout->patch_count; p++) {
        layout->patches[p].first_inner = numbered;
        numbered += layout->patches[p].inner_count + work->first_shared[p + 1] - work->first_shared[p];
    }
    for_each_patch(work, workspaces, number_claimed);
    for_each_patch(work, workspaces, renumber_locals);
    layout->solid_node_count = numbered;
    for (int32_t n = 0; numbered < layout->node_count; n++)
        if (!work->claims[n]) {
            layout->mesh_node[numbered] = n;
            layout->node_of_mesh[n] = numbered++;
        }
    return group_by_key(work->shared_of_local, layout->local_count, shared_count, &layout->pool, &layout->shared_locals,
                        err);
}

Status layout_number_nodes(const Mesh *mesh, Layout *layout, Error *err)
{
    SCRATCH(scratch);
    Numbering work = {.mesh = mesh, .layout = layout};
    Workspace *workspaces = NULL;
    ALLOCATE(&scratch, workspaces, omp_get_max_threads());
    ALLOCATE(&scratch, work.found, layout->corner_count);
    ALLOCATE(&scratch, work.claims, layout->node_count);
    ALLOCATE(&scratch, work.first_shared, layout->patch_count + 1);
    ALLOCATE(&layout->pool, layout->corners, layout->corner_count);
    for_each_patch(&work, workspaces, find_copies);
    for (int32_t p = 0; p < layout->patch_count; p++) {
        layout->patches[p].first_local = layout->local_count;
        layout->local_count += layout->patches[p].local_count;
    }
    ALLOCATE(&layout->pool, layout->global_node, layout->local_count);
    for_each_patch(&work, workspaces, order_locals);
    return renumber(&work, workspaces, &scratch, err);
}

static void swap_integers(int32_t *a, int32_t *b)
{
    const int32_t kept = *a;
    *a = *b;
    *b = kept;
}

/* Both count from the patch's first. An inner node takes its number from its place. */
static void swap_locals(Layout *layout, const Patch *patch, int32_t a, int32_t b)
{
    if (a >= patch->inner_count) {
        swap_integers(&layout->global_node[patch->first_local + a], &layout->global_node[patch->first_local + b]);
        return;
    }
    double(*coords)[3] = layout->coords + patch->first_inner;
    double kept[3];
    memcpy(kept, coords[a], sizeof kept);
    memcpy(coords[a], coords[b], sizeof kept);
    memcpy(coords[b], kept, sizeof kept);
    swap_integers(&layout->mesh_node[patch->first_inner + a], &layout->mesh_node[patch->first_inner + b]);
}

static void move_patch_locals(Layout *layout, const Patch *patch, int32_t places[])
{
    uint16_t *corners = layout->corners + patch->first_corner;
    const int32_t count = layout_corner_count(layout, patch);
    for (int32_t k = 0; k < count; k++)
        corners[k] = (uint16_t)(places[corners[k]] - patch->first_local);
    for (int32_t c = 0; c < patch->local_count; c++)
        while (places[c] != patch->first_local + c) {
            const int32_t place = places[c] - patch->first_local;
            swap_locals(layout, patch, c, place);
            swap_integers(&places[c], &places[place]);
        }
    for (int32_t node = patch->first_inner; node < patch->first_inner + patch->inner_count; node++)
        layout->node_of_mesh[layout->mesh_node[node]] = node;
}

void layout_move_locals(Layout *layout, int32_t places[])
{
    const Lists *shared = &layout->shared_locals;
#pragma omp parallel num_threads(team_size())
    {
#pragma omp for
        for (int32_t k = 0; k < shared->start[shared->count]; k++)
            shared->items[k] = places[shared->items[k]];
#pragma omp for schedule(dynamic, 8)
        for (int32_t p = 0; p < layout->patch_count; p++)
            move_patch_locals(layout, &layout->patches[p], places + layout->patches[p].first_local);
    }
}
