/* Pairs of surfaces that may touch, and the facets of obstacles. Part of the builder in model.h. */
#ifndef SOLVER_MODEL_CONTACT_H
#define SOLVER_MODEL_CONTACT_H

#include "mesh/facets.h"
#include "solver/model/load_step.h"

typedef struct {
    const char *name;
    FaceList slaves, masters; /* without masters the slaves touch each other */
    Interaction interaction;
} ContactPair;

/* Where a mesh has several parts: the faces at which no contact or coupling keeps them apart. */
typedef struct {
    FaceList faces;
    bool *is_coupled; /* by element: it has a node of a slave, or one that follows others */
} LooseSkin;

Status model_find_loose_skin(Model *model, Error *err);

/* After the couplings and before the first load step. It copies the name and the faces. */
Status model_add_contact_pair(Model *model, ContactPair pair, Error *err);

/* That of the last load step, to be changed. It begins as the pair's own, or in an eigenproblem as the step's before.
 */
Interaction *model_step_interaction(const Model *model, int32_t pair);

/* Whether it has pairs or obstacles. */
bool model_has_contact(const Model *model);

/* The pairs, and then the obstacles. */
int32_t model_interaction_count(const Model *model);
Interaction load_step_interaction(const LoadStep *load_step, int32_t index);
/* Whether any of them acts. An eigenproblem sees obstacles only if it is preloaded. */
bool load_step_has_contact(const LoadStep *load_step);
/* Marks the nodes of the surfaces that may touch something in it. */
void load_step_mark_contact_nodes(const LoadStep *load_step, bool marked[]);
/* Appends "the contact 'NAME'" or "the obstacle 'NAME'" to a message. */
void model_describe_interaction(const Model *model, int32_t index, Error *err);

/* Refuses what its analysis cannot do with the pairs that act in it. */
Status load_step_check_contact(const LoadStep *load_step, Error *err);

/* For a fingerprint. It is 0 where the model has neither pairs nor obstacles that turn or have facets. */
uint64_t contact_digest(const Model *model);

#endif
