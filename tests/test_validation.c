/* The validation of each analysis can fail. */
#include "solver/verify/validators.h"
#include "tests/support/runs.h"

#define IMPLICIT "analysis={type=\"implicit\";end_time=0.3;time_step=0.1;}"

static const char modal_bar[] =
    "mesh = { box = { size = [3, 1, 0.7]; cells = [6, 3, 2]; jitter = 0.1; }; };\n"
    "materials = ( { region = \"all\"; model = \"linear_elastic\"; young = 4; poisson = 0.3; density = 1; } );\n"
    "constraints = ( { on = \"xmin\"; fix = \"xyz\"; } );\n"
    "analysis = { type = \"modal\"; modes = 9; };\n";

static Validation validate_model(const char *config, const char *const overrides[])
{
    SCOPED(fixture_release) Fixture fixture = {0};
    Validation validation;
    fixture_open(config, overrides, &fixture);
    OK(validate(&fixture.simulation.problem, &validation, &test_error));
    return validation;
}

/* The layout has its own copy of the coordinates, so moving a node there spoils all but the reference. */
static bool passes_with_a_spoiled_layout(const char *config, const char *const overrides[])
{
    SCOPED(fixture_release) Fixture fixture = {0};
    Validation validation;
    fixture_open(config, overrides, &fixture);
    fixture.simulation.problem.layout->coords[fixture.simulation.problem.layout->node_count / 2][0] += 0.003;
    OK(validate(&fixture.simulation.problem, &validation, &test_error));
    return validation.passed;
}

TEST(one_wrong_element_fails_every_analysis)
{
    static const char *const analyses[] = {"analysis.steps=140", STATIC, NONLINEAR, IMPLICIT};
    for (int k = 0; k < COUNT_OF(analyses); k++) {
        assert_true(validate_model(loaded_box, WORDS(analyses[k])).passed);
        EXPECT(!passes_with_a_spoiled_layout(loaded_box, WORDS(analyses[k])), "%s passes", analyses[k]);
    }
    assert_true(validate_model(modal_bar, WORDS(NULL)).passed);
    assert_false(passes_with_a_spoiled_layout(modal_bar, WORDS(NULL)));
}

TEST(a_loose_tolerance_does_not_loosen_the_limits)
{
    static const char *const analyses[] = {STATIC, NONLINEAR, IMPLICIT};
    const char *loose = "solver={tolerance=0.5;method=\"cg\";preconditioner=\"jacobi\";}";
    for (int k = 0; k <= COUNT_OF(analyses); k++) {
        const Validation validation = k < COUNT_OF(analyses) ? validate_model(loaded_box, WORDS(analyses[k], loose))
                                                             : validate_model(modal_bar, WORDS(loose));
        assert_false(validation.passed);
        assert_true(validation.displacement.tolerance <= 1e-3 && validation.force.tolerance <= 1e-3);
    }
}

static Validation validate_found(const Run *run)
{
    Validation validation = {0};
    OK(validate_modes(&run->fixture.simulation.problem, &run->solution, &validation, &test_error));
    return validation;
}

TEST(a_missed_mode_is_found_and_named)
{
    for (int held = 0; held < 2; held++) {
        RUN_MODEL(run, modal_bar, held ? "mesh.scale=1" : "constraints=()");
        OK(run.status);
        assert_false(validate_found(&run).missed_mode);
        Mode *modes = run.solution.modes.items;
        const Mode last = modes[--run.solution.modes.count];
        for (int m = 0; m < run.solution.modes.count; m++) {
            const Mode missed = modes[m];
            modes[m] = modes[7];
            modes[7] = last;
            const Validation validation = validate_found(&run);
            assert_true(validation.missed_mode && verdict_passes(&validation.displacement));
            EXPECT_NEAR(validation.missed_frequency, missed.frequency, 0.01 * last.frequency);
            assert_int_equal(validation_explain(&run.fixture.simulation.problem, &validation, &test_error),
                             STATUS_FAILED);
            EXPECT_TEXT(test_error.message, "missed a mode");
            modes[7] = m == 7 ? missed : modes[m];
            modes[m] = missed;
        }
    }
}

TEST(a_repeated_mode_or_a_wrong_frequency_fails)
{
    RUN_MODEL(run, modal_bar, "mesh.scale=1");
    OK(run.status);
    Mode *modes = run.solution.modes.items;
    modes[0].frequency *= 1.001;
    Validation validation = validate_found(&run);
    assert_false(verdict_passes(&validation.displacement));
    modes[0] = modes[1];
    validation = validate_found(&run);
    assert_false(verdict_passes(&validation.displacement));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_wrong_element_fails_every_analysis),
        cmocka_unit_test(a_loose_tolerance_does_not_loosen_the_limits),
        cmocka_unit_test(a_missed_mode_is_found_and_named),
        cmocka_unit_test(a_repeated_mode_or_a_wrong_frequency_fails),
    };
    return RUN_ON_BACKEND(tests, argc, argv);
}
