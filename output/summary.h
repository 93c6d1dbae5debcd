/* The outcome of a run. */
#ifndef OUTPUT_SUMMARY_H
#define OUTPUT_SUMMARY_H

#include "output/json.h"
#include "output/series.h"

json_t *summary_report(const Problem *problem, const Solution *solution, const Results *results, const Peaks *peaks);

#endif
