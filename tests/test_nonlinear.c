/* Newton's method, in the nonlinear static and the implicit analysis. */
#include "tests/support/runs.h"

static const char cantilever[] =
    "mesh = { box = { size = [10, 1, 0.5]; cells = [10, 1, 1]; element = \"hex20\"; }; };\n"
    "materials = ( { region = \"all\"; model = \"st_venant_kirchhoff\"; young = 12000; poisson = 0; density = 1; } );\n"
    "constraints = ( { on = \"xmin\"; fix = \"xyz\"; } );\n"
    "loads = ( { on = \"xmax\"; force = [0, 0, -6.25]; } );\n"
    "analysis = { type = \"nonlinear_static\"; };\n"
    "output = { probes = ( { name = \"tip\"; point = [10, 0.5, 0.25]; } ); };\n";

/* The elastica at P L^2 / EI = 5 has its tip at (0.6124, -0.7138) L. */
TEST(a_cantilever_bends_like_the_elastica_in_one_increment_or_many)
{
    RUN_MODEL(many, cantilever, "analysis.increments=20");
    RUN_MODEL(one, cantilever, "analysis.increments=1");
    OK(many.status);
    OK(one.status);
    assert_int_equal(many.solution.schedule.steps, 20);
    assert_true(many.solution.newton_iterations <= 6 * 20);
    EXPECT_NEAR(many.results.probes[0].displacement[0], -3.876, 0.03);
    EXPECT_NEAR(many.results.probes[0].displacement[2], -7.138, 0.03);
    EXPECT_NEAR(one.results.probes[0].displacement[2], many.results.probes[0].displacement[2], 1e-6);
}

TEST(a_following_pressure_converges_quickly)
{
    const char *loads = "loads=({on=\"xmax\";pressure=2;},{on=\"ymax\";pressure=2;},{on=\"zmax\";pressure=2;})";
    RUN_MODEL(run, cube_on_rollers, NONLINEAR, loads, "materials[0].shear=4");
    OK(run.status);
    EXPECT_NEAR(run.results.probes[0].displacement[1], cbrt(1 - 2.0 / 4) - 1, 1e-7);
    assert_true(run.solution.newton_iterations <= 4 * 4);
    expect_valid(cantilever, WORDS("loads=({on=\"zmax\";pressure=0.5;})"));
}

/* Without a guess each increment would take three iterations or more. */
TEST(a_smooth_path_is_extrapolated_and_a_turn_is_not)
{
    static const char *const drives[] = {
        "loads=({on=\"xmax\";traction=[1,0,0];curve=\"c\";})",
        "constraints[3]={on=\"xmax\";displacement={x=0.4;};curve=\"c\";}",
    };
    const char *steps = "analysis={type=\"nonlinear_static\";increments=20;}";
    for (int k = 0; k < COUNT_OF(drives); k++) {
        RUN_MODEL(half, cube_on_rollers, steps, "loads=()", drives[k], "curves=({name=\"c\";points=([0,0],[1,0.5]);})");
        RUN_MODEL(back, cube_on_rollers, steps, "loads=()", drives[k],
                  "curves=({name=\"c\";points=([0,0],[0.5,1],[0.75,1],[1,0.5]);})");
        OK(half.status);
        OK(back.status);
        assert_true(half.solution.newton_iterations <= 30);
        assert_int_equal(back.solution.schedule.steps, 20);
        assert_true(fabs(half.results.probes[0].displacement[0]) > 0.1);
        for (int i = 0; i < 3; i++)
            EXPECT_NEAR(back.results.probes[0].displacement[i], half.results.probes[0].displacement[i], 1e-7);
    }
}

TEST(every_strategy_gives_the_same_balance)
{
    for (Strategy strategy = 0; strategy < STRATEGY_AUTO; strategy++) {
        if (!strategy_is_offered(strategy, ASSEMBLE_STIFFNESS))
            continue;
        const char *chosen = format_text("assembly.strategy=%s", strategy_names[strategy]);
        RUN_MODEL(run, loaded_box, NONLINEAR, chosen, "materials[0].formulation=mixed");
        OK(run.status);
        assert_true(run.solution.newton_iterations <= 6 * run.solution.schedule.steps);
        expect_valid(loaded_box, WORDS(NONLINEAR, chosen, box_of(ELEMENT_TET4)));
    }
}

TEST(a_limit_load_stops_the_run_with_the_last_balance_kept)
{
    SCOPED(run_release) Run run = {0};
    const char *material = material_of("model=\"j2_plasticity\";young=100;poisson=0.3;yield=0.6;");
    start_run(&run, cube_on_rollers, WORDS(NONLINEAR, material, "loads=({on=\"xmax\";traction=[1,0,0];})"));
    assert_int_equal(run.status, STATUS_FAILED);
    EXPECT_TEXT(test_error.message, "no balance is found beyond time 0.599");
    EXPECT_TEXT(test_error.message, "limit load");
    assert_true(run.solution.partial);
    OK(results_compute(&run.fixture.simulation.problem, &run.solution, &run.results, &test_error));
    EXPECT_NEAR(run.results.reactions[0][0], -run.solution.schedule.end_time, 1e-7);
}

/* The Euler load is 3.08. A column with a slight side load passes it and lies over. */
TEST(a_column_buckles_and_finds_its_bent_state)
{
    RUN_MODEL(run, cantilever, "loads[0].force=[-3.553,0,-0.002]", "analysis.increments=20");
    OK(run.status);
    EXPECT_NEAR(run.results.probes[0].displacement[2], -5.93, 0.1);
}

TEST(a_perfect_column_past_its_euler_load_is_called_unstable)
{
    static const char *const methods[] = {"solver.method=auto", "solver.method=direct"};
    for (int k = 0; k < COUNT_OF(methods); k++) {
        RUN_MODEL(below, cantilever, "loads[0].force=[-3,0,0]", methods[k]);
        OK(below.status);
        EXPECT_NO_WARNING();
        RUN_MODEL(above, cantilever, "loads[0].force=[-3.553,0,0]", "analysis.increments=1", methods[k]);
        OK(above.status);
        EXPECT_WARNING("the equilibrium is unstable by time 0.86");
    }
}

/* The plastic moment over the length is 0.0625. The clamp and the coarse mesh add a fifth. */
TEST(a_collapse_is_named_and_its_last_state_is_sensible)
{
    const char *material = material_of("model=\"j2_plasticity\";young=12000;poisson=0.3;yield=10;");
    for (int k = 0; k < 2; k++) {
        RUN_MODEL(run, cantilever, material, "mesh.box.cells=[10,1,2]", box_of(k ? ELEMENT_TET10 : ELEMENT_HEX20),
                  "loads[0].force=[0,0,-0.125]");
        assert_int_equal(run.status, STATUS_FAILED);
        EXPECT_TEXT(test_error.message, "limit load");
        EXPECT_NEAR(run.solution.schedule.end_time, 0.6, 0.07);
        OK(results_compute(&run.fixture.simulation.problem, &run.solution, &run.results, &test_error));
        assert_true(run.solution.partial && run.results.maxima.displacement.value < 2);
    }
}

/* The force of St Venant-Kirchhoff in compression, E l (1 - l^2) / 2, has its maximum of E / sqrt(27). */
TEST(the_limit_point_of_an_elastic_body_is_named)
{
    RUN_MODEL(run, cube_on_rollers, NONLINEAR, material_of("model=\"st_venant_kirchhoff\";young=1;poisson=0;"),
              "mesh.box.cells=[1,1,1]", "constraints[3]={on=\"all\";fix=\"yz\";}",
              "loads=({on=\"xmax\";traction=[-1,0,0];})");
    assert_int_equal(run.status, STATUS_FAILED);
    EXPECT_TEXT(test_error.message, "limit load");
    EXPECT_NEAR(run.solution.schedule.end_time, 1 / sqrt(27), 1e-3);
}

/* One cube held but for a stretch along x: a consistent mass of 1/3 on a spring of stiffness 3. */
#define OSCILLATOR                                                                        \
    "mesh.box.cells=[1,1,1]", material_of("model=\"linear_elastic\";young=3;poisson=0;"), \
        "loads=({on=\"xmax\";force=[3,0,0];})"

static double oscillator_error(double alpha, int steps)
{
    RUN_MODEL(run, cube_on_rollers, OSCILLATOR,
              format_text("analysis={type=\"implicit\";end_time=2;time_step=%.17g;alpha=%g;damping=0.4;}", 2.0 / steps,
                          alpha));
    OK(run.status);
    const double frequency = sqrt(9 - 0.04);
    return fabs(run.results.probes[0].displacement[0] - 1 +
                exp(-0.4) * (cos(2 * frequency) + 0.2 / frequency * sin(2 * frequency)));
}

TEST(the_implicit_step_is_of_second_order)
{
    for (int k = 0; k < 3; k++) {
        const double error = oscillator_error(-0.15 * k, 200);
        assert_true(error < 5e-4);
        EXPECT_NEAR(log2(oscillator_error(-0.15 * k, 100) / error), 2, 0.1);
    }
}

TEST(long_steps_keep_the_energy_unless_alpha_damps_it)
{
    RUN_MODEL(kept, cube_on_rollers, OSCILLATOR, "analysis={type=\"implicit\";steps=41;time_step=100;alpha=0;}");
    RUN_MODEL(damped, cube_on_rollers, OSCILLATOR, "analysis={type=\"implicit\";steps=41;time_step=100;alpha=-0.3;}");
    OK(kept.status);
    OK(damped.status);
    EXPECT_NEAR(kept.solution.kinetic_energy + kept.results.energies.strain, 3 * kept.results.probes[0].displacement[0],
                1e-7);
    assert_true(kept.results.probes[0].displacement[0] > 1.5);
    EXPECT_NEAR(damped.results.probes[0].displacement[0], 1, 1e-6);
}

TEST(a_free_body_flies_on_a_parabola)
{
    RUN_MODEL(run, cube_on_rollers, "analysis={type=\"implicit\";end_time=2;time_step=0.25;}", "constraints=()",
              "initial.velocity=[1,0,3]", "loads=({gravity=[0,0,-2];})", box_of(ELEMENT_TET10));
    RUN_MODEL(coasting, cube_on_rollers, "analysis={type=\"implicit\";end_time=2;time_step=0.25;}", "constraints=()",
              "initial.velocity=[1,0,3]");
    OK(run.status);
    OK(coasting.status);
    EXPECT_NEAR(run.results.probes[0].displacement[2], 3 * 2 - 4, 1e-7);
    EXPECT_NEAR(run.solution.kinetic_energy, 1, 1e-7);
    EXPECT_NEAR(coasting.results.probes[0].displacement[2], 6, 1e-9);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cantilever_bends_like_the_elastica_in_one_increment_or_many),
        cmocka_unit_test(a_following_pressure_converges_quickly),
        cmocka_unit_test(a_smooth_path_is_extrapolated_and_a_turn_is_not),
        cmocka_unit_test(every_strategy_gives_the_same_balance),
        cmocka_unit_test(a_limit_load_stops_the_run_with_the_last_balance_kept),
        cmocka_unit_test(a_column_buckles_and_finds_its_bent_state),
        cmocka_unit_test(the_implicit_step_is_of_second_order),
        cmocka_unit_test(long_steps_keep_the_energy_unless_alpha_damps_it),
        cmocka_unit_test(a_free_body_flies_on_a_parabola),
        cmocka_unit_test(a_perfect_column_past_its_euler_load_is_called_unstable),
        cmocka_unit_test(a_collapse_is_named_and_its_last_state_is_sensible),
        cmocka_unit_test(the_limit_point_of_an_elastic_body_is_named),
    };
    return RUN_ON_BACKEND(tests, argc, argv);
}
