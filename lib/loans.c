/* Lending fields in the back end's memory. Each is a copy in the mesh's order, since the state has the layout's. */
#include "lib/session.h"

/* A borrower may give an array back while its own kernels are still queued. */
static void wait_for_borrowers(Backend *backend)
{
    if (backend->operations->wait_for_device)
        backend->operations->wait_for_device(backend);
}

void loans_release(Loans *loans)
{
    if (loans->arrays.count)
        wait_for_borrowers(loans->arena.backend);
    arena_release(&loans->arena);
}

static Status find_free_array(valence *session, int64_t count, Loan **found, Error *err)
{
    Loans *loans = &session->loans;
    FOR_EACH (Loan, loan, loans->arrays)
        if (!loan->is_out && loan->count == count) {
            wait_for_borrowers(session->backend);
            *found = loan;
            return STATUS_OK;
        }
    loans->arena.backend = session->backend;
    APPEND(&session->pool, loans->arrays, (Loan){arena_allocate(&loans->arena, count, sizeof(double)), .count = count});
    *found = &loans->arrays.items[loans->arrays.count - 1];
    return STATUS_OK;
}

static void gather_displacement(valence *session, double *values)
{
    const Problem *problem = &session->simulation.problem;
    Loans *loans = &session->loans;
    if (!loans->node_of_mesh)
        loans->node_of_mesh = UPLOAD(&loans->arena, problem->layout->node_of_mesh, problem->layout->node_count);
    RUN(problem->backend, move_listed, 3 * (int64_t)problem->layout->node_count, LISTED_FETCH, 3, loans->node_of_mesh,
        values, problem->state->displacement, problem->discretization->precision == PRECISION_SINGLE);
}

Status session_fetch_displacement(valence *session, double values[][3], Error *err)
{
    const int32_t count = session->job.model.mesh.node_count;
    Loans *loans = &session->loans;
    loans->arena.backend = session->backend;
    if (!loans->staging)
        NEW_ARRAY(&loans->arena, loans->staging, 3 * (int64_t)count);
    gather_displacement(session, loans->staging);
    backend_copy(session->backend, values, loans->staging, sizeof *values * count, TO_HOST);
    return backend_finish(session->backend, err);
}

static Status lend(valence *session, const char *field, const double **values, int64_t *count, Error *err)
{
    const double *on_host = NULL;
    Loan *loan = NULL;
    *count = 3 * (int64_t)session->job.model.mesh.node_count;
    if (!session_is_live_displacement(session, field))
        TRY(session_read(session, field, &on_host, count, err));
    TRY(find_free_array(session, *count, &loan, err));
    if (on_host)
        backend_copy(session->backend, loan->values, on_host, (size_t)*count * sizeof *on_host, TO_BACKEND);
    else
        gather_displacement(session, loan->values);
    TRY(backend_finish(session->backend, err));
    loan->is_out = true;
    *values = loan->values;
    return STATUS_OK;
}

valence_status valence_borrow(valence *session, const char *field, const double **values, int64_t *count)
{
    SERVE_GIVEN(session, lend(session, field, values, count, err), field, values, count);
}

static Status take_back(valence *session, const double *values, Error *err)
{
    FOR_EACH (Loan, loan, session->loans.arrays)
        if (loan->is_out && loan->values == values) {
            loan->is_out = false;
            return STATUS_OK;
        }
    return FAIL(err, STATUS_BAD_INPUT, "these values are not on loan from this session");
}

valence_status valence_give_back(valence *session, const double *values)
{
    SERVE_GIVEN(session, take_back(session, values, err), values);
}
