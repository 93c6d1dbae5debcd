/* The program as a user meets it: options, streams, exit statuses and files. */
#include "tests/support/models.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

static const char *model(void)
{
    return scratch_file("model.cfg", loaded_box);
}

static void expect_error(const char *const words[], Status status, const char *cause)
{
    const Outcome outcome = run_valence(words);
    EXPECT(outcome.status == (int)status, "exit status %d with: %s", outcome.status, outcome.errors);
    EXPECT_TEXT(outcome.errors, cause);
    assert_string_equal(outcome.output, "");
}

TEST(help_and_version_need_no_command)
{
    EXPECT_TEXT(run_valence(WORDS("--help")).output, "valence COMMAND FILE");
    assert_string_equal(run_valence(WORDS("--version")).output, "valence " VALENCE_VERSION "\n");
}

TEST(bad_usage_is_explained)
{
    expect_error(WORDS("--json"), STATUS_BAD_INPUT, "give a command");
    expect_error(WORDS("rnu", model()), STATUS_BAD_INPUT, "run");
    expect_error(WORDS("run"), STATUS_BAD_INPUT, "one config file");
    expect_error(WORDS("run", "absent.cfg"), STATUS_BAD_INPUT, "absent.cfg");
    expect_error(WORDS("run", model(), "--treads", "2"), STATUS_BAD_INPUT, "'threads'");
    expect_error(WORDS("run", model(), "--threads", "2x"), STATUS_BAD_INPUT, "whole number");
    expect_error(WORDS("run", model(), "--strategy"), STATUS_BAD_INPUT, "needs a value");
    expect_error(WORDS("run", model(), "--csv"), STATUS_BAD_INPUT, "compare and sweep only");
    expect_error(WORDS("sweep", "configs/organ.cfg"), STATUS_BAD_INPUT, "mesh.refine");
    expect_error(WORDS("run", model(), "--strategy", "warp"), STATUS_BAD_INPUT, "GPU");
    expect_error(WORDS("run", model(), "--strategy", "tagged"), STATUS_BAD_INPUT, "GPU");
}

TEST(a_missing_gpu_is_never_passed_over_in_silence)
{
    expect_error(WORDS("run", model(), "--backend", "gpu"), STATUS_MACHINE, "no GPU");
    const Outcome outcome = run_valence(WORDS("run", model(), "--json"));
    EXPECT_TEXT(outcome.errors, "running on the CPU");
    assert_string_equal(json_string_value(json_at(outcome.json, "backend")), "cpu");
}

TEST(a_folder_that_cannot_be_made_fails_the_run)
{
    expect_error(WORDS("run", model(), "--output", scratch_file("plain", "")), STATUS_MACHINE, "plain");
}

TEST(quiet_prints_nothing_and_still_saves)
{
    const Outcome outcome =
        run_valence(WORDS("run", model(), "--quiet", "--output", scratch_path("a/b"), "--set", "output.fields=false"));
    assert_true(outcome.status == 0 && !*outcome.output && !*outcome.errors);
    assert_int_equal(access(scratch_path("a/b/summary.json"), R_OK), 0);
    assert_int_not_equal(access(scratch_path("a/b/result.vtu"), R_OK), 0);
}

TEST(the_summary_is_the_printed_json_and_keeps_names_as_text)
{
    const Outcome outcome = run_valence(
        WORDS("run", model(), "--json", "--set", "output.probes=({name=\"<\\\"\xc3\xa9\\\\>\";point=[1,0,0.6];})"));
    json_auto_t *saved = json_load_file(scratch_path("results/summary.json"), 0, NULL);
    assert_true(json_equal(saved, outcome.json));
    EXPECT_NEAR(number_at(saved, "results.probes.<\"\xc3\xa9\\>.displacement.2"), -0.03, 1e-15);
}

/* The first compressed block of an array. */
static const void *read_array(const char *file, const char *name)
{
    const char *entry = strstr(file, format_text("Name=\"%s\"", name));
    EXPECT(entry, "there is no array %s", name);
    const char *data = strchr(strstr(file, "<AppendedData"), '_') + 1;
    data += strtoul(strstr(entry, "offset=\"") + strlen("offset=\""), NULL, 10);
    uint64_t header[4];
    memcpy(header, data, sizeof header);
    uLongf size = header[1];
    Bytef *values = lasting((int64_t)size, 1);
    assert_int_equal(uncompress(values, &size, (const Bytef *)data + (3 + header[0]) * sizeof *header, header[3]),
                     Z_OK);
    return values;
}

TEST(the_field_file_has_each_value_at_its_own_node)
{
    const Outcome outcome = run_valence(WORDS("run", model(), "--json"));
    const char *file = read_text(scratch_path("results/result.vtu"));
    EXPECT_TEXT(file, "NumberOfPoints=\"240\" NumberOfCells=\"140\"");
    const double(*points)[3] = read_array(file, "points");
    const double(*displacement)[3] = read_array(file, "displacement");
    const double *von_mises = read_array(file, "von_mises");
    double largest = 0;
    for (int n = 0; n < 240; n++) {
        largest = fmax(largest, von_mises[n]);
        assert_int_equal(displacement[n][2] == 0, points[n][2] == 0);
        assert_int_equal(displacement[n][2] == -0.03, points[n][2] == 0.6);
    }
    EXPECT_NEAR(largest, number_at(outcome.json, "results.max_von_mises"), 0);
}

TEST(check_describes_the_model_and_writes_nothing)
{
    const Outcome outcome = run_valence(WORDS("check", model(), "--output", scratch_path("unused")));
    assert_int_equal(outcome.status, 0);
    EXPECT_TEXT(outcome.output, "240 nodes, 140 hex8");
    assert_int_not_equal(access(scratch_path("unused"), F_OK), 0);
}

TEST(check_gives_the_mass_size_load_and_time_step_of_the_run)
{
    const json_t *checked = run_valence(WORDS("check", model(), "--json", "--set", "loads=({gravity=[0,0,-2];})")).json;
    const json_t *run = run_valence(WORDS("run", model(), "--json", "--set", "analysis.steps=1")).json;
    EXPECT_NEAR(number_at(checked, "mass"), 480, 1e-9);
    EXPECT_NEAR(number_at(checked, "size.1"), 0.8, 0);
    EXPECT_NEAR(number_at(checked, "total_load.2"), -960, 1e-9);
    EXPECT_NEAR(number_at(checked, "time_step"), number_at(run, "time_step"), 0);
}

TEST(mixed_units_and_idle_loads_are_warned_of)
{
    const Outcome outcome = run_valence(
        WORDS("run", model(), "--set", STATIC, "--set", "loads[0].pressure=5e6", "--set", "loads[1].on=zmin"));
    assert_int_equal(outcome.status, 0);
    EXPECT_TEXT(outcome.errors, "larger than the model");
    EXPECT_TEXT(outcome.errors, "model.cfg:6: this load moves nothing");
    assert_null(strstr(run_valence(WORDS("run", model(), "--set", NONLINEAR)).errors, "warning"));
}

TEST(a_sliver_that_shortens_the_step_is_named)
{
    scratch_file("sliver.msh", "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
                               "$Nodes\n5\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 0.3 0.3 -0.001\n$EndNodes\n"
                               "$Elements\n2\n7 4 0 1 2 3 4\n8 4 0 1 3 2 5\n$EndElements\n");
    const Outcome outcome = run_valence(
        WORDS("run", model(), "--set", "mesh={file=\"sliver.msh\";}", "--set", "constraints=()", "--set", "loads=()"));
    assert_int_equal(outcome.status, 0);
    EXPECT_TEXT(outcome.errors, "warning: element 8 ");
    assert_null(strstr(run_valence(WORDS("run", model())).errors, "thinner"));
}

TEST(init_writes_a_config_that_runs_and_lists_the_sets)
{
    static const char *const meshes[] = {"names_with_spaces_shared_tag.msh", "left_handed_tets.vtk"};
    for (int k = 0; k < COUNT_OF(meshes); k++) {
        const char *path = realpath(format_text("tests/meshes/%s", meshes[k]), lasting(PATH_MAX, 1));
        const char *config = run_valence(WORDS("init", path)).output;
        EXPECT_TEXT(config, k ? "#   none" : "#   \"mild steel, grade 2\": 16 nodes");
        assert_true(number_at(run_valence(WORDS("run", scratch_file("init.cfg", config), "--json")).json,
                              "results.max_displacement") > 0);
    }
}

TEST(devices_says_why_there_is_no_gpu)
{
    const Outcome outcome = run_valence(WORDS("devices"));
    assert_int_equal(outcome.status, 0);
    EXPECT_TEXT(outcome.output, "no GPU can be used");
}

TEST(the_man_page_and_the_completion_know_every_option)
{
    const char *usage = run_valence(WORDS("--help")).output;
    for (const char *at = strstr(usage, " --"); at; at = strstr(at + 1, " --")) {
        const char *name = format_text("%.*s", (int)strcspn(at + 3, " ,\n"), at + 3);
        EXPECT_TEXT(read_text("packaging/valence.bash"), format_text("--%s", name));
        EXPECT_TEXT(read_text("packaging/valence.1"), format_text("\\-\\-%s", name));
    }
}

TEST(compare_prints_csv)
{
    const Outcome outcome = run_valence(WORDS("compare", model(), "--csv", "--set", STATIC));
    assert_int_equal(outcome.status, 0);
    assert_ptr_equal(strstr(outcome.output, "name,seconds_per_step,"), outcome.output);
    EXPECT_TEXT(outcome.output, "\npartition,");
}

TEST(a_sweep_undoes_refinements_and_then_halves_the_box)
{
    const Outcome outcome =
        run_valence(WORDS("sweep", model(), "--csv", "--strategy", "color", "--set", box_of(ELEMENT_HEX8), "--set",
                          "mesh.box.cells=[21,20,10]", "--set", "mesh.refine=1"));
    EXPECT(outcome.status == 0, "%s", outcome.errors);
    const char *const starts[] = {"elements,name,seconds_per_step,", "550,color,", "4200,color,", "33600,color,"};
    const char *line = outcome.output;
    for (int k = 0; k < COUNT_OF(starts); k++, line = strchr(line, '\n') + 1)
        assert_ptr_equal(strstr(line, starts[k]), line);
    assert_string_equal(line, "");
}

TEST(a_sweep_ends_at_a_mesh_that_the_config_does_not_fit)
{
    const Outcome outcome = run_valence(WORDS("sweep", scratch_file("cube.cfg", cube_on_rollers), "--json",
                                              "--strategy", "color", "--set", "mesh.box={size=[1,1,1];cells=[2,2,2];}",
                                              "--set", "sets=({name=\"middle\";box=[0.4,0.4,0.4,0.6,0.6,0.6];})"));
    EXPECT(outcome.status == 0, "%s", outcome.errors);
    EXPECT_TEXT(outcome.errors, "leaves out mesh.box.cells=[1,1,1]");
    assert_int_equal(json_array_size(json_at(outcome.json, "sizes")), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_and_version_need_no_command),
        cmocka_unit_test(bad_usage_is_explained),
        cmocka_unit_test(a_missing_gpu_is_never_passed_over_in_silence),
        cmocka_unit_test(a_folder_that_cannot_be_made_fails_the_run),
        cmocka_unit_test(quiet_prints_nothing_and_still_saves),
        cmocka_unit_test(the_summary_is_the_printed_json_and_keeps_names_as_text),
        cmocka_unit_test(the_field_file_has_each_value_at_its_own_node),
        cmocka_unit_test(check_describes_the_model_and_writes_nothing),
        cmocka_unit_test(check_gives_the_mass_size_load_and_time_step_of_the_run),
        cmocka_unit_test(mixed_units_and_idle_loads_are_warned_of),
        cmocka_unit_test(a_sliver_that_shortens_the_step_is_named),
        cmocka_unit_test(init_writes_a_config_that_runs_and_lists_the_sets),
        cmocka_unit_test(devices_says_why_there_is_no_gpu),
        cmocka_unit_test(the_man_page_and_the_completion_know_every_option),
        cmocka_unit_test(compare_prints_csv),
        cmocka_unit_test(a_sweep_undoes_refinements_and_then_halves_the_box),
        cmocka_unit_test(a_sweep_ends_at_a_mesh_that_the_config_does_not_fit),
    };
    setenv("CUDA_VISIBLE_DEVICES", "", 1); /* the same tests with and without a GPU */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
