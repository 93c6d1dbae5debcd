#include "solver/discrete/point_fields.h"

#include "solver/discrete/loads.h"
#include "solver/model/constants.h"
#include "solver/model/grading.h"
#include "solver/model/mechanics.h"
#include "solver/model/subdomain.h"
#include "solver/model/suitability.h"
#include "solver/model/temperatures.h"
#include "solver/ranks/collectives.h"

#include <string.h>

static int field_place(const Material *material, int which)
{
    return material->tables ? (int)material->tables[which] : NO_PLACE;
}

/* A brick's points take only as much of the temperature's variation as its strain can follow, or stresses would swing:
 * the mean in hex8, and in hex20 the trilinear function through the 2 x 2 x 2 points. */
static double temperature_weight(ElementKind kind, const Material *material, int point, int node)
{
    const PointTable *coarse = &element_table(kind)->points[INTEGRATION_REDUCED];
    if (kind != ELEMENT_HEX20)
        return kind == ELEMENT_HEX8 ? 1.0 / 8 : material->points->value[point][node];
    double sum = 0;
    for (int q = 0; q < coarse->rule.count; q++) {
        double weight = coarse->value[q][node];
        for (int i = 0; i < 3; i++)
            weight *= (1 + 3 * coarse->rule.position[q][i] * material->points->rule.position[point][i]) / 2;
        sum += weight;
    }
    return sum;
}

static Status prepare_temperatures(Discretization *own, const Group *group, Block *block, Error *err)
{
    const Mesh *mesh = &own->model->mesh;
    const int node_count = element_type(group->kind)->node_count;
    const int point_count = block->material.points->rule.count;
    SCRATCH(scratch);
    double weights[MAX_POINTS * MAX_NODES];
    int32_t *nodes = NULL;
    ALLOCATE(&scratch, nodes, (int64_t)group->element_count * node_count);
    for (int64_t k = 0; k < group->element_count; k++)
        memcpy(nodes + k * node_count, mesh_element_nodes(mesh, own->layout.mesh_element[group->first_element + k]),
               (size_t)node_count * sizeof *nodes);
    for (int k = 0; k < point_count * node_count; k++)
        weights[k] = temperature_weight(group->kind, &block->material, k / node_count, k % node_count);
    if (!own->temperatures)
        NEW_ARRAY(&own->arena, own->temperatures, mesh->node_count);
    block->temperatures =
        (PointTemperatures){.temperatures = own->temperatures,
                            .nodes = UPLOAD(&own->arena, nodes, (int64_t)group->element_count * node_count),
                            .weights = UPLOAD(&own->arena, weights, (int64_t)point_count * node_count),
                            .history_origin = block->history_origin,
                            .history_stride = block->history_stride,
                            .history_size = material_history_size(&block->material),
                            .place = field_place(&block->material, PLACE_TEMPERATURE),
                            .first_element = group->first_element,
                            .node_count = node_count,
                            .point_count = point_count};
    return STATUS_OK;
}

Status point_fields_prepare(Discretization *discretization, const Group *group, Block *block, Error *err)
{
    const Material *material = &block->material;
    if (material->tables)
        block->tables = SHARE(&discretization->arena, material->tables, material->table_size);
    return field_place(material, PLACE_TEMPERATURE) == NO_PLACE
               ? STATUS_OK
               : prepare_temperatures(discretization, group, block, err);
}

typedef struct {
    const Discretization *discretization;
    const Block *block;
    double *history;
} Filling;

static void fill_point(const Filling *filling, const ElementView *view, int q, double values[])
{
    const Model *model = filling->discretization->model;
    const Material *material = &filling->block->material;
    const int temperature = field_place(material, PLACE_TEMPERATURE);
    const int radial = field_place(material, PLACE_RADIAL);
    const int stress = field_place(material, PLACE_INITIAL_STRESS);
    for (int a = 0; a < view->node_count && temperature != NO_PLACE; a++)
        values[temperature] = values[temperature + 1] +=
            temperature_weight(view->kind, material, q, a) * model_initial_temperature(model, view->nodes[a]);
    if (radial != NO_PLACE) {
        double position[3];
        double axes[9];
        element_position(view->kind, view->coords, material->points->rule.position[q], position);
        material_axes(material, position, axes);
        memcpy(values + radial, axes, sizeof position);
    }
    if (stress != NO_PLACE)
        memcpy(values + stress,
               model_initial_stress(model, filling->discretization->layout.mesh_element[view->index], q),
               sizeof(double[6]));
}

static void fill_element(void *context, const ElementView *view)
{
    const Filling *filling = context;
    const Block *block = filling->block;
    const int64_t size = material_history_size(&block->material);
    for (int q = 0; q < block->material.points->rule.count; q++) {
        double values[MOST_POINT_HISTORY] = {0};
        fill_point(filling, view, q, values);
        for (int k = 0; k < size; k++)
            filling->history[block_history(block, view->index) + (q * size + k) * block->history_lanes] = values[k];
    }
}

Status point_fields_open(State *state, Error *err)
{
    const Discretization *discretization = state->discretization;
    const Model *model = discretization->model;
    const Layout *layout = &discretization->layout;
    SCRATCH(scratch);
    Filling filling = {.discretization = discretization};
    size_t step_size = 0;
    FOR_EACH (const LoadStep, load_step, model->load_steps) {
        if (!state->start_temperatures && (load_step->temperatures || model->initial_temperatures))
            ALLOCATE(&state->pool, state->start_temperatures, model->mesh.node_count);
        step_size = MAX(step_size, time_step_size(load_step));
    }
    for (int32_t n = 0; state->start_temperatures && n < model->mesh.node_count; n++)
        state->start_temperatures[n] = model_initial_temperature(model, n);
    if (!model_has_varying_material(model))
        return STATUS_OK;
    ALLOCATE(&scratch, filling.history, discretization->history_room);
    FOR_EACH (const Group, group, layout->groups) {
        filling.block = &discretization->blocks[group - layout->groups.items];
        if (filling.block->material.behaviour.varying)
            layout_visit(layout, group, fill_element, &filling);
    }
    state->new_history = UPLOAD(&state->arena, filling.history, discretization->history_room);
    state->start_factors = arena_allocate(&state->arena, 1, step_size);
    point_fields_reset(state);
    return STATUS_OK;
}

static void set_start_temperatures(const State *state)
{
    const Discretization *discretization = state->discretization;
    blocks_set_temperatures(discretization->backend, &discretization->layout, discretization->blocks, state->history,
                            state->start_factors);
}

void point_fields_reset(const State *state)
{
    if (!state->new_history)
        return;
    backend_copy(state->arena.backend, state->history, state->new_history,
                 (size_t)state->discretization->history_room * sizeof(double), WITHIN_BACKEND);
    set_start_temperatures(state);
}

static NodeTemperature node_temperature(const State *state, const LoadStep *load_step, int32_t node)
{
    return load_step_temperature(load_step, node, state->start_temperatures ? state->start_temperatures[node] : 0);
}

Status point_fields_enter_step(State *state, const LoadStep *load_step, Error *err)
{
    const Discretization *discretization = state->discretization;
    const int32_t count = discretization->model->mesh.node_count;
    if (!discretization->temperatures)
        return STATUS_OK;
    SCRATCH(scratch);
    NodeTemperature *temperatures = NULL;
    TimeStep *factors = pool_allocate(&scratch, 1, time_step_size(load_step), err);
    if (!factors)
        return STATUS_MACHINE;
    ALLOCATE(&scratch, temperatures, count);
    for (int32_t n = 0; n < count; n++)
        temperatures[n] = node_temperature(state, load_step, n);
    time_step_set_loads(load_step, 0, 0, factors);
    backend_copy(discretization->backend, discretization->temperatures, temperatures, count * sizeof *temperatures,
                 TO_BACKEND);
    backend_copy(discretization->backend, state->start_factors, factors, time_step_size(load_step), TO_BACKEND);
    set_start_temperatures(state);
    return backend_finish(discretization->backend, err);
}

double state_temperature(const State *state, const LoadStep *load_step, int32_t node, double time)
{
    const NodeTemperature course = node_temperature(state, load_step, node);
    return course.base + course.change * load_step_factor(load_step, course.curve, time);
}

void point_fields_leave_step(State *state, const LoadStep *load_step, double duration)
{
    for (int32_t n = 0; load_step->temperatures && n < load_step->temperatures->count; n++)
        state->start_temperatures[n] = state_temperature(state, load_step, n, duration);
}

/* The square of the largest thermal strain at a node. `ranges` has the least and the most of each curve. */
static double squared_thermal_strain(const State *state, const LoadStep *load_step, const double tables[],
                                     const double ranges[][2], int32_t node)
{
    const NodeTemperature course = node_temperature(state, load_step, node);
    double largest = 0;
    for (int end = 0; end < 2; end++) {
        double strain[9];
        find_thermal_strain(tables, course.base + course.change * ranges[course.curve][end],
                            model_initial_temperature(load_step->model, node), strain);
        largest = fmax(largest, tensor_contract(strain, strain));
    }
    return largest;
}

static double element_eigenstrain_energy(const State *state, const LoadStep *load_step, const double ranges[][2],
                                         int32_t element)
{
    const Model *model = load_step->model;
    const Material *material = &model->materials.items[model->material_of[element]];
    const double modulus = 3 * material->parameters[PARAMETER_BULK] + 2 * material->parameters[PARAMETER_SHEAR];
    const int points = formulation_points(material->behaviour.formulation, model->mesh.kinds[element])->rule.count;
    double density = 0;
    if (!material->behaviour.varying)
        return 0;
    const double expansion = 1 + material_value_at(material, element, PARAMETER_EXPANSION);
    for (int a = 0; a < mesh_element_size(&model->mesh, element); a++)
        density = fmax(density, modulus / 2 * expansion * expansion *
                                    squared_thermal_strain(state, load_step, material->tables, ranges,
                                                           mesh_element_nodes(&model->mesh, element)[a]));
    for (int k = 0; k < 6 * points; k++)
        density += pow(model_initial_stress(model, element, k / 6)[k % 6], 2) / (modulus * points);
    return density * mesh_element_volume(&model->mesh, element);
}

Status state_find_eigenstrain_energy(const State *state, const LoadStep *load_step, double *energy, Error *err)
{
    SCRATCH(scratch);
    double(*ranges)[2] = NULL;
    *energy = 0;
    if (!state->new_history)
        return STATUS_OK;
    ALLOCATE(&scratch, ranges, load_step->curves.count);
    FOR_EACH (const Curve, curve, load_step->curves) {
        double *range = ranges[curve - load_step->curves.items];
        const int32_t count = curve_sample_count(curve);
        range[0] = count ? INFINITY : 0;
        range[1] = count ? -INFINITY : 1;
        for (int32_t k = 0; k < count; k++) {
            const double factor = curve_sample(curve, k).factor;
            range[0] = fmin(range[0], factor);
            range[1] = fmax(range[1], factor);
        }
    }
    for (int32_t e = 0; e < load_step->model->mesh.element_count; e++)
        *energy +=
            model_owns_element(load_step->model, e) ? element_eigenstrain_energy(state, load_step, ranges, e) : 0;
    *energy = ranks_sum(state->arena.backend, *energy);
    return STATUS_OK;
}
