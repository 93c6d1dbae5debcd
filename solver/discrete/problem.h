/* A model laid out for a back end: where every analysis starts. */
#ifndef SOLVER_DISCRETE_PROBLEM_H
#define SOLVER_DISCRETE_PROBLEM_H

#include "solver/backend.h"

/* Is shown each state that Newton's method finds, and the one that it starts from. `next_step` is the length
 * that the step from there is planned to have. */
typedef struct {
    Status (*see)(void *context, double time, double next_step, const double displacement[][3], Error *err);
    void *context;
} Watcher;

/* The caller fills the first four fields, which are borrowed, and calls problem_lay_out. */
typedef struct {
    const Model *model;
    Backend *backend;
    const Log *log;
    Settings settings;
    Watcher watcher; /* may be left empty */
    bool driven;     /* the curves change between steps, so no step can be taken again */
    Layout layout;
    double layout_seconds;
} Problem;

/* Also replaces the strategy `auto` by the one that it stands for. */
Status problem_lay_out(Problem *problem, Error *err);
void problem_release(Problem *problem);

/* The most that single precision could speed the run up by, where that is much; otherwise 0. */
int problem_single_precision_gain(const Problem *problem);

AssemblyTarget problem_target(const Problem *problem);
/* The values of material history, over all elements. */
int64_t problem_history_count(const Problem *problem);

/* The rest works on the host in double precision. Host arrays are by node, in the mesh's order. */

/* Lumped, or else the consistent shares that gravity acts on. */
void problem_add_masses(const Problem *problem, bool lumped, double masses[]);

/* The external forces. FollowerLoads follow the displacement, which may be NULL. */
void problem_loads(const Problem *problem, const double masses[], double time, const double displacement[][3],
                   double loads[][3]);

/* The displacement and the velocity at time 0. */
Status problem_upload_start(const Problem *problem, Precision precision, void *displacement, void *velocity,
                            Error *err);

/* Between the host and a back-end array in the layout's order. */
Status problem_upload(const Problem *problem, Precision precision, const double from[][3], void *to, Error *err);
Status problem_download(const Problem *problem, Precision precision, const void *from, double to[][3], Error *err);

#endif
