/* Which materials, formulations, elements and analyses go together. */
#ifndef SOLVER_MODEL_SUITABILITY_H
#define SOLVER_MODEL_SUITABILITY_H

#include "solver/model/model.h"

/* Refuses by name what is not supported. */
Status material_check_load_step(const Material *material, const Analysis *analysis, Error *err);
/* Its two parts. */
Status material_check_analysis(const Material *material, AnalysisType analysis, Error *err);
Status material_check_elements(const Material *material, Error *err);

/* Whether an analysis takes any material at finite strain. */
bool model_is_finite_strain(const Model *model, const Analysis *analysis);
bool model_has_varying_material(const Model *model);
bool model_has_fibers(const Model *model);

Status model_find_single_file(Model *model, Error *err);

Status model_warn_of_locking(const Model *model, const Log *log, Error *err);
void model_warn_of_user_laws(const Model *model, const Log *log);

#endif
