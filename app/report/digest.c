#include "app/report/digest.h"

#include <inttypes.h>

static void print_analysis(const Problem *problem, const Solution *solution)
{
    const AnalysisType type = problem->model->analysis.type;
    const Schedule *schedule = &solution->schedule;
    printf(LABEL "%s\n", "strategy", strategy_names[problem->settings.assembly.strategy]);
    printf(LABEL, analysis_names[type]);
    if (!analysis_is_linear(type))
        printf("%" PRId64 " steps of %s%g to %s %g, ", schedule->steps, solution->schedules.count > 1 ? "at last " : "",
               schedule->time_step, solution->came_to_rest ? "rest at time" : "time", schedule->end_time);
    if (type == ANALYSIS_EXPLICIT) {
        printf("%.3g elements a second\n",
               (double)schedule->steps * problem->layout.element_count / solution->seconds.solve);
        return;
    }
    if (!analysis_is_linear(type))
        printf("%d Newton iterations, ", solution->newton_iterations);
    printf("%d iterations with %s, %s %.1e\n", solution->iterations,
           preconditioner_names[problem->settings.solver.preconditioner], type == ANALYSIS_MODAL ? "error" : "residual",
           solution->relative_residual);
}

static void print_energies(const Model *model, const Solution *solution, const Results *results)
{
    const Account *account = &solution->account;
    printf(LABEL "%.6g\n", "strain energy", results->energies.strain);
    if (results->energies.hourglass > 0)
        printf(LABEL "%.6g\n", "hourglass energy", results->energies.hourglass);
    if (solution->velocity)
        printf(LABEL "%.6g\n", "kinetic energy", solution->kinetic_energy);
    if (model->analysis.type == ANALYSIS_EXPLICIT)
        printf(LABEL
               "%.6g at the start and from loads, %.6g from contact, %.6g to damping, %.6g to yielding, %.2g else\n",
               "energy balance", account->initial + account->work, account->contact, account->damping,
               results->energies.plastic, results_energy_remainder(solution, results));
    if (solution->added_masses)
        printf(LABEL "%.6g, which is %.3g%% of the body's\n", "added mass", solution->added_mass,
               100 * solution->added_mass / solution->mass);
}

static void print_force(const char *label, const char *name, const double force[3])
{
    printf(LABEL "%s: (%.6g, %.6g, %.6g)\n", label, name, force[0], force[1], force[2]);
}

static void print_forces(const Model *model, const Solution *solution, const Results *results)
{
    const double *load = solution->load;
    const double *reaction = results->total_reaction;
    for (int64_t s = 0; s < model->supports.count; s++)
        print_force("reaction", model->supports.items[s], results->reactions[s]);
    for (int64_t o = 0; o < model->obstacles.count; o++)
        print_force("on obstacle", model->obstacle_names.items[o], solution->obstacle_forces[o]);
    if (!solution->velocity)
        printf(LABEL "loads of (%.6g, %.6g, %.6g) and reactions sum to (%.2g, %.2g, %.2g)\n", "balance", load[0],
               load[1], load[2], load[0] + reaction[0], load[1] + reaction[1], load[2] + reaction[2]);
}

static void print_state(const Model *model, const Solution *solution, const Results *results)
{
    printf(LABEL "%.6g\n", "max displacement", results->max_displacement);
    printf(LABEL "%.6g\n", "max von Mises", results->max_von_mises);
    if (results->plastic_strain)
        printf(LABEL "%.6g\n", "max plastic strain", results->max_plastic_strain);
    print_energies(model, solution, results);
    print_forces(model, solution, results);
    for (int64_t p = 0; p < model->probes.count; p++) {
        const double *moved = results->probes[p].displacement;
        printf(LABEL "%s: displacement (%.6g, %.6g, %.6g), von Mises %.6g\n", "probe", model->probes.items[p].name,
               moved[0], moved[1], moved[2], results->probes[p].von_mises);
    }
}

void digest_print(const Problem *problem, const Solution *solution, const Results *results)
{
    const Seconds *seconds = &solution->seconds;
    print_analysis(problem, solution);
    for (int m = 0; m < solution->modes.count; m++) {
        const Mode *mode = &solution->modes.items[m];
        printf(LABEL "%d: frequency %.7g, effective mass (%.4g, %.4g, %.4g)\n", "mode", m + 1, mode->frequency,
               mode->effective_mass[0], mode->effective_mass[1], mode->effective_mass[2]);
    }
    if (!solution->modes.count)
        print_state(problem->model, solution, results);
    printf(LABEL "%.3g, of which %.3g to read, %.3g to prepare and %.3g to solve\n", "seconds", seconds->total,
           seconds->read, seconds->prepare, seconds->assemble + seconds->setup + seconds->solve);
}
