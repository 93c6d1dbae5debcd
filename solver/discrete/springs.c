#include "solver/discrete/springs.h"

Springs springs_of(const LoadStep *load_step, const ListedNodes *listed)
{
    const SpringTheory theory = load_step_is_finite_strain(load_step)          ? SPRING_TURNING
                                : analysis_is_linear(load_step->analysis.type) ? SPRING_LINEARIZED
                                                                               : SPRING_FIXED_LINE;
    return (Springs){load_step->model, listed, theory, load_step->analysis.stiffness_damping, theory == SPRING_TURNING};
}

bool springs_are_linear(const Springs *springs)
{
    FOR_EACH (const Spring, spring, springs->model->couplings.springs)
        if (springs->theory != SPRING_LINEARIZED && (spring->point_count || springs->theory == SPRING_TURNING))
            return false;
    return true;
}

static void gather_ends(const Springs *springs, const Spring *spring, const double values[], double ends[2][3])
{
    for (int k = 0; k < 6; k++)
        ends[k / 3][k % 3] =
            spring->nodes[k / 3] == NO_NODE ? 0 : values[listed_unknown(springs->listed, spring->nodes[k / 3], k % 3)];
}

static SpringState state_at(const Springs *springs, const Spring *spring, const double displacement[])
{
    double ends[2][3];
    gather_ends(springs, spring, displacement, ends);
    return spring_state(&springs->model->mesh, spring, springs->theory, ends);
}

static double along_slope(const Springs *springs, const Spring *spring, const SpringState *state, const double values[])
{
    double ends[2][3];
    gather_ends(springs, spring, values, ends);
    return vector_dot(state->slope[0], ends[0]) + vector_dot(state->slope[1], ends[1]);
}

static void add_force(const Springs *springs, const Spring *spring, const SpringState *state, double force,
                      double forces[])
{
    for (int k = spring->nodes[0] == NO_NODE ? 3 : 0; k < 6; k++)
        forces[listed_unknown(springs->listed, spring->nodes[k / 3], k % 3)] += force * state->slope[k / 3][k % 3];
}

double springs_add_forces(const Springs *springs, const double displacement[], const double velocity[], double forces[])
{
    double power = 0;
    FOR_EACH (const Spring, spring, springs->model->couplings.springs) {
        const SpringState state = state_at(springs, spring, displacement);
        const double rate = velocity ? along_slope(springs, spring, &state, velocity) : 0;
        const double drag = (spring->damping + springs->stiffness_damping * state.stiffness) * rate;
        add_force(springs, spring, &state, state.force + drag, forces);
        power += drag * rate;
    }
    return power;
}

double springs_find_energy(const Springs *springs, const double displacement[])
{
    double energy = 0;
    FOR_EACH (const Spring, spring, springs->model->couplings.springs)
        energy += spring_energy(spring, springs->theory, state_at(springs, spring, displacement));
    return energy;
}

void springs_add_bound(const Springs *springs, bool of_damping, const double x[], double y[])
{
    FOR_EACH (const Spring, spring, springs->model->couplings.springs) {
        const SpringState state =
            spring_state(&springs->model->mesh, spring, SPRING_LINEARIZED, (const double[2][3]){{0}});
        const double(*points)[2] = spring->points;
        double steepest = spring->stiffness;
        for (int32_t k = 1; k < spring->point_count; k++)
            steepest = fmax(steepest, (points[k][1] - points[k - 1][1]) / (points[k][0] - points[k - 1][0]));
        const double constant = of_damping ? spring->damping + springs->stiffness_damping * steepest : steepest;
        add_force(springs, spring, &state, constant * along_slope(springs, spring, &state, x), y);
    }
}

void springs_add_blocks(const Springs *springs, const double displacement[], SpringShares shares,
                        const LooseBlocks *blocks)
{
    FOR_EACH (const Spring, spring, springs->model->couplings.springs) {
        const SpringState state = state_at(springs, spring, displacement);
        const double along = shares.stiffness * state.stiffness + shares.damping * spring->damping;
        const double *line = state.slope[1];
        for (int pair = spring->nodes[0] == NO_NODE ? 3 : 0; pair < 4; pair++) {
            const int a = pair / 2;
            const int b = pair % 2;
            const double across = (a == b ? 1 : -1) * shares.stress * state.lateral;
            double *block = loose_block(blocks, spring->nodes[a], spring->nodes[b]);
            for (int k = 0; k < 9; k++)
                block[block_place_of(k)] += along * state.slope[a][k / 3] * state.slope[b][k % 3] +
                                            across * ((k % 4 == 0) - line[k / 3] * line[k % 3]);
        }
    }
}
