/* Many steps of `partition` in one launch, for a mesh whose patches all fit the device at once.
 *
 * Each block keeps the motion of its copies in shared memory, and moves the shared nodes too. The patches round a
 * node all add the same sums in the same order, so they agree. They pass the sums by post: a letter holds a value
 * and its step, and is written and read whole, so it needs no fence. A patch cannot get two steps ahead of a
 * neighbour that it waits for, so two sets of letters do. */
#include "gpu/kernels/rounds.cuh"

PORTABLE void post(Letter *box, real value, int stamp)
{
    asm volatile("{ .reg .b128 whole; mov.b128 whole, {%1, %2}; st.relaxed.gpu.global.b128 [%0], whole; }" ::"l"(box),
                 "d"((double)value), "l"((int64_t)stamp));
}

PORTABLE Letter look_in(const Letter *box)
{
    Letter letter;
    asm volatile("{ .reg .b128 whole; ld.relaxed.gpu.global.b128 whole, [%2]; mov.b128 {%0, %1}, whole; }"
                 : "=d"(letter.value), "=l"(letter.stamp)
                 : "l"(box));
    return letter;
}

/* Waits for the letters to the patch. Neighbouring lanes take those of one sender, and all are asked for at once. */
PORTABLE void receive(const PatchWork *work, const Letter *letters, int count, int stamp)
{
    enum { BATCH = 8 };
#pragma unroll 1
    for (int first = thread_index(); first < count; first += BATCH * BLOCK_SIZE) {
        const Letter *boxes[BATCH];
        Letter found[BATCH];
        UNROLL
        for (int j = 0; j < BATCH; j++) {
            const unsigned k = first + j * BLOCK_SIZE;
            boxes[j] = k < count ? letters + (3 * ROOM(int32_t, work, senders)[k / 3] + k % 3) : letters;
            found[j] = {0, k < count ? 0 : stamp};
        }
        for (bool complete = false; !complete;) {
            UNROLL
            for (int j = 0; j < BATCH; j++)
                if ((int)found[j].stamp != stamp)
                    found[j] = look_in(boxes[j]);
            complete = true;
            UNROLL
            for (int j = 0; j < BATCH; j++)
                complete &= (int)found[j].stamp == stamp;
        }
        UNROLL
        for (int j = 0; j < BATCH; j++)
            if (first + j * BLOCK_SIZE < count)
                ROOM(real, work, received)[first + j * BLOCK_SIZE] = (real)found[j].value;
    }
}

PORTABLE Unknown unknown_of(const CopyState *state, int copy, int axis)
{
    return {staged_nodes()[copy].fields[3 + axis], (real)state->velocity[axis], (real)state->inverse_mass};
}

/* Nodes are numbered as they are first met, and the patch that met one saves and counts it. */
PORTABLE bool saves_node(const PatchWork *work, const CopyState *state)
{
    return state->node >= work->header.first_inner;
}

PORTABLE void move_copy(const PatchWork *work, const Step *step, int copy, const real force[3], Tally *tally)
{
    CopyState *state = ROOM(CopyState, work, states) + copy;
    Unknown next[3];
    Tally own = {};
    UNROLL
    for (int i = 0; i < 3; i++)
        next[i] = motion_next(&work->arguments->pass.motion, step, state->node, i, unknown_of(state, copy, i), force[i],
                              &own);
    UNROLL
    for (int i = 0; i < 3; i++) {
        staged_nodes()[copy].fields[3 + i] = next[i].displacement;
        state->velocity[i] = next[i].velocity;
    }
    if (saves_node(work, state))
        *tally = {tally->work + own.work, tally->loss + own.loss};
}

PORTABLE void post_sums(const PatchWork *work, const Step *step, Letter *letters, int stamp, Tally *tally)
{
    FOR_BLOCK (copy, work->header.copy_count) {
        real force[3];
        copy_sum(work, copy, force);
        UNROLL
        for (int i = 0; i < 3; i++)
            if (copy >= work->header.inner_count)
                post(letters + 3 * (work->header.first_copy + copy) + i, force[i], stamp);
        if (copy < work->header.inner_count)
            move_copy(work, step, copy, force, tally);
    }
}

PORTABLE void move_shared_copies(const PatchWork *work, const Step *step, Tally *tally)
{
    FOR_BLOCK (shared, work->header.copy_count - work->header.inner_count) {
        const int copy = work->header.inner_count + shared;
        const CopyState *state = ROOM(CopyState, work, states) + copy;
        const real *received = ROOM(real, work, received) + 3 * state->first_sender;
        real force[3] = {};
#pragma unroll 2
        for (int k = 0; k < state->sender_count; k++) {
            UNROLL
            for (int i = 0; i < 3; i++)
                force[i] += received[3 * k + i];
        }
        move_copy(work, step, copy, force, tally);
    }
}

/* Returns the number of the patch's senders. */
PORTABLE int load_states(const ResidentArguments *of, const PatchWork *work)
{
    const int32_t *first_sender = of->first_sender + work->header.first_copy;
    const int sender_count = first_sender[work->header.copy_count] - first_sender[0];
    FOR_BLOCK (k, sender_count)
        ROOM(int32_t, work, senders)[k] = of->senders[first_sender[0] + k];
    FOR_BLOCK (copy, work->header.copy_count) {
        CopyState *state = ROOM(CopyState, work, states) + copy;
        state->node = of->patch.copy_node[work->header.first_copy + copy];
        state->first_sender = (uint16_t)(first_sender[copy] - first_sender[0]);
        state->sender_count = (uint16_t)(first_sender[copy + 1] - first_sender[copy]);
        UNROLL
        for (int i = 0; i < 3; i++) {
            const Unknown now = motion_load(&of->patch.pass.motion, state->node, i);
            state->velocity[i] = now.velocity;
            state->inverse_mass = now.inverse_mass;
        }
    }
    return sender_count;
}

PORTABLE void save_states(const PatchWork *work)
{
    FOR_BLOCK (copy, work->header.copy_count) {
        const CopyState *state = ROOM(CopyState, work, states) + copy;
        UNROLL
        for (int i = 0; i < 3; i++)
            if (saves_node(work, state))
                motion_store(&work->arguments->pass.motion, state->node, i, unknown_of(state, copy, i));
    }
}

KERNEL resident_steps(const __grid_constant__ ResidentArguments of)
{
    PatchWork work = open_patch(&of.patch);
    const int sender_count = load_states(&of, &work);
    Tally tally = {};
    /* No patch may save a node before its neighbours have loaded it. */
    __threadfence();
    for (int s = 0; s < of.step_count; s++) {
        const Step *step = step_at(of.patch.pass.step, of.step_size, s);
        Letter *letters = of.letters + s % 2 * of.letter_count;
        prefetch_near(step);
        run_rounds(&work, step);
        if (work.header.lane_count > BLOCK_SIZE)
            load_words(&work, thread_index());
        __syncthreads();
        post_sums(&work, step, letters, s + 1, &tally);
        __syncwarp();
        receive(&work, letters, 3 * sender_count, s + 1);
        __syncthreads();
        move_shared_copies(&work, step, &tally);
        __syncthreads();
    }
    __threadfence();
    save_states(&work);
    save_tally(&of.patch.pass, tally);
}
