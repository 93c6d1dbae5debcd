/* The outcome of a run. */
#ifndef OUTPUT_SUMMARY_H
#define OUTPUT_SUMMARY_H

#include "output/json.h"
#include "output/series.h"

json_t *summary_report(const Problem *problem, const Solution *solution, const Results *results, const Peaks *peaks);

/* That of the last load step, with the peaks and the seconds of the whole run and a list of every step's own. It takes
 * over `last`. */
json_t *summary_of_load_steps(const json_t *earlier, json_t *last);

#endif
