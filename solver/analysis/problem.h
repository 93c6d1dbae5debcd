/* A model laid out for a back end: where every analysis starts. */
#ifndef SOLVER_ANALYSIS_PROBLEM_H
#define SOLVER_ANALYSIS_PROBLEM_H

#include "solver/arena.h"

/* The caller fills the first four fields, which are borrowed, and calls problem_lay_out. */
typedef struct {
    const Model *model;
    Backend *backend;
    const Log *log;
    Settings settings;
    Layout layout;
    double layout_seconds;
} Problem;

/* Also replaces the strategy `auto` by the one that it stands for. */
Status problem_lay_out(Problem *problem, Error *err);
void problem_release(Problem *problem);

AssemblyTarget problem_target(const Problem *problem);

/* The rest works on the host in double precision. Host arrays are by node, in the mesh's order. */

/* Lumped for an explicit analysis, and otherwise the consistent shares that gravity acts on. */
void problem_add_masses(const Problem *problem, double masses[]);

/* External less internal forces. A NULL displacement is zero. */
void problem_imbalance(const Problem *problem, const double masses[], double time, const double displacement[][3],
                       double imbalance[][3]);

/* Between the host and a back-end array in the layout's order. */
Status problem_upload(const Problem *problem, Precision precision, const double from[][3], void *to, Error *err);
Status problem_download(const Problem *problem, Precision precision, const void *from, double to[][3], Error *err);

#endif
