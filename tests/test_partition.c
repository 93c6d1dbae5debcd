/* What assembly relies on in a layout. */
#include "base/hash.h"
#include "mesh/partition/numbering.h"
#include "tests/support/models.h"
#include "tests/support/support.h"

#include <omp.h>

enum { PATCH_SIZE = 50, REGIONS = 2 };

static void lay_out(const Mesh *mesh, Partitioner partitioner, Layout *layout)
{
    PatchPlan plan = {.partitioner = partitioner};
    for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++)
        plan.sizes[kind] = PATCH_SIZE;
    int32_t *region = lasting(mesh->element_count, sizeof *region);
    for (int32_t e = 0; e < mesh->element_count; e++)
        region[e] = mesh->coords[mesh_element_nodes(mesh, e)[3]][0] > 0.7;
    OK(layout_build(mesh, region, REGIONS, &plan, layout, &test_error));
}

static void on_each_mesh(void (*check)(const Mesh *mesh, const Layout *layout))
{
    static const int cubes[][4] = {{0, 0, 0, 0}, {1, 0, 0, 1}, {5, 0, 0, 1}, {7, 0, 0, 0}};
    const char *const meshes[] = {"mesh.box={size=[1,1,1];cells=[24,20,16];element=\"tet4\";shuffle=true;}",
                                  "mesh.box.element=hex20", "mesh.box.cells=[1,1,1]", fan_mesh(2000),
                                  cubes_mesh(cubes, COUNT_OF(cubes))};
    for (int k = 0; k < COUNT_OF(meshes); k++) {
        SCOPED(job_release) Job job = {0};
        OK(load_config(loaded_box, WORDS(meshes[k], "constraints=()", "loads=()"), &job));
        for (Partitioner partitioner = 0; partitioner < PARTITIONER_AUTO; partitioner++) {
            SCOPED(layout_release) Layout layout = {0};
            lay_out(&job.model.mesh, partitioner, &layout);
            check(&job.model.mesh, &layout);
        }
    }
}

static void check_elements(const Mesh *mesh, const Layout *layout)
{
    int *visits = lasting(mesh->element_count, sizeof *visits);
    for (const Patch *patch = layout->patches; patch < layout->patches + layout->patch_count; patch++) {
        assert_in_range(patch->element_count, 1, PATCH_SIZE);
        const uint16_t *corner = layout->corners + patch->first_corner;
        for (int32_t k = 0; k < patch->element_count; k++) {
            const int32_t element = layout->mesh_element[patch->first_element + k];
            visits[element]++;
            assert_int_equal(mesh->kinds[element], layout->groups.items[patch->group].kind);
            for (int a = 0; a < mesh_element_size(mesh, element); a++)
                assert_int_equal(layout->mesh_node[layout->global_node[patch->first_local + *corner++]],
                                 mesh_element_nodes(mesh, element)[a]);
        }
    }
    for (int32_t e = 0; e < mesh->element_count; e++)
        assert_int_equal(visits[e], 1);
}

TEST(patches_hold_every_element_once)
{
    on_each_mesh(check_elements);
}

static void check_locals(const Mesh *mesh, const Layout *layout)
{
    int *locals = lasting(mesh->node_count, sizeof *locals);
    int32_t inner_count = 0;
    for (int32_t c = 0; c < layout->local_count; c++)
        locals[layout->global_node[c]]++;
    for (const Patch *patch = layout->patches; patch < layout->patches + layout->patch_count; patch++) {
        inner_count += patch->inner_count;
        for (int32_t c = 0; c < patch->local_count; c++) {
            const int32_t node = layout->global_node[patch->first_local + c];
            assert_true(c < patch->inner_count ? node == patch->first_inner + c && locals[node] == 1
                                               : locals[node] > 1);
        }
    }
    const Lists *shared = &layout->shared_locals;
    assert_int_equal(inner_count + shared->count, mesh->node_count);
    for (int32_t s = 0; s < shared->count; s++) {
        assert_int_equal(lists_length(shared, s), locals[layout->shared_nodes[s]]);
        for (int32_t k = shared->start[s]; k < shared->start[s + 1]; k++)
            assert_int_equal(layout->global_node[shared->items[k]], layout->shared_nodes[s]);
    }
}

/* Each sort of a patch's locals goes round by one place. */
static void check_moved_locals(const Mesh *mesh, const Layout *layout)
{
    int32_t *places = lasting(layout->local_count, sizeof *places);
    for (const Patch *patch = layout->patches; patch < layout->patches + layout->patch_count; patch++)
        for (int32_t c = 0; c < patch->local_count; c++)
            places[patch->first_local + c] = patch->first_local + (c + 1 == patch->inner_count   ? 0
                                                                   : c + 1 == patch->local_count ? patch->inner_count
                                                                                                 : c + 1);
    const int32_t last = layout->mesh_node[layout->global_node[layout->local_count - 1]];
    const int32_t place = places[layout->local_count - 1];
    layout_move_locals((Layout *)layout, places);
    assert_int_equal(layout->mesh_node[layout->global_node[place]], last);
    check_elements(mesh, layout);
    check_locals(mesh, layout);
    for (int32_t n = 0; n < mesh->node_count; n++) {
        assert_int_equal(layout->mesh_node[layout->node_of_mesh[n]], n);
        assert_memory_equal(layout->coords[layout->node_of_mesh[n]], mesh->coords[n], sizeof(double[3]));
    }
}

TEST(moved_locals_keep_their_nodes)
{
    on_each_mesh(check_moved_locals);
}

TEST(every_node_is_inner_or_shared)
{
    on_each_mesh(check_locals);
}

static void check_colors(const Mesh *mesh, const Layout *layout)
{
    int *last_color = lasting(mesh->node_count, sizeof *last_color);
    int stamp = 0;
    FOR_EACH (const Group, group, layout->groups) {
        assert_int_equal(group->colors.start[group->colors.count], group->patch_count);
        for (int32_t color = 0; color < group->colors.count; color++) {
            stamp++;
            for (int32_t k = group->colors.start[color]; k < group->colors.start[color + 1]; k++) {
                const Patch *patch = &layout->patches[group->first_patch + group->colors.items[k]];
                for (int32_t c = patch->first_local; c < patch->first_local + patch->local_count; c++) {
                    assert_int_not_equal(last_color[layout->global_node[c]], stamp);
                    last_color[layout->global_node[c]] = stamp;
                }
            }
        }
    }
}

TEST(patches_of_one_color_share_no_node)
{
    on_each_mesh(check_colors);
}

static void check_threads(const Mesh *mesh, const Layout *layout)
{
    SCOPED(layout_release) Layout other = {0};
    const int threads = omp_get_max_threads();
    omp_set_num_threads(threads + 3);
    lay_out(mesh, layout->partitioner, &other);
    omp_set_num_threads(threads);
    assert_memory_equal(layout->mesh_element, other.mesh_element, sizeof(int32_t) * (size_t)mesh->element_count);
    assert_memory_equal(layout->mesh_node, other.mesh_node, sizeof(int32_t) * (size_t)mesh->node_count);
}

TEST(many_threads_group_items_in_rising_order)
{
    enum { ITEMS = 100000 };
    static const int32_t key_counts[] = {1, 512, 513, 70001, 300000};
    const int usual = omp_get_max_threads();
    int32_t *keys = lasting(ITEMS, sizeof *keys);
    omp_set_num_threads(3);
    for (int c = 0; c < COUNT_OF(key_counts); c++) {
        SCRATCH(scratch);
        Lists lists = {0};
        int32_t wanted = 0;
        for (int32_t i = 0; i < ITEMS; i++) {
            keys[i] = (int32_t)(hash_mix((uint64_t)i) % (uint64_t)(key_counts[c] + 1)) - 1;
            wanted += keys[i] >= 0;
        }
        OK(group_by_key(keys, ITEMS, key_counts[c], &scratch, &lists, &test_error));
        assert_true(lists.start[0] == 0 && lists.start[lists.count] == wanted);
        for (int32_t key = 0; key < lists.count; key++)
            for (int32_t k = lists.start[key]; k < lists.start[key + 1]; k++)
                assert_true(keys[lists.items[k]] == key &&
                            (k == lists.start[key] || lists.items[k - 1] < lists.items[k]));
    }
    omp_set_num_threads(usual);
}

TEST(transposed_lists_hold_every_pair_in_rising_order)
{
    enum { ITEMS = 3000, MOST_KEYS = 4 };
    static const int32_t key_counts[] = {7, 5000};
    for (int c = 0; c < COUNT_OF(key_counts); c++) {
        SCRATCH(scratch);
        Lists keys = {ITEMS, lasting(ITEMS + 1, sizeof(int32_t)), lasting((int64_t)ITEMS * MOST_KEYS, sizeof(int32_t))};
        Lists lists = {0};
        for (int32_t i = 0; i < ITEMS; i++) {
            keys.start[i + 1] = keys.start[i] + i % (MOST_KEYS + 1);
            for (int32_t k = keys.start[i]; k < keys.start[i + 1]; k++)
                keys.items[k] = (int32_t)(hash_mix((uint64_t)k) % (uint64_t)key_counts[c]);
        }
        OK(lists_transpose(&keys, key_counts[c], &scratch, &lists, &test_error));
        int32_t *met = lasting(key_counts[c], sizeof *met);
        assert_int_equal(lists.start[lists.count], keys.start[ITEMS]);
        for (int32_t i = 0; i < ITEMS; i++)
            for (int32_t k = keys.start[i]; k < keys.start[i + 1]; k++)
                assert_int_equal(lists.items[lists.start[keys.items[k]] + met[keys.items[k]]++], i);
    }
}

TEST(the_layout_is_the_same_for_any_thread_count)
{
    on_each_mesh(check_threads);
}

TEST(metis_cuts_fewer_nodes_of_an_unstructured_mesh)
{
    SCOPED(job_release) Job job = {0};
    SCOPED(layout_release) Layout bisected = {0};
    SCOPED(layout_release) Layout by_metis = {0};
    OK(load_config(loaded_box, WORDS(mesh_file("meshes/organ.msh"), "constraints=()", "loads=()"), &job));
    lay_out(&job.model.mesh, PARTITIONER_BISECTION, &bisected);
    lay_out(&job.model.mesh, PARTITIONER_METIS, &by_metis);
    assert_true(by_metis.local_count < 0.95 * bisected.local_count);
    assert_true(by_metis.patch_count < 1.1 * bisected.patch_count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patches_hold_every_element_once),
        cmocka_unit_test(moved_locals_keep_their_nodes),
        cmocka_unit_test(every_node_is_inner_or_shared),
        cmocka_unit_test(patches_of_one_color_share_no_node),
        cmocka_unit_test(many_threads_group_items_in_rising_order),
        cmocka_unit_test(transposed_lists_hold_every_pair_in_rising_order),
        cmocka_unit_test(the_layout_is_the_same_for_any_thread_count),
        cmocka_unit_test(metis_cuts_fewer_nodes_of_an_unstructured_mesh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
