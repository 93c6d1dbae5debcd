/* The models of tests/cases and the examples, through the program, on one back end. */
#include "tests/support/support.h"

#include <regex.h>

static void expect_refusal(const json_t *entry, const Outcome *outcome, const char *name)
{
    EXPECT(outcome->status == (int)number_at(entry, "exit"), "%s exits with %d", name, outcome->status);
    /* The file's name often states the fault, so it must not count as naming the cause. */
    const char *message = strstr(outcome->errors, name);
    regex_t pattern;
    assert_int_equal(regcomp(&pattern, json_string_value(json_at(entry, "error")), REG_EXTENDED | REG_ICASE), 0);
    const bool named = regexec(&pattern, message ? message + strlen(name) : outcome->errors, 0, NULL, 0) == 0;
    regfree(&pattern);
    EXPECT(named, "%s does not name the cause: %s", name, outcome->errors);
}

static void expect_values(const json_t *entry, const Outcome *outcome, const char *name)
{
    EXPECT(outcome->status == 0, "%s", outcome->errors);
    assert_string_equal(json_string_value(json_at(outcome->json, "backend")), test_backend->name);
    size_t index = 0;
    const json_t *check = NULL;
    json_array_foreach (json_at(entry, "checks"), index, check) {
        const char *path = json_string_value(json_at(check, "path"));
        const double expected = number_at(check, "value");
        const double found = number_at(outcome->json, path);
        EXPECT(fabs(found - expected) <= number_at(check, "atol") + number_at(check, "rtol") * fabs(expected),
               "%s: %s is %.8g, not %.8g", name, path, found, expected);
    }
}

TEST(cases_give_their_known_answers)
{
    json_auto_t *entries = json_load_file("tests/cases/expected.json", 0, NULL);
    size_t index = 0;
    const json_t *entry = NULL;
    assert_true(json_array_size(entries) > 0);
    json_array_foreach (entries, index, entry) {
        const char *name = json_string_value(json_at(entry, "config"));
        const Outcome outcome = run_valence(WORDS("run", format_text("tests/cases/%s", name), "--backend",
                                                  test_backend->name, "--json", "--output", scratch_path("out")));
        (json_object_get(entry, "error") ? expect_refusal : expect_values)(entry, &outcome, name);
    }
}

TEST(examples_pass_validation)
{
    static const char *const examples[] = {"configs/bracket.cfg", "configs/organ.cfg"};
    for (int k = 0; k < COUNT_OF(examples); k++) {
        const Outcome outcome = run_valence(WORDS("validate", examples[k], "--backend", test_backend->name, "--json"));
        EXPECT(outcome.status == 0, "%s", outcome.errors);
        assert_true(json_is_true(json_at(outcome.json, "passed")));
        assert_true(number_at(outcome.json, "force_error") < 1e-11);
    }
}

TEST(compare_measures_every_strategy)
{
    const Outcome outcome =
        run_valence(WORDS("compare", "configs/organ.cfg", "--backend", test_backend->name, "--json"));
    EXPECT(outcome.status == 0, "%s", outcome.errors);
    assert_int_equal(json_array_size(json_at(outcome.json, "strategies")), test_backend->on_host ? 4 : 6);
    size_t index = 0;
    const json_t *row = NULL;
    json_array_foreach (json_at(outcome.json, "strategies"), index, row) {
        const char *name = json_string_value(json_at(row, "name"));
        EXPECT_NEAR(number_at(row, "elements_per_second") * number_at(row, "seconds_per_step"),
                    number_at(outcome.json, "mesh.elements.tet4"), 1e-6);
        assert_true(number_at(row, "error") < 1e-12 && number_at(row, "bytes") > 0);
        assert_true(json_is_true(json_at(row, "repeatable")) || !strstr("color gather partition", name));
        assert_int_equal(json_is_null(json_at(row, "registers")), test_backend->on_host);
        assert_int_equal(json_is_null(json_at(row, "colors")), strcmp(name, "color") != 0);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cases_give_their_known_answers),
        cmocka_unit_test(examples_pass_validation),
        cmocka_unit_test(compare_measures_every_strategy),
    };
    return RUN_ON_BACKEND(tests, argc, argv);
}
