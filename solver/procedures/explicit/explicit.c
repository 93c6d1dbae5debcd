/* Total Lagrangian central differences with a lumped mass. */
#include "base/clock.h"
#include "solver/discrete/contacts.h"
#include "solver/procedures/explicit/step_control.h"
#include "solver/procedures/procedure.h"
#include "solver/results/results.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Procedure procedure;
    Dynamics dynamics;
    StepController controller;
    /* What a driven run falls back on: the state at its caller's last pause, or at a check since. */
    struct {
        int64_t limit;
        EnergyBalance energy_balance;
        DynamicsState state;
    } sound;
} Explicit;

/* One sliver can cost a run a thousand times the steps, and mending it is easy once it is known. */
static void warn_of_slivers(const Dynamics *dynamics)
{
    static const double sliver_share = 0.01;
    const Mesh *mesh = &dynamics->problem->model->mesh;
    const Thickness thickness = dynamics->thickness;
    if (thickness.least >= sliver_share * thickness.mean)
        return;
    int32_t thinnest = 0;
    while (thinnest + 1 < mesh->element_count && mesh_element_thickness(mesh, thinnest) > thickness.least)
        thinnest++;
    Error text = {0};
    mesh_describe_element(mesh, thinnest, &text);
    log_warning(dynamics->problem->log, "%s is %.0f times thinner than the mean; such elements shorten the time step",
                text.message, thickness.mean / thickness.least);
}

/* There is some only where a constraint jumps to its value at time 0. */
static Status find_initial_strain_energy(const Problem *problem, double *energy, Error *err)
{
    SCOPED(solution_release) Solution solution = {0};
    SCOPED(results_release) Results results = {0};
    TRY(solution_begin(problem, &solution, err));
    if (model_prescribed_displacements(problem->model, 0, solution.displacement))
        TRY(results_compute(problem, &solution, &results, err));
    *energy = results.energies.strain + results.energies.hourglass + results.energies.plastic;
    return STATUS_OK;
}

static double find_driven_acceleration(const Model *model, int32_t index, const Solution *solution)
{
    const Dirichlet *dirichlet = &model->dirichlets.items[index];
    if (solution->elapsed == 0)
        return 0;
    return dirichlet->value *
           model_rates(model, dirichlet->curve, solution->schedule.end_time, solution->elapsed, solution->next_step)
               .acceleration;
}

/* Brings the velocities and the account from the last half step to the end time, and turns the imbalances into
 * reactions. `loads` are those on the undeformed body, which is near enough for half a step's work. */
static void take_last_half_step(const Dynamics *dynamics, const double loads[][3], Solution *solution)
{
    const Model *model = dynamics->problem->model;
    const double half_step = solution->elapsed / 2;
    const double damping = model->analysis.damping;
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int i = 0; i < 3; i++) {
            const double mass = dynamics->inertias[n];
            const double force = solution->reaction[n][i];
            const bool constrained = model->dirichlet_of[n][i] != UNCONSTRAINED;
            const double before = solution->velocity[n][i];
            const double driven =
                constrained ? find_driven_acceleration(model, model->dirichlet_of[n][i], solution) : 0;
            const double after = constrained ? before + half_step * driven
                                             : (before + half_step * force / mass) / (1 + damping * half_step);
            const double way = half_step * (before + after) / 2;
            solution->velocity[n][i] = after;
            solution->reaction[n][i] = constrained ? mass * (driven + damping * after) - force : 0;
            solution->kinetic_energy += mass * after * after / 2;
            solution->energy_balance.work += (loads[n][i] + solution->reaction[n][i]) * way;
            solution->energy_balance.contact += solution->contact ? solution->contact[n][i] * way : 0;
            solution->energy_balance.damping += mass * damping * after * way;
        }
}

/* The back end finds the forces far faster, but only the host can look at a history without moving it on. */
static bool takes_forces(const Problem *problem)
{
    return problem->settings.assembly.precision == PRECISION_DOUBLE && !model_history_stride(problem->model);
}

/* The steps wait for this, so it leaves the vectors in the layout's order. */
static Status capture(Procedure *procedure, Solution *solution, Error *err)
{
    const Problem *problem = procedure->problem;
    const Dynamics *dynamics = &((Explicit *)procedure)->dynamics;
    const StepController *controller = &((Explicit *)procedure)->controller;
    const ForceRequest *request = &dynamics->request;
    const Precision precision = request->settings.precision;
    const int64_t count = 3 * (int64_t)problem->layout.node_count;
    TRY(schedule_copy(&dynamics->schedule, dynamics->step, &solution->pool, &solution->schedule, err));
    solution->elapsed = schedule_step_before(&dynamics->schedule, dynamics->step);
    solution->next_step = schedule_step_after(&dynamics->schedule, dynamics->step);
    ALLOCATE(&solution->pool, solution->obstacle_peaks, problem->model->obstacles.count);
    memcpy(solution->obstacle_peaks, controller->peaks, sizeof *controller->peaks * problem->model->obstacles.count);
    TRY(dynamics_raise_peaks(dynamics, solution->obstacle_peaks, err));
    solution->came_to_rest = controller->came_to_rest;
    solution->energy_balance = controller->energy_balance;
    dynamics_read_energy_balance(dynamics, &solution->energy_balance);
    ALLOCATE(&solution->pool, solution->velocity, problem->layout.node_count);
    download_reals(problem->backend, precision, *solution->displacement, request->motion.displacement, count);
    download_reals(problem->backend, precision, *solution->velocity, request->motion.velocity, count);
    if (takes_forces(problem)) {
        ARENA(arena, problem->backend);
        double *forces = arena_allocate(&arena, count, sizeof *forces);
        dynamics_evaluate(dynamics, request->motion.displacement, forces);
        download_reals(problem->backend, precision, *solution->reaction, forces, count);
    }
    TRY(backend_finish(problem->backend, err));
    TRY(solution_download_history(problem, precision, request->history, solution, err));
    return contacts_download(problem, &request->collision.contacts, solution, err);
}

static Status complete(const Procedure *procedure, Solution *solution, Error *err)
{
    const Problem *problem = procedure->problem;
    const Dynamics *dynamics = &((const Explicit *)procedure)->dynamics;
    const int32_t node_count = problem->layout.node_count;
    SCRATCH(scratch);
    double(*loads)[3] = NULL;
    ALLOCATE(&scratch, loads, node_count);
    double(*const vectors[])[3] = {solution->displacement, solution->velocity, solution->reaction};
    for (int k = 0; k < COUNT_OF(vectors); k++) {
        memcpy(loads, vectors[k], (size_t)node_count * sizeof *loads);
        layout_to_mesh(&problem->layout, loads, vectors[k]);
    }
    if (takes_forces(problem)) {
        solution_outer_forces(problem, dynamics->weights, solution, loads);
        for (int64_t k = 0; k < 3 * (int64_t)node_count; k++)
            solution->reaction[k / 3][k % 3] = loads[k / 3][k % 3] - solution->reaction[k / 3][k % 3];
    } else {
        TRY(solution_imbalance(problem, dynamics->weights, solution, solution->reaction, err));
    }
    problem_loads(problem, dynamics->weights, solution->schedule.end_time, NULL, loads);
    take_last_half_step(dynamics, loads, solution);
    if (!problem->model->analysis.mass_scaling)
        return STATUS_OK;
    ALLOCATE(&solution->pool, solution->added_masses, node_count);
    for (int32_t n = 0; n < node_count; n++) {
        solution->added_mass += solution->added_masses[n] = dynamics->inertias[n] - dynamics->masses[n];
        solution->mass += dynamics->masses[n];
    }
    return STATUS_OK;
}

/* The slots belong to one layout. Another gets their sums. */
static void exchange_work_sums(Archive *archive, const char *name, Backend *backend, double *slots, int64_t count)
{
    const int64_t saved = archive_count(archive, name, count, sizeof *slots);
    if (saved == count) {
        exchange_reals(archive, name, backend, slots, count);
        return;
    }
    const double *values = archive_record(archive, name, saved * (int64_t)sizeof *slots);
    double sum = 0;
    for (int64_t k = 0; values && k < saved; k++)
        sum += values[k];
    backend_copy(backend, slots, &sum, sizeof sum, TO_BACKEND);
}

static Status exchange(Procedure *procedure, Archive *archive, Error *err)
{
    const Problem *problem = procedure->problem;
    Backend *backend = problem->backend;
    Dynamics *dynamics = &((Explicit *)procedure)->dynamics;
    const ForceRequest *request = &dynamics->request;
    const ForceAssembly *assembly = dynamics->assembly;
    const KinematicContact *collision = &request->collision;
    const int64_t touching = 3 * (int64_t)collision->contacts.count;
    EXCHANGE(archive, "step", dynamics->step);
    exchange_work_sums(archive, "work", backend, assembly->work_sums, assembly->work_sum_count);
    exchange_work_sums(archive, "damping", backend, assembly->work_sums + assembly->work_sum_count,
                       assembly->work_sum_count);
    exchange_reals(archive, "contact work", backend, collision->work, touching);
    exchange_reals(archive, "contact velocities", backend, collision->velocities_before, touching);
    exchange_reals(archive, "contact forces", backend, collision->contacts.forces,
                   touching * collision->contacts.obstacle_count);
    TRY(exchange_vectors(archive, "displacement", problem, request->motion.displacement, err));
    TRY(exchange_vectors(archive, "velocity", problem, request->motion.velocity, err));
    TRY(exchange_history(archive, "history", problem, request->history, err));
    return controller_exchange(&((Explicit *)procedure)->controller, archive, err);
}

static Status advance(Procedure *procedure, int64_t limit, Error *err)
{
    Explicit *own = (Explicit *)procedure;
    const bool driven = procedure->problem->driven;
    if (driven && (limit != own->sound.limit || own->dynamics.step == own->controller.step)) {
        own->sound.limit = limit;
        own->sound.energy_balance = own->controller.energy_balance;
        dynamics_keep(&own->dynamics, &own->sound.state);
    }
    const Status status = controller_advance(&own->controller, limit, err);
    if (driven && status == STATUS_FAILED) {
        dynamics_restore(&own->dynamics, &own->sound.state);
        own->controller.energy_balance = own->sound.energy_balance;
        procedure->stuck = true;
        procedure->stuck_at = procedure_time(procedure);
    }
    return status;
}

static void release(Procedure *procedure)
{
    controller_release(&((Explicit *)procedure)->controller);
    dynamics_release(&((Explicit *)procedure)->dynamics);
    free(procedure);
}

Status explicit_open(const Problem *problem, Procedure **procedure, Error *err)
{
    static const ProcedureOperations operations = {advance, capture, complete, exchange, release};
    double start = clock_seconds();
    double strain_energy = 0;
    Explicit *own = NULL;
    CREATE(own, .procedure = {&operations, problem, .schedule = &own->dynamics.schedule, .step = &own->dynamics.step,
                              .contacts = &own->dynamics.request.collision.contacts});
    *procedure = &own->procedure;
    TRY(dynamics_open(problem, &own->dynamics, err));
    own->procedure.displacement = own->dynamics.request.motion.displacement;
    TRY(find_initial_strain_energy(problem, &strain_energy, err));
    own->procedure.seconds.prepare = clock_lap(&start);
    if (!problem->model->analysis.mass_scaling)
        warn_of_slivers(&own->dynamics);
    return controller_open(&own->dynamics, strain_energy, &own->procedure.seconds, &own->controller, err);
}
