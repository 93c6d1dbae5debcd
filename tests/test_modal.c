/* Natural frequencies and their shapes. */
#include "tests/support/runs.h"

static const char bar[] =
    "mesh = { box = { size = [1, 0.05, 0.05]; cells = [20, 1, 1]; element = \"hex20\"; }; };\n"
    "materials = ( { region = \"all\"; model = \"linear_elastic\"; young = 4; poisson = 0; density = 1; } );\n"
    "constraints = ( { on = \"xmin\"; fix = \"xyz\"; } );\n"
    "analysis = { type = \"modal\"; modes = 4; };\n";

TEST(a_rod_has_its_axial_modes_and_effective_masses)
{
    RUN_MODEL(run, bar, "constraints[1]={on=\"all\";fix=\"yz\";}");
    OK(run.status);
    for (int m = 0; m < 4; m++) {
        const Mode *mode = &run.solution.modes.items[m];
        const double odd = 2 * m + 1;
        EXPECT_NEAR(mode->frequency, odd * 2 / 4, 1e-4 * odd);
        EXPECT_NEAR(mode->effective_mass[0], 0.0025 * 8 / (M_PI * M_PI * odd * odd), 1e-7);
    }
}

TEST(a_square_beam_has_its_frequencies_in_pairs)
{
    RUN_MODEL(run, bar, "analysis.modes=4");
    OK(run.status);
    const Mode *modes = run.solution.modes.items;
    const double euler_bernoulli = 1.8751 * 1.8751 / (2 * M_PI) * 2 * 0.05 / sqrt(12);
    EXPECT_NEAR(modes[0].frequency, euler_bernoulli, 0.003 * euler_bernoulli);
    EXPECT_NEAR(modes[1].frequency, modes[0].frequency, 1e-8 * euler_bernoulli);
    EXPECT_NEAR(modes[3].frequency, modes[2].frequency, 1e-7 * euler_bernoulli);
    EXPECT_NEAR(modes[0].effective_mass[1] + modes[1].effective_mass[1], 0.613 * 0.0025, 1e-5);
}

TEST(each_free_body_has_six_rigid_modes)
{
    RUN_MODEL(run, bar, cubes_mesh((const int[][4]){{0, 0, 0, 0}, {3, 0, 0, 1}}, 2), "mesh.refine=2", "constraints=()",
              "analysis.modes=14");
    OK(run.status);
    double mass = 0;
    for (int m = 0; m < 12; m++) {
        EXPECT_NEAR(run.solution.modes.items[m].frequency, 0, 1e-5);
        mass += run.solution.modes.items[m].effective_mass[2];
    }
    assert_true(run.solution.modes.items[12].frequency > 0.5);
    EXPECT_NEAR(mass, 2, 1e-6);
}

TEST(a_tiny_model_gives_all_its_modes_and_no_more)
{
    const char *cube = "mesh.box={size=[1,1,1];cells=[1,1,1];}";
    expect_valid(bar, WORDS(cube, "analysis.modes=12"));
    expect_valid(bar, WORDS(cube, "analysis.modes=7"));
    expect_failure(bar, WORDS(cube, "analysis.modes=13"), STATUS_BAD_INPUT, "only 12 free unknowns");
}

TEST(modes_match_the_reference)
{
    const char *block = "mesh.box={size=[1,0.6,0.3];cells=[6,4,3];jitter=0.15;}";
    for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++)
        expect_valid(bar,
                     WORDS(block, box_of(kind), kind % 2 ? "constraints=()" : "analysis.modes=8", "analysis.modes=8"));
    expect_valid(bar, WORDS(block, "materials[0].poisson=0.45", "materials[0].formulation=mixed"));
    expect_valid(bar, WORDS(block, "solver.preconditioner=jacobi", "materials[0].young=1e30"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rod_has_its_axial_modes_and_effective_masses),
        cmocka_unit_test(a_square_beam_has_its_frequencies_in_pairs),
        cmocka_unit_test(each_free_body_has_six_rigid_modes),
        cmocka_unit_test(a_tiny_model_gives_all_its_modes_and_no_more),
        cmocka_unit_test(modes_match_the_reference),
    };
    return RUN_ON_BACKEND(tests, argc, argv);
}
