#include "output/adoption.h"

#include "output/checkpoint.h"
#include "output/names.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* As release 0.1 began them. */
static const char report_start[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" "
    "content=\"width=device-width, initial-scale=1\">\n<title>valence</title>";
static const char series_start[] = "step,time,strain_energy,kinetic_energy,hourglass_energy,plastic_work,";
static const char collection_start[] =
    "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n";
static const char grid_start[] =
    "<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"LittleEndian\" "
    "header_type=\"UInt64\" compressor=\"vtkZLibDataCompressor\">\n<UnstructuredGrid>";

static Status adopt(Ledger *ledger, const char *name, const char *start, Error *err)
{
    Path path;
    TRY(path_join(ledger->folder, name, &path, err));
    return file_starts_with(path.text, start) ? ledger_add(ledger, name, path.text, err) : STATUS_OK;
}

static bool is_summary(const char *path)
{
    json_auto_t *summary = file_digest(path) ? json_load_file(path, 0, NULL) : NULL;
    return json_unpack(summary, "{s:s s:s s:b s:{} s:{}}", "version", &(const char *){0}, "backend", &(const char *){0},
                       "complete", &(int){0}, "results", "seconds") == 0;
}

/* `last_frame` is the highest that it lists. */
static Status adopt_collection(Ledger *ledger, int64_t *last_frame, Error *err)
{
    static const char attribute[] = "file=\"";
    SCRATCH(scratch);
    FileContents text = {0};
    Path path;
    TRY(path_join(ledger->folder, COLLECTION_FILE, &path, err));
    if (!file_starts_with(path.text, collection_start))
        return STATUS_OK;
    TRY(file_read(path.text, &scratch, &text, err));
    for (char *name = strstr(text.bytes, attribute); name; name = strstr(name, attribute)) {
        name += strlen(attribute);
        const int64_t number = strtoll(name + strcspn(name, "0123456789\""), NULL, 10);
        const FrameName frame = frame_name(number);
        const char *own = number ? frame.text : RESULT_FILE;
        if (strncmp(name, own, strlen(own)) != 0 || name[strlen(own)] != '"')
            return STATUS_OK; /* the user has made it theirs */
        TRY(adopt(ledger, own, grid_start, err));
        *last_frame = MAX(*last_frame, number);
    }
    return ledger_add(ledger, COLLECTION_FILE, path.text, err);
}

Status ledger_adopt(Ledger *ledger, bool was_used, Error *err)
{
    Path summary;
    Path checkpoint;
    int64_t frame = 0;
    TRY(path_join(ledger->folder, SUMMARY_FILE, &summary, err));
    TRY(path_join(ledger->folder, CHECKPOINT_FILE, &checkpoint, err));
    const bool has_summary = is_summary(summary.text);
    const bool has_checkpoint = file_is_checkpoint(checkpoint.text);
    if (!has_summary && !has_checkpoint && !was_used)
        return STATUS_OK;
    if (has_summary)
        TRY(ledger_add(ledger, SUMMARY_FILE, summary.text, err));
    TRY(adopt(ledger, REPORT_FILE, report_start, err));
    TRY(adopt(ledger, SERIES_FILE, series_start, err));
    TRY(adopt_collection(ledger, &frame, err));
    /* A run that was killed had not yet listed its last frames. */
    for (bool goes_on = has_checkpoint && !ledger_latest(ledger, RESULT_FILE); goes_on;) {
        const FrameName name = frame_name(++frame);
        TRY(adopt(ledger, name.text, grid_start, err));
        goes_on = ledger_latest(ledger, name.text);
    }
    return STATUS_OK;
}
