/* libFuzzer's way in. Scratch files go in the working folder. */
#include "tests/fuzz/feed.h"

#include <locale.h>
#include <stdint.h>

#ifndef FUZZ_TARGET
#define FUZZ_TARGET "gmsh"
#endif

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error err;
    setlocale(LC_CTYPE, "C.UTF-8");
    feed(FUZZ_TARGET, ".", (const char *)bytes, size, &err);
    return 0;
}
