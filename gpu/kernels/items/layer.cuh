/* Half of a trilinear hexahedron: one face and the four quadrature points next to it. The lane beside has the
 * opposite face, and sees the element upside down, so its corner (4 - k) % 4 lies above corner k.
 *
 * Natural coordinates run from 0 to 1, so the derivative along an edge is the difference of its ends, and the
 * derivative at a point is interpolated between four parallel edges. */

/* From each end of an edge to the nearer Gauss point. */
#define INSET ((real)0.21132486540518711775)

/* Moves two values from the ends of an edge to its Gauss points. The map is its own transpose. */
PORTABLE void blend(real *a, real *b)
{
    const real difference = *b - *a;
    *a += INSET * difference;
    *b -= INSET * difference;
}

PORTABLE void blend_face(real values[4])
{
    blend(&values[0], &values[1]);
    blend(&values[3], &values[2]);
    blend(&values[0], &values[3]);
    blend(&values[1], &values[2]);
}

PORTABLE real from_other_face(real value)
{
    return __shfl_xor_sync(ALL_LANES, value, 1);
}

/* One field's derivatives at the points, or the fluxes that go with them. Those within the face are the same
 * for two points each. */
typedef struct {
    real first[2], second[2], across[4];
} Slopes;

/* The corners at the ends of the face's edges along the first and the second coordinate. */
#define FIRST_FROM(edge) ((edge) ? 3 : 0)
#define FIRST_TO(edge) ((edge) ? 2 : 1)
#define SECOND_FROM(edge) ((edge) ? 1 : 0)
#define SECOND_TO(edge) ((edge) ? 2 : 3)

PORTABLE Slopes differentiate(const real values[4])
{
    Slopes slopes;
    real *across = slopes.across;
    UNROLL
    for (int k = 0; k < 4; k++)
        across[k] = from_other_face(values[(4 - k) % 4]) - values[k];
    UNROLL
    for (int e = 0; e < 2; e++) {
        slopes.first[e] =
            (values[FIRST_TO(e)] - values[FIRST_FROM(e)]) + INSET * (across[FIRST_TO(e)] - across[FIRST_FROM(e)]);
        slopes.second[e] =
            (values[SECOND_TO(e)] - values[SECOND_FROM(e)]) + INSET * (across[SECOND_TO(e)] - across[SECOND_FROM(e)]);
    }
    blend(&slopes.first[0], &slopes.first[1]);
    blend(&slopes.second[0], &slopes.second[1]);
    blend_face(across);
    return slopes;
}

/* The transpose of differentiate. */
PORTABLE void spread(Slopes fluxes, real forces[4])
{
    blend(&fluxes.first[0], &fluxes.first[1]);
    blend(&fluxes.second[0], &fluxes.second[1]);
    blend_face(fluxes.across);
    const real in_layer[4] = {-fluxes.first[0] - fluxes.second[0], fluxes.first[0] - fluxes.second[1],
                              fluxes.first[1] + fluxes.second[1], fluxes.second[0] - fluxes.first[1]};
    real above[4];
    UNROLL
    for (int k = 0; k < 4; k++)
        above[k] = fluxes.across[k] + INSET * in_layer[k];
    UNROLL
    for (int k = 0; k < 4; k++)
        forces[k] = in_layer[k] - above[k] + from_other_face(above[(4 - k) % 4]);
}

/* The edges that point q lies next to. */
#define FIRST_EDGE(q) ((q) / 2)
#define SECOND_EDGE(q) ((q) == 1 || (q) == 2)

PORTABLE void derivatives_at(const Slopes slopes[FIELDS], int q, real dx[9], real du[9])
{
    UNROLL
    for (int c = 0; c < FIELDS; c++) {
        real *column = c < 3 ? dx + c : du + c - 3;
        column[0] = slopes[c].first[FIRST_EDGE(q)];
        column[3] = slopes[c].second[SECOND_EDGE(q)];
        column[6] = slopes[c].across[q];
    }
}

/* The element's table counts its points along x, then y, then z. */
PORTABLE StateVariables variables_at(const PatchWork *work, int q)
{
    const bool upper = work->lane % 2;
    return variables_of(work, 0, upper ? 4 + FIRST_EDGE(q) + 2 * SECOND_EDGE(q) : SECOND_EDGE(q) + 2 * FIRST_EDGE(q));
}

/* Both lanes come to the same. */
PORTABLE real average_nodal_pressure(const PatchWork *work, const Slopes slopes[FIELDS])
{
    Projection mean = {};
    UNROLL
    for (int q = 0; q < 4; q++) {
        real dx[9];
        real du[9];
        derivatives_at(slopes, q, dx, du);
        point_project(BEHAVIOUR.law, 1, nullptr, dx, du, (real)(1.0 / 8), &mean);
    }
    mean.volume += from_other_face(mean.volume);
    mean.dilations[0] += from_other_face(mean.dilations[0]);
    projection_finish(1, &mean);
    return projected_hydrostatic_stress(1, work->parameters, &mean, nullptr);
}

/* The points take their turns backwards round the face, an order in which the plainest laws spill no register. */
PORTABLE bool add_point(const PatchWork *work, const Slopes slopes[FIELDS], real hydrostatic, int turn,
                        Slopes fluxes[3])
{
    const int q = (4 - turn) % 4;
    const int first = FIRST_EDGE(q);
    const int second = SECOND_EDGE(q);
    real dx[9];
    real du[9];
    real flux[9];
    derivatives_at(slopes, q, dx, du);
    const bool sound =
        point_flux(BEHAVIOUR, work->parameters, hydrostatic, variables_at(work, q), dx, du, (real)(1.0 / 8), flux);
    UNROLL
    for (int i = 0; i < 3; i++) {
        fluxes[i].first[first] = turn / 2 ? fluxes[i].first[first] + flux[i] : flux[i];
        fluxes[i].second[second] = turn % 2 ? fluxes[i].second[second] + flux[3 + i] : flux[3 + i];
        fluxes[i].across[q] = flux[6 + i];
    }
    return sound;
}

PORTABLE unsigned item_forces(PatchWork *work, Carry *carry)
{
    take_parameters(work, 0);
    StagedNode nodes[4];
    Slopes slopes[FIELDS];
    Slopes fluxes[3];
    real forces[3][4];
    bool sound = true;
    UNROLL
    for (int k = 0; k < 4; k++)
        nodes[k] = corner_node(work, k);
    UNROLL
    for (int c = 0; c < FIELDS; c++) {
        const real values[4] = {nodes[0].fields[c], nodes[1].fields[c], nodes[2].fields[c], nodes[3].fields[c]};
        slopes[c] = differentiate(values);
    }
    const real hydrostatic = BEHAVIOUR.formulation == FORMULATION_MIXED ? average_nodal_pressure(work, slopes) : 0;
    UNROLL
    for (int turn = 0; turn < 4; turn++)
        sound &= add_point(work, slopes, hydrostatic, turn, fluxes);
    UNROLL
    for (int i = 0; i < 3; i++)
        spread(fluxes[i], forces[i]);
    UNROLL
    for (int k = 0; k < 4; k++) {
        const real force[3] = {forces[0][k], forces[1][k], forces[2][k]};
        deliver_corner(work, carry, k, force);
    }
    sound &= (bool)__shfl_xor_sync(ALL_LANES, (int)sound, 1);
    return !sound && word_present(work->words[0]) && lane_index() % 2 == 0;
}
