#include "solver/model/mechanics.h"

#include "solver/physics/solid.h"

#include <string.h>

PORTABLE void open_solid(const ElementState *state, int node_count, Solid *solid)
{
    static double new_body[MAX_POINTS * 6 * (1 + MOST_PRONY_TERMS)]; /* never written */
    solid->behaviour = state->material->behaviour;
    solid->parameters = state->material->parameters;
    solid->table = &element_table(state->kind)->stress;
    solid->node_count = node_count;
    solid->past = state->past.values ? state->past : (Past){new_body, state->past.duration, false};
    solid->history_size = material_history_size(state->material);
    for (int a = 0; a < node_count; a++)
        for (int i = 0; i < 3; i++) {
            solid->x[a][i] = state->coords[a][i] - state->coords[0][i];
            solid->u[a][i] = state->displacement ? state->displacement[a][i] - state->displacement[0][i] : 0;
        }
}

bool element_forces(const ElementState *state, double forces[][3])
{
    Solid solid;
    open_solid(state, element_type(state->kind)->node_count, &solid);
    return solid_forces(&solid, forces);
}

/* P F^T / J at finite strain; at small strain P itself. Hourglass control is no part of it. A mixed element's
 * pressure is the same at all its points. */
static bool cauchy_stress(const Solid *solid, const Mean *mean, const double h[9], Past past,
                          double stress[STRESS_COMPONENTS])
{
    static const int entries[STRESS_COMPONENTS] = {0, 4, 8, 1, 5, 2};
    double piola[9];
    double pushed[9] = {0};
    const double volume_ratio = formulated_stress(solid->behaviour, solid->parameters, mean, h, past, 1, piola);
    if (law_is_finite_strain(solid->behaviour.law))
        tensor_times_transpose(piola, h, pushed);
    for (int k = 0; k < STRESS_COMPONENTS; k++)
        stress[k] = (piola[entries[k]] + pushed[entries[k]]) / volume_ratio;
    return volume_ratio > 0;
}

static double plastic_strain_at(const Solid *solid, const double h[9], Past past)
{
    if (solid->behaviour.law != LAW_J2_PLASTICITY)
        return 0;
    return past.values[EQUIVALENT_STRAIN] + flow_of(solid->parameters, h, past.values).strain;
}

PORTABLE Energies find_stresses(const ElementState *state, int node_count, double stresses[][STRESS_COMPONENTS],
                                double plastic_strains[])
{
    Solid solid;
    open_solid(state, node_count, &solid);
    const ElementTable *table = element_table(state->kind);
    const double *parameters = solid.parameters;
    const bool reduced = solid.behaviour.formulation == FORMULATION_REDUCED;
    const Mean mean = solid.behaviour.formulation == FORMULATION_STANDARD ? (Mean){0} : solid_mean(&solid);
    Energies energies = {.strain = parameters[PARAMETER_BULK_APART] / 2 * mean.dilation * mean.dilation * mean.volume};
    memset(stresses, 0, (size_t)node_count * sizeof *stresses);
    memset(plastic_strains, 0, (size_t)node_count * sizeof *plastic_strains);
    for (int q = 0; q < table->stress.rule.count; q++) {
        const SolidPoint point = solid_point(&solid, q);
        const double *h = reduced ? mean.h : point.h;
        const Past past = solid_past(&solid, reduced ? 0 : q);
        const double plastic = plastic_strain_at(&solid, h, past);
        double stress[STRESS_COMPONENTS];
        const bool sound = cauchy_stress(&solid, &mean, h, past, stress);
        energies.strain += sound ? point.volume * material_energy(solid.behaviour, parameters, h, past) : NAN;
        energies.plastic +=
            point.volume * plastic * (parameters[PARAMETER_YIELD] + parameters[PARAMETER_HARDENING] * plastic / 2);
        for (int k = 0; k < 9 && reduced; k++)
            energies.hourglass +=
                point.volume * hourglass_modulus(parameters) / 2 * (point.h[k] - h[k]) * (point.h[k] - h[k]);
        for (int a = 0; a < node_count; a++) {
            plastic_strains[a] += table->extrapolation[a][q] * plastic;
            for (int k = 0; k < STRESS_COMPONENTS; k++)
                stresses[a][k] += table->extrapolation[a][q] * stress[k];
        }
    }
    return energies;
}

/* The largest meshes are of tet4 and hex8, whose loops are worth unrolling. */
Energies element_stresses(const ElementState *state, double stresses[][STRESS_COMPONENTS], double plastic_strains[])
{
    const int count = element_type(state->kind)->node_count;
    return count == 4   ? find_stresses(state, 4, stresses, plastic_strains)
           : count == 8 ? find_stresses(state, 8, stresses, plastic_strains)
                        : find_stresses(state, count, stresses, plastic_strains);
}

void element_stiffness(const ElementState *state, double blocks[][9])
{
    Solid solid;
    double tangents[MOST_TANGENT_VALUES];
    open_solid(state, element_type(state->kind)->node_count, &solid);
    solid_tangents(&solid, tangents);
    for (int a = 0; a < solid.node_count; a++)
        solid_row(solid.table, solid.node_count, solid.behaviour.formulation != FORMULATION_STANDARD, tangents, a, 0, 1,
                  blocks + (int64_t)a * solid.node_count);
}

void element_mass(ElementKind kind, const double coords[][3], double masses[])
{
    const PointTable *table = &element_table(kind)->mass;
    const int count = element_type(kind)->node_count;
    memset(masses, 0, sizeof *masses * count * count);
    for (int q = 0; q < table->rule.count; q++) {
        const double volume = element_point_volume(count, table, q, coords);
        for (int k = 0; k < count * count; k++)
            masses[k] += volume * table->value[q][k / count] * table->value[q][k % count];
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

/* From the invariants. Two that are nearly equal keep half their digits. */
void principal_stresses(const double stress[STRESS_COMPONENTS], double principal[3])
{
    const double mean = (stress[0] + stress[1] + stress[2]) / 3;
    const double radius = von_mises(stress) / 3;
    const double scale = radius > 0 ? 1 / radius : 0;
    const double rows[3][3] = {{scale * (stress[0] - mean), scale * stress[3], scale * stress[5]},
                               {scale * stress[3], scale * (stress[1] - mean), scale * stress[4]},
                               {scale * stress[5], scale * stress[4], scale * (stress[2] - mean)}};
    const double cosine = cos(acos(fmax(-1, fmin(1, triple_product(rows[0], rows[1], rows[2]) / 2))) / 3);
    const double across = sqrt(3 * (1 - cosine * cosine));
    principal[0] = mean + 2 * radius * cosine;
    principal[1] = fmin(principal[0], mean - radius * (cosine - across));
    principal[2] = mean - radius * (cosine + across);
}
