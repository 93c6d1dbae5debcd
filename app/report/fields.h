/* The field file of a run. */
#ifndef APP_REPORT_FIELDS_H
#define APP_REPORT_FIELDS_H

#include "solver/analysis/results.h"

Status fields_write(const char *folder, const Model *model, const Solution *solution, const Results *results,
                    Error *err);

#endif
