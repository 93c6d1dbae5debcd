/* Launches the force kernels: elements first, then nodes. */
#include "gpu/forces/plan.h"
#include "gpu/forces/resident.h"
#include "solver/ranks/halo.h"

#include <stdlib.h>

_Static_assert((int)FAULT_CAPACITY == (int)MAX_LISTED_FAULTS, "the lists of the device and the host match");

/* A graph takes a while to start, so the first steps of a batch go ahead of it. */
enum { LEADING_STEPS = 2 };

typedef struct {
    ForceAssembly assembly;
    ForcePlan plan;
    Launcher node_launcher;
    NodeArguments nodes;
    void *deposits;
    void *steps;       /* [STEP_BATCH] */
    CUgraphExec batch; /* the rest of a whole batch, which saves launching each kernel */
    Resident resident; /* takes its place for a small mesh */
} GpuForces;

static Gpu *gpu_of_work(const GpuForces *work)
{
    return gpu_of(work->plan.arena.backend);
}

static int64_t node_blocks(const GpuForces *work)
{
    return DIVIDE_UP(3 * (int64_t)work->nodes.count, NODE_BLOCK_SIZE);
}

/* Where a step is split round a halo, or all of a pass. */
typedef enum { BLOCKS_ALL, BLOCKS_EARLY, BLOCKS_LATE } Blocks;

static void launch_waves(const GpuForces *work, Waves waves, Blocks blocks, Pass *pass)
{
    FOR_EACH (const Wave, wave, waves) {
        const int32_t first = blocks == BLOCKS_LATE ? wave->early_count : 0;
        const int32_t end = blocks == BLOCKS_EARLY ? wave->early_count : wave->block_count;
        PatchArguments arguments = wave->arguments;
        arguments.pass = *pass;
        if (first) {
            arguments.patches += first;
            arguments.pass.work_sums += wave->work_sum_count / wave->block_count * first;
        }
        if (end > first)
            gpu_launch(gpu_of_work(work), &wave->launcher, end - first, &arguments);
        pass->work_sums += wave->work_sum_count;
    }
}

static void launch_pass(const GpuForces *work, Blocks blocks, Pass pass)
{
    Gpu *gpu = gpu_of_work(work);
    const NodalPressure *pressure = &work->plan.request.nodal_pressure;
    pass.motion = work->plan.request.motion;
    pass.deposits = work->deposits;
    pass.factors = work->plan.request.factors;
    pass.work_sums = work->assembly.work_sums;
    pass.work_sum_count = work->assembly.work_sum_count;
    launch_waves(work, work->plan.pressure_waves, blocks, &pass);
    if (blocks != BLOCKS_EARLY)
        backend_run(&gpu->backend, KERNEL_join_cut_cell, pressure->cut_count, pressure);
    launch_waves(work, work->plan.force_waves, blocks, &pass);
    NodeArguments nodes = work->nodes;
    nodes.pass = pass;
    if (blocks != BLOCKS_EARLY)
        gpu_launch(gpu, &work->node_launcher, node_blocks(work), &nodes);
}

static void evaluate(ForceAssembly *assembly, const void *displacement, double elapsed, bool commits, void *forces)
{
    launch_pass((GpuForces *)assembly, BLOCKS_ALL,
                (Pass){.displacement = displacement, .forces = forces, .elapsed = elapsed, .commits = commits});
}

static void launch_steps(const GpuForces *work, int first, int end)
{
    const ForceRequest *request = &work->plan.request;
    for (int s = first; s < end; s++) {
        const TimeStep *step = step_at(work->steps, request->step_size, s);
        const Pass pass = {.displacement = request->motion.displacement, .step = step};
        const size_t size = 3 * precision_size(request->settings.precision);
        halo_start(request->halo, pass.displacement, size);
        launch_pass(work, BLOCKS_EARLY, pass);
        halo_finish(request->halo, request->motion.displacement, size);
        follower_loads_update(work->plan.arena.backend, &request->follower_loads);
        launch_pass(work, BLOCKS_LATE, pass);
        request_end_step(work->plan.arena.backend, request, step);
    }
}

static void advance(ForceAssembly *assembly, StepSpan span)
{
    const GpuForces *work = (GpuForces *)assembly;
    const size_t step_size = work->plan.request.step_size;
    Gpu *gpu = gpu_of_work(work);
    if (!span.first)
        backend_copy(&gpu->backend, work->steps, span.batch, span.batch_size * step_size, TO_BACKEND);
    if (work->resident.patch_count) {
        resident_advance(gpu, &work->resident, step_at(work->steps, step_size, span.first), span.end - span.first);
        return;
    }
    const bool is_whole = work->batch && span.end - span.first == STEP_BATCH;
    launch_steps(work, span.first, is_whole ? LEADING_STEPS : span.end);
    if (is_whole)
        DRIVER(gpu, cuGraphLaunch, work->batch, gpu->stream);
}

static void record_batch(GpuForces *work)
{
    Gpu *gpu = gpu_of_work(work);
    CUgraph graph = NULL;
    if (!DRIVER(gpu, cuStreamBeginCapture, gpu->stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL))
        return;
    launch_steps(work, LEADING_STEPS, STEP_BATCH);
    DRIVER_ALWAYS(gpu, cuStreamEndCapture, gpu->stream, &graph);
    DRIVER(gpu, cuGraphInstantiateWithFlags, &work->batch, graph, 0);
    DRIVER(gpu, cuGraphUpload, work->batch, gpu->stream);
    if (graph)
        DRIVER_ALWAYS(gpu, cuGraphDestroy, graph);
}

static void clear_faults(const GpuForces *work)
{
    const FaultList none = {.step = INT64_MAX};
    backend_copy(work->plan.arena.backend, work->plan.faults, &none, offsetof(FaultList, entries), TO_BACKEND);
}

static void take_faults(ForceAssembly *assembly, Faults *faults)
{
    const GpuForces *work = (GpuForces *)assembly;
    Backend *backend = work->plan.arena.backend;
    FaultList list = {0};
    backend_copy(backend, &list, work->plan.faults, offsetof(FaultList, entries), TO_HOST);
    backend_copy(backend, &list, work->plan.faults, list.count ? sizeof list : 0, TO_HOST);
    const int32_t count = backend->status == STATUS_OK ? (int32_t)list.count : 0;
    uint32_t delay = count ? UINT32_MAX : 0; /* not 0 only if later faults have crowded out the first */
    for (int32_t k = 0; k < MIN(count, FAULT_CAPACITY); k++)
        delay = MIN(delay, list.entries[k].step - (uint32_t)list.step);
    faults->step = list.step + delay;
    faults->count = 0;
    for (int32_t k = 0; k < MIN(count, FAULT_CAPACITY); k++)
        if (list.entries[k].step == (uint32_t)faults->step)
            faults->elements[faults->count++] = list.entries[k].element;
    if (faults->count == FAULT_CAPACITY)
        faults->count = count;
    if (count)
        clear_faults(work);
}

static void release(ForceAssembly *assembly)
{
    GpuForces *work = (GpuForces *)assembly;
    if (work->batch)
        DRIVER_ALWAYS(gpu_of_work(work), cuGraphExecDestroy, work->batch);
    arena_release(&work->plan.arena);
    pool_release(&work->plan.pool);
    free(work);
}

static void plan_nodes(GpuForces *work, const Deposits *deposits)
{
    enum { LONG_LIST = 8 }; /* on average */
    Arena *arena = &work->plan.arena;
    const Precision precision = work->plan.request.settings.precision;
    const Lists *sources = &deposits->sources;
    work->nodes.count = deposits->node_count;
    if (deposits->nodes)
        work->nodes.nodes = UPLOAD(arena, deposits->nodes, deposits->node_count);
    if (sources->start) {
        work->nodes.first_source = UPLOAD(arena, sources->start, sources->count + 1);
        work->nodes.sources = UPLOAD(arena, sources->items, sources->start[sources->count]);
    }
    const int64_t vector_size = 3 * (int64_t)precision_size(precision);
    const int64_t used = sources->start ? sources->start[sources->count] : deposits->count;
    work->assembly.facts.traffic = arena->bytes + 2 * used * vector_size;
    work->deposits = arena_allocate(arena, deposits->count, (size_t)vector_size);

    const Recipe recipe = node_recipe(&work->plan.request.settings);
    work->node_launcher = (Launcher){.block_size = NODE_BLOCK_SIZE, .overlaps = true};
    gpu_bind(gpu_of_work(work), &recipe,
             !sources->start                              ? "finish_summed_nodes"
             : used > LONG_LIST * (int64_t)sources->count ? "finish_long_lists"
                                                          : "finish_short_lists",
             &work->node_launcher);
}

static void plan_work_sums(GpuForces *work)
{
    work->assembly.work_sum_count = node_blocks(work) * (NODE_BLOCK_SIZE / WARP_SIZE);
    FOR_EACH (const Wave, wave, work->plan.force_waves)
        work->assembly.work_sum_count += wave->work_sum_count;
    NEW_ARRAY(&work->plan.arena, work->assembly.work_sums, 2 * work->assembly.work_sum_count);
}

static void describe_busiest_kernel(GpuForces *work)
{
    const Wave *busiest = work->plan.force_waves.items;
    FOR_EACH (const Wave, wave, work->plan.force_waves)
        busiest = wave->block_count > busiest->block_count ? wave : busiest;
    work->assembly.facts.resident = work->resident.patch_count > 0;
    gpu_describe_kernel(gpu_of_work(work),
                        work->assembly.facts.resident ? &work->resident.launcher : &busiest->launcher,
                        &work->assembly.facts);
}

Status gpu_plan_forces(Backend *backend, const ForceRequest *request, ForceAssembly **assembly, Error *err)
{
    GpuForces *work = NULL;
    CREATE(work, .assembly = {.evaluate = evaluate, .advance = advance, .take_faults = take_faults, .release = release},
           .plan = {.arena.backend = backend, .request = *request});
    *assembly = &work->assembly;
    ForcePlan *plan = &work->plan;
    plan->request.settings.has_excess_weights = request->motion.excess_weights;
    SCRATCH(scratch);
    Deposits deposits = {0};
    const bool flat = request->settings.layout == LAYOUT_FLAT;
    const Recipe common[] = {table_recipe(KERNELS_COMMON, (TableVariant){0}), node_recipe(&plan->request.settings)};
    gpu_load_programs(gpu_of(backend), common, COUNT_OF(common));
    gpu_bind_group(gpu_of(backend), KERNELS_COMMON, (TableVariant){0});
    NEW_ARRAY(&plan->arena, plan->faults, 1);
    TRY((flat ? plan_flat_waves : plan_patch_waves)(plan, &scratch, &deposits, err));
    plan_nodes(work, &deposits);
    work->steps = arena_allocate(&plan->arena, STEP_BATCH, request->step_size);
    clear_faults(work);
    plan_work_sums(work);
    TRY(resident_plan(plan, &work->assembly, &work->resident, err));
    if (request->settings.strategy == STRATEGY_COLOR)
        work->assembly.facts.colors = flat ? (int32_t)plan->force_waves.count : layout_color_count(request->layout);
    describe_busiest_kernel(work);
    if (!work->resident.patch_count && !request->halo) /* for which the host takes part in every step */
        record_batch(work);
    return backend_finish(backend, err);
}
