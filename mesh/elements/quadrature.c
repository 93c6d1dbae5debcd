#include "mesh/elements/quadrature.h"

void quadrature_add(Quadrature *rule, double x, double y, double z, double weight)
{
    double *position = rule->position[rule->count];
    position[0] = x;
    position[1] = y;
    position[2] = z;
    rule->weight[rule->count++] = weight;
}

void quadrature_gauss(Quadrature *rule, int dimensions, int order)
{
    const double positions[2][3] = {{-sqrt(1.0 / 3), sqrt(1.0 / 3)}, {-sqrt(0.6), 0, sqrt(0.6)}};
    const double weights[2][3] = {{1, 1}, {5.0 / 9, 8.0 / 9, 5.0 / 9}};
    const double *x = positions[order - 2];
    const double *w = weights[order - 2];
    const bool flat = dimensions >= 2;
    const bool solid = dimensions == 3;
    for (int k = 0; k < (solid ? order : 1); k++)
        for (int j = 0; j < (flat ? order : 1); j++)
            for (int i = 0; i < order; i++)
                quadrature_add(rule, x[i], flat ? x[j] : 0, solid ? x[k] : 0,
                               w[i] * (flat ? w[j] : 1) * (solid ? w[k] : 1));
}

void quadrature_triangle(Quadrature *rule, bool curved)
{
    quadrature_add(rule, 1.0 / 3, 1.0 / 3, 0, curved ? 9.0 / 80 : 0.5);
    for (int sign = -1; curved && sign <= 1; sign += 2) {
        const double a = (6 + sign * sqrt(15)) / 21;
        const double weight = (155 + sign * sqrt(15)) / 2400;
        quadrature_add(rule, a, a, 0, weight);
        quadrature_add(rule, 1 - 2 * a, a, 0, weight);
        quadrature_add(rule, a, 1 - 2 * a, 0, weight);
    }
}
