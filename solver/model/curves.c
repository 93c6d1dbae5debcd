#include "base/text.h"
#include "solver/model/model.h"

#include <string.h>

Status model_find_curve(const Model *model, const char *name, int32_t *curve, Error *err)
{
    Suggestion suggestion = {.typed = name};
    for (*curve = CONSTANT_CURVE + 1; *curve < model->curves.count; ++*curve) {
        if (text_same_name(name, model->curves.items[*curve].name))
            return STATUS_OK;
        suggestion_offer(&suggestion, model->curves.items[*curve].name);
    }
    error_format(err, "unknown curve '%s'", name);
    suggestion_explain(&suggestion, err);
    return STATUS_BAD_INPUT;
}

Status model_add_curve(Model *model, const char *name, const double points[][2], int32_t count, Error *err)
{
    int32_t existing = 0;
    if (model_find_curve(model, name, &existing, err) == STATUS_OK)
        return FAIL(err, STATUS_BAD_INPUT, "there are two curves named '%s'", name);
    if (count < 1)
        return FAIL(err, STATUS_BAD_INPUT, "the curve '%s' has no points", name);
    for (int32_t k = 1; k < count; k++)
        if (points[k][0] <= points[k - 1][0])
            return FAIL(err, STATUS_BAD_INPUT, "the times of the curve '%s' must rise, but %g follows %g", name,
                        points[k][0], points[k - 1][0]);
    Curve curve = {.name = pool_copy_text(&model->pool, name, strlen(name), err), .count = count};
    if (!curve.name)
        return STATUS_MACHINE;
    ALLOCATE(&model->pool, curve.points, count);
    memcpy(curve.points, points, (size_t)count * sizeof *points);
    APPEND(&model->pool, model->curves, curve);
    return STATUS_OK;
}

double model_factor(const Model *model, int32_t curve, double time)
{
    if (curve == CONSTANT_CURVE || analysis_is_linear(model->analysis.type))
        return model->analysis.type == ANALYSIS_NONLINEAR_STATIC ? time : 1;
    const double(*points)[2] = model->curves.items[curve].points;
    int32_t low = 0;
    int32_t high = model->curves.items[curve].count - 1;
    if (time <= points[low][0])
        return points[low][1];
    if (time >= points[high][0])
        return points[high][1];
    while (high - low > 1) {
        const int32_t middle = (low + high) / 2;
        *(points[middle][0] <= time ? &low : &high) = middle;
    }
    const double share = (time - points[low][0]) / (points[high][0] - points[low][0]);
    return points[low][1] + share * (points[high][1] - points[low][1]);
}
