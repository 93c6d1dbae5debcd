/* One stage of a model's history: a procedure, and all the Dirichlet conditions, loads and motions of obstacles that
 * act in it. Its time runs from 0. */
#ifndef SOLVER_MODEL_LOAD_STEP_H
#define SOLVER_MODEL_LOAD_STEP_H

#include "base/formula.h"
#include "mesh/sets.h"
#include "solver/model/analysis.h"
#include "solver/physics/contact/interaction.h"
#include "solver/physics/contact/obstacle.h"

/* What a curve has in place of points, until it is steered; see formula_curves.h. */
typedef struct {
    const Formula *formula;
    const double *inputs; /* NULL for the time factor of a separable formula */
    double scale, start_time;
    int32_t samples; /* evenly over the load step; none where it is not in use */
    double spacing;
} Course;

typedef struct {
    const char *name;
    int32_t count;
    double (*points)[2]; /* time and factor, with rising times */
    bool in_total_time;  /* its times count from the start of the first load step */
    double last_corner;  /* its time; 0 where it has none, or is not in use */
    bool steered;        /* its future is not known */
    Course course;
} Curve;

typedef struct {
    double time, factor;
} CurveSample;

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

/* A displacement along one axis. Its reactions count towards one reaction set. */
typedef struct {
    double value;
    int32_t curve, reaction_set;
    int axis;
    bool overlaps; /* another set constrains one of its nodes along that axis */
    bool is_kept;  /* its value is the displacement that its one node has when the load step begins */
    int32_t kept_node;
} Dirichlet;

enum { UNCONSTRAINED = -1 };

typedef enum {
    LOAD_PRESSURE,
    LOAD_TRACTION,
    LOAD_FORCE,
    LOAD_GRAVITY, /* on the whole body */
    LOAD_BODY,    /* on the mass of a region: gravity, and a centrifugal force */
    LOAD_NODAL,   /* a force for each node */
} LoadKind;

/* A steady rotation. */
typedef struct {
    double
        squared_speed; /* in radians; a load is linear in it, so it may be negative where one load corrects another */
    double point[3], axis[3];
} Spin;

/* How a force is shared. Unless the user says, it goes by area where its set has faces, and otherwise by nodes. */
typedef enum { SPREAD_AREA, SPREAD_LENGTH, SPREAD_VOLUME, SPREAD_NODES, SPREAD_UNSAID } Spread;

typedef struct {
    LoadKind kind;
    Spread spread;
    int32_t curve;
    double value[3]; /* a pressure is value[0] */
    Spin spin;
    FaceList faces;         /* model_add_load fills the rest */
    IndexList nodes;        /* for a force that is not spread by area */
    double *shares;         /* of each node or face; NULL where they are equal */
    double (*forces)[3];    /* on each node, in place of the value and the shares; or NULL */
    bool has_reduced_faces; /* a pressure that is integrated at fewer points, as CalculiX's reduced elements have it */
    IndexList elements;     /* of a body load */
    double *point_masses;   /* of a body load, at each node; NULL for none */
    bool continues;         /* it and the one before are parts of one load of the user's */
} Load;

/* Where an obstacle is, from where the model has it. It turns about its point, by a rotation vector in radians. */
typedef struct {
    double shift[3], turn[3];
} Pose;

/* The turn of an obstacle is `start` plus the factor of its curve times `rotation`. */
typedef struct {
    bool is_given;
    double start[3], rotation[3];
} Turning;

typedef struct Model Model;

typedef struct {
    Pool pool;
    const Model *model;
    const char *name;
    int32_t index;
    Analysis analysis;
    LIST(Curve) curves;
    bool passes_corners;  /* its increments are the user's, and do not land on those of curves */
    LIST(double) stops;   /* times that increments land on, whatever the curves do */
    LIST(Corner) corners; /* those and the curves' own, after time 0 and rising */
    LIST(Dirichlet) dirichlets;
    int32_t (*dirichlet_of)[3]; /* [node_count], or UNCONSTRAINED; load steps that have the same share it */
    bool is_loose;              /* of a subdomain: the constraints of the whole leave a rigid motion free */
    LIST(Load) loads;
    const double (*velocities)[3]; /* [node_count], that it starts with; NULL unless they differ from node to node */
    struct NodalTemperatures *temperatures; /* in the model's pool; NULL where it gives none */
    LIST(Obstacle) obstacles;
    bool *moves_obstacle;      /* one that it does not move stays where it is */
    LIST(Turning) turnings;    /* by obstacle */
    Interaction *interactions; /* by contact pair */
} LoadStep;

static inline void load_step_release(LoadStep *load_step)
{
    pool_release(&load_step->pool);
}

/* What the load steps before have left. */
typedef struct {
    double time;
    double (*obstacle_offsets)[3], (*obstacle_turns)[3]; /* as in a Pose */
} LoadStepStart;

/* A copy that takes up from there, and that may be steered. It borrows the loads. */
Status load_step_resolve(const LoadStep *given, const LoadStepStart *start, LoadStep *load_step, Error *err);
/* Moves the start on to the end of a resolved load step. */
void load_step_conclude(const LoadStep *load_step, double duration, LoadStepStart *start);

/* Whether any material is used at finite strain, so that pressures follow the surface. */
bool load_step_is_finite_strain(const LoadStep *load_step);
bool load_step_has_gravity(const LoadStep *load_step);

/* curves.c */

double curve_factor(const Curve *curve, double time);
/* Its points, or those that stand for its formula. */
int32_t curve_sample_count(const Curve *curve);
CurveSample curve_sample(const Curve *curve, int32_t index);

/* How far a sample lies outside the factors at the two ends of its increment, and the largest size of the three. */
typedef struct {
    double distance, size;
} Excess;

Excess curve_excess_over_increment(const Curve *curve, CurveSample sample, double increment, double end_time);
double load_step_factor(const LoadStep *load_step, int32_t curve, double time);
/* Its derivatives by central differences, over steps of the lengths `before` and `after` the time. At the end of a
 * run `after` is 0, and they are backward ones. */
Rates load_step_rates(const LoadStep *load_step, int32_t curve, double time, double before, double after);
Status load_step_find_corners(LoadStep *load_step, Error *err);

/* constraints.c */

/* Part of the builder in model.h: as model_add_constraint, but each node stays where the load step finds it. */
Status model_keep_nodes(Model *model, const char *name, const MeshSet *set, int axis, Error *err);

double load_step_prescribed_value(const LoadStep *load_step, int32_t dirichlet, double time);
/* Sets the displacement of the constrained unknowns. Returns the most that any of them moves by. */
double load_step_prescribe(const LoadStep *load_step, double time, double displacement[][3]);
/* Changes the velocities that the body comes with. Constrained unknowns start with the slope of their curve. */
void load_step_initial_velocities(const LoadStep *load_step, double velocity[][3]);
/* Marks the nodes of each separate part that no constraint holds against gravity. */
Status load_step_mark_falling_nodes(const LoadStep *load_step, bool falling[], Error *err);
/* One bit for each axis along which a node is constrained. */
int load_step_constrained_axes(const LoadStep *load_step, int32_t node);

/* obstacles.c */

Pose load_step_pose(const LoadStep *load_step, int32_t obstacle, double time);
void load_step_find_poses(const LoadStep *load_step, double time, Pose poses[]);
Pose pose_between(const Pose *from, const Pose *to, double share);
/* Its rotation less 1. */
void pose_turn_tensor(const Pose *pose, double turn[9]);
/* Refuses an obstacle that starts within the body. The displacement may be NULL. */
Status load_step_require_clear(const LoadStep *load_step, int32_t index, const double displacement[][3], Error *err);

#endif
