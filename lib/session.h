/* What stands behind the public handle. */
#ifndef LIB_SESSION_H
#define LIB_SESSION_H

#include "mesh/io/builder.h"
#include "output/fields.h"
#include "output/page.h"
#include "solver/ranks/distribution.h"
#include "solver/results/diagnostics.h"

#include <locale.h>
#include <valence.h>

typedef enum { BACKEND_AUTO, BACKEND_CPU, BACKEND_GPU, BACKEND_COUNT } BackendChoice;

enum { NOT_CHOSEN = -1 };

typedef struct {
    int backend, strategy, precision; /* the last two may be NOT_CHOSEN */
    int threads;                      /* 0 for OpenMP's default */
    const char *output;
    double progress_interval;
    LIST(const char *) overrides;
} SessionOptions;

/* The first report of progress of one kind, which its rate is measured from. */
typedef struct {
    Progress first;
    double seconds;
} ProgressRate;

/* Where a constraint, a load or an obstacle that the caller has moved is to be at the end of the next steps. */
typedef struct {
    bool moved;
    double value[3];
} Target;

/* Those of the load step under way, in one array. */
typedef struct {
    Pool pool;
    int64_t count;
    Target *all, *dirichlets, *obstacles, *turns, *loads;
} Targets;

/* What valence_set_material has changed. The pool has the words, the job's text and the materials' tables. */
typedef struct {
    Pool pool;
    LIST(const char *) words; /* that follow the overrides */
} Revision;

typedef struct {
    double *values;
    int64_t count;
    bool is_out;
} Loan;

/* The arrays of valence_borrow. Those that have come back are lent again. */
typedef struct {
    Arena arena;
    LIST(Loan) arrays;
    const int32_t *node_of_mesh; /* in the back end */
    double *staging;             /* likewise, for a displacement on its way to the host */
} Loans;

struct valence {
    Pool pool;
    Error error;
    locale_t locale, caller_locale;
    valence_listener listener;
    void *context;
    Log log;
    ProgressRate rate_from;
    double progress_told_at;
    Journal journal, journal_of_loading;
    SessionOptions options;
    Mesh arrays;
    MeshBuilder builder; /* of that mesh */
    GivenFields given_fields;

    bool loaded, started;
    Path config_path;
    Job job;
    const char *loaded_text; /* of the job */
    Revision revision;
    uint64_t edition; /* no other model in the process has it, nor this one with other materials */
    Backend *backend;
    Distribution distribution; /* without ranks unless it has joined some */
    Backend *host;             /* for the whole simulation, beside ranks */
    int default_threads;       /* 0 for all */
    Simulation simulation;     /* opened by the first call that needs it */
    json_t *header;            /* what the reports of commands that solve start with */
    double read_seconds;

    json_t *earlier_steps; /* their summaries */
    int64_t restarted_at;  /* in the load step under way */
    bool told_of_end;
    Status failure; /* of a step or of loading, after which there can be no other */
    Targets targets;
    bool has_results; /* of the present state */
    Solution solution;
    Results results;
    Peaks peaks;
    Diagnostics diagnostics;
    FieldList fields;
    double (*displacement)[3];
    double (*reactions)[3]; /* between steps, without the results */
    bool has_reactions;
    Loans loans;
    json_t *report;
    char *report_text;
};

/* A call runs in the C locale with UTF-8 names, and with the session's threads. */
typedef struct {
    locale_t locale;
    int threads;
} Caller;

Caller session_enter(valence *session);
void session_leave(const Caller *caller);

/* The body of a public function: `call` may use `err`. */
#define SERVE(session, call)                                             \
    if (!(session))                                                      \
        return VALENCE_BAD_INPUT;                                        \
    SCOPED(session_leave) const Caller caller_ = session_enter(session); \
    (void)caller_;                                                       \
    Error *err = &(session)->error;                                      \
    return (valence_status)(call)

/* The same, where the arguments that follow must not be NULL. */
#define SERVE_GIVEN(session, call, ...)                                                          \
    SERVE(session, session_is_given(__func__, #__VA_ARGS__, (const void *const[]){__VA_ARGS__},  \
                                    sizeof((const void *[]){__VA_ARGS__}) / sizeof(void *), err) \
                       ? (call)                                                                  \
                       : STATUS_BAD_INPUT)

/* `names` has one for each argument, with commas between. */
bool session_is_given(const char *function, const char *names, const void *const arguments[], size_t count, Error *err);

void session_note(const valence *session, const char *format, ...) PRINTF_LIKE(2);

Status session_require_unloaded(const valence *session, Error *err);
Status session_load(valence *session, JobSource source, Error *err);
Status session_require_model(const valence *session, Error *err);
/* Opens the back ends of the other ranks, to go with its own. */
Status session_connect_ranks(valence *session, Error *err);
/* Refuses what only one process can do. */
Status session_require_one_rank(const valence *session, const char *what, Error *err);
/* Lays the model out for the back end, once, for a call that needs it at time 0. */
Status session_start(valence *session, Error *err);
void session_forget_state(valence *session);
void session_begin_edition(valence *session);
/* As valence_reset. */
Status session_reset(valence *session, Error *err);

/* Starts the first load step, or the next if one has just ended. */
Status session_require_procedure(valence *session, Error *err);
/* None is moved. */
Status session_open_targets(valence *session, Error *err);

/* Whether a field is the state's own displacement, which needs no results. */
bool session_is_live_displacement(const valence *session, const char *field);
Status session_read(valence *session, const char *field, const double **values, int64_t *count, Error *err);
/* A device puts it in the mesh's order faster than the host could. */
Status session_fetch_displacement(valence *session, double values[][3], Error *err);
void loans_release(Loans *loans);

/* These take over the report. The second puts the header before it. */
Status session_set_report(valence *session, json_t *report, Error *err);
Status session_set_model_report(valence *session, json_t *report, Error *err);

/* Of the solution, which it first takes from the procedure if there is none. */
Status session_require_results(valence *session, Error *err);
Status session_take_results(valence *session, Error *err);
Status session_summarize(valence *session, Error *err);

/* Keeps the summary of a load step that has ended, and stands before the next. */
Status session_leave_load_step(valence *session, Error *err);
/* Names the load step under way in the message of a failure, and passes the status on. */
Status session_locate(const valence *session, Status status, Error *err);

#endif
