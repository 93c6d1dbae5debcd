#include "solver/procedures/implicit/extrapolation.h"

void extrapolation_open(Equations *equations, Extrapolation *extrapolation)
{
    static const char *const names[EXTRAPOLATION_DEGREE] = {"first difference", "second difference", "third difference",
                                                            "fourth difference"};
    State *state = equations->problem->state;
    Arena *arena = &equations->arena;
    if (equations_are_linear(equations) || state->history || equations->stiffness.contact ||
        equations->stiffness.coupled)
        return;
    extrapolation->equations = equations;
    for (int k = 0; k < EXTRAPOLATION_DEGREE; k++) {
        NEW_ARRAY(arena, extrapolation->differences[k], equations->size);
        state_attach(state,
                     (Field){names[k], FIELD_NODAL, equations->size, extrapolation->differences[k], .is_new = true});
    }
    NEW_ARRAY(arena, extrapolation->spans, EXTRAPOLATION_DEGREE);
    state_attach_records(state, "spans of differences", extrapolation->spans, EXTRAPOLATION_DEGREE, sizeof(double));
}

static void read_spans(const Extrapolation *extrapolation, double spans[EXTRAPOLATION_DEGREE])
{
    backend_copy(extrapolation->equations->arena.backend, spans, extrapolation->spans,
                 sizeof(double[EXTRAPOLATION_DEGREE]), TO_HOST);
}

void extrapolation_record(const Extrapolation *extrapolation, const double *start, double duration)
{
    Equations *equations = extrapolation->equations;
    double before[EXTRAPOLATION_DEGREE] = {0};
    double spans[EXTRAPOLATION_DEGREE] = {duration};
    if (!equations)
        return;
    read_spans(extrapolation, before);
    double *next = equations->spare;
    COPY_VECTOR(equations, next, start);
    COMBINE(equations, 1 / duration, equations->displacement, -1 / duration, next);
    for (int k = 0; k < EXTRAPOLATION_DEGREE && spans[k] > 0; k++) {
        double *difference = extrapolation->differences[k];
        /* `difference` gains its change, which over the span is the next difference. */
        COMBINE(equations, -1, difference, 1, next);
        COMBINE(equations, 1, next, 1, difference);
        if (k + 1 < EXTRAPOLATION_DEGREE && before[k] > 0) {
            spans[k + 1] = duration + before[k];
            COMBINE(equations, 0, difference, 1 / spans[k + 1], next);
        }
    }
    backend_copy(equations->arena.backend, extrapolation->spans, spans, sizeof spans, TO_BACKEND);
}

/* The series is cut off where its terms stop shrinking, as after a corner of a curve. */
bool extrapolation_guess(const Extrapolation *extrapolation, double duration, double *increment)
{
    static const double most_ratio = 0.5;
    const Equations *equations = extrapolation->equations;
    double spans[EXTRAPOLATION_DEGREE] = {0};
    if (!equations)
        return false;
    Backend *backend = equations->arena.backend;
    read_spans(extrapolation, spans);
    backend_clear(backend, increment, sizeof *increment * equations->size);
    double factor = duration;
    double last = INFINITY;
    int count = 0;
    for (; count < EXTRAPOLATION_DEGREE && spans[count] > 0; count++) {
        const double *difference = extrapolation->differences[count];
        const double length = factor * sqrt(RUN(backend, dot, equations->size, difference, difference));
        if (!(length > 0 && length < most_ratio * last))
            break;
        COMBINE(equations, factor, difference, 1, increment);
        factor *= duration + spans[count];
        last = length;
    }
    return count > 0;
}
