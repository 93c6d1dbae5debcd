#include "solver/discrete/stiffness.h"

#include "solver/discrete/space.h"

void stiffness_drop_assembly(Stiffness *stiffness)
{
    if (stiffness->assembly && stiffness->assembly != (StiffnessAssembly *)stiffness->solids)
        stiffness->assembly->release(stiffness->assembly);
    stiffness->assembly = NULL;
}

void stiffness_release(Stiffness *stiffness)
{
    linear_solver_release(&stiffness->solver);
    stiffness_drop_assembly(stiffness);
    solids_release(&stiffness->solids);
    stiffness_plan_release(&stiffness->plan);
    arena_release(&stiffness->arena);
}

static StiffnessRequest stiffness_request(const Stiffness *stiffness)
{
    const Problem *problem = stiffness->problem;
    return (StiffnessRequest){problem->model,
                              problem->layout,
                              problem->blocks,
                              &stiffness->plan,
                              problem->settings.assembly,
                              stiffness->matrix,
                              problem->state->displacement,
                              problem->state->history};
}

Status stiffness_open(const Problem *problem, Stiffness *stiffness, Error *err)
{
    Backend *backend = problem->backend;
    *stiffness = (Stiffness){.problem = problem, .arena.backend = backend};
    TRY(stiffness_plan_build(problem->layout, &stiffness->plan, err));
    const Lists *rows = &stiffness->plan.neighbours;
    BlockMatrix *matrix = &stiffness->matrix;
    matrix->row_count = rows->count;
    matrix->block_count = rows->start[rows->count];
    matrix->row_start = UPLOAD(&stiffness->arena, rows->start, rows->count + 1);
    matrix->columns = UPLOAD(&stiffness->arena, rows->items, matrix->block_count);
    NEW_ARRAY(&stiffness->arena, matrix->values, 9 * (int64_t)matrix->block_count);
    TRY(backend_finish(backend, err));
    const StiffnessRequest request = stiffness_request(stiffness);
    if (!solids_are_needed(problem->load_step))
        return backend->operations->plan_stiffness(backend, &request, &stiffness->assembly, err);
    const Status status = solids_open(backend, &request, true, &stiffness->solids, err);
    stiffness->assembly = (StiffnessAssembly *)stiffness->solids;
    return status;
}

Status stiffness_open_to_solve(const Problem *problem, Stiffness *stiffness, Error *err)
{
    Space space;
    TRY(stiffness_open(problem, stiffness, err));
    const StiffnessRequest request = stiffness_request(stiffness);
    if (!stiffness->solids)
        TRY(solids_open(problem->backend, &request, false, &stiffness->solids, err));
    TRY(space_upload(problem, &stiffness->arena, &space, err));
    return linear_solver_open(problem->backend, problem->log, &stiffness->matrix, &space, &problem->settings.solver,
                              &stiffness->solver, err);
}

Status stiffness_forces(const Stiffness *stiffness, const double displacement[][3], double forces[][3], Error *err)
{
    const Problem *problem = stiffness->problem;
    Backend *backend = problem->backend;
    ARENA(arena, backend);
    SCOPED(product_release) Product *product = NULL;
    double *input = arena_allocate(&arena, problem->layout->node_count, sizeof *displacement);
    double *output = arena_allocate(&arena, problem->layout->node_count, sizeof *forces);
    TRY(upload_nodal(problem->discretization, displacement, input, err));
    TRY(backend->operations->plan_product(backend, &stiffness->matrix, &product, err));
    product->apply(product, input, output);
    return download_nodal(problem->discretization, output, forces, err);
}
