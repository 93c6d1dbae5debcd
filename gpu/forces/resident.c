#include "gpu/forces/resident.h"

#include "gpu/forces/shared_memory.h"

#include <string.h>

/* Each extra and each group has a kernel of its own. */
static bool may_suit(const Gpu *gpu, const ForceRequest *request)
{
    return gpu->features.resident_kernel && request->settings.strategy == STRATEGY_PARTITION &&
           request->layout->groups.count == 1 && !request_has_auxiliary_kernels(request) &&
           request->layout->patch_count <= gpu->facts.multiprocessors * gpu->facts.blocks_per_multiprocessor;
}

static Status list_senders(const Layout *layout, Pool *pool, Lists *senders, Error *err)
{
    const Lists *shared = &layout->shared_locals;
    senders->count = layout->local_count;
    ALLOCATE(pool, senders->start, senders->count + 1);
    for (int32_t node = 0; node < shared->count; node++)
        for (int32_t k = shared->start[node]; k < shared->start[node + 1]; k++)
            senders->start[shared->items[k]] = lists_length(shared, node);
    ALLOCATE(pool, senders->items, starts_from_lengths(senders->start, senders->count));
    for (int32_t node = 0; node < shared->count; node++)
        for (int32_t k = shared->start[node]; k < shared->start[node + 1]; k++)
            memcpy(senders->items + senders->start[shared->items[k]], shared->items + shared->start[node],
                   (size_t)lists_length(shared, node) * sizeof *shared->items);
    return STATUS_OK;
}

Status resident_plan(const ForceRequest *request, const PatchArguments *patches, Arena *arena, Resident *resident,
                     Error *err)
{
    Gpu *gpu = gpu_of(arena->backend);
    const Layout *layout = request->layout;
    const Group *group = layout->groups.items;
    if (!may_suit(gpu, request))
        return STATUS_OK;
    SCRATCH(scratch);
    Lists senders = {0};
    TRY(list_senders(layout, &scratch, &senders, err));
    ResidentArguments *arguments = &resident->arguments;
    *arguments = (ResidentArguments){.patch = *patches, .step_size = (int32_t)request->step_size};
    arguments->patch.pass.motion = request->motion;
    arguments->patch.pass.displacement = request->motion.displacement;
    shared_layout_add_resident(layout, &senders, request->settings.precision, &arguments->patch.shared);
    if (arguments->patch.shared.end > gpu->facts.shared_per_block)
        return STATUS_OK;

    const Behaviour behaviour = request->blocks->material.behaviour;
    const Recipe recipe = resident_recipe(group->kind, behaviour, &request->settings);
    resident->launcher = (Launcher){.block_size = force_block_size(group->kind, behaviour, &request->settings),
                                    .shared_bytes = (size_t)arguments->patch.shared.end,
                                    .cooperative = true};
    gpu_bind(gpu, &recipe, "resident_steps", &resident->launcher);
    if (layout->patch_count > gpu_blocks_at_once(gpu, &resident->launcher) * gpu->facts.multiprocessors)
        return STATUS_OK;
    if (item_shape(group->kind, behaviour.formulation)->tabulated)
        gpu_upload_shapes(gpu, &recipe, group->kind, behaviour.formulation, request->settings.precision);
    resident->patch_count = layout->patch_count;
    arguments->message_count = 3 * layout->local_count;
    NEW_ARRAY(arena, arguments->messages, 2 * arguments->message_count);
    arguments->first_sender = UPLOAD(arena, senders.start, senders.count + 1);
    arguments->senders = UPLOAD(arena, senders.items, senders.start[senders.count]);
    return STATUS_OK;
}

void resident_advance(Gpu *gpu, const Resident *resident, const TimeStep *steps, int count)
{
    ResidentArguments arguments = resident->arguments;
    arguments.patch.pass.step = steps;
    arguments.step_count = count;
    backend_clear(&gpu->backend, arguments.messages, 2 * sizeof(HaloMessage) * (size_t)arguments.message_count);
    gpu_launch(gpu, &resident->launcher, resident->patch_count, &arguments);
}
