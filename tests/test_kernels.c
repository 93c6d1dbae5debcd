/* What can be known of the GPU back end without a GPU: its kernels compile, and their input is sound. */
#include "gpu/facts.h"
#include "gpu/forces/encoding.h"
#include "gpu/recipes.h"
#include "mesh/partition/fans.h"
#include "solver/cpu/cpu.h"
#include "solver/user/registry.h"
#include "tests/support/models.h"
#include "tests/support/support.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

enum { TURING = 75, HOPPER = 90, BLACKWELL = 120 };

/* The NVRTC of the toolkit that this was built with. */
static Compiler compiler_for(int architecture)
{
    Compiler compiler;
    OK(compiler_open(&(GpuFacts){architecture, .runs_cuda = CUDA_VERSION / 1000}, &compiler, &test_error));
    return compiler;
}

static void expect_clean_compile(Recipe recipe, int architecture)
{
    SCRATCH(scratch);
    FileContents binary = {0};
    const Compiler compiler = compiler_for(architecture);
    OK(recipe_compile(&recipe, &compiler, &scratch, &binary, &test_error));
    EXPECT(binary.size > 0 && !test_error.message[0], "%s\n%s", recipe.text, test_error.message);
}

static const Block *block_of(ElementKind kind, Behaviour behaviour)
{
    Block *block = lasting(1, sizeof *block);
    const Material given = {behaviour, .parameters = {1, 10, [PARAMETER_PRONY] = behaviour.viscous ? 2 : 0}};
    block->material = material_in_use(&given, kind, THEORY_OF_LAW);
    block->nodal_bulk = formulation_has_nodal_pressure(behaviour.formulation, kind);
    if (behaviour.graded)
        block->element_parameters.graded = (GradedPlaces){3, {PARAMETER_SHEAR, PARAMETER_FIBER, PLACE_DENSITY}};
    return block;
}

static const Block *block_for(ElementKind kind, Strategy strategy)
{
    const Law law = (3 * kind + strategy) % (LAW_J2_PLASTICITY + 1);
    const int formulations = kind == ELEMENT_HEX8 ? FORMULATION_REDUCED + 1 : 2;
    return block_of(kind, (Behaviour){law, strategy % formulations, .viscous = law == LAW_NEO_HOOKEAN});
}

/* Every strategy with every element, and among those the common laws and formulations, and every precision and
 * architecture. */
TEST(force_kernels_compile)
{
    static const int architectures[] = {HOPPER, TURING, BLACKWELL};
    for (ElementKind kind = 0; kind < ELEMENT_KIND_COUNT; kind++)
        for (Strategy strategy = 0; strategy < STRATEGY_AUTO; strategy++) {
            const AssemblySettings settings = {.strategy = strategy, .precision = (kind + strategy) % PRECISION_COUNT};
            expect_clean_compile(force_recipe(kind, block_for(kind, strategy), &settings),
                                 architectures[(kind + strategy) % COUNT_OF(architectures)]);
        }
}

TEST(flat_kernels_compile)
{
    static const ElementKind kinds[] = {ELEMENT_TET4, ELEMENT_TET4, ELEMENT_HEX8, ELEMENT_TET10};
    for (Strategy strategy = 0; strategy <= STRATEGY_GATHER; strategy++) {
        const AssemblySettings settings = {strategy, strategy % PRECISION_COUNT, .layout = LAYOUT_FLAT};
        expect_clean_compile(force_recipe(kinds[strategy], block_for(kinds[strategy], strategy), &settings), HOPPER);
    }
}

TEST(other_kernels_compile)
{
    for (ElementKind kind = 0; kind < ELEMENT_KIND_COUNT; kind++)
        expect_clean_compile(stiffness_recipe(kind, &(AssemblySettings){.precision = kind % PRECISION_COUNT}), HOPPER);
    expect_clean_compile(pressure_recipe(true, &(AssemblySettings){.precision = PRECISION_DOUBLE}), HOPPER);
    expect_clean_compile(pressure_recipe(false, &(AssemblySettings){.precision = PRECISION_SINGLE}), TURING);
    expect_clean_compile(node_recipe(&(AssemblySettings){.has_excess_weights = true}), HOPPER);
    expect_clean_compile(node_recipe(&(AssemblySettings){.precision = PRECISION_SINGLE}), TURING);
    for (KernelGroup group = 0; group < KERNELS_BLOCK; group++)
        expect_clean_compile(table_recipe(group, (TableVariant){0}), HOPPER);
    expect_clean_compile(table_recipe(KERNELS_PAIRING, (TableVariant){.only_triangles = true}), TURING);
    for (Law law = 0; law <= LAW_J2_PLASTICITY; law++)
        expect_clean_compile(
            table_recipe(KERNELS_BLOCK, (TableVariant){.behaviour = {law, (law + 1) % (FORMULATION_REDUCED + 1),
                                                                     .viscous = law == LAW_NEO_HOOKEAN}}),
            HOPPER);
}

/* Every kernel has the text of all of these, so one of each sort is enough. */
TEST(kernels_of_rare_behaviours_compile)
{
    const Behaviour enhanced = {LAW_ORTHOTROPIC, FORMULATION_INCOMPATIBLE, .varying = false};
    const Behaviour heated = {LAW_FINITE_TABULATED_PLASTICITY, FORMULATION_STANDARD, .varying = true};
    const AssemblySettings settings = {STRATEGY_PARTITION, .precision = PRECISION_SINGLE};
    expect_clean_compile(force_recipe(ELEMENT_HEX8, block_of(ELEMENT_HEX8, enhanced), &settings), HOPPER);
    expect_clean_compile(table_recipe(KERNELS_BLOCK, (TableVariant){.behaviour = heated}), HOPPER);
}

TEST(graded_and_active_kernels_compile)
{
    static const struct {
        ElementKind kind;
        Behaviour behaviour;
        AssemblySettings settings;
    } kernels[] = {
        {ELEMENT_TET4,
         {LAW_GUCCIONE, FORMULATION_MIXED, .graded = true, .active = true},
         {.strategy = STRATEGY_PARTITION}},
        {ELEMENT_HEX8,
         {LAW_GASSER_OGDEN_HOLZAPFEL, FORMULATION_REDUCED, .active = true},
         {STRATEGY_COLOR, .precision = PRECISION_SINGLE}},
        {ELEMENT_HEX8, {LAW_NEO_HOOKEAN, .graded = true}, {STRATEGY_ATOMIC, .layout = LAYOUT_FLAT}},
    };
    for (int k = 0; k < COUNT_OF(kernels); k++)
        expect_clean_compile(
            force_recipe(kernels[k].kind, block_of(kernels[k].kind, kernels[k].behaviour), &kernels[k].settings),
            HOPPER);
    expect_clean_compile(table_recipe(KERNELS_BLOCK, (TableVariant){.behaviour = kernels->behaviour}), HOPPER);
}

TEST(resident_kernels_compile)
{
    const GpuFacts facts = {.driver_version = CUDA_VERSION, .has_cooperative_launch = true};
    const Compiler compiler = compiler_for(HOPPER);
    if (!facts_features(&facts, &compiler).resident_kernel)
        skip();
    const AssemblySettings resident = {.strategy = STRATEGY_PARTITION};
    expect_clean_compile(
        resident_recipe(ELEMENT_TET4,
                        block_of(ELEMENT_TET4, (Behaviour){LAW_NEO_HOOKEAN, FORMULATION_MIXED, .viscous = false}),
                        &resident, false),
        HOPPER);
    expect_clean_compile(
        resident_recipe(ELEMENT_HEX8, block_of(ELEMENT_HEX8, (Behaviour){.law = LAW_J2_PLASTICITY}), &resident, true),
        TURING);
}

TEST(a_gpu_newer_than_nvrtc_gets_ptx)
{
    SCRATCH(scratch);
    FileContents code = {0};
    const Recipe recipe = node_recipe(&(AssemblySettings){.precision = PRECISION_SINGLE});
    const Compiler compiler = compiler_for(990);
    assert_true(compiler.gives_ptx && compiler.architecture >= HOPPER && !compiler_for(HOPPER).gives_ptx);
    OK(recipe_compile(&recipe, &compiler, &scratch, &code, &test_error));
    EXPECT_TEXT(code.bytes, format_text(".target sm_%d", compiler.architecture));
}

/* The number before `unit` in what the assembler says. */
static long count_in_log(const char *unit)
{
    const char *at = strstr(test_error.message, unit);
    EXPECT(at, "no '%s' in: %s", unit, test_error.message);
    while (at > test_error.message && at[-1] != ' ')
        at--;
    return strtol(at, NULL, 10);
}

/* More registers would leave room for fewer blocks, and spills go to memory. */
TEST(hot_kernels_keep_to_their_registers)
{
    static const struct {
        ElementKind kind;
        Formulation formulation;
        Precision precision;
        long registers, spilled_bytes;
    } caps[] = {
        {ELEMENT_TET4, FORMULATION_STANDARD, PRECISION_DOUBLE, 128, 0},
        {ELEMENT_TET4, FORMULATION_MIXED, PRECISION_DOUBLE, 128, 8}, /* with NVRTC 12.0 */
        {ELEMENT_TET4, FORMULATION_STANDARD, PRECISION_SINGLE, 72, 0},
        {ELEMENT_HEX8, FORMULATION_STANDARD, PRECISION_DOUBLE, 168, 48}, /* with NVRTC 12.0; none with 13.0 */
        {ELEMENT_HEX8, FORMULATION_STANDARD, PRECISION_SINGLE, 96, 0},
        {ELEMENT_HEX8, FORMULATION_REDUCED, PRECISION_DOUBLE, 255, 0},
        {ELEMENT_TET10, FORMULATION_STANDARD, PRECISION_DOUBLE, 168, 0},
    };
    SCRATCH(scratch);
    Compiler compiler = compiler_for(HOPPER);
    compiler.verbose = true;
    for (int k = 0; k < COUNT_OF(caps); k++) {
        const AssemblySettings settings = {.strategy = STRATEGY_PARTITION, .precision = caps[k].precision};
        const Recipe recipe = force_recipe(
            caps[k].kind, block_of(caps[k].kind, (Behaviour){LAW_NEO_HOOKEAN, caps[k].formulation, .viscous = false}),
            &settings);
        FileContents binary = {0};
        OK(recipe_compile(&recipe, &compiler, &scratch, &binary, &test_error));
        EXPECT(count_in_log(" registers") <= caps[k].registers &&
                   count_in_log(" bytes spill stores") <= caps[k].spilled_bytes,
               "%s%s", recipe.text, test_error.message);
    }
}

static Behaviour user_behaviour(Law law, const char *path)
{
    Behaviour behaviour = {.law = law};
    OK(user_law_load(path, &behaviour.user, &test_error));
    return behaviour;
}

/* A spill would show that the zeros among its derivatives have not folded. */
TEST(a_users_energy_fits_the_registers_of_the_built_in_law)
{
    SCRATCH(scratch);
    FileContents binary = {0};
    Compiler compiler = compiler_for(HOPPER);
    compiler.verbose = true;
    const Block *block = block_of(ELEMENT_TET4, user_behaviour(LAW_USER, "examples/materials/neo_hookean.c"));
    const Recipe recipe = force_recipe(ELEMENT_TET4, block, &(AssemblySettings){.strategy = STRATEGY_PARTITION});
    OK(recipe_compile(&recipe, &compiler, &scratch, &binary, &test_error));
    EXPECT(count_in_log(" registers") <= 128 && count_in_log(" bytes stack frame") <= 32, "%s", test_error.message);
}

TEST(a_users_update_compiles_and_has_its_own_cache_entry)
{
    SCRATCH(scratch);
    const Behaviour behaviour = user_behaviour(LAW_USER_UPDATE, "examples/materials/maxwell.c");
    const AssemblySettings settings = {STRATEGY_PARTITION, .precision = PRECISION_SINGLE};
    const Compiler compiler = compiler_for(TURING);
    FileContents binary = {0};
    Recipe recipe = force_recipe(ELEMENT_TET4, block_of(ELEMENT_TET4, behaviour), &settings);
    expect_clean_compile(table_recipe(KERNELS_BLOCK, (TableVariant){.behaviour = behaviour}), HOPPER);
    assert_int_equal(setenv("XDG_CACHE_HOME", scratch_path("user-cache"), 1), 0);
    OK(recipe_fetch(&recipe, &compiler, &scratch, &binary, &test_error));
    recipe.user_source = format_text("\nmistake;%s", recipe.user_source);
    assert_int_equal(recipe_fetch(&recipe, &compiler, &scratch, &binary, &test_error), STATUS_MACHINE);
    EXPECT_TEXT(test_error.message, "user_law.c(2)");
}

TEST(a_damaged_cache_entry_is_compiled_again)
{
    SCRATCH(scratch);
    const Recipe recipe = node_recipe(&(AssemblySettings){.precision = PRECISION_SINGLE});
    const Compiler compiler = compiler_for(HOPPER);
    FileContents first = {0};
    FileContents second = {0};
    glob_t entries;
    assert_int_equal(setenv("XDG_CACHE_HOME", scratch_path("cache"), 1), 0);
    OK(recipe_fetch(&recipe, &compiler, &scratch, &first, &test_error));
    assert_int_equal(glob(scratch_path("cache/valence/*"), 0, NULL, &entries), 0);
    assert_int_equal(truncate(entries.gl_pathv[0], 1000), 0);
    globfree(&entries);
    OK(recipe_fetch(&recipe, &compiler, &scratch, &second, &test_error));
    assert_int_equal(first.size, second.size);
    assert_memory_equal(first.bytes, second.bytes, first.size);
}

typedef struct {
    const Layout *layout;
    const Patch *patch;
    const PatchHeader *header;
    const uint32_t *words;
    Strategy strategy;
    const SlotRun *runs;
    int32_t slot_count;
} EncodedPatch;

static void on_each_patch(Strategy strategy, void (*check)(const EncodedPatch *patch))
{
    const char *const meshes[] = {mesh_file("meshes/organ.msh"), "mesh.box.element=tet4", fan_mesh(1000)};
    OK(cpu_open(cpu_widest_vectors(), &test_backend, &test_error));
    for (int k = 0; k < COUNT_OF(meshes); k++) {
        SCOPED(fixture_release) Fixture fixture = {0};
        SCOPED(encoding_release) Encoding encoding = {0};
        fixture_open(loaded_box, WORDS(meshes[k], "constraints=()", "loads=()", "assembly.patch_size=400"), &fixture);
        const Layout *layout = fixture.simulation.problem.layout;
        OK(layout_form_fans(&fixture.simulation.discretization.layout, &test_error));
        OK(encoding_build(&fixture.job.model, layout, &(AssemblySettings){.strategy = strategy}, &encoding,
                          &test_error));
        for (int32_t p = 0; p < layout->patch_count; p++) {
            const PatchHeader *header = &encoding.headers[p];
            check(&(EncodedPatch){layout, &layout->patches[p], header, encoding.words + header->first_word, strategy,
                                  strategy == STRATEGY_PARTITION ? encoding.runs + header->first_local : NULL,
                                  encoding.slot_counts[p]});
        }
    }
    backend_close(&test_backend);
}

/* The product of all differences changes sign with every swap. */
static double signature(const int locals[4])
{
    double product = 1;
    for (int a = 0; a < 4; a++)
        for (int b = 0; b < a; b++)
            product *= locals[a] - locals[b];
    return product;
}

static void check_fans(const EncodedPatch *on)
{
    const ptrdiff_t lanes = on->header->lane_count;
    bool *seen = lasting(on->patch->element_count, sizeof *seen);
    int count = 0;
    for (int lane = 0; lane < lanes; lane++)
        for (int t = 0; t < FAN_ELEMENTS && word_present(on->words[(t + 3) * lanes + lane]); t++, count++) {
            const int fan = on->strategy == STRATEGY_COLOR ? word_detail(on->words[ITEM_WORD * lanes + lane]) : lane;
            const ptrdiff_t element = on->patch->fan_starts[t] + fan;
            const int corners[4] = {0, 1, t + 2, t + 3};
            int in_fan[4];
            int in_patch[4];
            int excess = 0;
            for (int a = 0; a < 4; a++) {
                in_fan[a] = word_local(on->words[corners[a] * lanes + lane]);
                in_patch[a] = on->layout->corners[on->patch->first_corner + 4 * element + a];
                excess += in_fan[a] - in_patch[a];
            }
            assert_true(!seen[element] && excess == 0 && signature(in_fan) == signature(in_patch));
            seen[element] = true;
        }
    assert_int_equal(count, on->patch->element_count);
}

TEST(fans_hold_every_tetrahedron_the_right_way_out)
{
    on_each_patch(STRATEGY_PARTITION, check_fans);
    on_each_patch(STRATEGY_COLOR, check_fans);
}

static void check_slots(const EncodedPatch *on)
{
    int *writer = lasting(on->slot_count, sizeof *writer);
    int unread = 0;
    for (int w = 0; w < FAN_CORNERS * on->header->lane_count; w++)
        if (word_present(on->words[w])) {
            assert_in_range(word_detail(on->words[w]), 0, on->slot_count - 1);
            assert_int_equal(writer[word_detail(on->words[w])], 0);
            writer[word_detail(on->words[w])] = word_local(on->words[w]) + 1;
            unread++;
        }
    for (int local = 0; local < on->patch->local_count; local++)
        for (int k = 0; k < on->runs[local].count; k++, unread--)
            assert_int_equal(writer[on->runs[local].first + k * on->runs[local].stride], local + 1);
    assert_int_equal(unread, 0);
}

TEST(every_slot_is_written_once_and_read_by_its_node)
{
    on_each_patch(STRATEGY_PARTITION, check_slots);
}

static void check_colors(const EncodedPatch *on)
{
    int *last_lane = lasting(on->patch->local_count, sizeof *last_lane);
    for (int lane = 0; lane < on->header->lane_count; lane++) {
        assert_true(lane == 0 || word_detail(on->words[lane]) >= word_detail(on->words[lane - 1]));
        for (int k = 0; k < FAN_CORNERS; k++) {
            const uint32_t word = on->words[k * on->header->lane_count + lane];
            if (word_present(word)) {
                /* A fan that closes round its edge has one node twice. */
                const int last = last_lane[word_local(word)] - 1;
                assert_true(last < 0 || last == lane || word_detail(on->words[last]) < word_detail(on->words[lane]));
                last_lane[word_local(word)] = lane + 1;
            }
        }
    }
}

TEST(items_of_one_color_share_no_node)
{
    on_each_patch(STRATEGY_COLOR, check_colors);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(force_kernels_compile),
        cmocka_unit_test(flat_kernels_compile),
        cmocka_unit_test(other_kernels_compile),
        cmocka_unit_test(kernels_of_rare_behaviours_compile),
        cmocka_unit_test(graded_and_active_kernels_compile),
        cmocka_unit_test(resident_kernels_compile),
        cmocka_unit_test(a_gpu_newer_than_nvrtc_gets_ptx),
        cmocka_unit_test(hot_kernels_keep_to_their_registers),
        cmocka_unit_test(a_users_energy_fits_the_registers_of_the_built_in_law),
        cmocka_unit_test(a_users_update_compiles_and_has_its_own_cache_entry),
        cmocka_unit_test(a_damaged_cache_entry_is_compiled_again),
        cmocka_unit_test(fans_hold_every_tetrahedron_the_right_way_out),
        cmocka_unit_test(every_slot_is_written_once_and_read_by_its_node),
        cmocka_unit_test(items_of_one_color_share_no_node),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
