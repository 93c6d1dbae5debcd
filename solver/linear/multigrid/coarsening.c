/* From one level to the next: aggregates or corners, the prolongator, and the Galerkin product. */
#include "solver/linear/multigrid/level.h"
#include "solver/linear/multigrid/patterns.h"

static void plan_products(Arena *arena, Pattern prolongator, int32_t coarse_count, int width, Level *level)
{
    Coarsening *plan = &level->coarsening;
    const int32_t count = level->matrix.pattern.row_count;
    const int height = level->matrix.height;
    plan->members = pattern_transpose(arena, (Pattern){count, count, NULL, plan->aggregates}, coarse_count, NULL);
    plan->prolongator = (NodalMatrix){prolongator, height, width, .single = true};
    plan->restrictor = (NodalMatrix){.height = width, .width = height, .single = true};
    plan->restrictor.pattern = pattern_transpose(arena, prolongator, coarse_count, &plan->restrictor.source_entries);
    plan->image = (NodalMatrix){pattern_product(arena, level->matrix.pattern, prolongator, coarse_count), height, width,
                                .single = false};
    plan->coarse = (NodalMatrix){pattern_product(arena, plan->restrictor.pattern, plan->image.pattern, coarse_count),
                                 width, width, .single = false};
}

void coarsening_plan_linear(Arena *arena, const Space *space, Level *level)
{
    level->coarsening.aggregates = space->corner_numbers;
    plan_products(arena, space->corners_of_nodes, space->corner_count, 3, level);
}

/* Returns how many there are. */
static int32_t find_aggregates(Backend *backend, Aggregation work)
{
    const int32_t count = work.matrix.pattern.row_count;
    ARENA(scratch, backend);
    NEW_ARRAY(&scratch, work.sites, count);
    NEW_ARRAY(&scratch, work.keys, count);
    NEW_ARRAY(&scratch, work.best_near, count);
    NEW_ARRAY(&scratch, work.numbers, count + 1);
    NEW_ARRAY(&scratch, work.cores, count);
    backend_run(backend, KERNEL_survey_node, count, &work);
    backend_run(backend, KERNEL_judge_links, count, &work);
    do
        backend_run(backend, KERNEL_spread_keys, count, &work);
    while (backend_run(backend, KERNEL_elect_root, count, &work) > 0);
    const int32_t root_count = scan_lengths(backend, work.numbers, count);
    backend_run(backend, KERNEL_join_root, count, &work);
    backend_run(backend, KERNEL_join_core, count, &work);
    return root_count;
}

static int64_t lanes_of_rows(const Backend *backend, const Level *level)
{
    return (int64_t)level->matrix.pattern.row_count * backend_lanes(backend);
}

static Targeting find_all_targets(Arena *arena, const Level *level)
{
    Targeting work = {level->matrix, level->coarsening.links, .aggregates = level->coarsening.aggregates,
                      .solitary = level->solitary};
    NEW_ARRAY(arena, work.targets, level->matrix.pattern.entry_count);
    backend_run(arena->backend, KERNEL_find_targets, lanes_of_rows(arena->backend, level), &work);
    return work;
}

static Pattern plan_prolongator(Arena *arena, const Level *level, int32_t coarse_count)
{
    Backend *backend = arena->backend;
    ARENA(scratch, backend);
    Targeting work = find_all_targets(&scratch, level);
    work.least_weight = level->constrained ? 0.2F : 0.02F; /* the finest level decides the memory */
    NEW_ARRAY(&scratch, work.weights, level->matrix.pattern.entry_count);
    backend_run(backend, KERNEL_weigh_links, lanes_of_rows(backend, level), &work);
    backend_run(backend, KERNEL_prune_links, lanes_of_rows(backend, level), &work);
    backend_run(backend, KERNEL_find_targets, lanes_of_rows(backend, level), &work);
    Pattern targets = level->matrix.pattern;
    targets.columns = work.targets;
    return pattern_product(arena, targets, (Pattern){0}, coarse_count);
}

void coarsening_plan_aggregates(Arena *arena, Level *level)
{
    const int32_t count = level->matrix.pattern.row_count;
    /* Small aggregates converge faster, but below the finest level alone do they cost no memory to speak of. */
    Aggregation work = {level->matrix,      level->positions, level->constrained,
                        level->solitary,    .near = 3.1,      .strong = level->constrained ? 2.05 : 1.55,
                        .contrast = log(30)};
    level->coarsening.links = NEW_ARRAY(arena, work.links, level->matrix.pattern.entry_count);
    level->coarsening.aggregates = NEW_ARRAY(arena, work.aggregates, count);
    int32_t coarse_count = find_aggregates(arena->backend, work);
    if (coarse_count > 0.6 * count) {
        work.near = work.strong = work.contrast = INFINITY; /* or the levels would hardly shrink */
        work.solitary = NULL;
        coarse_count = find_aggregates(arena->backend, work);
    }
    if (coarse_count)
        plan_products(arena, plan_prolongator(arena, level, coarse_count), coarse_count, MOST_UNKNOWNS, level);
}

static void fill_prolongator(Backend *backend, const Level *level, const double *centres)
{
    const Coarsening *plan = &level->coarsening;
    if (!plan->links) {
        RUN(backend, interpolate_edges, plan->prolongator.pattern.row_count, plan->prolongator,
            .constrained = level->constrained);
        return;
    }
    ARENA(scratch, backend);
    const Prolongation work = {plan->prolongator,
                               level->constrained,
                               level->matrix,
                               plan->aggregates,
                               find_all_targets(&scratch, level).targets,
                               level->positions,
                               centres,
                               level->scales,
                               4.0 / 3 / level->spectral_radius,
                               level->solitary};
    backend_run(backend, level->matrix.width > 3 ? KERNEL_smooth_aggregate : KERNEL_smooth_aggregate_of_nodes,
                plan->prolongator.pattern.entry_count, &work);
}

/* With one block more, for SPARE_COLUMNS. */
static void *allocate_values(Arena *arena, const NodalMatrix *matrix, int32_t entry_count)
{
    return arena_allocate(arena, (int64_t)entry_count + 1,
                          (matrix->single ? sizeof(float) : sizeof(double)) * matrix->height * matrix->width);
}

static void multiply_galerkin(Backend *backend, const Level *level, NodalMatrix coarse)
{
    enum { WINDOWS = 4, LEAST_WINDOW = 1 << 17 };
    const Coarsening *plan = &level->coarsening;
    const int32_t total = plan->image.pattern.entry_count;
    const int32_t window = MIN(total, MAX(LEAST_WINDOW, DIVIDE_UP(total, WINDOWS)));
    ARENA(scratch, backend);
    Galerkin work = {level->matrix, plan->prolongator, plan->restrictor, plan->image, .coarse = coarse};
    work.prolongator_signatures = pattern_sign(&scratch, plan->prolongator.pattern);
    work.image_signatures = pattern_sign(&scratch, plan->image.pattern);
    work.image.values = allocate_values(&scratch, &work.image, window);
    for (; work.first < total; work.first = work.end) {
        work.end = work.first + MIN(window, total - work.first);
        backend_run(backend, KERNEL_multiply_image, (int64_t)(work.end - work.first) * (work.image.height / 3), &work);
        backend_run(backend, KERNEL_multiply_coarse, (int64_t)coarse.pattern.entry_count * (coarse.height / 3), &work);
    }
    backend_run(backend, KERNEL_mirror_block, coarse.pattern.entry_count, &coarse);
}

void coarsening_fill(Arena *scratch, Arena *lasting, Level *level, Level *coarse)
{
    Backend *backend = scratch->backend;
    Coarsening *plan = &level->coarsening;
    double *centres = arena_allocate(lasting, plan->members.row_count, sizeof(double[3]));
    uint8_t *solitary = level->solitary ? arena_allocate(lasting, plan->members.row_count, 1) : NULL;
    RUN(backend, centre_aggregate, plan->members.row_count, plan->members, level->positions, centres, level->solitary,
        solitary);
    plan->prolongator.values = allocate_values(scratch, &plan->prolongator, plan->prolongator.pattern.entry_count);
    plan->restrictor.values = plan->prolongator.values;
    fill_prolongator(backend, level, centres);
    coarse->positions = centres;
    coarse->solitary = solitary;
    coarse->matrix = plan->coarse;
    coarse->matrix.values = allocate_values(lasting, &plan->coarse, plan->coarse.pattern.entry_count);
    multiply_galerkin(backend, level, coarse->matrix);
}
