/* Solving a problem on its back end and by the reference, and comparing. */
#ifndef SOLVER_VERIFY_VALIDATE_H
#define SOLVER_VERIFY_VALIDATE_H

#include "solver/verify/difference.h"

typedef struct {
    Difference difference;
    double tolerance;
} Verdict;

typedef struct {
    bool passed;
    Verdict displacement, force;
    bool missed_mode; /* below the highest that was found */
    double missed_frequency;
    int64_t steps;
    /* After a mismatch: the first step whose result is wrong (a static solve is step 1), and the node that
     * is furthest off there. */
    int64_t first_step;
    int32_t worst_node;
} Validation;

/* Both start from the problem's state, which is left as it is. A mismatch is no failure of this function. */
Status validate(const Problem *problem, Validation *validation, Error *err);

/* Puts a mismatch into words. Returns STATUS_FAILED. */
Status validation_explain(const Problem *problem, const Validation *validation, Error *err);

#endif
