/* Every reader, given files that are cut short or have bytes changed. */
#include "base/hash.h"
#include "tests/fuzz/feed.h"
#include "tests/support/support.h"

#include <glob.h>

/* Cuts the input short, or changes a few of its bytes, the same way on every run. */
static void feed_damaged(const char *target, FileContents whole)
{
    static const char likely[] = "0123456789-.e ,\n\"*$<>=()[{;";
    char *bytes = lasting((int64_t)whole.size, 1);
    for (uint64_t trial = 0; trial < 120; trial++) {
        uint64_t random = hash_mix(trial + whole.size);
        memcpy(bytes, whole.bytes, whole.size);
        for (uint64_t k = 0; k < trial % 4; k++, random = hash_mix(random))
            bytes[random % whole.size] =
                (char)(random >> 63 ? (char)(random >> 40) : likely[(random >> 40) % sizeof likely]);
        test_error = (Error){0};
        const Status status =
            feed(target, scratch_path(""), bytes, trial % 4 ? whole.size : random % whole.size, &test_error);
        EXPECT(status == STATUS_OK || (status == STATUS_BAD_INPUT &&
                                       (strstr(test_error.message, "input") || strstr(test_error.message, "--set"))),
               "%s, trial %d: %s", target, (int)trial, test_error.message);
    }
}

TEST(damaged_input_is_read_soundly_or_refused_by_name)
{
    static const char *const seeds[][2] = {{"gmsh", "tests/meshes/*.msh"},    {"abaqus", "tests/meshes/*.inp"},
                                           {"vtk", "tests/meshes/*.vtk"},     {"vtu", "tests/meshes/*.vtu"},
                                           {"medit", "tests/meshes/*.mesh"},  {"unv", "tests/meshes/*.unv"},
                                           {"nastran", "tests/meshes/*.bdf"}, {"febio", "tests/meshes/*.feb"},
                                           {"stl", "tests/meshes/*.stl"},     {"config", "tests/cases/[emn]*.cfg"}};
    for (int k = 0; k < COUNT_OF(seeds); k++) {
        glob_t found;
        assert_int_equal(glob(seeds[k][1], 0, NULL, &found), 0);
        for (size_t f = 0; f < found.gl_pathc; f++)
            feed_damaged(seeds[k][0], read_bytes(found.gl_pathv[f]));
        globfree(&found);
    }
    const char *joined =
        format_text("%s\f%s\f%s", read_text("tests/meshes/tetgen-order2.node"),
                    read_text("tests/meshes/tetgen-order2.ele"), read_text("tests/meshes/tetgen-order2.face"));
    feed_damaged("tetgen", (FileContents){(char *)joined, strlen(joined)});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damaged_input_is_read_soundly_or_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
