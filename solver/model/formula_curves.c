#include "solver/model/formula_curves.h"

#include <string.h>

Status model_add_formula_curve(Model *model, const char *name, const Formula *formula, bool in_total_time, Error *err)
{
    TRY(model_add_curve(model, name, (const double[][2]){{0, 0}}, 1, in_total_time, err));
    Curve *curve = &model->curves.items[model->curves.count - 1];
    *curve = (Curve){curve->name, .in_total_time = in_total_time, .course = {formula, .scale = 1}};
    return STATUS_OK;
}

Status model_add_curve_of_place(Model *model, const Formula *formula, const double inputs[], int32_t *curve, Error *err)
{
    LoadStep *load_step = model->load_steps.count ? model_last_load_step(model) : NULL;
    Curve own = {"", .course = {formula, .scale = 1}};
    *curve = (int32_t)(load_step ? load_step->curves.count : model->curves.count);
    if (inputs && *curve > MOST_CURVES_OF_PLACES)
        return FAIL(err, STATUS_BAD_INPUT,
                    "it needs a curve for each of more places than the limit of %d; write it as a product of a factor "
                    "in space and a factor in time",
                    MOST_CURVES_OF_PLACES);
    if (inputs) {
        double *copy = NULL;
        ALLOCATE(&model->pool, copy, FIRST_NAMED_INPUT + formula->name_count);
        own.course.inputs = memcpy(copy, inputs, (size_t)(FIRST_NAMED_INPUT + formula->name_count) * sizeof *copy);
    }
    if (load_step)
        APPEND(&load_step->pool, load_step->curves, own);
    else
        APPEND(&model->pool, model->curves, own);
    return STATUS_OK;
}

double formula_curve_factor(const Curve *curve, double time)
{
    const Course *of = &curve->course;
    const double own_time = of->start_time + fmax(time, 0);
    return of->scale *
           (of->inputs ? formula_value(of->formula, of->inputs, own_time) : formula_time_factor(of->formula, own_time));
}

/* A forward difference of second order. */
double formula_curve_starting_slope(const Curve *curve)
{
    const double step = 1e-4 * curve->course.spacing;
    return (2 * formula_curve_factor(curve, step) - 1.5 * formula_curve_factor(curve, 0) -
            0.5 * formula_curve_factor(curve, 2 * step)) /
           step;
}

bool formula_curves_match(const Curve *a, const Curve *b)
{
    const Course *first = &a->course;
    const Course *second = &b->course;
    if (!first->formula || !second->formula || a->in_total_time != b->in_total_time ||
        strcmp(first->formula->text, second->formula->text) != 0)
        return false;
    for (int k = 0; first->inputs && k < FIRST_NAMED_INPUT + first->formula->name_count; k++)
        if (first->inputs[k] != second->inputs[k])
            return false;
    return true;
}

Status formula_curve_survey(const LoadStep *load_step, Curve *curve, Error *err)
{
    /* The counts are prime, so that the samples do not all fall on the zeros of a round number of periods. */
    enum { FEW_CURVES = 1000, FINE = 4093, COARSE = 127 };
    const Analysis *analysis = &load_step->analysis;
    const double duration = analysis->steps ? (double)analysis->steps * analysis->time_step : analysis->end_time;
    const char *text = curve->course.formula->text;
    if (analysis_is_linear(analysis->type))
        return STATUS_OK;
    if (duration == 0)
        return FAIL(err, STATUS_BAD_INPUT,
                    "the formula \"%.200s\" needs analysis.end_time, or a time_step beside steps", text);
    const int32_t intervals = curve->course.inputs && load_step->curves.count > FEW_CURVES ? COARSE : FINE;
    curve->course.samples = intervals + 1;
    curve->course.spacing = duration / intervals;
    double before = 0;
    for (int32_t k = 0; k <= intervals; k++) {
        const CurveSample sample = curve_sample(curve, k);
        if (!isfinite(sample.factor))
            return FAIL(err, STATUS_BAD_INPUT, "the formula \"%.200s\" is not a finite number at t = %g", text,
                        curve->course.start_time + sample.time);
        curve->last_corner = k && sample.factor != before ? sample.time : curve->last_corner;
        before = sample.factor;
    }
    return STATUS_OK;
}

/* `worst` becomes the sample that lies furthest outside the ends of its increment, with that distance as its factor. */
static void find_missed_peak(const Curve *curve, double increment, double *largest, CurveSample *worst)
{
    const double end = (curve->course.samples - 1) * curve->course.spacing;
    for (int32_t k = 0; k < curve->course.samples; k++) {
        const CurveSample sample = curve_sample(curve, k);
        const double excess = curve_excess_over_increment(curve, sample, increment, end).distance;
        *largest = fmax(*largest, fabs(sample.factor));
        if (excess > worst->factor)
            *worst = (CurveSample){sample.time, excess};
    }
}

/* The places of one formula are judged together, by its largest value. */
void load_step_warn_of_coarse_increments(const LoadStep *load_step, double increment, const Log *log)
{
    const Curve *end = load_step->curves.items + load_step->curves.count;
    for (const Curve *curve = load_step->curves.items; curve < end;) {
        const Formula *formula = curve->course.formula;
        CurveSample worst = {0};
        double largest = 0;
        for (; curve < end && curve->course.formula == formula; curve++)
            find_missed_peak(curve, increment, &largest, &worst);
        if (formula && worst.factor > 0.05 * largest) {
            log_warning(log, "increments of %g pass over a peak of the formula \"%.200s\" at time %g; shorten them",
                        increment, formula->text, worst.time);
            return;
        }
    }
}
