#include "solver/model/material.h"

#define LAW_NAME(name, enumerator, finite_strain) #name,
const char *const law_names[LAW_COUNT] = {EACH_LAW(LAW_NAME)};

bool law_is_finite_strain(Law law)
{
#define LAW_FINITE_STRAIN(name, enumerator, finite_strain) finite_strain,
    static const bool finite[LAW_COUNT] = {EACH_LAW(LAW_FINITE_STRAIN)};
    return finite[law];
}

void material_set_young(Material *material, double young, double poisson)
{
    material->parameters[PARAMETER_SHEAR] = young / (2 * (1 + poisson));
    material->parameters[PARAMETER_BULK] = young / (3 * (1 - 2 * poisson));
}
