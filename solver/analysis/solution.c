#include "solver/analysis/solution.h"

void solution_release(Solution *solution)
{
    pool_release(&solution->pool);
    *solution = (Solution){0};
}

Status solve(const Problem *problem, Solution *solution, Error *err)
{
    static Status (*const analyses[ANALYSIS_COUNT])(const Problem *, Solution *, Error *) = {
        [ANALYSIS_STATIC] = solve_static,
        [ANALYSIS_EXPLICIT] = solve_explicit,
    };
    const Model *model = problem->model;
    ALLOCATE(&solution->pool, solution->displacement, model->mesh.node_count);
    ALLOCATE(&solution->pool, solution->reaction, model->mesh.node_count);
    solution->seconds.prepare = problem->layout_seconds;
    return analyses[model->analysis.type](problem, solution, err);
}
