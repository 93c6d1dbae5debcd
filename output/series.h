/* Energies, probes and forces over time. */
#ifndef OUTPUT_SERIES_H
#define OUTPUT_SERIES_H

#include "base/archive.h"
#include "base/file.h"
#include "solver/results/results.h"

enum { COLUMN_STEP, COLUMN_TIME };

typedef struct {
    const char *name;
    const char *plot; /* the title of the plot that it belongs in; NULL for none */
} Column;

typedef struct {
    Pool pool;
    const Model *model;
    LIST(Column) columns;
    int64_t first_maximum, first_obstacle; /* columns */
    LIST(double) values;                   /* row by row */
} Series;

Status series_open(const Model *model, Series *series, Error *err);
void series_release(Series *series);

static inline int64_t series_row_count(const Series *series)
{
    return series->columns.count ? series->values.count / series->columns.count : 0;
}

/* Of the load step under way. */
int64_t series_first_row_of(const Series *series, int32_t load_step);

/* Any thread may fill a row. */
void series_fill_row(const Series *series, const Solution *solution, const Results *results, double row[]);
Status series_add_row(Series *series, const double row[], Error *err);

typedef struct {
    double value, time;
} Peak;

/* The largest over a load step's samples. */
typedef struct {
    Peak displacement, von_mises;
    int64_t sample_count;
} Peaks;

/* It also raises the obstacles' peaks, which a checkpoint of release 0.1 has only in its samples. */
Peaks series_find_peaks(const Series *series, int32_t load_step, double obstacle_peaks[]);

Status series_exchange(Series *series, Archive *archive, Error *err);

Status series_stage_csv(const Series *series, const char *path, Staging *staging, Error *err);

#endif
