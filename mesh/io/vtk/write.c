#include "mesh/io/vtk/write.h"

#include "mesh/io/vtk/grid.h"

#include <inttypes.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 18, GRID_ARRAYS = 4, HEADER_WORDS = 3 };

static const struct {
    const char *name;
    int size;
} types[] = {
    [VTU_FLOAT64] = {"Float64", 8},
    [VTU_INT64] = {"Int64", 8},
    [VTU_INT32] = {"Int32", 4},
    [VTU_UINT8] = {"UInt8", 1},
};

typedef struct {
    VtuField field;
    int64_t block_count;
    uint64_t *header; /* block count, block size, size of a last partial block, then each compressed size */
    Bytef *blocks;    /* [block_count][compressBound(BLOCK_BYTES)] */
    uint64_t offset;  /* in the appended data */
} PackedArray;

typedef struct {
    const Mesh *mesh;
    PackedArray arrays[GRID_ARRAYS + VTU_MAX_FIELDS];
    int count;
    uint64_t size;
} Document;

static Status pack(Document *document, VtuField field, int64_t tuples, Pool *pool, Error *err)
{
    const int64_t bytes = tuples * field.components * types[field.type].size;
    const uLong room = compressBound(BLOCK_BYTES);
    PackedArray *array = &document->arrays[document->count++];
    *array = (PackedArray){.field = field, .block_count = DIVIDE_UP(bytes, BLOCK_BYTES), .offset = document->size};
    ALLOCATE(pool, array->header, HEADER_WORDS + array->block_count);
    ALLOCATE(pool, array->blocks, array->block_count * room);
    array->header[0] = (uint64_t)array->block_count;
    array->header[1] = BLOCK_BYTES;
    array->header[2] = (uint64_t)bytes % BLOCK_BYTES;

    int failures = 0;
    uint64_t total = (HEADER_WORDS + array->block_count) * sizeof(uint64_t);
#pragma omp parallel for reduction(+ : failures, total)
    for (int64_t b = 0; b < array->block_count; b++) {
        uLongf size = room;
        failures += compress2(array->blocks + b * room, &size, (const Bytef *)field.values + b * BLOCK_BYTES,
                              (uLong)MIN(BLOCK_BYTES, bytes - b * BLOCK_BYTES), Z_BEST_SPEED) != Z_OK;
        array->header[HEADER_WORDS + b] = size;
        total += size;
    }
    document->size += total;
    return failures ? FAIL(err, STATUS_MACHINE, "out of memory while compressing %s", field.name) : STATUS_OK;
}

static void describe(FILE *stream, const PackedArray *array)
{
    fprintf(stream,
            "<DataArray type=\"%s\" Name=\"%s\" NumberOfComponents=\"%d\" format=\"appended\" offset=\"%" PRIu64
            "\"/>\n",
            types[array->field.type].name, array->field.name, array->field.components, array->offset);
}

static void describe_fields(FILE *stream, const Document *document, bool per_element)
{
    for (int a = GRID_ARRAYS; a < document->count; a++)
        if (document->arrays[a].field.per_element == per_element)
            describe(stream, &document->arrays[a]);
}

static Status fill_file(FILE *stream, const void *context, Error *err)
{
    (void)err;
    const Document *document = context;
    fprintf(stream,
            "<?xml version=\"1.0\"?>\n"
            "<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\" "
            "compressor=\"vtkZLibDataCompressor\">\n"
            "<UnstructuredGrid>\n<Piece NumberOfPoints=\"%d\" NumberOfCells=\"%d\">\n<Points>\n",
            document->mesh->node_count, document->mesh->element_count);
    describe(stream, &document->arrays[0]);
    fputs("</Points>\n<Cells>\n", stream);
    for (int a = 1; a < GRID_ARRAYS; a++)
        describe(stream, &document->arrays[a]);
    fprintf(stream, "</Cells>\n<PointData Vectors=\"%s\">\n", document->arrays[GRID_ARRAYS].field.name);
    describe_fields(stream, document, false);
    fputs("</PointData>\n<CellData>\n", stream);
    describe_fields(stream, document, true);
    fputs("</CellData>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_", stream);
    for (int a = 0; a < document->count; a++) {
        const PackedArray *array = &document->arrays[a];
        fwrite(array->header, sizeof *array->header, (size_t)(HEADER_WORDS + array->block_count), stream);
        for (int64_t b = 0; b < array->block_count; b++)
            fwrite(array->blocks + b * compressBound(BLOCK_BYTES), 1, array->header[HEADER_WORDS + b], stream);
    }
    fputs("\n</AppendedData>\n</VTKFile>\n", stream);
    return STATUS_OK;
}

Status vtu_write(const char *path, const Mesh *mesh, const VtuField *fields, int field_count, Error *err)
{
    SCRATCH(scratch);
    const int32_t cells = mesh->element_count;
    uint8_t *codes = NULL;
    ALLOCATE(&scratch, codes, cells);
    for (int32_t e = 0; e < cells; e++)
        codes[e] = (uint8_t)vtk_cell_code(mesh->kinds[e]);

    Document document = {.mesh = mesh};
    TRY(pack(&document, (VtuField){"points", VTU_FLOAT64, 3, false, mesh->coords}, mesh->node_count, &scratch, err));
    TRY(pack(&document, (VtuField){"connectivity", VTU_INT32, 1, true, mesh->element_nodes}, mesh->first_node[cells],
             &scratch, err));
    TRY(pack(&document, (VtuField){"offsets", VTU_INT32, 1, true, mesh->first_node + 1}, cells, &scratch, err));
    TRY(pack(&document, (VtuField){"types", VTU_UINT8, 1, true, codes}, cells, &scratch, err));
    for (int f = 0; f < field_count; f++)
        TRY(pack(&document, fields[f], fields[f].per_element ? cells : mesh->node_count, &scratch, err));
    return file_write(path, fill_file, &document, err);
}
