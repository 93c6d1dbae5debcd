#include "solver/linear/multigrid/patterns.h"

/* Returns the total. */
static double scan(Backend *backend, int32_t *values, int64_t count)
{
    ARENA(scratch, backend);
    const int64_t chunk_count = DIVIDE_UP(count, SCAN_CHUNK);
    int32_t *chunks = arena_allocate(&scratch, chunk_count, sizeof *chunks);
    const double total = RUN(backend, sum_chunk, chunk_count, count, values, chunks);
    if (total > INT32_MAX)
        backend_fail(backend, STATUS_MACHINE, "a multigrid level would have %.3g entries; the limit is %d", total,
                     INT32_MAX);
    if (chunk_count > 1)
        scan(backend, chunks, chunk_count);
    else
        backend_clear(backend, chunks, sizeof *chunks);
    RUN(backend, scan_chunk, chunk_count, count, values, chunks);
    return total;
}

int32_t scan_lengths(Backend *backend, int32_t *values, int32_t count)
{
    const double total = scan(backend, values, (int64_t)count + 1);
    return backend->status == STATUS_OK ? (int32_t)total : 0;
}

Pattern pattern_product(Arena *arena, Pattern left, Pattern right)
{
    Backend *backend = arena->backend;
    int32_t *row_start = arena_allocate(arena, left.row_count + 1, sizeof *row_start);
    RUN(backend, multiply_patterns, left.row_count, left, right, row_start, NULL);
    const int32_t entry_count = scan_lengths(backend, row_start, left.row_count);
    int32_t *columns = arena_allocate(arena, entry_count, sizeof *columns);
    RUN(backend, multiply_patterns, left.row_count, left, right, row_start, columns);
    return (Pattern){left.row_count, entry_count, row_start, columns};
}

Pattern pattern_transpose(Arena *arena, Pattern source, int32_t column_count, const int32_t **source_entries)
{
    Backend *backend = arena->backend;
    ARENA(scratch, backend);
    Transposition work = {.source = source};
    NEW_ARRAY(arena, work.row_start, column_count + 1);
    NEW_ARRAY(&scratch, work.places, source.entry_count);
    backend_run(backend, KERNEL_claim_place, source.entry_count, &work);
    const int32_t entry_count = scan_lengths(backend, work.row_start, column_count);
    NEW_ARRAY(&scratch, work.unsorted, entry_count);
    NEW_ARRAY(arena, work.columns, entry_count);
    NEW_ARRAY(source_entries ? arena : &scratch, work.entries, entry_count);
    backend_run(backend, KERNEL_take_place, source.entry_count, &work);
    backend_run(backend, KERNEL_rank_place, entry_count, &work);
    if (source_entries)
        *source_entries = work.entries;
    return (Pattern){column_count, entry_count, work.row_start, work.columns};
}

const uint64_t *pattern_sign(Arena *arena, Pattern pattern)
{
    uint64_t *signatures = arena_allocate(arena, pattern.row_count, sizeof *signatures);
    RUN(arena->backend, sign_row, pattern.row_count, pattern, signatures);
    return signatures;
}
