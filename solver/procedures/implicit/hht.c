#include "solver/procedures/implicit/hht.h"

#include "solver/procedures/procedure.h"

/* B, at the balance's state. */
static Status find_drive(const Hht *hht, double *drive, Error *err)
{
    TRY(balance_find_imbalance(hht->balance, drive, err));
    balance_add_inertia(hht->balance, -hht->damping, hht->velocity, drive);
    return STATUS_OK;
}

static Status carry_drive(const Hht *hht, Error *err)
{
    double *carried = hht->balance->inertia.carried;
    TRY(find_drive(hht, carried, err));
    COMBINE(hht->balance, 0, carried, hht->alpha / (1 + hht->alpha), carried);
    return STATUS_OK;
}

/* M a = B */
static Status find_first_acceleration(const Hht *hht, Error *err)
{
    Balance *balance = hht->balance;
    Backend *backend = balance->arena.backend;
    const BlockMatrix *matrix = &balance->system.stiffness.matrix;
    SCOPED(preconditioner_release) Preconditioner *jacobi = NULL;
    TRY(find_drive(hht, balance->residual, err));
    RUN(backend, clear_held, balance->size, balance->system.space.held, balance->residual);
    backend_clear(backend, matrix->values, (size_t)matrix->block_count * sizeof(double[9]));
    RUN(backend, add_mass, matrix->block_count, *matrix, balance->inertia.masses, .factor = 1);
    system_hold(&balance->system);
    TRY(jacobi_create(backend, matrix, false, &jacobi, err));
    LinearSystem system = balance->system.linear;
    system.preconditioner = jacobi;
    system.is_too_slow = NULL;
    return conjugate_gradients(&system, 1e-13, balance->residual, hht->acceleration, err);
}

Status hht_open(Balance *balance, Hht *hht, Error *err)
{
    const Analysis *analysis = &balance->problem->model->analysis;
    const double alpha = analysis->alpha;
    *hht = (Hht){balance, alpha, (1 - alpha) * (1 - alpha) / 4, 0.5 - alpha, .damping = analysis->damping};
    double **const vectors[] = {&hht->velocity,       &hht->acceleration,       &hht->balanced,
                                &hht->start_velocity, &hht->start_acceleration, &hht->coasting};
    for (int k = 0; k < COUNT_OF(vectors); k++)
        NEW_ARRAY(&balance->arena, *vectors[k], balance->size);
    ALLOCATE(&balance->pool, hht->rates, balance->problem->model->curves.count);
    hht->uploaded_factors = arena_allocate(&balance->arena, 1, balance->step_size);
    hht->factors = pool_allocate(&balance->pool, 1, balance->step_size, err);
    if (!hht->factors)
        return STATUS_MACHINE;
    TRY(problem_upload_start(balance->problem, PRECISION_DOUBLE, balance->displacement, hht->velocity, err));
    balance_set_time(balance, 0, 0);
    TRY(find_first_acceleration(hht, err));
    COPY_VECTOR(balance, hht->balanced, hht->acceleration);
    TRY(carry_drive(hht, err));
    solids_commit(balance->system.stiffness.solids);
    return STATUS_OK;
}

/* Sets the held unknowns to a sum of their displacement, velocity and acceleration, with these weights. */
static void prescribe_motion(const Hht *hht, double of_displacement, double of_velocity, double of_acceleration,
                             double *vector)
{
    const Balance *balance = hht->balance;
    const CurveFactors *now = step_factors(balance->step);
    CurveFactors *factors = (CurveFactors *)(hht->factors + 1);
    for (int64_t c = 0; c < balance->problem->model->curves.count; c++)
        factors[c].end = of_displacement * now[c].end + of_velocity * hht->rates[c].velocity +
                         of_acceleration * hht->rates[c].acceleration;
    backend_copy(balance->arena.backend, (Step *)hht->uploaded_factors, hht->factors, balance->step_size, TO_BACKEND);
    RUN(balance->arena.backend, prescribe, balance->size, balance->loading.motion, hht->uploaded_factors,
        .result = vector);
}

/* The lag of the acceleration belongs to one length of step: carried from a short pulse into a long step, it would act
 * all through that. So a new length starts from balance, and the velocity gets the impulse that the lag still owed. */
static void find_start(const Hht *hht)
{
    Balance *balance = hht->balance;
    const bool restarts = fabs(hht->duration - hht->last_duration) > 1e-6 * hht->duration;
    const double owed = (0.5 + hht->alpha) * hht->last_duration;
    COPY_VECTOR(balance, hht->start_velocity, hht->velocity);
    COPY_VECTOR(balance, hht->start_acceleration, restarts ? hht->balanced : hht->acceleration);
    if (!restarts)
        return;
    COMBINE(balance, owed, hht->acceleration, 1, hht->start_velocity);
    COMBINE(balance, -owed, hht->balanced, 1, hht->start_velocity);
}

/* a1 = (u1 - coasting) / (beta dt^2), and the residual loses M (a1 / (1 + alpha) + damping v1). */
void hht_start_step(Hht *hht, double time, double duration, double next_step)
{
    Balance *balance = hht->balance;
    const Model *model = balance->problem->model;
    Inertia *inertia = &balance->inertia;
    hht->duration = duration;
    for (int32_t c = 0; c < model->curves.count; c++)
        hht->rates[c] = model_rates(model, c, time, duration, next_step);
    find_start(hht);
    COPY_VECTOR(balance, hht->coasting, balance->displacement);
    COMBINE(balance, duration, hht->start_velocity, 1, hht->coasting);
    COMBINE(balance, duration * duration * (0.5 - hht->beta), hht->start_acceleration, 1, hht->coasting);
    inertia->factor = (1 / (1 + hht->alpha) + hht->damping * hht->gamma * duration) / (hht->beta * duration * duration);
    COPY_VECTOR(balance, inertia->anchor, hht->coasting);
    COMBINE(balance, -hht->damping, hht->start_velocity, inertia->factor, inertia->anchor);
    COMBINE(balance, -hht->damping * duration * (1 - hht->gamma), hht->start_acceleration, 1, inertia->anchor);
    prescribe_motion(hht, inertia->factor, -hht->damping, -1 / (1 + hht->alpha), inertia->anchor);
}

Status hht_end_step(Hht *hht, Error *err)
{
    Balance *balance = hht->balance;
    const double duration = hht->last_duration = hht->duration;
    COMBINE(balance, 1, balance->displacement, -1, hht->coasting);
    COMBINE(balance, 1 / (hht->beta * duration * duration), hht->coasting, 0, hht->acceleration);
    COPY_VECTOR(balance, hht->velocity, hht->start_velocity);
    COMBINE(balance, duration * (1 - hht->gamma), hht->start_acceleration, 1, hht->velocity);
    COMBINE(balance, duration * hht->gamma, hht->acceleration, 1, hht->velocity);
    prescribe_motion(hht, 0, 1, 0, hht->velocity);
    prescribe_motion(hht, 0, 0, 1, hht->acceleration);
    /* a1 = (1 + alpha) b1 - alpha b0 */
    COMBINE(balance, 1 / (1 + hht->alpha), hht->acceleration, hht->alpha / (1 + hht->alpha), hht->balanced);
    return carry_drive(hht, err);
}

Status hht_exchange(Hht *hht, Archive *archive, Error *err)
{
    Balance *balance = hht->balance;
    TRY(exchange_vectors(archive, "velocity", balance->problem, hht->velocity, err));
    TRY(exchange_vectors(archive, "acceleration", balance->problem, hht->acceleration, err));
    TRY(exchange_vectors(archive, "carried force", balance->problem, balance->inertia.carried, err));
    if (archive_lacks(archive, "last duration")) {
        COPY_VECTOR(balance, hht->balanced, hht->acceleration);
        return STATUS_OK;
    }
    EXCHANGE(archive, "last duration", hht->last_duration);
    return exchange_vectors(archive, "balanced acceleration", balance->problem, hht->balanced, err);
}

Status hht_download(const Hht *hht, Solution *solution, double imbalance[][3], Error *err)
{
    Balance *balance = hht->balance;
    const Problem *problem = balance->problem;
    const size_t bytes = (size_t)balance->size * sizeof(double);
    ALLOCATE(&solution->pool, solution->velocity, problem->layout.node_count);
    backend_clear(problem->backend, balance->spare, bytes);
    balance_add_inertia(balance, 1, hht->velocity, balance->spare);
    solution->kinetic_energy = RUN(problem->backend, dot, balance->size, hht->velocity, balance->spare) / 2;
    TRY(problem_upload(problem, PRECISION_DOUBLE, imbalance, balance->residual, err));
    COMBINE(balance, -hht->damping, balance->spare, 1, balance->residual);
    balance_add_inertia(balance, -1, hht->acceleration, balance->residual);
    TRY(problem_download(problem, PRECISION_DOUBLE, balance->residual, imbalance, err));
    return problem_download(problem, PRECISION_DOUBLE, hht->velocity, solution->velocity, err);
}
