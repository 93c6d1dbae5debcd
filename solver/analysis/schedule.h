/* When the steps of an analysis fall. */
#ifndef SOLVER_ANALYSIS_SCHEDULE_H
#define SOLVER_ANALYSIS_SCHEDULE_H

#include "solver/model/model.h"
#include "solver/physics/motion.h"

/* Equal steps, from `first_step` at `start_time` to the end. */
typedef struct {
    int64_t steps; /* from time 0 */
    double time_step, end_time;
    int64_t first_step;
    double start_time;
    double step_before; /* the length of the step before the first; 0 at time 0 */
} Schedule;

static inline double schedule_time(const Schedule *schedule, int64_t step)
{
    return step == schedule->steps ? schedule->end_time
                                   : schedule->start_time + (double)(step - schedule->first_step) * schedule->time_step;
}

/* The length of the step that ends at `step`. */
static inline double schedule_step_before(const Schedule *schedule, int64_t step)
{
    return step == schedule->first_step ? schedule->step_before : schedule->time_step;
}

/* Goes on from a step of the schedule `before`, which is NULL at the start. Shortens the time step as needed to meet
 * an end time. */
Status schedule_plan(const Analysis *analysis, double time_step, const Schedule *before, int64_t step,
                     Schedule *schedule, Error *err);

/* The bytes of a Step and its factors. */
size_t step_size_of(const Model *model);
/* Its gravity and its factors. */
void step_set_loads(const Model *model, double start, double end, Step *step);

#endif
