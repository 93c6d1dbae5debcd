#include "solver/procedures/equilibrium.h"

#include "solver/discrete/point_fields.h"
#include "solver/results/reactions.h"
#include "solver/results/second_order.h"

Status equilibrium_capture(const Equations *equations, Solution *solution, Error *err)
{
    const Problem *problem = equations->problem;
    SCRATCH(scratch);
    double(*loads)[3] = NULL;
    ALLOCATE(&scratch, loads, problem->layout->node_count);
    TRY(download_nodal(problem->discretization, equations->displacement, solution->displacement, err));
    TRY(download_nodal(problem->discretization, equations->residual, solution->reaction, err));
    TRY(download_nodal(problem->discretization, equations->spare, loads, err));
    TRY(solution_take_history_and_contact(problem, solution, err));
    for (int32_t n = 0; n < problem->layout->node_count; n++)
        for (int i = 0; i < 3 && model_owns_node(problem->model, n); i++) {
            const double contact = solution->contact ? solution->contact[n][i] : 0;
            const bool constrained = problem->load_step->dirichlet_of[n][i] != UNCONSTRAINED;
            solution->load[i] += loads[n][i] + contact;
            solution->reaction[n][i] = constrained ? -(solution->reaction[n][i] + contact) : 0;
        }
    ranks_reduce(problem->backend, REDUCE_SUM, solution->load, 3);
    Coupled *coupled = equations->stiffness.coupled;
    return coupled ? reactions_take_couplings(coupled, equations->residual, equations->spare, solution, err)
                   : STATUS_OK;
}

Status equilibrium_screen_second_order(const Equations *equations, bool *may_matter, double *work, Error *err)
{
    const Problem *problem = equations->problem;
    double stored = 0;
    TRY(state_find_eigenstrain_energy(problem->state, problem->load_step, &stored, err));
    *work = fmax(RUN(problem->backend, dot, equations->size, equations->displacement, equations->internal), 2 * stored);
    *may_matter = !load_step_is_finite_strain(problem->load_step) &&
                  problem->load_step->analysis.nlgeom != NLGEOM_OFF &&
                  second_order_may_matter(problem, equations->displacement, *work);
    return STATUS_OK;
}

Status equilibrium_warn_of_second_order(Procedure *procedure, Equations *equations, double work, Error *err)
{
    SCOPED(solution_release) Solution solution = {0};
    TRY(procedure_capture(procedure, &solution, err));
    return second_order_warn(procedure->problem, &equations->stiffness.solver, &solution, work, err);
}

void equilibrium_clear_velocity(const Equations *equations)
{
    void *velocity = equations->problem->state->velocity;
    if (velocity)
        backend_clear(equations->arena.backend, velocity, (size_t)equations->size * sizeof(double));
}
