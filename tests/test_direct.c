/* The direct solver, the choice of it, and the measure of a solve's error. */
#include "solver/discrete/stiffness.h"
#include "tests/support/runs.h"

#include <omp.h>

static const char strip[] =
    "mesh = { box = { size = [1000, 1, 1]; cells = [50, 1, 1]; element = \"hex20\"; }; };\n"
    "materials = ( { region = \"all\"; model = \"linear_elastic\"; young = 2e5; poisson = 0; density = 7.8e-9; } );\n"
    "constraints = ( { on = \"xmin\"; fix = \"xyz\"; } );\n"
    "loads = ( { on = \"xmax\"; force = [0, 0, 1e-4]; } );\n"
    "analysis = { type = \"static\"; };\n";

TEST(every_element_and_analysis_matches_the_reference)
{
    for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++)
        expect_valid(loaded_box, WORDS(STATIC, box_of(kind), "solver.method=direct"));
    expect_valid(loaded_box, WORDS(STATIC, "assembly.precision=single", "solver.method=direct"));
    expect_valid(loaded_box, WORDS(NONLINEAR, "solver.method=direct"));
    expect_valid(loaded_box, WORDS("analysis={type=\"implicit\";end_time=0.5;time_step=0.1;}", "solver.method=direct"));
    expect_valid(strip, WORDS(cubes_mesh((const int[][4]){{0, 0, 0, 0}, {3, 0, 0, 1}, {5, 0, 0, 0}}, 3),
                              "mesh.refine=1", "mesh.order=2", "solver.method=direct",
                              "sets=({name=\"xmin\";box=[0,0,0,7,7,0];})", "loads=({gravity=[1,0,0];})"));
}

TEST(auto_turns_direct_for_a_thin_body_alone)
{
    static const char *const analyses[] = {STATIC, NONLINEAR};
    for (int k = 0; k < COUNT_OF(analyses); k++) {
        RUN_MODEL(thin, strip, analyses[k]);
        OK(thin.status);
        EXPECT_NO_WARNING();
        assert_int_equal(thin.solution.method, METHOD_DIRECT);
        assert_true(thin.solution.error <= 1e-8);
        EXPECT_NEAR(thin.results.maxima.displacement.value, 2, 1e-3);
        expect_valid(strip, WORDS(analyses[k]));
        RUN_MODEL(thick, loaded_box, analyses[k]);
        assert_int_equal(thick.solution.method, METHOD_CG);
    }
}

TEST(a_thin_beam_has_its_frequencies_held_or_free)
{
    const double unit = sqrt(2e5 / 7.8e-9 / 12) / 1e6 / (2 * M_PI);
    const char *modal = "analysis={type=\"modal\";modes=8;}";
    const char *no_loads =
        format_text("%.*s%s", (int)(strstr(strip, "loads") - strip), strip, strstr(strip, "analysis"));
    RUN_MODEL(held, no_loads, modal);
    OK(held.status);
    EXPECT_NEAR(held.solution.modes.items[0].frequency / unit, 1.8751 * 1.8751, 1e-3);
    EXPECT(held.solution.iterations < 40, "rounding has led the search astray");
    RUN_MODEL(loose, no_loads, modal, "constraints=()");
    OK(loose.status);
    EXPECT_NEAR(loose.solution.modes.items[5].frequency / unit, 0, 0.01);
    EXPECT_NEAR(loose.solution.modes.items[6].frequency / unit, 4.73 * 4.73, 0.01);
    expect_valid(no_loads, WORDS(modal));
}

static const char grip_materials[] = "materials=({region=\"soft\";model=\"linear_elastic\";young=1;poisson=0;},"
                                     "{region=\"stiff\";model=\"linear_elastic\";young=1e9;poisson=0;})";
static const char *const grip[] = {"mesh.box={size=[2,1,1];cells=[12,6,6];}",
                                   "sets=({name=\"soft\";box=[0,0,0,1,1,1];},{name=\"stiff\";box=[1,0,0,2,1,1];})",
                                   grip_materials};

TEST(a_stiff_grip_does_not_hide_the_soft_part)
{
    static const char *const variants[] = {"solver.method=cg", "solver.method=direct",
                                           "solver.preconditioner=block_jacobi", NONLINEAR};
    const char *pull = "constraints[1]={on=\"xmax\";displacement={x=0.01;y=0;z=0;};}";
    for (int k = 0; k < COUNT_OF(variants); k++) {
        RUN_MODEL(run, strip, grip[0], grip[1], grip[2], "loads=()", pull, variants[k]);
        OK(run.status);
        EXPECT_NO_WARNING();
        EXPECT_NEAR(run.results.materials[0].maxima.von_mises.value, 0.01, 1e-8);
        EXPECT_NEAR(run.results.materials[1].maxima.von_mises.value, 0.01, 1e-5);
    }
    RUN_MODEL(rigid, strip, grip[0], grip[1], grip[2], "loads=()", pull, "materials[1].young=1e15");
    EXPECT_WARNING("so stiff beside the rest");
}

/* The force on the stiff part is 1e9 times that on the soft one, and each stretches as far. */
TEST(a_large_load_on_a_stiff_part_does_not_hide_the_soft_part)
{
    RUN_MODEL(run, strip, grip[0], grip[1], grip[2], "sets[2]={name=\"joint\";box=[1,0,0,1,1,1];}", "solver.method=cg",
              "constraints=({on=\"joint\";fix=\"xyz\";})",
              "loads=({on=\"xmax\";force=[1e7,0,0];},{on=\"xmin\";force=[-0.01,0,0];})");
    OK(run.status);
    EXPECT_NEAR(run.results.materials[0].maxima.displacement.value, 0.01, 1e-8);
}

TEST(a_body_that_is_only_moved_converges)
{
    static const char *const variants[] = {"solver.method=cg", "solver.method=direct", NONLINEAR};
    for (int k = 0; k < COUNT_OF(variants); k++) {
        RUN_MODEL(run, loaded_box, STATIC, box_of(ELEMENT_TET10), "loads=()",
                  "constraints=({on=\"zmin\";displacement={x=0.3;y=0;z=0.4;};})", variants[k]);
        OK(run.status);
        EXPECT_NO_WARNING();
        EXPECT_NEAR(run.results.maxima.displacement.value, 0.5, 1e-9);
    }
}

TEST(bits_repeat_on_any_number_of_threads)
{
    const int usual = omp_get_max_threads();
    uint64_t digests[2];
    for (int k = 0; k < 2; k++) {
        omp_set_num_threads(1 + 2 * k);
        RUN_MODEL(run, loaded_box, STATIC, "mesh.box.cells=[14,12,12]", "solver.method=direct");
        OK(run.status);
        assert_true(run.solution.iterations == 1);
        digests[k] = run.results.checksum;
    }
    omp_set_num_threads(usual);
    assert_true(digests[0] == digests[1]);
}

/* K - value M has as many negative eigenvalues as there are modes below that value. */
TEST(an_indefinite_matrix_is_solved_and_its_negative_eigenvalues_counted)
{
    const char *no_loads =
        format_text("%.*s%s", (int)(strstr(strip, "loads") - strip), strip, strstr(strip, "analysis"));
    RUN_MODEL(run, no_loads, "analysis={type=\"modal\";modes=4;}", "mesh.box={size=[3,1,0.7];cells=[6,3,2];}",
              "solver.method=direct", "materials[0].formulation=mixed");
    OK(run.status);
    SCOPED(stiffness_release) Stiffness stiffness = {0};
    OK(stiffness_open_to_solve(&run.fixture.simulation.problem, &stiffness, &test_error));
    const BlockMatrix *matrix = &stiffness.matrix;
    const int64_t size = stiffness.solver.system.size;
    Arena *arena = &stiffness.arena;
    const double value =
        4 * M_PI * M_PI * run.solution.modes.items[2].frequency * run.solution.modes.items[3].frequency;
    stiffness.assembly->assemble(stiffness.assembly);
    RUN(test_backend, add_mass, matrix->block_count, *matrix, solids_find_masses(stiffness.solids, arena),
        .factor = -value);
    linear_solver_constrain(&stiffness.solver);
    OK(linear_solver_set_up(&stiffness.solver, &test_error));
    double *wanted = arena_allocate(arena, size, sizeof(double));
    double *load = arena_allocate(arena, size, sizeof(double));
    double *found = arena_allocate(arena, size, sizeof(double));
    RUN(test_backend, draw_noise, size, 0, wanted);
    stiffness.solver.system.product->apply(stiffness.solver.system.product, wanted, load);
    OK(linear_solve(&stiffness.solver, 0, load, found, &(SolveReport){0}, &test_error));
    assert_int_equal(stiffness.solver.factorization->negative_eigenvalues, 3);
    assert_true(RUN(test_backend, combine_and_square, size, -1, wanted, 1, found) < 1e-16);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_element_and_analysis_matches_the_reference),
        cmocka_unit_test(auto_turns_direct_for_a_thin_body_alone),
        cmocka_unit_test(a_thin_beam_has_its_frequencies_held_or_free),
        cmocka_unit_test(a_stiff_grip_does_not_hide_the_soft_part),
        cmocka_unit_test(a_large_load_on_a_stiff_part_does_not_hide_the_soft_part),
        cmocka_unit_test(a_body_that_is_only_moved_converges),
        cmocka_unit_test(bits_repeat_on_any_number_of_threads),
        cmocka_unit_test(an_indefinite_matrix_is_solved_and_its_negative_eigenvalues_counted),
    };
    return RUN_ON_BACKEND(tests, argc, argv);
}
