/* The points of contact of one load step, in the back end. */
#ifndef SOLVER_DISCRETE_CONTACT_SEARCH_H
#define SOLVER_DISCRETE_CONTACT_SEARCH_H

#include "solver/discrete/problem.h"

typedef struct {
    const Problem *problem;
    const ContactSurfaces *surfaces;
    Pool pool;
    Arena arena, candidate_arena, point_arena;
    Pairing pairing;       /* its `contact` is what the other kernels take */
    int32_t point_count;   /* as contact_search_pair last found it */
    Placement *placements; /* room on the host */
} ContactSearch;

Status contact_search_open(const Problem *problem, ContactSearch *search, Error *err);
void contact_search_release(ContactSearch *search);

/* Puts the obstacles of a configuration at these poses. */
void contact_search_place(const ContactSearch *search, const Pose poses[], const Configuration *where);
/* Makes `now` that of the state's displacement, and of the placements that it has. */
void contact_search_gather(const ContactSearch *search);
void contact_search_copy(const ContactSearch *search, const Configuration *from, const Configuration *to);

/* How many indices to give a strided kernel that has at most this much work. */
int64_t contact_search_stride(const ContactSearch *search, int64_t most);
/* Queues a pairing in the `paired` configuration, which takes place if the flags say that it is due. */
void contact_search_queue(const ContactSearch *search);
/* Whether there is room for `margin` times what the flags ask for. */
bool contact_search_has_room(const ContactSearch *search, const PairingFlags *flags, double margin);
/* Makes somewhat more than that. The points are lost. */
Status contact_search_make_room(ContactSearch *search, const PairingFlags *flags, double margin, Error *err);
/* Pairs there at once, and makes room for `margin` times the points. */
Status contact_search_pair(ContactSearch *search, double margin, Error *err);

/* At the start of a load step, once it is paired there. An overlap of a pair that has not acted before becomes its
 * allowance, which a static step takes away over its time and a dynamic one keeps. Returns the largest of these over
 * the thickness of its element. */
double contact_search_allow_overlaps(const ContactSearch *search);

/* The share of it that the load steps before have left. */
double contact_allowance_left(const LoadStep *load_step);

/* The most that the obstacles move between two sets of poses, over the reach of their pairs. */
double contact_search_obstacle_drift(const ContactSearch *search, const Pose from[], const Pose to[]);

/* For a pair whose faces have gone further into each other than can be followed. */
Status contact_search_fail_as_too_deep(const ContactSearch *search, int32_t pair, Error *err);

#endif
