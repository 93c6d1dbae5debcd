/* Total Lagrangian central differences with a lumped mass. */
#include "base/clock.h"
#include "solver/discrete/contacts.h"
#include "solver/procedures/explicit/step_control.h"
#include "solver/procedures/procedure.h"
#include "solver/results/results.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Stepper stepper;
    Dynamics dynamics;
    Pace pace;
    /* What a driven run falls back on: the state at its caller's last pause, or at a check since. */
    struct {
        int64_t limit;
        Account account;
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
    if (model_held_displacements(problem->model, 0, solution.displacement))
        TRY(results_compute(problem, &solution, &results, err));
    *energy = results.energies.strain + results.energies.hourglass + results.energies.plastic;
    return STATUS_OK;
}

static double find_driven_acceleration(const Model *model, int32_t index, const Solution *solution)
{
    const Hold *hold = &model->holds.items[index];
    if (solution->elapsed == 0)
        return 0;
    return hold->value *
           model_rates(model, hold->curve, solution->schedule.end_time, solution->elapsed, solution->next_step)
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
            const bool held = model->hold_of[n][i] != NOT_HELD;
            const double before = solution->velocity[n][i];
            const double driven = held ? find_driven_acceleration(model, model->hold_of[n][i], solution) : 0;
            const double after =
                held ? before + half_step * driven : (before + half_step * force / mass) / (1 + damping * half_step);
            const double way = half_step * (before + after) / 2;
            solution->velocity[n][i] = after;
            solution->reaction[n][i] = held ? mass * (driven + damping * after) - force : 0;
            solution->kinetic_energy += mass * after * after / 2;
            solution->account.work += (loads[n][i] + solution->reaction[n][i]) * way;
            solution->account.contact += solution->contact ? solution->contact[n][i] * way : 0;
            solution->account.damping += mass * damping * after * way;
        }
}

/* The back end finds the forces far faster, but only the host can look at a history without moving it on. */
static bool takes_forces(const Problem *problem)
{
    return problem->settings.assembly.precision == PRECISION_DOUBLE && !model_history_stride(problem->model);
}

/* The steps wait for this, so it leaves the vectors in the layout's order. */
static Status capture(Stepper *stepper, Solution *solution, Error *err)
{
    const Problem *problem = stepper->problem;
    const Dynamics *dynamics = &((Explicit *)stepper)->dynamics;
    const Pace *pace = &((Explicit *)stepper)->pace;
    const ForceRequest *request = &dynamics->request;
    const Precision precision = request->settings.precision;
    const int64_t count = 3 * (int64_t)problem->layout.node_count;
    TRY(schedule_copy(&dynamics->schedule, dynamics->step, &solution->pool, &solution->schedule, err));
    solution->elapsed = schedule_step_before(&dynamics->schedule, dynamics->step);
    solution->next_step = schedule_step_after(&dynamics->schedule, dynamics->step);
    ALLOCATE(&solution->pool, solution->obstacle_peaks, problem->model->obstacles.count);
    memcpy(solution->obstacle_peaks, pace->peaks, sizeof *pace->peaks * problem->model->obstacles.count);
    TRY(dynamics_raise_peaks(dynamics, solution->obstacle_peaks, err));
    solution->came_to_rest = pace->came_to_rest;
    solution->account = pace->account;
    dynamics_read_account(dynamics, &solution->account);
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

static Status complete(const Stepper *stepper, Solution *solution, Error *err)
{
    const Problem *problem = stepper->problem;
    const Dynamics *dynamics = &((const Explicit *)stepper)->dynamics;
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
static void exchange_tallies(Archive *archive, const char *name, Backend *backend, double *slots, int64_t count)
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

static Status exchange(Stepper *stepper, Archive *archive, Error *err)
{
    const Problem *problem = stepper->problem;
    Backend *backend = problem->backend;
    Dynamics *dynamics = &((Explicit *)stepper)->dynamics;
    const ForceRequest *request = &dynamics->request;
    const ForceAssembly *assembly = dynamics->assembly;
    const Collision *collision = &request->collision;
    const int64_t touching = 3 * (int64_t)collision->contacts.count;
    EXCHANGE(archive, "step", dynamics->step);
    exchange_tallies(archive, "work", backend, assembly->tallies, assembly->tally_count);
    exchange_tallies(archive, "damping", backend, assembly->tallies + assembly->tally_count, assembly->tally_count);
    exchange_reals(archive, "contact work", backend, collision->work, touching);
    exchange_reals(archive, "contact velocities", backend, collision->velocities_before, touching);
    exchange_reals(archive, "contact forces", backend, collision->contacts.forces,
                   touching * collision->contacts.obstacle_count);
    TRY(exchange_vectors(archive, "displacement", problem, request->motion.displacement, err));
    TRY(exchange_vectors(archive, "velocity", problem, request->motion.velocity, err));
    TRY(exchange_history(archive, "history", problem, request->history, err));
    return pace_exchange(&((Explicit *)stepper)->pace, archive, err);
}

static Status advance(Stepper *stepper, int64_t limit, Error *err)
{
    Explicit *own = (Explicit *)stepper;
    const bool driven = stepper->problem->driven;
    if (driven && (limit != own->sound.limit || own->dynamics.step == own->pace.step)) {
        own->sound.limit = limit;
        own->sound.account = own->pace.account;
        dynamics_keep(&own->dynamics, &own->sound.state);
    }
    const Status status = pace_advance(&own->pace, limit, err);
    if (driven && status == STATUS_FAILED) {
        dynamics_restore(&own->dynamics, &own->sound.state);
        own->pace.account = own->sound.account;
        stepper->stuck = true;
        stepper->stuck_at = stepper_time(stepper);
    }
    return status;
}

static void release(Stepper *stepper)
{
    pace_release(&((Explicit *)stepper)->pace);
    dynamics_release(&((Explicit *)stepper)->dynamics);
    free(stepper);
}

Status explicit_open(const Problem *problem, Stepper **stepper, Error *err)
{
    static const StepperOperations operations = {advance, capture, complete, exchange, release};
    double start = clock_seconds();
    double strain_energy = 0;
    Explicit *own = NULL;
    CREATE(own, .stepper = {&operations, problem, .schedule = &own->dynamics.schedule, .step = &own->dynamics.step,
                            .contacts = &own->dynamics.request.collision.contacts});
    *stepper = &own->stepper;
    TRY(dynamics_open(problem, &own->dynamics, err));
    own->stepper.displacement = own->dynamics.request.motion.displacement;
    TRY(find_initial_strain_energy(problem, &strain_energy, err));
    own->stepper.seconds.prepare = clock_lap(&start);
    if (!problem->model->analysis.mass_scaling)
        warn_of_slivers(&own->dynamics);
    return pace_open(&own->dynamics, strain_energy, &own->stepper.seconds, &own->pace, err);
}
