/* The critical step is 2 / omega, where omega^2 is the largest eigenvalue of M^-1/2 K M^-1/2. Lanczos iterations find
 * it, with K x = (f_int(u + h x) - f_int(u)) / h. Bounds from single elements are cheaper, but on an unstructured mesh
 * they give steps that are needlessly short. */
#include "solver/procedures/explicit/critical_step.h"

#include "base/threads.h"
#include "solver/linear/tridiagonal.h"

/* The estimate approaches the limit from above: within a few percent at first, then within a thousandth. */
enum { QUICK_ITERATIONS = 30, CAREFUL_ITERATIONS = MOST_LANCZOS_ITERATIONS };
static const double quick_margin = 0.9;
static const double careful_margin = 0.995;
/* Leaves room for a body that stiffens as it deforms. */
static const double finite_strain_margin = 0.7;

typedef struct {
    Arena arena;
    const Dynamics *dynamics;
    int64_t count;
    bool single;
    const double *scale;
    double *vector, *other;
    const void *base; /* the displacement at which the stiffness is taken */
    void *trial, *base_forces, *trial_forces;
} Lanczos;

static void lanczos_release(Lanczos *work)
{
    arena_release(&work->arena);
}

void critical_step_release(CriticalStep *critical)
{
    arena_release(&critical->arena);
}

/* The noise goes by the mesh's numbering, so every back end finds the same step. */
Status critical_step_open(const Dynamics *dynamics, const double masses[], CriticalStep *critical, Error *err)
{
    const Problem *problem = dynamics->problem;
    const int64_t count = 3 * (int64_t)problem->layout->node_count;
    *critical = (CriticalStep){.arena.backend = problem->backend, .dynamics = dynamics};
    SCRATCH(scratch);
    double *scale = NULL;
    double *noise = NULL;
    ALLOCATE(&scratch, scale, count);
    ALLOCATE(&scratch, noise, count);
#pragma omp parallel for num_threads(team_size())
    for (int64_t i = 0; i < count; i++) {
        const int32_t node = problem->layout->mesh_node[i / 3];
        /* Constraints can only lengthen the step, so those that the host applies are left out. */
        const bool held =
            problem->load_step->dirichlet_of[node][i % 3] != UNCONSTRAINED && !model_has_frame(problem->model, node);
        if (!held && model_owns_node(problem->model, node) && i / 3 < problem->layout->solid_node_count) {
            scale[i] = 1 / sqrt(masses[node]);
            noise[i] = hash_noise((uint64_t)i % 3, (uint64_t)model_whole_node(problem->model, node));
        }
    }
    critical->scale = UPLOAD(&critical->arena, scale, count);
    critical->noise = UPLOAD(&critical->arena, noise, count);
    return backend_finish(problem->backend, err);
}

static void lanczos_open(const CriticalStep *critical, Lanczos *work)
{
    const Problem *problem = critical->dynamics->problem;
    const Precision precision = problem->settings.assembly.precision;
    *work = (Lanczos){.arena.backend = problem->backend,
                      .dynamics = critical->dynamics,
                      .count = 3 * (int64_t)problem->layout->node_count,
                      .single = precision == PRECISION_SINGLE,
                      .scale = critical->scale};
    NEW_ARRAY(&work->arena, work->vector, work->count);
    NEW_ARRAY(&work->arena, work->other, work->count);
    backend_copy(problem->backend, work->vector, critical->noise, (size_t)work->count * sizeof *work->vector,
                 WITHIN_BACKEND);
    work->trial = arena_allocate(&work->arena, work->count, precision_size(precision));
    work->base_forces = arena_allocate(&work->arena, work->count, precision_size(precision));
    work->trial_forces = arena_allocate(&work->arena, work->count, precision_size(precision));
}

/* An iteration is a few short kernels, so waiting for each reduction would take most of its time. */
static void queue_iterations(const Lanczos *work, double nudge, int iterations, LanczosTerms terms[])
{
    Backend *backend = work->arena.backend;
    LanczosIteration iteration = {work->single,       nudge,       terms,      work->scale,
                                  work->vector,       work->other, work->base, work->base_forces,
                                  work->trial_forces, work->trial};
    RUN_INTO(backend, &terms->peak, largest_product, work->count, work->scale, work->vector);
    dynamics_evaluate(work->dynamics, work->base, work->base_forces);
    for (int k = 0; k < iterations; k++) {
        iteration.terms = &terms[k];
        backend_run_into(backend, KERNEL_perturb, work->count, &iteration, &terms[k].square);
        dynamics_update_ghosts(work->dynamics, work->trial);
        dynamics_evaluate(work->dynamics, work->trial, work->trial_forces);
        backend_run_into(backend, KERNEL_difference_forces, work->count, &iteration, &terms[k].diagonal);
        backend_run_into(backend, KERNEL_orthogonalize, work->count, &iteration, &terms[k + 1].peak);
        double *next = iteration.other;
        iteration.other = iteration.vector;
        iteration.vector = next;
    }
}

/* The limit is infinite if nothing can move. */
static Status estimate_limit(Lanczos *work, double nudge, int iterations, double *limit, Error *err)
{
    Backend *backend = work->arena.backend;
    LanczosTerms terms[MOST_LANCZOS_ITERATIONS + 1] = {0};
    LanczosTerms *found = arena_allocate(&work->arena, iterations + 1, sizeof *found);
    if (!found)
        return backend_finish(backend, err);
    queue_iterations(work, nudge, iterations, found);
    backend_copy(backend, terms, found, sizeof *found * (iterations + 1), TO_HOST);
    Tridiagonal matrix = {0};
    double least_length = 0;
    for (int k = 0; k < iterations && sqrt(terms[k].square) > least_length; k++) {
        matrix.beside[k] = k ? sqrt(terms[k].square) : 0;
        matrix.diagonal[matrix.size++] = terms[k].diagonal;
        least_length = 1e-4 * fabs(matrix.diagonal[0]); /* a tiny mesh runs out of directions */
    }
    *limit = 2 / sqrt(tridiagonal_largest_eigenvalue(&matrix));
    if (work->dynamics->added)
        *limit = added_forces_limit(work->dynamics->added, *limit);
    TRY(backend_finish(backend, err));
    return isfinite(terms[matrix.size].square + terms[MAX(matrix.size, 1) - 1].diagonal)
               ? STATUS_OK
               : FAIL(err, STATUS_FAILED, "the stiffness over the mass is too large to compute with");
}

/* Yielding would soften it, so the nudge stays well below any yield strain. */
static Status limit_at_rest(const CriticalStep *critical, int iterations, double *limit, Error *err)
{
    const Dynamics *dynamics = critical->dynamics;
    SCOPED(lanczos_release) Lanczos work = {0};
    lanczos_open(critical, &work);
    work.base = arena_allocate(&work.arena, work.count, precision_size(dynamics->request.settings.precision));
    dynamics_rest_fibers(dynamics);
    return estimate_limit(&work, 1e-9 * dynamics->thickness.least, iterations, limit, err);
}

Status critical_step_at_rest(const CriticalStep *critical, double *limit, Error *err)
{
    return limit_at_rest(critical, QUICK_ITERATIONS, limit, err);
}

Status critical_step_now(const CriticalStep *critical, double *limit, Error *err)
{
    const Dynamics *dynamics = critical->dynamics;
    SCOPED(lanczos_release) Lanczos work = {0};
    lanczos_open(critical, &work);
    work.base = dynamics->request.motion.displacement;
    /* The nudge must stand out from the rounding of the displacement, yet be a small strain. */
    const double reach = RUN(work.arena.backend, largest_real, work.count, work.single, work.base);
    const double nudge = fmax(1e-5 * dynamics->thickness.least, (work.single ? 1e-4 : 1e-11) * reach);
    return nudge <= 2e-2 * dynamics->thickness.least ? estimate_limit(&work, nudge, QUICK_ITERATIONS, limit, err)
                                                     : STATUS_OK;
}

/* Two digits hide the rounding in which back ends and strategies differ. */
static double round_down(double value)
{
    const double unit = pow(10, floor(log10(value)) - 1);
    return floor(value / unit * (1 + 1e-4)) * unit;
}

double stable_step_margin(const LoadStep *load_step)
{
    return load_step_is_finite_strain(load_step) ? finite_strain_margin : quick_margin;
}

double stable_step_within(const LoadStep *load_step, double limit)
{
    return round_down(limit * stable_step_margin(load_step));
}

Status stable_step_choose(const CriticalStep *critical, double *time_step, Error *err)
{
    const LoadStep *load_step = critical->dynamics->problem->load_step;
    const Analysis *analysis = &load_step->analysis;
    double limit = 0;
    TRY(critical_step_at_rest(critical, &limit, err));
    *time_step = analysis->time_step;
    if (*time_step == 0 && isinf(limit))
        return FAIL(err, STATUS_BAD_INPUT,
                    "every node is held, so no time step suggests itself; give analysis.time_step");
    if (*time_step == 0)
        *time_step = stable_step_within(load_step, limit);
    if (analysis->time_step <= limit * quick_margin)
        return STATUS_OK;
    TRY(limit_at_rest(critical, CAREFUL_ITERATIONS, &limit, err));
    if (*time_step <= limit * careful_margin)
        return STATUS_OK;
    return FAIL(err, STATUS_BAD_INPUT,
                "analysis.time_step is %g, but the longest stable time step of this mesh is %g; shorten it, "
                "leave it out, or set analysis.mass_scaling",
                *time_step, round_down(limit * careful_margin));
}
