#include "mesh/io/readers.h"

#include <ctype.h>

static const struct {
    const char *keyword;
    CellType type;
} blocks[] = {
    {"Edges", LOWER_CELL(1, 2, 2, NULL)},          {"EdgesP2", LOWER_CELL(1, 3, 2, NULL)},
    {"Triangles", LOWER_CELL(2, 3, 3, NULL)},      {"TrianglesP2", LOWER_CELL(2, 6, 3, NULL)},
    {"Quadrilaterals", LOWER_CELL(2, 4, 4, NULL)}, {"Tetrahedra", SOLID_CELL(TET4, 4, NULL)},
    {"TetrahedraP2", SOLID_CELL(TET10, 10, NULL)}, {"Hexahedra", SOLID_CELL(HEX8, 8, NULL)},
    {"Prisms", SOLID_CELL(WEDGE6, 6, NULL)},       {"Pentahedra", SOLID_CELL(WEDGE6, 6, NULL)},
    {"Pyramids", SOLID_CELL(PYRAMID5, 5, NULL)},
};

static void skip_comments(Scanner *scanner)
{
    for (scan_spaces(scanner); *scanner->at == '#'; scan_spaces(scanner))
        scan_rest_of_line(scanner);
}

static bool at_keyword(Scanner *scanner)
{
    skip_comments(scanner);
    return isalpha((unsigned char)*scanner->at);
}

bool medit_starts(Scanner scanner)
{
    skip_comments(&scanner);
    return word_is(scan_word(&scanner), "MeshVersionFormatted");
}

static Status read_count(Scanner *scanner, int64_t *count, Error *err)
{
    enum { SHORTEST_RECORD = 6 };
    skip_comments(scanner);
    return scan_count(scanner, 0, SHORTEST_RECORD, count, err);
}

static Status read_dimension(Scanner *scanner, Error *err)
{
    int64_t dimension = 0;
    TRY(scan_integer(scanner, 0, &dimension, err));
    if (dimension != 3)
        return SCAN_FAIL(scanner, err, "the nodes have %lld coordinates; a solid mesh needs 3", (long long)dimension);
    return STATUS_OK;
}

static Status read_vertices(Scanner *scanner, MeshBuilder *builder, Error *err)
{
    int64_t count = 0;
    TRY(read_count(scanner, &count, err));
    TRY(builder_reserve(builder, (double)count, 0, 0, err));
    for (int64_t n = 1; n <= count; n++) {
        double position_and_reference[4];
        skip_comments(scanner);
        TRY(scan_reals(scanner, 4, position_and_reference, err));
        TRY(builder_add_node(builder, n, position_and_reference, scanner_place(scanner), err));
    }
    return STATUS_OK;
}

static Status read_cells(Scanner *scanner, MeshBuilder *builder, const CellType *type, Error *err)
{
    const int64_t first = type->dimension == 3 ? builder->mesh->element_count + 1 : 1;
    int64_t count = 0;
    TRY(read_count(scanner, &count, err));
    if (type->dimension == 3)
        TRY(builder_reserve(builder, 0, (double)count, (double)count * type->node_count, err));
    for (int64_t c = 0; c < count; c++) {
        int64_t numbers[MAX_NODES + 1] = {0};
        int32_t set = 0;
        skip_comments(scanner);
        TRY(scan_integers(scanner, 0, type->node_count + 1, numbers, err));
        TRY(builder_find_numbered_set(builder, type->dimension, numbers[type->node_count], &set, err));
        TRY(builder_add_cell(builder, &(Cell){type, first + c, numbers, scanner_place(scanner)}, &set, 1, err));
    }
    return STATUS_OK;
}

static Status read_block(Scanner *scanner, MeshBuilder *builder, Word keyword, Error *err)
{
    if (word_is(keyword, "Dimension"))
        return read_dimension(scanner, err);
    if (word_is(keyword, "Vertices"))
        return read_vertices(scanner, builder, err);
    for (int k = 0; k < COUNT_OF(blocks); k++)
        if (word_is(keyword, blocks[k].keyword))
            return read_cells(scanner, builder, &blocks[k].type, err);
    for (int k = 0; k < COUNT_OF(blocks); k++)
        if (blocks[k].type.dimension == 3 && word_starts(keyword, blocks[k].keyword))
            return SCAN_FAIL(scanner, err, "valence does not read '%.*s'", word_shown(keyword), keyword.text);
    /* Ridges, normals and the like steer a mesher. */
    while (!at_keyword(scanner) && scanner->at < scanner->end)
        scan_word(scanner);
    return STATUS_OK;
}

Status medit_read(Scanner *scanner, MeshBuilder *builder, Error *err)
{
    while (at_keyword(scanner)) {
        const Word keyword = scan_word(scanner);
        if (word_is(keyword, "End"))
            return STATUS_OK;
        TRY(read_block(scanner, builder, keyword, err));
    }
    return SCAN_EXPECTED(scanner, "a keyword after as many records as the last count gave", err);
}
