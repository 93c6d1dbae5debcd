#include "solver/model/material.h"

#include "base/dense.h"

#define LAW_NAME(name, enumerator, finite_strain) #name,
const char *const law_names[LAW_COUNT] = {EACH_LAW(LAW_NAME)};

const char *const formulation_names[FORMULATION_COUNT] = {
    [FORMULATION_STANDARD] = "standard",
    [FORMULATION_MIXED] = "mixed",
    [FORMULATION_REDUCED] = "reduced",
};

void material_set_young(Material *material, double young, double poisson)
{
    material->parameters[PARAMETER_SHEAR] = young / (2 * (1 + poisson));
    material->parameters[PARAMETER_BULK] = young / (3 * (1 - 2 * poisson));
}

/* Each row is one axis. */
static Status find_axes(const Orthotropy *given, double axes[9], Error *err)
{
    vector_cross(given->axes[0], given->axes[1], axes + 6);
    vector_cross(axes + 6, given->axes[0], axes + 3);
    vector_cross(axes + 3, axes + 6, axes);
    const double square = vector_dot(given->axes[0], given->axes[0]) * vector_dot(given->axes[1], given->axes[1]);
    if (!(vector_dot(axes + 6, axes + 6) > 1e-12 * square))
        return FAIL(err, STATUS_BAD_INPUT, "the two axes of an orthotropic material must not be zero or parallel");
    for (int k = 0; k < 9; k += 3)
        vector_normalize(axes + k);
    return STATUS_OK;
}

/* Along the material's own axes. */
static Status find_own_stiffness(const Orthotropy *given, Tangent own, Error *err)
{
    static const int pairs[3][2] = {{0, 1}, {0, 2}, {1, 2}};
    double compliance[9] = {1 / given->moduli[0], 0, 0, 0, 1 / given->moduli[1], 0, 0, 0, 1 / given->moduli[2]};
    for (int p = 0; p < 3; p++) {
        const int forward = 3 * pairs[p][0] + pairs[p][1];
        const int backward = 3 * pairs[p][1] + pairs[p][0];
        compliance[backward] = -given->poissons[p] / given->moduli[pairs[p][0]];
        own[forward][forward] = own[forward][backward] = own[backward][forward] = own[backward][backward] =
            given->shears[p];
    }
    if (dense_factor(compliance, 3, 0) >= 0)
        return FAIL(err, STATUS_BAD_INPUT,
                    "these Poisson's ratios are too large for these moduli: some strain would release energy");
    for (int64_t i = 0; i < 3; i++) {
        double column[3] = {i == 0, i == 1, i == 2};
        dense_solve(compliance, 3, 3, column);
        for (int64_t j = 0; j < 3; j++)
            own[4 * i][4 * j] = column[j];
    }
    return STATUS_OK;
}

Status material_set_orthotropy(Material *material, const Orthotropy *given, Error *err)
{
    double axes[9];
    Tangent own = {{0}};
    TRY(find_axes(given, axes, err));
    TRY(find_own_stiffness(given, own, err));
    double *parameters = material->parameters;
    parameters[PARAMETER_SHEAR] = parameters[PARAMETER_BULK] = 0;
    for (int k = 0; k < 81; k++) {
        const int r = k / 9;
        const int c = k % 9;
        double sum = 0;
        for (int m = 0; m < 81; m++)
            sum += own[m / 9][m % 9] * axes[m / 27 * 3 + r / 3] * axes[m / 9 % 3 * 3 + r % 3] *
                   axes[m / 3 % 3 * 3 + c / 3] * axes[m % 3 * 3 + c % 3];
        parameters[PARAMETER_OWN + triangle_place(symmetric_place(r), symmetric_place(c))] = sum;
        /* The means over all orientations. */
        parameters[PARAMETER_BULK] += r % 4 == 0 && c % 4 == 0 ? sum / 9 : 0;
        parameters[PARAMETER_SHEAR] += (r == c ? sum / 10 : 0) - (r % 4 == 0 && c % 4 == 0 ? sum / 30 : 0);
    }
    return STATUS_OK;
}

int material_history_size(const Material *material)
{
    if (material->behaviour.viscous)
        return relaxation_history_size((int)material->parameters[PARAMETER_PRONY]);
    return has_history(material->behaviour) ? PLASTIC_HISTORY_SIZE : 0;
}

Material material_in_use(const Material *given, bool linearized)
{
    Material material = *given;
    Behaviour *behaviour = &material.behaviour;
    if (linearized && behaviour->law != LAW_ORTHOTROPIC)
        *behaviour = (Behaviour){LAW_LINEAR_ELASTIC, behaviour->formulation, false};
    if (behaviour->viscous || behaviour->formulation == FORMULATION_MIXED) {
        material.parameters[PARAMETER_BULK_APART] = material.parameters[PARAMETER_BULK];
        material.parameters[PARAMETER_BULK] = 0;
    }
    return material;
}
