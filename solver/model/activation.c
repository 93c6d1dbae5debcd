#include "solver/model/activation.h"

#include "solver/model/grading.h"
#include "solver/model/subdomain.h"

bool model_has_active_material(const Model *model)
{
    FOR_EACH (const Material, material, model->materials)
        if (material->behaviour.active)
            return true;
    return false;
}

double load_step_activation(const LoadStep *load_step, int32_t curve, double time)
{
    if (curve != CONSTANT_CURVE)
        return load_step_factor(load_step, curve, time);
    return load_step->index ? 1 : fmin(load_step_factor(load_step, curve, time), 1);
}

void material_activate(Material *material, const LoadStep *load_step, double time)
{
    double *parameters = material->parameters;
    if (material->behaviour.active)
        parameters[PARAMETER_ACTIVE_STRESS] *=
            load_step ? load_step_activation(load_step, (int32_t)parameters[PARAMETER_ACTIVE_CURVE], time) : 0;
}

static double find_peak(const Curve *curve)
{
    double peak = 0;
    for (int32_t k = 0; k < curve_sample_count(curve); k++)
        peak = fmax(peak, fabs(curve_sample(curve, k).factor));
    return peak;
}

/* A stress T shortens a free fibre by about T / (3 shear), and its Green strain cannot fall below -1/2. */
Status load_step_find_contraction(const LoadStep *load_step, Contraction *contraction, Error *err)
{
    static const double share_of_shortening = 1e-3;
    const Model *model = load_step->model;
    *contraction = (Contraction){0};
    if (!model_has_active_material(model))
        return STATUS_OK;
    const Bounds bounds = model_bounds(model);
    SCRATCH(scratch);
    double *peaks = NULL;
    ALLOCATE(&scratch, peaks, load_step->curves.count);
    for (int64_t c = 0; c < load_step->curves.count; c++)
        peaks[c] = c == CONSTANT_CURVE ? 1 : find_peak(&load_step->curves.items[c]);
    for (int32_t e = 0; e < model->mesh.element_count; e++) {
        const Material *material = &model->materials.items[model->material_of[e]];
        if (!material->behaviour.active || !model_owns_element(model, e))
            continue;
        const double stress = fabs(material_value_at(material, e, PARAMETER_ACTIVE_STRESS)) *
                              peaks[(int32_t)material_value_at(material, e, PARAMETER_ACTIVE_CURVE)];
        const double strain = stress / (3 * material_value_at(material, e, PARAMETER_SHEAR) + 2 * stress);
        contraction->work += stress * strain * mesh_element_volume(&model->mesh, e);
        contraction->least_reach = fmax(contraction->least_reach, share_of_shortening * strain * bounds_size(&bounds));
    }
    return STATUS_OK;
}
