#include "solver/discrete/reduction.h"

#include <string.h>

/* A row of T with so many entries adds their square to the matrix. */
enum { WIDEST_ROW = 150 };

static int32_t layout_node(const ReducedMatrix *reduction, int32_t place)
{
    return reduction->system->problem->layout->node_of_mesh[reduction->system->listed->nodes.items[place]];
}

/* The row that takes an unknown out of the matrix, or -1. */
static int32_t removing_row(const ReducedMatrix *reduction, int32_t unknown)
{
    const int32_t row = reduction->system->elimination.row_of[unknown];
    return row >= 0 && !reduction->stays[row] ? row : -1;
}

/* A reference node that only takes a load is in no block of the matrix. */
static Status find_staying_rows(ReducedMatrix *reduction, Error *err)
{
    const MpcSystem *system = reduction->system;
    const Model *model = system->problem->model;
    const SparseElimination *elimination = &system->elimination;
    SCRATCH(scratch);
    bool *resists = NULL;
    ALLOCATE(&scratch, resists, model->mesh.node_count);
    ALLOCATE(&reduction->pool, reduction->stays, elimination->rows.count);
    FOR_EACH (const Spring, spring, model->couplings.springs)
        for (int end = spring->nodes[0] == NO_NODE; end < 2; end++)
            resists[spring->nodes[end]] = true;
    FOR_EACH (const PointMass, mass, model->couplings.masses)
        resists[mass->node] = true;
    FOR_EACH (const Entry, entry, reduction->rows.entries)
        resists[system->listed->nodes.items[entry->index / 3]] = true;
    for (int64_t i = 0; i < elimination->rows.count; i++) {
        if (!reduction->rows.wide[i])
            continue;
        const int32_t node = system->listed->nodes.items[elimination->rows.items[i].unknown / 3];
        reduction->stays[i] = resists[node] || mesh_node_role(&model->mesh, node) == NODE_OF_SOLID;
    }
    return STATUS_OK;
}

/* Lists that grow row by row. */
typedef struct {
    Pool *pool;
    IndexList starts, items;
    int32_t *seen; /* by node: 1 more than the last row that has had it */
} RowMaker;

static Status maker_open(Pool *pool, int32_t node_count, RowMaker *maker, Error *err)
{
    *maker = (RowMaker){.pool = pool};
    ALLOCATE(pool, maker->seen, node_count);
    RESERVE(pool, maker->items.items, maker->items.capacity, 1);
    APPEND(pool, maker->starts, 0);
    return STATUS_OK;
}

static Status maker_add(RowMaker *maker, const int32_t nodes[], int32_t count, Error *err)
{
    RESERVE(maker->pool, maker->items.items, maker->items.capacity, maker->items.count + count);
    for (int32_t k = 0; k < count; k++)
        if (maker->seen[nodes[k]] != maker->starts.count) {
            maker->seen[nodes[k]] = (int32_t)maker->starts.count;
            maker->items.items[maker->items.count++] = nodes[k];
        }
    return STATUS_OK;
}

static Status maker_add_list(RowMaker *maker, const Lists *lists, int32_t k, Error *err)
{
    return maker_add(maker, lists->items + lists->start[k], lists_length(lists, k), err);
}

static Status maker_end_row(RowMaker *maker, Error *err)
{
    const int32_t first = maker->starts.items[maker->starts.count - 1];
    bool sorted = true;
    if (maker->items.count > INT32_MAX)
        return FAIL(err, STATUS_BAD_INPUT, "with its couplings the matrix would have more than %d blocks", INT32_MAX);
    for (int64_t k = first + 1; k < maker->items.count; k++)
        sorted &= maker->items.items[k - 1] < maker->items.items[k];
    if (!sorted)
        sort_integers(maker->items.items + first, (int32_t)maker->items.count - first);
    APPEND(maker->pool, maker->starts, (int32_t)maker->items.count);
    return STATUS_OK;
}

static Lists maker_lists(const RowMaker *maker)
{
    return (Lists){(int32_t)maker->starts.count - 1, maker->starts.items, maker->items.items};
}

/* The patterns of a MatrixReduction, on the host. */
typedef struct {
    const Lists *full;
    int32_t *slave_of;
    Lists map, image, transposed, reduced;
} Patterns;

static Status add_map_row(ReducedMatrix *reduction, int32_t place, RowMaker *maker, Error *err)
{
    for (int i = 0; i < 3; i++) {
        const int32_t row = removing_row(reduction, 3 * place + i);
        if (row < 0) {
            TRY(maker_add(maker, (int32_t[]){layout_node(reduction, place)}, 1, err));
            continue;
        }
        for (int64_t e = reduction->rows.ranges[row][0]; e < reduction->rows.ranges[row][1]; e++)
            TRY(maker_add(maker, (int32_t[]){layout_node(reduction, reduction->rows.entries.items[e].index / 3)}, 1,
                          err));
    }
    return maker_end_row(maker, err);
}

static Status plan_map(ReducedMatrix *reduction, Patterns *patterns, Pool *scratch, Error *err)
{
    const int32_t count = patterns->full->count;
    RowMaker maker;
    TRY(maker_open(&reduction->pool, count, &maker, err));
    ALLOCATE(scratch, patterns->slave_of, count);
    memset(patterns->slave_of, NO_SLAVE, sizeof *patterns->slave_of * count);
    for (int32_t place = 0; place < reduction->system->listed->nodes.count; place++) {
        bool is_slave = false;
        for (int i = 0; i < 3; i++)
            is_slave |= removing_row(reduction, 3 * place + i) >= 0;
        if (!is_slave)
            continue;
        patterns->slave_of[layout_node(reduction, place)] = (int32_t)reduction->slaves.count;
        APPEND(&reduction->pool, reduction->slaves, place);
        TRY(add_map_row(reduction, place, &maker, err));
    }
    const Lists *map = &patterns->map;
    patterns->map = maker_lists(&maker);
    reduction->map = (BlockMatrix){map->count, map->start[map->count], map->start, map->items, NULL};
    ALLOCATE(&reduction->pool, reduction->map.values, 9 * (int64_t)reduction->map.block_count);
    TRY(group_by_key(map->items, map->start[map->count], count, scratch, &patterns->transposed, err));
    for (int32_t k = 0; k < map->start[map->count]; k++)
        patterns->transposed.items[k] = find_sorted(map->start, 0, map->count, patterns->transposed.items[k]);
    return STATUS_OK;
}

/* The columns of one row of K T. */
static Status add_image_row(const Patterns *patterns, int32_t node, RowMaker *maker, Error *err)
{
    const Lists *full = patterns->full;
    int32_t first = full->start[node]; /* of a run of columns that are no slaves */
    for (int32_t b = first; b < full->start[node + 1]; b++)
        if (patterns->slave_of[full->items[b]] != NO_SLAVE) {
            TRY(maker_add(maker, full->items + first, b - first, err));
            TRY(maker_add_list(maker, &patterns->map, patterns->slave_of[full->items[b]], err));
            first = b + 1;
        }
    return maker_add(maker, full->items + first, full->start[node + 1] - first, err);
}

static Status plan_products(const ReducedMatrix *reduction, Patterns *patterns, Pool *scratch, Error *err)
{
    const int32_t count = patterns->full->count;
    const Lists *transposed = &patterns->transposed;
    RowMaker maker;
    TRY(maker_open(scratch, count, &maker, err));
    FOR_EACH (const int32_t, place, reduction->slaves) {
        TRY(add_image_row(patterns, layout_node(reduction, *place), &maker, err));
        TRY(maker_end_row(&maker, err));
    }
    patterns->image = maker_lists(&maker);
    TRY(maker_open(scratch, count, &maker, err));
    RESERVE(scratch, maker.items.items, maker.items.capacity, patterns->full->start[count]);
    for (int32_t node = 0; node < count; node++) {
        if (patterns->slave_of[node] == NO_SLAVE)
            TRY(add_image_row(patterns, node, &maker, err));
        for (int32_t k = transposed->start[node]; k < transposed->start[node + 1]; k++)
            TRY(maker_add_list(&maker, &patterns->image, transposed->items[k], err));
        TRY(maker_add(&maker, &node, 1, err));
        TRY(maker_end_row(&maker, err));
    }
    patterns->reduced = maker_lists(&maker);
    return STATUS_OK;
}

static Pattern upload_pattern(Arena *arena, const Lists *lists)
{
    const int32_t total = lists->start[lists->count];
    int32_t *columns = arena_allocate(arena, total + 1, sizeof *columns); /* a search may look just past the end */
    if (total)
        backend_copy(arena->backend, columns, lists->items, sizeof *columns * total, TO_BACKEND);
    return (Pattern){lists->count, total, UPLOAD(arena, lists->start, lists->count + 1), columns};
}

static BlockMatrix upload_matrix(Arena *arena, const Lists *lists)
{
    const Pattern pattern = upload_pattern(arena, lists);
    return (BlockMatrix){pattern.row_count, pattern.entry_count, pattern.row_start, pattern.columns,
                         arena_allocate(arena, pattern.entry_count + 1, sizeof(double[9]))};
}

static int64_t layout_unknown(const ReducedMatrix *reduction, int32_t unknown)
{
    return 3 * (int64_t)layout_node(reduction, unknown / 3) + unknown % 3;
}

/* The node of a constraint that is furthest from a point, or from the line through two. It has only free unknowns. */
static int32_t find_furthest(const MpcSystem *system, const Mpc *mpc, const double *from, const double *to)
{
    const Model *model = system->problem->model;
    int32_t best = NO_NODE;
    double furthest = -1;
    for (const Term *term = mpc_terms(model, mpc); term < mpc_terms(model, mpc) + mpc->term_count; term++) {
        double arms[2][3];
        double area[3];
        for (int i = 0; i < 3; i++) {
            arms[0][i] = model->mesh.coords[term->node][i] - from[i];
            arms[1][i] = to ? to[i] - from[i] : 0;
        }
        vector_cross(arms[0], arms[1], area);
        const double distance = to ? vector_dot(area, area) : vector_dot(arms[0], arms[0]);
        if (distance > furthest && mesh_node_role(&model->mesh, term->node) == NODE_OF_SOLID &&
            !mpc_system_bound_axes(system, term->node)) {
            best = term->node;
            furthest = distance;
        }
    }
    return best;
}

/* A body that only wide rows hold is loose in the matrix, so three nodes of each coupling are anchored there. */
static Status add_anchors(ReducedMatrix *reduction, const Mpc *mpc, Error *err)
{
    const MpcSystem *system = reduction->system;
    const Model *model = system->problem->model;
    Transformation *transformation = &reduction->transformation;
    const double *points[4] = {model->mesh.coords[mpc_terms(model, mpc)[mpc->term_count - 1].node]};
    for (int k = 0; k < 3; k++) {
        const int32_t node = find_furthest(system, mpc, points[k], k == 2 ? points[1] : NULL);
        if (node == NO_NODE)
            return STATUS_OK;
        const int64_t first = layout_unknown(reduction, listed_unknown(system->listed, node, 0));
        bool known = false;
        points[k + 1] = model->mesh.coords[node];
        FOR_EACH (const int64_t, anchor, transformation->anchors)
            known |= *anchor == first;
        for (int i = 0; i < 3 && !known; i++)
            APPEND(&reduction->pool, transformation->anchors, first + i);
    }
    return STATUS_OK;
}

static Status list_wide_rows(ReducedMatrix *reduction, Error *err)
{
    const MpcSystem *system = reduction->system;
    Transformation *transformation = &reduction->transformation;
    int32_t anchored = -1;
    for (int64_t i = 0; i < system->rows.count; i++) {
        const Mpc *mpc = system->rows.items[i].mpc;
        if (!reduction->stays[i])
            continue;
        APPEND(&reduction->pool, transformation->wide,
               layout_unknown(reduction, system->elimination.rows.items[i].unknown));
        if (!mpc || mpc->name == anchored)
            continue;
        anchored = mpc->name;
        TRY(add_anchors(reduction, mpc, err));
    }
    const int64_t size = 3 * (int64_t)reduction->kernel.full.row_count;
    Backend *backend = reduction->arena.backend;
    TRY(backend->operations->require(
        backend, (double)((5 * transformation->wide.count + 2 * transformation->anchors.count) * size) * sizeof(double),
        err));
    NEW_ARRAY(&reduction->arena, transformation->wide_rows, transformation->wide.count * size);
    return STATUS_OK;
}

static void renew_wide_rows(const ReducedMatrix *reduction)
{
    const MpcSystem *system = reduction->system;
    const SparseElimination *elimination = &system->elimination;
    double *row = reduction->transformation.wide_rows;
    for (int64_t i = 0; i < system->rows.count; i++) {
        if (!reduction->stays[i])
            continue;
        memset(system->values, 0, sizeof(double) * elimination->size);
        system->values[elimination->rows.items[i].unknown] = 1;
        elimination_transpose(elimination, system->values, system->right_side);
        for (int32_t k = 0; k < elimination->size; k++)
            system->values[k] *= elimination->row_of[k] == UNKNOWN_FREE;
        listed_store(system->listed, system->values, row);
        row += 3 * (int64_t)reduction->kernel.full.row_count;
    }
}

static void upload_values(const ReducedMatrix *reduction)
{
    const BlockMatrix *map = &reduction->map;
    const size_t bytes = sizeof(double[9]) * map->block_count;
    memset(map->values, 0, bytes);
    for (int32_t k = 0; k < 3 * map->row_count; k++) {
        const int32_t unknown = 3 * reduction->slaves.items[k / 3] + k % 3;
        const int32_t row = removing_row(reduction, unknown);
        const Entry own = {unknown, 1};
        const int64_t count = row < 0 ? 1 : reduction->rows.ranges[row][1] - reduction->rows.ranges[row][0];
        for (int64_t e = 0; e < count; e++) {
            const Entry entry = row < 0 ? own : reduction->rows.entries.items[reduction->rows.ranges[row][0] + e];
            const int32_t block = matrix_find(map, k / 3, layout_node(reduction, entry.index / 3));
            matrix_block(map, block)[block_place(k % 3, entry.index % 3)] = entry.value;
        }
    }
    if (bytes)
        backend_copy(reduction->arena.backend, reduction->kernel.map.values, map->values, bytes, TO_BACKEND);
    renew_wide_rows(reduction);
}

Status reduction_renew(ReducedMatrix *reduction, Error *err)
{
    TRY(elimination_make_explicit(&reduction->system->elimination, WIDEST_ROW, &reduction->rows, err));
    upload_values(reduction);
    return STATUS_OK;
}

static void reduce_forces(const Transformation *transformation, double *forces)
{
    mpc_system_restrict(((const ReducedMatrix *)transformation)->system, false, forces);
}

static void extend(const Transformation *transformation, double *x)
{
    mpc_system_extend(((const ReducedMatrix *)transformation)->system, x);
}

static void reduce_matrix(const Transformation *transformation)
{
    const ReducedMatrix *reduction = (const ReducedMatrix *)transformation;
    const MatrixReduction *kernel = &reduction->kernel;
    Backend *backend = reduction->arena.backend;
    const int64_t count = kernel->full.row_count;
    backend_clear(backend, kernel->reduced.values, sizeof(double[9]) * kernel->reduced.block_count);
    backend_clear(backend, kernel->image.values, sizeof(double[9]) * (kernel->image.block_count + 1));
    backend_run(backend, KERNEL_multiply_by_map, count, kernel);
    backend_run(backend, KERNEL_add_slave_rows, count * backend_lanes(backend), kernel);
    backend_run(backend, KERNEL_mirror_slave_rows, count * backend_lanes(backend), kernel);
}

Status reduction_open(MpcSystem *system, const Lists *pattern, const BlockMatrix *full, ReducedMatrix *reduction,
                      Error *err)
{
    *reduction = (ReducedMatrix){.transformation = {reduce_forces, extend, .reduce_matrix = reduce_matrix},
                                 .arena.backend = system->problem->backend,
                                 .system = system};
    Arena *arena = &reduction->arena;
    SCRATCH(scratch);
    Patterns patterns = {.full = pattern};
    TRY(elimination_make_explicit(&system->elimination, WIDEST_ROW, &reduction->rows, err));
    TRY(find_staying_rows(reduction, err));
    TRY(plan_map(reduction, &patterns, &scratch, err));
    TRY(plan_products(reduction, &patterns, &scratch, err));
    reduction->kernel = (MatrixReduction){*full,
                                          upload_matrix(arena, &patterns.reduced),
                                          UPLOAD(arena, patterns.slave_of, pattern->count),
                                          upload_matrix(arena, &patterns.map),
                                          upload_matrix(arena, &patterns.image),
                                          upload_pattern(arena, &patterns.transposed)};
    TRY(list_wide_rows(reduction, err));
    upload_values(reduction);
    return backend_finish(arena->backend, err);
}

void reduction_release(ReducedMatrix *reduction)
{
    pool_release(&reduction->rows.pool);
    arena_release(&reduction->arena);
    pool_release(&reduction->pool);
}
