/* A deck's mesh as it is written: nodes, elements and sets in scopes, before instances are placed. */
#ifndef MESH_IO_ABAQUS_DECK_H
#define MESH_IO_ABAQUS_DECK_H

#include "mesh/io/scanner.h"

typedef struct {
    int64_t id;
    double position[3];
} DeckNode;

typedef struct {
    int64_t id, first_node;
    const CellType *type;
    Place place;
} DeckElement;

typedef enum { OF_NODES, OF_ELEMENTS } MemberKind;

/* What a card does with the members that it lists. */
typedef enum { CARD_LISTS, CARD_LISTS_THEIR_NODES, CARD_IS_SURFACE } CardRole;

enum { OUTER_FACES = -1 };

/* A range of ids, or else a name: of a set, or of one member of an instance. */
typedef struct {
    int64_t first, last, step;
    const char *name;
    Place place;
    int face; /* of a surface, from 0 */
} CardEntry;

typedef struct {
    const char *name, *instance; /* the instance, if any, is that of the members */
    MemberKind members;
    CardRole role;
    bool quoted;    /* its name is, so that blanks in it count */
    bool generates; /* its ranges may have gaps */
    Place place;
    LIST(CardEntry) entries;
} SetCard;

typedef enum { SCOPE_DECK, SCOPE_PART, SCOPE_INSTANCE } ScopeKind;

typedef struct {
    ScopeKind kind;
    const char *name;
    int32_t part;             /* the scope of an instance's part */
    double shift[3], turn[7]; /* an instance moves, and then turns about the line through two points by degrees */
    LIST(DeckNode) nodes;
    LIST(DeckElement) elements;
    LIST(int64_t) element_nodes;
    LIST(SetCard) cards;
} Scope;

typedef struct {
    Pool pool;
    LIST(Scope) scopes; /* the first is the deck itself, with its assembly */
    Names parts, instances;
} Deck;

/* One use of a scope. The ids of each get a leading number of their own where they might clash. */
typedef struct {
    const Scope *own, *part; /* the part is NULL unless this is an instance */
    int64_t id_offset;
} Placement;

typedef struct {
    int64_t id; /* with the offset */
    const DeckElement *element;
    const int64_t *nodes;
    int32_t placement, solid; /* its index in the mesh, or NO_SOLID */
} PlacedElement;

typedef struct {
    Pool pool;
    const Deck *deck;
    MeshBuilder *builder;
    LIST(Placement) placements;
    int32_t *placement_of; /* by scope */
    int64_t id_span;       /* above every id of the deck */
    LIST(PlacedElement) elements;
    IdTable element_ids;
} Assembly;

/* The type of the elements that a deck calls this. Its dimension is 0 unless they are solids, faces or lines. */
Status abaqus_find_type(Word name, const CellType **type, Error *err);
/* Gives the corners of face S1, S2 and so on, from 0, and returns how many there are; 0 if it has no such face. */
int abaqus_face_corners(const CellType *solid, int face, int corners[4]);

Status abaqus_assemble(const Deck *deck, MeshBuilder *builder, Error *err);
/* The ids of its nodes, with their offset. */
Cell placed_cell(const Assembly *assembly, const PlacedElement *placed, int64_t nodes[MAX_NODES]);
Status abaqus_add_sets(Assembly *assembly, Error *err);

#endif
