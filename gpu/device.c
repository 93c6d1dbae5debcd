#include "gpu/device.h"

#include <string.h>

bool gpu_check(Gpu *gpu, cudaError_t result, const char *call)
{
    if (result != cudaSuccess)
        backend_fail(&gpu->backend, STATUS_MACHINE, "the GPU failed in %.*s: %s", (int)strcspn(call, "("), call,
                     cudaGetErrorString(result));
    return gpu->backend.status == STATUS_OK;
}

bool gpu_check_driver(Gpu *gpu, CUresult result, const char *call)
{
    const char *cause = NULL;
    if (result != CUDA_SUCCESS)
        backend_fail(&gpu->backend, STATUS_MACHINE, "the GPU failed in %s: %s", call,
                     gpu->driver.cuGetErrorString(result, &cause) == CUDA_SUCCESS ? cause : "an unknown error");
    return gpu->backend.status == STATUS_OK;
}

static Status load_program(Gpu *gpu, const Recipe *recipe, Error *err)
{
    FileContents binary = {0};
    Program program = {.recipe = *recipe};
    TRY(recipe_fetch(recipe, 10 * gpu->properties.major + gpu->properties.minor, &gpu->pool, &binary, err));
    RESERVE(&gpu->pool, gpu->programs.items, gpu->programs.capacity, gpu->programs.count + 1);
    if (DRIVER(gpu, cuModuleLoadData, &program.module, binary.bytes))
        gpu->programs.items[gpu->programs.count++] = program;
    return STATUS_OK;
}

/* Compiles and loads a program on its first use. NULL after a failure. */
static CUmodule gpu_program(Gpu *gpu, const Recipe *recipe)
{
    for (int64_t p = 0; gpu->backend.status == STATUS_OK; p++) {
        if (p == gpu->programs.count) {
            Error err;
            if (load_program(gpu, recipe, &err) != STATUS_OK)
                backend_fail(&gpu->backend, STATUS_MACHINE, "%s", err.message);
            if (gpu->backend.status != STATUS_OK)
                break;
        }
        const Program *program = &gpu->programs.items[p];
        if (program->recipe.max_registers == recipe->max_registers && strcmp(program->recipe.text, recipe->text) == 0)
            return program->module;
    }
    return NULL;
}

static int kernel_attribute(Gpu *gpu, const Launcher *launcher, CUfunction_attribute attribute)
{
    int value = 0;
    DRIVER(gpu, cuFuncGetAttribute, &value, attribute, launcher->kernel);
    return value;
}

void gpu_bind(Gpu *gpu, const Recipe *recipe, const char *name, Launcher *launcher)
{
    CUmodule module = gpu_program(gpu, recipe);
    DRIVER(gpu, cuModuleGetFunction, &launcher->kernel, module, name);
    const size_t most_shared = gpu->properties.sharedMemPerBlockOptin -
                               (size_t)kernel_attribute(gpu, launcher, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    if (launcher->shared_bytes > most_shared)
        backend_fail(&gpu->backend, STATUS_BAD_INPUT,
                     "a block of %d threads would need %zu bytes of shared memory, and the GPU has %zu; lower "
                     "assembly.block_size",
                     launcher->block_size, launcher->shared_bytes, most_shared);
    DRIVER(gpu, cuFuncSetAttribute, launcher->kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
           (int)most_shared);
}

void gpu_launch(Gpu *gpu, const Launcher *launcher, int64_t blocks, const void *arguments)
{
    CUlaunchAttribute attribute = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                   .value.programmaticStreamSerializationAllowed = 1};
    if (launcher->cooperative)
        attribute = (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    const CUlaunchConfig config = {(unsigned)blocks,
                                   1,
                                   1,
                                   (unsigned)launcher->block_size,
                                   1,
                                   1,
                                   .sharedMemBytes = (unsigned)launcher->shared_bytes,
                                   .hStream = gpu->stream,
                                   .attrs = &attribute,
                                   .numAttrs =
                                       launcher->cooperative || (launcher->overlaps && gpu->properties.major >= 9)};
    if (blocks)
        DRIVER(gpu, cuLaunchKernelEx, &config, launcher->kernel, (void *[]){(void *)arguments}, NULL);
}

int gpu_blocks_at_once(Gpu *gpu, const Launcher *launcher)
{
    int blocks = 0;
    DRIVER(gpu, cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, launcher->kernel, launcher->block_size,
           launcher->shared_bytes);
    return blocks;
}

void gpu_describe_kernel(Gpu *gpu, const Launcher *launcher, AssemblyFacts *facts)
{
    const int blocks = gpu_blocks_at_once(gpu, launcher);
    facts->block_size = launcher->block_size;
    facts->registers = kernel_attribute(gpu, launcher, CU_FUNC_ATTRIBUTE_NUM_REGS);
    facts->spill_bytes = kernel_attribute(gpu, launcher, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
    facts->occupancy = (double)blocks * launcher->block_size / gpu->properties.maxThreadsPerMultiProcessor;
}

void gpu_upload_shapes(Gpu *gpu, const Recipe *recipe, ElementKind kind, Precision precision)
{
    const PointTable *table = &element_table(kind)->stress;
    double values[MAX_POINTS * (3 * MAX_NODES + 4)];
    int count = 0;
    for (int q = 0; q < table->rule.count; q++) {
        for (int k = 0; k < 3 * element_type(kind)->node_count; k++)
            values[count++] = table->gradient[q][k / 3][k % 3];
        values[count++] = table->rule.weight[q];
        for (int i = 0; i < 3; i++)
            values[count++] = table->rule.position[q][i];
    }
    union {
        CUdeviceptr address;
        void *pointer;
    } shapes = {0};
    CUmodule module = gpu_program(gpu, recipe);
    DRIVER(gpu, cuModuleGetGlobal, &shapes.address, NULL, module, "shapes");
    upload_reals(&gpu->backend, precision, shapes.pointer, values, count);
}
