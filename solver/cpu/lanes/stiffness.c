/* Adds the matrices of one block of elements, by each of the CPU's strategies. */
#include "solver/cpu/lanes/lanes.h"

enum { CHUNK = 4 };
_Static_assert(MAX_NODES % CHUNK == 0, "rows are computed in whole chunks");

typedef struct {
    int node_count, point_count;
    const int32_t *nodes;
    real parameters[PARAMETER_BULK + 1];
    real gradients[MAX_POINTS][3][MAX_NODES]; /* as point_metric scales them */
} Element;

static void load_element(const CpuStiffness *work, const ElementBlock *block, int32_t index, Element *element)
{
    const PointTable *table = &element_table(block->kind)->points[INTEGRATION_FULL];
    const double(*coords)[3] = work->request.layout->coords;
    const int32_t *nodes = block->nodes + (int64_t)index * block->node_count;
    const Material *material = &work->request.model->materials.items[block->materials[index]];
    element->node_count = block->node_count;
    element->point_count = table->rule.count;
    element->nodes = nodes;
    for (int k = 0; k < COUNT_OF(element->parameters); k++)
        element->parameters[k] = (real)material->parameters[k];
    real relative[MAX_NODES][3];
    for (int a = 0; a < block->node_count; a++)
        for (int i = 0; i < 3; i++)
            relative[a][i] = (real)(coords[nodes[a]][i] - coords[nodes[0]][i]);

    for (int q = 0; q < table->rule.count; q++) {
        real dx[9] = {0};
        real metric[9];
        for (int a = 0; a < block->node_count; a++) {
            UNROLL
            for (int k = 0; k < 9; k++)
                dx[k] += (real)table->gradient[q][a][k / 3] * relative[a][k % 3];
        }
        point_metric(dx, (real)table->rule.weight[q], metric);
        for (int a = 0; a < DIVIDE_UP(block->node_count, CHUNK) * CHUNK; a++) {
            const double *slope = table->gradient[q][a];
            const real natural[3] = {(real)slope[0], (real)slope[1], (real)slope[2]};
            real spatial[3];
            point_transform(metric, natural, spatial);
            for (int i = 0; i < 3; i++)
                element->gradients[q][i][a] = spatial[i];
        }
    }
}

static void compute_row(const Element *element, int a, real row[][9])
{
    for (int first = 0; first < element->node_count; first += CHUNK) {
        real sums[9][CHUNK] = {{0}};
        for (int q = 0; q < element->point_count; q++) {
            UNROLL
            for (int k = 0; k < 9; k++) {
#pragma omp simd
                for (int b = 0; b < CHUNK; b++)
                    sums[k][b] += element->gradients[q][k / 3][a] * element->gradients[q][k % 3][first + b];
            }
        }
        for (int b = 0; b < MIN(CHUNK, element->node_count - first); b++) {
            real overlap[9];
            UNROLL
            for (int k = 0; k < 9; k++)
                overlap[k] = sums[k][b];
            linear_elastic_block(element->parameters, overlap, row[first + b]);
        }
    }
}

PORTABLE void add_row(const BlockMatrix *matrix, const int32_t *nodes, int count, int a, const real row[][9],
                      bool atomically)
{
    for (int b = 0; b < count; b++) {
        double *block = matrix_block(matrix, matrix_find(matrix, nodes[a], nodes[b]));
        UNROLL
        for (int k = 0; k < 9; k++) {
            if (atomically) {
#pragma omp atomic
                block[block_place_of(k)] += (double)row[b][k];
            } else {
                block[block_place_of(k)] += (double)row[b][k];
            }
        }
    }
}

PORTABLE void add_element(const CpuStiffness *work, const ElementBlock *block, int32_t index, bool atomically)
{
    Element element;
    load_element(work, block, index, &element);
    for (int a = 0; a < element.node_count; a++) {
        real row[MAX_NODES][9];
        compute_row(&element, a, row);
        add_row(&work->request.matrix, element.nodes, element.node_count, a, row, atomically);
    }
}

static real (*stored_row(const CpuStiffness *work, const ElementBlock *block, int32_t corner))[9]
{
    return (real(*)[9])work->store + (int64_t)corner * block->node_count;
}

static void store_elements(const CpuStiffness *work, const ElementBlock *block)
{
#pragma omp for
    for (int32_t e = 0; e < block->count; e++) {
        Element element;
        load_element(work, block, e, &element);
        for (int a = 0; a < element.node_count; a++)
            compute_row(&element, a, stored_row(work, block, e * block->node_count + a));
    }
}

/* A thread takes a whole patch, whose rows then stay in its cache. */
static void add_by_patches(const CpuStiffness *work, const ElementBlock *block)
{
    const Layout *layout = work->request.layout;
    int32_t first = 0;
    FOR_EACH (const Group, group, layout->groups) {
        if (group->kind != block->kind)
            continue;
        for (int32_t color = 0; color < group->colors.count; color++) {
#pragma omp for schedule(dynamic)
            for (int32_t k = group->colors.start[color]; k < group->colors.start[color + 1]; k++) {
                const Patch *patch = &layout->patches[group->first_patch + group->colors.items[k]];
                for (int32_t e = 0; e < patch->element_count; e++)
                    add_element(work, block, first + patch->first_element - group->first_element + e, false);
            }
        }
        first += group->element_count;
    }
}

/* Each thread owns rows, and fetches or computes what every element gives them. */
static void add_by_rows(const CpuStiffness *work, const ElementBlock *block)
{
#pragma omp for schedule(dynamic, 256)
    for (int32_t node = 0; node < block->corners.count; node++)
        for (int32_t k = block->corners.start[node]; k < block->corners.start[node + 1]; k++) {
            const int32_t corner = block->corners.items[k];
            const int a = corner % block->node_count;
            real row[MAX_NODES][9];
            if (!work->store) {
                Element element;
                load_element(work, block, corner / block->node_count, &element);
                compute_row(&element, a, row);
            }
            add_row(&work->request.matrix, block->nodes + corner - a, block->node_count, a,
                    work->store ? stored_row(work, block, corner) : row, false);
        }
}

void JOIN(add_stiffness_, VARIANT)(const CpuStiffness *work, int block)
{
    const ElementBlock *elements = &work->request.plan->blocks.items[block];
    if (work->request.settings.strategy == STRATEGY_ATOMIC) {
#pragma omp for
        for (int32_t e = 0; e < elements->count; e++)
            add_element(work, elements, e, true);
    } else if (work->request.settings.strategy == STRATEGY_COLOR) {
        add_by_patches(work, elements);
    } else {
        if (work->store)
            store_elements(work, elements);
        add_by_rows(work, elements);
    }
}
