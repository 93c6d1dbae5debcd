/* Mesh files as meshers write them, and the faults for which they are refused. */
#include "base/tensor.h"
#include "mesh/facets.h"
#include "mesh/io/read.h"
#include "mesh/refine.h"
#include "mesh/sets.h"
#include "mesh/survey.h"
#include "tests/fuzz/feed.h"
#include "tests/support/support.h"

#include <sys/stat.h>
#include <zlib.h>

#define CUBE_NODES "*NODE\n1,0,0,0\n2,1,0,0\n3,1,1,0\n4,0,1,0\n5,0,0,1\n6,1,0,1\n7,1,1,1\n8,0,1,1\n"
#define CUBE CUBE_NODES "*ELEMENT,TYPE=C3D8,ELSET=E\n1,1,2,3,4,5,6,7,8\n"
#define VTK_POINTS \
    "# vtk DataFile Version 3.0\nt\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 4 float\n0 0 0 1 0 0 0 1 0 0 0 1\n"

static Error warnings;

static void keep_warning(void *context, const char *message)
{
    error_append(context, "%s\n", message);
}

static Status read_path(const char *path, Mesh *mesh)
{
    warnings = (Error){0};
    return mesh_read(path, &(Log){.warn = keep_warning, .context = &warnings}, mesh, &test_error);
}

#define READ(name, path) \
    MESH(name);          \
    OK(read_path(path, &(name)))

static void expect_set(const Mesh *mesh, const char *name, int nodes, int faces, int elements)
{
    const MeshSet *set = find_set(mesh, name);
    EXPECT(set->nodes.count == nodes && set->faces.count == faces && set->elements.count == elements,
           "'%s' has %d nodes, %d faces and %d elements", name, (int)set->nodes.count, (int)set->faces.count,
           (int)set->elements.count);
}

static void expect_plane(const Mesh *mesh, const char *name, int axis, double value)
{
    const MeshSet *set = find_set(mesh, name);
    for (int64_t k = 0; k < set->nodes.count; k++)
        EXPECT_NEAR(mesh->coords[set->nodes.items[k]][axis], value, 1e-12);
}

static void expect_refused(const char *path, const char *cause)
{
    MESH(mesh);
    EXPECT(read_path(path, &mesh) != STATUS_OK, "accepted where '%s' was due", cause);
    EXPECT_TEXT(test_error.message, cause);
}

TEST(awkward_files_are_read_whole)
{
    json_auto_t *entries = json_load_file("tests/meshes/expected.json", 0, NULL);
    size_t index = 0;
    const json_t *entry = NULL;
    assert_true(json_array_size(entries) > 0);
    json_array_foreach (entries, index, entry) {
        const char *path = format_text("tests/meshes/%s", json_string_value(json_at(entry, "file")));
        const Outcome outcome = run_valence(WORDS("info", path, "--json"));
        if (json_object_get(entry, "error")) {
            assert_int_equal(outcome.status, STATUS_BAD_INPUT);
            EXPECT_TEXT(outcome.errors, path);
            EXPECT_TEXT(outcome.errors, json_string_value(json_at(entry, "error")));
            continue;
        }
        EXPECT(outcome.status == 0, "%s", outcome.errors);
        assert_true(json_equal(json_at(outcome.json, "nodes"), json_at(entry, "nodes")));
        assert_true(json_equal(json_at(outcome.json, "elements"), json_at(entry, "elements")));
        EXPECT_NEAR(number_at(outcome.json, "volume"), number_at(entry, "volume"), 1e-9);
        const json_t *sets = json_at(entry, "sets");
        for (size_t k = 0; k < json_array_size(sets); k++)
            assert_non_null(json_object_get(json_at(outcome.json, "sets"), json_string_value(json_array_get(sets, k))));
    }
}

TEST(every_export_of_gmsh_gives_the_same_mesh)
{
    static const char *const files[][4] = {
        {"block-22-text.msh", "rim", "Base", "block"},
        {"block-22-binary.msh", "rim", "base", "block"},
        {"block-41-text.msh", "rim", "base", "block"},
        {"block-41-binary.msh", "rim", "base", "block"},
        {"block-1-text.msh", "curve_1", "surface_2", "volume_3"},
        {"block.unv", "rim", "base", "block"},
        {"block.inp", "rim", "base", "block"},
        {"block-2-text.vtk", "CellEntityIds_curve_1", "CellEntityIds_surface_2", "CellEntityIds_3"},
    };
    for (int k = 0; k < COUNT_OF(files); k++) {
        READ(mesh, format_text("tests/meshes/%s", files[k][0]));
        assert_int_equal(mesh_survey(&mesh).element_counts[ELEMENT_HEX20], 2);
        EXPECT_NEAR(mesh_survey(&mesh).volume, 6, 1e-10);
        expect_set(&mesh, files[k][1], 3, 0, 0);
        expect_plane(&mesh, files[k][1], 1, 0);
        expect_set(&mesh, files[k][2], 8, 1, 0);
        expect_plane(&mesh, files[k][2], 2, 0);
        expect_set(&mesh, files[k][3], 32, 0, 2);
        assert_string_equal(warnings.message, "");
    }
}

/* VTK 9 wrote these: a voxel, a hexahedron, a wedge of each handedness and a face, among fields of other kinds. */
TEST(every_encoding_of_vtk_gives_the_same_mesh)
{
    static const char *const files[] = {
        "42-text.vtk", "42-binary.vtk",   "51-text.vtk", "51-binary.vtk", "text.vtu",
        "base64.vtu",  "base64-zlib.vtu", "raw.vtu",     "raw-zlib.vtu",  "appended-base64-zlib.vtu"};
    for (int k = 0; k < COUNT_OF(files); k++) {
        READ(mesh, format_text("tests/meshes/bar-%s", files[k]));
        EXPECT_NEAR(mesh_survey(&mesh).volume, 6, 1e-14);
        assert_int_equal(mesh.sets.count, 3);
        expect_set(&mesh, "mat id_1", 12, 0, 2);
        expect_set(&mesh, "mat id_-2", 8, 0, 2);
        expect_set(&mesh, "mat id_surface_1", 4, 1, 0);
    }
    expect_refused("tests/meshes/bar-lz4.vtu", "save the file with zlib");
}

TEST(quadratic_elements_of_medit_unv_and_nastran_have_their_nodes_in_order)
{
    static const struct {
        const char *file, *base, *block;
        ElementKind kind;
    } cases[] = {
        {"tets.mesh", "surface_5", "volume_1", ELEMENT_TET10},
        {"tets.unv", "base", "block", ELEMENT_TET10},
        {"tets.bdf", "surface_5", "volume_1", ELEMENT_TET10},
        {"wedges.unv", "base", "block", ELEMENT_WEDGE15},
        {"wedges.bdf", "surface_5", "volume_1", ELEMENT_WEDGE15},
        {"block.unv", "base", "block", ELEMENT_HEX20},
        {"block-large.bdf", "surface_5", "volume_1", ELEMENT_HEX20},
        {"block-free.bdf", "surface_5", "volume_1", ELEMENT_HEX20},
    };
    for (int k = 0; k < COUNT_OF(cases); k++) {
        READ(mesh, format_text("tests/meshes/%s", cases[k].file));
        const bool hexahedra = cases[k].kind == ELEMENT_HEX20;
        assert_int_equal(mesh_survey(&mesh).element_counts[cases[k].kind], mesh.element_count);
        EXPECT_NEAR(mesh_survey(&mesh).volume, 6, 1e-10);
        expect_set(&mesh, cases[k].base, hexahedra ? 8 : 9, hexahedra ? 1 : 2, 0);
        expect_plane(&mesh, cases[k].base, 2, 0);
        expect_set(&mesh, cases[k].block, mesh.node_count, 0, mesh.element_count);
        assert_null(strstr(warnings.message, "fold"));
    }
}

TEST(medit_comments_and_blocks_for_meshers_are_passed_over)
{
    READ(mesh,
         scratch_file("a.mesh", "# by hand\r\nMeshVersionFormatted 1\r\nDimension 3\r\nVertices\r\n# count\r\n4\r\n"
                                "0 0 0 0\r\n2 0 0 0\r\n0 1 0 0\r\n0 0 3 0\r\nCorners 1 1\r\nNormals 1 0 -1 .5\r\n"
                                "Tetrahedra 1\r\n1 2 3 4 7\r\nTriangles 1\r\n1 2 3 7\r\nEnd"));
    EXPECT_NEAR(mesh_survey(&mesh).volume, 1, 1e-15);
    expect_set(&mesh, "volume_7", 4, 0, 1);
    expect_set(&mesh, "surface_7", 3, 1, 0);
}

#define UNV_TET                                                                                             \
    "-1\n164\n1 SI 2\n-1.0D+0 1 1\n-1\n-1\n2411\n1 1 1 11\n0 0 0\n2 1 1 11\n2.0D+00 0 0\n3 1 1 11\n0 1 0\n" \
    "4 1 1 11\n0 0 3.0E+00\n-1\n-1\n2412\n9 111 2 1 7 4\n1 2 3 4\n-1\n"

TEST(a_unv_node_group_keeps_its_nodes_beside_an_element_group_of_its_name)
{
    READ(mesh, scratch_file("a.unv", UNV_TET "-1\n2467\n1 0 0 0 0 0 0 1\nleft lobe\n8 9 0 0\n"
                                             "2 0 0 0 0 0 0 2\nleft lobe\n7 1 0 0 7 3 0 0\n-1\n"));
    EXPECT_NEAR(mesh_survey(&mesh).volume, 1, 1e-15);
    expect_set(&mesh, "left lobe", 2, 0, 1);
    expect_plane(&mesh, "left lobe", 0, 0);
}

TEST(nastran_cards_are_read_in_any_order_and_form)
{
    READ(mesh, scratch_file("a.NAS", "SOL 101\nCEND\n  TITLE = GRID, bent\nBEGIN BULK\n"
                                     "CHEXA   1       4       1       2       3       4       5       6\n"
                                     "$ between a card and its continuation\n"
                                     "        7       12345678\n"
                                     "chexa,2,5,5,6,7,12345678,11,12,13,14\n"
                                     "GRID    1\n"
                                     "GRID    2               20.-1   0.      0.      $ two, as Fortran writes it\n"
                                     "GRID\t3\t\t.2+1\t1.\t0.\n"
                                     "GRID,4,,0.,1.D0,0.\n"
                                     "GRID*   5                               0.              0.              *A\n"
                                     "*A      1.0\n"
                                     "GRID*,6,,2.,0.\n*,1.\n"
                                     "GRID    7               2.0000001.0000001.000000\n"
                                     "GRID    12345678       0      0.      1.      1.\n"
                                     "GRID,11,,0.,0.,3.\nGRID,12,,2.,0.,3.\nGRID,13,,2.,1.,3.\nGRID,14,,0.,1.,3.\n"
                                     "CQUAD4,3,4,1,2,3,4,30.\nMAT1,1,2.1+5,,.3\nMAT1,2,7.+4,,.3\nENDDATA\nGRID,1,,9."));
    EXPECT_NEAR(mesh_survey(&mesh).volume, 6, 1e-14);
    expect_set(&mesh, "volume_4", 8, 0, 1);
    expect_set(&mesh, "volume_5", 8, 0, 1);
    expect_set(&mesh, "surface_4", 4, 1, 0);
    EXPECT_TEXT(warnings.message, "and not 'MAT1'\n");
}

TEST(old_and_new_febio_files_give_the_same_mesh)
{
    for (int old = 0; old < 2; old++) {
        READ(mesh, old ? "tests/meshes/cube-25.feb" : "tests/meshes/cube-4.feb");
        EXPECT_NEAR(mesh_survey(&mesh).volume, 2, 1e-14);
        assert_int_equal(mesh.sets.count, 5);
        expect_set(&mesh, "cube", 8, 0, 1);
        expect_set(&mesh, old ? "volume_2" : "roof & tip", 5, 0, 1);
        expect_set(&mesh, "held", 4, 0, 0);
        expect_plane(&mesh, "held", 2, 0);
        expect_set(&mesh, "base", 4, 1, 0);
        expect_set(&mesh, "both", 9, 0, 2);
        EXPECT_TEXT(warnings.message, "no materials, loads or shells");
    }
}

#define MEDIT_NODES "MeshVersionFormatted 2\nDimension 3\nVertices 4\n0 0 0 0\n1 0 0 0\n0 1 0 0\n0 0 1 0\n"
#define FEBIO(text) "<febio_spec><Mesh>\n" text "</Mesh></febio_spec>"

TEST(faults_of_medit_unv_nastran_and_febio_files_are_refused_with_their_place)
{
    static const char *const faults[][3] = {
        {"a.mesh", "MeshVersionFormatted 2\nDimension 2\n", ":2: the nodes have 2 coordinates"},
        {"a.mesh", MEDIT_NODES "Tetrahedra 1\n1 2 3 4 0\n", "truncated"},
        {"a.mesh", MEDIT_NODES "Tetrahedra 1\n1 2 3 4 0\n1 2 3 4 0\nEnd\n", ":10: expected a keyword"},
        {"a.mesh", MEDIT_NODES "HexahedraQ2 0\nEnd\n", ":8: valence does not read 'HexahedraQ2'"},
        {"a.unv", UNV_TET "-1\n2412\n1 117 1 1 7 32\n", ":24: element 1 is of type 117"},
        {"a.unv", UNV_TET "-1\n2477\n1 0 0 0 0 0 0 1\nA\n8 5 0 0\n-1\n", ":26: a set names element 5"},
        {"a.unv", UNV_TET "-1\n2477\n1 0 0 0 0 0 0 1\nA\n7 5 0 0\n-1\n", ":26: a set names node 5"},
        {"a.unv", UNV_TET "-1\n2412\n9 41 1 1 7 3\n1 2 3\n-1\n-1\n2477\n1 0 0 0 0 0 0 1\nA\n8 9 0 0\n",
         "have the id 9"},
        {"a.unv", UNV_TET "-1\n2430\n1\n-1\n", "2430 is an obsolete form"},
        {"a.unv", UNV_TET "-1\n2420\n1\n", "truncated"},
        {"a.bdf", "$\nGRID,1,2,0.,0.,0.\n", ":2: a position is in coordinate system 2"},
        {"a.bdf", "GRDSET,,2\n", ":1: a position is in coordinate system 2"},
        {"a.bdf", "GRID,1,,1..5\n", ":1: expected a number, found '1..5'"},
        {"a.bdf", "GRID 1 0 0. 0. 0.\n", ":1: fields must be 8 or 16 columns wide"},
        {"a.bdf", "CTETRA,1,1,1,2,3,4,5\n", ":1: valence does not read a CTETRA with 5 nodes"},
        {"a.bdf", "INCLUDE 'rest.bdf'\n", ":1: valence does not follow 'INCLUDE'"},
        {"a.bdf", "BEGIN BULK\nGRID,1\n", "no ENDDATA"},
        {"a.feb", "<febio_spec><Mesh>\n<Nodes>", ":2: the XML is damaged or truncated"},
        {"a.feb", FEBIO("<Nodes><node id='1'>0,5,0,5,1,0</node></Nodes>"), ":2: expected 3 numbers, found 6"},
        {"a.feb", FEBIO("<Elements type='hex27' name='a'/>"), ":2: valence does not read elements of the type 'hex27'"},
        {"a.feb", FEBIO("<NodeSet name='a'>1:9:0</NodeSet>"), ":2: expected an id or a range"},
        {"a.feb", FEBIO("<Instance part='a'/>"), ":2: valence does not place parts"},
    };
    for (int k = 0; k < COUNT_OF(faults); k++)
        expect_refused(scratch_file(faults[k][0], faults[k][1]), faults[k][2]);
}

TEST(tetgen_regions_and_markers_are_sets)
{
    for (int order = 1; order <= 2; order++) {
        READ(mesh, order == 1 ? "tests/meshes/tetgen-neighbours.node" : "tests/meshes/tetgen-order2.ele");
        EXPECT_NEAR(mesh_survey(&mesh).volume, 6, 1e-13);
        expect_set(&mesh, "region_12", order == 1 ? 8 : 27, 0, 6);
        expect_set(&mesh, "face_7", order == 1 ? 4 : 9, 2, 0);
        expect_plane(&mesh, "face_7", 2, 0);
        expect_plane(&mesh, "face_-2", 2, 3);
    }
    expect_refused(scratch_file("lone.node", "1 3 0 0\n1 0 0 0\n"), "lone.ele");
    scratch_file("lone.ele", "1 4 0\n1 1 1 1 1\n2 1 1 1 1\n");
    expect_refused(scratch_path("lone.node"), "lone.ele:3: the file has more lines");
}

TEST(a_decks_faces_follow_its_own_node_order_even_if_that_is_left_handed)
{
    static const int planes[6][2] = {{2, 1}, {2, 0}, {1, 0}, {0, 1}, {1, 1}, {0, 0}};
    for (int face = 0; face < 6; face++) {
        READ(mesh, scratch_file("a.inp", format_text(CUBE_NODES
                                                     "*ELEMENT,TYPE=C3D8\n1,5,6,7,8,1,2,3,4\n*SURFACE,NAME=S\n1,S%d\n",
                                                     face + 1)));
        expect_set(&mesh, "S", 4, 1, 0);
        expect_plane(&mesh, "S", planes[face][0], planes[face][1]);
    }
}

/* Abaqus/CAE gives a face's nodes and the elements behind it one name. */
TEST(a_node_set_keeps_its_nodes_beside_an_element_set_of_its_name_and_grows_with_the_mesh)
{
    READ(mesh, scratch_file("a.inp", CUBE "*Nset,nset=Top\n5,6,7,8\n*Elset,elset=TOP\n1\n*Nset,nset=Edge\n1,2\n"
                                          "*Nset,nset=Every,elset=E\n*Surface,name=Skin\nE,\n*Nset,nset=Apart\n1,7\n"));
    expect_set(&mesh, "top", 4, 0, 1);
    expect_set(&mesh, "skin", 8, 6, 0);
    OK(mesh_refine(&mesh, 1, &test_error));
    OK(mesh_set_order(&mesh, 2, &test_error));
    expect_set(&mesh, "top", 21, 0, 8);
    expect_plane(&mesh, "top", 2, 1);
    expect_set(&mesh, "edge", 5, 0, 0);
    expect_set(&mesh, "apart", 2, 0, 0);
    expect_set(&mesh, "every", mesh.node_count, 0, 0);
    OK(mesh_set_order(&mesh, 1, &test_error));
    expect_set(&mesh, "top", 9, 0, 8);
}

TEST(instances_are_placed_and_their_sets_named)
{
    const MeshSet *set = NULL;
    READ(mesh,
         scratch_file("a.inp", "*Part,name=P\n" CUBE "*Nset,nset=Base,generate\n1,4\n*End Part\n*Assembly\n"
                               "*Instance,name=A,part=P\n*Nset,nset=Own\n1\n*End Instance\n"
                               "*Instance,name=\"B, moved\",part=p\n5,0,0\n0,0,0,0,0,1,90\n*End Instance\n"
                               "*Nset,nset=Mixed\nA.Base,\"B, moved.2\"\n*Surface,name=Lid\nA.E,S2\n*End Assembly\n"));
    expect_set(&mesh, "A.Base", 4, 0, 0);
    expect_set(&mesh, "own", 1, 0, 0);
    expect_set(&mesh, "lid", 4, 1, 0);
    const int32_t moved = find_set(&mesh, "mixed")->nodes.items[4];
    assert_int_equal(mesh.node_ids[moved], 22);
    EXPECT_NEAR(mesh.coords[moved][0], 0, 1e-14);
    EXPECT_NEAR(mesh.coords[moved][1], 6, 1e-14);
    assert_int_equal(mesh_find_set(&mesh, "Base", &set, &test_error), STATUS_BAD_INPUT);
    EXPECT_TEXT(test_error.message, "could mean");
}

TEST(what_a_deck_holds_beside_its_mesh_is_named_once)
{
    const MeshSet *set = NULL;
    READ(mesh,
         scratch_file("a.inp",
                      "\xef\xbb\xbf" CUBE "*ELEMENT,TYPE=S4,\r\n ELSET=Shell\r\n2,1,2,3,4\r\n*Elset,elset=Gone\n2,9\n"
                      "*Nset,nset=Far,generate\n1,999999999999,2\n*MATERIAL\n*TIE\na,b\n*STEP\n*step\n"));
    EXPECT_TEXT(warnings.message, "not used: the stiffness and mass of S4, *MATERIAL, *TIE, *STEP\n");
    assert_string_equal(strchr(warnings.message, '\n'), "\n");
    expect_set(&mesh, "shell", 4, 1, 0);
    expect_set(&mesh, "far", 4, 0, 0);
    assert_int_equal(mesh_find_set(&mesh, "gone", &set, &test_error), STATUS_BAD_INPUT);
}

TEST(solids_that_a_deck_lists_and_lacks_are_warned_of)
{
    READ(mesh, scratch_file("a.inp", CUBE "*ELSET,ELSET=Body\n1,2\n"));
    EXPECT_TEXT(warnings.message, "may have holes");
}

TEST(keywords_and_parameters_may_be_cut_short)
{
    READ(mesh, scratch_file("a.inp", CUBE_NODES "*Elem,ty=C3D8,els=E\n1,1,2,3,4,5,6,7,8\n*Nset,ns=Top,\ngen\n5,8\n"
                                                "*Surf,n=Base,type=nod\n1\n2\n3\n4\n*Nset,nset=Two,generte\n1,4\n"));
    expect_set(&mesh, "e", 8, 0, 1);
    expect_set(&mesh, "top", 4, 0, 0);
    expect_set(&mesh, "base", 4, 0, 0);
    EXPECT_TEXT(warnings.message, "not used: the parameter generte\n");
}

/* CalculiX 2.20 gives this volume and these members. */
TEST(surplus_nodes_blanks_and_redefined_nodes_are_read_as_calculix_reads_them)
{
    READ(mesh, scratch_file("a.inp", CUBE_NODES "7,1,1,3\n*ELEMENT,TYPE=C3D8\n1,1,2,3,4,5,6,7,8,2,3\n"
                                                "*NSET,NSET=a b\n2\n*NSET,NSET=AB\n3\n*NSET,NSET=T\n A  B\n"));
    EXPECT_NEAR(mesh_survey(&mesh).volume, 1.5, 1e-14);
    expect_set(&mesh, "T", 2, 0, 0);
    expect_set(&mesh, "ab", 2, 0, 0);
    EXPECT_TEXT(warnings.message, "node 7 is defined twice");
    EXPECT_TEXT(warnings.message, ":12: this element lists more nodes");
    READ(quoted, scratch_file("a.inp", CUBE "*NSET,NSET=\"a b\"\n2\n*NSET,NSET=AB\n3,4\n"));
    expect_set(&quoted, "A B", 1, 0, 0);
    expect_set(&quoted, "ab", 2, 0, 0);
}

TEST(acoustic_and_fluid_elements_are_no_solids)
{
    READ(mesh, scratch_file("a.inp", CUBE "*NODE\n9,0,0,2\n*ELEMENT,TYPE=AC3D4,ELSET=E\n2,5,6,\n8,9\n"
                                          "*ELEMENT,TYPE=F3D4\n3,5,6,7,8\n"));
    assert_int_equal(mesh.node_count, 8);
    expect_set(&mesh, "e", 8, 0, 1);
    EXPECT_TEXT(warnings.message, "the stiffness and mass of AC3D4");
}

TEST(a_nodal_surface_is_kept_apart_from_the_node_set_of_its_name)
{
    READ(mesh, scratch_file("a.inp", CUBE "*SURFACE,NAME=A,TYPE=NODE\n5\n6\n7\n8\n*NSET,NSET=A\n1,2,3,4\n"));
    expect_set(&mesh, "a", 4, 1, 0);
    expect_plane(&mesh, "a", 2, 0);
    int32_t nodes[MAX_SIDE_NODES];
    for (int k = mesh_face_nodes(&mesh, find_set(&mesh, "a")->faces.items[0], nodes); k-- > 0;)
        EXPECT_NEAR(mesh.coords[nodes[k]][2], 1, 0);
    EXPECT_TEXT(warnings.message, "both called 'A'");
}

TEST(a_pressure_on_an_inner_face_pushes_into_the_element_that_is_named)
{
    static const struct {
        const char *surface;
        double force;
    } sides[] = {{"1,S2", -1}, {"2,S1", 1}, {"1,S2\n2,S1", 0}};
    const char *config =
        scratch_file("a.cfg", "mesh = { file = \"a.inp\"; refine = 1; };\n"
                              "materials = ( { region = \"all\"; model = \"linear_elastic\"; young = 1e3; "
                              "poisson = 0; } );\nconstraints = ( { on = \"Base\"; fix = \"xyz\"; } );\n"
                              "loads = ( { on = \"Joint\"; pressure = 1; } );\n"
                              "analysis = { type = \"static\"; };\n");
    static const char two[] =
        CUBE "2,5,6,7,8,9,10,11,12\n*NODE\n9,0,0,2\n10,1,0,2\n11,1,1,2\n12,0,1,2\n*NSET,NSET=Base\n1,2,3,4\n";
    for (int k = 0; k < COUNT_OF(sides); k++) {
        scratch_file("a.inp", format_text("%s*SURFACE,NAME=Joint\n%s\n", two, sides[k].surface));
        EXPECT_NEAR(number_at(run_valence(WORDS("check", config, "--json")).json, "total_load.2"), sides[k].force,
                    1e-14);
    }
    scratch_file("a.inp", format_text("%s*ELEMENT,TYPE=CPS4,ELSET=Joint\n3,5,6,7,8\n", two));
    EXPECT_TEXT(run_valence(WORDS("check", config)).errors, "no direction inside the body");
}

/* With a mid-edge node moved inward by d along y and z, the Jacobian is 1 - 8 d x. */
TEST(a_curved_element_is_refused_only_if_it_is_inside_out_where_it_is_integrated)
{
    static const char element[] =
        "*NODE\n1,0,0,0\n2,1,0,0\n3,0,1,0\n4,0,0,1\n5,.5,%g,%g\n6,.5,.5,0\n7,0,.5,0\n8,0,0,.5\n"
        "9,.5,0,.5\n10,0,.5,.5\n*ELEMENT,TYPE=C3D10\n1,1,2,3,4,5,6,7,8,9,10\n";
    READ(sound, scratch_file("a.inp", format_text(element, 0.1, 0.1)));
    assert_string_equal(warnings.message, "");
    READ(folded, scratch_file("a.inp", format_text(element, 0.2, 0.2)));
    EXPECT_TEXT(warnings.message, ":13: element 1 at (0.25, 0.25, 0.25) is curved so far");
    expect_refused(scratch_file("a.inp", format_text(element, 0.3, 0.3)), "tangled");
}

#define GMSH_TET                                                                                                \
    "$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n$EndNodes\n$Elements\n2\n1 4 2 1 1 1 2 3 4\n2 2 2 7 1 1 2 " \
    "3\n$EndElements\n"

TEST(gmsh_files_of_other_programs_are_read)
{
    READ(elmer, scratch_file("a.msh", "$MeshFormat\n2.0 0 8\n$EndMeshFormat\n" GMSH_TET
                                      "$PhysicalNames\n2\n  1\"core\"\n  7\"seat\"\n$EndPhysicalNames\n"));
    expect_set(&elmer, "core", 4, 0, 1);
    expect_set(&elmer, "seat", 3, 1, 0);
    READ(late, scratch_file("a.msh",
                            "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n" GMSH_TET
                            "$ElementData\n\1\2$EndElementData\n$PhysicalNames\n1\n2 7 \"seat\"\n$EndPhysicalNames\n"));
    expect_set(&late, "volume_1", 4, 0, 1);
    expect_set(&late, "seat", 3, 1, 0);
}

/* Gmsh 4.8 wrote these, of a box with the volume 2. */
TEST(parametric_and_partitioned_files_are_whole_and_a_piece_is_not)
{
    static const char *const whole[] = {"parametric-22-text", "parametric-22-binary", "partitioned-41"};
    for (int k = 0; k < COUNT_OF(whole); k++) {
        READ(mesh, format_text("tests/meshes/%s.msh", whole[k]));
        EXPECT_NEAR(mesh_survey(&mesh).volume, 2, 1e-13);
        assert_string_equal(warnings.message, "");
    }
    expect_refused("tests/meshes/piece-41.msh", "partition 2 of 3");
    READ(piece, "tests/meshes/piece-22.msh");
    EXPECT_TEXT(warnings.message, "may be only one piece");
}

TEST(ghost_cells_are_left_out)
{
    READ(mesh,
         scratch_file("a.vtk", "# vtk DataFile Version 3.0\nt\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 5 float\n"
                               "0 0 0 1 0 0 0 1 0 0 0 1 1 1 1\nCELLS 2 10\n4 0 1 2 3\n4 1 2 3 4\nCELL_TYPES 2\n10 10\n"
                               "CELL_DATA 2\nSCALARS vtkGhostType unsigned_char\n16 1\n"));
    EXPECT_NEAR(mesh_survey(&mesh).volume, 1.0 / 6, 1e-15);
    assert_int_equal(mesh.sets.count, 0);
    EXPECT_TEXT(warnings.message, "may be only one piece");
}

TEST(faults_are_refused_with_their_place)
{
    static const char *const faults[][2] = {
        {"", "empty"},
        {"solid part\n", "none of the formats"},
        {CUBE "*NGEN\n1,8\n", ":12: *NGEN is not supported"},
        {CUBE "*SYSTEM\n1,0,0\n", ":12: *SYSTEM"},
        {CUBE "*NODE,SYSTEM=C\n", ":12: cylindrical"},
        {CUBE "*NODE,SYS=C\n", ":12: cylindrical"},
        {CUBE "*NSET,NSET=A,IN\n", ":12: 'IN' could stand for several"},
        {"*NODE\r1,0,0,0\r", "carriage return"},
        {"$NOD\n2\n1 0 0 0\n1 0 0 1\n$ENDNOD\n$ELM\n1\n1 4 1 1 4 1 1 1 1\n", "node 1 is defined twice"},
        {CUBE "1,5,6,7,8,1,2,3,4\n", ":12: element 1 is defined twice"},
        {CUBE "2,1,2,3\n", ":12: element 2 ends after 3"},
        {CUBE "*NODE\n9,1.0.0\n", ":13: expected a number"},
        {CUBE "*NODE\n9,nan\n", "not finite"},
        {CUBE "*ELEMENT,TYPE=C3D4\n2,1,2,3\n3,1,2,4,5\n", ":13: element 2 does not have the 4"},
        {CUBE "*ELEMENT,TYPE=C3D4\n2,1,2,3,4\n", ":13: element 2 at (0.5, 0.5, 0) is flat"},
        {CUBE "*ELEMENT,TYPE=COH3D8\n", ":12: element type 'COH3D8'"},
        {CUBE "*ELSET,ELSET=A\nB\n", ":13: there is no element set 'B'"},
        {CUBE "*SURFACE,NAME=A\n1,S7\n", ":13: element 1 has no such face"},
        {"*PART,NAME=P\n" CUBE, "truncated"},
        {CUBE "*INCLUDE,INPUT=bad\n", ":12: the includes form a cycle"},
        {CUBE "*INCLUDE,INPUT=absent\n", ":12: cannot read"},
        {CUBE "*INCLUDE,INPUT=.\n", "not a regular file"},
        {"$NOD\n999999999999\n1 0 0 0\n", ":2: the file is too short"},
        {"$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 1 1 1\n3 1 0 999999999\n", ":6: the file is too short"},
        {VTK_POINTS "CELLS 1 9999999999\n", ":7: the file is too short"},
        {VTK_POINTS "CELLS 1 5\n4 0 1 2 4\nCELL_TYPES 1\n10\n", "cell 0: it names point 4"},
        {VTK_POINTS "CELLS 1 5\n4 0 1 2 3\nCELL_TYPES 1\n42\n", "cell type 42"},
        {VTK_POINTS "CELLS 1 5\n4 0 1 2 3\n", "truncated"},
        {"<VTKFile type=\"PolyData\"/>", "PolyData"},
        {"<VTKFile type=\"UnstructuredGrid\">\n<a>", ":2: the XML"},
    };
    for (int k = 0; k < COUNT_OF(faults); k++)
        expect_refused(scratch_file("bad", faults[k][0]), faults[k][1]);
}

TEST(nested_includes_are_found_and_cannot_multiply_without_end)
{
    assert_int_equal(mkdir(scratch_path("sub"), 0777), 0);
    scratch_file("sub/first.inp", "*INCLUDE,INPUT=second.inp\n");
    scratch_file("sub/second.inp", CUBE);
    READ(mesh, scratch_file("a.inp", "*INCLUDE,INPUT=sub\\first.inp\n"));
    assert_int_equal(mesh.element_count, 1);
    for (int k = 0; k <= 25; k++)
        scratch_file(format_text("%d", k),
                     k == 25 ? "" : format_text("*INCLUDE,INPUT=%d\n*INCLUDE,INPUT=%d\n", k + 1, k + 1));
    expect_refused(scratch_path("0"), "10000 includes");
}

static const char *compressed_points(int64_t point_count, uint64_t stated, uLong actual)
{
    uint64_t header[4] = {1, stated, 0, compressBound(actual)};
    Bytef *packed = lasting((int64_t)header[3], 1);
    assert_int_equal(compress(packed, &header[3], lasting((int64_t)actual, 1), actual), Z_OK);
    FILE *stream = fopen(scratch_path("bomb.vtu"), "wb");
    EXPECT(stream, "cannot write");
    fprintf(
        stream,
        "<VTKFile type='UnstructuredGrid' header_type='UInt64' compressor='vtkZLibDataCompressor'><UnstructuredGrid>"
        "<Piece NumberOfPoints='%lld' NumberOfCells='1'><Points><DataArray type='Float32' NumberOfComponents='3' "
        "format='appended' offset='0'/></Points><Cells><DataArray type='Int32' Name='types'/><DataArray type='Int32' "
        "Name='offsets'/><DataArray type='Int32' Name='connectivity'/></Cells></Piece></UnstructuredGrid>"
        "<AppendedData encoding='raw'>_",
        (long long)point_count);
    fwrite(header, sizeof header, 1, stream);
    fwrite(packed, header[3], 1, stream);
    assert_int_equal(fclose(stream), 0);
    return scratch_path("bomb.vtu");
}

TEST(a_compressed_block_must_be_of_its_stated_size)
{
    expect_refused(compressed_points(4, 48, 1 << 20), "inflates past its stated size of 48");
    expect_refused(compressed_points(4, 48, 40), "damaged");
    expect_refused(compressed_points(4, 1ULL << 40, 48), "where its count calls for 48");
    expect_refused(compressed_points(1LL << 36, 12ULL << 36, 48), "ends before its stated size");
}

TEST(info_counts_as_the_file_does_and_shows_quality_and_parts)
{
    const char *path =
        scratch_file("a.inp", CUBE "*NODE\n11,1.0000001,0,0\n12,3,0,0\n13,1,1,0\n15,1,0,1\n16,3,0,1\n17,1,1,1\n"
                                   "*ELEMENT,TYPE=C3D8\n7,11,12,13,13,15,16,17,17\n");
    const Outcome outcome = run_valence(WORDS("info", path, "--json"));
    EXPECT_NEAR(number_at(outcome.json, "elements.hex8"), 2, 0);
    EXPECT_NEAR(number_at(outcome.json, "collapsed_hexahedra"), 1, 0);
    EXPECT_NEAR(number_at(outcome.json, "parts.count"), 2, 0);
    EXPECT_NEAR(number_at(outcome.json, "parts.coincident_nodes"), 4, 0);
    EXPECT_NEAR(number_at(outcome.json, "quality.histograms.hex8.9"), 1, 0);
    EXPECT_NEAR(number_at(outcome.json, "quality.worst_elements.0.element"), 7, 0);
    EXPECT_NEAR(number_at(outcome.json, "quality.worst"), sqrt(0.2 / 0.75), 1e-6);
    EXPECT_TEXT(outcome.errors, "4 nodes lie on a node of another part");
    EXPECT_TEXT(run_valence(WORDS("info", path)).output, "in element 7 at");
}

TEST(a_gmsh_file_cut_short_anywhere_is_refused)
{
    static const char *const formats[] = {"1-text", "22-text", "22-binary", "41-text", "41-binary"};
    for (int k = 0; k < COUNT_OF(formats); k++) {
        const FileContents whole = read_bytes(format_text("tests/meshes/block-%s.msh", formats[k]));
        for (size_t size = 0; size + 1 < whole.size; size++) {
            assert_int_equal(feed("gmsh", scratch_path(""), whole.bytes, size, &test_error), STATUS_BAD_INPUT);
            EXPECT_TEXT(test_error.message, "input");
        }
    }
}

static Status read_facets(const char *path, Pool *pool, Facets *facets)
{
    warnings = (Error){0};
    return facets_read(path, &(Log){.warn = keep_warning, .context = &warnings}, pool, facets, &test_error);
}

TEST(facets_from_any_file_are_joined_and_face_outwards)
{
    const char *const paths[] = {"tests/meshes/tool-text.stl", "tests/meshes/tool-binary.stl",
                                 scratch_file("tool.vtk", VTK_POINTS "CELLS 1 5\n4 0 1 2 3\nCELL_TYPES 1\n10\n")};
    for (int k = 0; k < COUNT_OF(paths); k++) {
        SCRATCH(pool);
        Facets facets;
        double volume = 0;
        OK(read_facets(paths[k], &pool, &facets));
        assert_int_equal(facets.point_count, 4);
        assert_int_equal(facets.faces.count, 4);
        FOR_EACH (const Facet, facet, facets.faces) {
            double cross[3];
            vector_cross(facets.points[facet->nodes[0]], facets.points[facet->nodes[1]], cross);
            volume += vector_dot(cross, facets.points[facet->nodes[2]]) / 6;
        }
        EXPECT_NEAR(volume, 1.0 / 6, 1e-15);
        assert_int_equal(strstr(warnings.message, "face inwards") != NULL, k == 1);
    }
}

#define FACET(a, b, c) \
    "facet normal 0 0 -1.#IND\nouter loop\nvertex " a "\nvertex " b "\nvertex " c "\nendloop\nendfacet\n"

TEST(an_open_stl_surface_keeps_its_side_and_may_come_in_several_solids)
{
    SCRATCH(pool);
    Facets facets;
    const char *text =
        "solid a\n" FACET("0 0 0", "1 0 0", "0 1 0") "endsolid a\n"
                                                     "SOLID\n" FACET("1 -0 0", "1 1 1", "0 1 0") "ENDSOLID";
    OK(read_facets(scratch_file("open.STL", text), &pool, &facets));
    assert_int_equal(facets.point_count, 4);
    assert_memory_equal(facets.faces.items[1].nodes, ((int32_t[]){1, 3, 2}), sizeof(int32_t[3]));
}

TEST(faulty_stl_files_are_refused_by_place_and_cause)
{
    static const char *const faults[][2] = {
        {"", "the file is empty"},
        {"solid\nendsolid\n", "no triangles"},
        {"solid\n" FACET("0 0 0", "1 0 0", "2 0 0") "endsolid\n", "no triangles with an area"},
        {"solid\n" FACET("0 0 0", "1 0 0", "0 1 0"), "truncated"},
        {"solid\n" FACET("0 0 0", "1 0 0", "0 nan 0") "endsolid\n", "faulty.stl:6: triangle 1 has the coordinate nan"},
        {"solid\n" FACET("0 0 0", "1,5 0 0", "0 1 0") "endsolid\n", "faulty.stl:5: expected a number"},
        {"solid\n" FACET("0 0 0", "1 0 0", "0 1 0") FACET("1 0 0", "0 1 0", "1 1 0") "endsolid\n", "opposite ways"},
    };
    SCRATCH(pool);
    Facets facets;
    for (int k = 0; k < COUNT_OF(faults); k++) {
        assert_int_equal(read_facets(scratch_file("faulty.stl", faults[k][0]), &pool, &facets), STATUS_BAD_INPUT);
        EXPECT_TEXT(test_error.message, "faulty.stl");
        EXPECT_TEXT(test_error.message, faults[k][1]);
    }
    FileContents cut = read_bytes("tests/meshes/tool-binary.stl");
    cut.size--;
    write_bytes(scratch_path("cut.stl"), cut);
    assert_int_equal(read_facets(scratch_path("cut.stl"), &pool, &facets), STATUS_BAD_INPUT);
    EXPECT_TEXT(test_error.message, "counts 5 triangles, but holds 4; is it truncated?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(awkward_files_are_read_whole),
        cmocka_unit_test(every_export_of_gmsh_gives_the_same_mesh),
        cmocka_unit_test(every_encoding_of_vtk_gives_the_same_mesh),
        cmocka_unit_test(quadratic_elements_of_medit_unv_and_nastran_have_their_nodes_in_order),
        cmocka_unit_test(medit_comments_and_blocks_for_meshers_are_passed_over),
        cmocka_unit_test(a_unv_node_group_keeps_its_nodes_beside_an_element_group_of_its_name),
        cmocka_unit_test(nastran_cards_are_read_in_any_order_and_form),
        cmocka_unit_test(old_and_new_febio_files_give_the_same_mesh),
        cmocka_unit_test(faults_of_medit_unv_nastran_and_febio_files_are_refused_with_their_place),
        cmocka_unit_test(tetgen_regions_and_markers_are_sets),
        cmocka_unit_test(a_decks_faces_follow_its_own_node_order_even_if_that_is_left_handed),
        cmocka_unit_test(a_node_set_keeps_its_nodes_beside_an_element_set_of_its_name_and_grows_with_the_mesh),
        cmocka_unit_test(instances_are_placed_and_their_sets_named),
        cmocka_unit_test(what_a_deck_holds_beside_its_mesh_is_named_once),
        cmocka_unit_test(solids_that_a_deck_lists_and_lacks_are_warned_of),
        cmocka_unit_test(keywords_and_parameters_may_be_cut_short),
        cmocka_unit_test(surplus_nodes_blanks_and_redefined_nodes_are_read_as_calculix_reads_them),
        cmocka_unit_test(acoustic_and_fluid_elements_are_no_solids),
        cmocka_unit_test(a_nodal_surface_is_kept_apart_from_the_node_set_of_its_name),
        cmocka_unit_test(a_pressure_on_an_inner_face_pushes_into_the_element_that_is_named),
        cmocka_unit_test(a_curved_element_is_refused_only_if_it_is_inside_out_where_it_is_integrated),
        cmocka_unit_test(gmsh_files_of_other_programs_are_read),
        cmocka_unit_test(parametric_and_partitioned_files_are_whole_and_a_piece_is_not),
        cmocka_unit_test(ghost_cells_are_left_out),
        cmocka_unit_test(faults_are_refused_with_their_place),
        cmocka_unit_test(nested_includes_are_found_and_cannot_multiply_without_end),
        cmocka_unit_test(a_compressed_block_must_be_of_its_stated_size),
        cmocka_unit_test(info_counts_as_the_file_does_and_shows_quality_and_parts),
        cmocka_unit_test(a_gmsh_file_cut_short_anywhere_is_refused),
        cmocka_unit_test(facets_from_any_file_are_joined_and_face_outwards),
        cmocka_unit_test(an_open_stl_surface_keeps_its_side_and_may_come_in_several_solids),
        cmocka_unit_test(faulty_stl_files_are_refused_by_place_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
