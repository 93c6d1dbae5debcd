#include "gpu/forces/items.h"

#include "mesh/partition/fans.h"

const ItemShape *patch_shape(const Model *model, const Layout *layout, const Patch *patch)
{
    const Group *group = &layout->groups.items[patch->group];
    return item_shape(group->kind, model->materials.items[group->region].behaviour.formulation, LAYOUT_PATCHES);
}

int item_locals(const Layout *layout, const Patch *patch, int lanes, int32_t item, uint16_t locals[MAX_NODES])
{
    const ElementKind kind = layout->groups.items[patch->group].kind;
    const uint16_t *corners = layout->corners + patch->first_corner;
    if (kind == ELEMENT_TET4)
        return fan_locals(layout, patch, item, locals);
    const int count = element_type(kind)->node_count;
    for (int a = 0; a < count; a++)
        locals[a] = corners[item * count + item_corner(lanes, a)];
    return count;
}
