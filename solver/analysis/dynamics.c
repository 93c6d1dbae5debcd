#include "solver/analysis/dynamics.h"

#include "solver/analysis/terms.h"
#include "solver/model/loads.h"

#include <float.h>

void dynamics_release(Dynamics *dynamics)
{
    if (dynamics->assembly)
        dynamics->assembly->release(dynamics->assembly);
    arena_release(&dynamics->arena);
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

Status dynamics_open(const Problem *problem, Dynamics *dynamics, Error *err)
{
    const Model *model = problem->model;
    const int32_t node_count = model->mesh.node_count;
    Backend *backend = problem->backend;
    ForceRequest *request = &dynamics->request;
    *dynamics = (Dynamics){.problem = problem, .arena.backend = backend, .thickness = mesh_thickness(&model->mesh)};
    *request = (ForceRequest){.model = model,
                              .layout = &problem->layout,
                              .settings = problem->settings.assembly,
                              .step_size = sizeof(Step) + (size_t)model->curves.count * sizeof(CurveFactors)};
    if (request->settings.precision == PRECISION_SINGLE)
        TRY(check_range(dynamics, err));
    ALLOCATE(&dynamics->pool, dynamics->masses, node_count);
    problem_add_masses(problem, dynamics->masses);
    dynamics->batch = pool_allocate(&dynamics->pool, STEP_BATCH, request->step_size, err);
    if (!dynamics->batch)
        return STATUS_MACHINE;

    const size_t vector_size = 3 * precision_size(request->settings.precision);
    request->motion.displacement = arena_allocate(&dynamics->arena, node_count, vector_size);
    request->motion.velocity = arena_allocate(&dynamics->arena, node_count, vector_size);
    TRY(terms_upload(problem, dynamics->masses, &dynamics->arena, request, err));
    return backend->operations->plan_forces(backend, request, &dynamics->assembly, err);
}

Status dynamics_start(Dynamics *dynamics, Schedule schedule, Error *err)
{
    const Problem *problem = dynamics->problem;
    const Model *model = problem->model;
    const ForceRequest *request = &dynamics->request;
    SCRATCH(scratch);
    double(*displacement)[3] = NULL;
    double(*velocity)[3] = NULL;
    ALLOCATE(&scratch, displacement, model->mesh.node_count);
    ALLOCATE(&scratch, velocity, model->mesh.node_count);
#pragma omp parallel for
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int i = 0; i < 3; i++) {
            const int32_t hold = model->hold_of[n][i];
            displacement[n][i] = hold == NOT_HELD ? 0 : model_held_value(model, hold, 0);
            velocity[n][i] = hold == NOT_HELD ? model->analysis.initial_velocity[i] : 0;
        }
    dynamics->schedule = schedule;
    dynamics->step = 0;
    TRY(problem_upload(problem, request->settings.precision, displacement, request->motion.displacement, err));
    return problem_upload(problem, request->settings.precision, velocity, request->motion.velocity, err);
}

/* Damping acts on the mean of the velocities before and after, so it does not shorten the stable step. */
static void describe_step(const Model *model, const Schedule *schedule, int64_t index, Step *step)
{
    const double start = schedule_time(schedule, index);
    const double end = schedule_time(schedule, index + 1);
    const double span = index == 0 ? schedule->time_step / 2 : schedule->time_step;
    const double kick = span / (1 + model->analysis.damping * span / 2);
    *step =
        (Step){.kick = kick, .drag = model->analysis.damping * kick, .duration = schedule->time_step, .index = index};
    model_gravity(model, start, step->gravity);
    CurveFactors *factors = (CurveFactors *)(step + 1);
    for (int32_t curve = 0; curve < model->curves.count; curve++)
        factors[curve] = (CurveFactors){model_factor(model, curve, start), model_factor(model, curve, end)};
}

void dynamics_advance(Dynamics *dynamics, int64_t count)
{
    for (; count > 0; count -= STEP_BATCH) {
        const int size = (int)MIN(count, STEP_BATCH);
        for (int s = 0; s < size; s++)
            describe_step(dynamics->problem->model, &dynamics->schedule, dynamics->step++,
                          (Step *)step_at(dynamics->batch, dynamics->request.step_size, s));
        dynamics->assembly->advance(dynamics->assembly, dynamics->batch, size);
    }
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

Status dynamics_forces(const Dynamics *dynamics, const double displacement[][3], double forces[][3], Error *err)
{
    const Problem *problem = dynamics->problem;
    const Precision precision = dynamics->request.settings.precision;
    ARENA(arena, problem->backend);
    void *input = arena_allocate(&arena, problem->layout.node_count, 3 * precision_size(precision));
    void *output = arena_allocate(&arena, problem->layout.node_count, 3 * precision_size(precision));
    TRY(problem_upload(problem, precision, displacement, input, err));
    dynamics->assembly->evaluate(dynamics->assembly, input, output);
    return problem_download(problem, precision, output, forces, err);
}
