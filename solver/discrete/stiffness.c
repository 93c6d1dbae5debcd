#include "solver/discrete/stiffness.h"

void stiffness_drop_plan(Stiffness *stiffness)
{
    if (stiffness->assembly)
        stiffness->assembly->release(stiffness->assembly);
    stiffness->assembly = NULL;
    stiffness->solids = NULL;
    stiffness_plan_release(&stiffness->plan);
}

void stiffness_release(Stiffness *stiffness)
{
    stiffness_drop_plan(stiffness);
    arena_release(&stiffness->arena);
}

Status stiffness_open(const Problem *problem, Stiffness *stiffness, Error *err)
{
    Backend *backend = problem->backend;
    *stiffness = (Stiffness){.problem = problem, .arena.backend = backend};
    TRY(stiffness_plan_build(&problem->layout, &stiffness->plan, err));
    const Lists *rows = &stiffness->plan.neighbours;
    BlockMatrix *matrix = &stiffness->matrix;
    matrix->row_count = rows->count;
    matrix->block_count = rows->start[rows->count];
    matrix->row_start = UPLOAD(&stiffness->arena, rows->start, rows->count + 1);
    matrix->columns = UPLOAD(&stiffness->arena, rows->items, matrix->block_count);
    NEW_ARRAY(&stiffness->arena, matrix->values, 9 * (int64_t)matrix->block_count);
    TRY(backend_finish(backend, err));
    const StiffnessRequest request = stiffness_request(stiffness);
    if (!solids_are_needed(problem->model))
        return backend->operations->plan_stiffness(backend, &request, &stiffness->assembly, err);
    const Status status = solids_open(backend, &request, true, &stiffness->solids, err);
    stiffness->assembly = (StiffnessAssembly *)stiffness->solids;
    return status;
}

StiffnessRequest stiffness_request(const Stiffness *stiffness)
{
    const Problem *problem = stiffness->problem;
    return (StiffnessRequest){problem->model, &problem->layout, &stiffness->plan, problem->settings.assembly,
                              stiffness->matrix};
}

Status stiffness_forces(const Stiffness *stiffness, const double displacement[][3], double forces[][3], Error *err)
{
    const Problem *problem = stiffness->problem;
    Backend *backend = problem->backend;
    ARENA(arena, backend);
    SCOPED(product_release) Product *product = NULL;
    double *input = arena_allocate(&arena, problem->layout.node_count, sizeof *displacement);
    double *output = arena_allocate(&arena, problem->layout.node_count, sizeof *forces);
    TRY(problem_upload(problem, PRECISION_DOUBLE, displacement, input, err));
    TRY(backend->operations->plan_product(backend, &stiffness->matrix, &product, err));
    product->apply(product, input, output);
    return problem_download(problem, PRECISION_DOUBLE, output, forces, err);
}
