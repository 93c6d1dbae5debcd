/* Takes the place of the back end in a build without CUDA. */
#include "gpu/gpu.h"

Status gpu_open(Backend **backend, Error *err)
{
    *backend = NULL;
    return FAIL(err, STATUS_MACHINE, "no GPU can be used, because this valence was built without CUDA");
}
