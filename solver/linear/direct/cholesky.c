#include "solver/linear/direct/cholesky.h"

#include "base/blas.h"
#include "base/threads.h"

#include <cblas.h>
#include <lapack.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    TILE = 192,
    MOST_THREADS = 32, /* OpenBLAS has buffers for only so many callers */
    LEAST_THREADED_ENTRIES = 1 << 20,
};

typedef struct {
    const Cholesky *cholesky;
    const BlockMatrix *matrix;
    int threads;
    atomic_bool indefinite, out_of_memory;
} Sweep;

/* Ask before USING_BLAS, which may change OpenMP's count. */
static int thread_count(const AssemblyTree *tree)
{
    return tree->entry_count < LEAST_THREADED_ENTRIES ? 1 : MIN(MOST_THREADS, team_size());
}

/* Each thread starts from leaves, and the last child to finish goes on to its parent. */
static void sweep_up(Sweep *sweep, void (*visit)(Sweep *sweep, int32_t front))
{
    const AssemblyTree *tree = sweep->cholesky->tree;
    int32_t *pending = sweep->cholesky->pending;
    for (int32_t f = 0; f < tree->fronts.count; f++)
        pending[f] = lists_length(&tree->children, f);
#pragma omp parallel for schedule(dynamic, 16) num_threads(sweep->threads)
    for (int32_t leaf = 0; leaf < tree->fronts.count; leaf++)
        for (int32_t f = leaf; !lists_length(&tree->children, leaf);) {
            visit(sweep, f);
            f = tree->fronts.items[f].parent;
            if (f == NO_PARENT || __atomic_sub_fetch(&pending[f], 1, __ATOMIC_ACQ_REL) > 0)
                break;
        }
}

/* The lower triangle of a front: its own columns, and the square on its border. */
typedef struct {
    int width, height;
    double *columns, *update;
} Dense;

static Dense dense_of(const Cholesky *cholesky, int32_t index)
{
    const Front *front = &cholesky->tree->fronts.items[index];
    return (Dense){3 * front->count, 3 * (front->count + front->border_count), cholesky->factor + front->first_entry,
                   cholesky->updates[index]};
}

static int stride_at(const Dense *dense, int column)
{
    return column < dense->width ? dense->height : dense->height - dense->width;
}

static double *entry_at(const Dense *dense, int row, int column)
{
    const int64_t stride = stride_at(dense, column);
    return column < dense->width ? dense->columns + column * stride + row
                                 : dense->update + (column - dense->width) * stride + (row - dense->width);
}

/* No tile straddles the border. */
static int tile_count(const Dense *dense)
{
    return DIVIDE_UP(dense->width, TILE) + DIVIDE_UP(dense->height - dense->width, TILE);
}

static int tile_start(const Dense *dense, int tile)
{
    const int own = DIVIDE_UP(dense->width, TILE);
    return tile < own ? tile * TILE : MIN(dense->height, dense->width + (tile - own) * TILE);
}

static void add_matrix_column(const Sweep *sweep, const Front *front, const Dense *dense, int32_t place)
{
    const AssemblyTree *tree = sweep->cholesky->tree;
    const BlockMatrix *matrix = sweep->matrix;
    const int32_t node = tree->nodes[place];
    for (int32_t b = matrix->row_start[node]; b < matrix->row_start[node + 1]; b++) {
        const int32_t other = tree->places[matrix->columns[b]];
        const int row = other < place ? -1 : 3 * front_row(tree, front, other);
        for (int k = 0; k < 9 && row >= 0; k++)
            *entry_at(dense, row + k % 3, 3 * (place - front->first) + k / 3) =
                matrix_block(matrix, b)[block_place_of(k)];
    }
}

/* Those of a child's columns that fall from column `first` of the front to `end`. */
static void add_update(const Cholesky *cholesky, int32_t index, const Dense *dense, int first, int end)
{
    const Front *child = &cholesky->tree->fronts.items[index];
    const int32_t *rows = cholesky->tree->in_parent + child->first_border;
    for (int column = 0; column < 3 * child->border_count; column++) {
        const int target = 3 * rows[column / 3] + column % 3;
        if (target < first || target >= end)
            continue;
        const double *from = cholesky->updates[index] + (int64_t)column * 3 * child->border_count;
        const int top = target - target % 3;
        double *to = entry_at(dense, top, target);
        for (int row = column / 3; row < child->border_count; row++)
            for (int i = 0; i < 3; i++)
                to[3 * rows[row] - top + i] += from[3 * row + i];
    }
}

static void assemble_tile(const Sweep *sweep, int32_t index, const Dense *dense, int tile)
{
    const AssemblyTree *tree = sweep->cholesky->tree;
    const Front *front = &tree->fronts.items[index];
    const int first = tile_start(dense, tile);
    const int end = tile_start(dense, tile + 1);
    for (int column = first; column < end; column++) {
        const int top = column - column % 3;
        memset(entry_at(dense, top, column), 0, sizeof(double) * (dense->height - top));
    }
    for (int column = first; column < MIN(end, dense->width); column += 3)
        add_matrix_column(sweep, front, dense, front->first + column / 3);
    for (int32_t c = tree->children.start[index]; c < tree->children.start[index + 1]; c++)
        add_update(sweep->cholesky, tree->children.items[c], dense, first, end);
}

/* A_jj -= L_jp L_jp^T and A_ij -= L_ip L_jp^T, for the columns of one tile and the pivots from `first` on. */
static void update_tile(const Dense *dense, int first, int count, int tile)
{
    const int column = tile_start(dense, tile);
    const int end = tile_start(dense, tile + 1);
    const double *across = entry_at(dense, column, first);
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, end - column, count, -1, across, dense->height, 1,
                entry_at(dense, column, column), stride_at(dense, column));
    if (end < dense->height)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, dense->height - end, end - column, count, -1,
                    entry_at(dense, end, first), dense->height, across, dense->height, 1, entry_at(dense, end, column),
                    stride_at(dense, column));
}

/* Returns whether the pivots of this tile are all positive. */
static bool eliminate_tile(const Dense *dense, int pivots)
{
    const int tiles = tile_count(dense);
    const int first = tile_start(dense, pivots);
    const lapack_int count = tile_start(dense, pivots + 1) - first;
    double *diagonal = entry_at(dense, first, first);
    lapack_int fault = 0;
    LAPACK_dpotrf("L", &count, diagonal, &dense->height, &fault);
    if (fault || pivots + 1 == tiles) /* Clang 14 takes an empty task loop for an endless one */
        return !fault;
#pragma omp taskloop grainsize(1) if (tiles > 2)
    for (int tile = pivots + 1; tile < tiles; tile++)
        cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit,
                    tile_start(dense, tile + 1) - tile_start(dense, tile), count, 1, diagonal, dense->height,
                    entry_at(dense, tile_start(dense, tile), first), dense->height);
#pragma omp taskloop grainsize(1) if (tiles > 2)
    for (int tile = pivots + 1; tile < tiles; tile++)
        update_tile(dense, first, count, tile);
    return true;
}

static void factorize_front(Sweep *sweep, int32_t index)
{
    const Cholesky *cholesky = sweep->cholesky;
    const Lists *children = &cholesky->tree->children;
    const int64_t border = 3 * (int64_t)cholesky->tree->fronts.items[index].border_count;
    if (sweep->indefinite || sweep->out_of_memory)
        return;
    cholesky->updates[index] = memory_reserve(border * border, sizeof(double));
    if (!cholesky->updates[index]) {
        sweep->out_of_memory = true;
        return;
    }
    const Dense dense = dense_of(cholesky, index);
    const size_t tiles = (size_t)tile_count(&dense);
    if (!tiles)
        return;
#pragma omp taskloop grainsize(1) if (tiles > 2)
    for (size_t tile = 0; tile < tiles; tile++)
        assemble_tile(sweep, index, &dense, (int)tile);
    for (int32_t c = children->start[index]; c < children->start[index + 1]; c++) {
        free(cholesky->updates[children->items[c]]);
        cholesky->updates[children->items[c]] = NULL;
    }
    for (int tile = 0; tile * TILE < dense.width && !sweep->indefinite; tile++)
        if (!eliminate_tile(&dense, tile))
            sweep->indefinite = true;
}

Status cholesky_factorize(Cholesky *cholesky, const BlockMatrix *matrix, bool *definite, Error *err)
{
    const AssemblyTree *tree = cholesky->tree;
    if (!cholesky->factor) {
        ALLOCATE(&cholesky->pool, cholesky->updates, tree->fronts.count);
        ALLOCATE(&cholesky->pool, cholesky->pending, tree->fronts.count);
        ALLOCATE(&cholesky->pool, cholesky->ordered, 3 * tree->node_count);
        ALLOCATE(&cholesky->pool, cholesky->borders, 3 * tree->borders.count);
        ALLOCATE(&cholesky->pool, cholesky->factor, tree->entry_count);
    }
    Sweep sweep = {cholesky, matrix, .threads = thread_count(tree)};
    USING_BLAS;
    sweep_up(&sweep, factorize_front);
    for (int32_t f = 0; f < tree->fronts.count; f++) {
        free(cholesky->updates[f]);
        cholesky->updates[f] = NULL;
    }
    *definite = !sweep.indefinite;
    return sweep.out_of_memory ? FAIL(err, STATUS_MACHINE, "the direct solver is out of memory") : STATUS_OK;
}

/* y = L_11^-1 b, and the border gets -L_21 y. */
static void substitute_forward(Sweep *sweep, int32_t index)
{
    const Cholesky *cholesky = sweep->cholesky;
    const AssemblyTree *tree = cholesky->tree;
    const Front *front = &tree->fronts.items[index];
    const Dense dense = dense_of(cholesky, index);
    double *own = cholesky->ordered + 3 * (int64_t)front->first;
    double *border = cholesky->borders + 3 * front->first_border;
    memset(border, 0, sizeof(double[3]) * front->border_count);
    for (int32_t c = tree->children.start[index]; c < tree->children.start[index + 1]; c++) {
        const Front *child = &tree->fronts.items[tree->children.items[c]];
        for (int64_t k = 3 * child->first_border; k < 3 * (child->first_border + child->border_count); k++) {
            const int row = 3 * tree->in_parent[k / 3] + (int)(k % 3);
            *(row < dense.width ? own + row : border + (row - dense.width)) += cholesky->borders[k];
        }
    }
    cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, dense.width, dense.columns, dense.height, own,
                1);
    cblas_dgemv(CblasColMajor, CblasNoTrans, dense.height - dense.width, dense.width, -1, dense.columns + dense.width,
                dense.height, own, 1, 1, border, 1);
}

/* x = L_11^-T (y - L_21^T x_border), and then the fronts below. The last child is the next front down. */
static void substitute_back(const Cholesky *cholesky, int32_t index)
{
    const AssemblyTree *tree = cholesky->tree;
    for (;; index--) {
        const Front *front = &tree->fronts.items[index];
        const Dense dense = dense_of(cholesky, index);
        double *own = cholesky->ordered + 3 * (int64_t)front->first;
        double *border = cholesky->borders + 3 * front->first_border;
        for (int k = 0; k < 3 * front->border_count; k++)
            border[k] = cholesky->ordered[3 * (int64_t)tree->borders.items[front->first_border + k / 3] + k % 3];
        cblas_dgemv(CblasColMajor, CblasTrans, dense.height - dense.width, dense.width, -1, dense.columns + dense.width,
                    dense.height, border, 1, 1, own, 1);
        cblas_dtrsv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, dense.width, dense.columns, dense.height, own,
                    1);
        if (!lists_length(&tree->children, index))
            return;
        for (int32_t c = tree->children.start[index]; c + 1 < tree->children.start[index + 1]; c++) {
            const int32_t child = tree->children.items[c];
#pragma omp task if (lists_length(&tree->children, child) > 0)
            substitute_back(cholesky, child);
        }
    }
}

void cholesky_solve(const Cholesky *cholesky, double vector[])
{
    const AssemblyTree *tree = cholesky->tree;
    Sweep sweep = {cholesky, .threads = thread_count(tree)};
    USING_BLAS;
    for (int64_t i = 0; i < 3 * (int64_t)tree->node_count; i++)
        cholesky->ordered[i] = vector[3 * (int64_t)tree->nodes[i / 3] + i % 3];
    sweep_up(&sweep, substitute_forward);
#pragma omp parallel for schedule(dynamic, 256) num_threads(sweep.threads)
    for (int32_t f = 0; f < tree->fronts.count; f++)
        if (tree->fronts.items[f].parent == NO_PARENT)
            substitute_back(cholesky, f);
    for (int64_t i = 0; i < 3 * (int64_t)tree->node_count; i++)
        vector[3 * (int64_t)tree->nodes[i / 3] + i % 3] = cholesky->ordered[i];
}

void cholesky_release(Cholesky *cholesky)
{
    pool_release(&cholesky->pool);
    *cholesky = (Cholesky){.tree = cholesky->tree};
}
