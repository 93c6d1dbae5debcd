#include "solver/discrete/discretization.h"

#include "base/clock.h"
#include "solver/assembly/solids.h"
#include "solver/discrete/graded_blocks.h"
#include "solver/discrete/partitioner.h"
#include "solver/discrete/point_fields.h"
#include "solver/discrete/subdomain_halo.h"
#include "solver/model/subdomain.h"
#include "solver/model/suitability.h"

static bool is_wholly_explicit(const Model *model)
{
    return model_analyses(model) == 1U << ANALYSIS_EXPLICIT;
}

/* From the counts alone, and on the low side, so that what is refused would not have fitted. */
static double least_bytes(const Model *model, const Settings *settings)
{
    const Mesh *mesh = &model->mesh;
    if (is_wholly_explicit(model))
        return 13.0 * (double)precision_size(settings->assembly.precision) * mesh->node_count +
               1.5 * mesh->first_node[mesh->element_count];
    int32_t counts[ELEMENT_KIND_COUNT] = {0};
    double blocks = 0;
    for (int32_t e = 0; e < mesh->element_count; e++)
        counts[mesh->kinds[e]]++;
    for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++)
        blocks += counts[kind] * element_type(kind)->couplings;
    const bool multigrid = settings->solver.preconditioner == PRECONDITIONER_AMG;
    return multigrid ? 98 * blocks + 720.0 * mesh->node_count : 76 * blocks + 190.0 * mesh->node_count;
}

static Status check_single_precision(const Model *model, Error *err)
{
    if (model_has_varying_material(model))
        return FAIL(err, STATUS_BAD_INPUT,
                    "single precision is not supported with temperatures, cylindrical orientations or initial "
                    "stresses; use double precision");
    if (is_wholly_explicit(model) ||
        (model_analyses(model) == 1U << ANALYSIS_STATIC && !solids_are_needed(model->load_steps.items)))
        return STATUS_OK;
    return FAIL(err, STATUS_BAD_INPUT,
                "single precision is supported in the explicit analysis, and in the static one for isotropic "
                "materials of the standard formulation without fields%s; use double precision",
                model->load_steps.count > 1 ? ", where all load steps are of that one kind" : "");
}

/* Patches are halved until they fit, unless their size is the user's. */
static Status lay_out(const Model *model, const Backend *backend, const AssemblySettings *settings, Layout *layout,
                      Error *err)
{
    PatchPlan plan = {partitioner_resolve(model, backend, settings->partitioner), {0}};
    for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++)
        plan.sizes[kind] = settings->patch_size
                               ? settings->patch_size
                               : backend->operations->patch_size(backend, model, kind, settings->precision);
    for (;;) {
        TRY(layout_build(&model->mesh, model->material_of, (int32_t)model->materials.count, &plan, layout, err));
        if (backend->operations->patches_fit(backend, layout, settings->precision))
            return STATUS_OK;
        if (settings->patch_size)
            return FAIL(err, STATUS_BAD_INPUT,
                        "patches of %d elements do not fit in the device's shared memory; lower assembly.patch_size",
                        settings->patch_size);
        layout_release(layout);
        for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++)
            plan.sizes[kind] = DIVIDE_UP(plan.sizes[kind], 2);
    }
}

/* The history is laid out once, and is the same under every theory that has one. */
static void place_history(Discretization *own, const Group *group, Block *block)
{
    const int lanes = backend_lanes(own->backend);
    const int64_t first = (int64_t)(group->first_element / lanes) * lanes;
    const int64_t end = DIVIDE_UP((int64_t)group->first_element + group->element_count, lanes) * lanes;
    block->history_stride = material_element_history_size(&block->material);
    block->history_lanes = lanes;
    block->history_origin = own->history_room - first * block->history_stride;
    own->history_room += (end - first) * block->history_stride;
    own->history_count += (int64_t)group->element_count * block->history_stride;
}

static Status form_blocks(Discretization *own, Error *err)
{
    bool remembers = false;
    FOR_EACH (const LoadStep, load_step, own->model->load_steps)
        remembers |= !analysis_is_linear(load_step->analysis.type);
    for (Theory theory = 0; theory < THEORY_COUNT; theory++)
        ALLOCATE(&own->pool, own->blocks_under[theory], own->layout.groups.count);
    own->blocks = own->blocks_under[THEORY_OF_LAW];
    own->linearized_blocks = own->blocks_under[THEORY_LINEAR];
    for (int64_t g = 0; g < own->layout.groups.count; g++) {
        const Group *group = &own->layout.groups.items[g];
        const Material *given = &own->model->materials.items[group->region];
        Block common = {.material = material_in_use(given, group->kind, remembers ? THEORY_OF_LAW : THEORY_LINEAR),
                        .given = given,
                        .mesh_element = own->layout.mesh_element,
                        .kind = group->kind};
        if (formulation_has_nodal_pressure(given->behaviour.formulation, group->kind))
            common.nodal_bulk = given->parameters[PARAMETER_BULK];
        place_history(own, group, &common);
        TRY(point_fields_prepare(own, group, &common, err));
        for (Theory theory = 0; theory < THEORY_COUNT; theory++) {
            Block *block = &own->blocks_under[theory][g];
            *block = common;
            block->theory = remembers || theory == THEORY_ELASTIC_FINITE_STRAIN ? theory : THEORY_LINEAR;
            block->material = material_in_use(given, group->kind, block->theory);
        }
        TRY(graded_blocks_upload(own, group, err));
    }
    return STATUS_OK;
}

/* All that depends on the values of the materials. */
static Status take_materials(Discretization *own, Error *err)
{
    const Subdomain *subdomain = own->model->subdomain;
    TRY(form_blocks(own, err));
    if (subdomain && subdomain->whole.history_count) /* so that all ranks have the same fields */
        own->history_room = MAX(own->history_room, 1);
    if (subdomain)
        TRY(subdomain_halo_open(own, err));
    return contact_surfaces_build(own->model, &own->layout, &own->pool, &own->arena, &own->contact, err);
}

Status discretization_build(const Model *model, Backend *backend, const Settings *settings, bool is_solved_elsewhere,
                            Discretization *discretization, Error *err)
{
    double start = clock_seconds();
    *discretization =
        (Discretization){.arena.backend = backend,
                         .model = model,
                         .backend = backend,
                         .precision = is_wholly_explicit(model) ? settings->assembly.precision : PRECISION_DOUBLE};
    if (settings->assembly.precision == PRECISION_SINGLE)
        TRY(check_single_precision(model, err));
    const AssemblySettings quickly = {.partitioner = PARTITIONER_BISECTION};
    if (!is_solved_elsewhere)
        TRY(backend->operations->require(backend, least_bytes(model, settings), err));
    TRY(lay_out(model, backend, is_solved_elsewhere ? &quickly : &settings->assembly, &discretization->layout, err));
    if (backend->operations->arrange_patches && model_analyses(model) & 1U << ANALYSIS_EXPLICIT)
        TRY(backend->operations->arrange_patches(model, discretization->precision, &discretization->layout, err));
    TRY(take_materials(discretization, err));
    discretization->seconds = clock_lap(&start);
    return STATUS_OK;
}

Status discretization_renew(Discretization *discretization, Error *err)
{
    double start = clock_seconds();
    arena_release(&discretization->arena);
    pool_release(&discretization->pool);
    *discretization = (Discretization){.arena = discretization->arena,
                                       .model = discretization->model,
                                       .backend = discretization->backend,
                                       .layout = discretization->layout,
                                       .precision = discretization->precision};
    TRY(take_materials(discretization, err));
    discretization->seconds = clock_lap(&start);
    return STATUS_OK;
}

void discretization_release(Discretization *discretization)
{
    arena_release(&discretization->arena);
    layout_release(&discretization->layout);
    pool_release(&discretization->pool);
}

/* Only explicit steps are bound by arithmetic. A linear solve waits for memory, on any card. */
int single_precision_gain(const Model *model, const Backend *backend, Precision precision)
{
    enum { WORTH_TELLING = 8 };
    const bool applies =
        is_wholly_explicit(model) && precision == PRECISION_DOUBLE && !model_has_varying_material(model);
    return applies && backend->double_slowdown >= WORTH_TELLING ? backend->double_slowdown : 0;
}

Status upload_nodal(const Discretization *discretization, const double from[][3], void *to, Error *err)
{
    const Layout *layout = &discretization->layout;
    SCRATCH(scratch);
    double(*ordered)[3] = NULL;
    ALLOCATE(&scratch, ordered, layout->node_count);
    layout_from_mesh(layout, from, ordered);
    upload_reals(discretization->backend, discretization->precision, to, *ordered, 3 * (int64_t)layout->node_count);
    return backend_finish(discretization->backend, err);
}

Status download_nodal(const Discretization *discretization, const void *from, double to[][3], Error *err)
{
    const Layout *layout = &discretization->layout;
    SCRATCH(scratch);
    double(*ordered)[3] = NULL;
    ALLOCATE(&scratch, ordered, layout->node_count);
    download_reals(discretization->backend, discretization->precision, *ordered, from, 3 * (int64_t)layout->node_count);
    layout_to_mesh(layout, ordered, to);
    return backend_finish(discretization->backend, err);
}

Status discretization_find_histories(const Discretization *discretization, Pool *pool, int64_t **starts, Error *err)
{
    const Layout *layout = &discretization->layout;
    ALLOCATE(pool, *starts, layout->element_count + 1);
    for (int32_t p = 0; p < layout->patch_count; p++)
        for (int32_t k = 0; k < layout->patches[p].element_count; k++)
            (*starts)[layout->mesh_element[layout->patches[p].first_element + k] + 1] =
                discretization->blocks[layout->patches[p].group].history_stride;
    for (int32_t e = 0; e < layout->element_count; e++)
        (*starts)[e + 1] += (*starts)[e];
    return STATUS_OK;
}

static Status reorder_history(const Discretization *own, bool to_mesh, const double from[], double to[], Error *err)
{
    const Layout *layout = &own->layout;
    SCRATCH(scratch);
    int64_t *starts = NULL;
    TRY(discretization_find_histories(own, &scratch, &starts, err));
    FOR_EACH (const Group, group, layout->groups) {
        const Block *block = &own->blocks[group - layout->groups.items];
        for (int32_t e = group->first_element; e < group->first_element + group->element_count; e++)
            for (int64_t k = 0; k < block->history_stride; k++) {
                const int64_t in_mesh = starts[layout->mesh_element[e]] + k;
                const int64_t in_layout = block_history(block, e) + k * block->history_lanes;
                to[to_mesh ? in_mesh : in_layout] = from[to_mesh ? in_layout : in_mesh];
            }
    }
    return STATUS_OK;
}

Status upload_history(const Discretization *discretization, const double from[], void *to, Error *err)
{
    SCRATCH(scratch);
    double *ordered = NULL;
    ALLOCATE(&scratch, ordered, discretization->history_room);
    TRY(reorder_history(discretization, false, from, ordered, err));
    upload_reals(discretization->backend, discretization->precision, to, ordered, discretization->history_room);
    return backend_finish(discretization->backend, err);
}

Status download_history(const Discretization *discretization, const void *from, double to[], Error *err)
{
    SCRATCH(scratch);
    double *ordered = NULL;
    ALLOCATE(&scratch, ordered, discretization->history_room);
    download_reals(discretization->backend, discretization->precision, ordered, from, discretization->history_room);
    TRY(reorder_history(discretization, true, ordered, to, err));
    return backend_finish(discretization->backend, err);
}
