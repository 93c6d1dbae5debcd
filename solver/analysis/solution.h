/* What an analysis finds. Arrays are by node, in the mesh's order. */
#ifndef SOLVER_ANALYSIS_SOLUTION_H
#define SOLVER_ANALYSIS_SOLUTION_H

#include "solver/analysis/problem.h"

typedef struct {
    double read, prepare, assemble, setup, solve, results, write, total;
} Seconds;

/* Equal steps from time 0. */
typedef struct {
    int64_t steps;
    double time_step, end_time;
} Schedule;

static inline double schedule_time(const Schedule *schedule, int64_t step)
{
    return step == schedule->steps ? schedule->end_time : (double)step * schedule->time_step;
}

typedef struct {
    Pool pool;
    double (*displacement)[3];
    double (*velocity)[3]; /* NULL in a static analysis */
    double (*reaction)[3]; /* zero where nothing is held */
    double kinetic_energy;
    Schedule schedule;
    int32_t iterations;
    double relative_residual;
    double load[3]; /* the sum of the loads, in a static analysis */
    Seconds seconds;
} Solution;

void solution_release(Solution *solution);

/* Runs the model's analysis. */
Status solve(const Problem *problem, Solution *solution, Error *err);

/* The analyses. Each is given zeroed displacements and reactions. */
Status solve_static(const Problem *problem, Solution *solution, Error *err);
Status solve_explicit(const Problem *problem, Solution *solution, Error *err);

#endif
