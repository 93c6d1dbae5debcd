/* The table of operations that analyses are written over.
 *
 * Work may be queued, so a failure cannot be reported by the call that caused it. The first one is kept;
 * from then on every operation does nothing, reductions give NaN, and backend_finish reports it. */
#ifndef SOLVER_BACKEND_H
#define SOLVER_BACKEND_H

#include "base/ranks.h"
#include "solver/arena.h"
#include "solver/assembly/assembly.h"
#include "solver/kernels/table.h"

typedef enum { TO_BACKEND, TO_HOST, WITHIN_BACKEND } Direction;

/* y = A x, for one matrix whose values may change between calls. */
typedef struct Product Product;
struct Product {
    void (*apply)(Product *product, const double *x, double *y);
    void (*release)(Product *product);
};

typedef struct {
    void *(*allocate)(Backend *backend, size_t bytes); /* zeroed */
    void (*release)(Backend *backend, void *memory);
    void (*copy)(Backend *backend, void *to, const void *from, size_t bytes, Direction direction);
    void (*clear)(Backend *backend, void *memory, size_t bytes);
    /* Returns the value of a reduction, which is combined in a fixed order. */
    double (*run)(Backend *backend, Kernel kernel, int64_t count, const void *arguments);
    /* Leaves that value in the back end, and does not wait for it. NULL where there is no queue. */
    void (*run_into)(Backend *backend, Kernel kernel, int64_t count, const void *arguments, double *value);
    /* Readies the whole table ahead of its use, for these different behaviours. It may be NULL. */
    void (*load_kernels)(Backend *backend, const Behaviour behaviours[], int count);
    void (*wait)(Backend *backend);
    /* Also for what other libraries have queued on the device. NULL where there is no queue. */
    void (*wait_for_device)(Backend *backend);
    /* Marks a place in the queue, and waits for the work before it alone. Both are NULL where there is no queue. */
    void (*mark)(Backend *backend);
    void (*wait_for_mark)(Backend *backend);
    /* Replaces the mailbox, with memory that both its kernels and MPI can reach. */
    void (*resize_mailbox)(Backend *backend, size_t bytes);
    /* Refuses a model that needs more than is free. */
    Status (*require)(Backend *backend, double bytes, Error *err);

    /* How many elements of this kind a patch should have. */
    int32_t (*patch_size)(const Backend *backend, const Model *model, ElementKind kind, Precision precision);
    bool (*patches_fit)(const Backend *backend, const Layout *layout, Precision precision);
    /* Orders the elements and nodes within patches as its explicit kernels want them. It may be NULL. */
    Status (*arrange_patches)(const Model *model, Precision precision, Layout *layout, Error *err);

    /* On failure these may leave a half-built object for its release function. */
    Status (*plan_forces)(Backend *backend, const ForceRequest *request, ForceAssembly **assembly, Error *err);
    Status (*plan_stiffness)(Backend *backend, const StiffnessRequest *request, StiffnessAssembly **assembly,
                             Error *err);
    Status (*plan_product)(Backend *backend, const BlockMatrix *matrix, Product **product, Error *err);
    void (*close)(Backend *backend);
} BackendOperations;

struct Backend {
    const BackendOperations *operations;
    const char *name; /* "cpu" or "gpu" */
    char description[320];
    bool on_host;        /* its memory is the host's */
    int double_slowdown; /* of its arithmetic in double precision against single, where it is known */
    int64_t bytes, peak_bytes;
    Ranks *ranks;  /* NULL by itself; with them, its reductions are over all */
    void *mailbox; /* for the messages of halos */
    size_t mailbox_size;
    Status status;
    Error failure;
};

/* What its kernels know as WARP_LANES. */
static inline int backend_lanes(const Backend *backend)
{
    return backend->on_host ? WARP_LANES : GPU_LANES;
}

/* For back ends: records a failure unless there already is one. */
void backend_fail(Backend *backend, Status status, const char *format, ...) PRINTF_LIKE(3);

/* Waits for all queued work. */
Status backend_finish(Backend *backend, Error *err);

void backend_copy(Backend *backend, void *to, const void *from, size_t bytes, Direction direction);
void backend_clear(Backend *backend, void *memory, size_t bytes);
double backend_run(Backend *backend, Kernel kernel, int64_t count, const void *arguments);
void backend_run_into(Backend *backend, Kernel kernel, int64_t count, const void *arguments, double *value);
void backend_close(Backend **backend);
void product_release(Product **product);

/* Runs a kernel of solver/kernels/table.h for `count` indices, with the fields of its arguments. */
#define RUN(backend, kernel, count, ...) \
    backend_run(backend, KERNEL_##kernel, count, &(kernel##_arguments){__VA_ARGS__})

/* The same for a reduction whose value later kernels read at `value`, so that the host need not wait for it. */
#define RUN_INTO(backend, value, kernel, count, ...) \
    backend_run_into(backend, KERNEL_##kernel, count, &(kernel##_arguments){__VA_ARGS__}, value)

#endif
