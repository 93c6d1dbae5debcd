/* What the parts of the CUDA back end share. All work goes through one stream. */
#ifndef GPU_DEVICE_H
#define GPU_DEVICE_H

#include "gpu/facts.h"
#include "gpu/recipes.h"
#include "solver/backend.h"

typedef struct {
    Recipe recipe;
    CUmodule module;
} Program;

typedef struct {
    TableVariant variant;
    CUfunction kernels[KERNEL_COUNT];
} KernelTable;

typedef struct {
    Backend backend;
    Pool pool;
    Driver driver;
    Cusparse cusparse;
    Compiler compiler;
    GpuFacts facts;
    GpuFeatures features;
    CUcontext context;
    CUstream stream;
    CUmemoryPool memory_pool; /* NULL where the device has none */
    CUevent mark;             /* NULL until it is needed */
    bool has_mailbox_on_device;
    LIST(Program) programs;
    LIST(KernelTable) tables;
    double *partial_results; /* of a reduction: host memory that the device can write */
    double *device_results;  /* the same on the device, for a reduction whose value stays there */
} Gpu;

static inline Gpu *gpu_of(Backend *backend)
{
    return (Gpu *)backend;
}

/* Records a failure in the back end. Returns whether there has been none. */
bool gpu_check(Gpu *gpu, CUresult result, const char *call);

/* The context is current only during a call, so that any thread may make it, and the thread keeps its own device. */
bool gpu_enter(Gpu *gpu);
CUresult gpu_leave(Gpu *gpu, CUresult result);
#define DRIVER_RESULT(gpu, function, ...) \
    (gpu_enter(gpu) ? gpu_leave(gpu, (gpu)->driver.function(__VA_ARGS__)) : CUDA_ERROR_INVALID_CONTEXT)

/* The first is skipped after a failure; the second, for cleaning up, never is. */
#define DRIVER(gpu, function, ...)                                                                                \
    gpu_check(gpu, (gpu)->backend.status == STATUS_OK ? DRIVER_RESULT(gpu, function, __VA_ARGS__) : CUDA_SUCCESS, \
              #function)
#define DRIVER_ALWAYS(gpu, function, ...) gpu_check(gpu, DRIVER_RESULT(gpu, function, __VA_ARGS__), #function)

/* The driver has integers for what the kernels know as pointers. */
typedef union {
    CUdeviceptr address;
    void *pointer;
} DeviceMemory;

/* A kernel that takes one structure, and the shape of its blocks. */
typedef struct {
    CUfunction kernel;
    int block_size;
    size_t shared_bytes;
    bool overlaps;    /* it calls await_earlier_kernels, and may start before they end */
    bool cooperative; /* its blocks wait for each other */
} Launcher;

/* Ahead of their use, so that those which must be compiled are compiled side by side. */
void gpu_load_programs(Gpu *gpu, const Recipe recipes[], int count);
/* Finds the kernels of a group of the table. */
void gpu_bind_group(Gpu *gpu, KernelGroup group, TableVariant variant);

/* Finds the launcher's kernel, and allows it the device's shared memory. */
void gpu_bind(Gpu *gpu, const Recipe *recipe, const char *name, Launcher *launcher);
void gpu_launch(Gpu *gpu, const Launcher *launcher, int64_t blocks, const void *arguments);
void gpu_launch_with(Gpu *gpu, const Launcher *launcher, int64_t blocks, void *parameters[]); /* several of them */
int gpu_blocks_at_once(Gpu *gpu, const Launcher *launcher); /* on one multiprocessor */
void gpu_describe_kernel(Gpu *gpu, const Launcher *launcher, AssemblyFacts *facts);

/* Fills the table of shape functions that gpu/kernels/shapes.cuh declares. */
void gpu_upload_shapes(Gpu *gpu, const Recipe *recipe, ElementKind kind, const PointTable *table, Precision precision);

int32_t gpu_patch_size(const Backend *backend, const Model *model, ElementKind kind, Precision precision);
bool gpu_patches_fit(const Backend *backend, const Layout *layout, Precision precision);
Status gpu_arrange_patches(const Model *model, Precision precision, Layout *layout, Error *err);
Status gpu_plan_forces(Backend *backend, const ForceRequest *request, ForceAssembly **assembly, Error *err);
Status gpu_plan_stiffness(Backend *backend, const StiffnessRequest *request, StiffnessAssembly **assembly, Error *err);
Status gpu_plan_product(Backend *backend, const BlockMatrix *matrix, Product **product, Error *err);

#endif
