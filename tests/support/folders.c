#include "tests/support/folders.h"

#include <sys/stat.h>

const char *config_of(const char *name)
{
    return format_text("tests/checkpoints/%s.cfg", name);
}

const char *within(const char *folder, const char *name)
{
    return scratch_path(format_text("%s/%s", folder, name));
}

static int stop_when_due(void *context, valence_event event, const char *text)
{
    int *reports_left = context;
    (void)text;
    return event == VALENCE_PROGRESS && (*reports_left)-- == 0;
}

valence_status run_until(const char *config, const char *backend, const char *folder, const char *const changes[],
                         int report)
{
    valence *session = valence_new();
    valence_listen(session, stop_when_due, &report);
    valence_option(session, "backend", backend);
    valence_option(session, "output", scratch_path(folder));
    for (int k = 0; changes[k]; k++)
        valence_set(session, changes[k]);
    valence_status status = valence_load(session, config);
    status = status == VALENCE_OK ? valence_run(session, 1) : status;
    error_format(&test_error, "%s", valence_error(session));
    valence_free(session);
    return status;
}

json_t *summary_in(const char *folder)
{
    json_t *summary = json_load_file(within(folder, "summary.json"), 0, NULL);
    EXPECT(summary, "%s has no summary", folder);
    return summary;
}

double result_in(const char *folder, const char *path)
{
    json_auto_t *summary = summary_in(folder);
    return number_at(json_at(summary, "results"), path);
}

ino_t identity_of(const char *path)
{
    struct stat facts = {0};
    stat(path, &facts);
    return facts.st_ino;
}
