/* Contact between surfaces in dynamics. */
#include "tests/support/bodies.h"
#include "tests/support/runs.h"

static const ElementKind kinds[] = {ELEMENT_HEX8, ELEMENT_TET4, ELEMENT_HEX20, ELEMENT_TET10};

/* Waves have a speed of 1. */
static const char bars[] =
    "materials = ( { region = \"all\"; model = \"linear_elastic\"; young = 1; poisson = 0; density = 1; } );\n"
    "contacts = ( { name = \"ends\"; slave = \"right\"; master = \"left\"; } );\n"
    "initial = { on = \"left\"; velocity = [1e-3, 0, 0]; };\n"
    "analysis = { type = \"explicit\"; end_time = 4; };\n"
    "output = { probes = ( { name = \"left\"; point = [0.5, 0.05, 0.05]; },\n"
    "                      { name = \"right\"; point = [1.5001, 0.05, 0.05]; } ); };\n";

/* They meet at time 0.1, and press with the stress v / 2 for a time of 2. Then the one has the other's velocity. */
TEST(a_bar_hands_its_velocity_on_to_another)
{
    for (int k = 0; k < 5; k++) {
        const ElementKind kind = kinds[k % 4];
        const int cells = kind == ELEMENT_HEX20 || kind == ELEMENT_TET10 ? 15 : 40;
        const char *mesh = BODIES({"left", .box = {{1, 0.1, 0.1}, {cells, 2, 1}, .kind = kind}},
                                  {"right", {{1, 0.1, 0.1}, {cells, 1, 3}, .kind = kind}, .origin = {1.0001, 0, 0}});
        const char *analysis =
            k < 4 ? "analysis.type=explicit" : "analysis={type=\"implicit\";time_step=0.025;end_time=4;}";
        RUN_MODEL(during, bars, mesh, analysis, "analysis.end_time=1.6");
        RUN_MODEL(after, bars, mesh, analysis);
        OK(during.status);
        OK(after.status);
        EXPECT_NEAR(during.solution.contact_pairs->force[0], 5e-6, 0.15 * 5e-6);
        EXPECT_NEAR(after.solution.contact_pairs->force[0], 0, 0);
        EXPECT_NEAR(after.results.probes[0].displacement[0], 1.1e-3, 2e-3 / cells);
        EXPECT_NEAR(after.results.probes[1].displacement[0], 2.9e-3, 2e-3 / cells);
        EXPECT_NEAR(after.solution.kinetic_energy, 5e-9, 0.05 * 5e-9);
        if (k < 4)
            EXPECT_NEAR(results_energy_remainder(&after.solution, &after.results), 0, 0.01 * 5e-9);
    }
}

static const char block_on_bed[] =
    "materials = ( { region = \"all\"; model = \"neo_hookean\"; young = 3e4; poisson = 0; density = 4; } );\n"
    "contacts = ( { name = \"slope\"; slave = \"block_zmin\"; master = \"bed_zmax\"; } );\n"
    "constraints = ( { on = \"bed_zmin\"; fix = \"xyz\"; } );\n"
    "curves = ( { name = \"ramp\"; points = ( [0, 0], [0.2, 1] ); } );\n"
    "loads = ( { gravity = [6, 0, -8]; curve = \"ramp\"; } );\n"
    "analysis = { type = \"explicit\"; end_time = 0.7; };\n"
    "output = { probes = ( { name = \"middle\"; point = [0.8, 0.7, 0.625]; } ); };\n";

static const char *block_of(ElementKind kind)
{
    return BODIES({"bed", .box = {{3.5, 1.4, 0.5}, {7, 3, 1}, .kind = kind}},
                  {"block", {{1, 1, 0.25}, {3, 2, 1}, .kind = kind}, .origin = {0.3, 0.2, 0.5}});
}

TEST(a_block_slides_down_another_or_sticks)
{
    static const ElementKind sliding[] = {ELEMENT_HEX8, ELEMENT_TET4, ELEMENT_TET10};
    for (int k = 0; k < 9; k++) {
        const double friction = 0.5 * (k % 3);
        const double way = fmax(6 - 8 * friction, 0) * (0.7 * 0.7 / 2 - 0.7 * 0.2 / 2 + 0.2 * 0.2 / 6);
        RUN_MODEL(run, block_on_bed, block_of(sliding[k / 3]), format_text("contacts[0].friction=%g", friction));
        OK(run.status);
        EXPECT_NEAR(run.results.probes[0].displacement[0], way, 0.01);
        EXPECT_NEAR(run.solution.contact_pairs->max_slip, way, 0.02);
        EXPECT_NEAR(run.solution.energy_balance.contact, -8 * friction * way, 0.06);
        EXPECT_NEAR(results_energy_remainder(&run.solution, &run.results), 0, 0.01);
    }
}

TEST(a_uniform_pressure_passes_in_explicit_steps)
{
    for (int k = 0; k < 5; k++) {
        RUN_MODEL(run, block_on_bed,
                  BODIES({"bed", .box = {{1, 1, 0.5}, {3, 2, 1}, .kind = kinds[k % 4]}},
                         {"block", {{1, 1, 0.25}, {2, 3, 1}, .kind = kinds[k % 4]}, .origin = {0, 0, 0.5}}),
                  "loads=({on=\"block_zmax\";pressure=1;})", "analysis={type=\"explicit\";end_time=0.08;damping=350;}",
                  k < 4 ? "contacts[0].friction=0"
                        : "contacts[0]={name=\"soft\";slave=\"block\";master=\"bed\";law=\"linear\";stiffness=1e5;}");
        OK(run.status);
        EXPECT_NEAR(run.solution.contact_pairs->force[2], 1, 0.01);
        EXPECT_NEAR(run.results.maxima.von_mises.value, 1, k == 2 || k == 3 ? 0.06 : 2e-3);
    }
}

/* They start too far apart to be paired, so there is too little room for their points once they meet. */
TEST(bodies_that_meet_from_afar_keep_their_momentum)
{
    const char *mesh = BODIES({"left", .box = {{1, 1, 1}, {1, 5, 5}, .kind = ELEMENT_HEX8}},
                              {"right", {{1, 1, 1}, {1, 6, 4}, .kind = ELEMENT_HEX8}, .origin = {4, 0, 0}});
    const char *const *changes = WORDS(mesh, "initial.velocity=[0.05,0,0]", "analysis.end_time=100",
                                       "output.probes[0].point=[0.5,0.5,0.5]", "output.probes[1].point=[4.5,0.5,0.5]");
    SCOPED(run_release) Run run = {0};
    start_run(&run, bars, changes);
    OK(run.status);
    EXPECT_NEAR(run.results.probes[0].displacement[0] + run.results.probes[1].displacement[0], 5, 0.01);
    assert_true(run.results.probes[1].displacement[0] > 1);
    EXPECT_WARNING("rebound too little");
    expect_valid(bars, changes);
}

/* A tenth of the master's face is more than the slave's reach. */
TEST(a_coarse_master_is_followed_as_closely_as_its_fine_slave)
{
    RUN_MODEL(run, bars,
              BODIES({"left", .box = {{1, 1, 1}, {1, 1, 1}, .kind = ELEMENT_TET4}},
                     {"right", {{0.1, 0.1, 0.1}, {2, 2, 2}, .kind = ELEMENT_TET4}, .origin = {1.4, 0.45, 0.45}}),
              "initial.velocity=[0.05,0,0]", "analysis.end_time=12", "output.probes[0].point=[1,0.5,0.5]",
              "output.probes[1].point=[1.4,0.5,0.5]");
    OK(run.status);
    EXPECT_NEAR(run.results.probes[0].displacement[0], 0.6, 0.01);
    assert_true(run.results.probes[1].displacement[0] > 0.19);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bar_hands_its_velocity_on_to_another),
        cmocka_unit_test(a_block_slides_down_another_or_sticks),
        cmocka_unit_test(a_uniform_pressure_passes_in_explicit_steps),
        cmocka_unit_test(bodies_that_meet_from_afar_keep_their_momentum),
        cmocka_unit_test(a_coarse_master_is_followed_as_closely_as_its_fine_slave),
    };
    return RUN_ON_BACKEND(tests, argc, argv);
}
