/* Patch tests and orders of convergence, for every element. */
#include "tests/support/runs.h"

typedef struct {
    ElementKind kind;
    Formulation formulation;
} Variant;

static const Variant variants[] = {
    {ELEMENT_TET4, FORMULATION_STANDARD},     {ELEMENT_TET10, FORMULATION_STANDARD},
    {ELEMENT_HEX8, FORMULATION_STANDARD},     {ELEMENT_HEX20, FORMULATION_STANDARD},
    {ELEMENT_WEDGE6, FORMULATION_STANDARD},   {ELEMENT_WEDGE15, FORMULATION_STANDARD},
    {ELEMENT_PYRAMID5, FORMULATION_STANDARD}, {ELEMENT_HEX8, FORMULATION_MIXED},
    {ELEMENT_HEX8, FORMULATION_REDUCED},
};

static const char *formulation_of(Variant variant)
{
    return format_text("materials[0].formulation=%s", formulation_names[variant.formulation]);
}

TEST(a_uniform_stress_is_exact_on_a_distorted_mesh)
{
    const char *loads = "loads=({on=\"xmax\";traction=[0.3,0,0];},{on=\"ymax\";pressure=0.1;})";
    const char *material = material_of("model=\"linear_elastic\";young=2;poisson=0.25;");
    static const double strains[3] = {(0.3 + 0.025) / 2, (-0.1 - 0.075) / 2, -0.05 / 2};
    static const double stresses[STRESS_COMPONENTS] = {0.3, -0.1};
    for (int v = 0; v < COUNT_OF(variants); v++) {
        RUN_MODEL(run, cube_on_rollers, STATIC, loads, material, box_of(variants[v].kind), formulation_of(variants[v]),
                  "mesh.box.cells=[3,3,3]", "mesh.box.jitter=0.2", "solver.tolerance=1e-12");
        const Mesh *mesh = &run.fixture.job.model.mesh;
        OK(run.status);
        for (int32_t n = 0; n < mesh->node_count; n++)
            for (int k = 0; k < STRESS_COMPONENTS; k++) {
                EXPECT_NEAR(run.solution.displacement[n][k % 3], strains[k % 3] * mesh->coords[n][k % 3], 1e-11);
                EXPECT_NEAR(run.results.stress[n][k], stresses[k], 1e-9);
            }
    }
}

/* A cube whose sides slide in their own planes has a shear mode with the wave vector pi (1, 1, 0). It is smooth, and
 * at this Poisson's ratio the lowest. */
static double frequency_error(Variant variant, int cells)
{
    static const char sliding_cube[] =
        "mesh = { box = { size = [1, 1, 0.9]; cells = [1, 1, 1]; }; };\n"
        "materials = ( { region = \"all\"; model = \"linear_elastic\"; shear = 1; bulk = 2; density = 1; } );\n"
        "constraints = ( { on = \"xmin\"; fix = \"x\"; }, { on = \"xmax\"; fix = \"x\"; }, { on = \"ymin\"; fix = "
        "\"y\"; },\n"
        "                { on = \"ymax\"; fix = \"y\"; }, { on = \"zmin\"; fix = \"z\"; }, { on = \"zmax\"; fix = "
        "\"z\"; } );\n"
        "analysis = { type = \"modal\"; modes = 1; };\n";
    RUN_MODEL(run, sliding_cube, box_of(variant.kind), formulation_of(variant),
              format_text("mesh.box.cells=[%d,%d,%d]", cells, cells, cells));
    OK(run.status);
    return fabs(run.solution.modes.items[0].frequency / M_SQRT1_2 - 1);
}

/* The error of a frequency is of twice the order of the element. */
TEST(frequencies_converge_at_the_order_of_the_element)
{
    for (int v = 0; v < COUNT_OF(variants); v++) {
        const ElementType *type = element_type(variants[v].kind);
        const bool linear = variants[v].kind == type->shape->linear;
        const int cells = linear ? 8 : 4;
        const double order = log2(frequency_error(variants[v], cells) / frequency_error(variants[v], 2 * cells));
        print_message("%s, %s: order %.2f\n", type->name, formulation_names[variants[v].formulation], order);
        EXPECT_NEAR(order, linear ? 2 : 4, 0.3);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_uniform_stress_is_exact_on_a_distorted_mesh),
        cmocka_unit_test(frequencies_converge_at_the_order_of_the_element),
    };
    return RUN_ON_BACKEND(tests, argc, argv);
}
