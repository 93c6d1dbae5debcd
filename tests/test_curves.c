/* Time: the corners of curves, driven nodes, weight, creep and viscous loss. */
#include "tests/support/runs.h"

static const char block[] =
    "mesh = { box = { size = [1, 1, 1]; cells = [2, 2, 2]; }; };\n"
    "materials = ( { region = \"all\"; model = \"linear_elastic\"; young = 1e6; poisson = 0; density = 1000; } );\n"
    "curves = ( { name = \"c\"; points = ( [0, 0], [1, 1] ); } );\n"
    "analysis = { type = \"explicit\"; end_time = 1; };\n"
    "output = { probes = ( { name = \"top\"; point = [0.5, 0.5, 1]; }, { name = \"foot\"; point = [0.5, 0.5, 0]; } ); "
    "};\n";

/* The override for a curve of `count` + 1 points. */
static const char *sampled_curve(int count, double (*time_of)(int), double (*factor_at)(double))
{
    char *text = lasting(64 * count + 128, 1);
    char *end = stpcpy(text, "curves[0].points=(");
    for (int k = 0; k <= count; k++)
        end += sprintf(end, "[%.17g,%.17g]%c", time_of(k), factor_at(time_of(k)), k < count ? ',' : ')');
    return text;
}

TEST(a_pulse_within_one_step_gives_its_whole_impulse)
{
    static const char *const analyses[] = {"analysis={type=\"explicit\";end_time=1;}",
                                           "analysis={type=\"explicit\";steps=100;time_step=0.01;}",
                                           "analysis={type=\"implicit\";end_time=1;time_step=0.1;}",
                                           "analysis={type=\"implicit\";steps=10;time_step=0.1;alpha=-0.3;}"};
    for (int k = 0; k < COUNT_OF(analyses); k++) {
        const char *const *model = WORDS(analyses[k], "curves[0].points=([0.3131,0],[0.3132,1],[0.3135,0])",
                                         "loads=({gravity=[5000,0,0];curve=\"c\";})");
        SCOPED(run_release) Run run = {0};
        start_run(&run, block, model);
        OK(run.status);
        EXPECT_NEAR(run.solution.schedule.end_time, 1, 1e-15);
        EXPECT_NEAR(run.solution.kinetic_energy, 500, 1e-4);
        EXPECT_NEAR(run.results.probes[0].displacement[0], 1 - 0.31327, 1e-4);
        expect_valid(block, WORDS(model[0], model[1], "loads=({on=\"xmax\";force=[1e6,0,0];curve=\"c\";})"));
    }
}

TEST(a_count_of_steps_without_a_length_is_kept)
{
    RUN_MODEL(run, block, "analysis={type=\"explicit\";steps=50;}",
              "curves[0].points=([0,0],[0.002,1],[0.004,0],[0.1,0],[9,1])", "loads=({gravity=[1,0,0];curve=\"c\";})");
    OK(run.status);
    assert_int_equal(run.solution.schedule.steps, 50);
    EXPECT_NEAR(schedule_time(&run.solution.schedule, 2), 0.004, 0);
}

static double uneven_time(int k)
{
    return 0.03 * (k + 0.3 * sin(k * 2.1));
}

static double shaking(double time)
{
    return sin(40 * time);
}

/* Steps near the limit whose length changes again and again would pump the highest modes up. */
TEST(thousands_of_uneven_corners_leave_a_run_stable)
{
    RUN_MODEL(run, block, sampled_curve(3000, uneven_time, shaking), "analysis.end_time=90", "mesh.box.jitter=0.2",
              "constraints=({on=\"zmin\";fix=\"xyz\";})", "loads=({on=\"zmax\";force=[0,0,100];curve=\"c\";})");
    OK(run.status);
    assert_true(run.solution.schedule.segments.count >= 2999 && run.results.maxima.displacement.value < 0.02);
}

TEST(an_increment_lands_on_a_peak_in_real_time)
{
    RUN_MODEL(run, cube_on_rollers,
              material_of("model=\"j2_plasticity\";young=2e5;poisson=0;yield=250;hardening=2000;"),
              "curves[0].points=([0,0],[13.7,1],[60,0])",
              "loads=({on=\"xmax\";traction=[270,0,0];curve=\"ramp\";},{on=\"ymax\";traction=[0,1e-9,0];})",
              "analysis={type=\"nonlinear_static\";end_time=60;increments=3;}");
    OK(run.status);
    assert_int_equal(run.solution.schedule.steps, 4);
    EXPECT_NEAR(run.solution.schedule.end_time, 60, 0);
    EXPECT_NEAR(run.results.probes[0].displacement[0], 0.01, 1e-8);
    EXPECT_NEAR(run.solution.load[1], 1e-9, 1e-12);
}

TEST(a_curve_that_is_ignored_or_cut_short_is_warned_of)
{
    const char *load = "loads=({on=\"xmax\";pressure=0.01;curve=\"ramp\";})";
    RUN_MODEL(linear, cube_on_rollers, load, STATIC);
    EXPECT_WARNING("ignores the curve 'ramp'");
    RUN_MODEL(brief, cube_on_rollers, load, NONLINEAR);
    EXPECT_WARNING("changes until time 5, but the analysis ends at 1");
    RUN_MODEL(whole, cube_on_rollers, load, NONLINEAR, "analysis.end_time=5");
    EXPECT_NO_WARNING();
    RUN_MODEL(sharp, cube_on_rollers, load, "curves[0].points=([0.33,0],[0.33000001,1],[0.33000002,0])",
              "analysis={type=\"implicit\";end_time=1;time_step=0.1;}");
    EXPECT_WARNING("cannot follow");
}

static const char *const dynamic_analyses[] = {"analysis={type=\"explicit\";end_time=0.18;time_step=0.0005;}",
                                               "analysis={type=\"implicit\";end_time=0.18;time_step=0.0005;alpha=0;}",
                                               "analysis={type=\"implicit\";end_time=0.18;time_step=0.0005;}"};

TEST(a_body_that_starts_with_its_support_feels_nothing)
{
    for (int k = 0; k < COUNT_OF(dynamic_analyses); k++) {
        RUN_MODEL(run, block, dynamic_analyses[k], "initial.velocity=[2,0,0]",
                  "constraints=({on=\"xmin\";displacement={x=2;};curve=\"c\";})");
        OK(run.status);
        EXPECT_NEAR(run.solution.kinetic_energy, 2000, 1e-6);
        EXPECT_NEAR(run.results.reactions[0][0], 0, 1e-3);
        EXPECT_NEAR(run.solution.energy_balance.work, 0, 1e-6);
    }
}

static double even_time(int k)
{
    return 0.0005 * k;
}

static double cubed(double time)
{
    return time * time * time;
}

/* A stiff body that is carried along z = t^3 needs its mass times 6 t. */
TEST(a_reaction_carries_all_the_inertia)
{
    for (int k = 0; k < COUNT_OF(dynamic_analyses); k++) {
        const char *const *model =
            WORDS(dynamic_analyses[k], sampled_curve(400, even_time, cubed), "materials[0].young=2.5e8",
                  "constraints=({on=\"zmin\";fix=\"xy\";displacement={z=1;};curve=\"c\";})");
        SCOPED(run_release) Run run = {0};
        start_run(&run, block, model);
        OK(run.status);
        EXPECT_NEAR(run.results.reactions[0][2], 1080, 20);
        EXPECT_NEAR(run.solution.velocity[0][2], 3 * 0.18 * 0.18, 1e-5);
        expect_valid(block, model);
    }
}

/* Until the echo returns, the end of a bar resists with density x wave speed x velocity. */
TEST(a_driven_end_does_not_ring)
{
    for (int steps = 80; steps <= 81; steps++) {
        RUN_MODEL(run, block, "mesh.box={size=[1,0.1,0.1];cells=[40,1,1];}", "materials[0].young=1e5",
                  "output.probes=()", "constraints=({on=\"xmin\";fix=\"yz\";displacement={x=0.1;};curve=\"c\";})",
                  format_text("analysis={type=\"implicit\";steps=%d;time_step=0.001;alpha=0;}", steps));
        OK(run.status);
        EXPECT_NEAR(run.results.reactions[0][0], 10, 1.5);
    }
}

TEST(quadratic_elements_rest_under_their_weight_and_fall_unstrained)
{
    static const ElementKind kinds[] = {ELEMENT_TET10, ELEMENT_HEX20, ELEMENT_WEDGE15};
    for (int k = 0; k < COUNT_OF(kinds); k++) {
        RUN_MODEL(held, block, box_of(kinds[k]), "loads=({gravity=[0,0,-1];})",
                  "constraints=({on=\"zmin\";fix=\"xyz\";})", "analysis.damping=100");
        OK(held.status);
        EXPECT_NEAR(held.results.probes[0].displacement[2], -5e-4, 1e-9);
        EXPECT_NEAR(held.results.probes[1].stress[2], -1000, 1e-2);
        RUN_MODEL(falling, block, box_of(kinds[k]), "loads=({gravity=[0,0,-1];})");
        OK(falling.status);
        EXPECT_NEAR(falling.results.maxima.von_mises.value, 0, 1e-6);
    }
}

TEST(rest_waits_for_creep)
{
    const char *load = "loads=({on=\"xmax\";traction=[1e-3,0,0];})";
    const char *rest = "analysis.rest_tolerance=1e-6";
    RUN_MODEL(viscous, cube_on_rollers, load, rest, "materials[0].prony=([0.75,300])", "analysis.end_time=1e5",
              "mesh.box.cells=[1,1,1]");
    OK(viscous.status);
    assert_true(viscous.solution.came_to_rest);
    EXPECT_NEAR(viscous.results.probes[0].displacement[0] / (1e-3 * (1 / 0.75 + 1 / 36.0)), 1, 0.005);
    RUN_MODEL(damped, cube_on_rollers, load, "analysis.rest_tolerance=1e-4", "analysis.damping=1e4",
              "analysis.end_time=1e5", "mesh.box.cells=[1,1,1]");
    OK(damped.status);
    assert_true(damped.solution.came_to_rest);
    EXPECT_NEAR(damped.results.probes[0].displacement[0] / (1e-3 * (1 / 3.0 + 1 / 36.0)), 1, 0.005);
}

/* A shear g that is applied at once and then held loses share G g^2 / 2 in the end. */
TEST(viscous_loss_has_its_closed_form)
{
    RUN_MODEL(run, cube_on_rollers, "mesh.box.cells=[1,1,1]", "materials[0].prony=([0.3,1],[0.2,0.1])",
              "analysis={type=\"explicit\";end_time=10;time_step=0.005;}",
              "constraints=({on=\"zmin\";fix=\"xyz\";},{on=\"zmax\";fix=\"yz\";displacement={x=1e-3;};})");
    OK(run.status);
    EXPECT_NEAR(run.results.energies.viscous, 0.5 * 1e-6 / 2, 1e-10);
}

TEST(the_energy_balances_with_viscosity_at_large_strain)
{
    for (Formulation formulation = 0; formulation < FORMULATION_COUNT; formulation++) {
        RUN_MODEL(run, cube_on_rollers, "materials[0].prony=([0.4,2],[0.3,0.5])",
                  "analysis={type=\"explicit\";end_time=12;time_step=0.02;}",
                  format_text("materials[0].formulation=%s", formulation_names[formulation]),
                  "curves[0].points=([0,0],[4,1],[8,0.2])", "constraints=({on=\"zmin\";fix=\"xyz\";})",
                  "loads=({on=\"zmax\";traction=[0.03,0,0.3];curve=\"ramp\";})");
        OK(run.status);
        assert_true(run.results.energies.viscous > 0.5 * run.solution.energy_balance.work);
        EXPECT_NEAR(results_energy_remainder(&run.solution, &run.results), 0, 0.003 * run.solution.energy_balance.work);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pulse_within_one_step_gives_its_whole_impulse),
        cmocka_unit_test(a_count_of_steps_without_a_length_is_kept),
        cmocka_unit_test(thousands_of_uneven_corners_leave_a_run_stable),
        cmocka_unit_test(an_increment_lands_on_a_peak_in_real_time),
        cmocka_unit_test(a_curve_that_is_ignored_or_cut_short_is_warned_of),
        cmocka_unit_test(a_body_that_starts_with_its_support_feels_nothing),
        cmocka_unit_test(a_reaction_carries_all_the_inertia),
        cmocka_unit_test(a_driven_end_does_not_ring),
        cmocka_unit_test(quadratic_elements_rest_under_their_weight_and_fall_unstrained),
        cmocka_unit_test(rest_waits_for_creep),
        cmocka_unit_test(viscous_loss_has_its_closed_form),
        cmocka_unit_test(the_energy_balances_with_viscosity_at_large_strain),
    };
    return RUN_ON_BACKEND(tests, argc, argv);
}
