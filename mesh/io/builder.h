/* Turns what a reader finds in a file into a sound Mesh. It copes with sparse ids, unused nodes, repeated and
 * left-handed elements, and refuses what cannot be mended. */
#ifndef MESH_IO_BUILDER_H
#define MESH_IO_BUILDER_H

#include "mesh/mesh.h"

typedef struct {
    int64_t id;
    double position[3];
} FileNode;

typedef struct {
    int64_t id;
    int32_t line; /* 0 in a binary file */
    uint8_t kind;
} FileElement;

/* A point, line or face of a set, by the ids of its corners. */
typedef struct {
    int64_t id, corners[4];
    int32_t line, set, corner_count;
    bool has_middle; /* of a line, in corners[2] */
} FilePiece;

typedef struct {
    int32_t set, element;
} FileMember;

typedef struct {
    Pool pool;
    const char *path;
    LIST(FileNode) nodes;
    LIST(FileElement) elements;
    LIST(int64_t) element_nodes; /* ids, in the order of mesh/elements */
    LIST(FilePiece) pieces;
    LIST(FileMember) members; /* by index into elements */
    LIST(const char *) set_names;
} MeshBuilder;

void builder_release(MeshBuilder *builder);

Status builder_add_element(MeshBuilder *builder, FileElement element, const int64_t *node_ids, Error *err);

/* The index of the set with exactly this name, which is added if it is new. */
Status builder_find_set(MeshBuilder *builder, const char *name, int32_t *set, Error *err);

Status builder_finish(const MeshBuilder *builder, Mesh *mesh, Error *err);

#endif
