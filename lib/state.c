/* Reading the present state. */
#include "base/clock.h"
#include "base/text.h"
#include "lib/session.h"
#include "output/fields.h"
#include "output/summary.h"
#include "solver/discrete/contact/records.h"

#include <stdlib.h>
#include <string.h>

Status session_take_results(valence *session, Error *err)
{
    double start = clock_seconds();
    TRY(results_compute(&session->simulation.problem, &session->solution, &session->results, err));
    TRY(diagnostics_warn(&session->simulation.problem, &session->solution, &session->results, true,
                         &session->diagnostics, err));
    const Maxima *maxima = &session->results.maxima;
    const double time = solution_total_time(&session->solution);
    session->peaks = (Peaks){{maxima->displacement.value, time}, {maxima->von_mises.value, time}, 1};
    session->solution.seconds.results += clock_lap(&start);
    session->solution.seconds.read = session->read_seconds;
    session->has_results = true;
    return STATUS_OK;
}

static Status require_state(const valence *session, Error *err)
{
    TRY(session_require_model(session, err));
    const Procedure *procedure = session->simulation.procedure;
    const bool is_unsolved =
        procedure && analysis_is_linear(session->simulation.load_step.analysis.type) && !procedure_has_ended(procedure);
    if (session->has_results || (procedure && !is_unsolved && (session->failure == STATUS_OK || procedure->stuck)))
        return STATUS_OK;
    return FAIL(err, STATUS_BAD_INPUT, "there is no state to read, since no solve or step has succeeded");
}

Status session_require_results(valence *session, Error *err)
{
    TRY(require_state(session, err));
    if (session->has_results)
        return STATUS_OK;
    session_forget_state(session);
    TRY(procedure_conclude(session->simulation.procedure, STATUS_OK, &session->solution, err));
    return session_take_results(session, err);
}

/* Whether the procedure has the present state, and no results have been taken from it. */
static bool is_between_steps(const valence *session)
{
    return session->simulation.procedure && !session->has_results &&
           !analysis_is_eigenproblem(session->simulation.load_step.analysis.type) &&
           require_state(session, &(Error){0}) == STATUS_OK;
}

bool session_is_live_displacement(const valence *session, const char *field)
{
    return text_same_name(field, "displacement") && is_between_steps(session);
}

static Status read_displacement(valence *session, const double **values, Error *err)
{
    const Problem *problem = &session->simulation.problem;
    if (!session->displacement)
        ALLOCATE(&session->pool, session->displacement, problem->layout->node_count);
    *values = *session->displacement;
    return problem->backend->on_host
               ? download_nodal(problem->discretization, problem->state->displacement, session->displacement, err)
               : session_fetch_displacement(session, session->displacement, err);
}

static Status require_fields(valence *session, Error *err)
{
    TRY(session_require_results(session, err));
    return session->fields.count
               ? STATUS_OK
               : fields_list(&session->simulation.problem, &session->solution, &session->results,
                             session->job.output.strains, &session->results.pool, &session->fields, err);
}

Status session_read(valence *session, const char *field, const double **values, int64_t *count, Error *err)
{
    const Mesh *mesh = &session->job.model.mesh;
    TRY(session_require_model(session, err));
    *count = 3 * (int64_t)mesh->node_count;
    *values = *mesh->coords;
    if (text_same_name(field, "coordinates"))
        return STATUS_OK;
    if (session_is_live_displacement(session, field))
        return read_displacement(session, values, err);
    TRY(require_fields(session, err));
    const char *names[VTU_MAX_FIELDS];
    int index = 0;
    for (int64_t f = 0; f < session->fields.count; f++)
        names[f] = session->fields.items[f].name;
    TRY(text_choose(field, names, (int)session->fields.count, "field", &index, err));
    *values = session->fields.items[index].values;
    *count = (int64_t)session->fields.items[index].components *
             (session->fields.items[index].per_element ? mesh->element_count : mesh->node_count);
    return STATUS_OK;
}

valence_status valence_read(valence *session, const char *field, const double **values, int64_t *count)
{
    SERVE_GIVEN(session, session_read(session, field, values, count, err), field, values, count);
}

static Status describe_field(valence *session, int index, valence_field *field, Error *err)
{
    TRY(require_fields(session, err));
    const VtuField own = index >= 0 && index < session->fields.count ? session->fields.items[index] : (VtuField){0};
    *field = (valence_field){own.name, own.components, own.per_element};
    return STATUS_OK;
}

valence_status valence_describe_field(valence *session, int index, valence_field *field)
{
    SERVE_GIVEN(session, describe_field(session, index, field, err), field);
}

static Status read_mesh(const valence *session, valence_mesh *view, Error *err)
{
    const Mesh *mesh = &session->job.model.mesh;
    TRY(session_require_model(session, err));
    *view = (valence_mesh){mesh->node_count,    mesh->element_count, *mesh->coords,     mesh->first_node,
                           mesh->element_nodes, mesh->node_ids,      mesh->element_ids, session->job.model.material_of};
    return STATUS_OK;
}

valence_status valence_read_mesh(valence *session, valence_mesh *mesh)
{
    SERVE_GIVEN(session, read_mesh(session, mesh, err), mesh);
}

static Status read_obstacle_force(valence *session, const char *name, double force[3], Error *err)
{
    const Model *model = &session->job.model;
    SCRATCH(scratch);
    double(*forces)[3] = NULL;
    int index = 0;
    TRY(require_state(session, err));
    TRY(text_choose(name, model->obstacle_names.items, (int)model->obstacles.count, "obstacle", &index, err));
    ALLOCATE(&scratch, forces, model->obstacles.count);
    TRY(contact_records_read(&session->simulation.problem, &(ContactResults){.on_obstacles = forces}, err));
    memcpy(force, forces[index], sizeof *forces);
    return STATUS_OK;
}

valence_status valence_obstacle_force(valence *session, const char *name, double force[3])
{
    SERVE_GIVEN(session, read_obstacle_force(session, name, force, err), name, force);
}

static Status require_reactions(valence *session, Error *err)
{
    const int64_t count = session->job.model.reaction_sets.count;
    if (session->has_reactions)
        return STATUS_OK;
    if (!session->reactions)
        ALLOCATE(&session->pool, session->reactions, count);
    memset(session->reactions, 0, (size_t)count * sizeof *session->reactions);
    TRY(procedure_find_reactions(session->simulation.procedure, session->reactions, err));
    for (int64_t k = 0; k < 3 * count; k++)
        if (!isfinite(session->reactions[k / 3][k % 3]))
            return FAIL(err, STATUS_FAILED, "by time %g the reactions are no longer finite", valence_time(session));
    session->has_reactions = true;
    return STATUS_OK;
}

static Status read_reaction(valence *session, const char *set, double force[3], Error *err)
{
    const Model *model = &session->job.model;
    int index = 0;
    const bool is_quick = is_between_steps(session);
    TRY((is_quick ? require_reactions : session_require_results)(session, err));
    TRY(text_choose(set, model->reaction_sets.items, (int)model->reaction_sets.count, "constrained set", &index, err));
    memcpy(force, (is_quick ? session->reactions : session->results.reactions)[index], sizeof(double[3]));
    return STATUS_OK;
}

valence_status valence_reaction(valence *session, const char *set, double force[3])
{
    SERVE_GIVEN(session, read_reaction(session, set, force, err), set, force);
}

static json_t *summarize_load_step(const valence *session)
{
    const LoadStep *load_step = &session->simulation.load_step;
    json_t *summary = *load_step->name ? json_pack("{ss ss sf}", "name", load_step->name, "analysis",
                                                   analysis_names[load_step->analysis.type], "start_time",
                                                   session->solution.start_time)
                                       : json_object();
    report_merge(&summary,
                 summary_report(&session->simulation.problem, &session->solution, &session->results, &session->peaks));
    if (session->restarted_at)
        report_set(&summary, "restarted_at", json_integer(session->restarted_at));
    return summary;
}

Status session_summarize(valence *session, Error *err)
{
    json_t *summary = summarize_load_step(session);
    if (model_has_named_steps(&session->job.model))
        summary = summary_of_load_steps(session->earlier_steps, summary);
    return session_set_model_report(session, summary, err);
}

Status session_leave_load_step(valence *session, Error *err)
{
    TRY(session_require_results(session, err));
    if (json_array_append_new(session->earlier_steps, summarize_load_step(session)) != 0)
        return FAIL(err, STATUS_MACHINE, "out of memory for the report");
    TRY(simulation_leave_step(&session->simulation, &session->solution, err));
    session_forget_state(session);
    session->read_seconds = 0;
    session->restarted_at = 0;
    session->diagnostics = 0;
    return STATUS_OK;
}

Status session_locate(const valence *session, Status status, Error *err)
{
    const char *name = session->simulation.load_step.name;
    return name && *name ? error_locate(err, status, "in the load step '%s'", name) : status;
}

static Status give_report(valence *session, const char **json, Error *err)
{
    if (!session->report) {
        TRY(session_require_results(session, err));
        TRY(session_summarize(session, err));
    }
    free(session->report_text);
    *json = session->report_text = json_dumps(session->report, JSON_INDENT(2));
    return *json ? STATUS_OK : FAIL(err, STATUS_MACHINE, "out of memory for the report");
}

valence_status valence_report(valence *session, const char **json)
{
    SERVE_GIVEN(session, give_report(session, json, err), json);
}
