/* The multigrid solver and the search for free motions, on one back end. */
#include "solver/discrete/space.h"
#include "solver/discrete/stiffness.h"
#include "solver/linear/multigrid/patterns.h"
#include "solver/model/freedom.h"
#include "solver/results/solution.h"
#include "solver/verify/validate.h"
#include "tests/support/models.h"
#include "tests/support/support.h"

#include <omp.h>

static const char clamped_cube[] =
    "mesh = { box = { size = [1, 1, 1]; cells = [12, 12, 12]; jitter = 0.15; }; };\n"
    "materials = ( { region = \"all\"; model = \"linear_elastic\"; young = 1; poisson = 0.3; density = 1; } );\n"
    "constraints = ( { on = \"xmin\"; fix = \"xyz\"; } );\n"
    "loads = ( { gravity = [0, 0, -1]; } );\n"
    "analysis = { type = \"static\"; };\n"
    "solver = { method = \"cg\"; };\n";

typedef struct {
    int32_t iterations;
    uint64_t digest;
} Effort;

static Effort expect_convergence(int32_t most_iterations, const char *const overrides[])
{
    Fixture fixture;
    SCOPED(solution_release) Solution solution = {0};
    fixture_open(clamped_cube, overrides, &fixture);
    OK(solve(&fixture.simulation.problem, &solution, &test_error));
    EXPECT(solution.iterations <= most_iterations, "%s takes %d iterations", overrides[0], solution.iterations);
    assert_true(solution.error <= fixture.simulation.problem.settings.solver.tolerance);
    const Effort effort = {
        solution.iterations,
        hash_bytes(0, solution.displacement, sizeof(double[3]) * fixture.simulation.problem.layout->node_count)};
    fixture_release(&fixture);
    return effort;
}

TEST(every_element_converges_to_the_reference)
{
    for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++) {
        Fixture fixture;
        Validation validation;
        const char *element = format_text("mesh.box.element=%s", element_type(kind)->name);
        expect_convergence(25, WORDS(element));
        fixture_open(loaded_box, WORDS(STATIC, element, "mesh.box.cells=[8,6,5]"), &fixture);
        OK(validate(&fixture.simulation.problem, &validation, &test_error));
        assert_true(validation.passed);
        fixture_release(&fixture);
    }
}

TEST(iterations_hardly_grow_with_the_mesh)
{
    const Effort coarse = expect_convergence(18, WORDS("mesh.box.cells=[10,10,10]"));
    expect_convergence(coarse.iterations * 3 / 2, WORDS("mesh.box.cells=[32,32,32]"));
}

TEST(hard_models_converge)
{
    const char *layers = "sets=({name=\"soft\";box=[0,0,0,0.5,1,1];},{name=\"stiff\";box=[0.5,0,0,1,1,1];})";
    const char *stiff = "materials[1]={region=\"stiff\";model=\"linear_elastic\";young=1e4;poisson=0.3;density=1;}";
    expect_convergence(25,
                       WORDS(layers, "materials[0].region=soft", stiff, "mesh.box.jitter=0", "solver.tolerance=1e-7"));
    expect_convergence(70, WORDS("materials[0].poisson=0.49"));
    expect_convergence(90,
                       WORDS("mesh.box={size=[1,1,0.01];cells=[50,50,1];element=\"hex20\";}", "solver.tolerance=1e-5"));
    expect_convergence(
        30, WORDS("mesh.box={size=[1,0.02,0.02];cells=[100,2,2];element=\"tet10\";}", "solver.tolerance=1e-5"));
    expect_convergence(
        25, WORDS("constraints=({on=\"xmin\";fix=\"x\";},{on=\"ymin\";fix=\"y\";},{on=\"zmin\";fix=\"z\";})"));
    expect_convergence(25, WORDS("constraints=({on=\"all\";fix=\"xy\";},{on=\"zmin\";fix=\"z\";})"));
}

/* In tiles of 16 bits this beam would take 40 iterations. */
TEST(a_slender_beam_gets_wide_tiles)
{
    expect_convergence(
        28, WORDS("mesh.box={size=[1,0.01,0.01];cells=[300,2,2];element=\"tet10\";}", "solver.tolerance=1e-6"));
}

TEST(units_do_not_matter)
{
    const int32_t usual = expect_convergence(20, WORDS("mesh.scale=1")).iterations;
    expect_convergence(usual + 1, WORDS("mesh.scale=1e-12", "materials[0].young=1e-30"));
    expect_convergence(usual + 1, WORDS("mesh.scale=1e12", "materials[0].young=1e40"));
}

TEST(odd_meshes_converge)
{
    int cubes[64][4] = {{0}};
    for (int c = 0; c < 64; c++)
        for (int i = 0; i < 3; i++)
            cubes[c][i] = 2 * (c >> 2 * i & 3);
    const char *floors = "sets=({name=\"a\";box=[0,0,0,7,7,0];},{name=\"b\";box=[0,0,2,7,7,2];},"
                         "{name=\"c\";box=[0,0,4,7,7,4];},{name=\"d\";box=[0,0,6,7,7,6];})";
    const char *constrained =
        "constraints=({on=\"a\";fix=\"xyz\";},{on=\"b\";fix=\"xyz\";},{on=\"c\";fix=\"xyz\";},{on=\"d\";fix=\"xyz\";})";
    expect_convergence(30, WORDS(cubes_mesh(cubes, 64), floors, constrained, "mesh.refine=1"));
    expect_convergence(30, WORDS(cubes_mesh(cubes, 64), floors, constrained, "mesh.order=2"));
    expect_convergence(
        300, WORDS(fan_mesh(600), "sets=({name=\"xmin\";box=[-2,-2,0.4,0,2,0.6];})", "solver.tolerance=1e-6"));
    expect_convergence(
        30, WORDS("mesh.box.cells=[1,14,14]", "constraints[1]={on=\"xmax\";fix=\"yz\";}", "loads[0].gravity=[1,0,0]"));
}

TEST(bits_repeat_on_any_number_of_threads)
{
    const int threads = omp_get_max_threads();
    const char *const *model = WORDS("mesh.box.element=tet10", "mesh.box.shuffle=true");
    const Effort first = expect_convergence(25, model);
    omp_set_num_threads(threads + 1);
    const Effort second = expect_convergence(25, model);
    omp_set_num_threads(threads);
    assert_true(first.digest == second.digest);
}

static double apply_to_noise(Preconditioner *preconditioner, Arena *arena, const Problem *problem)
{
    const Layout *layout = problem->layout;
    double *noise = lasting(layout->node_count, sizeof(double[3]));
    for (int32_t i = 0; i < 3 * layout->node_count; i++)
        noise[i] = problem->load_step->dirichlet_of[layout->mesh_node[i / 3]][i % 3] == UNCONSTRAINED
                       ? 1 + hash_noise(0, (uint64_t)i)
                       : 0;
    const int64_t size = 3 * (int64_t)layout->node_count;
    return preconditioner->apply(preconditioner, UPLOAD(arena, noise, size),
                                 arena_allocate(arena, size, sizeof(double)));
}

TEST(a_refreshed_hierarchy_follows_its_matrix)
{
    Fixture fixture;
    Stiffness stiffness = {0};
    Preconditioner *multigrid = NULL;
    Space space;
    fixture_open(clamped_cube, WORDS("mesh.box.element=tet10"), &fixture);
    const Problem *problem = &fixture.simulation.problem;
    const BlockMatrix *matrix = &stiffness.matrix;
    OK(stiffness_open(problem, &stiffness, &test_error));
    OK(space_upload(problem, NULL, &stiffness.arena, &space, &test_error));
    stiffness.assembly->assemble(stiffness.assembly);
    RUN(test_backend, constrain_row, matrix->row_count, *matrix, space.constrained);
    OK(multigrid_create(test_backend, matrix, &space, &multigrid, &test_error));
    const double before = apply_to_noise(multigrid, &stiffness.arena, problem);
    const int64_t bytes = test_backend->bytes;
    RUN(test_backend, combine, 9 * (int64_t)matrix->block_count, 0, matrix->values, 4, matrix->values);
    OK(multigrid->refresh(multigrid, &test_error));
    assert_int_equal(test_backend->bytes, bytes);
    assert_true(before > 0);
    EXPECT_NEAR(apply_to_noise(multigrid, &stiffness.arena, problem), before / 4, 1e-12 * before);
    preconditioner_release(&multigrid);
    stiffness_release(&stiffness);
    fixture_release(&fixture);
}

enum { ROWS = 400 };

static Pattern upload_pattern(Arena *arena, bool dense[ROWS][ROWS])
{
    static int32_t start[ROWS + 1];
    static int32_t columns[ROWS * ROWS];
    for (int row = 0; row < ROWS; row++) {
        start[row + 1] = start[row];
        for (int column = 0; column < ROWS; column++)
            if (dense[row][column])
                columns[start[row + 1]++] = column;
    }
    return (Pattern){ROWS, start[ROWS], UPLOAD(arena, start, ROWS + 1), UPLOAD(arena, columns, start[ROWS])};
}

static void expect_pattern(Arena *arena, Pattern found, bool dense[ROWS][ROWS])
{
    const Pattern expected = upload_pattern(arena, dense);
    assert_int_equal(found.entry_count, expected.entry_count);
    assert_true(RUN(test_backend, digest, ROWS + 1, (const uint32_t *)found.row_start) ==
                RUN(test_backend, digest, ROWS + 1, (const uint32_t *)expected.row_start));
    assert_true(RUN(test_backend, digest, found.entry_count, (const uint32_t *)found.columns) ==
                RUN(test_backend, digest, found.entry_count, (const uint32_t *)expected.columns));
}

/* The counts take no block, one, a few, and more than a reduction is given. */
TEST(a_reduction_leaves_its_value_in_the_back_end)
{
    enum { MOST = 300001 };
    static const int64_t counts[] = {0, 1, 1000, MOST, 257};
    ARENA(arena, test_backend);
    double *numbers = lasting(MOST, sizeof *numbers);
    for (int k = 0; k < MOST; k++)
        numbers[k] = k + 1;
    const double *uploaded = UPLOAD(&arena, numbers, MOST);
    double(*values)[2] = arena_upload(&arena, numbers, COUNT_OF(counts), sizeof *values);
    double found[COUNT_OF(counts)][2];
    for (int k = 0; k < COUNT_OF(counts); k++) {
        RUN_INTO(test_backend, &values[k][0], add_up, counts[k], .x = uploaded);
        RUN_INTO(test_backend, &values[k][1], largest_real, counts[k], false, uploaded);
    }
    backend_copy(test_backend, found, values, sizeof found, TO_HOST);
    OK(backend_finish(test_backend, &test_error));
    for (int k = 0; k < COUNT_OF(counts); k++) {
        EXPECT_NEAR(found[k][0], (double)counts[k] * (double)(counts[k] + 1) / 2, 0);
        EXPECT_NEAR(found[k][1], (double)counts[k], 0);
    }
}

/* Rows of the product run from empty to several batches long. */
TEST(patterns_multiply_and_transpose)
{
    static bool matrix[ROWS][ROWS];
    static bool square[ROWS][ROWS];
    static bool transposed[ROWS][ROWS];
    ARENA(arena, test_backend);
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < ROWS; j++)
            transposed[j][i] = matrix[i][j] = fabs(hash_noise((uint64_t)i, (uint64_t)j)) < 0.1 * i / ROWS;
    for (int i = 0; i < ROWS; i++)
        for (int k = 0; k < ROWS; k++)
            for (int j = 0; j < ROWS && matrix[i][k]; j++)
                square[i][j] |= matrix[k][j];
    const Pattern pattern = upload_pattern(&arena, matrix);
    for (int32_t columns = ROWS; columns <= 100 * ROWS; columns *= 100) /* few enough to mark, and too many */
        expect_pattern(&arena, pattern_product(&arena, pattern, pattern, columns), square);
    expect_pattern(&arena, pattern_transpose(&arena, pattern, ROWS, NULL), transposed);
}

/* NULL expects the cubes to stand. They are held where z is 0. */
static void expect_motion(const int cubes[][4], int count, const char *motion)
{
    for (int order = 1; order <= 2; order++) {
        SCOPED(job_release) Job job = {0};
        OK(load_config(clamped_cube,
                       WORDS(cubes_mesh(cubes, count), format_text("mesh.order=%d", order),
                             "sets=({name=\"xmin\";box=[0,0,0,7,7,0];})"),
                       &job));
        const Status status = load_step_require_restraint(job.model.load_steps.items, &test_error);
        EXPECT(status == (motion ? STATUS_FAILED : STATUS_OK), "status %d: %s", status, test_error.message);
        EXPECT_TEXT(test_error.message, motion ? motion : "");
    }
}

#define EXPECT_MOTION(motion, ...) \
    expect_motion((const int[][4]){__VA_ARGS__}, COUNT_OF(((const int[][4]){__VA_ARGS__})), motion)

TEST(hinges_are_found_and_named)
{
    EXPECT_MOTION("element 2 at (1.5, 0.5, 1.5) is free to turn about an axis along (0, 1, 0)", {0, 0, 0}, {1, 0, 1});
    EXPECT_MOTION("is free to turn", {0, 0, 0}, {1, 1, 1, 1});
    /* Between two hinges a cube stands, and carries another that rests on it and on a second such. */
    EXPECT_MOTION(NULL, {0, 0, 0}, {1, 0, 1}, {2, 0, 0});
    EXPECT_MOTION(NULL, {2, 0, 2}, {1, 0, 1}, {3, 0, 1}, {0, 0, 0}, {2, 0, 0}, {4, 0, 0});
    EXPECT_MOTION(NULL, {0, 0, 0}, {0, 0, 1, 1});
    /* Three bars on four parallel hinges sway, though none can move alone. Two on three are an arch. */
    EXPECT_MOTION("is free to", {0, 0, 0}, {1, 0, 1}, {2, 0, 2}, {3, 0, 1}, {4, 0, 0});
    EXPECT_MOTION(NULL, {0, 0, 0}, {1, 0, 1}, {1, 0, 2}, {2, 0, 3}, {3, 0, 3}, {3, 0, 2}, {3, 0, 1}, {4, 0, 0});
}

TEST(a_model_beyond_the_memory_is_refused_with_both_figures)
{
    assert_int_equal(test_backend->operations->require(test_backend, 1e15, &test_error), STATUS_MACHINE);
    EXPECT_TEXT(test_error.message,
                test_backend->on_host ? "9.31e+05 GiB of memory; this machine has" : "1e+06 GB of GPU memory, and");
    OK(test_backend->operations->require(test_backend, 1e6, &test_error));
}

TEST(a_hopeless_model_fails_without_spinning)
{
    for (int direct = 0; direct < 2; direct++) {
        Fixture fixture;
        SCOPED(solution_release) Solution solution = {0};
        fixture_open(clamped_cube,
                     WORDS("mesh.box={size=[1,1,1e-5];cells=[6,6,1];element=\"hex20\";}",
                           direct ? "solver.method=direct" : "solver.method=cg"),
                     &fixture);
        assert_int_equal(solve(&fixture.simulation.problem, &solution, &test_error), STATUS_FAILED);
        EXPECT_TEXT(test_error.message, "very thin");
        fixture_release(&fixture);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_element_converges_to_the_reference),
        cmocka_unit_test(a_reduction_leaves_its_value_in_the_back_end),
        cmocka_unit_test(iterations_hardly_grow_with_the_mesh),
        cmocka_unit_test(hard_models_converge),
        cmocka_unit_test(a_slender_beam_gets_wide_tiles),
        cmocka_unit_test(units_do_not_matter),
        cmocka_unit_test(odd_meshes_converge),
        cmocka_unit_test(bits_repeat_on_any_number_of_threads),
        cmocka_unit_test(a_refreshed_hierarchy_follows_its_matrix),
        cmocka_unit_test(patterns_multiply_and_transpose),
        cmocka_unit_test(hinges_are_found_and_named),
        cmocka_unit_test(a_model_beyond_the_memory_is_refused_with_both_figures),
        cmocka_unit_test(a_hopeless_model_fails_without_spinning),
    };
    return RUN_ON_BACKEND(tests, argc, argv);
}
