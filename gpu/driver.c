#include "gpu/driver.h"

#include <dlfcn.h>

/* cuda.h turns some names into those of their latest versions, so they are expanded first. */
#define QUOTED(name) #name
#define LOOK_UP(name) driver->name = found ? (__typeof__(name) *)(found = dlsym(library, QUOTED(name))) : NULL;

Status driver_load(Driver *driver, Error *err)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW); /* never closed, since the runtime holds it too */
    void *found = library;
    EACH_DRIVER_FUNCTION(LOOK_UP)
    return found ? STATUS_OK
                 : FAIL(err, STATUS_MACHINE, "no GPU can be used: the NVIDIA driver is older than CUDA 12: %s",
                        dlerror());
}
