/* A model's obstacles, and the nodes that may touch them, in the back end. */
#ifndef SOLVER_DISCRETE_CONTACTS_H
#define SOLVER_DISCRETE_CONTACTS_H

#include "solver/results/solution.h"

/* `masses` is by node in the mesh's order. */
Status contacts_upload(const Problem *problem, const double masses[], Arena *arena, Contacts *contacts, Error *err);

/* Fills the solution's contact and obstacle forces. */
Status contacts_download(const Problem *problem, const Contacts *contacts, Solution *solution, Error *err);

#endif
