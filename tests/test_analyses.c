/* The analyses against closed forms, and their failures, on one back end. */
#include "solver/verify/validate.h"
#include "tests/support/runs.h"

#include <stdlib.h>

/* Under a pressure p all round, bulk (J - 1) = -p, but only if the pressure follows the surface. */
TEST(pressure_follows_the_surface)
{
    const char *loads = "loads=({on=\"xmax\";pressure=0.8;curve=\"ramp\";},{on=\"ymax\";pressure=0.8;curve=\"ramp\";},"
                        "{on=\"zmax\";pressure=0.8;curve=\"ramp\";})";
    for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++) {
        RUN_MODEL(run, cube_on_rollers, loads, "analysis.end_time=60",
                  format_text("mesh.box.element=%s", element_type(kind)->name));
        OK(run.status);
        const double stretch = cbrt(1 - 0.8 / 4);
        EXPECT_NEAR(run.results.probes[0].displacement[1], stretch - 1, 1e-6);
        EXPECT_NEAR(run.results.probes[0].stress[2], -0.8, 1e-5);
        EXPECT_NEAR(run.results.reactions[0][0], 0.8 * stretch * stretch, 1e-5);
    }
}

TEST(small_strain_materials_keep_pressure_on_the_undeformed_surface)
{
    RUN_MODEL(run, cube_on_rollers, "loads=({on=\"xmax\";pressure=0.3;})",
              "materials[0]={region=\"all\";model=\"linear_elastic\";young=3;poisson=0.25;density=1;}");
    OK(run.status);
    EXPECT_NEAR(run.results.probes[0].displacement[0], -0.1, 1e-7);
    EXPECT_NEAR(run.results.reactions[0][0], 0.3, 1e-7);
    EXPECT_NEAR(run.results.energies.strain, 0.015, 1e-7);
}

TEST(damping_decays_a_free_velocity_exponentially)
{
    RUN_MODEL(run, cube_on_rollers, "constraints=()", "initial.velocity=[2,0,0]", "analysis.end_time=0.5",
              "analysis.time_step=0.001", "mesh.box.element=tet10");
    OK(run.status);
    assert_int_equal(run.solution.schedule.steps, 500);
    EXPECT_NEAR(run.results.probes[0].displacement[0], 2 * (1 - exp(-1.5)) / 3, 1e-5);
    EXPECT_NEAR(run.solution.kinetic_energy, 2 * exp(-3), 1e-5);
}

/* With one face of a cube held and the other free along x alone, the modes have closed forms. The highest is the
 * uniform stretch: mass 1/2 on a spring of stiffness E. */
TEST(the_stable_step_is_that_of_the_highest_mode)
{
    const char *bar = "mesh = { box = { size = [1, 1, 1]; cells = [1, 1, 1]; }; };\n"
                      "materials = ( { region = \"all\"; model = \"linear_elastic\"; young = 8; poisson = 0; "
                      "density = 1; } );\n"
                      "constraints = ( { on = \"xmin\"; fix = \"x\"; }, { on = \"all\"; fix = \"yz\"; } );\n"
                      "analysis = { type = \"explicit\"; steps = 10; };\n";
    RUN_MODEL(chosen, bar, "analysis.steps=10");
    OK(chosen.status);
    EXPECT_NEAR(chosen.solution.schedule.time_step, 0.9 * 2 / sqrt(8 / 0.5), 1e-12);
}

TEST(a_step_past_the_limit_is_refused_and_one_within_it_is_stable)
{
    const char *linear = "materials[0].model=linear_elastic";
    RUN_MODEL(chosen, loaded_box, linear, "analysis.damping=0");
    OK(chosen.status);
    const double step = chosen.solution.schedule.time_step;
    expect_failure(loaded_box, WORDS(linear, format_text("analysis.time_step=%g", 1.25 * step)), STATUS_BAD_INPUT,
                   "longest stable time step");
    const char *longest =
        format_text("analysis.time_step=%g", strtod(strstr(test_error.message, "mesh is ") + 8, NULL));
    RUN_MODEL(run, loaded_box, linear, "analysis.damping=0", "analysis.steps=3000", longest);
    OK(run.status);
    assert_true(run.results.maxima.displacement.value < 0.5);
}

TEST(a_body_that_stiffens_gets_a_shorter_step)
{
    const char *squeeze = "constraints[3]={on=\"zmax\";displacement={z=-0.7;};curve=\"ramp\";}";
    const char *slowly = "curves[0].points[1]=[20,1]";
    RUN_MODEL(run, cube_on_rollers, squeeze, slowly);
    OK(run.status);
    EXPECT_NEAR(run.results.probes[0].stress[0], 0, 1e-3);
    RUN_MODEL(single, cube_on_rollers, slowly);
    assert_true(run.solution.schedule.time_step < 0.6 * single.solution.schedule.time_step);
    const char *kept = format_text("analysis.time_step=%g", single.solution.schedule.time_step);
    RUN_MODEL(fixed, cube_on_rollers, squeeze, slowly, kept);
    assert_int_equal(fixed.status, STATUS_FAILED);
}

TEST(crushed_elements_fail_the_run)
{
    const char *crush = "constraints[3]={on=\"zmax\";displacement={z=-1.5;};curve=\"ramp\";}";
    expect_failure(
        cube_on_rollers,
        WORDS(crush, "mesh.box.cells=[1,1,1]", "constraints[4]={on=\"all\";fix=\"xy\";}", "analysis.time_step=0.01"),
        STATUS_FAILED, "1 element turned inside out");
    expect_failure(cube_on_rollers,
                   WORDS(crush, "curves[0].points=([0.0095,0],[0.01,1])",
                         "analysis={type=\"explicit\";steps=10;time_step=0.001;}"),
                   STATUS_FAILED, "inside out");
}

TEST(static_solves_reach_the_true_residual)
{
    static const char *const variants[] = {"solver.preconditioner=jacobi", "solver.preconditioner=block_jacobi",
                                           "assembly.precision=single"};
    for (int k = 0; k < COUNT_OF(variants); k++) {
        RUN_MODEL(run, loaded_box, STATIC, "solver.tolerance=1e-11", variants[k]);
        Validation validation;
        OK(run.status);
        assert_true(run.solution.relative_residual > 0 && run.solution.relative_residual <= 1e-11);
        EXPECT_NEAR(run.results.reactions[0][0] + run.results.reactions[1][0], 50 * 0.48 - 10 * 0.6 - 0.1 * 480, 1e-7);
        OK(validate(&run.fixture.simulation.problem, &validation, &test_error));
        assert_true(validation.passed && validation.displacement.difference.relative < 1e-9);
    }
}

TEST(an_unloaded_body_stays_at_rest)
{
    RUN_MODEL(run, cube_on_rollers, STATIC);
    OK(run.status);
    assert_true(run.results.maxima.displacement.value == 0 && run.solution.iterations == 0);
}

TEST(static_failures_name_their_cause)
{
    expect_failure(loaded_box, WORDS(STATIC, "solver.max_iterations=3"), STATUS_FAILED, "did not converge in 3");
    expect_failure(cube_on_rollers, WORDS(STATIC, "constraints[1].fix=x"), STATUS_FAILED, "free to move along y");
    expect_failure(
        cube_on_rollers,
        WORDS(STATIC, "sets=({name=\"edge\";box=[0,0,0,0,1,0];})", "constraints=({on=\"edge\";fix=\"xyz\";})"),
        STATUS_FAILED, "free to turn about an axis along (0, 1, 0)");
    expect_failure(cube_on_rollers,
                   WORDS(STATIC, cubes_mesh((const int[][4]){{0, 0, 0, 0}, {1, 0, 1, 0}}, 2),
                         "loads=({gravity=[0,0,-1];})", "sets=({name=\"base\";box=[0,0,0,1,1,0];})",
                         "constraints=({on=\"base\";fix=\"xyz\";})"),
                   STATUS_FAILED, "free to turn");
}

enum { SPOILED_STEP = 37, SPOILED_NODE = 120 };

/* A back end that goes wrong at one node in one step. */
static struct {
    const BackendOperations *sound;
    void (*advance)(ForceAssembly *assembly, StepSpan span);
    ForceRequest request;
} spoiler;

static void advance_wrongly(ForceAssembly *assembly, StepSpan span)
{
    for (int s = span.first; s < span.end; s++) {
        const TimeStep *step = step_at(span.batch, spoiler.request.step_size, s);
        spoiler.advance(assembly, (StepSpan){span.batch, span.batch_size, s, s + 1});
        if (step->index + 1 != SPOILED_STEP)
            continue;
        double *place =
            ((double(*)[3])spoiler.request.motion.displacement)[spoiler.request.layout->node_of_mesh[SPOILED_NODE]];
        double value = 0;
        backend_copy(test_backend, &value, place, sizeof value, TO_HOST);
        value += 1e-4;
        backend_copy(test_backend, place, &value, sizeof value, TO_BACKEND);
    }
}

static Status plan_wrongly(Backend *backend, const ForceRequest *request, ForceAssembly **assembly, Error *err)
{
    TRY(spoiler.sound->plan_forces(backend, request, assembly, err));
    spoiler.request = *request;
    spoiler.advance = (*assembly)->advance;
    (*assembly)->advance = advance_wrongly;
    return STATUS_OK;
}

TEST(validation_names_the_first_wrong_step_and_the_worst_node)
{
    Fixture fixture;
    Validation validation;
    fixture_open(loaded_box, WORDS("mesh.box.shuffle=false"), &fixture);
    BackendOperations spoiled = *(spoiler.sound = test_backend->operations);
    spoiled.plan_forces = plan_wrongly;
    test_backend->operations = &spoiled;
    const Status status = validate(&fixture.simulation.problem, &validation, &test_error);
    test_backend->operations = spoiler.sound;
    OK(status);
    assert_false(validation.passed);
    assert_int_equal(validation_explain(&fixture.simulation.problem, &validation, &test_error), STATUS_FAILED);
    EXPECT_TEXT(test_error.message, "first in step 37 of 140, and most at node 121 ");
    fixture_release(&fixture);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pressure_follows_the_surface),
        cmocka_unit_test(small_strain_materials_keep_pressure_on_the_undeformed_surface),
        cmocka_unit_test(damping_decays_a_free_velocity_exponentially),
        cmocka_unit_test(the_stable_step_is_that_of_the_highest_mode),
        cmocka_unit_test(a_step_past_the_limit_is_refused_and_one_within_it_is_stable),
        cmocka_unit_test(a_body_that_stiffens_gets_a_shorter_step),
        cmocka_unit_test(crushed_elements_fail_the_run),
        cmocka_unit_test(static_solves_reach_the_true_residual),
        cmocka_unit_test(an_unloaded_body_stays_at_rest),
        cmocka_unit_test(static_failures_name_their_cause),
        cmocka_unit_test(validation_names_the_first_wrong_step_and_the_worst_node),
    };
    return RUN_ON_BACKEND(tests, argc, argv);
}
