#include "mesh/io/read.h"

static Status parse_file(const char *path, MeshBuilder *builder, Error *err)
{
    SCRATCH(scratch);
    FileContents contents = {0};
    TRY(file_read(path, &scratch, &contents, err));
    Scanner scanner = scanner_open(path, &contents);
    return gmsh_read(&scanner, builder, err);
}

Status mesh_read(const char *path, Mesh *mesh, Error *err)
{
    SCOPED(builder_release) MeshBuilder builder = {.path = path};
    TRY(parse_file(path, &builder, err));
    return builder_finish(&builder, mesh, err);
}
