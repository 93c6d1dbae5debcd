/* A config to start from, which runs as it is. */
#include "app/print/print.h"

static void print_quoted(const char *name)
{
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        printf(*at < ' ' ? "\\x%02x" : *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    putchar('"');
}

/* Returns the first set that has faces, or NULL. */
static const char *list_sets(const json_t *mesh)
{
    const char *surface = NULL;
    const char *name = NULL;
    const json_t *set = NULL;
    puts("# Its sets, beside \"all\":");
    json_object_foreach (member(mesh, "sets"), name, set) {
        fputs("#   ", stdout);
        print_quoted(name);
        printf(": %.0f nodes, %.0f faces, %.0f elements\n", number(set, "nodes"), number(set, "faces"),
               number(set, "elements"));
        if (!surface && number(set, "faces") > 0)
            surface = name;
    }
    if (!json_object_size(member(mesh, "sets")))
        puts("#   none");
    return surface;
}

static void print_lowest_layer(const json_t *bounds)
{
    double ends[6];
    for (size_t k = 0; k < 6; k++)
        ends[k] = number_in(bounds, k);
    printf("sets = ( { name = \"lowest tenth\"; box = [%.12g, %.12g, %.12g, %.12g, %.12g, %.12g]; } );\n", ends[0],
           ends[1], ends[2], ends[3], ends[4], ends[2] + (ends[5] - ends[2]) / 10);
}

void print_starting_config(const json_t *mesh, const char *path)
{
    const json_t *bounds = member(mesh, "bounds");
    puts("# A steel body under its own weight. Change what does not fit, and try it with `valence check`.\n"
         "# Units are any consistent set; the values here are in m, kg and s.\n\n"
         "# The path starts at this file's folder. For a mesh in mm add `scale = 0.001;`, and for quadratic\n"
         "# elements `order = 2;`.");
    fputs("mesh = { file = ", stdout);
    print_quoted(path);
    puts("; };\n");
    printf("# The mesh spans (%g, %g, %g) to (%g, %g, %g).\n", number_in(bounds, 0), number_in(bounds, 1),
           number_in(bounds, 2), number_in(bounds, 3), number_in(bounds, 4), number_in(bounds, 5));
    const char *held = list_sets(mesh);
    puts("# More sets are the nodes within a box: xmin, ymin, zmin, xmax, ymax, zmax, after any scale.");
    fputs(held ? "# " : "", stdout);
    print_lowest_layer(bounds);
    puts("\n# Every element needs a material.\n"
         "materials = (\n  { region = \"all\"; model = \"linear_elastic\"; young = 210e9; poisson = 0.3; density = "
         "7850; }\n);\n\n"
         "# This support is a guess. `displacement = { z = -0.01; };` moves a set instead.");
    fputs("constraints = (\n  { on = ", stdout);
    print_quoted(held ? held : "lowest tenth");
    puts("; fix = \"xyz\"; }\n);\n\n"
         "loads = (\n  # { on = \"SET\"; pressure = 1e6; },\n  # { on = \"SET\"; force = [0, 0, -100]; },\n  { gravity "
         "= [0, 0, -9.81]; }\n);\n\n"
         "# Or nonlinear_static, explicit, implicit or modal.\nanalysis = { type = \"static\"; };\n\n"
         "output = {\n  directory = \"results\";\n  # probes = ( { name = \"A\"; point = [0, 0, 0]; } );\n};");
}
