/* Making patterns in the back end. Results belong to the arena, and a failure is recorded in its back end. */
#ifndef SOLVER_LINEAR_MULTIGRID_PATTERNS_H
#define SOLVER_LINEAR_MULTIGRID_PATTERNS_H

#include "solver/backend.h"

/* Turns [count] lengths and a zero into [count + 1] starts in place, and returns their total. */
int32_t scan_lengths(Backend *backend, int32_t *values, int32_t count);

/* Negative columns of `left` are skipped. */
Pattern pattern_product(Arena *arena, Pattern left, Pattern right, int32_t column_count);

/* `source_entries` gets, for each entry, the one of the source that it came from. It may be NULL. */
Pattern pattern_transpose(Arena *arena, Pattern source, int32_t column_count, const int32_t **source_entries);

const uint64_t *pattern_sign(Arena *arena, Pattern pattern);

#endif
