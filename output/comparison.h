/* A comparison of strategies and partitioners, as JSON. */
#ifndef OUTPUT_COMPARISON_H
#define OUTPUT_COMPARISON_H

#include "output/json.h"
#include "solver/verify/compare.h"

json_t *comparison_report(const Layout *layout, const Comparison *comparison);
/* One entry of a sweep. */
json_t *comparison_size_report(const Layout *layout, const Comparison *comparison);

#endif
