#include "gpu/libraries.h"

#include "base/file.h"
#include "base/portable.h"

#include <dlfcn.h>
#include <stdlib.h>

/* cuda.h turns some names into those of their latest versions, so they are expanded first. */
#define QUOTED(name) #name
#define LOOK_UP(name) table->name = found ? (__typeof__(name) *)(found = dlsym(library, QUOTED(name))) : NULL;

static Status require_found(const void *found, const char *what, Error *err)
{
    return found ? STATUS_OK : FAIL(err, STATUS_MACHINE, "%s cannot be loaded: %s", what, dlerror());
}

Status driver_load_queries(Driver *table, Error *err)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    void *found = library;
    EACH_QUERY_FUNCTION(LOOK_UP)
    return require_found(found, "the NVIDIA driver", err);
}

Status driver_load_work(Driver *table, Error *err)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    void *found = library;
    EACH_WORK_FUNCTION(LOOK_UP)
    return require_found(found, "the NVIDIA driver", err);
}

const char *driver_explain(const Driver *driver, CUresult result)
{
    const char *cause = NULL;
    return driver->cuGetErrorString(result, &cause) == CUDA_SUCCESS ? cause : "an unknown error";
}

/* The toolkit's libraries are seldom on the loader's path. CUDA_HOME takes the place of the usual folders. */
static Status open_toolkit_library(const char *what, const char *file, void **library, Error *err)
{
    const char *home = getenv("CUDA_HOME");
    const bool chosen = home && *home;
    const char *const roots[] = {chosen ? home : CUDA_TOOLKIT_FOLDER, chosen ? home : "/usr/local/cuda"};
    *library = dlopen(file, RTLD_NOW);
    if (*library)
        return STATUS_OK;
    error_format(err, "%s cannot be loaded (%s); install the CUDA Toolkit, or set CUDA_HOME to its folder", what,
                 dlerror());
    for (int k = 0; k < 2 * COUNT_OF(roots) && !*library; k++) {
        Path path;
        TRY(path_format(&path, err, "%s/%s/%s", roots[k / 2], k % 2 ? "lib" : "lib64", file));
        *library = dlopen(path.text, RTLD_NOW);
    }
    return *library ? STATUS_OK : STATUS_MACHINE;
}

Status nvrtc_load(int major, Nvrtc *table, Error *err)
{
    char file[48];
    void *library = NULL;
    snprintf(file, sizeof file, "libnvrtc.so.%d", major);
    TRY(open_toolkit_library("NVRTC", file, &library, err));
    void *found = library;
    EACH_NVRTC_FUNCTION(LOOK_UP)
    TRY(require_found(found, "NVRTC", err));

    /* NVRTC asks for its other half by name alone, which finds it off the loader's path only once it is loaded. */
    int minor = 0;
    if (table->nvrtcVersion(&major, &minor) != NVRTC_SUCCESS)
        return FAIL(err, STATUS_MACHINE, "NVRTC does not give its version");
    snprintf(file, sizeof file, "libnvrtc-builtins.so.%d.%d", major, minor);
    return open_toolkit_library("NVRTC", file, &library, err);
}

Status cusparse_load(Cusparse *table, Error *err)
{
    void *library = NULL;
    TRY(open_toolkit_library("cuSPARSE", "libcusparse.so.12", &library, err)); /* so named in CUDA 13 too */
    void *found = library;
    EACH_SPARSE_FUNCTION(LOOK_UP)
    TRY(require_found(found, "cuSPARSE", err));
#if CUSPARSE_VERSION >= GENERIC_BLOCKS_VERSION
    LOOK_UP(cusparseCreateBsr)
#endif
    return STATUS_OK;
}
