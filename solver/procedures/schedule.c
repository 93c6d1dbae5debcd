#include "solver/procedures/schedule.h"

#include "solver/model/formula_curves.h"

/* Times that differ by this share of a step are the same but for rounding. */
static const double rounding = 1e-9;

static const Segment *find_segment(const Schedule *schedule, bool by_time, double value)
{
    const Segment *segment = schedule->segments.items;
    for (int64_t length = schedule->segments.count; length > 1; length -= length / 2)
        segment +=
            (by_time ? segment[length / 2].start_time : segment[length / 2].first_step) <= value ? length / 2 : 0;
    return segment;
}

double schedule_time(const Schedule *schedule, int64_t step)
{
    if (step == schedule->steps)
        return schedule->end_time;
    const Segment *segment = find_segment(schedule, false, (double)step);
    return segment->start_time + ((double)step - segment->first_step) * segment->time_step;
}

double schedule_step_after(const Schedule *schedule, int64_t step)
{
    return step < schedule->steps ? find_segment(schedule, false, (double)step)->time_step : 0;
}

double schedule_step_before(const Schedule *schedule, int64_t step)
{
    return step > 0 ? schedule_step_after(schedule, step - 1) : 0;
}

static double steps_within(double length, double time_step)
{
    return ceil(length / time_step * (1 - 1e-12) - rounding);
}

int64_t schedule_step_at(const Schedule *schedule, double time)
{
    const Segment *segment = find_segment(schedule, true, time);
    return (int64_t)fmin(segment->first_step + steps_within(time - segment->start_time, segment->time_step),
                         (double)schedule->steps);
}

bool schedule_varies(const Schedule *schedule)
{
    FOR_EACH (const Segment, segment, schedule->segments)
        if (fabs(segment->time_step / schedule->segments.items->time_step - 1) > 1e-6)
            return true;
    return false;
}

Status schedule_copy(const Schedule *schedule, int64_t steps, Pool *pool, Schedule *copy, Error *err)
{
    *copy =
        (Schedule){steps, schedule_step_after(schedule, MAX(steps - 1, 0)), .end_time = schedule_time(schedule, steps)};
    FOR_EACH (const Segment, segment, schedule->segments)
        if (segment->first_step < (double)MAX(steps, 1))
            APPEND(pool, copy->segments, *segment);
    return STATUS_OK;
}

/* The schedule's end so far moves on by `count` steps, which may be none. */
static Status add_segment(Schedule *schedule, double time_step, double count, double end, Pool *pool, Error *err)
{
    static const double most_steps = 1e12;
    if ((double)schedule->steps + count > most_steps)
        return FAIL(err, STATUS_BAD_INPUT, "the run would take %.3g steps of %g; the limit is %g",
                    (double)schedule->steps + count, time_step, most_steps);
    if (count > 0)
        APPEND(pool, schedule->segments, (Segment){(double)schedule->steps, schedule->end_time, time_step});
    schedule->steps += (int64_t)count;
    schedule->end_time = end;
    return STATUS_OK;
}

/* The next time after `start` at which explicit steps stop, which is `end` at the latest. A motion is not followed
 * within a step: a jump would fling what it touches. */
static double next_stop(const LoadStep *load_step, int64_t *corner, double start, double end, double time_step)
{
    for (; *corner < load_step->corners.count; ++*corner) {
        const Corner *next = &load_step->corners.items[*corner];
        if (next->time >= end - rounding * time_step)
            break;
        if (next->time - start > (next->of_load ? rounding : 0.1) * time_step)
            return next->time;
    }
    return end;
}

/* Central differences keep a mode on an ellipse of the aspect sqrt(1 - (dt / limit)^2), so each change of the step can
 * pump the highest modes up (Skeel, 1993). This bounds the logarithm of their growth over all changes. A step far
 * shorter than the others changes next to nothing. */
static double bound_growth(const LoadStep *load_step, double start, double end, double time_step, double limit)
{
    double growth = 0;
    double before = NAN;
    for (int64_t corner = 0; start < end;) {
        const double stop = next_stop(load_step, &corner, start, end, time_step);
        const double length = (stop - start) / fmax(1, steps_within(stop - start, time_step));
        const double aspect = log1p(-pow(length / limit, 2)) / 2;
        start = stop;
        if (length < 0.01 * time_step)
            continue;
        growth += isnan(before) ? 0 : fabs(aspect - before) / 2;
        before = aspect;
    }
    return growth;
}

static void keep_until(Schedule *schedule, int64_t step, double start, double time_step)
{
    while (schedule->segments.count &&
           schedule->segments.items[schedule->segments.count - 1].first_step >= (double)step)
        schedule->segments.count--;
    *schedule = (Schedule){step, time_step, start, schedule->segments};
}

Status schedule_plan_explicit(const LoadStep *load_step, double time_step, int64_t step, Pool *pool, Schedule *schedule,
                              Error *err)
{
    static const double most_growth = 2;
    const Analysis *analysis = &load_step->analysis;
    const double start = step ? schedule_time(schedule, step) : 0;
    /* With a step of the user's, a count of steps names an end time. Otherwise it is kept, wherever it ends. */
    const bool counted = analysis->steps && analysis->time_step == 0;
    const double end = counted           ? start + (double)(analysis->steps - step) * time_step
                       : analysis->steps ? (double)analysis->steps * analysis->time_step
                                         : analysis->end_time;
    double longest = time_step;
    while (bound_growth(load_step, start, end, longest, time_step / 0.9) > most_growth)
        longest *= 0.9;
    keep_until(schedule, step, start, time_step);
    for (int64_t corner = 0; counted ? schedule->steps < analysis->steps : schedule->end_time < end;) {
        const double from = schedule->end_time;
        const double stop = next_stop(load_step, &corner, from, end, longest);
        const double count = fmax(1, steps_within(stop - from, longest));
        const double left = counted ? (double)(analysis->steps - schedule->steps) : INFINITY;
        const bool whole = analysis->steps && fabs(count * longest - (stop - from)) <= rounding * longest;
        const double length = whole || (counted && stop == end) ? longest : (stop - from) / count;
        const bool last = counted && (stop == end || left < count);
        TRY(add_segment(schedule, length, last ? left : count, last ? from + left * length : stop, pool, err));
    }
    return STATUS_OK;
}

/* Up to a point of the even grid, from wherever the schedule has come to. */
static Status follow_grid(Schedule *schedule, double point, Pool *pool, Error *err)
{
    const double time_step = schedule->time_step;
    const double next = steps_within(schedule->end_time, time_step);
    if (next > point)
        return STATUS_OK;
    const double gap = next * time_step - schedule->end_time;
    TRY(add_segment(schedule, gap, gap > rounding * time_step, next * time_step, pool, err));
    return add_segment(schedule, time_step, point - next, point * time_step, pool, err);
}

/* An acceleration is a difference of displacements over the square of the step, which must not be all rounding. */
static double shortest_share(const Analysis *analysis)
{
    return analysis->type == ANALYSIS_IMPLICIT ? 1e-5 : 10 * rounding;
}

double schedule_longest_increment(const Analysis *analysis)
{
    return analysis->type == ANALYSIS_IMPLICIT ? analysis->time_step : analysis->end_time / analysis->increments;
}

/* A rest that is hardly anything is shared among the others. */
static Status step_up_to(Schedule *schedule, double stop, Pool *pool, Error *err)
{
    const double increment = schedule->time_step;
    const double length = stop - schedule->end_time;
    const double count = floor(length / increment + 1e-3);
    const double rest = length - count * increment;
    if (count > 0 && rest < 1e-3 * increment)
        return add_segment(schedule, length / count, count, stop, pool, err);
    TRY(add_segment(schedule, increment, count, stop - rest, pool, err));
    return add_segment(schedule, rest, 1, stop, pool, err);
}

Status schedule_replan_increments(const LoadStep *load_step, double increment, int64_t step, Pool *pool,
                                  Schedule *schedule, Error *err)
{
    const double end = load_step->analysis.end_time;
    const double shortest = shortest_share(&load_step->analysis) * increment;
    keep_until(schedule, step, step ? schedule_time(schedule, step) : 0, increment);
    FOR_EACH (const Corner, corner, load_step->corners)
        if (corner->time > schedule->end_time + shortest && corner->time < end - shortest)
            TRY(step_up_to(schedule, corner->time, pool, err));
    return step_up_to(schedule, end, pool, err);
}

static void warn_of_missed_peaks(const LoadStep *load_step, double increment, const Log *log)
{
    const double end = load_step->analysis.end_time;
    FOR_EACH (const Curve, curve, load_step->curves)
        for (int32_t k = 0; k < curve->count && curve->points[k][0] <= fmin(curve->last_corner, end); k++) {
            const CurveSample point = curve_sample(curve, k);
            const Excess excess = curve_excess_over_increment(curve, point, increment, end);
            if (point.time > 0 && excess.distance > 0.02 * excess.size) {
                log_warning(log, "fixed increments of %g pass over the peak of the curve '%s' at time %g", increment,
                            curve->name, point.time);
                return;
            }
        }
}

Status schedule_plan_increments(const LoadStep *load_step, const Log *log, Pool *pool, Schedule *schedule, Error *err)
{
    const Analysis *analysis = &load_step->analysis;
    const bool dynamic = analysis->type == ANALYSIS_IMPLICIT;
    const double count = !dynamic          ? analysis->increments
                         : analysis->steps ? (double)analysis->steps
                                           : fmax(1, steps_within(analysis->end_time, analysis->time_step));
    const double time_step = analysis->steps ? analysis->time_step : analysis->end_time / count;
    const double end = analysis->steps ? count * time_step : analysis->end_time;
    const double shortest = shortest_share(analysis) * time_step;
    double missed = 0;
    double before = 0;
    *schedule = (Schedule){.time_step = time_step};
    const double first = fmin(analysis->first_increment, schedule_longest_increment(analysis));
    if (load_step->passes_corners)
        warn_of_missed_peaks(load_step, first > 0 ? first : time_step, log);
    load_step_warn_of_coarse_increments(load_step, time_step, log);
    if (first > 0)
        return schedule_replan_increments(load_step, first, 0, pool, schedule, err);
    FOR_EACH (const Corner, corner, load_step->corners) {
        const double place = corner->time / time_step;
        const bool repeats = corner->time - before <= rounding * time_step;
        before = corner->time;
        if (place >= count || repeats || fabs(place - round(place)) <= rounding * (1 + 1e-3 * place))
            continue;
        TRY(follow_grid(schedule, floor(place), pool, err));
        const double stop = fmin(fmax(corner->time, schedule->end_time + shortest), ceil(place) * time_step - shortest);
        if (corner->time < schedule->end_time || stop < schedule->end_time + shortest / 2)
            missed = corner->time;
        else
            TRY(add_segment(schedule, stop - schedule->end_time, 1, stop, pool, err));
    }
    TRY(follow_grid(schedule, count, pool, err));
    schedule->end_time = end;
    if (missed > 0)
        log_warning(log, "near time %g a curve has corners less than %g apart, which steps of %g cannot follow", missed,
                    shortest, time_step);
    return STATUS_OK;
}

Schedule schedule_of_linear(const LoadStep *load_step)
{
    static Segment only = {0};
    const Analysis *analysis = &load_step->analysis;
    const bool counts = analysis->type == ANALYSIS_STATIC && load_step->model->load_steps.count > 1;
    return (Schedule){
        .steps = 1, .end_time = analysis->end_time > 0 ? analysis->end_time : counts, .segments = {&only, 1, 1}};
}
