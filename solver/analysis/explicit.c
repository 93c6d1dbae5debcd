/* Total Lagrangian central differences with a lumped mass. */
#include "base/clock.h"
#include "solver/analysis/contacts.h"
#include "solver/analysis/pace.h"
#include "solver/analysis/results.h"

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
static Status find_initial_strain_energy(const Problem *problem, Solution *solution, Error *err)
{
    if (!model_held_displacements(problem->model, 0, solution->displacement))
        return STATUS_OK;
    SCOPED(results_release) Results results = {0};
    TRY(results_compute(problem, solution, &results, err));
    solution->account.initial = results.energies.strain + results.energies.hourglass + results.energies.plastic;
    return STATUS_OK;
}

/* Brings the velocities and the account from the last half step to the end time, and turns the imbalances into
 * reactions. `loads` are those on the undeformed body, which is near enough for half a step's work. */
static void take_last_half_step(const Dynamics *dynamics, const double loads[][3], Solution *solution)
{
    const Model *model = dynamics->problem->model;
    const double half_step = dynamics->schedule.time_step / 2;
    const double damping = model->analysis.damping;
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int i = 0; i < 3; i++) {
            const double mass = dynamics->inertias[n];
            const double force = solution->reaction[n][i];
            const bool held = model->hold_of[n][i] != NOT_HELD;
            const double before = solution->velocity[n][i];
            const double after = held ? before : (before + half_step * force / mass) / (1 + damping * half_step);
            const double way = half_step * (before + after) / 2;
            solution->velocity[n][i] = after;
            solution->reaction[n][i] = held ? mass * damping * after - force : 0;
            solution->kinetic_energy += mass * after * after / 2;
            solution->account.work += (loads[n][i] + solution->reaction[n][i]) * way;
            solution->account.contact += solution->contact ? solution->contact[n][i] * way : 0;
            solution->account.damping += mass * damping * after * way;
        }
}

static Status finish(const Dynamics *dynamics, Solution *solution, Error *err)
{
    const Problem *problem = dynamics->problem;
    const int32_t node_count = problem->layout.node_count;
    const ForceRequest *request = &dynamics->request;
    const Precision precision = request->settings.precision;
    SCRATCH(scratch);
    double(*loads)[3] = NULL;
    ALLOCATE(&scratch, loads, node_count);
    ALLOCATE(&solution->pool, solution->velocity, node_count);
    TRY(problem_download(problem, precision, request->motion.displacement, solution->displacement, err));
    TRY(problem_download(problem, precision, request->motion.velocity, solution->velocity, err));
    TRY(solution_download_history(problem, precision, request->history, solution, err));
    TRY(contacts_download(problem, &request->collision.contacts, solution, err));
    solution->elapsed = dynamics->schedule.time_step;
    problem_loads(problem, dynamics->masses, dynamics->schedule.end_time, NULL, loads);
    TRY(solution_imbalance(problem, dynamics->masses, solution, solution->reaction, err));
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

Status solve_explicit(const Problem *problem, Solution *solution, Error *err)
{
    double start = clock_seconds();
    SCOPED(dynamics_release) Dynamics dynamics = {0};
    TRY(dynamics_open(problem, &dynamics, err));
    TRY(find_initial_strain_energy(problem, solution, err));
    solution->seconds.prepare += clock_lap(&start);
    if (!problem->model->analysis.mass_scaling)
        warn_of_slivers(&dynamics);
    TRY(pace_run(&dynamics, solution, err));
    start = clock_seconds();
    TRY(finish(&dynamics, solution, err));
    solution->seconds.results += clock_lap(&start);
    return STATUS_OK;
}
