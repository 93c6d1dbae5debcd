/* The cycle: Chebyshev smoothing on each level, and an inverse on the coarsest. */
#include "solver/linear/multigrid/level.h"
#include "solver/linear/tridiagonal.h"

#define MULTIPLY(backend, matrix, ...) RUN(backend, multiply_lane, (matrix).lane_count, matrix, __VA_ARGS__)

static void update_ghosts(const Level *level, Triple *vector)
{
    halo_exchange(level->halo, vector, level_node_size(level));
}

static void clear_ghosts(const Level *level, Triple *vector)
{
    halo_clear_ghosts(level->halo, vector, level_node_size(level));
}

/* Returns its square. */
static double draw_noise_on(Backend *backend, const Level *level, Triple *vector)
{
    const double square = RUN(backend, draw_triples, level_triples(level), .y = vector);
    clear_ghosts(level, vector);
    return level->halo ? RUN(backend, dot_triples, level_triples(level), vector, .x = vector) : square;
}

static void swap(Triple **a, Triple **b)
{
    Triple *kept = *a;
    *a = *b;
    *b = kept;
}

/* Lanczos iterations, which approach it from below. The vectors keep their lengths. */
static double estimate_spectral_radius(Backend *backend, const Level *level)
{
    enum { ITERATIONS = 8 };
    const int32_t count = level_triples(level);
    ARENA(scratch, backend);
    Triple *vector = arena_allocate(&scratch, count, sizeof *vector);
    Triple *other = arena_allocate(&scratch, count, sizeof *other);
    Tridiagonal matrix = {0};
    double length = sqrt(draw_noise_on(backend, level, vector));
    double length_before = 1;
    for (int k = 0; k < ITERATIONS && length > 1e-4; k++) {
        update_ghosts(level, vector);
        MULTIPLY(backend, level->scaled, other, (float)(1 / length), vector,
                 {{(float)(-length / length_before), k ? other : NULL}});
        clear_ghosts(level, vector);
        matrix.beside[k] = k ? length : 0;
        matrix.diagonal[matrix.size++] = RUN(backend, dot_triples, count, other, .x = vector) / length;
        length_before = length;
        length = sqrt(RUN(backend, add_triples, count, other, vector, (float)(-matrix.diagonal[k] / length)));
        swap(&vector, &other);
    }
    return fmax(tridiagonal_largest_eigenvalue(&matrix), 1);
}

/* The weights are 1 / r for the roots r of the Chebyshev polynomial on [low, high] (Adams, Brezina, Hu and Tuminaro,
 * 2003). Coarser levels are cheap, so they get more steps. */
void level_prepare_smoother(Backend *backend, int depth, Level *level)
{
    level->spectral_radius = estimate_spectral_radius(backend, level);
    level->smoothing_steps = MIN(2 + depth, MOST_SMOOTHING_STEPS);
    const double high = 1.1 * level->spectral_radius;
    const double low = high / (depth ? 15 : 10);
    for (int k = 0; k < level->smoothing_steps; k++)
        level->weights[k] = (float)(2 / (high + low + (high - low) * cos(M_PI * (k + 0.5) / level->smoothing_steps)));
}

void level_invert(Arena *arena, Level *level)
{
    Backend *backend = arena->backend;
    const int size = 3 * level_triples(level);
    const int panels = size / PANEL;
    ARENA(scratch, backend);
    if (!level->inverse)
        NEW_ARRAY(arena, level->inverse, (int64_t)size * size);
    /* The matrix changes sides with each panel, and must end in `inverse`. */
    double *sides[2] = {level->inverse, arena_allocate(&scratch, (int64_t)size * size, sizeof(double))};
    backend_clear(backend, level->inverse, sizeof(double) * size * size);
    RUN(backend, densify_rows, size / 3, {level->matrix, level->scales, level->scales}, size, sides[panels % 2]);
    for (int k = 0; k < panels; k++)
        RUN(backend, eliminate, (int64_t)size * backend_lanes(backend), size, PANEL * k, sides[(panels - k) % 2],
            sides[(panels - k - 1) % 2]);
}

/* x += weight (b - A x), for each weight from `first` on. */
static void smooth(Backend *backend, Level *level, int first)
{
    for (int k = first; k < level->smoothing_steps; k++) {
        update_ghosts(level, level->solution);
        MULTIPLY(backend, level->scaled, level->spare, -level->weights[k], level->solution,
                 {{1, level->solution}, {level->weights[k], level->load}});
        swap(&level->solution, &level->spare);
    }
}

/* From zero, the first two steps need one product. */
static void smooth_from_zero(Backend *backend, Level *level)
{
    const float *weights = level->weights;
    update_ghosts(level, level->load);
    MULTIPLY(backend, level->scaled, level->solution, -weights[0] * weights[1], level->load,
             {{weights[0] + weights[1], level->load}});
    smooth(backend, level, 2);
}

/* Both levels have the same scales. */
static void cycle_on_leader(Backend *backend, Level *levels, int count)
{
    gathering_take_nodes(levels->gathering, levels->load, level_node_size(levels), levels->gathered);
    if (count > 1) {
        ALONE(backend);
        const size_t bytes = sizeof(Triple) * level_triples(&levels[1]);
        backend_copy(backend, levels[1].load, levels->gathered, bytes, TO_BACKEND);
        cycle_run(backend, levels + 1, count - 1);
        backend_copy(backend, levels->gathered, levels[1].solution, bytes, TO_HOST);
    }
    gathering_give_nodes(levels->gathering, levels->gathered, level_node_size(levels), levels->solution);
}

void cycle_run(Backend *backend, Level *levels, int count)
{
    Level *level = levels;
    if (level->gathering) {
        cycle_on_leader(backend, levels, count);
        return;
    }
    if (level->inverse) {
        const int size = 3 * level_triples(level);
        RUN(backend, multiply_dense, (int64_t)size * backend_lanes(backend), size, level->inverse, level->load,
            level->solution);
        return;
    }
    smooth_from_zero(backend, level);
    if (count > 1) {
        update_ghosts(level, level->solution);
        MULTIPLY(backend, level->scaled, level->spare, -1, level->solution, {{1, level->load}});
        update_ghosts(level, level->spare);
        MULTIPLY(backend, level->down, levels[1].load, 1, level->spare, {{0, NULL}});
        cycle_run(backend, levels + 1, count - 1);
        update_ghosts(&levels[1], levels[1].solution);
        MULTIPLY(backend, level->up, level->solution, 1, levels[1].solution, {{1, level->solution}});
    }
    smooth(backend, level, 0);
}

static double estimate_softness_alone(Backend *backend, Level *levels, int count)
{
    ALONE(backend);
    return cycle_estimate_softness(backend, levels, count);
}

/* The Rayleigh quotient of the coarse levels' answer to noise. */
double cycle_estimate_softness(Backend *backend, Level *levels, int count)
{
    Level *coarse = levels + 1;
    if (levels->gathering)
        return ranks_max(backend, count > 1 ? estimate_softness_alone(backend, coarse, count - 1) : 0);
    if (count == 1)
        return 0;
    draw_noise_on(backend, coarse, coarse->load);
    cycle_run(backend, coarse, count - 1);
    update_ghosts(coarse, coarse->solution);
    MULTIPLY(backend, levels->up, levels->solution, 1, coarse->solution, {{0, NULL}});
    clear_ghosts(levels, levels->solution);
    clear_ghosts(coarse, coarse->load);
    const double square = RUN(backend, dot_triples, level_triples(levels), levels->solution, .x = levels->solution);
    return square / RUN(backend, dot_triples, level_triples(coarse), coarse->solution, .x = coarse->load);
}
