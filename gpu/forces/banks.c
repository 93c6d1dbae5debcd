/* Orders the local nodes of each patch against bank conflicts. A staged node is three pairs of values, and shared
 * memory serves a team of 8 or 16 lanes a pair each, in one pass if their nodes' numbers differ modulo the team's size.
 * So each node in turn takes the remainder that the nodes read with it have least often. It stays within a short
 * window, since the locals are sorted by their use. */
#include "base/threads.h"
#include "gpu/device.h"
#include "gpu/forces/items.h"
#include "gpu/forces/slots.h"
#include "mesh/partition/fans.h"
#include "mesh/partition/numbering.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_TEAM = 16, WINDOW = 32, NO_READ = 0xffff };

/* One thread's room, which is not cleared. A read is what one team fetches at one corner. */
typedef struct {
    uint8_t loads[MAX_PATCH_CORNERS / (LARGEST_TEAM / 2)][LARGEST_TEAM]; /* by read and remainder */
    uint16_t latest[MAX_PATCH_CORNERS];                                  /* by local node: the head of its list */
    struct {
        uint16_t read, next;
    } entries[MAX_PATCH_CORNERS];
} Workspace;

_Static_assert((int)MAX_PATCH_CORNERS < (int)NO_READ, "an entry has 16 bits");

/* Lanes that want the same node share it at no cost. */
static bool has_read(const Workspace *room, int local, int read, int first_of_team)
{
    for (int k = room->latest[local]; k != NO_READ && room->entries[k].read >= first_of_team; k = room->entries[k].next)
        if (room->entries[k].read == read)
            return true;
    return false;
}

static void list_reads(const Layout *layout, const Patch *patch, const ItemShape *shape, int team, Workspace *room)
{
    const int32_t item_count = patch->fan_starts[1];
    int entry_count = 0;
    memset(room->latest, 0xff, (size_t)patch->local_count * sizeof *room->latest);
    memset(room->loads, 0, sizeof *room->loads * shape->corners * DIVIDE_UP(item_count * shape->lanes, team));
    for (int32_t item = 0; item < item_count; item++) {
        uint16_t locals[MAX_NODES];
        const int count = item_locals(layout, patch, shape->lanes, item, locals);
        const int first = item * shape->lanes / team * shape->corners;
        for (int k = 0, corner = 0; k < count; k++, corner = corner + 1 == shape->corners ? 0 : corner + 1) {
            if (has_read(room, locals[k], first + corner, first))
                continue;
            room->entries[entry_count].read = (uint16_t)(first + corner);
            room->entries[entry_count].next = room->latest[locals[k]];
            room->latest[locals[k]] = (uint16_t)entry_count++;
        }
    }
}

/* `vacant` has the next free place of each remainder, which is taken only if it lies before `end`. */
static int32_t choose_place(Workspace *room, int32_t local, int team, int32_t vacant[], int32_t end)
{
    uint16_t conflicts[LARGEST_TEAM] = {0};
    for (int k = room->latest[local]; k != NO_READ; k = room->entries[k].next)
        for (int r = 0; r < LARGEST_TEAM; r++)
            conflicts[r] += room->loads[room->entries[k].read][r];
    int64_t least = INT64_MAX;
    for (int r = 0; r < team; r++)
        least = vacant[r] < end ? MIN(least, (int64_t)conflicts[r] << 32 | vacant[r]) : least;
    const int32_t place = (int32_t)(least & INT32_MAX);
    const int remainder = place & (team - 1);
    for (int k = room->latest[local]; k != NO_READ; k = room->entries[k].next)
        room->loads[room->entries[k].read][remainder]++;
    vacant[remainder] += team;
    return place;
}

static void place_locals(const Patch *patch, int team, Workspace *room, int32_t places[])
{
    int32_t vacant[LARGEST_TEAM];
    for (int r = 0; r < team; r++)
        vacant[r] = r;
    for (int32_t local = 0; local < patch->local_count;) {
        const int32_t end = MIN(local + WINDOW, local < patch->inner_count ? patch->inner_count : patch->local_count);
        for (; local < end; local++)
            places[local] = patch->first_local + choose_place(room, local, team, vacant, end);
    }
}

Status gpu_arrange_patches(const Model *model, Precision precision, Layout *layout, Error *err)
{
    const int team = SHARED_MEMORY_WIDTH / (2 * (int)precision_size(precision));
    SCRATCH(scratch);
    int32_t *places = NULL;
    TRY(layout_form_fans(layout, err));
    ALLOCATE(&scratch, places, layout->local_count);
    Workspace *workspaces = memory_reserve(omp_get_max_threads(), sizeof *workspaces);
    if (!workspaces)
        return FAIL(err, STATUS_MACHINE, "out of memory for ordering the patches' nodes");
#pragma omp parallel for num_threads(team_size()) schedule(dynamic, 8)
    for (int32_t p = 0; p < layout->patch_count; p++) {
        const Patch *patch = &layout->patches[p];
        Workspace *room = &workspaces[omp_get_thread_num()];
        list_reads(layout, patch, patch_shape(model, layout, patch), team, room);
        place_locals(patch, team, room, places + patch->first_local);
    }
    free(workspaces);
    layout_move_locals(layout, places);
    return STATUS_OK;
}
