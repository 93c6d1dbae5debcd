/* A one-point hexahedron, on the two lanes of layer.cuh. The first of them does the work and keeps the history. The
 * second's corner k is the element's node 4 + (4 - k) % 4. */
#include "solver/physics/reduced.h"

PORTABLE unsigned item_forces(const PatchWork *work, Carry *carry)
{
    const bool first = lane_index() % 2 == 0;
    const StagedNode origin = staged_corner(work, 0);
    real x[8][3];
    real u[8][3];
    real forces[8][3] = {};
    UNROLL
    for (int a = 0; a < 8; a++) {
        const uint32_t word = a < 4 ? work->words[a] : __shfl_xor_sync(ALL_LANES, work->words[(8 - a) % 4], 1);
        const StagedNode node = staged_nodes()[word_copy(word)];
        UNROLL
        for (int i = 0; i < 3; i++) {
            x[a][i] = node.fields[i] - origin.fields[i];
            u[a][i] = node.fields[3 + i] - origin.fields[3 + i];
        }
    }
    const bool works = first && word_present(work->words[0]);
    const bool sound = !works || reduced_forces(BEHAVIOUR, work->parameters, past_of(work, 0, 0), x, u, forces);
    UNROLL
    for (int k = 0; k < 4; k++) {
        real force[3];
        UNROLL
        for (int i = 0; i < 3; i++) {
            const real above = __shfl_xor_sync(ALL_LANES, forces[4 + (4 - k) % 4][i], 1);
            force[i] = first ? forces[k][i] : above;
        }
        deliver_corner(work, carry, k, force);
    }
    return !sound;
}
