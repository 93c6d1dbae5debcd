#include "solver/discrete/contact/search.h"

#include "solver/model/mpc.h"

#include <string.h>

static Status upload_step(ContactSearch *search, Error *err)
{
    const LoadStep *load_step = search->problem->load_step;
    const Surfaces *host = &search->surfaces->host;
    SCRATCH(scratch);
    Interaction *interactions = NULL;
    uint8_t *held = NULL;
    ALLOCATE(&scratch, interactions, host->pair_count);
    ALLOCATE(&scratch, held, host->body_node_count);
    for (int32_t p = 0; p < host->pair_count; p++)
        interactions[p] = load_step_interaction(load_step, p);
    for (int32_t n = 0; n < host->body_node_count; n++)
        held[n] = (uint8_t)load_step_held_global_axes(load_step, search->surfaces->mesh_nodes[n]);
    search->pairing.contact.interactions = UPLOAD(&search->arena, interactions, host->pair_count);
    search->pairing.contact.held = UPLOAD(&search->arena, held, host->body_node_count);
    return STATUS_OK;
}

Status contact_search_open(const Problem *problem, ContactSearch *search, Error *err)
{
    const ContactSurfaces *surfaces = &problem->discretization->contact;
    const Surfaces *host = &surfaces->host;
    *search = (ContactSearch){problem, surfaces, .arena.backend = problem->backend,
                              .candidate_arena.backend = problem->backend, .point_arena.backend = problem->backend};
    Arena *arena = &search->arena;
    SurfaceContact *contact = &search->pairing.contact;
    *contact = (SurfaceContact){surfaces->device,
                                .allowance_share = 1,
                                .is_explicit = problem->load_step->analysis.type == ANALYSIS_EXPLICIT,
                                .is_nodal = surfaces->is_nodal,
                                .node_records = problem->state->contact_nodes,
                                .face_records = problem->state->contact_faces};
    TRY(upload_step(search, err));
    ALLOCATE(&search->pool, search->placements, host->obstacle_count);
    Configuration *const configurations[] = {&contact->paired, &contact->start, &contact->now};
    for (int k = 0; k < COUNT_OF(configurations); k++) {
        NEW_ARRAY(arena, configurations[k]->displacement, 3 * (int64_t)host->node_count);
        NEW_ARRAY(arena, configurations[k]->placements, host->obstacle_count);
    }
    NEW_ARRAY(arena, contact->flags, 1);
    NEW_ARRAY(arena, contact->extents, BRANCHES * (int64_t)surfaces->fork_count);
    NEW_ARRAY(arena, contact->frames, host->slave_count);
    NEW_ARRAY(arena, contact->starts, host->face_count + 1);
    NEW_ARRAY(arena, contact->busy_faces, host->body_face_count);
    NEW_ARRAY(arena, contact->busy_count, 1);
    NEW_ARRAY(arena, search->pairing.candidate_count, 1);
    NEW_ARRAY(arena, search->pairing.ranges, host->slave_count);
    NEW_ARRAY(arena, contact->sums, MAX_SIDE_NODES * (int64_t)host->body_face_count);
    NEW_ARRAY(arena, search->pairing.counts, host->face_count);
    NEW_ARRAY(arena, search->pairing.chunks, DIVIDE_UP(host->face_count, SCAN_CHUNK));
    return backend_finish(problem->backend, err);
}

void contact_search_release(ContactSearch *search)
{
    arena_release(&search->point_arena);
    arena_release(&search->candidate_arena);
    arena_release(&search->arena);
    pool_release(&search->pool);
}

void contact_search_place(const ContactSearch *search, const Pose poses[], const Configuration *where)
{
    const int32_t count = search->surfaces->host.obstacle_count;
    for (int32_t o = 0; o < count; o++) {
        memcpy(search->placements[o].shift, poses[o].shift, sizeof poses[o].shift);
        pose_turn_tensor(&poses[o], search->placements[o].turn);
    }
    backend_copy(search->arena.backend, where->placements, search->placements, sizeof(Placement) * count, TO_BACKEND);
}

void contact_search_gather(const ContactSearch *search)
{
    const Problem *problem = search->problem;
    RUN(problem->backend, gather_surface_motion, search->surfaces->host.node_count, search->pairing.contact,
        problem->discretization->precision == PRECISION_SINGLE, problem->state->displacement);
}

void contact_search_copy(const ContactSearch *search, const Configuration *from, const Configuration *to)
{
    const Surfaces *host = &search->surfaces->host;
    Backend *backend = search->arena.backend;
    backend_copy(backend, to->displacement, from->displacement, sizeof(double[3]) * host->node_count, WITHIN_BACKEND);
    backend_copy(backend, to->placements, from->placements, sizeof(Placement) * host->obstacle_count, WITHIN_BACKEND);
}

/* Blocks that find no work take time too, so a device gets only enough to fill it. */
int64_t contact_search_stride(const ContactSearch *search, int64_t most)
{
    enum { ENOUGH = 1 << 17 };
    const Backend *backend = search->arena.backend;
    return backend->on_host ? most : MIN(DIVIDE_UP(most, GPU_LANES) * GPU_LANES, ENOUGH);
}

static void run_strided(const ContactSearch *search, Kernel kernel, int64_t most)
{
    Pairing pairing = search->pairing;
    pairing.stride = contact_search_stride(search, most);
    backend_run(search->arena.backend, kernel, pairing.stride, &pairing);
}

void contact_search_queue(const ContactSearch *search)
{
    const ContactSurfaces *surfaces = search->surfaces;
    const Surfaces *host = &surfaces->host;
    Backend *backend = search->arena.backend;
    const int64_t lanes = backend_lanes(backend);
    Pairing pairing = search->pairing;
    for (int32_t level = 0; level < surfaces->levels.count; level++) {
        pairing.level = surfaces->level_forks + surfaces->levels.start[level];
        backend_run(backend, KERNEL_fit_branch, BRANCHES * (int64_t)lists_length(&surfaces->levels, level), &pairing);
    }
    backend_run(backend, KERNEL_find_candidates, host->slave_count, &pairing);
    run_strided(search, KERNEL_clip_candidates, pairing.candidate_capacity);
    backend_run(backend, KERNEL_start_points, DIVIDE_UP(host->face_count, SCAN_CHUNK) * lanes, &pairing);
    backend_run(backend, KERNEL_list_origins, host->slave_count, &pairing);
    run_strided(search, KERNEL_make_points, pairing.contact.capacity);
    if (host->body_face_count > host->slave_count)
        run_strided(search, KERNEL_sort_places, host->body_face_count * lanes);
}

bool contact_search_has_room(const ContactSearch *search, const PairingFlags *flags, double margin)
{
    return margin * flags->needed_candidates <= search->pairing.candidate_capacity &&
           margin * flags->needed_points <= search->pairing.contact.capacity;
}

static Status renew_arena(Arena *arena, double bytes, Error *err)
{
    Backend *backend = arena->backend;
    arena_release(arena);
    *arena = (Arena){.backend = backend};
    return backend->operations->require(backend, bytes, err);
}

Status contact_search_make_room(ContactSearch *search, const PairingFlags *flags, double margin, Error *err)
{
    /* A segment has up to 42 points, which count on both of its faces. */
    enum { MOST_CANDIDATES = INT32_MAX / (2 * 42) };
    static const double growth = 1.5;
    Pairing *pairing = &search->pairing;
    SurfaceContact *contact = &pairing->contact;
    if (flags->needed_candidates > MOST_CANDIDATES / margin)
        return FAIL(err, STATUS_BAD_INPUT, "the contacts have over %.0f pairs of faces that are near each other",
                    MOST_CANDIDATES / margin);
    if (margin * flags->needed_candidates > pairing->candidate_capacity) {
        const double count = fmin(ceil(growth * margin * flags->needed_candidates), MOST_CANDIDATES);
        TRY(renew_arena(&search->candidate_arena, count * sizeof(Candidate), err));
        pairing->candidate_capacity = (int32_t)count;
        NEW_ARRAY(&search->candidate_arena, pairing->candidates, pairing->candidate_capacity);
        NEW_ARRAY(&search->candidate_arena, pairing->masters, pairing->candidate_capacity);
    }
    if (margin * flags->needed_points > contact->capacity) {
        const double count = fmin(growth * margin * flags->needed_points, INT32_MAX);
        TRY(renew_arena(&search->point_arena, count * (sizeof(ContactPoint) + sizeof(PointResponse)), err));
        contact->capacity = (int32_t)count;
        NEW_ARRAY(&search->point_arena, contact->points, contact->capacity);
        NEW_ARRAY(&search->point_arena, contact->responses, contact->capacity);
        NEW_ARRAY(&search->point_arena, contact->overclosures, contact->is_explicit ? contact->capacity : 0);
        NEW_ARRAY(&search->point_arena, contact->places, contact->capacity);
        NEW_ARRAY(&search->point_arena, pairing->origins, contact->capacity);
    }
    return STATUS_OK;
}

Status contact_search_pair(ContactSearch *search, double margin, Error *err)
{
    const SurfaceContact *contact = &search->pairing.contact;
    Backend *backend = search->arena.backend;
    for (;;) {
        PairingFlags flags = {.is_due = 1};
        backend_copy(backend, contact->flags, &flags, sizeof flags, TO_BACKEND);
        contact_search_queue(search);
        backend_copy(backend, &flags, contact->flags, sizeof flags, TO_HOST);
        TRY(backend_finish(backend, err));
        search->point_count = flags.needed_points;
        if (contact_search_has_room(search, &flags, margin))
            return STATUS_OK;
        TRY(contact_search_make_room(search, &flags, margin, err));
    }
}

/* The last that moved the body; NULL where there is none. */
static const LoadStep *step_before(const LoadStep *load_step)
{
    for (int32_t k = load_step->index; k-- > 0;)
        if (!analysis_is_eigenproblem(load_step->model->load_steps.items[k].analysis.type))
            return &load_step->model->load_steps.items[k];
    return NULL;
}

double contact_allowance_left(const LoadStep *load_step)
{
    const LoadStep *before = step_before(load_step);
    return before && before->analysis.type != ANALYSIS_NONLINEAR_STATIC;
}

/* In dynamics a law with a stiffness is let push, since that may be the preload that the user means. */
double contact_search_allow_overlaps(const ContactSearch *search)
{
    const LoadStep *load_step = search->problem->load_step;
    const LoadStep *before = step_before(load_step);
    const Surfaces *host = &search->surfaces->host;
    ARENA(arena, search->arena.backend);
    Allowances allowances = {search->pairing.contact, .kept_share = contact_allowance_left(load_step)};
    uint8_t *are_new = arena_allocate(&arena, host->pair_count, sizeof *are_new);
    for (int32_t p = 0; p < host->pair_count; p++) {
        const PressureLaw law = load_step_interaction(load_step, p).law;
        const uint8_t is_new = (!before || load_step_interaction(before, p).is_removed) &&
                               (law == PRESSURE_HARD || load_step->analysis.type == ANALYSIS_NONLINEAR_STATIC);
        backend_copy(arena.backend, are_new + p, &is_new, 1, TO_BACKEND);
    }
    allowances.contact.allowance_share = 0;
    allowances.are_new = are_new;
    return backend_run(arena.backend, KERNEL_renew_allowance, host->slave_count, &allowances);
}

double contact_search_obstacle_drift(const ContactSearch *search, const Pose from[], const Pose to[])
{
    const Surfaces *host = &search->surfaces->host;
    double drift = 0;
    for (int32_t o = 0; o < host->obstacle_count; o++) {
        const SurfacePair *pair = &host->pairs[host->pair_count - host->obstacle_count + o];
        const double way = sqrt(square_distance(from[o].shift, to[o].shift)) +
                           sqrt(square_distance(from[o].turn, to[o].turn)) * pair->extent;
        drift = fmax(drift, way / pair->reach);
    }
    return drift;
}

Status contact_search_fail_as_too_deep(const ContactSearch *search, int32_t pair, Error *err)
{
    error_format(err, "at ");
    model_describe_interaction(search->problem->model, pair, err);
    error_append(err, " the surfaces are forced nearly an element deep into each other");
    return STATUS_FAILED;
}
