#include "solver/results/solution.h"

#include "solver/model/nodal_pressure.h"

void solution_release(Solution *solution)
{
    pool_release(&solution->pool);
    *solution = (Solution){0};
}

Status solution_download_history(const Problem *problem, Precision precision, const void *history, Solution *solution,
                                 Error *err)
{
    solution->history_stride = model_history_stride(problem->model);
    const int64_t count = problem_history_count(problem);
    if (!count)
        return STATUS_OK;
    ALLOCATE(&solution->pool, solution->history, count);
    download_reals(problem->backend, precision, solution->history, history, count);
    return backend_finish(problem->backend, err);
}

void solution_element(const Solution *solution, const Material *material, const ElementView *view,
                      SolvedElement *element)
{
    const StateVariables variables = {solution->history ? solution->history + view->index * solution->history_stride
                                                        : NULL,
                                      solution->elapsed, false};
    gather_vectors(solution->displacement, view->nodes, view->node_count, element->displacement);
    element->state = (ElementState){view->kind, material, view->coords, element->displacement, variables};
}

typedef struct {
    Material material;
    const Solution *solution;
    double (*net_force)[3];
} Weighing;

static void subtract_element_forces(void *context, const ElementView *view)
{
    const Weighing *work = context;
    SolvedElement element;
    double forces[MAX_NODES][3];
    solution_element(work->solution, &work->material, view, &element);
    element_forces(&element.state, forces);
    for (int a = 0; a < view->node_count; a++)
        for (int i = 0; i < 3; i++)
            work->net_force[view->nodes[a]][i] -= forces[a][i];
}

void solution_outer_forces(const Problem *problem, const double masses[], const Solution *solution, double forces[][3])
{
    problem_loads(problem, masses, solution->schedule.end_time, solution->displacement, forces);
    for (int32_t n = 0; solution->contact && n < problem->layout.node_count; n++)
        for (int i = 0; i < 3; i++)
            forces[n][i] += solution->contact[n][i];
}

Status solution_imbalance(const Problem *problem, const double masses[], const Solution *solution,
                          double net_force[][3], Error *err)
{
    solution_outer_forces(problem, masses, solution, net_force);
    return solution_subtract_internal_forces(problem, solution, net_force, err);
}

Status solution_subtract_internal_forces(const Problem *problem, const Solution *solution, double net_force[][3],
                                         Error *err)
{
    const Layout *layout = &problem->layout;
    FOR_EACH (const Group, group, layout->groups)
        layout_visit(layout, group, subtract_element_forces,
                     &(Weighing){model_material(problem->model, group->region, group->kind), solution, net_force});
    return nodal_pressure_add_forces(problem->model, solution->displacement, -1, net_force, err);
}

Status solution_begin(const Problem *problem, Solution *solution, Error *err)
{
    ALLOCATE(&solution->pool, solution->displacement, problem->layout.node_count);
    ALLOCATE(&solution->pool, solution->reaction, problem->layout.node_count);
    solution->seconds.prepare = problem->layout_seconds;
    return STATUS_OK;
}

Status solve(const Problem *problem, Solution *solution, Error *err)
{
    const AnalysisType type = problem->model->analysis.type;
    if (!analysis_is_linear(type))
        return solve_in_steps(problem, solution, err);
    TRY(solution_begin(problem, solution, err));
    return (type == ANALYSIS_STATIC ? solve_static : solve_modal)(problem, solution, err);
}
