/* Every kind of material at finite strain, and hardening curves, against closed forms and the reference. */
#include "tests/support/runs.h"

static const char *statics(int increments, const char *nlgeom)
{
    return format_text("analysis={type=\"nonlinear_static\";increments=%d;nlgeom=%s;}", increments, nlgeom);
}

static const char *pulled_by(double stretch)
{
    return format_text("constraints[3]={on=\"xmax\";displacement={x=%.17g;};}", stretch - 1);
}

/* Without a lateral strain, S = E (l^2 - 1) / 2 and the Cauchy stress is l S. */
TEST(hookes_laws_take_the_green_strain)
{
    static const char *const laws[] = {
        "model=\"linear_elastic\";young=1000;poisson=0;",
        ("model=\"orthotropic\";moduli=[300,1000,500];poissons=[0,0,0];shears=[400,400,400];axis1=[0,1,0];axis2=[1,0,0]"
         ";"),
        "model=\"anisotropic\";stiffness=[1000,0,800,0,100,700,0,0,0,400,0,50,0,0,400,0,0,0,20,0,400];"};
    for (int k = 0; k < COUNT_OF(laws); k++) {
        RUN_MODEL(run, cube_on_rollers, material_of(laws[k]), statics(2, "true"), pulled_by(1.5));
        OK(run.status);
        EXPECT_NEAR(run.results.probes[0].stress[0], 937.5, 1e-4);
    }
}

TEST(nlgeom_false_is_linear_and_is_not_warned_of)
{
    RUN_MODEL(run, cube_on_rollers, statics(1, "false"), pulled_by(1.5), "materials[0].bulk=0.6666666666666666");
    OK(run.status);
    EXPECT_NEAR(run.results.probes[0].stress[0], 2 * 0.5, 1e-7);
    EXPECT_NO_WARNING();
}

/* The true stress follows the curve in the logarithmic strain, in which it is 14 + 10 (p - 0.1) by then. */
TEST(a_bar_hardens_along_its_curve_at_finite_strain)
{
    static const char *const formulations[] = {"standard", "mixed", "reduced", "incompatible_modes"};
    const double stress = (13 + 10 * log(1.3)) / (1 + 10 / 1e4);
    for (int k = 0; k < COUNT_OF(formulations); k++) {
        RUN_MODEL(run, cube_on_rollers, "mesh.box.cells=[2,1,1]", statics(30, "true"), pulled_by(1.3),
                  material_of(format_text("model=\"j2_plasticity\";young=1e4;poisson=0.3;formulation=\"%s\";"
                                          "isotropic_hardening=([0,10],[0.02,12],[0.1,14],[1.1,24]);",
                                          formulations[k])));
        OK(run.status);
        EXPECT_NEAR(run.results.probes[0].stress[0], stress, 0.02);
        EXPECT_NEAR(run.results.probes[0].displacement[1], sqrt((1 + stress / 25000) / 1.3) - 1, 1e-5);
    }
}

/* Out to a strain of 0.05 and back to 0, with E = 1000, a yield stress of 10 and a slope of 100 in all. */
TEST(kinematic_hardening_yields_early_on_the_way_back)
{
    static const struct {
        const char *curves;
        double isotropic_slope;
    } cases[] = {{"isotropic_hardening=([0,10],[1,110]);", 100},
                 {"kinematic_hardening=([0,10],[1,110]);", 0},
                 {"isotropic_hardening=([0,10],[1,40]);kinematic_hardening=([0,10],[1,80]);", 30}};
    const double out = 40.0 / 1100;
    for (int k = 0; k < COUNT_OF(cases); k++) {
        RUN_MODEL(run, cube_on_rollers, statics(4, "false"), "curves[0].points=([0,0],[0.5,1],[1,0])",
                  "constraints[3]={on=\"xmax\";displacement={x=0.05;};curve=\"ramp\";}",
                  material_of(format_text("model=\"j2_plasticity\";young=1000;poisson=0.3;%s", cases[k].curves)));
        const double back = ((1100 - 2 * cases[k].isotropic_slope) * out - 10) / 1100;
        OK(run.status);
        EXPECT_NEAR(run.results.probes[0].stress[0], -1000 * (out - back), 1e-6);
        EXPECT_NEAR(run.results.maxima.plastic_strain.value, out + back, 1e-8);
    }
}

TEST(the_energy_balances_in_plastic_flow_at_finite_strain)
{
    RUN_MODEL(run, cube_on_rollers, "analysis={type=\"explicit\";end_time=5;damping=1;nlgeom=true;}",
              material_of("model=\"j2_plasticity\";young=100;poisson=0.3;kinematic_hardening=([0,0.3],[1,1]);"
                          "formulation=\"reduced\";"),
              "constraints=({on=\"zmin\";fix=\"xyz\";},{on=\"zmax\";displacement={z=-0.25;};curve=\"ramp\";})");
    OK(run.status);
    assert_true(run.results.energies.plastic > 0.8 * run.solution.energy_balance.work);
    EXPECT_NEAR(results_energy_remainder(&run.solution, &run.results), 0, 0.03 * run.solution.energy_balance.work);
}

/* In tension by l at a constant volume, the stress is 2 (l^2 - 1 / l) (dW/dI1 + dW/dI2 / l). A foam without lateral
 * strain has 2 mu / alpha (l^alpha - 1) / l. The last solves 1000 e = s + 0.5 (s / 100)^2 s. */
TEST(rubbers_and_foams_have_their_uniaxial_stresses)
{
    const double l = 1.5;
    const double x = l * l + 2 / l - 3;
    const double y = 2 * l + 1 / (l * l) - 3;
    const double i = (x + 3) / 4;
    const double factor = 2 * (l * l - 1 / l);
    const struct {
        const char *law;
        double stretch, stress;
    } cases[] = {
        {"model=\"yeoh\";c10=0.5;c20=-0.1;c30=0.2;bulk=1e5;", l, factor * (0.5 - 0.2 * x + 0.6 * x * x)},
        {"model=\"polynomial\";coefficients=[0.4,0.1,0,0.3,0.2];bulk=1e5;", l,
         factor * (0.4 + 0.3 * y + (0.1 + 0.3 * x + 0.4 * y) / l)},
        {"model=\"arruda_boyce\";mu=[1];locking_stretch=2;bulk=1e5;", l,
         factor * (0.5 + i / 10 + 33 * i * i / 1050 + 76 * pow(i, 3) / 7000 + 2595 * pow(i, 4) / 673750)},
        {"model=\"hyperfoam\";mu=[2];alpha=[4];nu=[0];", l, (pow(l, 4) - 1) / l},
        {"model=\"ramberg_osgood\";young=1000;poisson=0.3;yield=100;exponent=3;offset=0.5;", 1 / sqrt(0.7), 100},
    };
    for (int k = 0; k < COUNT_OF(cases); k++) {
        RUN_MODEL(run, cube_on_rollers, "mesh.box.cells=[1,1,1]", material_of(cases[k].law), NONLINEAR,
                  pulled_by(cases[k].stretch));
        OK(run.status);
        EXPECT_NEAR(run.results.probes[0].stress[0] / cases[k].stress, 1, 1e-4);
    }
}

/* One layer of slender elements, against the elastica of a cantilever (Mattiasson, 1981). */
TEST(incompatible_modes_bend_far_without_locking)
{
    const char *elastica = "loads=({on=\"xmax\";force=[0,0,2e-3];})"; /* P L^2 / E I = 2 */
    RUN_MODEL(run, cube_on_rollers, "mesh={box={size=[10,1,0.1];cells=[20,1,1];};}", elastica, statics(5, "true"),
              material_of("model=\"linear_elastic\";young=1200;poisson=0;formulation=\"incompatible_modes\";"),
              "constraints=({on=\"xmin\";fix=\"xyz\";})", "output.probes[0].point=[10,0.5,0.05]");
    OK(run.status);
    EXPECT_NEAR(run.results.probes[0].displacement[2], 4.9346, 0.02);
    EXPECT_NEAR(run.results.probes[0].displacement[0], -1.6064, 0.02);
}

/* Without hardening, the modes of a yielding element meet no stiffness, or less. A plastic hinge bears b h^2 / 4 times
 * the yield stress, which so coarse a mesh overstates. */
TEST(incompatible_modes_form_a_plastic_hinge)
{
    RUN_MODEL(run, cube_on_rollers, "mesh={box={size=[6,1,1];cells=[8,1,2];jitter=0.15;};}", statics(5, "true"),
              material_of("model=\"j2_plasticity\";young=1000;poisson=0.3;yield=2;formulation=\"incompatible_modes\";"),
              "constraints=({on=\"xmin\";fix=\"xyz\";},{on=\"xmax\";displacement={z=1;};})", "output.probes=()");
    OK(run.status);
    EXPECT_NEAR(run.results.reactions[1][2] * 6 / 0.5, 1.4, 0.4);
}

TEST(reduced_elements_in_single_file_are_warned_of)
{
    for (int across = 1; across <= 2; across++) {
        SCOPED(job_release) Job job = {0};
        OK(load_config(cube_on_rollers,
                       WORDS(box_of(ELEMENT_HEX20), "materials[0].formulation=reduced",
                             format_text("mesh.box.cells=[4,%d,1]", across)),
                       &job));
        assert_int_equal(strstr(test_warnings, "hourglass modes") != NULL, across == 1);
    }
}

/* Every element of this frame has a corner at which three meet. */
TEST(so_is_a_frame_of_them)
{
    static const int frame[][4] = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0},
                                   {2, 1, 0}, {0, 2, 0}, {1, 2, 0}, {2, 2, 0}};
    SCOPED(job_release) Job job = {0};
    OK(load_config(cube_on_rollers,
                   WORDS(cubes_mesh(frame, COUNT_OF(frame)), "mesh.order=2", "materials[0].formulation=reduced",
                         "constraints=()", "output={}"),
                   &job));
    EXPECT_WARNING("hourglass modes");
}

/* The supports leave an hourglass mode free, and multigrid is slow on so slender a bar. */
TEST(a_singular_file_of_reduced_elements_goes_back_from_the_factors)
{
    RUN_MODEL(
        run, cube_on_rollers, STATIC, "mesh.box={size=[250,1,1];cells=[40,1,1];element=\"hex20\";}",
        material_of("model=\"linear_elastic\";young=1e4;poisson=0.3;formulation=\"reduced\";"),
        "sets=({name=\"a\";box=[0,0,0,0,0,0];},{name=\"b\";box=[250,0,0,250,0,0];},{name=\"c\";box=[0,1,0,0,1,0];})",
        "constraints=({on=\"a\";fix=\"xyz\";},{on=\"b\";fix=\"yz\";},{on=\"c\";fix=\"z\";})",
        "loads=({on=\"xmin\";pressure=-1;},{on=\"xmax\";pressure=-1;})");
    OK(run.status);
    assert_int_equal(run.solution.method, METHOD_CG);
    EXPECT_NEAR(run.results.maxima.von_mises.value, 1, 1e-5);
    EXPECT_NEAR(run.results.maxima.displacement.value, 0.025, 1e-4);
}

/* The factors leave 50 times the deflection in hourglass modes, at an error that looks like rounding. */
TEST(a_singular_cantilever_is_right_or_refused)
{
    for (int direct = 0; direct < 2; direct++) {
        RUN_MODEL(run, cube_on_rollers, STATIC, "mesh.box={size=[50,1,1];cells=[100,1,1];element=\"hex20\";}",
                  material_of("model=\"linear_elastic\";young=5e8;poisson=0.3;formulation=\"reduced\";"),
                  "constraints=({on=\"xmin\";fix=\"xyz\";})", "loads=({on=\"xmax\";force=[0,0,1];})",
                  direct ? "solver.method=direct" : "solver.method=auto");
        if (direct && run.status == STATUS_FAILED) {
            EXPECT_TEXT(test_error.message, "hourglass modes");
            continue;
        }
        OK(run.status);
        EXPECT_NEAR(run.results.maxima.displacement.value, 1e-3, 1e-5);
    }
}

/* E I = 1000 / 12 and L = 40, so a pull P has k L = 40 sqrt(12 P / 1000). */
static const char strip[] =
    "mesh = { box = { size = [40, 1, 1]; cells = [20, 1, 1]; element = \"hex20\"; }; };\n"
    "materials = ( { region = \"all\"; model = \"linear_elastic\"; young = 1000; poisson = 0; } );\n"
    "constraints = ( { on = \"xmin\"; fix = \"xyz\"; } );\n"
    "analysis = { type = \"nonlinear_static\"; nlgeom = true; increments = 2; };\n"
    "output = { probes = ( { name = \"end\"; point = [40, 0.5, 0.5]; } ); };\n";

static const char *pull_and_side_load(double kl, double share)
{
    const double pull = kl * kl / 19.2;
    return format_text("loads=({on=\"xmax\";pressure=%.17e;},{on=\"xmax\";force=[0.0,0.0,%.17e];})", -pull,
                       share * pull);
}

/* Under a following pull P, a side load F deflects the end by F L (cosh kL - sinh(kL) / kL) / P. The symmetric part of
 * the tangent is indefinite. */
TEST(a_strip_that_a_following_pressure_pulls_is_stable)
{
    static const char *const methods[] = {"solver.method=\"direct\"", "solver.method=\"cg\""};
    for (int k = 0; k < COUNT_OF(methods); k++) {
        RUN_MODEL(run, strip, pull_and_side_load(3.5, 1e-4), methods[k]);
        OK(run.status);
        EXPECT_NEAR(run.results.probes[0].displacement[2], 40e-4 * (cosh(3.5) - sinh(3.5) / 3.5), 5e-4);
        EXPECT(!strstr(test_warnings, "unstable") && !strstr(test_warnings, "swing"), "%s", test_warnings);
    }
}

TEST(a_pull_that_leaves_a_strip_free_to_swing_is_warned_of)
{
    RUN_MODEL(run, strip, pull_and_side_load(10, 1e-6));
    OK(run.status);
    const double stretch = 1 + run.results.probes[0].displacement[0] / 40;
    EXPECT_NEAR(1000 * stretch * (stretch * stretch - 1) / 2, 100 / 19.2, 1e-3);
    EXPECT(strstr(test_warnings, "free to swing") && !strstr(test_warnings, "unstable"), "%s", test_warnings);
}

TEST(they_match_the_reference)
{
    static const char block[] = "mesh = { box = { size = [3, 1, 1]; cells = [2, 2, 2]; jitter = 0.1; }; };\n"
                                "constraints = ( { on = \"xmin\"; fix = \"xyz\"; } );\n";
    static const char *const plastic =
        "model=\"j2_plasticity\";shear=1e3;bulk=3e3;isotropic_hardening=([0,20],[0.1,60]);"
        "kinematic_hardening=([0,20],[1,200]);";
    const struct {
        ElementKind kind;
        const char *law, *formulation, *analysis;
    } cases[] = {
        {ELEMENT_HEX20, "model=\"linear_elastic\";shear=1e3;bulk=3e3;", "reduced",
         "analysis={type=\"modal\";modes=3;}"},
        {ELEMENT_HEX20, plastic, "reduced", statics(2, "true")},
        {ELEMENT_HEX20, "model=\"linear_elastic\";shear=1e3;bulk=3e3;", "reduced", NULL},
        {ELEMENT_WEDGE6, "model=\"yeoh\";c10=500;c20=100;c30=50;bulk=3e3;", "reduced", NULL},
        {ELEMENT_TET4, plastic, "mixed", NULL},
        {ELEMENT_HEX8, plastic, "incompatible_modes", NULL},
    };
    for (int k = 0; k < COUNT_OF(cases); k++) {
        const bool modal = k == 0;
        expect_valid(
            modal ? block : loaded_box,
            WORDS(box_of(cases[k].kind), "mesh.box.cells=[2,2,2]",
                  format_text("materials=({region=\"all\";density=1e3;%sformulation=\"%s\";})", cases[k].law,
                              cases[k].formulation),
                  cases[k].analysis ? cases[k].analysis : "analysis={type=\"explicit\";steps=30;nlgeom=true;}"));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hookes_laws_take_the_green_strain),
        cmocka_unit_test(nlgeom_false_is_linear_and_is_not_warned_of),
        cmocka_unit_test(a_bar_hardens_along_its_curve_at_finite_strain),
        cmocka_unit_test(kinematic_hardening_yields_early_on_the_way_back),
        cmocka_unit_test(the_energy_balances_in_plastic_flow_at_finite_strain),
        cmocka_unit_test(rubbers_and_foams_have_their_uniaxial_stresses),
        cmocka_unit_test(incompatible_modes_bend_far_without_locking),
        cmocka_unit_test(incompatible_modes_form_a_plastic_hinge),
        cmocka_unit_test(reduced_elements_in_single_file_are_warned_of),
        cmocka_unit_test(so_is_a_frame_of_them),
        cmocka_unit_test(a_singular_file_of_reduced_elements_goes_back_from_the_factors),
        cmocka_unit_test(a_singular_cantilever_is_right_or_refused),
        cmocka_unit_test(a_strip_that_a_following_pressure_pulls_is_stable),
        cmocka_unit_test(a_pull_that_leaves_a_strip_free_to_swing_is_warned_of),
        cmocka_unit_test(they_match_the_reference),
    };
    return RUN_ON_BACKEND(tests, argc, argv);
}
