#include "solver/checks/compare.h"
#include "app/commands/commands.h"
#include "app/launch.h"

/* Every format is made from the same JSON rows. A null does not apply. */
static const struct {
    const char *name, *heading;
    double scale;
    int digits; /* after the point; negative for powers of ten */
} columns[] = {
    {"name", "strategy", 0, 0},
    {"seconds_per_step", "us/step", 1e6, 1},
    {"spread", "spread%", 100, 1},
    {"elements_per_second", "Melem/s", 1e-6, 1},
    {"bandwidth_share", "bandw%", 100, 0},
    {"prepare_seconds", "prep s", 1, 2},
    {"bytes", "MB", 1e-6, 1},
    {"error", "error", 1, -1},
    {"repeatable", "repeats", 0, 0},
    {"block_size", "block", 1, 0},
    {"registers", "regs", 1, 0},
    {"spill_bytes", "spill B", 1, 0},
    {"occupancy", "occup%", 100, 0},
    {"colors", "colours", 1, 0},
};

static json_t *number_if(bool applies, double value)
{
    return applies ? report_number(value) : json_null();
}

static json_t *count_if(bool applies, int32_t value)
{
    return applies ? json_integer(value) : json_null();
}

static json_t *describe_strategy(const Layout *layout, double bandwidth, const Measurement *measured)
{
    const AssemblyFacts *facts = &measured->facts;
    const bool kernel = facts->registers > 0;
    return json_pack("{ss sf sf sf sf sf sI so sb so so so so so}", "name", strategy_names[measured->strategy],
                     "seconds_per_step", measured->seconds_per_step, "spread", measured->spread, "elements_per_second",
                     layout->element_count / measured->seconds_per_step, "bandwidth_share",
                     (double)measured->traffic / measured->seconds_per_step / bandwidth, "prepare_seconds",
                     measured->prepare_seconds, "bytes", (json_int_t)measured->bytes, "error",
                     report_number(measured->error), "repeatable", measured->repeatable, "block_size",
                     count_if(kernel, facts->block_size), "registers", count_if(kernel, facts->registers),
                     "spill_bytes", count_if(kernel, facts->spill_bytes), "occupancy",
                     number_if(kernel, facts->occupancy), "colors", count_if(facts->colors > 0, facts->colors));
}

static json_t *describe(const Layout *layout, const Comparison *comparison)
{
    json_t *rows = json_array();
    for (int k = 0; k < comparison->count; k++)
        if (json_array_append_new(rows,
                                  describe_strategy(layout, comparison->bandwidth, &comparison->measurements[k]))) {
            json_decref(rows);
            return NULL;
        }
    return json_pack("{sf sf s{si si sf} so}", "bandwidth", comparison->bandwidth, "reference_seconds",
                     comparison->reference_seconds, "partition", "patches", layout->patch_count, "cut_nodes",
                     layout->shared_copies.count, "copies_per_node", (double)layout->copy_count / layout->node_count,
                     "strategies", rows);
}

static void print_csv(const json_t *rows)
{
    for (int c = 0; c < COUNT_OF(columns); c++)
        printf("%s%c", columns[c].name, c + 1 < COUNT_OF(columns) ? ',' : '\n');
    for (size_t r = 0; r < json_array_size(rows); r++)
        for (int c = 0; c < COUNT_OF(columns); c++) {
            const json_t *cell = json_object_get(json_array_get(rows, r), columns[c].name);
            if (json_is_string(cell))
                fputs(json_string_value(cell), stdout);
            else if (!json_is_null(cell))
                json_dumpf(cell, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
            putchar(c + 1 < COUNT_OF(columns) ? ',' : '\n');
        }
}

static void print_cell(const json_t *row, int c)
{
    const json_t *cell = json_object_get(row, columns[c].name);
    if (json_is_string(cell))
        printf("%-9s", json_string_value(cell));
    else if (!json_is_number(cell))
        printf(" %7s", json_is_null(cell) ? "-" : json_is_true(cell) ? "yes" : "no");
    else if (columns[c].digits < 0)
        printf(" %7.1e", json_number_value(cell));
    else
        printf(" %7.*f", columns[c].digits, columns[c].scale * json_number_value(cell));
}

static void print_table(const Launch *launch, const Comparison *comparison, const json_t *rows)
{
    const Layout *layout = &launch->problem.layout;
    const json_t *valence = json_object_get(json_object_get(launch->report, "mesh"), "valence");
    launch_print(launch);
    printf(LABEL "mean %.3g, most %.0f elements at a node\n", "valence",
           json_number_value(json_object_get(valence, "mean")), json_number_value(json_object_get(valence, "max")));
    printf(LABEL "%d patches cut %d nodes (%.0f%%); %.2f copies a node\n", "partition", layout->patch_count,
           layout->shared_copies.count, 100.0 * layout->shared_copies.count / layout->node_count,
           (double)layout->copy_count / layout->node_count);
    printf(LABEL "%.0f GB/s in a copy\n", "bandwidth", comparison->bandwidth / 1e9);
    printf(LABEL "%s\n\n", "a step is",
           problem_target(&launch->problem) == ASSEMBLE_FORCES ? "one whole time step" : "one assembly of the matrix");
    for (int c = 0; c < COUNT_OF(columns); c++)
        printf(c ? " %7s" : "%-9s", columns[c].heading);
    for (size_t r = 0; r < json_array_size(rows); r++) {
        putchar('\n');
        for (int c = 0; c < COUNT_OF(columns); c++)
            print_cell(json_array_get(rows, r), c);
    }
    putchar('\n');
}

Status command_compare(const Options *options, const Log *log, Error *err)
{
    SCOPED(launch_release) Launch launch = {0};
    Comparison comparison;
    TRY(launch_open(options, log, &launch, err));
    const Problem *problem = &launch.problem;
    TRY(compare(problem, options->strategy == NOT_CHOSEN ? STRATEGY_AUTO : problem->settings.assembly.strategy,
                &comparison, err));
    report_merge(&launch.report, describe(&problem->layout, &comparison));
    const json_t *rows = json_object_get(launch.report, "strategies");
    if (options->format == FORMAT_JSON || !rows)
        return report_print(launch.report, err);
    if (options->format == FORMAT_CSV)
        print_csv(rows);
    else if (!options->quiet)
        print_table(&launch, &comparison, rows);
    return STATUS_OK;
}
