#include "mesh/io/vtk/write.h"

#include "base/threads.h"
#include "mesh/io/vtk/grid.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 18, BLOCK_ROOM = BLOCK_BYTES + 1024, SAMPLE_BYTES = 4096, LARGE_ARRAY_BYTES = 1 << 22 };
enum { GRID_ARRAYS = 4, HEADER_WORDS = 3 };

static const struct {
    const char *name;
    int size;
} types[] = {
    [VTU_FLOAT64] = {"Float64", 8}, [VTU_ROUNDED_FLOAT32] = {"Float32", 4},
    [VTU_INT64] = {"Int64", 8},     [VTU_INT32] = {"Int32", 4},
    [VTU_UINT8] = {"UInt8", 1},
};

/* Gives the size of the result, or 0 on failure. */
static uint64_t deflate_bytes(const Bytef *bytes, int64_t size, int level, int strategy, Bytef *packed)
{
    z_stream stream = {.next_in = (Bytef *)bytes, .avail_in = (uInt)size, .next_out = packed, .avail_out = BLOCK_ROOM};
    const bool done = deflateInit2(&stream, level, Z_DEFLATED, MAX_WBITS, 8, strategy) == Z_OK &&
                      deflate(&stream, Z_FINISH) == Z_STREAM_END;
    deflateEnd(&stream);
    return done ? stream.total_out : 0;
}

/* Compressing takes longer than writing, so a block is stored as it is unless a sample shrinks by a quarter.
 * Reals seldom repeat but for zeros, and looking only for runs is several times faster. */
static uint64_t pack_bytes(const Bytef *bytes, int64_t size, bool reals, Bytef *packed)
{
    const int strategy = reals ? Z_RLE : Z_DEFAULT_STRATEGY;
    const bool shrinks = size <= SAMPLE_BYTES || deflate_bytes(bytes + (size - SAMPLE_BYTES) / 2, SAMPLE_BYTES,
                                                               Z_BEST_SPEED, strategy, packed) < SAMPLE_BYTES * 3 / 4;
    return deflate_bytes(bytes, size, shrinks ? Z_BEST_SPEED : Z_NO_COMPRESSION, strategy, packed);
}

static uint64_t pack_block(const VtuField *field, int64_t first_byte, int64_t size, Bytef *packed)
{
    if (field->type != VTU_ROUNDED_FLOAT32)
        return pack_bytes((const Bytef *)field->values + first_byte, size, field->type == VTU_FLOAT64, packed);
    float *rounded = malloc(BLOCK_BYTES);
    for (int64_t k = 0; rounded && k < size / 4; k++)
        rounded[k] = (float)((const double *)field->values)[first_byte / 4 + k];
    const uint64_t packed_size = rounded ? pack_bytes((const Bytef *)rounded, size, true, packed) : 0;
    free(rounded);
    return packed_size;
}

static Status pack(VtuGrid *grid, VtuField field, int64_t tuples, Error *err)
{
    const int64_t bytes = tuples * field.components * types[field.type].size;
    PackedArray array = {.field = field, .block_count = DIVIDE_UP(bytes, BLOCK_BYTES)};
    ALLOCATE(&grid->pool, array.header, HEADER_WORDS + array.block_count);
    ALLOCATE(&grid->pool, array.blocks, array.block_count * BLOCK_ROOM);
    array.header[0] = (uint64_t)array.block_count;
    array.header[1] = BLOCK_BYTES;
    array.header[2] = (uint64_t)bytes % BLOCK_BYTES;
    uint64_t *sizes = array.header + HEADER_WORDS;
#pragma omp parallel for num_threads(team_size()) schedule(dynamic) if (array.block_count > 1)
    for (int64_t b = 0; b < array.block_count; b++)
        sizes[b] = pack_block(&field, b * BLOCK_BYTES, MIN(BLOCK_BYTES, bytes - b * BLOCK_BYTES),
                              array.blocks + b * BLOCK_ROOM);
    array.size = (HEADER_WORDS + array.block_count) * sizeof(uint64_t);
    for (int64_t b = 0; b < array.block_count; b++) {
        if (!sizes[b])
            return FAIL(err, STATUS_MACHINE, "out of memory while compressing %s", field.name);
        array.size += sizes[b];
    }
    APPEND(&grid->pool, grid->arrays, array);
    return STATUS_OK;
}

static Status pack_fields(VtuGrid *grid, const VtuField *fields, int count, Error *err)
{
    for (int f = 0; f < count; f++)
        TRY(pack(grid, fields[f], fields[f].per_element ? grid->mesh->element_count : grid->mesh->node_count, err));
    return STATUS_OK;
}

Status vtu_pack_grid(const Mesh *mesh, const VtuField *fields, int field_count, VtuGrid *grid, Error *err)
{
    SCRATCH(scratch);
    const int32_t cells = mesh->element_count;
    uint8_t *codes = NULL;
    ALLOCATE(&scratch, codes, cells);
    for (int32_t e = 0; e < cells; e++)
        codes[e] = (uint8_t)vtk_cell_code(mesh->kinds[e]);
    grid->mesh = mesh;
    TRY(pack(grid, (VtuField){"points", VTU_FLOAT64, 3, false, mesh->coords}, mesh->node_count, err));
    TRY(pack(grid, (VtuField){"connectivity", VTU_INT32, 1, true, mesh->element_nodes}, mesh->first_node[cells], err));
    TRY(pack(grid, (VtuField){"offsets", VTU_INT32, 1, true, mesh->first_node + 1}, cells, err));
    TRY(pack(grid, (VtuField){"types", VTU_UINT8, 1, true, codes}, cells, err));
    return pack_fields(grid, fields, field_count, err);
}

/* Those arrays from `first` to `end` that are of the elements, or of the nodes. */
static void describe(FILE *stream, const VtuGrid *document, int64_t first, int64_t end, bool per_element)
{
    uint64_t offset = 0;
    for (int64_t a = 0; a < end; offset += document->arrays.items[a++].size) {
        const VtuField *field = &document->arrays.items[a].field;
        if (a >= first && field->per_element == per_element)
            fprintf(stream,
                    "<DataArray type=\"%s\" Name=\"%s\" NumberOfComponents=\"%d\" format=\"appended\" offset=\"%" PRIu64
                    "\"/>\n",
                    types[field->type].name, field->name, field->components, offset);
    }
}

static Status fill_file(FILE *stream, const void *context, Error *err)
{
    (void)err;
    const VtuGrid *document = context;
    const int64_t count = document->arrays.count;
    fprintf(stream,
            "<?xml version=\"1.0\"?>\n"
            "<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\" "
            "compressor=\"vtkZLibDataCompressor\">\n"
            "<UnstructuredGrid>\n<Piece NumberOfPoints=\"%d\" NumberOfCells=\"%d\">\n<Points>\n",
            document->mesh->node_count, document->mesh->element_count);
    describe(stream, document, 0, GRID_ARRAYS, false);
    fputs("</Points>\n<Cells>\n", stream);
    describe(stream, document, 0, GRID_ARRAYS, true);
    fprintf(stream, "</Cells>\n<PointData Vectors=\"%s\">\n", document->arrays.items[GRID_ARRAYS].field.name);
    describe(stream, document, GRID_ARRAYS, count, false);
    fputs("</PointData>\n<CellData>\n", stream);
    describe(stream, document, GRID_ARRAYS, count, true);
    fputs("</CellData>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_", stream);
    for (const PackedArray *array = document->arrays.items; array < document->arrays.items + count; array++) {
        fwrite(array->header, sizeof *array->header, (size_t)(HEADER_WORDS + array->block_count), stream);
        for (int64_t b = 0; b < array->block_count; b++)
            fwrite(array->blocks + b * BLOCK_ROOM, 1, array->header[HEADER_WORDS + b], stream);
        /* Only a hint: the disk starts on this array while the next is copied, which shortens the final sync. */
        if (array->size > LARGE_ARRAY_BYTES)
            (void)sync_file_range(fileno(stream), 0, 0, SYNC_FILE_RANGE_WRITE);
    }
    fputs("\n</AppendedData>\n</VTKFile>\n", stream);
    return STATUS_OK;
}

void vtu_grid_release(VtuGrid *grid)
{
    pool_release(&grid->pool);
}

Status vtu_pack_fields(const VtuGrid *grid, const VtuField *fields, int field_count, VtuGrid *document, Error *err)
{
    *document = (VtuGrid){.mesh = grid->mesh};
    for (int64_t a = 0; a < GRID_ARRAYS; a++)
        APPEND(&document->pool, document->arrays, grid->arrays.items[a]);
    TRY(pack_fields(document, fields, field_count, err));
    for (int64_t a = GRID_ARRAYS; a < grid->arrays.count; a++)
        APPEND(&document->pool, document->arrays, grid->arrays.items[a]);
    return STATUS_OK;
}

Status vtu_stage(const VtuGrid *document, const char *path, Staging *staging, Error *err)
{
    return file_stage(staging, path, fill_file, document, err);
}
