/* A checked model, in the mesh's own numbering. It is constant once it is built, and its load steps point to it.
 *
 * Every kind of input builds it so: zero it, fill `mesh`, call model_begin, and add curves, materials, couplings,
 * contact pairs, obstacles and probes. Then begin, fill and end each load step, and last call model_finish. Names are
 * copied. Messages say what is wrong; the caller adds the place. */
#ifndef SOLVER_MODEL_MODEL_H
#define SOLVER_MODEL_MODEL_H

#include "mesh/locate.h"
#include "mesh/topology.h"
#include "solver/model/contact.h"
#include "solver/model/couplings.h"
#include "solver/model/load_step.h"
#include "solver/model/material.h"

typedef struct {
    const char *name;
    double point[3];
    Location location;
} Probe;

struct Model {
    Pool pool;
    Mesh mesh;
    LIST(Material) materials;
    int32_t *material_of;                     /* [element_count] */
    double *initial_temperatures;             /* [node_count]; NULL for zeros */
    struct InitialStresses *initial_stresses; /* NULL for none */
    LIST(Curve) curves;
    LIST(const char *) reaction_sets; /* those that any load step constrains */
    Names curve_numbers, reaction_set_numbers;
    LIST(Probe) probes;
    LIST(Obstacle) obstacles; /* at rest */
    LIST(const char *) obstacle_names;
    LIST(Facets) obstacle_facets; /* none for a smooth one */
    FaceList surface;             /* where there are obstacles */
    IndexList contact_nodes;      /* its nodes */
    LIST(ContactPair) contact_pairs;
    PartLabels parts; /* once it is finished */
    LooseSkin loose_skin;
    int32_t single_file; /* a reduced element without a neighbour beside it, or -1 */
    Couplings couplings;
    LIST(LoadStep) load_steps;
    const struct Subdomain *subdomain; /* NULL for a whole model */
    int32_t (*spare_map)[3];           /* a dirichlet_of that a load step turned out not to need */
};

void model_release(Model *model);

Status model_begin(Model *model, Error *err);
/* Refuses elements that have no material. */
Status model_finish(Model *model, Error *err);

/* In all of these a NULL set is the whole mesh, as mesh_find_set gives it. On failure `faulty` is the probe, the
 * material or the obstacle to blame. */
Status model_add_material(Model *model, const MeshSet *region, const Material *material, Error *err);
Status model_add_curve(Model *model, const char *name, const double points[][2], int32_t count, bool in_total_time,
                       Error *err);
Status model_find_curve(const Model *model, const char *name, int32_t *curve, Error *err);
/* The facets, which only OBSTACLE_FACETS has, must be in the model's pool. */
Status model_add_obstacle(Model *model, const char *name, const Obstacle *obstacle, Facets facets, Error *err);
/* Locates all the points in one pass over the mesh. */
Status model_add_probes(Model *model, const char *const *names, const double points[][3], int count, int *faulty,
                        Error *err);

/* A load step has only what is added to it between these two. */
enum { NO_OBSTACLE_AT_FAULT = -1 };
Status model_begin_load_step(Model *model, const char *name, const Analysis *analysis, int *faulty, Error *err);
Status model_end_load_step(Model *model, int *faulty, Error *err);
/* Prescribes a set's displacement along one axis. Its reaction is reported under `name`, as first spelt. */
Status model_add_constraint(Model *model, const char *name, const MeshSet *set, int axis, double value, int32_t curve,
                            Error *err);
/* Gravity ignores the set. */
Status model_add_load(Model *model, const MeshSet *set, Load load, Error *err);
void model_move_obstacle(Model *model, int32_t index, const double displacement[3], int32_t curve);
/* To a rotation vector in radians, from where the model has it. It moves and turns by the same curve. */
void model_turn_obstacle(Model *model, int32_t index, const double rotation[3], int32_t curve);
void model_set_friction(Model *model, int32_t obstacle, double friction);

static inline LoadStep *model_last_load_step(const Model *model)
{
    return &model->load_steps.items[model->load_steps.count - 1];
}

/* Whether its load steps have names, and results are given by step. */
static inline bool model_has_named_steps(const Model *model)
{
    return *model->load_steps.items->name;
}

/* One bit for each AnalysisType among the load steps. */
unsigned model_analyses(const Model *model);
/* Whether any load step does. */
bool model_turns_obstacle(const Model *model, int32_t index);
bool model_has_quadratic_elements(const Model *model);

#endif
