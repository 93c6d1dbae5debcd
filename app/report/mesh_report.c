#include "app/report/mesh_report.h"

#include "mesh/survey.h"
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

static json_t *describe_bounds(const Bounds *bounds)
{
    const double *low = bounds->low;
    const double *high = bounds->high;
    return json_pack("[ffffff]", low[0], low[1], low[2], high[0], high[1], high[2]);
}

/* As the file has them: a wedge that it writes as a hexahedron counts as one. */
static json_t *describe_elements(const Mesh *mesh, const MeshSurvey *survey)
{
    json_t *elements = json_object();
    for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++) {
        const int32_t *collapsed = mesh->collapsed_counts;
        const int32_t count = survey->element_counts[kind] - collapsed[kind] +
                              (kind == ELEMENT_HEX8    ? collapsed[ELEMENT_WEDGE6]
                               : kind == ELEMENT_HEX20 ? collapsed[ELEMENT_WEDGE15]
                                                       : 0);
        if (count)
            report_set(&elements, element_type(kind)->name, json_integer(count));
    }
    return elements;
}

static json_t *describe_quality(const Mesh *mesh, const MeshSurvey *survey)
{
    json_t *histograms = json_object();
    json_t *worst = json_array();
    for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++) {
        if (!survey->element_counts[kind])
            continue;
        json_t *counts = json_array();
        for (int bin = 0; bin < QUALITY_BINS; bin++)
            report_append(&counts, json_integer(survey->histogram[kind][bin]));
        report_set(&histograms, element_type(kind)->name, counts);
    }
    for (const RatedElement *rated = survey->worst; rated < survey->worst + survey->worst_count; rated++) {
        double centre[3];
        mesh_element_centre(mesh, rated->element, centre);
        report_append(&worst, json_pack("{sI sf so}", "element", (json_int_t)mesh->element_ids[rated->element],
                                        "quality", rated->quality, "position", report_numbers(centre, 3)));
    }
    return json_pack("{sf sf sI so so}", "worst", survey->worst->quality, "mean", survey->mean_quality, "worst_element",
                     (json_int_t)mesh->element_ids[survey->worst->element], "histograms", histograms, "worst_elements",
                     worst);
}

static json_t *describe_parts(const PartSurvey *parts)
{
    json_t *largest = json_array();
    for (const Part *part = parts->largest; part < parts->largest + MIN(parts->count, PARTS_LISTED); part++)
        report_append(&largest, json_pack("{si si so}", "nodes", part->node_count, "elements", part->element_count,
                                          "bounds", describe_bounds(&part->bounds)));
    return json_pack("{si so si}", "count", parts->count, "largest", largest, "coincident_nodes",
                     parts->coincident_count);
}

Status mesh_report(const Mesh *mesh, const Log *log, json_t **report, Error *err)
{
    int32_t max_valence = 0;
    double mean_valence = 0;
    json_t *sets = NULL;
    PartSurvey parts;
    TRY(mesh_valence(mesh, &max_valence, &mean_valence, err));
    TRY(mesh_survey_parts(mesh, &parts, err));
    TRY(describe_sets(mesh, &sets, err));
    if (parts.coincident_count) {
        Error text = {0};
        mesh_describe_coincidence(mesh, &parts, &text);
        log_warning(log, "%s", text.message);
    }
    const MeshSurvey survey = mesh_survey(mesh);
    *report = json_pack("{si so si so so so s{si sf} so so}", "nodes", mesh->node_count, "elements",
                        describe_elements(mesh, &survey), "collapsed_hexahedra",
                        mesh->collapsed_counts[ELEMENT_WEDGE6] + mesh->collapsed_counts[ELEMENT_WEDGE15], "volume",
                        report_number(survey.volume), "bounds", describe_bounds(&survey.bounds), "quality",
                        describe_quality(mesh, &survey), "valence", "max", max_valence, "mean", mean_valence, "parts",
                        describe_parts(&parts), "sets", sets);
    return *report ? STATUS_OK : FAIL(err, STATUS_MACHINE, "out of memory for the report");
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
    if (number(report, "collapsed_hexahedra") > 0)
        printf(" (%.0f hexahedra are collapsed, and solved as wedges)", number(report, "collapsed_hexahedra"));
    putchar('\n');
}

static double number_in(const json_t *list, size_t index)
{
    return json_number_value(json_array_get(list, index));
}

static void print_bounds(const json_t *owner)
{
    const json_t *bounds = json_object_get(owner, "bounds");
    for (int i = 0; i < 3; i++)
        printf("%c from %g to %g%s", "xyz"[i], number_in(bounds, i), number_in(bounds, 3 + i), i < 2 ? ", " : "\n");
}

/* No bar is empty unless its count is 0, since the few bad elements matter most. */
static void print_histogram(const char *kind, const json_t *counts)
{
    static const char bar[] = "########################################";
    double most = 0;
    for (int bin = 0; bin < QUALITY_BINS; bin++)
        most = fmax(most, number_in(counts, bin));
    for (int bin = 0; bin < QUALITY_BINS; bin++)
        printf("  %-16s %.1f to %.1f %10.0f %.*s\n", bin ? "" : kind, (double)bin / QUALITY_BINS,
               (bin + 1.0) / QUALITY_BINS, number_in(counts, bin),
               (int)ceil(number_in(counts, bin) / most * (sizeof bar - 1)), bar);
}

static void print_quality(const json_t *quality)
{
    const char *kind = NULL;
    const json_t *entry = NULL;
    size_t index = 0;
    printf(LABEL "mean %.3g (1 is regular, 0 is flat at a corner)\n", "quality", number(quality, "mean"));
    json_object_foreach (json_object_get(quality, "histograms"), kind, entry)
        print_histogram(kind, entry);
    json_array_foreach (json_object_get(quality, "worst_elements"), index, entry) {
        const json_t *position = json_object_get(entry, "position");
        printf(LABEL "%.3g in element %lld at (%g, %g, %g)\n", index ? "" : "worst", number(entry, "quality"),
               (long long)json_integer_value(json_object_get(entry, "element")), number_in(position, 0),
               number_in(position, 1), number_in(position, 2));
    }
}

static void print_parts(const json_t *parts)
{
    const json_t *part = NULL;
    size_t index = 0;
    if (number(parts, "count") == 1) {
        printf(LABEL "1\n", "connected parts");
        return;
    }
    printf(LABEL "%.0f, with %.0f coincident nodes between them\n", "connected parts", number(parts, "count"),
           number(parts, "coincident_nodes"));
    json_array_foreach (json_object_get(parts, "largest"), index, part) {
        printf(LABEL "%.0f elements, ", "", number(part, "elements"));
        print_bounds(part);
    }
}

void mesh_report_print(const json_t *report)
{
    const json_t *valence = json_object_get(report, "valence");
    mesh_report_print_counts(report);
    printf(LABEL "%g\n" LABEL, "volume", number(report, "volume"), "bounds");
    print_bounds(report);
    print_quality(json_object_get(report, "quality"));
    printf(LABEL "mean %.3g, most %.0f elements at a node\n", "valence", number(valence, "mean"),
           number(valence, "max"));
    print_parts(json_object_get(report, "parts"));
    const char *name = NULL;
    const json_t *set = NULL;
    json_object_foreach (json_object_get(report, "sets"), name, set)
        printf(LABEL "%s: %.0f nodes, %.0f faces, %.0f elements\n", "set", name, number(set, "nodes"),
               number(set, "faces"), number(set, "elements"));
}
