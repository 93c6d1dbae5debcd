/* Timing and checking every assembly strategy on one problem. */
#ifndef SOLVER_VERIFY_COMPARE_H
#define SOLVER_VERIFY_COMPARE_H

#include "solver/discrete/problem.h"

/* A step is a whole time step of an explicit analysis, or else one assembly of the matrix. */
typedef struct {
    Strategy strategy;
    double seconds_per_step; /* the median of the samples */
    double spread;           /* their range, over the median */
    double prepare_seconds;
    int64_t bytes, traffic;
    double error;
    bool repeatable;
    AssemblyFacts facts;
} Measurement;

typedef struct {
    int count;
    Measurement measurements[STRATEGY_COUNT];
    double bandwidth;         /* bytes a second */
    double reference_seconds; /* for one serial evaluation of the forces */
} Comparison;

/* Measures `only` or, where that is `auto`, every strategy that the back end has for the analysis. */
Status compare(const Problem *problem, Strategy only, Comparison *comparison, Error *err);

#endif
