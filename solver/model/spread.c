#include "solver/model/spread.h"

#include "mesh/elements/quadrature.h"
#include "solver/model/mechanics.h"

/* The length or volume that falls to each node, and the nodes that have been given some, with repeats. */
typedef struct {
    Pool pool;
    double *of_node;
    IndexList nodes;
} Amounts;

static void amounts_release(Amounts *amounts)
{
    pool_release(&amounts->pool);
}

static Status add_amount(Amounts *amounts, int32_t node, double amount, Error *err)
{
    if (amounts->of_node[node] == 0)
        APPEND(&amounts->pool, amounts->nodes, node);
    amounts->of_node[node] += amount;
    return STATUS_OK;
}

/* The integral of each shape function along a straight or a quadratic edge. */
static Status add_edge_lengths(const Mesh *mesh, const Edge *edge, Amounts *amounts, Error *err)
{
    const int32_t nodes[3] = {edge->ends[0], edge->ends[1], edge->middle};
    const int count = edge->middle < 0 ? 2 : 3;
    Quadrature rule = {0};
    quadrature_gauss(&rule, 1, 3);
    for (int q = 0; q < rule.count; q++) {
        const double x = rule.position[q][0];
        const double bulge = count == 3 ? 1 - x * x : 0;
        const double bend = count == 3 ? -2 * x : 0;
        const double values[3] = {(1 - x - bulge) / 2, (1 + x - bulge) / 2, bulge};
        const double slopes[3] = {(-1 - bend) / 2, (1 - bend) / 2, bend};
        double tangent[3] = {0};
        for (int k = 0; k < 3 * count; k++)
            tangent[k % 3] += slopes[k / 3] * mesh->coords[nodes[k / 3]][k % 3];
        for (int a = 0; a < count; a++)
            TRY(add_amount(amounts, nodes[a], rule.weight[q] * values[a] * sqrt(vector_dot(tangent, tangent)), err));
    }
    return STATUS_OK;
}

static Status add_lengths(const Mesh *mesh, const MeshSet *set, Amounts *amounts, Error *err)
{
    SCRATCH(scratch);
    EdgeList edges = {0};
    TRY(set_edges(mesh, set, &scratch, &edges, err));
    FOR_EACH (const Edge, edge, edges)
        TRY(add_edge_lengths(mesh, edge, amounts, err));
    return edges.count
               ? STATUS_OK
               : FAIL(err, STATUS_BAD_INPUT, "the set '%s' has no edges to spread the force along", set_name(set));
}

static Status add_volumes(const Mesh *mesh, const MeshSet *set, Amounts *amounts, Error *err)
{
    SCRATCH(scratch);
    IndexList elements = {0};
    TRY(set_elements(mesh, set, &scratch, &elements, err));
    FOR_EACH (const int32_t, element, elements) {
        double coords[MAX_NODES][3];
        double shares[MAX_NODES];
        mesh_element_coords(mesh, *element, coords);
        element_volume_shares(mesh->kinds[*element], coords, false, shares);
        for (int a = 0; a < mesh_element_size(mesh, *element); a++)
            TRY(add_amount(amounts, mesh_element_nodes(mesh, *element)[a], shares[a], err));
    }
    return elements.count ? STATUS_OK
                          : FAIL(err, STATUS_BAD_INPUT, "the set '%s' holds no whole element to spread the force over",
                                 set_name(set));
}

Status spread_force(Model *model, const MeshSet *set, Load *load, Error *err)
{
    const Mesh *mesh = &model->mesh;
    SCOPED(amounts_release) Amounts amounts = {0};
    double total = 0;
    ALLOCATE(&amounts.pool, amounts.of_node, mesh->node_count);
    TRY((load->spread == SPREAD_LENGTH ? add_lengths : add_volumes)(mesh, set, &amounts, err));
    amounts.nodes.count = sort_unique(amounts.nodes.items, (int32_t)amounts.nodes.count);
    FOR_EACH (const int32_t, node, amounts.nodes) {
        total += amounts.of_node[*node];
        APPEND(&model->pool, load->nodes, *node);
    }
    ALLOCATE(&model->pool, load->shares, load->nodes.count);
    for (int64_t k = 0; k < load->nodes.count; k++)
        load->shares[k] = amounts.of_node[load->nodes.items[k]] / total;
    return STATUS_OK;
}
