#include "app/commands/commands.h"
#include "app/report/mesh_report.h"
#include "base/clock.h"
#include "mesh/io/read.h"

Status command_info(const Options *options, const Log *log, Error *err)
{
    SCOPED(mesh_release) Mesh mesh = {0};
    json_auto_t *report = NULL;
    double start = clock_seconds();
    TRY(mesh_read(options->path, log, &mesh, err));
    const double seconds = clock_lap(&start);
    TRY(mesh_report(&mesh, log, &report, err));
    if (options->format == FORMAT_JSON) {
        report_set(&report, "seconds", json_pack("{sf}", "read", seconds));
        return report_print(report, err);
    }
    if (!options->quiet)
        mesh_report_print(report);
    return STATUS_OK;
}
