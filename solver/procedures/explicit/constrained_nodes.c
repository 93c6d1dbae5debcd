#include "solver/procedures/explicit/constrained_nodes.h"

#include "solver/discrete/contact/records.h"

void constrained_nodes_release(ConstrainedNodes *constrained)
{
    arena_release(&constrained->arena);
    pool_release(&constrained->pool);
    *constrained = (ConstrainedNodes){0};
}

static Status list_contacts(ConstrainedNodes *own, const Problem *problem, Error *err)
{
    const int32_t count = (int32_t)own->nodes.count;
    SCRATCH(scratch);
    ContactPlaces places = {0};
    Lists by_node = {0};
    const double **forces = NULL;
    TRY(contact_records_list_places(problem, &scratch, &places, err));
    FOR_EACH (int32_t, node, places.nodes)
        *node =
            load_step_constrained_axes(problem->load_step, *node) ? find_sorted(own->nodes.items, 0, count, *node) : -1;
    TRY(group_by_key(places.nodes.items, (int32_t)places.nodes.count, count, &scratch, &by_node, err));
    ALLOCATE(&scratch, forces, by_node.start[count]);
    for (int32_t k = 0; k < by_node.start[count]; k++)
        forces[k] = places.forces.items[by_node.items[k]];
    own->listed.first_contact = UPLOAD(&own->arena, by_node.start, count + 1);
    own->listed.contacts = UPLOAD(&own->arena, forces, by_node.start[count]);
    return STATUS_OK;
}

static Status list_nodes(ConstrainedNodes *own, const Dynamics *dynamics, Error *err)
{
    const Problem *problem = dynamics->problem;
    const int32_t node_count = problem->layout->node_count;
    int32_t *in_layout = NULL;
    constrained_nodes_release(own);
    own->arena.backend = problem->backend;
    for (int32_t n = 0; n < node_count; n++)
        if (load_step_constrained_axes(problem->load_step, n))
            APPEND(&own->pool, own->nodes, n);
    ALLOCATE(&own->pool, in_layout, own->nodes.count);
    for (int64_t k = 0; k < own->nodes.count; k++)
        in_layout[k] = problem->layout->node_of_mesh[own->nodes.items[k]];
    ALLOCATE(&own->pool, own->imbalances, 3 * own->nodes.count);
    ALLOCATE(&own->pool, own->accelerations, problem->load_step->dirichlets.count);
    TRY(list_contacts(own, problem, err));
    own->listed.terms = dynamics->loads.terms;
    own->listed.terms.internal =
        arena_allocate(&own->arena, node_count, 3 * precision_size(problem->discretization->precision));
    own->listed.nodes = UPLOAD(&own->arena, in_layout, own->nodes.count);
    NEW_ARRAY(&own->arena, own->listed.imbalances, 3 * own->nodes.count);
    return backend_finish(problem->backend, err);
}

static Status fetch_imbalances(const ConstrainedNodes *own, Dynamics *dynamics, double time, double elapsed, Error *err)
{
    Backend *backend = dynamics->problem->backend;
    const ResidualTerms *terms = &own->listed.terms;
    const int64_t count = 3 * own->nodes.count;
    loads_set_time(&dynamics->loads, time);
    dynamics->assembly->evaluate(dynamics->assembly, terms->motion.displacement, elapsed, false,
                                 (void *)terms->internal);
    follower_loads_update(backend, &terms->follower_loads);
    backend_run(backend, KERNEL_find_imbalance, count, &own->listed);
    backend_copy(backend, own->imbalances, own->listed.imbalances, sizeof(Imbalance) * count, TO_HOST);
    return backend_finish(backend, err);
}

double dirichlet_acceleration(const LoadStep *load_step, int32_t index, double time, double before, double after)
{
    const Dirichlet *dirichlet = &load_step->dirichlets.items[index];
    return before == 0
               ? 0
               : dirichlet->value * load_step_rates(load_step, dirichlet->curve, time, before, after).acceleration;
}

Status constrained_nodes_find_reactions(ConstrainedNodes *constrained, Dynamics *dynamics, double forces[][3],
                                        Error *err)
{
    const LoadStep *load_step = dynamics->problem->load_step;
    const double time = schedule_time(&dynamics->schedule, dynamics->step);
    const double elapsed = schedule_step_before(&dynamics->schedule, dynamics->step);
    const double next_step = schedule_step_after(&dynamics->schedule, dynamics->step);
    if (!constrained->listed.imbalances)
        TRY(list_nodes(constrained, dynamics, err));
    TRY(fetch_imbalances(constrained, dynamics, time, elapsed, err));
    for (int32_t h = 0; h < load_step->dirichlets.count; h++)
        constrained->accelerations[h] = dirichlet_acceleration(load_step, h, time, elapsed, next_step);
    for (int64_t k = 0; k < constrained->nodes.count; k++)
        for (int i = 0; i < 3; i++) {
            const int32_t node = constrained->nodes.items[k];
            const int32_t index = load_step->dirichlet_of[node][i];
            if (index == UNCONSTRAINED)
                continue;
            const double acceleration = constrained->accelerations[index];
            const Imbalance found = constrained->imbalances[3 * k + i];
            forces[load_step->dirichlets.items[index].reaction_set][i] +=
                dirichlet_reaction(load_step, dynamics->inertias[node], acceleration,
                                   found.velocity + elapsed / 2 * acceleration, found.net_force);
        }
    return STATUS_OK;
}
