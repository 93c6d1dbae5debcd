/* GPUs that are not at hand: planning within their limits, and what is said of those that cannot be used. */
#include "gpu/forces/encoding.h"
#include "gpu/forces/shared_memory.h"
#include "gpu/stiffness.h"
#include "solver/discrete/partitioner.h"
#include "tests/support/models.h"
#include "tests/support/support.h"

#include <stdlib.h>

/* From the table of compute capabilities in NVIDIA's CUDA Programming Guide, and the cards' data sheets. */
enum { T4, RTX_3060, A100, RTX_5090 };
static const GpuFacts cards[] = {
    [T4] = {75, 12000, 40, 64 << 10, 64 << 10, 1024, 16, 32, 1, 1, .name = "T4"},
    [RTX_3060] = {86, 12020, 28, 99 << 10, 100 << 10, 1536, 16, 64, 1, 1, .name = "RTX 3060"},
    [A100] = {80, 12040, 108, 163 << 10, 164 << 10, 2048, 32, 2, 1, 1, .name = "A100"},
    [RTX_5090] = {120, 12080, 170, 99 << 10, 100 << 10, 1536, 32, 64, 1, 1, .name = "RTX 5090"},
};

static Status grant_memory(Backend *backend, double bytes, Error *err)
{
    (void)backend;
    return bytes > 0 ? STATUS_OK : FAIL(err, STATUS_MACHINE, "nothing is asked for");
}

static Gpu planner_for(const GpuFacts *facts)
{
    static const BackendOperations operations = {.require = grant_memory,
                                                 .patch_size = gpu_patch_size,
                                                 .patches_fit = gpu_patches_fit,
                                                 .arrange_patches = gpu_arrange_patches};
    return (Gpu){.backend = {.operations = &operations, .double_slowdown = facts->double_slowdown}, .facts = *facts};
}

static void expect_patches_to_fit(const Job *job, const GpuFacts *facts, Precision precision)
{
    Gpu gpu = planner_for(facts);
    Settings settings = job->settings;
    SCOPED(discretization_release) Discretization discretization = {0};
    settings.assembly = (AssemblySettings){STRATEGY_PARTITION, .precision = precision};
    OK(discretization_build(&job->model, &gpu.backend, &settings, false, &discretization, &test_error));
    const Layout *layout = &discretization.layout;
    SCOPED(encoding_release) Encoding encoding = {0};
    OK(encoding_build(&job->model, layout, &settings.assembly, &encoding, &test_error));
    FOR_EACH (const Group, group, layout->groups) {
        int32_t slots = 0;
        for (int32_t p = 0; p < group->patch_count; p++)
            slots = MAX(slots, encoding.slot_counts[group->first_patch + p]);
        for (Strategy strategy = 0; strategy < STRATEGY_AUTO; strategy++) {
            const int32_t bytes =
                shared_layout(layout, group, strategy, precision, slots, group->kind == ELEMENT_TET4).end;
            EXPECT(bytes <= facts->shared_per_block, "%s takes %d bytes on the %s", strategy_names[strategy], bytes,
                   facts->name);
        }
    }
}

TEST(patches_fit_in_every_card)
{
    const char *const *const meshes[] = {
        WORDS(box_of(ELEMENT_TET4), "mesh.box.cells=[24,24,24]"),
        WORDS(box_of(ELEMENT_HEX8), "mesh.box.cells=[36,36,36]"),
        WORDS(box_of(ELEMENT_HEX20), "mesh.box.cells=[20,20,20]"),
        WORDS(box_of(ELEMENT_WEDGE6), "mesh.box.cells=[24,24,24]"),
        WORDS(mesh_file("meshes/organ.msh"), "mesh.order=2", "mesh.refine=1", "constraints=()", "loads=()"),
    };
    for (int m = 0; m < COUNT_OF(meshes); m++) {
        SCOPED(job_release) Job job = {0};
        OK(load_config(loaded_box, meshes[m], &job));
        for (int k = 0; k < COUNT_OF(cards); k++)
            for (Precision precision = 0; precision < PRECISION_COUNT; precision++)
                expect_patches_to_fit(&job, &cards[k], precision);
    }
}

/* How often shared memory must serve 8 lanes that each read a node, in the mean. */
static double count_passes(const Encoding *encoding, const Layout *layout, int corners)
{
    enum { TEAM = 8 };
    double passes = 0;
    double reads = 0;
    for (const PatchHeader *patch = encoding->headers; patch < encoding->headers + layout->patch_count; patch++)
        for (int k = 0; k < corners * (patch->lane_count / TEAM); k++, reads++) {
            const uint32_t *words =
                encoding->words + (patch->first_word + k % corners * patch->lane_count + k / corners * TEAM);
            int loads[TEAM] = {0};
            int most = 0;
            for (int lane = 0; lane < TEAM; lane++) {
                bool is_new = word_present(words[lane]);
                for (int other = 0; other < lane; other++)
                    is_new &= word_local(words[other]) != word_local(words[lane]);
                loads[word_local(words[lane]) % TEAM] += is_new;
                most = MAX(most, loads[word_local(words[lane]) % TEAM]);
            }
            passes += most;
        }
    return passes / reads;
}

/* In the order of their use alone, the locals take 2.2 to 2.5 passes. */
TEST(staged_nodes_are_read_with_few_bank_conflicts)
{
    static const ElementKind kinds[] = {ELEMENT_TET4, ELEMENT_TET10, ELEMENT_HEX8, ELEMENT_HEX20};
    for (int k = 0; k < COUNT_OF(kinds); k++) {
        Gpu gpu = planner_for(&cards[T4]);
        SCOPED(job_release) Job job = {0};
        SCOPED(discretization_release) Discretization discretization = {0};
        SCOPED(encoding_release) Encoding encoding = {0};
        OK(load_config(loaded_box, WORDS(box_of(kinds[k]), "mesh.box.cells=[16,16,16]"), &job));
        OK(discretization_build(&job.model, &gpu.backend, &job.settings, false, &discretization, &test_error));
        OK(encoding_build(&job.model, &discretization.layout, &job.settings.assembly, &encoding, &test_error));
        const double passes = count_passes(&encoding, &discretization.layout,
                                           item_shape(kinds[k], FORMULATION_STANDARD, LAYOUT_PATCHES)->corners);
        EXPECT(passes < 1.9, "%s takes %.2f passes", element_type(kinds[k])->name, passes);
    }
}

static Partitioner partitioner_for(ElementKind kind, const char *analysis, bool on_host)
{
    SCOPED(job_release) Job job = {0};
    OK(load_config(loaded_box, WORDS(box_of(kind), format_text("analysis={type=\"explicit\";%s}", analysis)), &job));
    return partitioner_resolve(&job.model, &(Backend){.on_host = on_host}, PARTITIONER_AUTO);
}

/* The box takes steps of about 0.02. */
TEST(auto_takes_metis_for_a_run_that_repays_it)
{
    static const char *const longs[] = {"steps=5000000;", "end_time=1;time_step=1e-7;", "end_time=1e6;"};
    static const char *const shorts[] = {"steps=1000000;", "end_time=1;time_step=1e-6;", "end_time=1e4;",
                                         "end_time=1e6;damping=1;rest_tolerance=1e-6;"};
    for (int k = 0; k < COUNT_OF(longs); k++) {
        assert_int_equal(partitioner_for(ELEMENT_TET4, longs[k], false), PARTITIONER_METIS);
        assert_int_equal(partitioner_for(ELEMENT_TET4, longs[k], true), PARTITIONER_BISECTION);
        assert_int_equal(partitioner_for(ELEMENT_HEX8, longs[k], false), PARTITIONER_BISECTION);
    }
    for (int k = 0; k < COUNT_OF(shorts); k++)
        assert_int_equal(partitioner_for(ELEMENT_TET4, shorts[k], false), PARTITIONER_BISECTION);
}

/* A node of unstructured hexahedra has up to twice the 27 neighbours of a grid's. */
TEST(matrix_tiles_fit_in_every_card_however_long_the_rows)
{
    enum { ROWS = 256 };
    int32_t start[ROWS + 1];
    for (int length = 1; length < 300; length++) {
        for (int row = 0; row <= ROWS; row++)
            start[row] = row * length;
        for (int k = 0; k < COUNT_OF(cards) * ELEMENT_KIND_COUNT; k++) {
            const GpuFacts *facts = &cards[k % COUNT_OF(cards)];
            const StiffnessMemory memory = stiffness_memory(facts, k / COUNT_OF(cards), &(AssemblySettings){0},
                                                            &(Lists){.count = ROWS, .start = start});
            assert_true(memory.team_bytes + memory.tile_capacity * sizeof(double[9]) <=
                        (size_t)facts->shared_per_block);
            assert_true(memory.tile_capacity > 0 || length > 15);
        }
    }
}

TEST(features_need_the_driver_as_well_as_the_compiler)
{
    const Compiler recent = {.version = 12080, .architecture = 120};
    const Compiler old = {.version = 12000, .architecture = 80};
    assert_true(facts_features(&cards[RTX_5090], &recent).overlapping_launches);
    assert_true(facts_features(&cards[RTX_5090], &recent).resident_kernel);
    assert_false(facts_features(&cards[RTX_3060], &recent).overlapping_launches);
    assert_false(facts_features(&cards[RTX_3060], &recent).resident_kernel);
    assert_false(facts_features(&cards[A100], &old).overlapping_launches);
    assert_false(facts_features(&cards[A100], &old).resident_kernel);
}

TEST(limits_only_lower_what_a_device_has)
{
    GpuFacts facts = cards[A100];
    OK(facts_limit(&facts, "architecture=75,multiprocessors=170,shared=65536,memory_pools=0", &test_error));
    assert_true(facts.architecture == 75 && facts.poses_as_older && facts.multiprocessors == 108);
    assert_true(facts.shared_per_block == 65536 && !facts.has_memory_pools);
    for (const char *const *text = WORDS("sharde=65536", "shared=64k", "shared", "multiprocessors=0"); *text; text++)
        assert_int_equal(facts_limit(&facts, *text, &test_error), STATUS_BAD_INPUT);
}

static int gain_on(int card, const char *const overrides[], Precision precision)
{
    SCOPED(job_release) Job job = {0};
    Gpu gpu = planner_for(&cards[card]);
    OK(load_config(loaded_box, overrides, &job));
    return single_precision_gain(&job.model, &gpu.backend, precision);
}

TEST(single_precision_is_advised_only_where_it_gains_much)
{
    assert_int_equal(gain_on(RTX_3060, NULL, PRECISION_DOUBLE), 64);
    assert_int_equal(gain_on(RTX_3060, NULL, PRECISION_SINGLE), 0);
    assert_int_equal(gain_on(RTX_3060, WORDS(STATIC), PRECISION_DOUBLE), 0);
    assert_int_equal(gain_on(A100, NULL, PRECISION_DOUBLE), 0);
}

/* `devices` gives the cause, `auto` gives it too and takes the CPU, and `gpu` fails with it. */
static void expect_unusable(int architecture, int driver, const char *cause)
{
    const char *model = scratch_file("model.cfg", loaded_box);
    const char *others = getenv("LD_LIBRARY_PATH");
    setenv("LD_LIBRARY_PATH", format_text("%s:%s:%s", scratch_path(""), MOCK_DRIVER_FOLDER, others ? others : ""), 1);
    setenv("MOCK_ARCHITECTURE", format_text("%d", architecture), 1);
    setenv("MOCK_DRIVER", format_text("%d", driver), 1);
    EXPECT_TEXT(run_valence(WORDS("devices")).output, cause);
    const Outcome chosen = run_valence(WORDS("run", model, "--json"));
    EXPECT_TEXT(chosen.errors, cause);
    assert_string_equal(json_string_value(json_at(chosen.json, "backend")), "cpu");
    const Outcome forced = run_valence(WORDS("run", model, "--backend", "gpu"));
    assert_int_equal(forced.status, STATUS_MACHINE);
    EXPECT_TEXT(forced.errors, cause);
}

TEST(an_old_gpu_or_driver_is_named_as_such)
{
    expect_unusable(61, CUDA_VERSION, "the Mock GPU 0 is too old: its compute capability is 6.1");
    expect_unusable(86, 11080, "the NVIDIA driver is for CUDA 11.8");
}

/* An empty file hides a library that is on the loader's path. */
TEST(a_missing_library_is_named)
{
    setenv("CUDA_HOME", scratch_path("no-toolkit"), 1);
    scratch_file("libnvrtc.so.12", "");
    expect_unusable(86, 12000, "NVRTC cannot be loaded");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patches_fit_in_every_card),
        cmocka_unit_test(staged_nodes_are_read_with_few_bank_conflicts),
        cmocka_unit_test(auto_takes_metis_for_a_run_that_repays_it),
        cmocka_unit_test(matrix_tiles_fit_in_every_card_however_long_the_rows),
        cmocka_unit_test(features_need_the_driver_as_well_as_the_compiler),
        cmocka_unit_test(limits_only_lower_what_a_device_has),
        cmocka_unit_test(single_precision_is_advised_only_where_it_gains_much),
        cmocka_unit_test(an_old_gpu_or_driver_is_named_as_such),
        cmocka_unit_test(a_missing_library_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
