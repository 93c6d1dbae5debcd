#include "app/report/fields.h"

#include "base/file.h"
#include "mesh/io/vtk/write.h"

Status fields_write(const char *folder, const Model *model, const Solution *solution, const Results *results,
                    Error *err)
{
    const Mesh *mesh = &model->mesh;
    const VtuField of_state[] = {
        {"displacement", VTU_FLOAT64, 3, false, solution->displacement},
        {"stress", VTU_FLOAT64, STRESS_COMPONENTS, false, results->stress},
        {"von_mises", VTU_FLOAT64, 1, false, results->von_mises},
        {"reaction", VTU_FLOAT64, 3, false, solution->reaction},
        {"velocity", VTU_FLOAT64, 3, false, solution->velocity},
        {"plastic_strain", VTU_FLOAT64, 1, false, results->plastic_strain},
        {"contact_force", VTU_FLOAT64, 3, false, solution->contact},
    };
    SCRATCH(scratch);
    LIST(VtuField) fields = {0};
    char(*names)[32] = NULL;
    ALLOCATE(&scratch, names, solution->modes.count);
    for (int k = 0; k < COUNT_OF(of_state) && !solution->modes.count; k++)
        if (of_state[k].values)
            APPEND(&scratch, fields, of_state[k]);
    for (int m = 0; m < solution->modes.count; m++) {
        snprintf(names[m], sizeof *names, "mode_%d", m + 1);
        APPEND(&scratch, fields, (VtuField){names[m], VTU_FLOAT64, 3, false, solution->modes.items[m].shape});
    }
    APPEND(&scratch, fields, (VtuField){"node_id", VTU_INT64, 1, false, mesh->node_ids});
    APPEND(&scratch, fields, (VtuField){"element_id", VTU_INT64, 1, true, mesh->element_ids});
    APPEND(&scratch, fields, (VtuField){"material", VTU_INT32, 1, true, model->material_of});
    Path path;
    TRY(path_join(folder, "result.vtu", &path, err));
    return vtu_write(path.text, mesh, fields.items, (int)fields.count, err);
}
