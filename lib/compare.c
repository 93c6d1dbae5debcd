#include "lib/session.h"
#include "output/comparison.h"
#include "output/folder.h"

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
    const Contenders contenders = {session->options.strategy == NOT_CHOSEN ? STRATEGY_AUTO
                                                                           : problem->settings.assembly.strategy,
                                   problem->settings.assembly.partitioner};
    TRY(compare(problem, contenders, &comparison, err));
    TRY(session_set_model_report(session, comparison_report(problem->layout, &comparison), err));
    return save_page(session, &folder, err);
}

valence_status valence_compare(valence *session)
{
    SERVE(session, compare_strategies(session, err));
}
