/* From an entry of `materials` to a material. */
#ifndef CONFIG_MATERIALS_H
#define CONFIG_MATERIALS_H

#include "config/item.h"
#include "solver/model/model.h"

/* Needs no mesh. The values of the entry must have been checked. */
Status entry_material(const Item *entry, AnalysisType analysis, Material *material, Error *err);

#endif
