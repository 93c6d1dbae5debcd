#include "gpu/device.h"

#include <string.h>

bool gpu_check(Gpu *gpu, cudaError_t result, const char *call)
{
    if (result != cudaSuccess)
        backend_fail(&gpu->backend, STATUS_MACHINE, "the GPU failed in %.*s: %s", (int)strcspn(call, "("), call,
                     cudaGetErrorString(result));
    return gpu->backend.status == STATUS_OK;
}

static Status load_program(Gpu *gpu, const Recipe *recipe, Error *err)
{
    FileContents binary = {0};
    Program program = {.recipe = *recipe};
    TRY(recipe_fetch(recipe, 10 * gpu->properties.major + gpu->properties.minor, &gpu->pool, &binary, err));
    RESERVE(&gpu->pool, gpu->programs.items, gpu->programs.capacity, gpu->programs.count + 1);
    if (CUDA(gpu, cudaLibraryLoadData(&program.library, binary.bytes, NULL, NULL, 0, NULL, NULL, 0)))
        gpu->programs.items[gpu->programs.count++] = program;
    return STATUS_OK;
}

cudaLibrary_t gpu_program(Gpu *gpu, const Recipe *recipe)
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
            return program->library;
    }
    return NULL;
}

void gpu_bind(Gpu *gpu, const Recipe *recipe, const char *name, Launcher *launcher)
{
    cudaLibrary_t library = gpu_program(gpu, recipe);
    CUDA(gpu, cudaLibraryGetKernel(&launcher->kernel, library, name));
    /* This also loads the kernel, which its first launch would otherwise have to. */
    struct cudaFuncAttributes attributes = {0};
    CUDA(gpu, cudaFuncGetAttributes(&attributes, launcher->kernel));
    const size_t most_shared = gpu->properties.sharedMemPerBlockOptin - attributes.sharedSizeBytes;
    if (launcher->shared_bytes > most_shared)
        backend_fail(&gpu->backend, STATUS_BAD_INPUT,
                     "a block of %d threads would need %zu bytes of shared memory, and the GPU has %zu; lower "
                     "assembly.block_size",
                     launcher->block_size, launcher->shared_bytes, most_shared);
    CUDA(gpu, cudaFuncSetAttribute(launcher->kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)most_shared));
}

void gpu_launch(Gpu *gpu, const Launcher *launcher, int64_t blocks, const void *arguments)
{
    cudaLaunchAttribute attribute = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                     .val.programmaticStreamSerializationAllowed = 1};
    if (launcher->cooperative)
        attribute = (cudaLaunchAttribute){.id = cudaLaunchAttributeCooperative, .val.cooperative = 1};
    const cudaLaunchConfig_t config = {.gridDim = {(unsigned)blocks, 1, 1},
                                       .blockDim = {(unsigned)launcher->block_size, 1, 1},
                                       .dynamicSmemBytes = launcher->shared_bytes,
                                       .stream = gpu->stream,
                                       .attrs = &attribute,
                                       .numAttrs =
                                           launcher->cooperative || (launcher->overlaps && gpu->properties.major >= 9)};
    if (blocks)
        CUDA(gpu, cudaLaunchKernelExC(&config, launcher->kernel, (void *[]){(void *)arguments}));
}

int gpu_blocks_at_once(Gpu *gpu, const Launcher *launcher)
{
    int blocks = 0;
    CUDA(gpu, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, launcher->kernel, launcher->block_size,
                                                            launcher->shared_bytes));
    return blocks;
}

void gpu_describe_kernel(Gpu *gpu, const Launcher *launcher, AssemblyFacts *facts)
{
    struct cudaFuncAttributes attributes = {0};
    const int blocks = gpu_blocks_at_once(gpu, launcher);
    CUDA(gpu, cudaFuncGetAttributes(&attributes, launcher->kernel));
    facts->block_size = launcher->block_size;
    facts->registers = attributes.numRegs;
    facts->spill_bytes = (int32_t)attributes.localSizeBytes;
    facts->occupancy = (double)blocks * launcher->block_size / gpu->properties.maxThreadsPerMultiProcessor;
}

void gpu_upload_shapes(Gpu *gpu, const Recipe *recipe, ElementKind kind, Precision precision)
{
    const PointTable *table = &element_table(kind)->stress;
    double values[MAX_POINTS * (3 * MAX_NODES + 1)];
    int count = 0;
    for (int q = 0; q < table->rule.count; q++) {
        for (int k = 0; k < 3 * element_type(kind)->node_count; k++)
            values[count++] = table->gradient[q][k / 3][k % 3];
        values[count++] = table->rule.weight[q];
    }
    void *shapes = NULL;
    cudaLibrary_t library = gpu_program(gpu, recipe);
    CUDA(gpu, cudaLibraryGetGlobal(&shapes, NULL, library, "shapes"));
    upload_reals(&gpu->backend, precision, shapes, values, count);
}
