/* Material laws and elements, against their own energies and closed forms. */
#include "solver/model/mechanics.h"
#include "tests/support/support.h"

static const double step = 1e-6;
static const double large_gradient[9] = {0.3, -0.2, 0.1, 0.25, -0.15, 0.05, -0.1, 0.2, 0.4};

static Material make_material(Law law)
{
    Material material = {.law = law};
    material_set_young(&material, 3, 0.3);
    return material;
}

/* A sheared element whose edges are a little curved. */
static void distort_element(ElementKind kind, double coords[][3])
{
    for (int a = 0; a < element_type(kind)->node_count; a++) {
        const double *natural = element_table(kind)->natural[a];
        for (int i = 0; i < 3; i++)
            coords[a][i] = natural[i] + 0.2 * natural[(i + 1) % 3] + 0.03 * sin(7 * a + i);
    }
}

TEST(stress_is_the_derivative_of_energy)
{
    for (Law law = 0; law < LAW_COUNT; law++) {
        const Material material = make_material(law);
        double stress[9];
        law_stress(law, material.parameters, large_gradient, 1, stress);
        for (int k = 0; k < 9; k++) {
            double h[9];
            memcpy(h, large_gradient, sizeof h);
            h[k] += step;
            const double above = law_energy(law, material.parameters, h);
            h[k] -= 2 * step;
            EXPECT_NEAR(stress[k], (above - law_energy(law, material.parameters, h)) / (2 * step), 1e-8);
        }
    }
}

TEST(neo_hookean_energy_has_its_closed_form)
{
    const double parameters[PARAMETER_COUNT] = {[PARAMETER_SHEAR] = 2, [PARAMETER_BULK] = 10};
    const double h[9] = {0.5, 0, 0, 0, -0.2, 0, 0, 0, 0.1};
    const double volume = 1.5 * 0.8 * 1.1;
    EXPECT_NEAR(neo_hookean_energy(parameters, h),
                pow(volume, -2.0 / 3) * (1.5 * 1.5 + 0.8 * 0.8 + 1.1 * 1.1) - 3 + 5 * pow(volume - 1, 2), 1e-14);
}

TEST(a_rotation_gives_no_stress_at_finite_strain)
{
    const double h[9] = {cos(2) - 1, -sin(2), 0, sin(2), cos(2) - 1};
    for (Law law = 0; law < LAW_COUNT; law++) {
        const Material material = make_material(law);
        double stress[9];
        law_stress(law, material.parameters, h, 1, stress);
        assert_int_equal(tensor_contract(stress, stress) < 1e-28, law_is_finite_strain(law));
    }
}

TEST(tiny_strains_keep_their_digits)
{
    const double scale = 1e-13;
    double h[9];
    double linear[9];
    for (int k = 0; k < 9; k++)
        h[k] = scale * large_gradient[k];
    for (Law law = 0; law < LAW_COUNT; law++) {
        const Material material = make_material(law);
        double stress[9];
        law_stress(LAW_LINEAR_ELASTIC, material.parameters, large_gradient, 1, linear);
        law_stress(law, material.parameters, h, 1 / scale, stress);
        for (int k = 0; k < 9; k++)
            EXPECT_NEAR(stress[k], linear[k], 1e-11);
    }
}

TEST(the_inverse_cube_root_is_exact_to_rounding)
{
    for (int k = -300; k <= 300; k++) {
        const double x = pow(1.1, k);
        EXPECT_NEAR(inverse_cbrt(x) * cbrt(x), 1, 1e-15);
    }
}

TEST(shape_functions_interpolate_and_match_their_gradients)
{
    for (ElementKind kind = 0; kind < ELEMENT_KIND_COUNT; kind++) {
        const ElementType *type = element_type(kind);
        double value[MAX_NODES];
        double gradient[MAX_NODES][3];
        for (int a = 0; a < type->node_count; a++) {
            type->evaluate(element_table(kind)->natural[a], value, gradient);
            for (int b = 0; b < type->node_count; b++)
                EXPECT_NEAR(value[b], (double)(a == b), 1e-15);
        }
        for (int j = 0; j < 3; j++) {
            double point[3] = {0.1, 0.2, 0.35};
            double moved[MAX_NODES];
            type->evaluate(point, value, gradient);
            point[j] += step;
            type->evaluate(point, moved, gradient);
            for (int a = 0; a < type->node_count; a++)
                EXPECT_NEAR(gradient[a][j], (moved[a] - value[a]) / step, 1e-5);
        }
    }
}

TEST(element_forces_are_the_derivative_of_energy)
{
    const Material material = make_material(LAW_NEO_HOOKEAN);
    for (ElementKind kind = 0; kind < ELEMENT_KIND_COUNT; kind++) {
        const int unknowns = 3 * element_type(kind)->node_count;
        double coords[MAX_NODES][3];
        double displacement[MAX_NODES][3];
        double forces[MAX_NODES][3];
        double stresses[MAX_NODES][STRESS_COMPONENTS];
        distort_element(kind, coords);
        for (int k = 0; k < unknowns; k++)
            displacement[k / 3][k % 3] = 0.05 * cos(3 * k);
        assert_true(element_forces(kind, &material, coords, displacement, forces));
        for (int k = 0; k < unknowns; k++) {
            displacement[k / 3][k % 3] += step;
            const double above = element_stresses(kind, &material, coords, displacement, stresses);
            displacement[k / 3][k % 3] -= 2 * step;
            const double below = element_stresses(kind, &material, coords, displacement, stresses);
            displacement[k / 3][k % 3] += step;
            EXPECT_NEAR(forces[k / 3][k % 3], (above - below) / (2 * step), 1e-8);
        }
    }
}

TEST(stiffness_is_the_derivative_of_forces)
{
    const Material material = make_material(LAW_LINEAR_ELASTIC);
    for (ElementKind kind = 0; kind < ELEMENT_KIND_COUNT; kind++) {
        const int count = element_type(kind)->node_count;
        double coords[MAX_NODES][3];
        double blocks[MAX_NODES * MAX_NODES][9];
        distort_element(kind, coords);
        element_stiffness(kind, &material, coords, blocks);
        for (int column = 0; column < 3 * count; column++) {
            double displacement[MAX_NODES][3] = {{0}};
            double forces[MAX_NODES][3];
            displacement[column / 3][column % 3] = 1;
            element_forces(kind, &material, coords, displacement, forces);
            for (int row = 0; row < 3 * count; row++)
                EXPECT_NEAR(blocks[row / 3 * count + column / 3][row % 3 * 3 + column % 3], forces[row / 3][row % 3],
                            1e-12);
        }
    }
}

TEST(lumped_masses_are_positive_and_whole)
{
    for (ElementKind kind = 0; kind < ELEMENT_KIND_COUNT; kind++) {
        double coords[MAX_NODES][3];
        double lumped[MAX_NODES];
        double consistent[MAX_NODES];
        double excess = 0;
        distort_element(kind, coords);
        element_volume_shares(kind, coords, true, lumped);
        element_volume_shares(kind, coords, false, consistent);
        for (int a = 0; a < element_type(kind)->node_count; a++) {
            assert_true(lumped[a] > 0);
            excess += lumped[a] - consistent[a];
        }
        EXPECT_NEAR(excess, 0, 1e-13);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stress_is_the_derivative_of_energy),
        cmocka_unit_test(neo_hookean_energy_has_its_closed_form),
        cmocka_unit_test(a_rotation_gives_no_stress_at_finite_strain),
        cmocka_unit_test(tiny_strains_keep_their_digits),
        cmocka_unit_test(the_inverse_cube_root_is_exact_to_rounding),
        cmocka_unit_test(shape_functions_interpolate_and_match_their_gradients),
        cmocka_unit_test(element_forces_are_the_derivative_of_energy),
        cmocka_unit_test(stiffness_is_the_derivative_of_forces),
        cmocka_unit_test(lumped_masses_are_positive_and_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
