#include "solver/model/mechanics.h"

#include "solver/physics/point.h"

#include <string.h>

/* Position and displacement relative to the first node, so that distance from the origin costs no digits. */
typedef struct {
    int count;
    const PointTable *table;
    double x[MAX_NODES][3], u[MAX_NODES][3];
} Relative;

static void relate(ElementKind kind, const double coords[][3], const double displacement[][3], Relative *element)
{
    element->count = element_type(kind)->node_count;
    element->table = &element_table(kind)->stress;
    for (int a = 0; a < element->count; a++)
        for (int i = 0; i < 3; i++) {
            element->x[a][i] = coords[a][i] - coords[0][i];
            element->u[a][i] = displacement[a][i] - displacement[0][i];
        }
}

static void differentiate(const Relative *element, int q, double dx[9], double du[9])
{
    element_derivatives(element->count, element->table->gradient[q], element->x, dx);
    element_derivatives(element->count, element->table->gradient[q], element->u, du);
}

bool element_forces(ElementKind kind, const Material *material, const double coords[][3],
                    const double displacement[][3], double forces[][3])
{
    Relative element;
    relate(kind, coords, displacement, &element);
    const PointTable *table = element.table;
    bool sound = true;
    memset(forces, 0, (size_t)element.count * sizeof *forces);
    for (int q = 0; q < table->rule.count; q++) {
        double dx[9];
        double du[9];
        double flux[9];
        differentiate(&element, q, dx, du);
        sound &= point_flux(material->law, material->parameters, dx, du, table->rule.weight[q], flux);
        for (int a = 0; a < element.count; a++) {
            double force[3];
            point_transform(flux, table->gradient[q][a], force);
            for (int i = 0; i < 3; i++)
                forces[a][i] += force[i];
        }
    }
    return sound;
}

/* P F^T / J at finite strain; at small strain P itself. */
static void cauchy_stress(const Material *material, const double h[9], double stress[STRESS_COMPONENTS])
{
    static const int entries[STRESS_COMPONENTS] = {0, 4, 8, 1, 5, 2};
    double piola[9];
    double pushed[9] = {0};
    const double volume_ratio = law_stress(material->law, material->parameters, h, 1, piola);
    if (law_is_finite_strain(material->law))
        tensor_times_transpose(piola, h, pushed);
    for (int k = 0; k < STRESS_COMPONENTS; k++)
        stress[k] = (piola[entries[k]] + pushed[entries[k]]) / volume_ratio;
}

double element_stresses(ElementKind kind, const Material *material, const double coords[][3],
                        const double displacement[][3], double stresses[][STRESS_COMPONENTS])
{
    Relative element;
    relate(kind, coords, displacement, &element);
    const ElementTable *table = element_table(kind);
    double energy = 0;
    memset(stresses, 0, (size_t)element.count * sizeof *stresses);
    for (int q = 0; q < table->stress.rule.count; q++) {
        double dx[9];
        double du[9];
        double cofactor[9];
        double h[9];
        double stress[STRESS_COMPONENTS];
        differentiate(&element, q, dx, du);
        const double volume = table->stress.rule.weight[q] * point_gradient(dx, du, cofactor, h);
        energy += volume * law_energy(material->law, material->parameters, h);
        cauchy_stress(material, h, stress);
        for (int a = 0; a < element.count; a++)
            for (int k = 0; k < STRESS_COMPONENTS; k++)
                stresses[a][k] += table->extrapolation[a][q] * stress[k];
    }
    return energy;
}

void element_stiffness(ElementKind kind, const Material *material, const double coords[][3], double blocks[][9])
{
    Relative element;
    relate(kind, coords, coords, &element);
    const PointTable *table = element.table;
    double gradients[MAX_POINTS][MAX_NODES][3];
    for (int q = 0; q < table->rule.count; q++) {
        double dx[9];
        double metric[9];
        element_derivatives(element.count, table->gradient[q], element.x, dx);
        point_metric(dx, table->rule.weight[q], metric);
        for (int a = 0; a < element.count; a++)
            point_transform(metric, table->gradient[q][a], gradients[q][a]);
    }
    for (int a = 0; a < element.count; a++)
        for (int b = 0; b < element.count; b++) {
            double overlap[9] = {0};
            for (int q = 0; q < table->rule.count; q++)
                for (int k = 0; k < 9; k++)
                    overlap[k] += gradients[q][a][k / 3] * gradients[q][b][k % 3];
            linear_elastic_block(material->parameters, overlap, blocks[a * element.count + b]);
        }
}

/* Quadratic elements are lumped in proportion to the diagonal of the consistent mass (Hinton, Rock and
 * Zienkiewicz). */
void element_volume_shares(ElementKind kind, const double coords[][3], bool lumped, double shares[])
{
    const ElementType *type = element_type(kind);
    const PointTable *table = &element_table(kind)->volume;
    const bool by_diagonal = lumped && kind != type->shape->linear;
    double volume = 0;
    double sum = 0;
    memset(shares, 0, (size_t)type->node_count * sizeof *shares);
    for (int q = 0; q < table->rule.count; q++) {
        const double part = element_point_volume(type->node_count, table, q, coords);
        volume += part;
        for (int a = 0; a < type->node_count; a++) {
            const double share = part * table->value[q][a] * (by_diagonal ? table->value[q][a] : 1);
            shares[a] += share;
            sum += share;
        }
    }
    for (int a = 0; a < type->node_count && by_diagonal; a++)
        shares[a] *= volume / sum;
}

double von_mises(const double stress[STRESS_COMPONENTS])
{
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        const double difference = stress[i] - stress[(i + 1) % 3];
        sum += difference * difference / 2 + 3 * stress[3 + i] * stress[3 + i];
    }
    return sqrt(sum);
}
