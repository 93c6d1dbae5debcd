/* A checked model, in the mesh's own numbering.
 *
 * To build one: zero it, fill `mesh` and `analysis`, call model_begin, add curves before what uses them,
 * materials before loads, and end with model_finish. Names are copied. Messages say what is wrong; the
 * caller adds the place. */
#ifndef SOLVER_MODEL_MODEL_H
#define SOLVER_MODEL_MODEL_H

#include "mesh/locate.h"
#include "mesh/sets.h"
#include "solver/model/material.h"
#include "solver/physics/obstacle.h"

typedef enum {
    ANALYSIS_STATIC,
    ANALYSIS_EXPLICIT,
    ANALYSIS_NONLINEAR_STATIC,
    ANALYSIS_IMPLICIT,
    ANALYSIS_MODAL,
    ANALYSIS_COUNT,
} AnalysisType;

extern const char *const analysis_names[ANALYSIS_COUNT];

/* It takes every material at small strain, and every curve as 1. */
static inline bool analysis_is_linear(AnalysisType type)
{
    return type == ANALYSIS_STATIC || type == ANALYSIS_MODAL;
}

static inline bool analysis_is_transient(AnalysisType type)
{
    return type == ANALYSIS_EXPLICIT || type == ANALYSIS_IMPLICIT;
}

static inline bool analysis_has_inertia(AnalysisType type)
{
    return analysis_is_transient(type) || type == ANALYSIS_MODAL;
}

/* What was not given is 0. A transient analysis has either end_time or steps. */
typedef struct {
    AnalysisType type;
    double end_time, time_step, damping;
    int64_t steps;
    double initial_velocity[3];
    bool mass_scaling;
    double rest_tolerance;
    double alpha;
    int32_t increments, modes;
} Analysis;

typedef struct {
    const char *name;
    int32_t count;
    double (*points)[2]; /* time and factor, with rising times */
    double last_corner;  /* its time; 0 where it has none, or is not in use */
    bool steered;        /* its future is not known */
} Curve;

/* A time at which the slope of a curve in use changes. */
typedef struct {
    double time;
    bool of_load; /* and not only of constraints and obstacles */
} Corner;

typedef struct {
    double velocity, acceleration;
} Rates;

/* The curve of what has none. It is 1, but in a nonlinear static analysis it is the share of the time gone. */
enum { CONSTANT_CURVE = 0 };

/* A displacement along one axis. Its reactions count towards one support: a constrained set. */
typedef struct {
    double value;
    int32_t curve, reaction_set;
    int axis;
    bool overlaps; /* another support holds one of its nodes along that axis */
} Dirichlet;

enum { UNCONSTRAINED = -1 };

typedef enum { LOAD_PRESSURE, LOAD_TRACTION, LOAD_FORCE, LOAD_GRAVITY } LoadKind;

/* How a force is shared. Unless the user says, it goes by area where its set has faces, and otherwise by nodes. */
typedef enum { SPREAD_AREA, SPREAD_LENGTH, SPREAD_VOLUME, SPREAD_NODES, SPREAD_UNSAID } Spread;

typedef struct {
    LoadKind kind;
    Spread spread;
    int32_t curve;
    double value[3]; /* a pressure is value[0] */
    FaceList faces;  /* model_add_load fills the rest */
    IndexList nodes; /* for a force that is not spread by area */
    double *shares;  /* of each of those; NULL where they are equal */
} Load;

typedef struct {
    const char *name;
    Location location;
} Probe;

typedef struct {
    Pool pool;
    Mesh mesh;
    Analysis analysis;
    LIST(Material) materials;
    int32_t *material_of; /* [element_count] */
    LIST(Curve) curves;
    LIST(Corner) corners; /* after time 0, rising */
    LIST(const char *) reaction_sets;
    Names curve_numbers, reaction_set_numbers;
    LIST(Dirichlet) dirichlets;
    int32_t (*dirichlet_of)[3]; /* [node_count], or UNCONSTRAINED */
    LIST(Load) loads;
    LIST(Probe) probes;
    LIST(Obstacle) obstacles;
    LIST(const char *) obstacle_names;
    IndexList contact_nodes; /* those of the surface, where there are obstacles */
} Model;

void model_release(Model *model);

Status model_begin(Model *model, Error *err);

/* Refuses elements that have no material. */
Status model_finish(Model *model, Error *err);

/* In all of these a NULL set is the whole mesh, as mesh_find_set gives it. */
Status model_add_material(Model *model, const MeshSet *region, const Material *material, Error *err);
Status model_add_curve(Model *model, const char *name, const double points[][2], int32_t count, Error *err);
Status model_find_curve(const Model *model, const char *name, int32_t *curve, Error *err);

/* Holds a set along one axis. Its reaction is reported under `name`, as first spelt. */
Status model_add_constraint(Model *model, const char *name, const MeshSet *set, int axis, double value, int32_t curve,
                            Error *err);

/* Gravity ignores the set. */
Status model_add_load(Model *model, const MeshSet *set, Load load, Error *err);

Status model_add_obstacle(Model *model, const char *name, const Obstacle *obstacle, Error *err);
/* Locates all the points in one pass over the mesh. On failure `faulty` is the probe to blame. */
Status model_add_probes(Model *model, const char *const *names, const double points[][3], int count, int *faulty,
                        Error *err);

double model_factor(const Model *model, int32_t curve, double time);
/* Its derivatives by central differences, over steps of the lengths `before` and `after` the time. At the end of a
 * run `after` is 0, and they are backward ones. */
Rates model_rates(const Model *model, int32_t curve, double time, double before, double after);
/* For model_finish. */
Status model_find_corners(Model *model, Error *err);

/* The displacement that a hold prescribes. */
double model_prescribed_value(const Model *model, int32_t dirichlet, double time);

/* Sets those of the constrained unknowns. Returns whether any is not zero. */
bool model_prescribed_displacements(const Model *model, double time, double displacement[][3]);
/* Constrained unknowns start with the slope of their curve. */
void model_initial_velocities(const Model *model, double velocity[][3]);
/* Marks the nodes of each separate part that no constraint holds against gravity. */
Status model_mark_falling_nodes(const Model *model, bool falling[], Error *err);
/* One bit for each axis along which a node is held. */
int model_constrained_axes(const Model *model, int32_t node);

/* The material as the analysis uses it in one kind of element. */
Material model_material(const Model *model, int32_t index, ElementKind kind);
/* The values of history that are kept for each element, whichever its material. */
int model_history_stride(const Model *model);

bool model_has_gravity(const Model *model);
bool model_has_quadratic_elements(const Model *model);

/* Whether any material is used at finite strain, so that pressures follow the surface. */
bool model_is_finite_strain(const Model *model);

#endif
