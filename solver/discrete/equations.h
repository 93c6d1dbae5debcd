/* The forces on a body at one time and their derivative, in the back end: what Newton's method works on. */
#ifndef SOLVER_DISCRETE_EQUATIONS_H
#define SOLVER_DISCRETE_EQUATIONS_H

#include "solver/discrete/system.h"
#include "solver/results/solution.h"

/* In a dynamic analysis the residual loses M (factor u - anchor) and `carried`. */
typedef struct {
    const double *masses; /* NULL without inertia */
    double factor;
    double *anchor, *carried;
} Inertia;

typedef struct {
    const Problem *problem;
    Pool pool;
    Arena arena;
    System system;
    Seconds *seconds;
    int64_t size;
    double *masses; /* on the host, what gravity acts on */
    Step *step;     /* likewise, and then its factors */
    size_t step_size;
    Loading loading;
    Pressing pressing;
    Inertia inertia;
    double *displacement, *internal, *residual, *spare, *positions;
    double norm;  /* of the residual at the free unknowns */
    double scale; /* of the forces that make it up */
} Balance;

Status balance_open(const Problem *problem, Seconds *seconds, Balance *balance, Error *err);
void balance_release(Balance *balance);

/* `elapsed` is the time since the history was committed. */
void balance_set_time(Balance *balance, double time, double elapsed);

/* Loads less internal forces alone, at held unknowns too. Fails if an element is inside out. */
Status balance_find_imbalance(Balance *balance, double *imbalance, Error *err);
/* The whole residual, with its norm and scale. */
Status balance_weigh(Balance *balance, Error *err);
/* The matrix at the displacement, before any unknown is held. */
void balance_assemble(Balance *balance);

/* y += factor M x. Returns the square of what is added. */
double balance_add_inertia(const Balance *balance, double factor, const double *x, double *y);

#define COPY_VECTOR(balance, to, from) \
    backend_copy((balance)->arena.backend, to, from, (size_t)(balance)->size * sizeof(double), WITHIN_BACKEND)
/* y = a x + b y */
#define COMBINE(balance, a, x, b, y) RUN((balance)->arena.backend, combine, (balance)->size, a, x, b, y)

#endif
