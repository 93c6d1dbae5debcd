/* The summary of a run, for the terminal. */
#ifndef APP_REPORT_DIGEST_H
#define APP_REPORT_DIGEST_H

#include "app/report/summary.h"

void digest_print(const Problem *problem, const Solution *solution, const Results *results);

#endif
