#include "solver/discrete/equations.h"

#include "solver/discrete/conditions.h"
#include "solver/discrete/contacts.h"

static const Log silence = {0}; /* the steps are logged, not the iterations within them */

void balance_release(Balance *balance)
{
    system_release(&balance->system);
    arena_release(&balance->arena);
    pool_release(&balance->pool);
}

static Status upload_loads(Balance *balance, Error *err)
{
    const Problem *problem = balance->problem;
    const Layout *layout = &problem->layout;
    SCRATCH(scratch);
    double *values = NULL;
    ALLOCATE(&scratch, values, layout->node_count);
    ForceRequest request = {.settings = problem->settings.assembly, .motion.displacement = balance->displacement};
    for (int32_t n = 0; n < layout->node_count; n++)
        values[n] = 1; /* only the sign of the inverse mass is used */
    TRY(terms_upload(problem, values, values, &balance->arena, &request, err));
    for (int32_t n = 0; n < layout->node_count; n++)
        values[n] = balance->masses[layout->mesh_node[n]];
    balance->loading = (Loading){request.motion,
                                 arena_allocate(&balance->arena, 1, balance->step_size),
                                 UPLOAD(&balance->arena, values, layout->node_count),
                                 balance->internal,
                                 NULL,
                                 request.pressures,
                                 balance->system.stiffness.matrix};
    return STATUS_OK;
}

static Status upload_obstacles(Balance *balance, Error *err)
{
    Pressing *pressing = &balance->pressing;
    *pressing = (Pressing){.step = balance->loading.step,
                           .displacement = balance->displacement,
                           .residual = balance->residual,
                           .matrix = balance->loading.matrix};
    TRY(contacts_upload(balance->problem, balance->masses, &balance->arena, &pressing->contacts, err));
    NEW_ARRAY(&balance->arena, pressing->penalties, pressing->contacts.count);
    NEW_ARRAY(&balance->arena, pressing->multipliers,
              (int64_t)pressing->contacts.count * pressing->contacts.obstacle_count);
    if (pressing->contacts.count)
        balance->system.stiffness.assembly->assemble(balance->system.stiffness.assembly);
    backend_run(balance->arena.backend, KERNEL_choose_penalty, pressing->contacts.count, pressing);
    return STATUS_OK;
}

Status balance_open(const Problem *problem, Seconds *seconds, Balance *balance, Error *err)
{
    const Model *model = problem->model;
    *balance = (Balance){problem, .arena.backend = problem->backend, .seconds = seconds,
                         .size = 3 * (int64_t)model->mesh.node_count, .step_size = step_size_of(model)};
    Arena *arena = &balance->arena;
    ALLOCATE(&balance->pool, balance->masses, model->mesh.node_count);
    problem_add_masses(problem, false, balance->masses);
    balance->step = pool_allocate(&balance->pool, 1, balance->step_size, err);
    if (!balance->step)
        return STATUS_MACHINE;
    TRY(system_open(problem, &balance->system, err));
    Solids *solids = balance->system.stiffness.solids;
    solids->state.displacement = NEW_ARRAY(arena, balance->displacement, balance->size);
    NEW_ARRAY(arena, balance->internal, balance->size);
    NEW_ARRAY(arena, balance->residual, balance->size);
    NEW_ARRAY(arena, balance->spare, balance->size);
    balance->system.space.positions = balance->positions = UPLOAD(arena, *problem->layout.coords, balance->size);
    balance->system.linear.log = &silence;
    if (analysis_has_inertia(model->analysis.type)) {
        balance->inertia.masses = solids_find_masses(solids, arena);
        NEW_ARRAY(arena, balance->inertia.anchor, balance->size);
        NEW_ARRAY(arena, balance->inertia.carried, balance->size);
    }
    TRY(upload_loads(balance, err));
    TRY(upload_obstacles(balance, err));
    return backend_finish(problem->backend, err);
}

void balance_set_time(Balance *balance, double time, double elapsed)
{
    step_set_loads(balance->problem->model, time, time, balance->step);
    backend_copy(balance->arena.backend, (Step *)balance->loading.step, balance->step, balance->step_size, TO_BACKEND);
    balance->system.stiffness.solids->state.elapsed = elapsed;
}

Status balance_find_imbalance(Balance *balance, double *imbalance, Error *err)
{
    const Problem *problem = balance->problem;
    Loading *loading = &balance->loading;
    const int32_t faulty = solids_find_forces(balance->system.stiffness.solids, balance->internal);
    loading->result = imbalance;
    backend_run(problem->backend, KERNEL_follow_pressure, loading->pressures.count, &loading->pressures);
    balance->scale = sqrt(backend_run(problem->backend, KERNEL_find_imbalance, balance->size, loading));
    TRY(backend_finish(problem->backend, err));
    if (faulty < 0)
        return isfinite(balance->scale) ? STATUS_OK
                                        : FAIL(err, STATUS_FAILED, "the forces grow too large to compute with");
    *err = (Error){0};
    mesh_describe_element(&problem->model->mesh, problem->layout.mesh_element[faulty], err);
    error_append(err, " turns inside out");
    return STATUS_FAILED;
}

double balance_add_inertia(const Balance *balance, double factor, const double *x, double *y)
{
    return RUN(balance->arena.backend, multiply_mass, balance->size, balance->loading.matrix, balance->inertia.masses,
               factor, x, y);
}

Status balance_weigh(Balance *balance, Error *err)
{
    Backend *backend = balance->arena.backend;
    const Inertia *inertia = &balance->inertia;
    TRY(balance_find_imbalance(balance, balance->residual, err));
    backend_run(backend, KERNEL_add_contact_forces, balance->pressing.contacts.count, &balance->pressing);
    if (inertia->masses) {
        COPY_VECTOR(balance, balance->spare, inertia->anchor);
        COMBINE(balance, inertia->factor, balance->displacement, -1, balance->spare);
        balance_add_inertia(balance, -1, balance->spare, balance->residual);
        COMBINE(balance, -1, inertia->carried, 1, balance->residual);
    }
    balance->norm = sqrt(RUN(backend, clear_held, balance->size, balance->system.space.held, balance->residual));
    return backend_finish(backend, err);
}

void balance_assemble(Balance *balance)
{
    Backend *backend = balance->arena.backend;
    const Loading *loading = &balance->loading;
    const Stiffness *stiffness = &balance->system.stiffness;
    stiffness->assembly->assemble(stiffness->assembly);
    if (balance->inertia.masses)
        RUN(backend, add_mass, loading->matrix.block_count, loading->matrix, balance->inertia.masses,
            .factor = balance->inertia.factor);
    if (loading->pressures.count)
        backend_run(backend, KERNEL_add_pressure_stiffness, loading->matrix.row_count, loading);
    backend_run(backend, KERNEL_add_contact_stiffness, balance->pressing.contacts.count, &balance->pressing);
    if (!model_is_finite_strain(balance->problem->model))
        return;
    /* The multigrid's rigid motions are those of the deformed body. */
    COPY_VECTOR(balance, balance->positions, stiffness->solids->state.coords);
    COMBINE(balance, 1, balance->displacement, 1, balance->positions);
}
