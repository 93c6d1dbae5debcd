/* Any two faces of a tetrahedron share an edge, so a fan is just a chain of three neighbours. Starting each
 * from the element with the fewest free neighbours leaves few on their own. */
#include "gpu/forces/fans.h"

#include <string.h>

/* The face opposite each corner, all wound the same way. */
static const int faces[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};

/* The same for a face whichever corner comes first, but not when it is wound the other way. */
static uint64_t winding_key(uint64_t a, uint64_t b, uint64_t c)
{
    const uint64_t first = a << 32 | b << 16 | c;
    const uint64_t second = b << 32 | c << 16 | a;
    const uint64_t third = c << 32 | a << 16 | b;
    return MIN(first, MIN(second, third));
}

static uint64_t reversed_key(uint64_t key)
{
    return (key & 0xffff00000000) | (key & 0xffff) << 16 | (key >> 16 & 0xffff);
}

/* Neighbours lie on opposite sides of their face. Overlapping elements do not, and are left apart. */
static void find_neighbours(const uint16_t corners[][4], int32_t count, FanRoom *room)
{
    const int bits = 33 - __builtin_clz(4U * (unsigned)count);
    memset(room->table, 0, sizeof *room->table << bits);
    memset(room->neighbours, 0xff, (size_t)count * sizeof *room->neighbours);
    memset(room->degrees, 0, (size_t)count);
    for (int32_t face = 0; face < 4 * count; face++) {
        const uint16_t *own = corners[face / 4];
        const int *ends = faces[face % 4];
        const uint64_t key = room->keys[face] = winding_key(own[ends[0]], own[ends[1]], own[ends[2]]);
        const uint64_t wanted = reversed_key(key);
        uint32_t entry = (uint32_t)((key + wanted) * 0x9e3779b97f4a7c15ULL >> (64 - bits));
        while (room->table[entry] && room->keys[room->table[entry] - 1] != wanted)
            entry = (entry + 1) & ((1U << bits) - 1);
        if (!room->table[entry]) {
            room->table[entry] = (uint16_t)(face + 1);
            continue;
        }
        const int other = room->table[entry] - 1;
        room->keys[other] = 0; /* taken */
        room->neighbours[face / 4][face % 4] = (uint16_t)(other / 4);
        room->neighbours[other / 4][other % 4] = (uint16_t)(face / 4);
        room->degrees[face / 4]++;
        room->degrees[other / 4]++;
    }
}

static void push(FanRoom *room, int element)
{
    const int degree = (uint8_t)room->degrees[element];
    room->stacks[degree][room->heights[degree]++] = (uint16_t)element;
}

static int take(FanRoom *room, int element)
{
    if (element == NO_MEMBER)
        return element;
    room->degrees[element] = -1;
    for (int side = 0; side < 4; side++) {
        const int neighbour = room->neighbours[element][side];
        if (neighbour != NO_MEMBER && room->degrees[neighbour] > 0) {
            room->degrees[neighbour]--;
            push(room, neighbour);
        }
    }
    return element;
}

static int loneliest_element(FanRoom *room)
{
    for (int degree = 0; degree <= 4; degree++)
        while (room->heights[degree]) {
            const int element = room->stacks[degree][--room->heights[degree]];
            if (room->degrees[element] == degree)
                return element;
        }
    return NO_MEMBER;
}

/* The loneliest free neighbour of an element, unless `best` is lonelier. */
static int loneliest_neighbour(const FanRoom *room, int element, int best)
{
    for (int side = 0; side < 4 && element != NO_MEMBER; side++) {
        const int neighbour = room->neighbours[element][side];
        if (neighbour != NO_MEMBER && room->degrees[neighbour] >= 0 &&
            (best == NO_MEMBER || room->degrees[neighbour] < room->degrees[best]))
            best = neighbour;
    }
    return best;
}

static Members grow_fan(FanRoom *room, int first)
{
    const int second = take(room, loneliest_neighbour(room, take(room, first), NO_MEMBER));
    const int after = loneliest_neighbour(room, second, NO_MEMBER);
    const int third = take(room, loneliest_neighbour(room, first, after));
    return third == after ? (Members){{first, second, third}} : (Members){{third, first, second}};
}

static int member_count(const Members *fan)
{
    return 1 + (fan->elements[1] != NO_MEMBER) + (fan->elements[2] != NO_MEMBER);
}

int32_t fans_pack(const uint16_t corners[][4], int32_t count, FanRoom *room, Members *fans)
{
    find_neighbours(corners, count, room);
    memset(room->heights, 0, sizeof room->heights);
    for (int e = 0; e < count; e++)
        push(room, e);
    int32_t fan_count = 0;
    for (int first = 0; (first = loneliest_element(room)) != NO_MEMBER;)
        room->found[fan_count++] = grow_fan(room, first);
    for (int size = FAN_ELEMENTS; size > 0; size--)
        for (int32_t f = 0; f < fan_count; f++)
            if (member_count(&room->found[f]) == size)
                *fans++ = room->found[f];
    return fan_count;
}

/* The corner of one tetrahedron that its neighbour lacks. */
static int lone_corner(const uint16_t own[4], const uint16_t other[4])
{
    int corner = 0;
    for (int k = 1; k < 4; k++)
        corner += k * ((own[k] != other[0]) & (own[k] != other[1]) & (own[k] != other[2]) & (own[k] != other[3]));
    return corner;
}

int fan_copies(const uint16_t corners[][4], const Members *fan, uint16_t copies[FAN_CORNERS])
{
    const int size = member_count(fan);
    const uint16_t *first = corners[fan->elements[0]];
    if (size == 1) {
        memcpy(copies, first, sizeof *corners);
        return 4;
    }
    /* The middle element is (edge, edge, behind, ahead), in an even order of its corners. */
    const uint16_t *middle = corners[fan->elements[1]];
    const int ahead = lone_corner(middle, first);
    const int *face = faces[ahead];
    int turn = 0;
    if (size == 3) {
        const uint16_t *last = corners[fan->elements[2]];
        const int behind = lone_corner(middle, last);
        turn = (face[1] == behind) + 2 * (face[2] == behind);
        copies[5] = last[lone_corner(last, middle)];
    }
    copies[0] = middle[face[(turn + 2) % 3]];
    copies[1] = middle[face[(turn + 1) % 3]];
    copies[2] = first[lone_corner(first, middle)];
    copies[3] = middle[face[turn]];
    copies[4] = middle[ahead];
    return 3 + size;
}
