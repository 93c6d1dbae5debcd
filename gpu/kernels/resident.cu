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

/* Waits for the letters of a shared node, and sums them. */
PORTABLE void collect(const ResidentArguments *of, const Letter *letters, int32_t entry, int stamp, real force[3])
{
    enum { BATCH = 4 };
    const int32_t end = of->first_source[entry + 1];
    force[0] = force[1] = force[2] = 0;
#pragma unroll 1
    for (int32_t next = of->first_source[entry]; next < end; next += BATCH) {
        int32_t sources[BATCH];
        Letter found[3 * BATCH];
        UNROLL
        for (int k = 0; k < BATCH; k++)
            sources[k] = next + k < end ? of->sources[next + k] : NOWHERE;
        for (bool complete = false; !complete;) {
            UNROLL
            for (int k = 0; k < 3 * BATCH; k++)
                found[k] = sources[k / 3] == NOWHERE ? Letter{0, stamp} : look_in(letters + 3 * sources[k / 3] + k % 3);
            complete = true;
            UNROLL
            for (int k = 0; k < 3 * BATCH; k++)
                complete &= (int)found[k].stamp == stamp;
        }
        UNROLL
        for (int i = 0; i < 3; i++)
            force[i] += ((real)found[i].value + (real)found[3 + i].value) +
                        ((real)found[6 + i].value + (real)found[9 + i].value);
    }
}

typedef struct {
    real velocity[3], inverse_mass;
    int32_t node, entry;
} CopyState;

PORTABLE Unknown unknown_of(const CopyState *state, int copy, int axis)
{
    return {staged_nodes()[copy].fields[3 + axis], state->velocity[axis], state->inverse_mass};
}

PORTABLE void exchange_and_move(const ResidentArguments *of, const PatchWork *work, const Step *step, int stamp)
{
    Letter *letters = of->letters + stamp % 2 * of->letter_count;
    real force[3];
    FOR_BLOCK (copy, work->header.copy_count) {
        if (copy < work->header.inner_count)
            continue;
        copy_sum(work, copy, force);
        UNROLL
        for (int i = 0; i < 3; i++)
            post(letters + 3 * (work->header.first_copy + copy) + i, force[i], stamp);
    }
    __syncwarp();
    FOR_BLOCK (copy, work->header.copy_count) {
        CopyState *state = ROOM(CopyState, work, states) + copy;
        if (copy < work->header.inner_count)
            copy_sum(work, copy, force);
        else
            collect(of, letters, state->entry, stamp, force);
        Unknown next[3];
        UNROLL
        for (int i = 0; i < 3; i++)
            next[i] = motion_next(&of->patch.pass.motion, step, state->node, i, unknown_of(state, copy, i), force[i]);
        UNROLL
        for (int i = 0; i < 3; i++) {
            staged_nodes()[copy].fields[3 + i] = next[i].displacement;
            state->velocity[i] = next[i].velocity;
        }
    }
}

KERNEL resident_steps(const __grid_constant__ ResidentArguments of)
{
    const Motion *motion = &of.patch.pass.motion;
    PatchWork work = open_patch(&of.patch);
    CopyState *states = ROOM(CopyState, &work, states);
    FOR_BLOCK (copy, work.header.copy_count) {
        states[copy].node = of.patch.copy_node[work.header.first_copy + copy];
        states[copy].entry = of.entry_of_copy[work.header.first_copy + copy];
        UNROLL
        for (int i = 0; i < 3; i++) {
            const Unknown now = motion_load(motion, states[copy].node, i);
            states[copy].velocity[i] = now.velocity;
            states[copy].inverse_mass = now.inverse_mass;
        }
    }
    /* No patch may save a node before its neighbours have loaded it. */
    __threadfence();

    for (int s = 0; s < of.step_count; s++) {
        const Step *step = step_at(of.patch.pass.step, of.step_size, s);
        prefetch_near(step);
        run_rounds(&work, step);
        if (work.header.lane_count > BLOCK_SIZE)
            load_words(&work, thread_index());
        __syncthreads();
        exchange_and_move(&of, &work, step, s + 1);
        __syncthreads();
    }

    __threadfence();
    FOR_BLOCK (copy, work.header.copy_count) {
        /* Nodes are numbered as they are first met, and the patch that met one saves it. */
        UNROLL
        for (int i = 0; i < 3; i++)
            if (states[copy].node >= work.header.first_inner)
                motion_store(motion, states[copy].node, i, unknown_of(&states[copy], copy, i));
    }
}
