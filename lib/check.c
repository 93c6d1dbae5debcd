/* What can be told of a model without solving it. */
#include "lib/session.h"
#include "solver/cpu/cpu.h"
#include "solver/model/freedom.h"
#include "solver/model/loads.h"
#include "solver/procedures/explicit/critical_step.h"
#include "solver/procedures/explicit/mass_scaling.h"

typedef struct {
    double mass;    /* of the materials that have a density */
    double load[3]; /* the sum of all loads at factor 1, on the undeformed body */
    int64_t constrained_count;
    double size[3];
    Schedule schedule; /* of a transient analysis, as it would start */
} Totals;

static Status find_totals(const LoadStep *load_step, Totals *totals, Error *err)
{
    const Model *model = load_step->model;
    const Mesh *mesh = &model->mesh;
    SCRATCH(scratch);
    double(*forces)[3] = NULL;
    ALLOCATE(&scratch, forces, mesh->node_count);
    for (int32_t e = 0; e < mesh->element_count; e++)
        totals->mass += model->materials.items[model->material_of[e]].density * mesh_element_volume(mesh, e);
    FOR_EACH (const Load, load, load_step->loads) {
        load_add_forces(mesh, load, forces);
        for (int i = 0; i < 3 && load->kind == LOAD_GRAVITY; i++)
            totals->load[i] += totals->mass * load->value[i];
    }
    const Bounds bounds = bounds_of(mesh->coords, mesh->node_count);
    for (int i = 0; i < 3; i++)
        totals->size[i] = bounds.high[i] - bounds.low[i];
    for (int32_t n = 0; n < mesh->node_count; n++)
        for (int i = 0; i < 3; i++) {
            totals->load[i] += forces[n][i];
            totals->constrained_count += load_step->dirichlet_of[n][i] != UNCONSTRAINED;
        }
    return STATUS_OK;
}

/* On the CPU, so that checking needs no GPU whatever the config asks for. */
static Status find_time_step(const Model *model, const Log *log, double *time_step, Error *err)
{
    SCOPED(backend_close) Backend *backend = NULL;
    TRY(cpu_open(cpu_widest_vectors(), &backend, err));
    SCOPED(simulation_release) Simulation simulation = {0};
    SCOPED(dynamics_release) Dynamics dynamics = {0};
    SCOPED(critical_step_release) CriticalStep critical = {0};
    TRY(simulation_open(model, backend, log, &default_settings, &simulation, err));
    TRY(dynamics_open_scaled(&simulation.problem, &dynamics, err));
    TRY(critical_step_open(&dynamics, dynamics.inertias, &critical, err));
    return stable_step_choose(&critical, time_step, err);
}

static json_t *describe_materials(const Model *model)
{
    json_t *materials = json_array();
    for (int64_t m = 0; m < model->materials.count; m++) {
        const Material *material = &model->materials.items[m];
        report_append(&materials,
                      json_pack("{ss sf sf}", "model", law_names[material->behaviour.law], "shear",
                                material->parameters[PARAMETER_SHEAR], "bulk", material->parameters[PARAMETER_BULK]));
    }
    return materials;
}

static Status check(valence *session, Error *err)
{
    const Model *model = &session->job.model;
    const LoadStep *load_step = model->load_steps.items;
    Totals totals = {0};
    TRY(session_require_model(session, err));
    if (!analysis_has_inertia(load_step->analysis.type))
        TRY(load_step_require_restraint(load_step, err));
    TRY(find_totals(load_step, &totals, err));
    SCRATCH(scratch);
    if (load_step->analysis.type == ANALYSIS_EXPLICIT) {
        double time_step = 0;
        TRY(find_time_step(model, &session->log, &time_step, err));
        TRY(schedule_plan_explicit(load_step, time_step, 0, &scratch, &totals.schedule, err));
        totals.schedule.time_step = schedule_step_before(&totals.schedule, totals.schedule.steps);
    } else if (load_step->analysis.type == ANALYSIS_IMPLICIT) {
        TRY(schedule_plan_increments(load_step, &session->log, &scratch, &totals.schedule, err));
    }
    json_t *report = json_pack("{ss sO so sI sI so so so sf sI}", "analysis", analysis_names[load_step->analysis.type],
                               "mesh", json_object_get(session->header, "mesh"), "materials", describe_materials(model),
                               "unknowns", 3 * (json_int_t)model->mesh.node_count, "held_unknowns",
                               (json_int_t)totals.constrained_count, "mass", report_number(totals.mass), "total_load",
                               report_numbers(totals.load, 3), "size", report_numbers(totals.size, 3), "time_step",
                               totals.schedule.time_step, "steps", (json_int_t)totals.schedule.steps);
    return session_set_report(session, report, err);
}

valence_status valence_check(valence *session)
{
    SERVE(session, check(session, err));
}
