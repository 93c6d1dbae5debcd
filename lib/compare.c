#include "solver/verify/compare.h"
#include "lib/session.h"
#include "output/folder.h"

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
                     layout->shared_locals.count, "copies_per_node", (double)layout->local_count / layout->node_count,
                     "strategies", rows);
}

static Status save_page(valence *session, Folder *folder, Error *err)
{
    SCOPED(gallery_release) Gallery gallery = {0};
    SCOPED(staging_release) Staging staging = {0};
    TRY(gallery_open(&session->job.model.mesh, 1, &gallery, err));
    TRY(page_stage(
        &(Page){&session->job, session->report, &session->journal, NULL, &gallery, session->simulation.problem.layout},
        &staging, err));
    return folder_commit(folder, &staging, err);
}

static Status compare_strategies(valence *session, Error *err)
{
    const Problem *problem = &session->simulation.problem;
    SCOPED(folder_close) Folder folder = {0};
    Comparison comparison;
    TRY(session_start(session, err));
    TRY(folder_open(session->job.output.directory.text, session->job.mesh_file.text, 0, &folder, err));
    TRY(folder_claim(&folder, REPORT_FILE, err));
    TRY(compare(problem, session->options.strategy == NOT_CHOSEN ? STRATEGY_AUTO : problem->settings.assembly.strategy,
                &comparison, err));
    TRY(session_set_model_report(session, describe(problem->layout, &comparison), err));
    return save_page(session, &folder, err);
}

valence_status valence_compare(valence *session)
{
    SERVE(session, compare_strategies(session, err));
}
