/* From an entry of `materials` to a material. */
#ifndef APP_CONFIG_MATERIALS_H
#define APP_CONFIG_MATERIALS_H

#include "app/config/item.h"
#include "solver/model/model.h"

/* Needs no mesh. The values of the entry must have been checked. */
Status entry_material(const Item *entry, AnalysisType analysis, Material *material, Error *err);

#endif
