#include "app/report/mesh_report.h"

#include "mesh/geometry.h"
#include "mesh/topology.h"

static Status describe_sets(const Mesh *mesh, json_t **sets, Error *err)
{
    *sets = json_object();
    for (const MeshSet *set = mesh->sets.items; set < mesh->sets.items + mesh->sets.count; set++) {
        report_set(sets, set->name,
                   json_pack("{sI sI sI}", "nodes", (json_int_t)set->nodes.count, "faces", (json_int_t)set->faces.count,
                             "elements", (json_int_t)set->elements.count));
        if (!*sets)
            return FAIL(err, STATUS_BAD_INPUT, "the name of the mesh's set '%s' is not UTF-8; save the mesh as UTF-8",
                        set->name);
    }
    return STATUS_OK;
}

Status mesh_report(const Mesh *mesh, json_t **report, Error *err)
{
    int32_t max_valence = 0;
    double mean_valence = 0;
    json_t *sets = NULL;
    TRY(mesh_valence(mesh, &max_valence, &mean_valence, err));
    TRY(describe_sets(mesh, &sets, err));
    const MeshSurvey survey = mesh_survey(mesh);
    json_t *elements = json_object();
    for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++)
        if (survey.element_counts[kind])
            report_set(&elements, element_type(kind)->name, json_integer(survey.element_counts[kind]));
    const double *low = survey.bounds.low;
    const double *high = survey.bounds.high;
    *report =
        json_pack("{si so so s[ffffff] s{so so sI} s{si sf} so}", "nodes", mesh->node_count, "elements", elements,
                  "volume", report_number(survey.volume), "bounds", low[0], low[1], low[2], high[0], high[1], high[2],
                  "quality", "worst", report_number(survey.worst_quality), "mean", report_number(survey.mean_quality),
                  "worst_element", (json_int_t)mesh->element_ids[survey.worst_element], "valence", "max", max_valence,
                  "mean", mean_valence, "sets", sets);
    return STATUS_OK;
}

static double number(const json_t *object, const char *name)
{
    return json_number_value(json_object_get(object, name));
}

void mesh_report_print_counts(const json_t *report)
{
    const char *kind = NULL;
    const json_t *count = NULL;
    printf(LABEL "%.0f nodes", "mesh", number(report, "nodes"));
    json_object_foreach (json_object_get(report, "elements"), kind, count)
        printf(", %.0f %s", json_number_value(count), kind);
    putchar('\n');
}

void mesh_report_print(const json_t *report)
{
    const json_t *bounds = json_object_get(report, "bounds");
    const json_t *quality = json_object_get(report, "quality");
    const json_t *valence = json_object_get(report, "valence");
    mesh_report_print_counts(report);
    printf(LABEL "%g\n" LABEL, "volume", number(report, "volume"), "bounds");
    for (int i = 0; i < 3; i++)
        printf("%c from %g to %g%s", "xyz"[i], json_number_value(json_array_get(bounds, i)),
               json_number_value(json_array_get(bounds, 3 + i)), i < 2 ? ", " : "\n");
    printf(LABEL "mean %.3g, worst %.3g at element %.0f (1 is regular, 0 is flat)\n", "quality",
           number(quality, "mean"), number(quality, "worst"), number(quality, "worst_element"));
    printf(LABEL "mean %.3g, most %.0f elements at a node\n", "valence", number(valence, "mean"),
           number(valence, "max"));
    const char *name = NULL;
    const json_t *set = NULL;
    json_object_foreach (json_object_get(report, "sets"), name, set)
        printf(LABEL "%s: %.0f nodes, %.0f faces, %.0f elements\n", "set", name, number(set, "nodes"),
               number(set, "faces"), number(set, "elements"));
}
