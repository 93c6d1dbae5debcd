#include "base/threads.h"
#include "solver/cpu/machine.h"

#include <stdlib.h>

static void assemble(StiffnessAssembly *assembly)
{
    const CpuStiffness *work = (CpuStiffness *)assembly;
    const BlockMatrix *matrix = &work->request.matrix;
    if (work->arena.backend->status != STATUS_OK)
        return;
    backend_clear(work->arena.backend, matrix->values, (size_t)matrix->block_count * sizeof(double[9]));
#pragma omp parallel num_threads(team_size())
    for (int b = 0; b < work->request.plan->blocks.count; b++)
        work->kernels->add_stiffness(work, b);
}

static void release(StiffnessAssembly *assembly)
{
    CpuStiffness *work = (CpuStiffness *)assembly;
    arena_release(&work->arena);
    free(work);
}

Status cpu_plan_stiffness(Backend *backend, const StiffnessRequest *request, StiffnessAssembly **assembly, Error *err)
{
    const AssemblySettings *settings = &request->settings;
    CpuStiffness *work = NULL;
    CREATE(work, .assembly = {.assemble = assemble, .release = release}, .arena.backend = backend, .request = *request,
           .kernels = cpu_kernels(backend, settings->precision));
    *assembly = &work->assembly;

    int64_t stored = 0;
    for (int b = 0; b < request->plan->blocks.count; b++) {
        const ElementBlock *block = &request->plan->blocks.items[b];
        SHARE(&work->arena, block->nodes, (int64_t)block->count * block->node_count);
        if (settings->strategy == STRATEGY_GATHER)
            stored = MAX(stored, (int64_t)block->count * block->node_count * block->node_count);
    }
    work->assembly.facts.colors = settings->strategy == STRATEGY_COLOR ? layout_color_count(request->layout) : 0;
    const size_t block_size = 9 * precision_size(settings->precision);
    if (stored)
        work->store = arena_allocate(&work->arena, stored, block_size);
    work->assembly.facts.traffic = work->arena.bytes + stored * (int64_t)block_size;
    return backend_finish(backend, err);
}
