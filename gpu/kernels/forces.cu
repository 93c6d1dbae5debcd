/* The first half of a step: one block stages the nodes of one patch, works through its items and hands
 * their forces to the strategy. The recipe includes a strategy and an item before this file. */

PORTABLE void load_words(const PatchWork *work, int lane, uint32_t words[CORNERS])
{
    const uint32_t *first = work->arguments->words + work->header.first_word + lane;
    UNROLL
    for (int k = 0; k < CORNERS; k++)
        words[k] = lane < work->header.lane_count ? __ldcs(first + k * work->header.lane_count) : ABSENT_WORD;
}

/* Neighbouring threads take neighbouring values, so that each node is one access to memory. */
PORTABLE void stage_nodes(const PatchWork *work)
{
    enum { BATCH = 6 };
    const PatchArguments *of = work->arguments;
    const int count = 3 * work->header.copy_count;
    const int32_t *copy_node = of->copy_node + work->header.first_copy;
    const real *coords = (const real *)of->coords + 3 * (int64_t)work->header.first_copy;
    for (int base = 0; base < count; base += BATCH * BLOCK_SIZE) {
        int32_t nodes[BATCH];
        UNROLL
        for (int k = 0; k < BATCH; k++) {
            const int i = base + k * BLOCK_SIZE + thread_index();
            if (i < count) {
                nodes[k] = copy_node[i / 3];
                start_copy(&staged_nodes()[i / 3].fields[i % 3], coords + i);
            }
        }
        await_earlier_kernels();
        UNROLL
        for (int k = 0; k < BATCH; k++) {
            const int i = base + k * BLOCK_SIZE + thread_index();
            if (i < count)
                start_copy(&staged_nodes()[i / 3].fields[3 + i % 3],
                           (const real *)of->pass.displacement + 3 * nodes[k] + i % 3);
        }
    }
}

PORTABLE void stage_inner_motion(const PatchWork *work)
{
    const Motion *motion = &work->arguments->pass.motion;
    const int32_t first = work->header.first_inner;
    FOR_BLOCK (i, 3 * work->header.inner_count)
        start_copy(ROOM(real, work, velocities) + i, (const real *)motion->velocity + 3 * first + i);
    FOR_BLOCK (c, work->header.inner_count)
        start_copy(ROOM(real, work, inverse_masses) + c, (const real *)motion->inverse_mass + first + c);
}

/* Appends a warp's faults to the list, with one atomic addition for each place in an item. Later steps only
 * spread the damage, so they add nothing. */
PORTABLE void record_faults(const PatchWork *work, unsigned faults)
{
    FaultList *list = work->arguments->faults;
    const Step *step = work->arguments->pass.step;
    if (!__any_sync(ALL_LANES, faults) || !step)
        return;
    const int64_t first_step = atomicMin((long long *)&list->step, (long long)step->index);
    for (int place = 0; place < ITEM_ELEMENTS; place++) {
        const bool faulty = faults >> place & 1 && first_step >= step->index;
        const unsigned lanes = __ballot_sync(ALL_LANES, faulty);
        uint32_t entry = lane_index() == 0 ? atomicAdd(&list->count, __popc(lanes)) : 0;
        entry = __shfl_sync(ALL_LANES, entry, 0) + __popc(lanes & ((1U << lane_index()) - 1));
        if (faulty && entry < FAULT_CAPACITY)
            list->entries[entry] =
                (uint32_t)(work->header.first_element + work->lane / ITEM_LANES) * FAULT_PLACES + place;
    }
}

KERNEL patch_forces(const __grid_constant__ PatchArguments of)
{
    admit_next_kernel();
    PatchWork work = {&of, of.patches[blockIdx.x]};
    Carry carry = {};
    UNROLL
    for (int k = 0; k < PARAMETER_COUNT; k++)
        work.parameters[k] = (real)of.parameters[k];
    load_words(&work, thread_index(), work.words);
    start_patch(&work);
    stage_nodes(&work);
    if (OWNS_INNER && of.pass.step)
        stage_inner_motion(&work);
    finish_copies();

    for (int base = 0; base < work.header.lane_count; base += BLOCK_SIZE) {
        uint32_t next_words[CORNERS];
        work.lane = base + thread_index();
        load_words(&work, work.lane + BLOCK_SIZE, next_words);
        if (work.lane - lane_index() < work.header.lane_count)
            record_faults(&work, item_forces(&work, &carry));
        deliver_items(&work, &carry);
        UNROLL
        for (int k = 0; k < CORNERS; k++)
            work.words[k] = next_words[k];
    }
    finish_patch(&work);
}
