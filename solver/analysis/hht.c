#include "solver/analysis/hht.h"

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
    NEW_ARRAY(&balance->arena, hht->velocity, balance->size);
    NEW_ARRAY(&balance->arena, hht->acceleration, balance->size);
    NEW_ARRAY(&balance->arena, hht->coasting, balance->size);
    TRY(problem_upload_start(balance->problem, PRECISION_DOUBLE, balance->displacement, hht->velocity, err));
    balance_set_time(balance, 0, 0);
    TRY(find_first_acceleration(hht, err));
    TRY(carry_drive(hht, err));
    solids_commit(balance->system.stiffness.solids);
    return STATUS_OK;
}

/* a1 = (u1 - coasting) / (beta dt^2), and the residual loses M (a1 / (1 + alpha) + damping v1). */
void hht_start_step(const Hht *hht, double duration)
{
    Balance *balance = hht->balance;
    Inertia *inertia = &balance->inertia;
    COPY_VECTOR(balance, hht->coasting, balance->displacement);
    COMBINE(balance, duration, hht->velocity, 1, hht->coasting);
    COMBINE(balance, duration * duration * (0.5 - hht->beta), hht->acceleration, 1, hht->coasting);
    inertia->factor = (1 / (1 + hht->alpha) + hht->damping * hht->gamma * duration) / (hht->beta * duration * duration);
    COPY_VECTOR(balance, inertia->anchor, hht->coasting);
    COMBINE(balance, -hht->damping, hht->velocity, inertia->factor, inertia->anchor);
    COMBINE(balance, -hht->damping * duration * (1 - hht->gamma), hht->acceleration, 1, inertia->anchor);
}

Status hht_end_step(const Hht *hht, double duration, Error *err)
{
    Balance *balance = hht->balance;
    const double per_displacement = 1 / (hht->beta * duration * duration);
    COMBINE(balance, duration * (1 - hht->gamma), hht->acceleration, 1, hht->velocity);
    COMBINE(balance, 1, balance->displacement, -1, hht->coasting);
    COMBINE(balance, per_displacement, hht->coasting, 0, hht->acceleration);
    COMBINE(balance, duration * hht->gamma, hht->acceleration, 1, hht->velocity);
    return carry_drive(hht, err);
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
