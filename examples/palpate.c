/* The loop of a surgical simulator: move the tool, advance the tissue by a millisecond, and read back its shape for
 * the screen and the force for the hand. A scripted hand stands in for the haptic device.
 *
 * Usage: palpate [CELLS [UPDATES]]. The default block has 105,456 tetrahedra. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <valence.h>

enum { STEPS_IN_UPDATE = 8 };

static const char model[] =
    "materials = ( { region = \"all\"; model = \"neo_hookean\"; shear = 1000; bulk = 20000; density = 1000; } );"
    "constraints = ( { on = \"table\"; fix = \"xyz\"; } );"
    "obstacles = ( { name = \"finger\"; shape = \"sphere\"; point = [0.05, 0.05, 0.12]; radius = 0.02; } );"
    "analysis = { type = \"explicit\"; time_step = 1.25e-4; end_time = 3600; damping = 30; };";

static void check(valence *session, valence_status status)
{
    if (status == VALENCE_OK)
        return;
    fprintf(stderr, "palpate: %s\n", valence_error(session));
    exit((int)status);
}

/* A cube of 0.1 m, with six tetrahedra a cell. Arrays may be added in any number of pieces. */
static void add_block(valence *session, int cells)
{
    static const int tets[24] = {0, 1, 3, 7, 0, 3, 2, 7, 0, 2, 6, 7, 0, 6, 4, 7, 0, 4, 5, 7, 0, 5, 1, 7};
    const int side = cells + 1;
    for (int32_t n = 0; n < side * side * side; n++) {
        const int place[3] = {n % side, n / side % side, n / side / side};
        const double position[3] = {0.1 * place[0] / cells, 0.1 * place[1] / cells, 0.1 * place[2] / cells};
        check(session, valence_add_nodes(session, 1, position));
    }
    for (int32_t n = 0; n < side * side; n++)
        check(session, valence_add_node_set(session, "table", 1, &n));
    for (int c = 0; c < cells * cells * cells; c++) {
        const int first = c % cells + side * (c / cells % cells + side * (c / cells / cells));
        int32_t nodes[24];
        for (int k = 0; k < 24; k++)
            nodes[k] = first + tets[k] % 2 + side * (tets[k] / 2 % 2 + side * (tets[k] / 4));
        check(session, valence_add_elements(session, "tet4", 6, nodes, NULL));
    }
}

static double seconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
    const long updates = argc > 2 ? strtol(argv[2], NULL, 10) : 3000;
    valence *session = valence_new();
    if (!session)
        return VALENCE_MACHINE;
    add_block(session, argc > 1 ? (int)strtol(argv[1], NULL, 10) : 26);
    check(session, valence_load_text(session, model));
    check(session, valence_step(session, 0)); /* prepares the back end */

    const double start = seconds();
    for (long update = 1; update <= updates; update++) {
        const double time = valence_time(session);
        const double hand[3] = {0.01 * sin(3 * time), 0, -0.005 * (1 - cos(6 * time))};
        const double *displacement = NULL;
        int64_t count = 0;
        double force[3];
        check(session, valence_move_obstacle(session, "finger", hand));
        check(session, valence_step(session, STEPS_IN_UPDATE));
        check(session, valence_read(session, "displacement", &displacement, &count));
        check(session, valence_obstacle_force(session, "finger", force));
        if (update % 250)
            continue;
        double dent = 0;
        for (int64_t k = 2; k < count; k += 3)
            dent = fmax(dent, -displacement[k]);
        printf("%.2f s: a dent of %4.1f mm, %.3f N on the finger\n", valence_time(session), 1e3 * dent, force[2]);
    }
    printf("%.0f updates a second\n", (double)updates / (seconds() - start));
    valence_free(session);
    return 0;
}
