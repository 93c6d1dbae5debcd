/* Making and refining meshes. */
#include "mesh/box.h"
#include "mesh/elements/collapse.h"
#include "mesh/io/read.h"
#include "mesh/locate.h"
#include "mesh/pieces.h"
#include "mesh/refine.h"
#include "mesh/sets.h"
#include "mesh/survey.h"
#include "mesh/topology.h"
#include "tests/support/support.h"

#include <string.h>

static int64_t boundary_face_count(const Mesh *mesh)
{
    SCRATCH(scratch);
    FaceList faces = {0};
    OK(set_faces(mesh, NULL, &scratch, &faces, &test_error));
    return faces.count;
}

static void make_box(ElementKind kind, Mesh *mesh)
{
    OK(mesh_make_box(&(BoxSpec){{2, 3, 4}, {3, 2, 2}, kind, 0.15, true}, mesh, &test_error));
}

TEST(threads_find_the_bounds_of_many_points)
{
    enum { COUNT = MOST_POINTS_FOR_ONE_THREAD + 7 };
    double(*points)[3] = lasting(COUNT, sizeof *points);
    points[0][0] = -1;
    points[COUNT / 3][1] = 2;
    points[COUNT - 1][2] = 3;
    const Bounds bounds = bounds_of(points, COUNT);
    const Bounds expected = {{-1, 0, 0}, {0, 2, 3}};
    assert_memory_equal(&bounds, &expected, sizeof bounds);
}

TEST(the_closed_forms_of_volume_agree_with_the_shape_functions)
{
    for (ElementKind kind = ELEMENT_TET4; kind <= ELEMENT_HEX8; kind += ELEMENT_HEX8) {
        MESH(mesh);
        make_box(kind, &mesh);
        for (int32_t e = 0; e < mesh.element_count; e++) {
            const PointTable *points = &element_table(kind)->volume;
            double coords[MAX_NODES][3];
            double volume = 0;
            mesh_element_coords(&mesh, e, coords);
            for (int q = 0; q < points->rule.count; q++)
                volume += element_point_volume(mesh_element_size(&mesh, e), points, q, coords);
            EXPECT_NEAR(mesh_element_volume(&mesh, e), volume, 1e-14);
        }
    }
}

TEST(refining_keeps_the_volume_the_sets_and_a_closed_surface)
{
    for (ElementKind kind = 0; kind < ELEMENT_KIND_COUNT; kind++) {
        MESH(mesh);
        int32_t faulty = 0;
        make_box(kind, &mesh);
        const int64_t elements = mesh.element_count;
        const int64_t boundary = boundary_face_count(&mesh);
        const int64_t top = find_set(&mesh, "zmax")->faces.count;
        if (kind == ELEMENT_PYRAMID5) {
            assert_int_equal(mesh_refine(&mesh, 1, &test_error), STATUS_BAD_INPUT);
            assert_int_equal(mesh_set_order(&mesh, 2, &test_error), STATUS_BAD_INPUT);
            EXPECT_TEXT(test_error.message, "pyramids cannot be made quadratic");
            continue;
        }
        OK(mesh_refine(&mesh, 2, &test_error));
        OK(mesh_check_elements(&mesh, &faulty, &test_error));
        assert_int_equal(mesh.element_count, 64 * elements);
        assert_int_equal(boundary_face_count(&mesh), 16 * boundary);
        EXPECT_NEAR(mesh_survey(&mesh).volume, 24, 1e-11);
        const MeshSet *set = find_set(&mesh, "zmax");
        assert_int_equal(set->faces.count, 16 * top);
        for (int64_t k = 0; k < set->nodes.count; k++)
            EXPECT_NEAR(mesh.coords[set->nodes.items[k]][2], 4, 1e-14);
    }
}

TEST(refining_keeps_curved_elements_curved)
{
    MESH(mesh);
    OK(mesh_read("tests/meshes/tet10_gmsh_order.msh", &(Log){0}, &mesh, &test_error));
    OK(mesh_refine(&mesh, 1, &test_error));
    EXPECT_NEAR(mesh_survey(&mesh).volume, 2.5, 1e-12);
}

/* Two wedges that fill a cube, the second written with its shrunk edges elsewhere. */
TEST(collapsed_hexahedra_become_wedges)
{
    MESH(mesh);
    const char *text = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n1\n2 1 \"base\"\n$EndPhysicalNames\n"
                       "$Nodes\n8\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n5 0 0 1\n6 1 0 1\n7 1 1 1\n8 0 1 1\n$EndNodes\n"
                       "$Elements\n3\n1 5 0 1 2 3 3 5 6 7 7\n2 5 0 1 5 7 3 4 8 8 4\n3 3 1 1 1 2 3 3\n$EndElements\n";
    OK(mesh_read(scratch_file("collapsed.msh", text), &(Log){0}, &mesh, &test_error));
    assert_int_equal(mesh_survey(&mesh).element_counts[ELEMENT_WEDGE6], 2);
    EXPECT_NEAR(mesh_survey(&mesh).volume, 1, 1e-14);
    assert_int_equal(find_set(&mesh, "base")->faces.count, 1);

    int32_t twenty[20] = {1, 2, 3, 3, 4, 5, 6, 6, 12, 23, 3, 13, 45, 56, 6, 46, 14, 25, 36, 36};
    assert_int_equal(element_uncollapse(ELEMENT_HEX20, twenty), ELEMENT_WEDGE15);
    for (int e = 0; e < 9; e++) {
        const int *ends = element_type(ELEMENT_WEDGE15)->shape->edges[e];
        const int64_t a = twenty[ends[0]];
        const int64_t b = twenty[ends[1]];
        assert_int_equal(twenty[6 + e], 10 * MIN(a, b) + MAX(a, b));
    }
}

TEST(the_order_goes_up_and_down)
{
    MESH(mesh);
    make_box(ELEMENT_TET4, &mesh);
    OK(mesh_set_order(&mesh, 2, &test_error));
    assert_int_equal(mesh.node_count, 7 * 5 * 5);
    assert_int_equal(find_set(&mesh, "zmin")->nodes.count, 7 * 5);
    OK(mesh_set_order(&mesh, 1, &test_error));
    assert_int_equal(mesh.node_count, 4 * 3 * 3);
    assert_int_equal(find_set(&mesh, "zmin")->nodes.count, 4 * 3);
    EXPECT_NEAR(mesh_survey(&mesh).volume, 24, 1e-12);
}

TEST(points_are_found_in_their_elements)
{
    const double points[][3] = {{0.3, 1.7, 2.9}, {2, 3, 4}, {1, 0, 2}, {1, 1, 5}};
    for (ElementKind kind = 0; kind < ELEMENT_KIND_COUNT; kind++) {
        MESH(mesh);
        Location found[COUNT_OF(points)];
        make_box(kind, &mesh);
        OK(mesh_locate(&mesh, points, COUNT_OF(points), found, &test_error));
        assert_int_equal(found[3].element, -1);
        for (int k = 0; k < 3; k++) {
            double coords[MAX_NODES][3];
            double position[3];
            assert_true(found[k].element >= 0 && found[k].outside < 1e-9);
            mesh_element_coords(&mesh, found[k].element, coords);
            element_position(kind, coords, found[k].natural, position);
            for (int i = 0; i < 3; i++)
                EXPECT_NEAR(position[i], points[k][i], 1e-9);
        }
    }
}

TEST(a_large_mesh_has_the_faces_of_its_sides_as_its_boundary)
{
    for (ElementKind kind = 0; kind < ELEMENT_KIND_COUNT; kind++) {
        MESH(mesh);
        SCRATCH(scratch);
        FaceList faces = {0};
        int64_t expected = 0;
        OK(mesh_make_box(&(BoxSpec){.size = {1, 1, 1}, .cells = {18, 17, 16}, .kind = kind, .shuffle = true}, &mesh,
                         &test_error));
        bool *marked = memset(lasting(mesh.node_count, sizeof *marked), true, (size_t)mesh.node_count);
        OK(mesh_boundary_faces(&mesh, &(Selection){marked, NULL, mesh.element_count}, &scratch, &faces, &test_error));
        FOR_EACH (const MeshSet, set, mesh.sets)
            expected += set->faces.count;
        assert_true(expected >= 2 * (18 * 17 + 17 * 16 + 16 * 18));
        assert_int_equal(faces.count, expected);
    }
}

TEST(a_mesh_past_the_limits_is_refused_before_it_is_made)
{
    MESH(huge);
    MESH(small);
    const BoxSpec spec = {.size = {1, 1, 1}, .cells = {100000000, 100000000, 100000000}};
    assert_int_equal(mesh_make_box(&spec, &huge, &test_error), STATUS_BAD_INPUT);
    make_box(ELEMENT_TET4, &small);
    assert_int_equal(mesh_refine(&small, 10, &test_error), STATUS_BAD_INPUT);
    EXPECT_TEXT(test_error.message, "limit");
}

/* A box large enough for threads to share its search, cut into three slabs along x by new nodes at x = 1 and x = 2.
 * The first cut leaves the nodes of one line whole, as a hinge. */
static void cut_into_slabs(Mesh *mesh)
{
    OK(mesh_make_box(&(BoxSpec){{3, 1, 1}, {24, 48, 48}, ELEMENT_HEX8, .shuffle = true}, mesh, &test_error));
    int32_t *copy_of = lasting(mesh->node_count, sizeof *copy_of);
    double(*coords)[3] = lasting(2 * (int64_t)mesh->node_count, sizeof *coords);
    memcpy(coords, mesh->coords, (size_t)mesh->node_count * sizeof *coords);
    mesh->coords = coords;
    for (int32_t e = 0; e < mesh->element_count; e++) {
        double centre[3];
        mesh_element_centre(mesh, e, centre);
        for (int32_t *node = mesh->element_nodes + mesh->first_node[e]; node < mesh_element_nodes(mesh, e + 1);
             node++) {
            const bool hinge = centre[0] < 2 && coords[*node][1] == 0;
            if (centre[0] < 1 || fabs(coords[*node][0] - floor(centre[0])) > 1e-9 || hinge)
                continue;
            if (!copy_of[*node]) {
                copy_of[*node] = mesh->node_count++;
                memcpy(coords[copy_of[*node]], coords[*node], sizeof *coords);
            }
            *node = copy_of[*node];
        }
    }
}

TEST(many_threads_find_the_parts_and_the_hinged_pieces)
{
    SCRATCH(scratch);
    SCOPED(mesh_release) Mesh mesh = {0};
    Lists nodes = {0};
    IndexList first_elements = {0};
    cut_into_slabs(&mesh);
    PartLabels labels = {0};
    OK(mesh_label_parts(&mesh, &mesh.pool, &labels, &test_error));
    assert_int_equal(labels.count, 2);
    OK(mesh_find_pieces(&mesh, &scratch, &nodes, &first_elements, &test_error));
    assert_int_equal(nodes.count, 3);
    for (int32_t piece = 0; piece < nodes.count; piece++) {
        assert_int_equal(lists_length(&nodes, piece), 9 * 49 * 49);
        for (int32_t k = nodes.start[piece] + 1; k < nodes.start[piece + 1]; k++)
            assert_true(nodes.items[k] > nodes.items[k - 1] &&
                        labels.of_node[nodes.items[k]] == labels.of_node[nodes.items[k - 1]]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_find_the_bounds_of_many_points),
        cmocka_unit_test(the_closed_forms_of_volume_agree_with_the_shape_functions),
        cmocka_unit_test(refining_keeps_the_volume_the_sets_and_a_closed_surface),
        cmocka_unit_test(refining_keeps_curved_elements_curved),
        cmocka_unit_test(collapsed_hexahedra_become_wedges),
        cmocka_unit_test(the_order_goes_up_and_down),
        cmocka_unit_test(points_are_found_in_their_elements),
        cmocka_unit_test(a_large_mesh_has_the_faces_of_its_sides_as_its_boundary),
        cmocka_unit_test(a_mesh_past_the_limits_is_refused_before_it_is_made),
        cmocka_unit_test(many_threads_find_the_parts_and_the_hinged_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
