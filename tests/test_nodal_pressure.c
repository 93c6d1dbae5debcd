/* Mixed tet4 in the analyses that have a matrix. */
#include "solver/discrete/stiffness.h"
#include "tests/support/runs.h"

#define BLOCK_ON_A_PLATE                                                                                              \
    "mesh = { box = { size = [1, 1, 1]; cells = [4, 4, 4]; element = \"tet4\"; jitter = 0.2; shuffle = true; }; };\n" \
    "materials = ( { region = \"all\"; model = \"neo_hookean\"; shear = 1; bulk = 5e3; density = 1;\n"                \
    "                formulation = \"mixed\"; } );\n"                                                                 \
    "constraints = ( { on = \"zmin\"; fix = \"xyz\"; } );\n"

static const char ringing_pad[] = BLOCK_ON_A_PLATE "analysis = { type = \"modal\"; modes = 8; };\n";
static const char pad[] = BLOCK_ON_A_PLATE "loads = ( { gravity = [0.2, 0, -0.5]; } );\n"
                                           "analysis = { type = \"nonlinear_static\"; increments = 2; };\n"
                                           "output = { probes = ( { name = \"corner\"; point = [1, 1, 1]; } ); };\n";

#define TWO_LAYERS(upper)                                                                                      \
    "mesh.box.jitter=0", "sets=({name=\"lower\";box=[0,0,0,1,1,0.5];},{name=\"upper\";box=[0,0,0.5,1,1,1];})", \
        "materials[0].region=lower", ("materials[1]={region=\"upper\";density=1;" upper "}")
#define STIFFER "model=\"neo_hookean\";shear=3;bulk=1e3;formulation=\"mixed\";"

/* The pressure is as large as the shear modulus, so its part of the tangent counts. */
TEST(the_matrix_is_the_derivative_of_the_forces)
{
    static const double step = 1e-6;
    RUN_MODEL(run, pad, TWO_LAYERS(STIFFER), "materials[0].bulk=20", "loads[0].gravity=[0.2,0,-1.5]");
    OK(run.status);
    const Problem *problem = &run.fixture.simulation.problem;
    const int64_t size = 3 * (int64_t)problem->layout->node_count;
    SCOPED(stiffness_release) Stiffness stiffness = {0};
    ARENA(arena, test_backend);
    double *direction = arena_allocate(&arena, 3 * size, sizeof *direction);
    double *product = direction + size;
    double *forces = product + size;
    OK(stiffness_open_to_solve(problem, &stiffness, &test_error));
    stiffness_assemble(&stiffness);
    RUN(test_backend, draw_noise, size, 0, direction);
    stiffness_multiply(&stiffness, direction, product);
    const double whole = RUN(test_backend, dot, size, product, product);
    RUN(test_backend, combine, size, step, direction, 1, problem->state->displacement);
    stiffness_find_forces(&stiffness, forces);
    RUN(test_backend, combine, size, -0.5 / step, forces, 1, product);
    RUN(test_backend, combine, size, -2 * step, direction, 1, problem->state->displacement);
    stiffness_find_forces(&stiffness, forces);
    EXPECT_NEAR(sqrt(RUN(test_backend, combine_and_square, size, 0.5 / step, forces, 1, product) / whole), 0, 1e-8);
}

TEST(newton_ends_where_an_explicit_run_comes_to_rest)
{
    const char *wall = "obstacles=({name=\"wall\";shape=\"plane\";point=[1.1,0,0];normal=[-1,0,0];})";
    RUN_MODEL(solved, pad, TWO_LAYERS(STIFFER), "materials[0].bulk=100", "materials[1].bulk=100", wall);
    OK(solved.status);
    RUN_MODEL(damped, pad, TWO_LAYERS(STIFFER), "materials[0].bulk=100", "materials[1].bulk=100", wall,
              "analysis={type=\"explicit\";end_time=20;damping=2.5;}");
    OK(damped.status);
    EXPECT_NEAR(solved.results.probes[0].displacement[0], 0.1, 1e-4);
    EXPECT_NEAR(solved.results.probes[0].displacement[2], damped.results.probes[0].displacement[2], 1e-4);
    EXPECT_NEAR(solved.results.energies.strain / damped.results.energies.strain, 1, 1e-3);
}

TEST(every_linear_solver_agrees)
{
    static const char *const methods[] = {"direct", "cg", "auto"};
    double first = 0;
    for (int k = 0; k < COUNT_OF(methods); k++) {
        RUN_MODEL(run, pad, STATIC, "mesh.box.cells=[6,6,6]", "materials[0].bulk=1e5",
                  format_text("solver.method=%s", methods[k]));
        OK(run.status);
        first = k ? first : run.results.probes[0].displacement[2];
        EXPECT_NEAR(run.results.probes[0].displacement[2] / first, 1, 1e-6);
    }
}

TEST(it_matches_the_reference_in_every_analysis)
{
    static const char *const analyses[] = {STATIC, NONLINEAR,
                                           "analysis={type=\"implicit\";end_time=1;time_step=0.25;}"};
    static const int cubes[][4] = {{0, 0, 0, 1}, {0, 0, 1, 1}, {1, 0, 0, 0}, {1, 0, 1, 0}};
    for (int k = 0; k < COUNT_OF(analyses); k++) {
        expect_valid(pad, WORDS(analyses[k], TWO_LAYERS(STIFFER)));
        expect_valid(pad, WORDS(analyses[k], TWO_LAYERS("model=\"neo_hookean\";shear=3;bulk=9;")));
        expect_valid(pad, WORDS(analyses[k], cubes_mesh(cubes, COUNT_OF(cubes)),
                                "sets=({name=\"zmin\";box=[0,0,0,2,1,0];})", "loads[0].gravity=[0.02,0,-0.1]"));
    }
    expect_valid(ringing_pad, WORDS(TWO_LAYERS(STIFFER)));
}

/* The quarter of a tube with the radii 1 and 2 is a box that is bent round the z axis. */
static const char *tube_mesh(int across)
{
    SCOPED(job_release) Job job = {0};
    OK(load_config(pad, WORDS(format_text("mesh.box.cells=[%d,%d,2]", across, 2 * across)), &job));
    const Mesh *box = &job.model.mesh;
    FILE *stream = fopen(scratch_path("tube.inp"), "w");
    EXPECT(stream, "cannot write the tube");
    fputs("*NODE\n", stream);
    for (int32_t n = 0; n < box->node_count; n++) {
        const double *x = box->coords[n];
        fprintf(stream, "%d, %.12f, %.12f, %.12f\n", n + 1, (1 + x[0]) * cos(M_PI_2 * x[1]),
                (1 + x[0]) * sin(M_PI_2 * x[1]), x[2] / 4);
    }
    fputs("*ELEMENT, TYPE=C3D4\n", stream);
    for (int32_t e = 0; e < box->element_count; e++) {
        const int32_t *nodes = mesh_element_nodes(box, e);
        fprintf(stream, "%d, %d, %d, %d, %d\n", e + 1, nodes[0] + 1, nodes[1] + 1, nodes[2] + 1, nodes[3] + 1);
    }
    for (const char *const *name = WORDS("xmin", "ymin", "ymax", "zmin", "zmax"); *name; name++) {
        fprintf(stream, "*NSET, NSET=%s\n", *name);
        FOR_EACH (const int32_t, node, find_set(box, *name)->nodes)
            fprintf(stream, "%d\n", *node + 1);
    }
    EXPECT(fclose(stream) == 0, "cannot write the tube");
    return "mesh={file=\"tube.inp\";}";
}

/* By Lame, the bore of an incompressible tube grows by 2/3 of the pressure over the shear modulus. */
static double bore_error(int across, const char *formulation)
{
    const char *rollers = "constraints=({on=\"ymin\";fix=\"y\";},{on=\"ymax\";fix=\"x\";},"
                          "{on=\"zmin\";fix=\"z\";},{on=\"zmax\";fix=\"z\";})";
    RUN_MODEL(run, pad, tube_mesh(across), formulation, STATIC, "loads=({on=\"xmin\";pressure=1e-3;})", "output={}",
              rollers);
    OK(run.status);
    const Mesh *mesh = &run.fixture.job.model.mesh;
    double worst = 0;
    FOR_EACH (const int32_t, node, find_set(mesh, "xmin")->nodes)
        worst = fmax(worst, fabs(vector_dot(run.solution.displacement[*node], mesh->coords[*node]) / (2e-3 / 3) - 1));
    return worst;
}

TEST(a_thick_tube_does_not_lock)
{
    const double coarse = bore_error(4, "materials[0].formulation=mixed");
    const double fine = bore_error(8, "materials[0].formulation=mixed");
    EXPECT(fine < 0.03 && fine < coarse / 3, "the bore is off by %g and then by %g", coarse, fine);
    assert_true(bore_error(8, "materials[0].formulation=standard") > 0.3);
}

/* Between walls the strain is the pressure over bulk + 4/3 shear, which here rises evenly with the height. */
TEST(each_element_may_have_its_own_bulk_modulus)
{
    static const char *const analyses[] = {STATIC, NONLINEAR, "analysis={type=\"explicit\";end_time=2;damping=20;}"};
    for (int k = 0; k < COUNT_OF(analyses); k++) {
        const char *const *changes =
            WORDS(analyses[k], "materials[0].bulk=\"50+150*z\"", "mesh.box.cells=[3,3,8]",
                  "loads=({on=\"zmax\";pressure=1e-3;})", "constraints[1]={on=\"all\";fix=\"xy\";}");
        SCOPED(run_release) Run run = {0};
        start_run(&run, pad, changes);
        OK(run.status);
        EXPECT_NEAR(2 * run.results.energies.strain / (1e-6 / 150 * log((200 + 4.0 / 3) / (50 + 4.0 / 3))), 1, 0.005);
        expect_valid(pad, changes);
    }
}

/* A rigid lid on the pad, against the same in hex20. */
TEST(it_goes_with_couplings)
{
    double sinkings[2];
    for (int k = 0; k < 2; k++) {
        RUN_MODEL(run, pad, k ? "mesh.box={size=[1,1,1];cells=[3,3,3];element=\"hex20\";}" : "mesh.box.cells=[6,6,6]",
                  STATIC, "reference_points=({name=\"hub\";point=[0.5,0.5,1];})",
                  "couplings=({type=\"rigid\";on=\"zmax\";reference=\"hub\";})",
                  "loads=({on=\"hub\";force=[0,0,-0.01];})", "output.probes[0].point=[0.5,0.5,1]");
        OK(run.status);
        sinkings[k] = run.results.probes[0].displacement[2];
    }
    EXPECT_NEAR(sinkings[0] / sinkings[1], 0.93, 0.07);
}

/* The error of linear elements falls with the square of their size. */
static double extrapolate(double coarse, double fine, double refinement)
{
    return fine + (fine - coarse) / (refinement * refinement - 1);
}

TEST(a_column_bends_and_buckles_as_by_beam_theory)
{
    double deflections[2];
    double factors[2];
    for (int k = 0; k < 2; k++) {
        const char *mesh =
            format_text("mesh.box={size=[1,1,8];cells=[%d,%d,%d];element=\"tet4\";}", 4 + k, 4 + k, 32 + 8 * k);
        RUN_MODEL(bent, pad, mesh, STATIC, "loads=({on=\"zmax\";force=[1e-5,0,0];})",
                  "output.probes[0].point=[0.5,0.5,8]");
        OK(bent.status);
        deflections[k] = bent.results.probes[0].displacement[0] / (1e-5 * 512 * 4 / 3);
        RUN_MODEL(pressed, pad, mesh, "analysis={type=\"buckling\";modes=1;}", "loads=({on=\"zmax\";force=[0,0,-1];})",
                  "output={}");
        OK(pressed.status);
        factors[k] = pressed.solution.modes.items->factor / (M_PI * M_PI / 4 / 256);
    }
    EXPECT_NEAR(extrapolate(deflections[0], deflections[1], 1.25), 1, 0.06);
    EXPECT_NEAR(extrapolate(factors[0], factors[1], 1.25), 1, 0.06);
}

/* A spurious mode would come below its partner. */
TEST(the_modes_are_those_of_quadratic_elements)
{
    RUN_MODEL(linear, ringing_pad, "mesh.box.cells=[7,7,7]");
    RUN_MODEL(quadratic, ringing_pad, "mesh.box={size=[1,1,1];cells=[4,4,4];element=\"hex20\";}");
    OK(linear.status);
    OK(quadratic.status);
    for (int m = 0; m < 8; m++)
        EXPECT_NEAR(linear.solution.modes.items[m].frequency / quadratic.solution.modes.items[m].frequency, 1.05, 0.05);
}

/* Without the pressure, a pull would leave a compression across it, and a bending a change of volume. */
TEST(a_linear_run_warns_of_second_order_effects_with_the_pressure)
{
    const char *column = "mesh.box={size=[1,1,4];cells=[4,4,16];element=\"tet4\";}";
    RUN_MODEL(pulled, pad, column, STATIC, "loads=({on=\"zmax\";force=[0,0,0.05];})");
    OK(pulled.status);
    assert_null(strstr(test_warnings, "buckles"));
    RUN_MODEL(bent, pad, column, STATIC, "loads=({on=\"zmax\";force=[0.003,0,0];})");
    OK(bent.status);
    EXPECT_NO_WARNING();
    RUN_MODEL(pressed, pad, column, STATIC, "loads=({on=\"zmax\";force=[0,0,-0.035];})");
    OK(pressed.status);
    EXPECT_WARNING("the load is about 0.7");
}

/* A cavity whose lid is dragged along. Under gravity alone it has a smooth pressure and next to no other stress. */
TEST(a_checkerboard_that_spoils_the_stress_is_warned_of)
{
    const char *walls = "constraints=({on=\"xmin\";fix=\"xyz\";},{on=\"xmax\";fix=\"xyz\";},{on=\"ymin\";fix=\"xyz\";},"
                        "{on=\"ymax\";fix=\"xyz\";},{on=\"zmin\";fix=\"xyz\";})";
    const char *drag = "loads=({on=\"zmax\";traction=[0.01,0,0];})";
    const char *mesh = "mesh.box.cells=[8,8,8]";
    const char *only_locking =
        "many nodes of material 1 are held or bonded to a stiff part, so even its mixed tet4 may lock; "
        "use six layers or more between such faces, or mesh.order = 2\n";
    RUN_MODEL(spoilt, pad, mesh, STATIC, walls, drag, "materials[0].bulk=5e6");
    OK(spoilt.status);
    EXPECT_WARNING("swings from node to node");
    RUN_MODEL(sound, pad, mesh, STATIC, walls, drag, "materials[0].bulk=500");
    OK(sound.status);
    assert_string_equal(test_warnings, only_locking);
    RUN_MODEL(resting, pad, mesh, STATIC, walls, "loads[0].gravity=[0,0,-0.01]");
    OK(resting.status);
    assert_string_equal(test_warnings, only_locking);
}

TEST(too_few_layers_between_plates_are_warned_of)
{
    const char *clamped = "constraints[1]={on=\"zmax\";fix=\"xyz\";}";
    const char *const *const cases[] = {WORDS(clamped, "mesh.box.cells=[4,4,6]"), WORDS(clamped),
                                        WORDS(clamped, "mesh.box.cells=[4,4,2]"),
                                        WORDS(TWO_LAYERS("model=\"linear_elastic\";young=1e5;poisson=0.3;"))};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        SCOPED(job_release) Job job = {0};
        OK(load_config(pad, cases[k], &job));
        assert_int_equal(strstr(test_warnings, "even its mixed tet4 may lock") != NULL, k > 0);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_matrix_is_the_derivative_of_the_forces),
        cmocka_unit_test(newton_ends_where_an_explicit_run_comes_to_rest),
        cmocka_unit_test(every_linear_solver_agrees),
        cmocka_unit_test(it_matches_the_reference_in_every_analysis),
        cmocka_unit_test(a_thick_tube_does_not_lock),
        cmocka_unit_test(each_element_may_have_its_own_bulk_modulus),
        cmocka_unit_test(it_goes_with_couplings),
        cmocka_unit_test(a_column_bends_and_buckles_as_by_beam_theory),
        cmocka_unit_test(the_modes_are_those_of_quadratic_elements),
        cmocka_unit_test(a_linear_run_warns_of_second_order_effects_with_the_pressure),
        cmocka_unit_test(a_checkerboard_that_spoils_the_stress_is_warned_of),
        cmocka_unit_test(too_few_layers_between_plates_are_warned_of),
    };
    return RUN_ON_BACKEND(tests, argc, argv);
}
