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
    TimeStep *step; /* likewise, and then its factors */
    size_t step_size;
    ResidualTerms loading;
    AugmentedContact contact;
    Inertia inertia;
    double *displacement, *internal, *residual, *spare, *positions;
    double norm;  /* of the residual at the free unknowns */
    double scale; /* of the forces that make it up */
} Equations;

Status equations_open(const Problem *problem, Seconds *seconds, Equations *equations, Error *err);
void equations_release(Equations *equations);

/* `elapsed` is the time since the history was committed. */
void equations_set_time(Equations *equations, double time, double elapsed);

/* Loads less internal forces alone, at constrained unknowns too. Fails if an element is inside out. */
Status equations_find_net_force(Equations *equations, double *net_force, Error *err);
/* The whole residual, with its norm and scale. */
Status equations_find_residual(Equations *equations, Error *err);
/* The matrix at the displacement, before any unknown is held. */
void equations_assemble(Equations *equations);

/* y += factor M x. Returns the square of what is added. */
double equations_add_inertia(const Equations *equations, double factor, const double *x, double *y);

#define COPY_VECTOR(equations, to, from) \
    backend_copy((equations)->arena.backend, to, from, (size_t)(equations)->size * sizeof(double), WITHIN_BACKEND)
/* y = a x + b y */
#define COMBINE(equations, a, x, b, y) RUN((equations)->arena.backend, combine, (equations)->size, a, x, b, y)

#endif
