/* What the host hands to the kernels. Untyped arrays are in the working precision. */
#ifndef GPU_KERNELS_ARGUMENTS_H
#define GPU_KERNELS_ARGUMENTS_H

#include "solver/kernels/block_matrix.h"
#include "solver/physics/laws/element_parameters.h"
#include "solver/physics/laws/parameters.h"
#include "solver/physics/motion.h"

enum { WARP_SIZE = 32, TABLE_BLOCK_SIZE = 256, REDUCTION_BLOCKS = 1024, NODE_BLOCK_SIZE = 256 };

/* Each block of a reduction writes one partial result. With a `value`, the last to arrive combines them there. */
typedef struct {
    double *partial_results, *value;
    uint32_t *arrivals; /* 0 between launches */
} ReductionTarget;

/* A word describes one corner of one lane: its local node in the low half and, in the high half, its slot for
 * `partition`. For `color`, whose items are sorted, that half has the item's colour, but in one word its number. */
enum { ABSENT = 0xffff, ITEM_WORD = 1 };
#define ABSENT_WORD 0xffff0000U

PORTABLE uint32_t word_make(int local, int detail)
{
    return (uint32_t)local | (uint32_t)detail << 16;
}

PORTABLE int word_local(uint32_t word)
{
    return (int)(word & 0xffff);
}

PORTABLE int word_detail(uint32_t word)
{
    return (int)(word >> 16);
}

PORTABLE bool word_present(uint32_t word)
{
    return word < ABSENT_WORD;
}

/* The slots of one local node: `count` of them, `stride` apart. */
typedef struct {
    uint32_t first : 15, stride : 5, count : 12;
} SlotRun;

/* For `color`: a local node's place among the patches that add to its node, one colour after another. */
typedef struct __attribute__((aligned(8))) {
    int32_t before; /* the local node whose sum it goes on from, or NOWHERE for the first */
    int32_t node;   /* for the last, which moves it; NOWHERE for the others */
} Relay;

enum { NOWHERE = -1 };

/* Corner k of a lane is words[first_word + k * lane_count + lane]. */
typedef struct __attribute__((aligned(16))) {
    int32_t first_word, lane_count;
    int32_t first_local, local_count;
    int32_t first_inner, inner_count;
    int32_t first_element, element_count;
    int32_t first_met_count; /* the nodes from first_inner on that no earlier patch has */
    int32_t third_start;     /* of the elements of its fans; the second ones start at lane_count */
} PatchHeader;

/* Where the arrays of a block lie in its shared memory, in bytes. The staged nodes come first. */
typedef struct {
    int32_t sums, local_words, hydrostatics, end;
    int32_t states, senders, received; /* of a resident block */
} SharedLayout;

enum { FAULT_CAPACITY = 4096 };

typedef struct {
    int32_t element;
    uint32_t step; /* its low bits; a resident patch may be a few steps ahead of the first fault */
} Fault;

typedef struct {
    int64_t step;
    uint32_t count;
    Fault entries[FAULT_CAPACITY];
} FaultList;

/* With a step, the motion advances; without one, `forces` is filled. */
typedef struct {
    Motion motion;
    const TimeStep *step;
    const void *displacement;
    void *forces;
    double *work_sums;      /* of this kernel, one slot for each warp */
    int64_t work_sum_count; /* from a slot of work to its slot of loss */
    void *deposits;         /* what patches leave for the node kernel */
    double elapsed;         /* these two are as for `evaluate` */
    bool commits;
    const TimeStep *factors; /* as in a ForceRequest */
} Pass;

typedef struct {
    Pass pass;
    const PatchHeader *patches; /* one for each block, in order of colour for `color` */
    const uint32_t *words;
    const int32_t *global_node;
    const void *coords;  /* [local_count][3] */
    const SlotRun *runs; /* [local_count] */
    const Relay *relays; /* [local_count] */
    uint32_t *tickets;   /* counts the blocks that have started, and comes round to zero */
    FaultList *faults;
    /* For a material with history. */
    void *history;
    int64_t history_origin;               /* as in a Block */
    int32_t history_stride, history_size; /* of an element and of a point */
    const double *tables;
    ElementParameters element_parameters;
    /* For a nodal pressure; the arrays are as in NodalPressure. */
    const void *inverse_volumes;
    void *hydrostatics;
    double nodal_bulk;
    SharedLayout shared;
    /* The flat layout has one long patch in a launch. Its words are nodes, and `coords` is double, [node_count][3]. */
    PatchHeader sweep;
    const int32_t *elements;    /* of its items, from its first, where they are coloured */
    const int32_t *word_locals; /* the local node of each word, for a nodal pressure */
    double parameters[PARAMETER_COUNT];
} PatchArguments;

typedef struct {
    Pass pass;
    int32_t count;
    const int32_t *nodes;                  /* [count], or NULL for all in order */
    const int32_t *first_source, *sources; /* for each, the deposits to sum */
} NodeArguments;

typedef struct {
    BlockMatrix matrix;
    const double *coords;             /* [node_count][3] */
    const double *parameters;         /* [material_count][PARAMETER_COUNT] */
    const int32_t *nodes, *materials; /* of the elements */
    void *store;                      /* `gather`: the matrix of every element */
    /* For the kernels that go by element. */
    int32_t element_count;
    const int32_t *elements; /* [element_count], or NULL for all in order */
    /* For the kernels that go by row. */
    const int32_t *first_corner, *corners;
    int32_t tile_capacity; /* in blocks of the matrix */
    bool overwrites;
} StiffnessArguments;

/* The values that a team keeps in shared memory: 12 for each node and each point, and 2 so that the rooms of
 * neighbouring teams start in different banks. */
PORTABLE int team_memory_size(int nodes, int points)
{
    return 12 * nodes + 12 * points + 2;
}

#endif
