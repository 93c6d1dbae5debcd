/* The procedure of each analysis. Each is opened on the undeformed body. */
#ifndef SOLVER_PROCEDURES_ANALYSES_H
#define SOLVER_PROCEDURES_ANALYSES_H

#include "solver/procedures/procedure.h"

Status static_open(const Problem *problem, Procedure **procedure, Error *err);
Status modal_open(const Problem *problem, Procedure **procedure, Error *err);
Status explicit_open(const Problem *problem, Procedure **procedure, Error *err);
Status incrementation_open(const Problem *problem, Procedure **procedure, Error *err);

/* The relative error that a modal analysis leaves in a squared frequency. */
double modal_tolerance(const Problem *problem);

#endif
