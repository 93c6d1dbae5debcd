/* CalculiX's decks: their answers against its own, its files, and what is refused. */
#include "input/deck/keywords.h"
#include "output/ccx/columns.h"
#include "tests/support/folders.h"
#include "tests/support/runs.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#define CUBE_MESH                                                                               \
    "*NODE, NSET=ALL\n1,0,0,0\n2,1,0,0\n3,1,1,0\n4,0,1,0\n5,0,0,1\n6,1,0,1\n7,1,1,1\n8,0,1,1\n" \
    "*ELEMENT, TYPE=C3D8, ELSET=E\n1,1,2,3,4,5,6,7,8\n*NSET, NSET=BASE\n1,2,3,4\n*NSET, NSET=LID\n5,6,7,8\n"
#define MATERIAL "*MATERIAL, NAME=M\n*ELASTIC\n1000, 0\n*DENSITY\n1\n*SOLID SECTION, ELSET=E, MATERIAL=M\n"
/* 23 lines. */
#define CUBE CUBE_MESH MATERIAL "*BOUNDARY\nBASE, 1, 3\n"
#define PULL(output) "*STEP\n*STATIC\n*DLOAD\n1, P2, -10\n" output "*END STEP\n"

static Outcome run_job(const char *text)
{
    scratch_file("job.inp", text);
    return run_valence(WORDS("ccx", "-i", scratch_path("job"), "--backend", test_backend->name));
}

static const char *job_file(const char *extension)
{
    return read_text(scratch_path(format_text("job.%s", extension)));
}

static const char *solve_job(const char *text, const char *extension)
{
    const Outcome outcome = run_job(text);
    EXPECT(outcome.status == 0 && !*outcome.errors, "exit status %d with: %s", outcome.status, outcome.errors);
    EXPECT_TEXT(outcome.output, "Job finished");
    return job_file(extension);
}

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return end + strspn(end, "\n");
}

static bool is_row(const char *line)
{
    return *line && strchr("-0123456789", line[strspn(line, " ")]);
}

/* The numbers of the rows from here on, but for those of nodes, elements and modes, which go into a checksum. */
typedef struct {
    double values[2048], largest, ids;
    int count;
    const char *end;
} Table;

static void read_table(const char *line, Table *table)
{
    *table = (Table){0};
    while (*line && !is_row(line))
        line = next_line(line);
    for (; is_row(line); line = next_line(line))
        for (char *at = (char *)line, *end = NULL; *at != '\n' && table->count < COUNT_OF(table->values); at = end) {
            const double value = strtod(at, &end);
            if (end == at)
                break;
            if (!memchr(at, '.', (size_t)(end - at))) {
                table->ids = 3 * fmod(table->ids, 1e9) + value;
                continue;
            }
            table->values[table->count++] = value;
            table->largest = fmax(table->largest, fabs(value));
        }
    table->end = line;
}

/* Each of CalculiX's tables must stand in ours under the same title. Its Newton's method stops far sooner than ours. */
static void expect_same_tables(const char *name, const char *expected, const char *found, double tolerance)
{
    static Table tables[2];
    EXPECT(*expected, "%s has no answers", name);
    for (const char *title = expected; *title; title = tables[0].end) {
        const char *words = format_text("%.*s", (int)strcspn(title, "\n"), title);
        found = strstr(found, words);
        EXPECT(found, "%s lacks '%s'", name, words);
        read_table(title, &tables[0]);
        read_table(found, &tables[1]);
        EXPECT(tables[0].count == tables[1].count && tables[0].ids == tables[1].ids, "%s has other rows in '%s'", name,
               words);
        for (int k = 0; k < tables[0].count; k++)
            EXPECT(fabs(tables[1].values[k] - tables[0].values[k]) <= tolerance * tables[0].largest + 1e-9,
                   "%s has %g for %g in '%s'", name, tables[1].values[k], tables[0].values[k], words);
        found = tables[1].end;
    }
}

TEST(decks_give_the_answers_of_calculix)
{
    glob_t found;
    char *meshes = realpath("tests/decks/meshes", NULL);
    assert_int_equal(symlink(meshes, scratch_path("meshes")), 0);
    free(meshes);
    assert_int_equal(glob("tests/decks/*.inp", 0, NULL, &found), 0);
    for (size_t f = 0; f < found.gl_pathc; f++) {
        const char *path = found.gl_pathv[f];
        const char *deck = read_text(path);
        const bool iterates = strstr(deck, "NLGEOM") || strstr(deck, "*DYNAMIC") || strstr(deck, "*PLASTIC") ||
                              strstr(deck, "*CONTACT PAIR");
        const bool is_bolted = strstr(deck, "*CONTACT PAIR") && strstr(deck, "*PRE-TENSION SECTION");
        const double tolerance = is_bolted ? 1e-2 : iterates ? 3e-3 : strstr(deck, "*BUCKLE") ? 1e-3 : 1e-4;
        expect_same_tables(path, read_text(format_text("%.*sdat", (int)strlen(path) - 3, path)), solve_job(deck, "dat"),
                           tolerance);
    }
    globfree(&found);
}

TEST(the_frd_file_has_the_columns_that_front_ends_read)
{
    const char *frd = solve_job("*HEADING\nHash: a1, Unit system: MM_TON_S_C\n" CUBE PULL("*NODE FILE\nRF, U\n"
                                                                                          "*EL FILE\nS, E\n"),
                                "frd");
    static const char *const parts[] = {
        "    1C\n    1UHash: a1, Unit system: MM_TON_S_C                                 \n",
        "\n    2C                             8                                     1\n -1         1 0.00000E+00",
        "\n -1         1    1    0    1\n -2         1         2         3",
        ("\n    1PSTEP                         1           1           1          \n"
         "  100CL  101 1.000000000           8                     0    1           1\n -4  DISP        4    1\n"),
        " 1.00000E-02\n -3\n",
        " -4  STRESS      6    1\n -5  SXX         1    4    1    1\n",
        " -5  SZX         1    4    3    1\n",
        " -4  TOSTRAIN",
        " -4  FORC        4    1\n -5  F1          1    2    1    0\n",
        "-2.50000E+00\n",
        " 2.50000E+00\n -3\n 9999\n",
    };
    for (int k = 0; k < COUNT_OF(parts); k++) {
        EXPECT_TEXT(frd, parts[k]);
        frd = strstr(frd, parts[k]);
    }
    const char *stress = strstr(strstr(job_file("frd"), "STRESS"), " -1         7");
    assert_memory_equal(stress + 13 + 2 * 12, " 1.00000E+01", 12);
    EXPECT_TEXT(job_file("sta"), "\n     1          1     1     1  0.100000E+01  0.100000E+01  0.100000E+01\n");
}

TEST(quadratic_bricks_and_modes_are_filed_as_calculix_files_them)
{
    const char *frd = solve_job(format_text("%s*MATERIAL, NAME=M\n*ELASTIC\n1000, 0\n*DENSITY\n1E-3\n*SOLID SECTION, "
                                            "ELSET=EALL, MATERIAL=M\n*BOUNDARY\nROOT, 1, 3\n*STEP\n*FREQUENCY\n3, 4\n"
                                            "*NODE FILE\nU\n*END STEP\n",
                                            read_text("tests/decks/meshes/c3d20.inp")),
                                "frd");
    long written[21];
    long filed[20];
    const char *at = strstr(read_text("tests/decks/meshes/c3d20.inp"), "ELSET=EALL\n") + strlen("ELSET=EALL\n");
    for (int a = 0; a < 21; a++, at++)
        written[a] = strtol(at, (char **)&at, 10);
    at = strstr(frd, " -2");
    for (int a = 0; a < 20; a++)
        filed[a] = strtol(at + (a % 10 ? 0 : a ? 4 : 3), (char **)&at, 10);
    for (int a = 0; a < 20; a++)
        assert_int_equal(filed[a], written[1 + (a < 12 ? a : a < 16 ? a + 4 : a - 4)]);
    /* The first mode lies below the range, and the others keep their numbers. */
    assert_null(strstr(frd, "1PMODE                         1"));
    EXPECT_TEXT(frd, "1PMODE                         2");
    EXPECT_TEXT(frd, "    2    1MODAL      1\n");
}

TEST(numbers_fill_their_columns_as_printf_would)
{
    for (int k = 0; k < 20000; k++) {
        const double value = (k % 2 ? -1 : 1) * pow(10, (k - 10000) * 0.00931) * (k % 7 ? 1 : 0);
        const double edge = 9.999996 * pow(10, k % 180 - 90);
        char text[2][16] = {{0}};
        put_real(text[0], 5, value);
        put_real(text[1], 5, edge);
        assert_string_equal(text[0], format_text("%12.5E", value + 0));
        assert_string_equal(text[1], format_text("%12.5E", edge));
    }
    assert_string_equal(fraction_text(7, 0).text, " 0.0000000E+00");
    assert_string_equal(fraction_text(7, -0.99999999).text, "-0.1000000E+01");
}

TEST(front_ends_may_call_it_as_they_call_ccx)
{
    const char *named = format_text("%s-ccx", getenv("VALENCE") ? getenv("VALENCE") : "build/valence");
    assert_int_equal(access(named, X_OK), 0);
    EXPECT_TEXT(run_valence(WORDS("ccx")).output, "CalculiX");
    EXPECT_TEXT(run_valence(WORDS("ccx", "-v")).output, "Version 2.20");
    scratch_file("job.inp", CUBE PULL("*NODE FILE\nU\n*EL FILE\nZZS\n"));
    const char *const *calls[] = {WORDS("ccx", scratch_path("job")), WORDS("ccx", "-i ", scratch_path("job")),
                                  WORDS("ccx", scratch_path("job.inp"))};
    for (int k = 0; k < COUNT_OF(calls); k++) {
        const Outcome outcome = run_valence(calls[k]);
        EXPECT(outcome.status == 0 && !*outcome.errors, "exit status %d with: %s", outcome.status, outcome.errors);
        EXPECT_TEXT(outcome.output, " *WARNING: ");
        EXPECT_TEXT(outcome.output, "ZZS of *EL FILE (line 31)");
    }
}

static void expect_refusal(const char *text, const char *cause)
{
    const Outcome outcome = run_job(text);
    EXPECT(outcome.status == STATUS_BAD_INPUT, "exit status %d where '%s' was due", outcome.status, cause);
    EXPECT_TEXT(outcome.errors, cause);
    EXPECT_TEXT(outcome.output, " *ERROR");
    assert_string_equal(job_file("frd"), ""); /* no earlier result may pass for this deck's */
}

TEST(all_that_is_not_supported_is_refused_in_one_message)
{
    solve_job(CUBE PULL("*NODE FILE\nU\n"), "frd");
    scratch_file("more.inp", "*ELEMENT, TYPE=S4, ELSET=SKIN\n2,5,6,7,8\n");
    expect_refusal(CUBE "*SHELL SECTION, ELSET=SKIN, MATERIAL=M\n1\n*INCLUDE, INPUT=more.inp\n*CREEP\n"
                        "*STEP\n*STATIC, TIME RESET\n*BOUNDARY\n1, 11, 11, 20\n*DLOAD\n1, P2NU, 1\n*CLOAD, OP=ADD\n"
                        "*CREEP\n*END STEP\n",
                   "not supported: *SHELL SECTION (line 24), *CREEP (lines 27, 35), TIME RESET of *STATIC (line 29), "
                   "*BOUNDARY on the temperature, 11 (line 31), the load 'P2NU' of *DLOAD (line 33), "
                   "OP=ADD of *CLOAD (line 34), the element type S4 (more.inp:2)");
    expect_refusal("*PART, NAME=P\n" CUBE "*END PART\n" PULL(""), "*PART (line 1)");
    expect_refusal(CUBE "*STEP, PERTURBATION\n*STATIC\n*END STEP\n", "PERTURBATION with *STATIC (line 24)");
}

TEST(mistakes_name_their_line_and_cause)
{
    static const char *const mistakes[][2] = {
        {CUBE, "no *STEP"},
        {CUBE "*STEP\n*STATIC\n", "job.inp:24: this step has no *END STEP"},
        {CUBE "*STEP\n*END STEP\n", "job.inp:24: this step needs *STATIC"},
        {CUBE "*CLOAD\n5, 1, 1\n" PULL(""), "job.inp:24: *CLOAD belongs between"},
        {CUBE PULL("*FREQUENCY\n1\n"), "job.inp:28: a step takes one procedure"},
        {CUBE PULL("*CLOAD\nLDI, 1, 1\n"), "job.inp:29: there is no node or node set 'LDI'"},
        {CUBE PULL("*CLOAD\nLID, 1, 1O\n"), "job.inp:29: expected a number, found '1O'"},
        {CUBE PULL("*CLOAD\nLID, 1, nan\n"), "job.inp:29: expected a number"},
        {CUBE PULL("*CLOAD\nLID, 4, 1\n"), "job.inp:29: the nodes of solids take no moment"},
        {CUBE PULL("*CLOAD, AMPLITUDE=A\nLID, 1, 1\n"), "job.inp:28: there is no amplitude 'A'"},
        {CUBE PULL("*DLOAD\nE, GRAV, 1\n"), "job.inp:29: GRAV has no direction"},
        {CUBE PULL("*DSLOAD\nE, P, 1\n"), "job.inp:29: there is no surface 'E'"},
        {CUBE "*AMPLITUDE, NAME=A\n0, 0, 1\n" PULL(""), "job.inp:24: *AMPLITUDE takes pairs"},
        {CUBE "*ELEMENT, TYPE=C3D8, ELSET=E\n2,1,2,3,4,5,6,7,8\n" PULL(""), "on the same nodes"},
    };
    for (int k = 0; k < COUNT_OF(mistakes); k++)
        expect_refusal(mistakes[k][0], mistakes[k][1]);
}

TEST(freecad_is_told_which_element_is_at_fault)
{
    EXPECT_TEXT(run_job(CUBE_MESH PULL("")).output,
                " *ERROR in calinput: no material was assigned\n        to element 1\n");
    EXPECT_TEXT(run_job("*NODE\n1,0,0,0\n2,1,0,0\n3,0,1,0\n4,1,1,0\n*ELEMENT, TYPE=C3D4, ELSET=E\n7,1,2,3,4\n" MATERIAL
                        "*STEP\n*STATIC\n*END STEP\n")
                    .output,
                "*ERROR in e_c3d: nonpositive jacobian\n        determinant in element 7\n");
}

TEST(a_deck_as_people_type_it_gives_the_same_result)
{
    const char *clean = solve_job(CUBE PULL("*NODE PRINT, NSET=LID\nU\n"), "dat");
    EXPECT_TEXT(clean, "1.000000E-02");
    /* The element is left-handed too, so its second face is another. */
    assert_string_equal(
        solve_job(
            "\xEF\xBB\xBF** by hand\r\n*node\r\n1,0,0,0\r\n2,1.,0,0\r\n3,1,1,0\r\n4,0,1,0\r\n5,0,0,1\r\n6,1,0,1\r\n"
            "7,1,1,1\r\n8,,1,1\r\n*element,type=c3d8,elset=e\r\n1,5,6,7,8,1,2,3,4\r\n*nset,nset=Lid,generate\r\n"
            "5,8\r\n*solid section,material=m 1,elset=E\r\n,\r\n*material,name=M1\r\n*elastic\r\n1.D3,\r\n"
            "*boundary\r\n1,1,6\r\n2,1,3,\r\n3,1,3,0.\r\n4,1\r\n4,2\r\n4,3,,\r\n*step,\r\n*static\r\n\r\n"
            "*dload\r\n\te , p1 , -10.\r\n*nodeprint,nset=lid\r\nu,\r\n*endstep",
            "dat"),
        clean);
}

TEST(a_run_that_fails_leaves_its_last_sound_state)
{
    const Outcome outcome = run_job(CUBE "*STEP, NLGEOM\n*STATIC\n0.1, 1\n*BOUNDARY\nLID, 3, 3, -2\n*NODE FILE\nU\n"
                                         "*END STEP\n");
    assert_int_equal(outcome.status, STATUS_FAILED);
    EXPECT_TEXT(outcome.output, " *ERROR: no balance is found beyond time 0.");
    EXPECT_TEXT(job_file("frd"), "  100CL  102 2.00000E-01");
    EXPECT_TEXT(job_file("frd"), " -3\n 9999\n");
}

TEST(automatic_increments_grow_while_they_come_easily)
{
    const char *status =
        solve_job(CUBE "*STEP, NLGEOM\n*STATIC\n0.1, 1, 1E-5, 0.25\n*DLOAD\n1, P2, -10\n*END STEP\n", "sta");
    static const double times[] = {0.1, 0.2, 0.35, 0.575, 0.825, 1};
    status = next_line(next_line(status));
    for (int k = 0; k < COUNT_OF(times); k++, status = next_line(status))
        EXPECT_NEAR(strtod(status + 30, NULL), times[k], 1e-6);
    assert_string_equal(status, "");
}

TEST(only_direct_dynamics_pass_over_a_pulse_and_they_say_so)
{
    static const char form[] = CUBE "*AMPLITUDE, NAME=A\n0, 0, 0.001, 1, 0.002, 0\n*STEP\n*DYNAMIC%s\n0.01, 0.025\n"
                                    "*CLOAD, AMPLITUDE=A\nLID, 3, 1\n*END STEP\n";
    EXPECT_TEXT(run_job(format_text(form, ", DIRECT")).output, "pass over the peak of the curve 'A' at time 0.001");
    EXPECT_TEXT(job_file("sta"), "     3     1     1  0.250000E-01  0.250000E-01  0.500000E-02\n");
    assert_null(strstr(run_job(format_text(form, "")).output, "WARNING"));
    EXPECT_TEXT(job_file("sta"), "     1     1     1  0.100000E-02");
}

TEST(a_slight_dip_within_a_rising_increment_is_no_peak)
{
    static const char deck[] = CUBE "*AMPLITUDE, NAME=A\n0, 0, 0.001, -0.01, 0.01, 1\n*STEP\n*DYNAMIC, DIRECT\n"
                                    "0.01, 0.02\n*CLOAD, AMPLITUDE=A\nLID, 3, 1\n*END STEP\n";
    assert_null(strstr(run_job(deck).output, "WARNING"));
    EXPECT_TEXT(job_file("sta"), "     2     1     1  0.200000E-01");
}

TEST(run_check_and_validate_take_a_deck)
{
    const char *deck = scratch_file("job.inp", CUBE PULL("") "*STEP, NLGEOM\n*STATIC\n*CLOAD\nLID, 1, 1\n*END STEP\n");
    const Outcome run = run_valence(WORDS("run", deck, "--json", "--backend", test_backend->name, "--set",
                                          "solver.method=\"direct\"", "--output", scratch_path("results")));
    assert_int_equal(run.status, 0);
    EXPECT_NEAR(number_at(run.json, "load_steps.0.results.reactions.BASE.2"), -10, 1e-9);
    EXPECT_NEAR(number_at(run.json, "load_steps.0.results.max_displacement"), 0.01, 1e-12);
    assert_string_equal(json_string_value(json_at(run.json, "solver.method")), "direct");
    assert_true(identity_of(scratch_path("results/report.html")));
    EXPECT_NEAR(number_at(run_valence(WORDS("check", deck, "--json")).json, "load_steps.1.total_load.0"), 4, 1e-12);
    assert_int_equal(run_valence(WORDS("validate", deck, "--backend", test_backend->name)).status, 0);
    EXPECT_TEXT(run_valence(WORDS("run", deck, "--set", "mesh.refine=1")).errors, "only solver, assembly and output");
}

/* A second cube, whose foot is at the given height, over the first. 45 lines. */
static const char *stacked_cubes(double foot, const char *more)
{
    return format_text(CUBE "*NODE, NSET=SOLE\n11,0,0,%g\n12,1,0,%g\n13,1,1,%g\n14,0,1,%g\n"
                            "*NODE, NSET=CROWN\n15,0,0,2\n16,1,0,2\n17,1,1,2\n18,0,1,2\n"
                            "*ELEMENT, TYPE=C3D8, ELSET=E\n2,11,12,13,14,15,16,17,18\n*SURFACE, NAME=FLOOR\n1, S2\n"
                            "*SURFACE, NAME=FOOT\n2, S1\n*SURFACE, NAME=NODES, TYPE=NODE\nSOLE\n"
                            "*SURFACE, NAME=CORNER, TYPE=NODE\n11\n*BOUNDARY\nCROWN, 1, 2\n%s",
                       foot, foot, foot, foot, more);
}

#define INTERACTION(law) "*SURFACE INTERACTION, NAME=I\n*SURFACE BEHAVIOR, PRESSURE-OVERCLOSURE=" law "\n"
#define PAIR(options, law) \
    "*CONTACT PAIR, INTERACTION=I, TYPE=SURFACE TO SURFACE" options "\nFOOT, FLOOR\n" INTERACTION(law)
#define NODAL_PAIR(slave) \
    "*CONTACT PAIR, INTERACTION=I, TYPE=NODE TO SURFACE, SMALL SLIDING\n" slave ", FLOOR\n" INTERACTION(SLOPE)
#define SLOPE "LINEAR\n1000"
#define PRESS(more) "*STEP\n*STATIC\n*BOUNDARY\nCROWN, 3, 3, -0.03\n" more "*END STEP\n"

static Outcome run_stacked_cubes(double foot, const char *more)
{
    const Outcome run = run_valence(WORDS("run", scratch_file("job.inp", stacked_cubes(foot, more)), "--json",
                                          "--backend", test_backend->name, "--output", scratch_path("results")));
    EXPECT(run.status == 0, "exit status %d with: %s", run.status, run.errors);
    return run;
}

/* The force is the overclosure of the unstrained cubes, over their compliances and that of the contact. */
TEST(contact_has_the_gap_and_the_law_that_the_deck_gives)
{
    static const struct {
        double foot;
        const char *cards;
        double force;
    } cases[] = {
        {1.01, PAIR("", SLOPE), 0.02 / 0.00299},
        {0.99, PAIR("", SLOPE), 0.04 / 0.00301},
        {1.01, PAIR(", ADJUST=0.005", SLOPE), 0.02 / 0.00299},
        {1.01, PAIR(", ADJUST=0.02", SLOPE), 0.03 / 0.003},
        {0.99, PAIR(", ADJUST=0", SLOPE), 0.03 / 0.003},
        {1.01, PAIR(", ADJUST=SOLE", SLOPE), 0.03 / 0.003},
        {1.01, PAIR(", ADJUST=CROWN", SLOPE), 0.02 / 0.00299},
        {1.01, PAIR("", SLOPE) "*CLEARANCE, MASTER=FLOOR, SLAVE=FOOT, VALUE=-0.01\n", 0.04 / 0.00301},
        {1, PAIR("", "HARD"), 0.03 / (0.002 + 1 / 5e4)},
        {1, PAIR("", "TABULAR\n0, 0\n2, 0.01\n22, 0.02"), (0.03 - 0.009) / 0.0025},
        {1, "*CONTACT PAIR, INTERACTION=I, TYPE=MORTAR\nFOOT, FLOOR\n*SURFACE INTERACTION, NAME=I\n", 0.03 / 0.002},
    };
    for (int k = 0; k < COUNT_OF(cases); k++) {
        const Outcome run = run_stacked_cubes(cases[k].foot, format_text("%s" PRESS(""), cases[k].cards));
        const double force = number_at(run.json, "results.contacts.FOOT/FLOOR.force.2");
        const double allowed = strstr(cases[k].cards, "MORTAR") ? 1e-4 * force : 1e-4; /* it iterates to no overlap */
        EXPECT(fabs(force - cases[k].force) < allowed, "%.8g for %.8g with %s", force, cases[k].force, cases[k].cards);
        assert_null(strstr(run.errors, "not joined"));
    }
}

TEST(slave_nodes_stand_for_their_faces_with_a_warning)
{
    const Outcome run = run_stacked_cubes(1, NODAL_PAIR("NODES") PRESS(""));
    EXPECT_NEAR(number_at(run.json, "results.contacts.NODES/FLOOR.max_pressure"), 10, 1e-5);
    EXPECT_TEXT(run.errors, "job.inp:46: this node-to-surface contact is solved surface to surface");
    const char *fields = read_text(scratch_path("results/result.vtu"));
    EXPECT_TEXT(fields, "contact_pressure");
    EXPECT_TEXT(fields, "contact_gap");
    EXPECT_TEXT(fields, "contact_slip");
}

TEST(a_pair_stays_removed_and_only_a_perturbation_has_contact)
{
#define CHANGE(how) PRESS("*MODEL CHANGE, TYPE=CONTACT PAIR, " how "\nFOOT, FLOOR\n")
#define MODES(options) "*STEP" options "\n*FREQUENCY\n6\n*END STEP\n"
    const Outcome run = run_stacked_cubes(1, PAIR("", SLOPE) PRESS("") CHANGE("REMOVE") PRESS("") CHANGE("ADD"));
    for (int k = 0; k < 4; k++)
        EXPECT_NEAR(number_at(run.json, format_text("load_steps.%d.results.reactions.BASE.2", k)), k % 3 ? 0 : 10,
                    1e-5);
    EXPECT_TEXT(read_text(scratch_path("results/history.csv")), ",contact.FOOT/FLOOR.z,");

    const Outcome modes = run_stacked_cubes(1, PAIR("", "TIED\n1E5") PRESS("") MODES("") MODES(", PERTURBATION"));
    const Outcome apart = run_stacked_cubes(1, PRESS("") MODES(""));
    const double lowest = number_at(apart.json, "results.frequencies.0");
    EXPECT_NEAR(number_at(modes.json, "load_steps.1.results.frequencies.0"), lowest, 1e-6 * lowest);
    EXPECT(number_at(modes.json, "results.frequencies.0") > 1.1 * lowest, "the tie does not stiffen the modes");
    EXPECT_TEXT(modes.errors, "without PERTURBATION this step has no contact");
}

TEST(the_frd_file_has_the_pressure_of_contact_and_rf_has_not)
{
    const char *frd = solve_job(
        stacked_cubes(1, PAIR("", SLOPE) PRESS("*CONTACT FILE\nCSTRESS\n*NODE PRINT, NSET=SOLE, TOTALS=ONLY\nRF\n")),
        "frd");
    Table total;
    EXPECT_TEXT(frd, " -4  CONTACT     2    1\n -5  COPEN ");
    EXPECT_TEXT(frd, " -1        11-1.00000E-02 1.00000E+01\n");
    EXPECT_TEXT(frd, " -1        15 0.00000E+00 0.00000E+00\n");
    read_table(job_file("dat"), &total);
    assert_int_equal(total.count, 3);
    EXPECT_NEAR(total.largest, 0, 1e-5);
}

TEST(mistakes_in_contact_name_their_line_and_cause)
{
    static const char *const mistakes[][2] = {
        {NODAL_PAIR("CORNER") PRESS(""),
         "not supported: a slave surface with nodes that make no face, as 11 (line 47)"},
        {PAIR("", SLOPE) "*CONTACT DAMPING\n1\n" PRESS(""), "*CONTACT DAMPING (line 51)"},
        {PAIR("", SLOPE) PRESS("*MODEL CHANGE, TYPE=ELEMENT, REMOVE\n2\n"), "TYPE=ELEMENT of *MODEL CHANGE (line 55)"},
        {PAIR("", SLOPE) "*CLEARANCE, MASTER=FLOOR, SLAVE=FOOT, VALUE=0.2\n" PRESS(""), "own gap (line 51)"},
        {PAIR("", "TABULAR\n0, 0, 20\n1, 1, 20\n0, 0, 90") PRESS(""), "at several temperatures (line 52)"},
        {PAIR("", "TABULAR\n0, 0\n1, 1\n2, 1") PRESS(""), "job.inp:52: the overclosure, which is second, must rise"},
        {PAIR("", "EXPONENTIAL\n0.1") PRESS(""), "job.inp:50: the exponential law needs"},
        {PAIR(", ADJUST=-1", SLOPE) PRESS(""), "job.inp:46: ADJUST cannot be negative"},
        {PAIR(", ADJUST=SOEL", SLOPE) PRESS(""), "job.inp:46: there is no node or node set 'SOEL'"},
        {PAIR("", SLOPE) "*FRICTION\n-0.1\n" PRESS(""), "job.inp:52: the coefficient of friction"},
        {PAIR("", SLOPE) PRESS("*FRICTION\n0.1\n"), "job.inp:55: after the first *STEP, *FRICTION belongs"},
        {PAIR("", SLOPE) PRESS("*CHANGE FRICTION, INTERACTION=I\n"), "job.inp:55: *CHANGE FRICTION needs *FRICTION"},
        {PAIR("", SLOPE) PRESS("*CHANGE FRICTION, INTERACTION=J\n"), "job.inp:55: there is no surface interaction 'J'"},
        {PAIR("", SLOPE) PRESS("*MODEL CHANGE, TYPE=CONTACT PAIR, ADD\nFLOOR, FOOT\n"),
         "job.inp:56: there is no contact"},
        {"*CONTACT PAIR, INTERACTION=I\nFOOT, FLOOR\n" PRESS(""), "job.inp:46: *CONTACT PAIR needs a value for TYPE"},
        {"*FRICTION\n0.1\n" PRESS(""), "job.inp:46: *FRICTION must follow a *SURFACE INTERACTION"},
    };
    for (int k = 0; k < COUNT_OF(mistakes); k++)
        expect_refusal(stacked_cubes(1, mistakes[k][0]), mistakes[k][1]);
}

TEST(the_manual_lists_the_keywords_of_the_program)
{
    char *table = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&table, &size);
    EXPECT(stream, "out of memory");
    keywords_write_table(stream);
    assert_int_equal(fclose(stream), 0);
    const bool current = strstr(read_text("docs/decks.md"), table);
    if (!current)
        puts(table);
    free(table);
    EXPECT(current, "docs/decks.md needs the table above");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decks_give_the_answers_of_calculix),
        cmocka_unit_test(the_frd_file_has_the_columns_that_front_ends_read),
        cmocka_unit_test(quadratic_bricks_and_modes_are_filed_as_calculix_files_them),
        cmocka_unit_test(numbers_fill_their_columns_as_printf_would),
        cmocka_unit_test(front_ends_may_call_it_as_they_call_ccx),
        cmocka_unit_test(all_that_is_not_supported_is_refused_in_one_message),
        cmocka_unit_test(mistakes_name_their_line_and_cause),
        cmocka_unit_test(freecad_is_told_which_element_is_at_fault),
        cmocka_unit_test(a_deck_as_people_type_it_gives_the_same_result),
        cmocka_unit_test(a_run_that_fails_leaves_its_last_sound_state),
        cmocka_unit_test(automatic_increments_grow_while_they_come_easily),
        cmocka_unit_test(only_direct_dynamics_pass_over_a_pulse_and_they_say_so),
        cmocka_unit_test(a_slight_dip_within_a_rising_increment_is_no_peak),
        cmocka_unit_test(run_check_and_validate_take_a_deck),
        cmocka_unit_test(contact_has_the_gap_and_the_law_that_the_deck_gives),
        cmocka_unit_test(slave_nodes_stand_for_their_faces_with_a_warning),
        cmocka_unit_test(a_pair_stays_removed_and_only_a_perturbation_has_contact),
        cmocka_unit_test(the_frd_file_has_the_pressure_of_contact_and_rf_has_not),
        cmocka_unit_test(mistakes_in_contact_name_their_line_and_cause),
        cmocka_unit_test(the_manual_lists_the_keywords_of_the_program),
    };
    return RUN_ON_BACKEND(tests, argc, argv);
}
