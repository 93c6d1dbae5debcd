#include "solver/analysis/schedule.h"

#include "solver/model/loads.h"

Status schedule_plan(const Analysis *analysis, double time_step, const Schedule *before, int64_t step,
                     Schedule *schedule, Error *err)
{
    static const double most_steps = 1e12;
    const double start = before ? schedule_time(before, step) : 0;
    /* A step that divides the end time but for rounding must not gain one more. */
    const double left = analysis->steps ? (double)(analysis->steps - step)
                                        : ceil((analysis->end_time - start) / time_step * (1 - 1e-12));
    if (left > most_steps)
        return FAIL(err, STATUS_BAD_INPUT, "the run would take %.3g steps of %g; the limit is %g", left, time_step,
                    most_steps);
    *schedule = (Schedule){.steps = step + (int64_t)left,
                           .time_step = analysis->steps ? time_step : (analysis->end_time - start) / left,
                           .end_time = analysis->steps ? start + left * time_step : analysis->end_time,
                           .first_step = step,
                           .start_time = start,
                           .step_before = before ? schedule_step_before(before, step) : 0};
    return STATUS_OK;
}

size_t step_size_of(const Model *model)
{
    return sizeof(Step) + (size_t)model->curves.count * sizeof(CurveFactors);
}

void step_set_loads(const Model *model, double start, double end, Step *step)
{
    CurveFactors *factors = (CurveFactors *)(step + 1);
    model_gravity(model, start, step->gravity);
    for (int32_t curve = 0; curve < model->curves.count; curve++)
        factors[curve] = (CurveFactors){model_factor(model, curve, start), model_factor(model, curve, end)};
}
