#include "tests/support/models.h"

#include "tests/support/support.h"

#include <stdlib.h>

const char loaded_box[] =
    "mesh = { box = { size = [1.0, 0.8, 0.6]; cells = [7, 5, 4]; jitter = 0.15; shuffle = true; }; };\n"
    "materials = ( { region = \"all\"; model = \"neo_hookean\"; shear = 1e3; bulk = 5e3; density = 1e3; } );\n"
    "curves = ( { name = \"ramp\"; points = ( [0, 0], [0.3, 1] ); } );\n"
    "constraints = ( { on = \"zmin\"; fix = \"xyz\"; },\n"
    "                { on = \"zmax\"; displacement = { z = -0.03; }; curve = \"ramp\"; } );\n"
    "loads = ( { on = \"xmax\"; pressure = 50; curve = \"ramp\"; }, { on = \"ymax\"; traction = [10, 0, 5]; },\n"
    "          { on = \"xmin\"; force = [0, 3, 0]; curve = \"ramp\"; }, { gravity = [0.1, 0, -0.2]; } );\n"
    "analysis = { type = \"explicit\"; steps = 140; damping = 2; };\n";

const char cube_on_rollers[] =
    "mesh = { box = { size = [1, 1, 1]; cells = [2, 2, 2]; jitter = 0.1; }; };\n"
    "materials = ( { region = \"all\"; model = \"neo_hookean\"; shear = 1; bulk = 4; density = 1; } );\n"
    "constraints = ( { on = \"xmin\"; fix = \"x\"; }, { on = \"ymin\"; fix = \"y\"; }, { on = \"zmin\"; fix = \"z\"; } "
    ");\n"
    "curves = ( { name = \"ramp\"; points = ( [0, 0], [5, 1] ); } );\n"
    "analysis = { type = \"explicit\"; end_time = 30; damping = 3; };\n"
    "output = { probes = ( { name = \"corner\"; point = [1, 1, 1]; } ); };\n";

static FILE *start_mesh(const char *name, int node_count)
{
    FILE *stream = fopen(scratch_path(name), "w");
    EXPECT(stream, "cannot write %s", name);
    fprintf(stream, "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n%d\n", node_count);
    return stream;
}

static const char *finish_mesh(FILE *stream, const char *name)
{
    fputs("$EndElements\n", stream);
    EXPECT(fclose(stream) == 0, "cannot write %s", name);
    return format_text("mesh={file=\"%s\";}", name);
}

const char *fan_mesh(int count)
{
    const int places = MAX(count, 4);
    FILE *stream = start_mesh("fan.msh", places + 2);
    fputs("1 0 0 0\n2 0 0 1\n", stream);
    for (int k = 0; k < places; k++)
        fprintf(stream, "%d %.17g %.17g 0.5\n", k + 3, cos(2 * M_PI * k / places), sin(2 * M_PI * k / places));
    fprintf(stream, "$EndNodes\n$Elements\n%d\n", count);
    for (int k = 0; k < count; k++)
        fprintf(stream, "%d 4 0 1 2 %d %d\n", k + 1, k + 3, (k + 1) % places + 3);
    return finish_mesh(stream, "fan.msh");
}

const char *star_mesh(int count)
{
    const int rim = 2 * count;
    const int layer = rim + 1;
    FILE *stream = start_mesh("star.msh", 3 * layer);
    for (int n = 0; n < 3 * layer; n++) {
        const int k = n % layer;
        const double radius = k == rim ? 0 : 1 + 0.2 * (k % 2);
        fprintf(stream, "%d %.17g %.17g %d\n", n + 1, radius * cos(2 * M_PI * k / rim),
                radius * sin(2 * M_PI * k / rim), n / layer);
    }
    fprintf(stream, "$EndNodes\n$Elements\n%d\n", 2 * count);
    for (int e = 0; e < 2 * count; e++) {
        const int first = 2 * (e % count);
        const int corners[4] = {rim, first, first + 1, (first + 2) % rim};
        fprintf(stream, "%d 5 0", e + 1);
        for (int a = 0; a < 8; a++)
            fprintf(stream, " %d%s", 1 + corners[a % 4] + layer * (e / count + a / 4), a == 7 ? "\n" : "");
    }
    return finish_mesh(stream, "star.msh");
}

const char *cubes_mesh(const int cubes[][4], int count)
{
    enum { SIDE = 8 };
    static const int corners[8] = {
        0, 1, SIDE + 1, SIDE, SIDE * SIDE, SIDE * SIDE + 1, SIDE * SIDE + SIDE + 1, SIDE * SIDE + SIDE};
    static const int rim[7] = {1, 2, 3, 7, 4, 5, 1};
    FILE *stream = start_mesh("cubes.msh", SIDE * SIDE * SIDE);
    for (int n = 0; n < SIDE * SIDE * SIDE; n++)
        fprintf(stream, "%d %d %d %d\n", n + 1, n % SIDE, n / SIDE % SIDE, n / SIDE / SIDE);
    int total = 0;
    for (int c = 0; c < count; c++)
        total += cubes[c][3] ? 6 : 1;
    fprintf(stream, "$EndNodes\n$Elements\n%d\n", total);
    for (int c = 0, id = 1; c < count; c++) {
        const int first = 1 + cubes[c][0] + SIDE * (cubes[c][1] + SIDE * cubes[c][2]);
        for (int t = 0; t < 6 && cubes[c][3]; t++)
            fprintf(stream, "%d 4 0 %d %d %d %d\n", id++, first, first + corners[6], first + corners[rim[t]],
                    first + corners[rim[t + 1]]);
        if (cubes[c][3])
            continue;
        fprintf(stream, "%d 5 0", id++);
        for (int a = 0; a < 8; a++)
            fprintf(stream, " %d%s", first + corners[a], a == 7 ? "\n" : "");
    }
    return finish_mesh(stream, "cubes.msh");
}

const char *mesh_file(const char *path)
{
    const char *whole = realpath(path, lasting(PATH_MAX, 1));
    EXPECT(whole, "%s is missing", path);
    return format_text("mesh={file=\"%s\";}", whole);
}

const char *box_of(int kind)
{
    return format_text("mesh.box.element=%s", element_type(kind)->name);
}

const char *material_of(const char *settings)
{
    return format_text("materials[0]={region=\"all\";density=1;%s}", settings);
}

void element_stiffness(const ElementState *state, double blocks[][9])
{
    Solid solid;
    double tangents[MOST_TANGENT_VALUES];
    element_open(state, element_type(state->kind)->node_count, &solid);
    solid_tangents(&solid, tangents);
    for (int a = 0; a < solid.node_count; a++)
        solid_row(solid.table, solid.node_count, solid.behaviour.formulation, tangents, a, 0, 1,
                  blocks + (int64_t)a * solid.node_count);
}
