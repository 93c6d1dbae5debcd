#include "solver/discrete/equations.h"

#include "solver/discrete/conditions.h"
#include "solver/discrete/contacts.h"

static const Log silence = {0}; /* the steps are logged, not the iterations within them */

void equations_release(Equations *equations)
{
    system_release(&equations->system);
    arena_release(&equations->arena);
    pool_release(&equations->pool);
}

static Status upload_loads(Equations *equations, Error *err)
{
    const Problem *problem = equations->problem;
    const Layout *layout = &problem->layout;
    SCRATCH(scratch);
    double *values = NULL;
    ALLOCATE(&scratch, values, layout->node_count);
    ForceRequest request = {.settings = problem->settings.assembly, .motion.displacement = equations->displacement};
    for (int32_t n = 0; n < layout->node_count; n++)
        values[n] = 1; /* only the sign of the inverse mass is used */
    TRY(conditions_upload(problem, values, values, &equations->arena, &request, err));
    for (int32_t n = 0; n < layout->node_count; n++)
        values[n] = equations->masses[layout->mesh_node[n]];
    equations->loading = (ResidualTerms){request.motion,
                                         arena_allocate(&equations->arena, 1, equations->step_size),
                                         UPLOAD(&equations->arena, values, layout->node_count),
                                         equations->internal,
                                         NULL,
                                         request.follower_loads,
                                         equations->system.stiffness.matrix};
    return STATUS_OK;
}

static Status upload_obstacles(Equations *equations, Error *err)
{
    AugmentedContact *contact = &equations->contact;
    *contact = (AugmentedContact){.step = equations->loading.step,
                                  .displacement = equations->displacement,
                                  .residual = equations->residual,
                                  .matrix = equations->loading.matrix};
    TRY(contacts_upload(equations->problem, equations->masses, &equations->arena, &contact->contacts, err));
    NEW_ARRAY(&equations->arena, contact->penalties, contact->contacts.count);
    NEW_ARRAY(&equations->arena, contact->multipliers,
              (int64_t)contact->contacts.count * contact->contacts.obstacle_count);
    if (contact->contacts.count)
        equations->system.stiffness.assembly->assemble(equations->system.stiffness.assembly);
    backend_run(equations->arena.backend, KERNEL_choose_penalty, contact->contacts.count, contact);
    return STATUS_OK;
}

Status equations_open(const Problem *problem, Seconds *seconds, Equations *equations, Error *err)
{
    const Model *model = problem->model;
    *equations = (Equations){problem, .arena.backend = problem->backend, .seconds = seconds,
                             .size = 3 * (int64_t)model->mesh.node_count, .step_size = step_size_of(model)};
    Arena *arena = &equations->arena;
    ALLOCATE(&equations->pool, equations->masses, model->mesh.node_count);
    problem_add_masses(problem, false, equations->masses);
    equations->step = pool_allocate(&equations->pool, 1, equations->step_size, err);
    if (!equations->step)
        return STATUS_MACHINE;
    TRY(system_open(problem, &equations->system, err));
    Solids *solids = equations->system.stiffness.solids;
    solids->state.displacement = NEW_ARRAY(arena, equations->displacement, equations->size);
    NEW_ARRAY(arena, equations->internal, equations->size);
    NEW_ARRAY(arena, equations->residual, equations->size);
    NEW_ARRAY(arena, equations->spare, equations->size);
    equations->system.space.positions = equations->positions = UPLOAD(arena, *problem->layout.coords, equations->size);
    equations->system.linear.log = &silence;
    if (analysis_has_inertia(model->analysis.type)) {
        equations->inertia.masses = solids_find_masses(solids, arena);
        NEW_ARRAY(arena, equations->inertia.anchor, equations->size);
        NEW_ARRAY(arena, equations->inertia.carried, equations->size);
    }
    TRY(upload_loads(equations, err));
    TRY(upload_obstacles(equations, err));
    return backend_finish(problem->backend, err);
}

void equations_set_time(Equations *equations, double time, double elapsed)
{
    step_set_loads(equations->problem->model, time, time, equations->step);
    backend_copy(equations->arena.backend, (TimeStep *)equations->loading.step, equations->step, equations->step_size,
                 TO_BACKEND);
    equations->system.stiffness.solids->state.elapsed = elapsed;
}

Status equations_find_net_force(Equations *equations, double *net_force, Error *err)
{
    const Problem *problem = equations->problem;
    ResidualTerms *loading = &equations->loading;
    const int32_t faulty = solids_find_forces(equations->system.stiffness.solids, equations->internal);
    loading->result = net_force;
    backend_run(problem->backend, KERNEL_follow_pressure, loading->follower_loads.count, &loading->follower_loads);
    equations->scale = sqrt(backend_run(problem->backend, KERNEL_find_net_force, equations->size, loading));
    TRY(backend_finish(problem->backend, err));
    if (faulty < 0)
        return isfinite(equations->scale) ? STATUS_OK
                                          : FAIL(err, STATUS_FAILED, "the forces grow too large to compute with");
    *err = (Error){0};
    mesh_describe_element(&problem->model->mesh, problem->layout.mesh_element[faulty], err);
    error_append(err, " turns inside out");
    return STATUS_FAILED;
}

double equations_add_inertia(const Equations *equations, double factor, const double *x, double *y)
{
    return RUN(equations->arena.backend, multiply_mass, equations->size, equations->loading.matrix,
               equations->inertia.masses, factor, x, y);
}

Status equations_find_residual(Equations *equations, Error *err)
{
    Backend *backend = equations->arena.backend;
    const Inertia *inertia = &equations->inertia;
    TRY(equations_find_net_force(equations, equations->residual, err));
    backend_run(backend, KERNEL_add_contact_forces, equations->contact.contacts.count, &equations->contact);
    if (inertia->masses) {
        COPY_VECTOR(equations, equations->spare, inertia->anchor);
        COMBINE(equations, inertia->factor, equations->displacement, -1, equations->spare);
        equations_add_inertia(equations, -1, equations->spare, equations->residual);
        COMBINE(equations, -1, inertia->carried, 1, equations->residual);
    }
    equations->norm = sqrt(
        RUN(backend, clear_constrained, equations->size, equations->system.space.constrained, equations->residual));
    return backend_finish(backend, err);
}

void equations_assemble(Equations *equations)
{
    Backend *backend = equations->arena.backend;
    const ResidualTerms *loading = &equations->loading;
    const Stiffness *stiffness = &equations->system.stiffness;
    stiffness->assembly->assemble(stiffness->assembly);
    if (equations->inertia.masses)
        RUN(backend, add_mass, loading->matrix.block_count, loading->matrix, equations->inertia.masses,
            .factor = equations->inertia.factor);
    if (loading->follower_loads.count)
        backend_run(backend, KERNEL_add_pressure_stiffness, loading->matrix.row_count, loading);
    backend_run(backend, KERNEL_add_contact_stiffness, equations->contact.contacts.count, &equations->contact);
    if (!model_is_finite_strain(equations->problem->model))
        return;
    /* The multigrid's rigid motions are those of the deformed body. */
    COPY_VECTOR(equations, equations->positions, stiffness->solids->state.coords);
    COMBINE(equations, 1, equations->displacement, 1, equations->positions);
}
