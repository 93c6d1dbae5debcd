#include "solver/linear/direct/tree.h"

#include "base/portable.h"
#include "base/threads.h"

/* The elimination tree. Arrays are by place. */
typedef struct {
    const Lists *pattern;
    AssemblyTree *tree;
    int32_t *parents, *sizes; /* the latter of each subtree */
    int32_t *heights;         /* of each column of the factor, below its diagonal */
    int32_t *marks;
} Elimination;

// NOLINTBEGIN(bugprone-macro-parentheses): it declares the index
#define FOR_NEIGHBOURS(index, work, place)                                   \
    for (int32_t index = (work)->pattern->start[(work)->tree->nodes[place]]; \
         index < (work)->pattern->start[(work)->tree->nodes[place] + 1]; index++)
// NOLINTEND(bugprone-macro-parentheses)

static int32_t neighbour_place(const Elimination *work, int32_t index)
{
    return work->tree->places[work->pattern->items[index]];
}

/* The marks are short cuts to each place's highest ancestor so far. */
static void find_parents(const Elimination *work)
{
    const int32_t count = work->tree->node_count;
    for (int32_t place = 0; place < count; place++) {
        work->tree->places[work->tree->nodes[place]] = place;
        work->parents[place] = work->marks[place] = NO_PARENT;
        work->sizes[place] = 1;
    }
    for (int32_t place = 0; place < count; place++)
        FOR_NEIGHBOURS (k, work, place)
            for (int32_t below = neighbour_place(work, k), next = 0; below != NO_PARENT && below < place;
                 below = next) {
                next = work->marks[below];
                work->marks[below] = place;
                if (next == NO_PARENT) {
                    work->parents[below] = place;
                    work->sizes[place] += work->sizes[below];
                }
            }
}

/* Makes every subtree a run of places that ends at its root. A mark is the end of what a subtree has yet to fill. */
static void order_subtrees(const Elimination *work)
{
    AssemblyTree *tree = work->tree;
    int32_t forest_end = tree->node_count;
    for (int32_t old = tree->node_count - 1; old >= 0; old--) {
        int32_t *end = work->parents[old] == NO_PARENT ? &forest_end : &work->marks[work->parents[old]];
        tree->places[tree->nodes[old]] = work->marks[old] = *end - 1;
        *end -= work->sizes[old];
    }
    for (int32_t node = 0; node < tree->node_count; node++)
        tree->nodes[tree->places[node]] = node;
}

/* A row of the factor has the paths from its entries in the matrix up to its diagonal. */
static void count_columns(const Elimination *work)
{
    for (int32_t place = 0; place < work->tree->node_count; place++) {
        work->marks[place] = place;
        FOR_NEIGHBOURS (k, work, place)
            for (int32_t below = neighbour_place(work, k); below < place && work->marks[below] != place;
                 below = work->parents[below]) {
                work->marks[below] = place;
                work->heights[below]++;
            }
    }
}

/* A front is a small subtree or one column, and then its ancestors while they add few zeros. Returns its last place. */
static int32_t find_last(const Elimination *work, int32_t first)
{
    enum { SMALL_SUBTREE = 12 };
    static const double most_zeros = 0.1;
    int32_t last = first;
    while (work->parents[last] != NO_PARENT && work->sizes[work->parents[last]] <= SMALL_SUBTREE)
        last = work->parents[last];
    for (double zeros = 0; work->parents[last] == last + 1; last++) {
        const double width = last + 1 - first;
        zeros += width * (work->heights[last + 1] + 1 - work->heights[last]);
        if (zeros > most_zeros * width * (width / 2 + work->heights[last + 1]))
            break;
    }
    return last;
}

/* The marks become the front of each place. */
static Status find_fronts(const Elimination *work, Pool *pool, Error *err)
{
    AssemblyTree *tree = work->tree;
    for (int32_t first = 0; first < tree->node_count;) {
        const int32_t last = find_last(work, first);
        const Front front = {first, last + 1 - first, work->heights[last], .first_border = tree->borders.count,
                             .first_entry = tree->entry_count};
        const double width = 3.0 * front.count;
        const double border = 3.0 * front.border_count;
        tree->borders.count += front.border_count;
        tree->entry_count += 9 * (int64_t)front.count * (front.count + front.border_count);
        tree->flops += width * (width * width / 3 + width * border + border * border);
        for (; first <= last; first++)
            work->marks[first] = (int32_t)tree->fronts.count;
        APPEND(pool, tree->fronts, front);
    }
    const int32_t count = (int32_t)tree->fronts.count;
    for (int32_t f = 0; f < count; f++) {
        Front *front = &tree->fronts.items[f];
        const int32_t above = work->parents[front->first + front->count - 1];
        work->sizes[f] = front->parent = above == NO_PARENT ? NO_PARENT : work->marks[above];
    }
    return group_by_key(work->sizes, count, count, pool, &tree->children, err);
}

int32_t front_row(const AssemblyTree *tree, const Front *front, int32_t place)
{
    if (place < front->first + front->count)
        return place - front->first;
    return front->count + find_sorted(tree->borders.items + front->first_border, 0, front->border_count, place);
}

/* A border is what lies beyond the front, of its nodes' neighbours and its children's borders. A mark is the last
 * front that listed a place, negated. */
static void find_border(const Elimination *work, int32_t index)
{
    const AssemblyTree *tree = work->tree;
    const Front *front = &tree->fronts.items[index];
    const int32_t end = front->first + front->count;
    int32_t *border = tree->borders.items + front->first_border;
    int32_t count = 0;
#define LIST_ONCE(place)                                  \
    if ((place) >= end && work->marks[place] != ~index) { \
        work->marks[place] = ~index;                      \
        border[count++] = place;                          \
    }
    for (int32_t place = front->first; place < end; place++)
        FOR_NEIGHBOURS (k, work, place)
            LIST_ONCE(neighbour_place(work, k))
    for (int32_t c = tree->children.start[index]; c < tree->children.start[index + 1]; c++) {
        const Front *child = &tree->fronts.items[tree->children.items[c]];
        for (int64_t k = child->first_border; k < child->first_border + child->border_count; k++)
            LIST_ONCE(tree->borders.items[k])
    }
    sort_integers(border, count);
}

Status tree_build(const Lists *pattern, const int32_t order[], Pool *pool, AssemblyTree *tree, Error *err)
{
    const int32_t count = pattern->count;
    SCRATCH(scratch);
    Elimination work = {.pattern = pattern, .tree = tree};
    *tree = (AssemblyTree){.node_count = count};
    ALLOCATE(pool, tree->nodes, count);
    ALLOCATE(pool, tree->places, count);
    ALLOCATE(&scratch, work.parents, count);
    ALLOCATE(&scratch, work.sizes, count);
    ALLOCATE(&scratch, work.heights, count);
    ALLOCATE(&scratch, work.marks, count);
    for (int32_t place = 0; place < count; place++)
        tree->nodes[place] = order[place];
    find_parents(&work);
    order_subtrees(&work);
    find_parents(&work);
    count_columns(&work);
    TRY(find_fronts(&work, pool, err));
    ALLOCATE(pool, tree->borders.items, tree->borders.count);
    ALLOCATE(pool, tree->in_parent, tree->borders.count);
    for (int32_t f = 0; f < tree->fronts.count; f++)
        find_border(&work, f);
#pragma omp parallel for num_threads(team_size()) schedule(dynamic, 256)
    for (int32_t f = 0; f < tree->fronts.count; f++) {
        const Front *front = &tree->fronts.items[f];
        for (int64_t k = front->first_border; k < front->first_border + front->border_count; k++)
            tree->in_parent[k] = front_row(tree, &tree->fronts.items[front->parent], tree->borders.items[k]);
    }
    return STATUS_OK;
}
