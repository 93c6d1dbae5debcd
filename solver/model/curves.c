#include "base/text.h"
#include "solver/model/formula_curves.h"
#include "solver/model/temperatures.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

Status model_find_curve(const Model *model, const char *name, int32_t *curve, Error *err)
{
    *curve = names_find(&model->curve_numbers, name);
    if (*curve != NO_NAME)
        return STATUS_OK;
    *curve = CONSTANT_CURVE;
    Suggestion suggestion = {.typed = name};
    for (int64_t c = CONSTANT_CURVE + 1; c < model->curves.count; c++)
        if (*model->curves.items[c].name)
            suggestion_offer(&suggestion, model->curves.items[c].name);
    error_format(err, "unknown curve '%s'", name);
    suggestion_explain(&suggestion, err);
    return STATUS_BAD_INPUT;
}

Status model_add_curve(Model *model, const char *name, const double points[][2], int32_t count, bool in_total_time,
                       Error *err)
{
    if (names_find(&model->curve_numbers, name) != NO_NAME)
        return FAIL(err, STATUS_BAD_INPUT, "there are two curves named '%s'", name);
    if (count < 1)
        return FAIL(err, STATUS_BAD_INPUT, "the curve '%s' has no points", name);
    for (int32_t k = 1; k < count; k++)
        if (points[k][0] <= points[k - 1][0])
            return FAIL(err, STATUS_BAD_INPUT, "the times of the curve '%s' must rise, but %g follows %g", name,
                        points[k][0], points[k - 1][0]);
    Curve curve = {
        .name = pool_copy_text(&model->pool, name, strlen(name), err), .count = count, .in_total_time = in_total_time};
    if (!curve.name)
        return STATUS_MACHINE;
    ALLOCATE(&model->pool, curve.points, count);
    memcpy(curve.points, points, (size_t)count * sizeof *points);
    APPEND(&model->pool, model->curves, curve);
    return names_add(&model->curve_numbers, name, (int32_t)model->curves.count - 1, err);
}

double curve_factor(const Curve *curve, double time)
{
    if (!curve->count)
        return formula_curve_factor(curve, time);
    const double(*points)[2] = curve->points;
    int32_t low = 0;
    int32_t high = curve->count - 1;
    if (time <= points[low][0])
        return points[low][1];
    if (time >= points[high][0])
        return points[high][1];
    while (high - low > 1) {
        const int32_t middle = (low + high) / 2;
        if (points[middle][0] <= time)
            low = middle;
        else
            high = middle;
    }
    const double share = (time - points[low][0]) / (points[high][0] - points[low][0]);
    return points[low][1] + share * (points[high][1] - points[low][1]);
}

int32_t curve_sample_count(const Curve *curve)
{
    return curve->count ? curve->count : curve->course.samples;
}

CurveSample curve_sample(const Curve *curve, int32_t index)
{
    if (curve->count)
        return (CurveSample){curve->points[index][0], curve->points[index][1]};
    const double time = index * curve->course.spacing;
    return (CurveSample){time, formula_curve_factor(curve, time)};
}

Excess curve_excess_over_increment(const Curve *curve, CurveSample sample, double increment, double end_time)
{
    const double start = increment * floor(sample.time / increment);
    const double before = curve_factor(curve, start);
    const double after = curve_factor(curve, fmin(start + increment, end_time));
    return (Excess){fmax(sample.factor - fmax(before, after), fmin(before, after) - sample.factor),
                    fmax(fabs(sample.factor), fmax(fabs(before), fabs(after)))};
}

double load_step_factor(const LoadStep *load_step, int32_t curve, double time)
{
    if (curve == CONSTANT_CURVE || analysis_is_linear(load_step->analysis.type))
        return load_step->analysis.type == ANALYSIS_NONLINEAR_STATIC ? time / load_step->analysis.end_time : 1;
    return curve_factor(&load_step->curves.items[curve], time);
}

static double chord_slope(const LoadStep *load_step, int32_t curve, double start, double length)
{
    return (load_step_factor(load_step, curve, start + length) - load_step_factor(load_step, curve, start)) / length;
}

Rates load_step_rates(const LoadStep *load_step, int32_t curve, double time, double before, double after)
{
    const Curve *own = &load_step->curves.items[curve];
    if (curve == CONSTANT_CURVE)
        return (Rates){0, 0};
    const double slope = chord_slope(load_step, curve, time - before, before);
    double acceleration = 0;
    if (after > 0 && !own->steered)
        acceleration = 2 * (chord_slope(load_step, curve, time, after) - slope) / (before + after);
    else if (time - 1.999 * before >= (own->count ? fmax(0, own->points[0][0]) : 0))
        acceleration = (slope - chord_slope(load_step, curve, time - 2 * before, before)) / before;
    return (Rates){slope + acceleration * before / 2, acceleration};
}

/* A point that lies on the line through its neighbours, but for rounding, is no corner. */
static bool is_corner(const Curve *curve, int32_t k)
{
    const double *at = curve->points[k];
    const double *before = curve->points[MAX(k - 1, 0)];
    const double *after = curve->points[MIN(k + 1, curve->count - 1)];
    if (before == at || after == at)
        return before[1] != after[1];
    const double straight = before[1] + (after[1] - before[1]) * (at[0] - before[0]) / (after[0] - before[0]);
    return fabs(at[1] - straight) > 1e-9 * fabs(after[1] - before[1]) + 4 * DBL_EPSILON * fabs(at[1]);
}

static int compare_corners(const void *a, const void *b)
{
    const Corner *first = a;
    const Corner *second = b;
    return first->time != second->time ? (first->time > second->time ? 1 : -1) : second->of_load - first->of_load;
}

Status load_step_find_corners(LoadStep *load_step, Error *err)
{
    enum { UNUSED, MOVES, LOADS };
    SCRATCH(scratch);
    uint8_t *uses = NULL;
    load_step->corners = (__typeof__(load_step->corners)){0};
    ALLOCATE(&scratch, uses, load_step->curves.count);
    for (int64_t h = 0; h < load_step->dirichlets.count; h++)
        uses[load_step->dirichlets.items[h].curve] = MOVES;
    for (int64_t o = 0; o < load_step->obstacles.count; o++)
        uses[load_step->obstacles.items[o].curve] = MOVES;
    for (int64_t l = 0; l < load_step->loads.count; l++)
        uses[load_step->loads.items[l].curve] = LOADS;
    FOR_EACH (const Material, material, load_step->model->materials)
        if (material->behaviour.active)
            uses[(int32_t)material->parameters[PARAMETER_ACTIVE_CURVE]] = LOADS;
    for (int64_t c = 0; c < load_step->curves.count; c++) {
        Curve *curve = &load_step->curves.items[c];
        curve->last_corner = 0;
        if (uses[c] == UNUSED && (curve_is_of_place(curve) || load_step_heats_by(load_step, (int32_t)c)))
            uses[c] = MOVES;
        if (curve->course.formula && uses[c] != UNUSED)
            TRY(formula_curve_survey(load_step, curve, err));
        for (int32_t k = 0; k < curve->count && uses[c] != UNUSED; k++)
            if (curve->points[k][0] > 0 && is_corner(curve, k)) {
                curve->last_corner = curve->points[k][0];
                if (!load_step->passes_corners)
                    APPEND(&load_step->pool, load_step->corners, (Corner){curve->last_corner, uses[c] == LOADS});
            }
    }
    FOR_EACH (const double, time, load_step->stops)
        APPEND(&load_step->pool, load_step->corners, (Corner){*time, true});
    if (load_step->corners.count)
        qsort(load_step->corners.items, (size_t)load_step->corners.count, sizeof(Corner), compare_corners);
    return STATUS_OK;
}
