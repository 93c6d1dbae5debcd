#include "gpu/forces/encoding.h"

#include "base/threads.h"
#include "gpu/forces/items.h"
#include "gpu/forces/slots.h"
#include "mesh/partition/coloring.h"
#include "solver/arena.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* One thread's room for the work on one patch. Most of it is never touched, so it is not cleared. */
typedef struct {
    SlotWorkspace slots;
    int32_t item_start[MAX_PATCH_SIZE + 1], item_locals[MAX_PATCH_CORNERS];
    int32_t colors[MAX_PATCH_SIZE], places[MAX_PATCH_SIZE], color_start[MAX_PATCH_SIZE + 1];
    uint64_t taken[MAX_PATCH_CORNERS];
} Workspace;

void encoding_release(Encoding *encoding)
{
    pool_release(&encoding->pool);
}

/* Finds the place of each item in the order of colours. */
static void sort_by_color(const Lists *lists, Workspace *workspace)
{
    for (int32_t k = 0; k < lists->start[lists->count]; k++)
        workspace->taken[lists->items[k]] = 0;
    const int32_t color_count = color_lists(lists, FIRST_FREE_COLOR, workspace->taken, workspace->colors);
    memset(workspace->color_start, 0, (size_t)color_count * sizeof *workspace->color_start);
    for (int32_t item = 0; item < lists->count; item++)
        workspace->color_start[workspace->colors[item]]++;
    starts_from_lengths(workspace->color_start, color_count);
    for (int32_t item = 0; item < lists->count; item++)
        workspace->places[item] = workspace->color_start[workspace->colors[item]]++;
}

static void write_words(const Layout *layout, const Patch *patch, const ItemShape *shape, const PatchHeader *header,
                        bool colored, Workspace *workspace, uint32_t *words)
{
    const Lists lists = {header->lane_count / shape->lanes, workspace->item_start, workspace->item_locals};
    lists.start[0] = 0;
    for (int32_t item = 0; item < lists.count; item++) {
        uint16_t locals[MAX_NODES];
        const int count = item_locals(layout, patch, shape->lanes, item, locals);
        for (int k = 0; k < count; k++)
            lists.items[lists.start[item] + k] = locals[k];
        lists.start[item + 1] = lists.start[item] + count;
    }
    if (colored)
        sort_by_color(&lists, workspace);
    for (int32_t item = 0; item < lists.count; item++) {
        const int32_t first_lane = (colored ? workspace->places[item] : item) * shape->lanes;
        int32_t next = lists.start[item];
        for (int lane = 0; lane < shape->lanes; lane++)
            for (int k = 0; k < shape->corners; k++, next++) {
                const int detail = !colored ? 0 : k == ITEM_WORD ? item : workspace->colors[item];
                words[k * header->lane_count + first_lane + lane] =
                    next < lists.start[item + 1] ? word_make(lists.items[next], detail) : ABSENT_WORD;
            }
    }
}

static Status place_words(const Model *model, const Layout *layout, Encoding *encoding, Error *err)
{
    int64_t count = 0;
    for (int32_t p = 0; p < layout->patch_count; p++) {
        encoding->headers[p].first_word = (int32_t)count;
        count += (int64_t)encoding->headers[p].lane_count * patch_shape(model, layout, &layout->patches[p])->corners;
    }
    if (count > INT32_MAX)
        return FAIL(err, STATUS_BAD_INPUT, "the mesh has %lld corners on the GPU; the limit is %d", (long long)count,
                    INT32_MAX);
    encoding->word_count = (int32_t)count;
    ALLOCATE(&encoding->pool, encoding->words, count);
    return STATUS_OK;
}

/* Groups go in order, and the patches of each by colour. */
static Status link_relays(const Layout *layout, Encoding *encoding, Error *err)
{
    SCRATCH(scratch);
    int32_t *latest = NULL;
    ALLOCATE(&scratch, latest, layout->node_count);
    ALLOCATE(&encoding->pool, encoding->relays, layout->local_count);
    memset(latest, NOWHERE, (size_t)layout->node_count * sizeof *latest);
    FOR_EACH (const Group, group, layout->groups)
        for (int32_t k = 0; k < group->patch_count; k++) {
            const Patch *patch = &layout->patches[group->first_patch + group->colors.items[k]];
            for (int32_t local = patch->first_local; local < patch->first_local + patch->local_count; local++) {
                encoding->relays[local] = (Relay){latest[layout->global_node[local]], NOWHERE};
                latest[layout->global_node[local]] = local;
            }
        }
    for (int32_t node = 0; node < layout->node_count; node++)
        encoding->relays[latest[node]].node = node;
    return STATUS_OK;
}

static PatchHeader patch_header(const Model *model, const Layout *layout, const Patch *patch)
{
    const int32_t next_inner =
        patch + 1 < layout->patches + layout->patch_count ? patch[1].first_inner : layout->node_count;
    return (PatchHeader){.first_local = patch->first_local,
                         .first_inner = patch->first_inner,
                         .first_element = patch->first_element,
                         .lane_count = patch->fan_starts[1] * patch_shape(model, layout, patch)->lanes,
                         .local_count = patch->local_count,
                         .inner_count = patch->inner_count,
                         .element_count = patch->element_count,
                         .first_met_count = next_inner - patch->first_inner,
                         .third_start = patch->fan_starts[2]};
}

Status encoding_build(const Model *model, const Layout *layout, const AssemblySettings *settings, Encoding *encoding,
                      Error *err)
{
    const bool slotted = settings->strategy == STRATEGY_PARTITION;
    const int banks = SHARED_MEMORY_WIDTH / (int)precision_size(settings->precision);
    ALLOCATE(&encoding->pool, encoding->headers, layout->patch_count);
    ALLOCATE(&encoding->pool, encoding->slot_counts, layout->patch_count);
    ALLOCATE(&encoding->pool, encoding->runs, slotted ? layout->local_count : 0);
    for (int32_t p = 0; p < layout->patch_count; p++)
        encoding->headers[p] = patch_header(model, layout, &layout->patches[p]);
    TRY(place_words(model, layout, encoding, err));
    Workspace *workspaces = memory_reserve(omp_get_max_threads(), sizeof *workspaces);
    if (!workspaces)
        return FAIL(err, STATUS_MACHINE, "out of memory for encoding the patches");
#pragma omp parallel for num_threads(team_size()) schedule(dynamic, 8)
    for (int32_t p = 0; p < layout->patch_count; p++) {
        const Patch *patch = &layout->patches[p];
        const PatchHeader *header = &encoding->headers[p];
        Workspace *workspace = &workspaces[omp_get_thread_num()];
        uint32_t *words = encoding->words + header->first_word;
        write_words(layout, patch, patch_shape(model, layout, patch), header, settings->strategy == STRATEGY_COLOR,
                    workspace, words);
        if (slotted)
            encoding->slot_counts[p] = slots_assign(header, patch_shape(model, layout, patch)->corners, banks,
                                                    &workspace->slots, words, encoding->runs + patch->first_local);
    }
    free(workspaces);
    return settings->strategy == STRATEGY_COLOR ? link_relays(layout, encoding, err) : STATUS_OK;
}

Status encoding_list_words(const Encoding *encoding, const Layout *layout, Pool *pool, Lists *lists, Error *err)
{
    SCRATCH(scratch);
    int32_t *nodes = NULL;
    ALLOCATE(&scratch, nodes, encoding->word_count);
#pragma omp parallel for num_threads(team_size())
    for (int32_t p = 0; p < layout->patch_count; p++) {
        const PatchHeader *header = &encoding->headers[p];
        const int32_t end = p + 1 < layout->patch_count ? header[1].first_word : encoding->word_count;
        for (int32_t w = header->first_word; w < end; w++) {
            const uint32_t word = encoding->words[w];
            nodes[w] = word_present(word) ? layout->global_node[header->first_local + word_local(word)] : -1;
        }
    }
    return group_by_key(nodes, encoding->word_count, layout->node_count, pool, lists, err);
}
