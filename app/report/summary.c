#include "app/report/summary.h"

#include <inttypes.h>

static void sum_reactions(const Model *model, const Results *results, double sum[3])
{
    for (int i = 0; i < 3; i++) {
        sum[i] = 0;
        for (int64_t s = 0; s < model->supports.count; s++)
            sum[i] += results->reactions[s][i];
    }
}

static json_t *describe_results(const Model *model, const Solution *solution, const Results *results)
{
    json_t *probes = json_object();
    json_t *reactions = json_object();
    for (int64_t p = 0; p < model->probes.count; p++) {
        const ProbeResult *probe = &results->probes[p];
        report_set(&probes, model->probes.items[p].name,
                   json_pack("{so so sf}", "displacement", report_numbers(probe->displacement, 3), "stress",
                             report_numbers(probe->stress, STRESS_COMPONENTS), "von_mises", probe->von_mises));
    }
    for (int64_t s = 0; s < model->supports.count; s++)
        report_set(&reactions, model->supports.items[s], report_numbers(results->reactions[s], 3));
    json_t *report = json_pack("{sf sf sf sf so so so}", "max_displacement", results->max_displacement, "max_von_mises",
                               results->max_von_mises, "strain_energy", results->strain_energy, "kinetic_energy",
                               solution->kinetic_energy, "probes", probes, "reactions", reactions, "checksum",
                               json_sprintf("%016" PRIx64, results->checksum));
    double reaction[3];
    sum_reactions(model, results, reaction);
    if (!solution->velocity)
        report_set(
            &report, "balance",
            json_pack("{so so}", "loads", report_numbers(solution->load, 3), "reactions", report_numbers(reaction, 3)));
    return report;
}

static json_t *describe_seconds(const Seconds *seconds)
{
    return json_pack("{sf sf sf sf sf sf sf sf}", "read", seconds->read, "prepare", seconds->prepare, "assemble",
                     seconds->assemble, "setup", seconds->setup, "solve", seconds->solve, "results", seconds->results,
                     "write", seconds->write, "total", seconds->total);
}

json_t *summary_report(const Problem *problem, const Solution *solution, const Results *results)
{
    const Schedule *schedule = &solution->schedule;
    return json_pack("{ss so s{si sf} sI sf sf sI so}", "strategy", strategy_names[problem->settings.assembly.strategy],
                     "results", describe_results(problem->model, solution, results), "solver", "iterations",
                     solution->iterations, "relative_residual", solution->relative_residual, "steps",
                     (json_int_t)schedule->steps, "time_step", schedule->time_step, "end_time", schedule->end_time,
                     "peak_bytes", (json_int_t)problem->backend->peak_bytes, "seconds",
                     describe_seconds(&solution->seconds));
}

static void print_analysis(const Problem *problem, const Solution *solution)
{
    const Schedule *schedule = &solution->schedule;
    printf(LABEL "%s\n", "strategy", strategy_names[problem->settings.assembly.strategy]);
    if (schedule->steps)
        printf(LABEL "%" PRId64 " steps of %g to time %g, %.3g elements a second\n", "explicit", schedule->steps,
               schedule->time_step, schedule->end_time,
               (double)schedule->steps * problem->layout.element_count / solution->seconds.solve);
    else
        printf(LABEL "%d iterations with %s, residual %.1e\n", "static", solution->iterations,
               preconditioner_names[problem->settings.solver.preconditioner], solution->relative_residual);
}

static void print_balance(const Model *model, const Solution *solution, const Results *results)
{
    const double *load = solution->load;
    double rest[3];
    sum_reactions(model, results, rest);
    for (int i = 0; i < 3; i++)
        rest[i] += load[i];
    printf(LABEL "loads of (%.6g, %.6g, %.6g) and reactions sum to (%.2g, %.2g, %.2g)\n", "balance", load[0], load[1],
           load[2], rest[0], rest[1], rest[2]);
}

void summary_print(const Problem *problem, const Solution *solution, const Results *results)
{
    const Model *model = problem->model;
    const Seconds *seconds = &solution->seconds;
    print_analysis(problem, solution);
    printf(LABEL "%.6g\n", "max displacement", results->max_displacement);
    printf(LABEL "%.6g\n", "max von Mises", results->max_von_mises);
    printf(LABEL "%.6g\n", "strain energy", results->strain_energy);
    if (solution->velocity)
        printf(LABEL "%.6g\n", "kinetic energy", solution->kinetic_energy);
    for (int64_t s = 0; s < model->supports.count; s++) {
        const double *force = results->reactions[s];
        printf(LABEL "%s: (%.6g, %.6g, %.6g)\n", "reaction", model->supports.items[s], force[0], force[1], force[2]);
    }
    if (!solution->velocity)
        print_balance(model, solution, results);
    for (int64_t p = 0; p < model->probes.count; p++) {
        const double *moved = results->probes[p].displacement;
        printf(LABEL "%s: displacement (%.6g, %.6g, %.6g), von Mises %.6g\n", "probe", model->probes.items[p].name,
               moved[0], moved[1], moved[2], results->probes[p].von_mises);
    }
    printf(LABEL "%.3g, of which %.3g to read, %.3g to prepare and %.3g to solve\n", "seconds", seconds->total,
           seconds->read, seconds->prepare, seconds->assemble + seconds->setup + seconds->solve);
}
