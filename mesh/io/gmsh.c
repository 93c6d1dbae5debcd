#include "mesh/io/read.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { INT_BYTES = 4, NOT_SOLID = -1 };

typedef struct {
    int code, dimension, node_count, corner_count;
    int kind;
    const int *order; /* Gmsh's index of each of our nodes; NULL where they agree */
} GmshType;

static const int tet10_order[] = {0, 1, 2, 3, 4, 5, 6, 7, 9, 8};
static const int wedge15_order[] = {0, 1, 2, 3, 4, 5, 6, 9, 7, 12, 14, 13, 8, 10, 11};
static const int hex20_order[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 11, 13, 9, 16, 18, 19, 17, 10, 12, 14, 15};

static const GmshType gmsh_types[] = {
    {4, 3, 4, 4, ELEMENT_TET4, NULL},     {11, 3, 10, 4, ELEMENT_TET10, tet10_order},
    {5, 3, 8, 8, ELEMENT_HEX8, NULL},     {17, 3, 20, 8, ELEMENT_HEX20, hex20_order},
    {6, 3, 6, 6, ELEMENT_WEDGE6, NULL},   {18, 3, 15, 6, ELEMENT_WEDGE15, wedge15_order},
    {7, 3, 5, 5, ELEMENT_PYRAMID5, NULL}, {2, 2, 3, 3, NOT_SOLID, NULL},
    {9, 2, 6, 3, NOT_SOLID, NULL},        {3, 2, 4, 4, NOT_SOLID, NULL},
    {16, 2, 8, 4, NOT_SOLID, NULL},       {10, 2, 9, 4, NOT_SOLID, NULL},
    {1, 1, 2, 2, NOT_SOLID, NULL},        {8, 1, 3, 2, NOT_SOLID, NULL},
    {15, 0, 1, 1, NOT_SOLID, NULL},
};

typedef struct {
    int64_t dimension, tag;
    int32_t set;
} PhysicalGroup;

typedef struct {
    int64_t dimension, tag;
    int64_t first_set, set_count; /* in entity_sets */
} Entity;

typedef struct {
    Scanner *scanner;
    MeshBuilder *builder;
    int major_version;
    int size_width; /* of counts and tags in version 4 */
    bool binary;
    LIST(PhysicalGroup) groups;
    LIST(Entity) entities;
    IndexList entity_sets;
} Reader;

static Status skip_integers(Reader *reader, int width, int64_t count, Error *err)
{
    int64_t ignored = 0;
    for (int64_t i = 0; i < count; i++)
        TRY(scan_integer(reader->scanner, width, &ignored, err));
    return STATUS_OK;
}

static Status skip_reals(Reader *reader, int64_t count, Error *err)
{
    double ignored = 0;
    for (int64_t i = 0; i < count; i++)
        TRY(scan_real(reader->scanner, &ignored, err));
    return STATUS_OK;
}

/* Binary data starts on the line after the text that announces it. */
static void start_data(Reader *reader)
{
    scan_rest_of_line(reader->scanner);
    reader->scanner->binary = reader->binary;
}

/* A miscounted line would otherwise shift every number after it. */
static Status end_record(Reader *reader, Error *err)
{
    if (reader->binary || scan_at_line_end(reader->scanner))
        return STATUS_OK;
    return SCAN_FAIL(reader->scanner, err, "this line has too many numbers, or the one before it too few");
}

static Status read_format(Reader *reader, Error *err)
{
    Scanner *scanner = reader->scanner;
    double version = 0;
    int64_t binary = 0;
    int64_t width = 0;
    TRY(scan_real(scanner, &version, err));
    if (version != 4.1 && !(version >= 2 && version <= 2.2))
        return SCAN_FAIL(scanner, err, "Gmsh format %g is not supported; save the mesh as version 4.1 or 2.2", version);
    TRY(scan_integer(scanner, INT_BYTES, &binary, err));
    TRY(scan_integer(scanner, INT_BYTES, &width, err));
    reader->major_version = (int)version;
    reader->binary = binary != 0;
    reader->size_width = reader->major_version == 4 && width == 8 ? 8 : INT_BYTES;
    start_data(reader);
    int64_t one = 1;
    if (reader->binary)
        TRY(scan_integer(scanner, INT_BYTES, &one, err));
    if (one != 1)
        return SCAN_FAIL(scanner, err, "the binary data is damaged or has another byte order; save the mesh as text");
    return STATUS_OK;
}

/* A group without a name is called after its dimension and number, such as surface_3. */
static Status find_group(Reader *reader, int64_t dimension, int64_t tag, const char *name, int32_t *set, Error *err)
{
    static const char *const nouns[] = {"point", "curve", "surface", "volume"};
    /* A negative tag only reverses the orientation. */
    tag = llabs(tag);
    for (int64_t g = reader->groups.count; g-- > 0;)
        if (reader->groups.items[g].dimension == dimension && reader->groups.items[g].tag == tag) {
            *set = reader->groups.items[g].set;
            return STATUS_OK;
        }
    char numbered[48];
    snprintf(numbered, sizeof numbered, "%s_%" PRId64, nouns[dimension & 3], tag);
    TRY(builder_find_set(reader->builder, name && name[0] ? name : numbered, set, err));
    APPEND(&reader->builder->pool, reader->groups, (PhysicalGroup){dimension, tag, *set});
    return STATUS_OK;
}

static Status read_names(Reader *reader, Error *err)
{
    Scanner *scanner = reader->scanner;
    if (reader->groups.count)
        return SCAN_FAIL(scanner, err, "$PhysicalNames must come once, before the entities and elements");
    int64_t count = 0;
    TRY(scan_count(scanner, INT_BYTES, &count, err));
    for (int64_t i = 0; i < count; i++) {
        int64_t dimension = 0;
        int64_t tag = 0;
        TRY(scan_integer(scanner, INT_BYTES, &dimension, err));
        TRY(scan_integer(scanner, INT_BYTES, &tag, err));
        const Word word = scan_rest_of_line(scanner);
        const int quote = word.length >= 2 && word.text[0] == '"' && word.text[word.length - 1] == '"';
        const char *name =
            pool_copy_text(&reader->builder->pool, word.text + quote, (size_t)(word.length - 2 * quote), err);
        if (!name)
            return STATUS_MACHINE;
        int32_t set = 0;
        TRY(find_group(reader, dimension, tag, name, &set, err));
    }
    return STATUS_OK;
}

static int compare_entities(const void *a, const void *b)
{
    const Entity *left = a;
    const Entity *right = b;
    if (left->dimension != right->dimension)
        return left->dimension < right->dimension ? -1 : 1;
    return (left->tag > right->tag) - (left->tag < right->tag);
}

static Status read_entity(Reader *reader, int dimension, bool partitioned, Error *err)
{
    Scanner *scanner = reader->scanner;
    Entity entity = {.dimension = dimension, .first_set = reader->entity_sets.count};
    int64_t parent_dimension = dimension;
    int64_t count = 0;
    TRY(scan_integer(scanner, INT_BYTES, &entity.tag, err));
    if (partitioned) {
        TRY(scan_integer(scanner, INT_BYTES, &parent_dimension, err));
        TRY(skip_integers(reader, INT_BYTES, 1, err));
        TRY(scan_count(scanner, reader->size_width, &count, err));
        TRY(skip_integers(reader, INT_BYTES, count, err));
    }
    TRY(skip_reals(reader, dimension ? 6 : 3, err));
    TRY(scan_count(scanner, reader->size_width, &count, err));
    for (int64_t i = 0; i < count; i++) {
        int64_t tag = 0;
        int32_t set = 0;
        TRY(scan_integer(scanner, INT_BYTES, &tag, err));
        /* The cuts between partitions carry the tags of what they cut, but belong to no group. */
        if (parent_dimension != dimension)
            continue;
        TRY(find_group(reader, dimension, tag, NULL, &set, err));
        APPEND(&reader->builder->pool, reader->entity_sets, set);
        entity.set_count++;
    }
    if (dimension) {
        TRY(scan_count(scanner, reader->size_width, &count, err));
        TRY(skip_integers(reader, INT_BYTES, count, err));
    }
    APPEND(&reader->builder->pool, reader->entities, entity);
    return STATUS_OK;
}

static Status read_entities(Reader *reader, bool partitioned, Error *err)
{
    int64_t counts[4] = {0};
    start_data(reader);
    if (partitioned) {
        int64_t ghosts = 0;
        TRY(skip_integers(reader, reader->size_width, 1, err));
        TRY(scan_count(reader->scanner, reader->size_width, &ghosts, err));
        TRY(skip_integers(reader, INT_BYTES, 2 * ghosts, err));
    }
    for (int dimension = 0; dimension < 4; dimension++)
        TRY(scan_count(reader->scanner, reader->size_width, &counts[dimension], err));
    for (int dimension = 0; dimension < 4; dimension++)
        for (int64_t i = 0; i < counts[dimension]; i++)
            TRY(read_entity(reader, dimension, partitioned, err));
    if (reader->entities.count)
        qsort(reader->entities.items, (size_t)reader->entities.count, sizeof(Entity), compare_entities);
    return STATUS_OK;
}

static Status read_position(Reader *reader, FileNode *node, int64_t parameters, Error *err)
{
    for (int i = 0; i < 3; i++) {
        TRY(scan_real(reader->scanner, &node->position[i], err));
        if (!isfinite(node->position[i]))
            return SCAN_FAIL(reader->scanner, err, "node %" PRId64 " has a coordinate that is not finite", node->id);
    }
    TRY(skip_reals(reader, parameters, err));
    return end_record(reader, err);
}

static Status read_nodes_2(Reader *reader, Error *err)
{
    int64_t count = 0;
    TRY(scan_count(reader->scanner, INT_BYTES, &count, err));
    start_data(reader);
    for (int64_t i = 0; i < count; i++) {
        FileNode node = {0};
        TRY(scan_integer(reader->scanner, INT_BYTES, &node.id, err));
        TRY(read_position(reader, &node, 0, err));
        APPEND(&reader->builder->pool, reader->builder->nodes, node);
    }
    return STATUS_OK;
}

/* Version 4 lists nodes and elements in blocks, one for each entity and type. */
typedef struct {
    int64_t dimension, entity, form, count;
} Block;

static Status read_node_block(Reader *reader, const Block *block, Error *err)
{
    MeshBuilder *builder = reader->builder;
    const int64_t first = builder->nodes.count;
    for (int64_t i = 0; i < block->count; i++) {
        FileNode node = {0};
        TRY(scan_integer(reader->scanner, reader->size_width, &node.id, err));
        APPEND(&builder->pool, builder->nodes, node);
    }
    for (int64_t i = 0; i < block->count; i++)
        TRY(read_position(reader, &builder->nodes.items[first + i], block->form ? block->dimension : 0, err));
    return STATUS_OK;
}

static Status read_blocks(Reader *reader, Status (*read_block)(Reader *, const Block *, Error *), Error *err)
{
    Scanner *scanner = reader->scanner;
    int64_t count = 0;
    start_data(reader);
    TRY(scan_count(scanner, reader->size_width, &count, err));
    TRY(skip_integers(reader, reader->size_width, 3, err));
    for (int64_t i = 0; i < count; i++) {
        Block block = {0};
        TRY(scan_integer(scanner, INT_BYTES, &block.dimension, err));
        TRY(scan_integer(scanner, INT_BYTES, &block.entity, err));
        TRY(scan_integer(scanner, INT_BYTES, &block.form, err));
        TRY(scan_count(scanner, reader->size_width, &block.count, err));
        TRY(read_block(reader, &block, err));
    }
    return STATUS_OK;
}

static Status find_type(Reader *reader, int64_t code, const GmshType **type, Error *err)
{
    for (int t = 0; t < COUNT_OF(gmsh_types); t++)
        if (gmsh_types[t].code == code) {
            *type = &gmsh_types[t];
            return STATUS_OK;
        }
    const char *what = "";
    if (code == 12)
        what = " (a 27-node hexahedron; set Mesh.SecondOrderIncomplete = 1 in Gmsh)";
    else if (code == 13)
        what = " (an 18-node wedge; set Mesh.SecondOrderIncomplete = 1 in Gmsh)";
    else if (code == 14 || code == 19)
        what = " (a quadratic pyramid)";
    return SCAN_FAIL(reader->scanner, err,
                     "Gmsh element type %" PRId64
                     "%s is not supported; use tet4, tet10, hex8, hex20, wedge6, wedge15 or pyramid5",
                     code, what);
}

/* Reads the nodes of one element, which belongs to `set_count` sets. */
static Status read_element(Reader *reader, const GmshType *type, int64_t id, const int32_t *sets, int64_t set_count,
                           Error *err)
{
    MeshBuilder *builder = reader->builder;
    const int32_t line = reader->binary ? 0 : reader->scanner->line;
    int64_t listed[MAX_NODES] = {0};
    for (int a = 0; a < type->node_count; a++)
        TRY(scan_integer(reader->scanner, reader->size_width, &listed[a], err));
    TRY(end_record(reader, err));

    if (type->kind == NOT_SOLID) {
        FilePiece piece = {.id = id,
                           .line = line,
                           .corner_count = type->corner_count,
                           .has_middle = type->dimension == 1 && type->node_count == 3};
        memcpy(piece.corners, listed, sizeof piece.corners);
        for (int64_t s = 0; s < set_count; s++) {
            piece.set = sets[s];
            APPEND(&builder->pool, builder->pieces, piece);
        }
        return STATUS_OK;
    }
    int64_t nodes[MAX_NODES];
    for (int a = 0; a < type->node_count; a++)
        nodes[a] = listed[type->order ? type->order[a] : a];
    for (int64_t s = 0; s < set_count; s++)
        APPEND(&builder->pool, builder->members, (FileMember){sets[s], (int32_t)builder->elements.count});
    return builder_add_element(builder, (FileElement){id, line, (uint8_t)type->kind}, nodes, err);
}

static Status read_element_block(Reader *reader, const Block *block, Error *err)
{
    const GmshType *type = NULL;
    TRY(find_type(reader, block->form, &type, err));
    const Entity wanted = {.dimension = block->dimension, .tag = block->entity};
    const Entity *entity =
        reader->entity_sets.count
            ? bsearch(&wanted, reader->entities.items, (size_t)reader->entities.count, sizeof wanted, compare_entities)
            : NULL;
    const int32_t *sets = entity ? reader->entity_sets.items + entity->first_set : NULL;
    for (int64_t i = 0; i < block->count; i++) {
        int64_t id = 0;
        TRY(scan_integer(reader->scanner, reader->size_width, &id, err));
        TRY(read_element(reader, type, id, sets, entity ? entity->set_count : 0, err));
    }
    return STATUS_OK;
}

/* The first tag is the physical group, where 0 means none. */
static Status read_tagged_element(Reader *reader, int64_t code, int64_t id, int64_t tag_count, Error *err)
{
    const GmshType *type = NULL;
    int64_t physical = 0;
    int32_t set = 0;
    TRY(find_type(reader, code, &type, err));
    if (tag_count)
        TRY(scan_integer(reader->scanner, INT_BYTES, &physical, err));
    TRY(skip_integers(reader, INT_BYTES, tag_count - 1, err));
    if (physical)
        TRY(find_group(reader, type->dimension, physical, NULL, &set, err));
    return read_element(reader, type, id, &set, physical != 0, err);
}

/* Text has the type and the number of tags on every line; binary has them before each run of elements. */
static Status read_elements_2(Reader *reader, Error *err)
{
    Scanner *scanner = reader->scanner;
    int64_t count = 0;
    int64_t code = 0;
    int64_t tag_count = 0;
    int64_t left_in_run = 0;
    TRY(scan_count(scanner, INT_BYTES, &count, err));
    start_data(reader);
    for (int64_t i = 0; i < count; i++, left_in_run--) {
        while (reader->binary && left_in_run == 0) {
            TRY(scan_integer(scanner, INT_BYTES, &code, err));
            TRY(scan_count(scanner, INT_BYTES, &left_in_run, err));
            TRY(scan_count(scanner, INT_BYTES, &tag_count, err));
        }
        int64_t id = 0;
        TRY(scan_integer(scanner, INT_BYTES, &id, err));
        if (!reader->binary) {
            TRY(scan_integer(scanner, INT_BYTES, &code, err));
            TRY(scan_count(scanner, INT_BYTES, &tag_count, err));
        }
        TRY(read_tagged_element(reader, code, id, tag_count, err));
    }
    return STATUS_OK;
}

static Status read_section(Reader *reader, Word name, Error *err)
{
    Scanner *scanner = reader->scanner;
    const bool in_blocks = reader->major_version == 4;
    bool skipped = false;
    if (word_is(name, "$MeshFormat"))
        TRY(read_format(reader, err));
    else if (word_is(name, "$PhysicalNames"))
        TRY(read_names(reader, err));
    else if (word_is(name, "$Entities") || word_is(name, "$PartitionedEntities"))
        TRY(read_entities(reader, !word_is(name, "$Entities"), err));
    else if (word_is(name, "$Nodes"))
        TRY(in_blocks ? read_blocks(reader, read_node_block, err) : read_nodes_2(reader, err));
    else if (word_is(name, "$Elements"))
        TRY(in_blocks ? read_blocks(reader, read_element_block, err) : read_elements_2(reader, err));
    else
        skipped = true;
    scanner->binary = false;

    char closing[64];
    snprintf(closing, sizeof closing, "$End%.*s", word_shown(name) - 1, name.text + 1);
    Word word = scan_word(scanner);
    while (skipped && word.length && !word_is(word, closing))
        word = scan_word(scanner);
    if (!word.length)
        return SCAN_FAIL(scanner, err, "the file ends before %s; is it truncated?", closing);
    if (!word_is(word, closing))
        return SCAN_FAIL(scanner, err, "expected %s, found '%.*s'; does the section's count match its contents?",
                         closing, word_shown(word), word.text);
    return STATUS_OK;
}

Status gmsh_read(Scanner *scanner, MeshBuilder *builder, Error *err)
{
    Reader reader = {.scanner = scanner, .builder = builder};
    for (Word name = scan_word(scanner); name.length || !reader.major_version; name = scan_word(scanner)) {
        if (!reader.major_version && !word_is(name, "$MeshFormat") && !word_is(name, "$Comments"))
            return SCAN_FAIL(scanner, err, "%s",
                             name.length ? "this is not a Gmsh 2.2 or 4.1 mesh: it does not start with $MeshFormat"
                                         : "the file is empty");
        if (name.text[0] != '$')
            return SCAN_FAIL(scanner, err, "expected a section such as $Nodes, found '%.*s'", word_shown(name),
                             name.text);
        TRY(read_section(&reader, name, err));
    }
    return STATUS_OK;
}
