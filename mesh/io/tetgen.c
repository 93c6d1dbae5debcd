#include "mesh/io/readers.h"

#include <unistd.h>

/* TetGen 1.5 puts its nodes on the edges 3-4, 1-4, 1-2, 2-3, 2-4 and 1-3. */
static const int tet10_order[] = {0, 1, 2, 3, 6, 7, 9, 5, 8, 4};
static const CellType tet4 = SOLID_CELL(TET4, 4, NULL);
static const CellType tet10 = SOLID_CELL(TET10, 10, tet10_order);
static const CellType triangle = LOWER_CELL(2, 3, 3, NULL);

typedef struct {
    Scanner scanner;
    MeshBuilder *builder;
    double value; /* of the last region or marker, whose set is `set` */
    int32_t set;
} Reader;

/* Gives a scanner for the next line that is more than a comment, and moves past it. */
static Status next_record(Scanner *scanner, Scanner *record, Error *err)
{
    for (scan_spaces(scanner); *scanner->at == '#'; scan_spaces(scanner))
        scan_rest_of_line(scanner);
    if (scanner->at == scanner->end)
        return SCAN_EXPECTED(scanner, "a line", err);
    *record = *scanner;
    scan_rest_of_line(scanner);
    return STATUS_OK;
}

static bool has_more(Scanner *record)
{
    return !scan_at_line_end(record) && *record->at != '#';
}

static Status need_more(Scanner *record, Error *err)
{
    return has_more(record) ? STATUS_OK
                            : SCAN_FAIL(record, err, "this line has too few numbers; is the file truncated?");
}

static Status take_integers(Scanner *record, int count, int64_t values[], Error *err)
{
    for (int k = 0; k < count; k++) {
        TRY(need_more(record, err));
        TRY(scan_integer(record, 0, &values[k], err));
    }
    return STATUS_OK;
}

static Status take_real(Scanner *record, double *value, Error *err)
{
    TRY(need_more(record, err));
    return scan_reals(record, 1, value, err);
}

/* A count, and up to two more numbers that keep their values if they are left out. */
static Status read_header(Scanner *scanner, int64_t header[3], Error *err)
{
    enum { SHORTEST_RECORD = 7 };
    Scanner record;
    TRY(next_record(scanner, &record, err));
    for (int k = 0; k < 3 && has_more(&record); k++)
        TRY(scan_integer(&record, 0, &header[k], err));
    return scanner_require(&record, header[0], SHORTEST_RECORD, err);
}

static Status find_set(Reader *reader, const char *noun, double value, Error *err)
{
    char name[64];
    if (value == reader->value)
        return STATUS_OK;
    reader->value = value;
    snprintf(name, sizeof name, "%s_%.15g", noun, value);
    return builder_find_set(reader->builder, name, &reader->set, err);
}

static Status read_nodes(Reader *reader, Error *err)
{
    int64_t header[3] = {0, 3};
    TRY(read_header(&reader->scanner, header, err));
    if (header[1] != 3)
        return SCAN_FAIL(&reader->scanner, err, "the nodes have %lld coordinates; a solid mesh needs 3",
                         (long long)header[1]);
    TRY(builder_reserve(reader->builder, (double)header[0], 0, 0, err));
    for (int64_t n = 0; n < header[0]; n++) {
        Scanner record;
        int64_t id = 0;
        double position[3];
        TRY(next_record(&reader->scanner, &record, err));
        TRY(take_integers(&record, 1, &id, err));
        for (int i = 0; i < 3; i++)
            TRY(take_real(&record, &position[i], err));
        TRY(builder_add_node(reader->builder, id, position, scanner_place(&record), err));
    }
    return STATUS_OK;
}

/* TetGen adds the region as an element's last attribute. */
static Status read_elements(Reader *reader, Error *err)
{
    int64_t header[3] = {0, 4, 0};
    TRY(read_header(&reader->scanner, header, err));
    if (header[1] != 4 && header[1] != 10)
        return SCAN_FAIL(&reader->scanner, err, "the elements have %lld nodes; a solid tetrahedron has 4 or 10",
                         (long long)header[1]);
    const CellType *type = header[1] == 4 ? &tet4 : &tet10;
    TRY(builder_reserve(reader->builder, 0, (double)header[0], (double)header[0] * type->node_count, err));
    for (int64_t e = 0; e < header[0]; e++) {
        Scanner record;
        int64_t numbers[1 + MAX_NODES] = {0};
        double region = 0;
        TRY(next_record(&reader->scanner, &record, err));
        TRY(take_integers(&record, 1 + type->node_count, numbers, err));
        for (int64_t k = 0; k < header[2]; k++)
            TRY(take_real(&record, &region, err));
        if (header[2] > 0)
            TRY(find_set(reader, "region", region, err));
        const Cell cell = {type, numbers[0], numbers + 1, scanner_place(&record)};
        TRY(builder_add_cell(reader->builder, &cell, &reader->set, header[2] > 0, err));
    }
    return STATUS_OK;
}

/* A marker follows three nodes, or six with the switch -o2. Two neighbours may follow it, with -nn. */
static Status read_faces(Reader *reader, Error *err)
{
    int64_t header[3] = {0};
    TRY(read_header(&reader->scanner, header, err));
    for (int64_t f = 0; f < header[0]; f++) {
        Scanner record;
        int64_t numbers[8] = {0};
        int count = header[1] ? 5 : 4;
        TRY(next_record(&reader->scanner, &record, err));
        TRY(take_integers(&record, count, numbers, err));
        while (count < COUNT_OF(numbers) && has_more(&record))
            TRY(scan_integer(&record, 0, &numbers[count++], err));
        const int64_t marker = header[1] ? numbers[count == COUNT_OF(numbers) ? 7 : 4] : 0;
        if (!marker)
            continue;
        TRY(find_set(reader, "face", (double)marker, err));
        const Cell cell = {&triangle, numbers[0], numbers + 1, scanner_place(&record)};
        TRY(builder_add_cell(reader->builder, &cell, &reader->set, 1, err));
    }
    return STATUS_OK;
}

static Status read_file(MeshBuilder *builder, const char *path, Status (*read)(Reader *, Error *), Error *err)
{
    SCRATCH(scratch);
    Reader reader = {.builder = builder, .value = NAN};
    Scanner surplus;
    TRY(scanner_open(path, &scratch, &reader.scanner, err));
    TRY(read(&reader, err));
    if (next_record(&reader.scanner, &surplus, err) == STATUS_OK)
        return SCAN_FAIL(&surplus, err, "the file has more lines than the count at its start");
    return STATUS_OK;
}

Status tetgen_read(MeshBuilder *builder, Error *err)
{
    static const char *const extensions[] = {"node", "ele", "face"};
    const int stem = (int)(strrchr(builder->path, '.') - builder->path);
    Path *paths = NULL;
    ALLOCATE(&builder->pool, paths, COUNT_OF(extensions));
    for (int k = 0; k < COUNT_OF(extensions); k++)
        TRY(path_format(&paths[k], err, "%.*s.%s", stem, builder->path, extensions[k]));
    TRY(read_file(builder, paths[0].text, read_nodes, err));
    TRY(read_file(builder, paths[1].text, read_elements, err));
    return access(paths[2].text, F_OK) == 0 ? read_file(builder, paths[2].text, read_faces, err) : STATUS_OK;
}
