/* The outcome of a run, for programs and for the terminal. */
#ifndef APP_REPORT_SUMMARY_H
#define APP_REPORT_SUMMARY_H

#include "app/report/json.h"
#include "solver/analysis/results.h"

json_t *summary_report(const Problem *problem, const Solution *solution, const Results *results);

#endif
