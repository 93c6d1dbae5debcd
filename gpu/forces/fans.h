/* Packs the linear tetrahedra of a patch into fans of up to three round an edge. */
#ifndef GPU_FORCES_FANS_H
#define GPU_FORCES_FANS_H

#include "mesh/partition/layout.h"

enum { FAN_ELEMENTS = 3, FAN_CORNERS = 6, NO_MEMBER = 0xffff, FACE_TABLE_SIZE = 1 << 15 };

/* The elements of one item, within their patch. Unused places come last and hold NO_MEMBER. */
typedef struct {
    uint16_t elements[FAN_ELEMENTS];
} Members;

/* One thread's room for packing. */
typedef struct {
    uint16_t table[FACE_TABLE_SIZE]; /* open hashing to 4 * element + corner + 1 */
    uint64_t keys[4 * MAX_PATCH_SIZE];
    uint16_t neighbours[MAX_PATCH_SIZE][4];
    int8_t degrees[MAX_PATCH_SIZE];     /* unpacked neighbours; -1 once packed */
    uint16_t stacks[5][MAX_PATCH_SIZE]; /* for each degree, elements that have had it */
    int heights[5];
    Members found[MAX_PATCH_SIZE];
} FanWorkspace;

/* Returns the number of fans. The fullest come first, so that a warp's lanes have like work. */
int32_t fans_pack(const uint16_t corners[][4], int32_t count, FanWorkspace *workspace, Members *fans);

/* The local nodes at a fan's corners, as gpu/kernels/items/fan.cuh orders them. Returns how many there are. */
int fan_locals(const uint16_t corners[][4], const Members *fan, uint16_t locals[FAN_CORNERS]);

#endif
