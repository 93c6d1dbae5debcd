#include "solver/procedures/explicit/dynamics.h"

#include "solver/discrete/conditions.h"
#include "solver/discrete/contacts.h"
#include "solver/procedures/explicit/mass_scaling.h"

#include <float.h>

static void release_backend_part(Dynamics *dynamics)
{
    if (dynamics->assembly)
        dynamics->assembly->release(dynamics->assembly);
    dynamics->assembly = NULL;
    arena_release(&dynamics->arena);
}

void dynamics_release(Dynamics *dynamics)
{
    release_backend_part(dynamics);
    pool_release(&dynamics->pool);
    *dynamics = (Dynamics){0};
}

/* Volumes, masses and their products with moduli must stay normal numbers. */
static Status check_range(const Dynamics *dynamics, Error *err)
{
    const Model *model = dynamics->problem->model;
    const double margin = 1e6;
    const double volume = pow(dynamics->thickness.least, 3);
    for (int64_t m = 0; m < model->materials.count; m++) {
        const Material *material = &model->materials.items[m];
        const double sizes[] = {volume, volume * material->density, material->parameters[PARAMETER_BULK],
                                volume / dynamics->thickness.least * material->parameters[PARAMETER_SHEAR]};
        for (int k = 0; k < COUNT_OF(sizes); k++)
            if (sizes[k] < FLT_MIN * margin || sizes[k] > FLT_MAX / margin)
                return FAIL(err, STATUS_BAD_INPUT,
                            "in these units the model holds a volume, mass or stiffness of %.1e, too near the "
                            "limits of single precision; change units or use double precision",
                            sizes[k]);
    }
    return STATUS_OK;
}

static int64_t peak_count(const KinematicContact *collision)
{
    return (int64_t)collision->slot_count * collision->contacts.obstacle_count;
}

static int64_t warp_force_count(const Dynamics *dynamics)
{
    const KinematicContact *collision = &dynamics->request.collision;
    return 3 * peak_count(collision) * DIVIDE_UP(collision->contacts.count, backend_lanes(dynamics->arena.backend));
}

static Status upload(Dynamics *dynamics, Error *err)
{
    const Problem *problem = dynamics->problem;
    const Layout *layout = &problem->layout;
    Arena *arena = &dynamics->arena;
    ForceRequest *request = &dynamics->request;
    Motion *motion = &request->motion;
    const size_t size = precision_size(request->settings.precision);
    motion->displacement = arena_allocate(arena, layout->node_count, 3 * size);
    motion->velocity = arena_allocate(arena, layout->node_count, 3 * size);
    request->history = arena_allocate(arena, problem_history_count(problem), size);
    TRY(conditions_upload(problem, dynamics->inertias, dynamics->weights, arena, request, err));
    request->collision = (KinematicContact){.single = size == sizeof(float), motion->displacement, motion->velocity};
    TRY(contacts_upload(problem, dynamics->inertias, arena, &request->collision.contacts, err));
    NEW_ARRAY(arena, request->collision.work, 3 * (int64_t)request->collision.contacts.count);
    NEW_ARRAY(arena, request->collision.velocities_before, 3 * (int64_t)request->collision.contacts.count);
    /* A device sums a whole batch of steps at once, to save a launch in each. */
    request->collision.slot_count = problem->backend->on_host && request->collision.contacts.count ? 1 : STEP_BATCH;
    NEW_ARRAY(arena, request->collision.warp_forces, warp_force_count(dynamics));
    NEW_ARRAY(arena, request->collision.peaks, peak_count(&request->collision));
    return problem->backend->operations->plan_forces(problem->backend, request, &dynamics->assembly, err);
}

/* Finding the masses takes the forces, so the body is uploaded a second time. */
static Status scale_masses(Dynamics *dynamics, Error *err)
{
    const int32_t node_count = dynamics->problem->layout.node_count;
    double *added = NULL;
    ALLOCATE(&dynamics->pool, added, node_count);
    TRY(mass_scaling_find(dynamics, added, err));
    ALLOCATE(&dynamics->pool, dynamics->inertias, node_count);
    for (int32_t n = 0; n < node_count; n++)
        dynamics->inertias[n] = dynamics->masses[n] + added[n];
    release_backend_part(dynamics);
    return upload(dynamics, err);
}

/* The lumped masses of quadratic elements are not the shares of their weight. A part that falls freely keeps them,
 * since it would otherwise shake as it falls. */
static Status find_weights(Dynamics *dynamics, Error *err)
{
    const Model *model = dynamics->problem->model;
    dynamics->weights = dynamics->masses;
    if (!model_has_gravity(model) || !model_has_quadratic_elements(model))
        return STATUS_OK;
    SCRATCH(scratch);
    bool *falling = NULL;
    ALLOCATE(&scratch, falling, model->mesh.node_count);
    ALLOCATE(&dynamics->pool, dynamics->weights, model->mesh.node_count);
    TRY(model_mark_falling_nodes(model, falling, err));
    problem_add_masses(dynamics->problem, false, dynamics->weights);
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        if (falling[n])
            dynamics->weights[n] = dynamics->masses[n];
    return STATUS_OK;
}

Status dynamics_open(const Problem *problem, Dynamics *dynamics, Error *err)
{
    const Model *model = problem->model;
    const int32_t node_count = model->mesh.node_count;
    ForceRequest *request = &dynamics->request;
    *dynamics =
        (Dynamics){.problem = problem, .arena.backend = problem->backend, .thickness = mesh_thickness(&model->mesh)};
    *request = (ForceRequest){.model = model,
                              .layout = &problem->layout,
                              .settings = problem->settings.assembly,
                              .step_size = step_size_of(model)};
    if (request->settings.precision == PRECISION_SINGLE)
        TRY(check_range(dynamics, err));
    ALLOCATE(&dynamics->pool, dynamics->masses, node_count);
    problem_add_masses(problem, true, dynamics->masses);
    TRY(find_weights(dynamics, err));
    dynamics->batch = pool_allocate(&dynamics->pool, STEP_BATCH, request->step_size, err);
    if (!dynamics->batch)
        return STATUS_MACHINE;

    dynamics->inertias = dynamics->masses;
    TRY(upload(dynamics, err));
    return model->analysis.mass_scaling ? scale_masses(dynamics, err) : STATUS_OK;
}

Status dynamics_start(Dynamics *dynamics, Schedule schedule, Error *err)
{
    const Problem *problem = dynamics->problem;
    const ForceRequest *request = &dynamics->request;
    const Precision precision = request->settings.precision;
    dynamics->schedule = schedule;
    dynamics->step = 0;
    backend_clear(problem->backend, request->history, precision_size(precision) * problem_history_count(problem));
    return problem_upload_start(problem, precision, request->motion.displacement, request->motion.velocity, err);
}

/* Damping acts on the mean of the velocities before and after, so it does not shorten the stable step. */
static void describe_step(const Model *model, const Schedule *schedule, int64_t index, TimeStep *step)
{
    const double damping = model->analysis.damping;
    const double elapsed = schedule_step_before(schedule, index);
    const double duration = schedule_step_after(schedule, index);
    const double span = (elapsed + duration) / 2;
    const double kick = span / (1 + damping * span / 2);
    *step = (TimeStep){.kick = kick,
                       .drag = damping * kick,
                       .duration = duration,
                       .span = span,
                       .damping = damping,
                       .elapsed = elapsed,
                       .index = index};
    step_set_loads(model, schedule_time(schedule, index), schedule_time(schedule, index + 1), step);
}

void dynamics_advance(Dynamics *dynamics, int64_t count)
{
    Backend *backend = dynamics->arena.backend;
    const KinematicContact *collision = &dynamics->request.collision;
    for (; count > 0; count -= collision->slot_count) {
        const int size = (int)MIN(count, collision->slot_count);
        for (int s = 0; s < size; s++)
            describe_step(dynamics->problem->model, &dynamics->schedule, dynamics->step++,
                          (TimeStep *)step_at(dynamics->batch, dynamics->request.step_size, s));
        dynamics->assembly->advance(dynamics->assembly, dynamics->batch, size);
        backend_run(backend, KERNEL_raise_contact_peak, peak_count(collision) * backend_lanes(backend), collision);
    }
}

static void copy_state(Dynamics *dynamics, DynamicsState *state, bool restores)
{
    const ForceRequest *request = &dynamics->request;
    const KinematicContact *collision = &request->collision;
    const size_t size = precision_size(request->settings.precision);
    const size_t touching = sizeof(double[3]) * collision->contacts.count;
    const struct {
        void *values;
        size_t bytes;
    } arrays[COUNT_OF(state->arrays)] = {
        {request->motion.displacement, 3 * size * request->layout->node_count},
        {request->motion.velocity, 3 * size * request->layout->node_count},
        {request->history, size * problem_history_count(dynamics->problem)},
        {dynamics->assembly->work_sums, sizeof(double[2]) * dynamics->assembly->work_sum_count},
        {collision->work, touching},
        {collision->contacts.forces, touching * collision->contacts.obstacle_count},
        {collision->peaks, sizeof(double) * peak_count(collision)},
    };
    for (int k = 0; k < COUNT_OF(arrays); k++) {
        if (!state->arrays[k])
            state->arrays[k] = arena_allocate(&dynamics->arena, (int64_t)arrays[k].bytes, 1);
        backend_copy(dynamics->arena.backend, restores ? arrays[k].values : state->arrays[k],
                     restores ? state->arrays[k] : arrays[k].values, arrays[k].bytes, WITHIN_BACKEND);
    }
}

void dynamics_keep(Dynamics *dynamics, DynamicsState *state)
{
    state->step = dynamics->step;
    copy_state(dynamics, state, false);
}

void dynamics_restore(Dynamics *dynamics, DynamicsState *state)
{
    dynamics->step = state->step;
    copy_state(dynamics, state, true);
}

static void describe_faults(const Dynamics *dynamics, Faults *faults, Error *err)
{
    enum { MOST_NAMED = 12 };
    const Mesh *mesh = &dynamics->problem->model->mesh;
    const int32_t listed = MIN(faults->count, MAX_LISTED_FAULTS);
    for (int32_t k = 0; k < listed; k++)
        faults->elements[k] = dynamics->problem->layout.mesh_element[faults->elements[k]];
    sort_integers(faults->elements, listed);
    error_format(err, "%d element%s turned inside out after step %lld, at time %g: ", faults->count,
                 faults->count == 1 ? "" : "s", (long long)faults->step,
                 schedule_time(&dynamics->schedule, faults->step));
    mesh_describe_element(mesh, faults->elements[0], err);
    for (int32_t k = 1; k < MIN(listed, MOST_NAMED); k++)
        error_append(err, ", %lld", (long long)mesh->element_ids[faults->elements[k]]);
    error_append(err, "%s; apply the loads more gently, or refine the mesh there",
                 faults->count > MOST_NAMED ? " and more" : "");
}

Status dynamics_check(Dynamics *dynamics, int64_t *step, Error *err)
{
    Faults faults;
    dynamics->assembly->take_faults(dynamics->assembly, &faults);
    TRY(backend_finish(dynamics->problem->backend, err));
    if (!faults.count)
        return STATUS_OK;
    *step = faults.step;
    describe_faults(dynamics, &faults, err);
    return STATUS_FAILED;
}

void dynamics_read_energy_balance(const Dynamics *dynamics, EnergyBalance *energy_balance)
{
    Backend *backend = dynamics->problem->backend;
    const ForceAssembly *assembly = dynamics->assembly;
    const KinematicContact *collision = &dynamics->request.collision;
    const int64_t touching = collision->contacts.count;
    energy_balance->work += RUN(backend, add_up, assembly->work_sum_count, .x = assembly->work_sums);
    energy_balance->damping +=
        RUN(backend, add_up, assembly->work_sum_count, .x = assembly->work_sums + assembly->work_sum_count);
    energy_balance->contact += RUN(backend, add_up, touching, .x = collision->work);
    energy_balance->work += RUN(backend, add_up, touching, .x = collision->work + touching);
    energy_balance->damping += RUN(backend, add_up, touching, .x = collision->work + 2 * touching);
}

double dynamics_take_energy_balance(const Dynamics *dynamics, EnergyBalance *energy_balance)
{
    Backend *backend = dynamics->problem->backend;
    const ForceRequest *request = &dynamics->request;
    dynamics_read_energy_balance(dynamics, energy_balance);
    backend_clear(backend, dynamics->assembly->work_sums, 2 * sizeof(double) * dynamics->assembly->work_sum_count);
    backend_clear(backend, request->collision.work, 3 * sizeof(double) * request->collision.contacts.count);
    return RUN(backend, kinetic_energy, 3 * (int64_t)request->layout->node_count,
               request->settings.precision == PRECISION_SINGLE, request->motion.velocity, request->motion.inverse_mass);
}

Status dynamics_raise_peaks(const Dynamics *dynamics, double peaks[], Error *err)
{
    const KinematicContact *collision = &dynamics->request.collision;
    SCRATCH(scratch);
    double *found = NULL;
    ALLOCATE(&scratch, found, peak_count(collision));
    backend_copy(dynamics->arena.backend, found, collision->peaks, sizeof *found * peak_count(collision), TO_HOST);
    for (int64_t k = 0; k < peak_count(collision); k++) {
        double *peak = &peaks[k % collision->contacts.obstacle_count];
        *peak = fmax(*peak, found[k]);
    }
    return STATUS_OK;
}

void dynamics_clear_peaks(const Dynamics *dynamics)
{
    const KinematicContact *collision = &dynamics->request.collision;
    backend_clear(dynamics->arena.backend, collision->peaks, sizeof(double) * peak_count(collision));
    backend_clear(dynamics->arena.backend, collision->warp_forces, sizeof(double) * warp_force_count(dynamics));
}

void dynamics_evaluate(const Dynamics *dynamics, const void *displacement, void *forces)
{
    dynamics->assembly->evaluate(dynamics->assembly, displacement, forces);
    request_add_inner_forces(dynamics->problem->backend, &dynamics->request, displacement, forces);
}

Status dynamics_forces(const Dynamics *dynamics, const double displacement[][3], double forces[][3], Error *err)
{
    const Problem *problem = dynamics->problem;
    const Precision precision = dynamics->request.settings.precision;
    ARENA(arena, problem->backend);
    void *input = arena_allocate(&arena, problem->layout.node_count, 3 * precision_size(precision));
    void *output = arena_allocate(&arena, problem->layout.node_count, 3 * precision_size(precision));
    TRY(problem_upload(problem, precision, displacement, input, err));
    dynamics_evaluate(dynamics, input, output);
    return problem_download(problem, precision, output, forces, err);
}
