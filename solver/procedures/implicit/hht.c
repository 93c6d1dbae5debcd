#include "solver/procedures/implicit/hht.h"

#include "solver/procedures/procedure.h"

/* B, at the balance's state. */
static Status find_drive(const Hht *hht, double *drive, Error *err)
{
    TRY(equations_find_net_force(hht->equations, drive, err));
    equations_add_inertia(hht->equations, -hht->damping, hht->velocity, drive);
    return STATUS_OK;
}

static Status carry_drive(const Hht *hht, Error *err)
{
    double *carried = hht->equations->inertia.carried;
    TRY(find_drive(hht, carried, err));
    COMBINE(hht->equations, 0, carried, hht->alpha / (1 + hht->alpha), carried);
    return STATUS_OK;
}

/* M a = B */
static Status find_first_acceleration(const Hht *hht, Error *err)
{
    Equations *equations = hht->equations;
    Backend *backend = equations->arena.backend;
    const BlockMatrix *matrix = &equations->system.stiffness.matrix;
    SCOPED(preconditioner_release) Preconditioner *jacobi = NULL;
    TRY(find_drive(hht, equations->residual, err));
    RUN(backend, clear_constrained, equations->size, equations->system.space.constrained, equations->residual);
    backend_clear(backend, matrix->values, (size_t)matrix->block_count * sizeof(double[9]));
    RUN(backend, add_mass, matrix->block_count, *matrix, equations->inertia.masses, .factor = 1);
    system_constrain(&equations->system);
    TRY(jacobi_create(backend, matrix, false, &jacobi, err));
    LinearSystem system = equations->system.linear;
    system.preconditioner = jacobi;
    system.is_too_slow = NULL;
    return conjugate_gradients(&system, 1e-13, equations->residual, hht->acceleration, err);
}

Status hht_open(Equations *equations, Hht *hht, Error *err)
{
    const Analysis *analysis = &equations->problem->model->analysis;
    const double alpha = analysis->alpha;
    *hht = (Hht){equations, alpha, (1 - alpha) * (1 - alpha) / 4, 0.5 - alpha, .damping = analysis->damping};
    double **const vectors[] = {&hht->velocity,       &hht->acceleration,       &hht->balanced,
                                &hht->start_velocity, &hht->start_acceleration, &hht->coasting};
    for (int k = 0; k < COUNT_OF(vectors); k++)
        NEW_ARRAY(&equations->arena, *vectors[k], equations->size);
    ALLOCATE(&equations->pool, hht->rates, equations->problem->model->curves.count);
    hht->uploaded_factors = arena_allocate(&equations->arena, 1, equations->step_size);
    hht->factors = pool_allocate(&equations->pool, 1, equations->step_size, err);
    if (!hht->factors)
        return STATUS_MACHINE;
    TRY(problem_upload_start(equations->problem, PRECISION_DOUBLE, equations->displacement, hht->velocity, err));
    equations_set_time(equations, 0, 0);
    TRY(find_first_acceleration(hht, err));
    COPY_VECTOR(equations, hht->balanced, hht->acceleration);
    TRY(carry_drive(hht, err));
    solids_commit(equations->system.stiffness.solids);
    return STATUS_OK;
}

/* Sets the constrained unknowns to a sum of their displacement, velocity and acceleration, with these weights. */
static void prescribe_motion(const Hht *hht, double of_displacement, double of_velocity, double of_acceleration,
                             double *vector)
{
    const Equations *equations = hht->equations;
    const CurveFactors *now = step_factors(equations->step);
    CurveFactors *factors = (CurveFactors *)(hht->factors + 1);
    for (int64_t c = 0; c < equations->problem->model->curves.count; c++)
        factors[c].end = of_displacement * now[c].end + of_velocity * hht->rates[c].velocity +
                         of_acceleration * hht->rates[c].acceleration;
    backend_copy(equations->arena.backend, (TimeStep *)hht->uploaded_factors, hht->factors, equations->step_size,
                 TO_BACKEND);
    RUN(equations->arena.backend, prescribe, equations->size, equations->loading.motion, hht->uploaded_factors,
        .result = vector);
}

/* The lag of the acceleration belongs to one length of step: carried from a short pulse into a long step, it would act
 * all through that. So a new length starts from balance, and the velocity gets the impulse that the lag still owed. */
static void find_start(const Hht *hht)
{
    Equations *equations = hht->equations;
    const bool restarts = fabs(hht->duration - hht->last_duration) > 1e-6 * hht->duration;
    const double owed = (0.5 + hht->alpha) * hht->last_duration;
    COPY_VECTOR(equations, hht->start_velocity, hht->velocity);
    COPY_VECTOR(equations, hht->start_acceleration, restarts ? hht->balanced : hht->acceleration);
    if (!restarts)
        return;
    COMBINE(equations, owed, hht->acceleration, 1, hht->start_velocity);
    COMBINE(equations, -owed, hht->balanced, 1, hht->start_velocity);
}

/* a1 = (u1 - coasting) / (beta dt^2), and the residual loses M (a1 / (1 + alpha) + damping v1). */
void hht_start_step(Hht *hht, double time, double duration, double next_step)
{
    Equations *equations = hht->equations;
    const Model *model = equations->problem->model;
    Inertia *inertia = &equations->inertia;
    hht->duration = duration;
    for (int32_t c = 0; c < model->curves.count; c++)
        hht->rates[c] = model_rates(model, c, time, duration, next_step);
    find_start(hht);
    COPY_VECTOR(equations, hht->coasting, equations->displacement);
    COMBINE(equations, duration, hht->start_velocity, 1, hht->coasting);
    COMBINE(equations, duration * duration * (0.5 - hht->beta), hht->start_acceleration, 1, hht->coasting);
    inertia->factor = (1 / (1 + hht->alpha) + hht->damping * hht->gamma * duration) / (hht->beta * duration * duration);
    COPY_VECTOR(equations, inertia->anchor, hht->coasting);
    COMBINE(equations, -hht->damping, hht->start_velocity, inertia->factor, inertia->anchor);
    COMBINE(equations, -hht->damping * duration * (1 - hht->gamma), hht->start_acceleration, 1, inertia->anchor);
    prescribe_motion(hht, inertia->factor, -hht->damping, -1 / (1 + hht->alpha), inertia->anchor);
}

Status hht_end_step(Hht *hht, Error *err)
{
    Equations *equations = hht->equations;
    const double duration = hht->last_duration = hht->duration;
    COMBINE(equations, 1, equations->displacement, -1, hht->coasting);
    COMBINE(equations, 1 / (hht->beta * duration * duration), hht->coasting, 0, hht->acceleration);
    COPY_VECTOR(equations, hht->velocity, hht->start_velocity);
    COMBINE(equations, duration * (1 - hht->gamma), hht->start_acceleration, 1, hht->velocity);
    COMBINE(equations, duration * hht->gamma, hht->acceleration, 1, hht->velocity);
    prescribe_motion(hht, 0, 1, 0, hht->velocity);
    prescribe_motion(hht, 0, 0, 1, hht->acceleration);
    /* a1 = (1 + alpha) b1 - alpha b0 */
    COMBINE(equations, 1 / (1 + hht->alpha), hht->acceleration, hht->alpha / (1 + hht->alpha), hht->balanced);
    return carry_drive(hht, err);
}

Status hht_exchange(Hht *hht, Archive *archive, Error *err)
{
    Equations *equations = hht->equations;
    TRY(exchange_vectors(archive, "velocity", equations->problem, hht->velocity, err));
    TRY(exchange_vectors(archive, "acceleration", equations->problem, hht->acceleration, err));
    TRY(exchange_vectors(archive, "carried force", equations->problem, equations->inertia.carried, err));
    if (archive_lacks(archive, "last duration")) {
        COPY_VECTOR(equations, hht->balanced, hht->acceleration);
        return STATUS_OK;
    }
    EXCHANGE(archive, "last duration", hht->last_duration);
    return exchange_vectors(archive, "balanced acceleration", equations->problem, hht->balanced, err);
}

Status hht_download(const Hht *hht, Solution *solution, double net_force[][3], Error *err)
{
    Equations *equations = hht->equations;
    const Problem *problem = equations->problem;
    const size_t bytes = (size_t)equations->size * sizeof(double);
    ALLOCATE(&solution->pool, solution->velocity, problem->layout.node_count);
    backend_clear(problem->backend, equations->spare, bytes);
    equations_add_inertia(equations, 1, hht->velocity, equations->spare);
    solution->kinetic_energy = RUN(problem->backend, dot, equations->size, hht->velocity, equations->spare) / 2;
    TRY(problem_upload(problem, PRECISION_DOUBLE, net_force, equations->residual, err));
    COMBINE(equations, -hht->damping, equations->spare, 1, equations->residual);
    equations_add_inertia(equations, -1, hht->acceleration, equations->residual);
    TRY(problem_download(problem, PRECISION_DOUBLE, equations->residual, net_force, err));
    return problem_download(problem, PRECISION_DOUBLE, hht->velocity, solution->velocity, err);
}
