/* Which materials, formulations, elements and analyses go together. */
#ifndef SOLVER_MODEL_SUITABILITY_H
#define SOLVER_MODEL_SUITABILITY_H

#include "solver/model/model.h"

/* Refuses by name what is not supported. */
Status material_check_analysis(const Material *material, AnalysisType analysis, Error *err);
Status material_check_elements(const Material *material, AnalysisType analysis, Error *err);

void model_warn_of_locking(const Model *model, const Log *log);

#endif
