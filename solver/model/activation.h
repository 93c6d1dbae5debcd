/* The active stress of fibres in the course of the load steps. */
#ifndef SOLVER_MODEL_ACTIVATION_H
#define SOLVER_MODEL_ACTIVATION_H

#include "solver/model/model.h"

bool model_has_active_material(const Model *model);

/* The factor on an active stress. Without a curve it rises as a load does in the first load step, and then stays. */
double load_step_activation(const LoadStep *load_step, int32_t curve, double time);

/* Gives an active material the stress of a time in a load step, or none where that is NULL. */
void material_activate(Material *material, const LoadStep *load_step, double time);

/* Roughly what one contraction of free fibres comes to, as scales to measure errors against. */
typedef struct {
    double work;
    double least_reach; /* a muscle that is held at its ends has no displacement but rounding */
} Contraction;

Status load_step_find_contraction(const LoadStep *load_step, Contraction *contraction, Error *err);

#endif
