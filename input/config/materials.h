/* From an entry of `materials` to a material. */
#ifndef INPUT_CONFIG_MATERIALS_H
#define INPUT_CONFIG_MATERIALS_H

#include "input/config/item.h"
#include "solver/model/model.h"

/* Needs no mesh. The values of the entry must have been checked. */
Status entry_material(const Item *entry, Material *material, Error *err);

#endif
