#include "app/commands/commands.h"
#include "app/report/mesh_report.h"
#include "mesh/io/read.h"

Status command_info(const Options *options, const Log *log, Error *err)
{
    (void)log;
    SCOPED(mesh_release) Mesh mesh = {0};
    json_auto_t *report = NULL;
    TRY(mesh_read(options->path, &mesh, err));
    TRY(mesh_report(&mesh, &report, err));
    if (options->format == FORMAT_JSON)
        return report_print(report, err);
    if (!options->quiet)
        mesh_report_print(report);
    return STATUS_OK;
}
