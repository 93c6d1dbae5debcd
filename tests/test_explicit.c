/* What watches over an explicit run: its energy, its step, its masses and its end. */
#include "solver/procedures/explicit/dynamics.h"
#include "tests/support/runs.h"

TEST(the_energy_balances_with_every_strategy)
{
    for (Strategy strategy = 0; strategy < STRATEGY_AUTO; strategy++) {
        if (!strategy_is_offered(strategy, ASSEMBLE_FORCES))
            continue;
        for (int loaded = 0; loaded < 2; loaded++) {
            RUN_MODEL(run, loaded_box, format_text("assembly.strategy=%s", strategy_names[strategy]),
                      "assembly.patch_size=30", box_of(ELEMENT_TET4), "initial.velocity=[0.02,0,0]",
                      "analysis={type=\"explicit\";end_time=1;time_step=0.002;damping=2;}",
                      loaded ? "loads[0].pressure=50" : "loads[0]={gravity=[0,0.1,0];curve=\"ramp\";}");
            OK(run.status);
            const EnergyBalance *energy_balance = &run.solution.energy_balance;
            assert_true(energy_balance->initial > 0 && energy_balance->damping > 0.05 * energy_balance->work);
            EXPECT_NEAR(results_energy_remainder(&run.solution, &run.results), 0, 2e-4 * energy_balance->work);
        }
    }
}

TEST(hourglass_energy_is_reported_and_small)
{
    RUN_MODEL(run, loaded_box, "materials[0].formulation=reduced", "analysis.steps=1000", "analysis.time_step=0.003");
    OK(run.status);
    assert_true(run.results.energies.hourglass > 0 &&
                run.results.energies.hourglass < 0.05 * run.results.energies.strain);
    EXPECT_NEAR(results_energy_remainder(&run.solution, &run.results), 0, 0.1 * run.results.energies.hourglass);
}

TEST(the_step_shortens_under_compression_and_grows_back)
{
    const char *const *model = WORDS("constraints[3]={on=\"zmax\";displacement={z=-0.7;};curve=\"ramp\";}",
                                     "curves[0].points=([0,0],[40,1],[80,0])", "analysis.end_time=160");
    SCOPED(run_release) Run run = {0};
    start_run(&run, cube_on_rollers, model);
    OK(run.status);
    double shortest = INFINITY;
    for (int64_t k = 0; k < run.solution.schedule.segments.count; k++)
        shortest = fmin(shortest, run.solution.schedule.segments.items[k].time_step);
    assert_true(shortest < 0.6 * run.solution.schedule.time_step);
    assert_true(run.solution.schedule.end_time == 160);
    expect_valid(cube_on_rollers, WORDS(model[0], model[1], "analysis.end_time=60"));
}

static Status (*plan_soundly)(Backend *backend, const ForceRequest *request, ForceAssembly **assembly, Error *err);
static void (*advance_soundly)(ForceAssembly *assembly, StepSpan span);
static size_t step_size;

static void advance_too_far(ForceAssembly *assembly, StepSpan span)
{
    for (int s = span.first; s < span.end; s++)
        ((TimeStep *)step_at(span.batch, (int64_t)step_size, s))->duration *= 2;
    advance_soundly(assembly, span);
}

static Status plan_too_far(Backend *backend, const ForceRequest *request, ForceAssembly **assembly, Error *err)
{
    TRY(plan_soundly(backend, request, assembly, err));
    step_size = request->step_size;
    advance_soundly = (*assembly)->advance;
    (*assembly)->advance = advance_too_far;
    return STATUS_OK;
}

/* A step that is too long is refused beforehand, so the back end has to lengthen it unseen. */
TEST(an_unstable_run_stops_with_the_cause)
{
    const BackendOperations *sound = test_backend->operations;
    BackendOperations spoiled = *sound;
    plan_soundly = sound->plan_forces;
    spoiled.plan_forces = plan_too_far;
    test_backend->operations = &spoiled;
    RUN_MODEL(run, cube_on_rollers, "materials[0].model=linear_elastic", "initial.velocity=[1,0,0]",
              "analysis.damping=0");
    test_backend->operations = sound;
    assert_int_equal(run.status, STATUS_FAILED);
    EXPECT_TEXT(test_error.message, "the run has become unstable");
}

TEST(mass_scaling_adds_inertia_but_no_weight)
{
    const char *load = "loads=({gravity=[0,0,-0.1];})";
    const char *const *scaled = WORDS(load, "analysis.time_step=0.4", "analysis.mass_scaling=true",
                                      "analysis.end_time=600", "analysis.damping=0.5");
    RUN_MODEL(plain, cube_on_rollers, load, "analysis.end_time=60");
    SCOPED(run_release) Run run = {0};
    start_run(&run, cube_on_rollers, scaled);
    OK(plain.status);
    OK(run.status);
    const double needed = pow(0.4 / plain.solution.schedule.segments.items[0].time_step, 2) - 1;
    assert_true(run.solution.added_mass > 0.5 * needed && run.solution.added_mass < 1.5 * needed);
    EXPECT_NEAR(run.results.reactions[2][2], 0.1, 1e-7);
    EXPECT_NEAR(run.results.probes[0].displacement[2], plain.results.probes[0].displacement[2], 1e-7);
    expect_valid(cube_on_rollers, WORDS(scaled[0], scaled[1], scaled[2]));
    RUN_MODEL(needless, cube_on_rollers, load, "analysis.time_step=0.01", "analysis.mass_scaling=true");
    OK(needless.status);
    assert_true(needless.solution.added_mass == 0);
}

TEST(a_run_can_end_once_the_body_is_at_rest)
{
    RUN_MODEL(run, cube_on_rollers, "loads=({on=\"xmax\";pressure=0.3;curve=\"ramp\";})",
              material_of("model=\"linear_elastic\";young=3;poisson=0.25;"),
              "curves[0].points=([0,0],[5,0.5],[300,0.5],[305,1])", "analysis.end_time=1e5",
              "analysis.rest_tolerance=1e-12");
    OK(run.status);
    assert_true(run.solution.came_to_rest && run.solution.schedule.end_time > 305 &&
                run.solution.schedule.end_time < 600);
    EXPECT_NEAR(run.results.probes[0].displacement[0], -0.1, 1e-7);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_energy_balances_with_every_strategy),
        cmocka_unit_test(hourglass_energy_is_reported_and_small),
        cmocka_unit_test(the_step_shortens_under_compression_and_grows_back),
        cmocka_unit_test(an_unstable_run_stops_with_the_cause),
        cmocka_unit_test(mass_scaling_adds_inertia_but_no_weight),
        cmocka_unit_test(a_run_can_end_once_the_body_is_at_rest),
    };
    return RUN_ON_BACKEND(tests, argc, argv);
}
