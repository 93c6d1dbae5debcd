#include "base/grouping.h"
#include "solver/model/mechanics.h"
#include "solver/reference/reference.h"

typedef struct {
    int32_t *columns;
    double (*blocks)[9];
    int32_t length;
} Row;

typedef struct {
    Pool pool;
    const Model *model;
    double stiffness, mass; /* their weights */
    int64_t size;
    Row *rows;
    double *diagonal;
} System;

static void system_release(System *system)
{
    pool_release(&system->pool);
}

/* Lists the nodes of every element at each of them, and then drops the repeats. */
static Status find_rows(System *system, Error *err)
{
    const Mesh *mesh = &system->model->mesh;
    int64_t total = 0;
    ALLOCATE(&system->pool, system->rows, mesh->node_count);
    for (int32_t e = 0; e < mesh->element_count; e++)
        for (int a = 0; a < mesh_element_size(mesh, e); a++) {
            system->rows[mesh_element_nodes(mesh, e)[a]].length += mesh_element_size(mesh, e);
            total += mesh_element_size(mesh, e);
        }
    int32_t *columns = NULL;
    ALLOCATE(&system->pool, columns, total);
    for (Row *row = system->rows; row < system->rows + mesh->node_count; row++) {
        row->columns = columns;
        columns += row->length;
        row->length = 0;
    }
    for (int32_t e = 0; e < mesh->element_count; e++)
        for (int k = 0, size = mesh_element_size(mesh, e); k < size * size; k++) {
            Row *row = &system->rows[mesh_element_nodes(mesh, e)[k / size]];
            row->columns[row->length++] = mesh_element_nodes(mesh, e)[k % size];
        }
    total = 0;
    for (Row *row = system->rows; row < system->rows + mesh->node_count; row++) {
        row->length = sort_unique(row->columns, row->length);
        total += row->length;
    }
    double(*blocks)[9] = NULL;
    ALLOCATE(&system->pool, blocks, total);
    for (Row *row = system->rows; row < system->rows + mesh->node_count; blocks += row++->length)
        row->blocks = blocks;
    return STATUS_OK;
}

static void add_element(const System *system, int32_t element)
{
    const Model *model = system->model;
    const int32_t *nodes = mesh_element_nodes(&model->mesh, element);
    const int size = mesh_element_size(&model->mesh, element);
    double x[MAX_NODES][3];
    double blocks[MAX_NODES * MAX_NODES][9];
    mesh_element_coords(&model->mesh, element, x);
    const Material material = model_material(model, model->material_of[element], model->mesh.kinds[element]);
    double masses[MAX_NODES * MAX_NODES];
    element_stiffness(&(ElementState){model->mesh.kinds[element], &material, .coords = x}, blocks);
    element_mass(model->mesh.kinds[element], x, masses);
    for (int k = 0; k < 9 * size * size; k++)
        blocks[k / 9][k % 9] = system->stiffness * blocks[k / 9][k % 9] +
                               (k % 9 % 4 == 0 ? system->mass * material.density * masses[k / 9] : 0);
    for (int a = 0; a < size; a++) {
        const Row *row = &system->rows[nodes[a]];
        for (int b = 0; b < size; b++) {
            int32_t place = 0;
            while (row->columns[place] != nodes[b])
                place++;
            for (int k = 0; k < 9; k++)
                row->blocks[place][k] += blocks[a * size + b][k];
        }
        for (int64_t i = 0; i < 3; i++)
            system->diagonal[3 * (int64_t)nodes[a] + i] += blocks[a * size + a][4 * i];
    }
}

static bool is_held(const System *system, int64_t unknown)
{
    return system->model->hold_of[unknown / 3][unknown % 3] != NOT_HELD;
}

/* Held rows give zero. */
static void multiply(const System *system, const double *x, double *y)
{
    for (int64_t i = 0; i < system->size; i++) {
        const Row *row = &system->rows[i / 3];
        double sum = 0;
        for (int32_t k = 0; k < row->length; k++)
            sum += vector_dot(row->blocks[k] + i % 3 * 3, x + 3 * (int64_t)row->columns[k]);
        y[i] = is_held(system, i) ? 0 : sum;
    }
}

static double inner_product(const System *system, const double *x, const double *y)
{
    double sum = 0;
    for (int64_t i = 0; i < system->size; i++)
        sum += x[i] * y[i];
    return sum;
}

/* Conjugate gradients, scaled by the diagonal. `r` comes as the loads. */
static Status iterate(System *system, double tolerance, double *r, double *u, Error *err)
{
    double *p = NULL;
    double *z = NULL;
    ALLOCATE(&system->pool, p, system->size);
    ALLOCATE(&system->pool, z, system->size);
    multiply(system, u, z);
    for (int64_t i = 0; i < system->size; i++)
        r[i] = is_held(system, i) ? 0 : r[i] - z[i];
    const double goal = tolerance * tolerance * inner_product(system, r, r);
    double before = INFINITY;
    for (int64_t iteration = 0; iteration < 1000 + 10 * system->size; iteration++) {
        if (inner_product(system, r, r) <= goal)
            return STATUS_OK;
        for (int64_t i = 0; i < system->size; i++)
            z[i] = r[i] / system->diagonal[i];
        const double rho = inner_product(system, r, z);
        for (int64_t i = 0; i < system->size; i++)
            p[i] = z[i] + rho / before * p[i];
        before = rho;
        multiply(system, p, z);
        const double alpha = rho / inner_product(system, p, z);
        for (int64_t i = 0; i < system->size; i++) {
            u[i] += alpha * p[i];
            r[i] -= alpha * z[i];
        }
    }
    return FAIL(err, STATUS_FAILED, "the reference solution did not converge");
}

Status reference_solve(const Model *model, double stiffness, double mass, double tolerance, double loads[][3],
                       double displacement[][3], Error *err)
{
    SCOPED(system_release)
    System system = {.model = model, .stiffness = stiffness, .mass = mass, .size = 3 * (int64_t)model->mesh.node_count};
    ALLOCATE(&system.pool, system.diagonal, system.size);
    TRY(find_rows(&system, err));
    for (int32_t e = 0; e < model->mesh.element_count; e++)
        add_element(&system, e);
    return iterate(&system, tolerance, (double *)loads, (double *)displacement, err);
}

Status reference_equilibrium(const Model *model, double tolerance, double displacement[][3], Error *err)
{
    SCRATCH(scratch);
    double *masses = NULL;
    double(*loads)[3] = NULL;
    ALLOCATE(&scratch, masses, model->mesh.node_count);
    ALLOCATE(&scratch, loads, model->mesh.node_count);
    reference_add_masses(model, false, masses);
    reference_loads(model, masses, 0, NULL, loads);
    model_held_displacements(model, 0, displacement);
    return reference_solve(model, 1, 0, tolerance, loads, displacement, err);
}
