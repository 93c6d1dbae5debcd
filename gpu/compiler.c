#include "gpu/compiler.h"

#include "base/hash.h"

#include <assert.h>
#include <inttypes.h>
#include <nvrtc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void recipe_add(Recipe *recipe, const char *format, ...)
{
    const size_t length = strlen(recipe->text);
    va_list values;
    va_start(values, format);
    vsnprintf(recipe->text + length, sizeof recipe->text - length, format, values);
    va_end(values);
    assert(strlen(recipe->text) + 1 < sizeof recipe->text);
}

static Status check(nvrtcResult result, Error *err)
{
    return result == NVRTC_SUCCESS ? STATUS_OK
                                   : FAIL(err, STATUS_MACHINE, "NVRTC failed: %s", nvrtcGetErrorString(result));
}

static Status build_program(nvrtcProgram program, const Recipe *recipe, int architecture, Pool *pool,
                            FileContents *binary, Error *err)
{
    char target[32];
    char registers[32];
    snprintf(target, sizeof target, "-arch=sm_%d", architecture);
    snprintf(registers, sizeof registers, "-maxrregcount=%d", recipe->max_registers);
    const char *const options[] = {target, "-lineinfo", registers};
    const nvrtcResult result = nvrtcCompileProgram(program, COUNT_OF(options) - !recipe->max_registers, options);
    size_t log_size = 0;
    char *log = NULL;
    TRY(check(nvrtcGetProgramLogSize(program, &log_size), err));
    ALLOCATE(pool, log, log_size + 1);
    TRY(check(nvrtcGetProgramLog(program, log), err));
    if (result != NVRTC_SUCCESS)
        return FAIL(err, STATUS_MACHINE, "cannot compile a kernel for %s: %s\n%s", target, nvrtcGetErrorString(result),
                    log);
    error_format(err, "%s", log);
    TRY(check(nvrtcGetCUBINSize(program, &binary->size), err));
    ALLOCATE(pool, binary->bytes, binary->size + 1);
    return check(nvrtcGetCUBIN(program, binary->bytes), err);
}

Status recipe_compile(const Recipe *recipe, int architecture, Pool *pool, FileContents *binary, Error *err)
{
    nvrtcProgram program = NULL;
    TRY(check(nvrtcCreateProgram(&program, recipe->text, "recipe.cu", kernel_source_count, kernel_source_texts,
                                 kernel_source_names),
              err));
    const Status status = build_program(program, recipe, architecture, pool, binary, err);
    const Status destroyed = check(nvrtcDestroyProgram(&program), err);
    return status != STATUS_OK ? status : destroyed;
}

static Status find_cache(Path *folder, Error *err)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (cache && *cache)
        TRY(path_join(cache, "valence", folder, err));
    else if (home && *home)
        TRY(path_join(home, ".cache/valence", folder, err));
    else
        return FAIL(err, STATUS_MACHINE, "there is no home folder");
    return folder_create(folder->text, err);
}

/* The name covers everything that the binary depends on. */
static Status find_entry(const Recipe *recipe, int architecture, Path *entry, Error *err)
{
    int settings[] = {architecture, recipe->max_registers, 0, 0};
    TRY(check(nvrtcVersion(&settings[2], &settings[3]), err));
    uint64_t key = hash_bytes(hash_bytes(0, settings, sizeof settings), recipe->text, strlen(recipe->text));
    for (int s = 0; s < kernel_source_count; s++)
        key = hash_bytes(key, kernel_source_texts[s], strlen(kernel_source_texts[s]));
    char name[32];
    Path folder;
    snprintf(name, sizeof name, "%016" PRIx64 ".cubin", key);
    TRY(find_cache(&folder, err));
    return path_join(folder.text, name, entry, err);
}

/* An entry is the binary and then its checksum. */
static Status write_entry(FILE *stream, const void *context, Error *err)
{
    const FileContents *binary = context;
    const uint64_t checksum = hash_bytes(0, binary->bytes, binary->size);
    (void)err;
    fwrite(binary->bytes, 1, binary->size, stream);
    fwrite(&checksum, sizeof checksum, 1, stream);
    return STATUS_OK;
}

static bool read_entry(const Path *entry, Pool *pool, FileContents *binary)
{
    Error ignored;
    if (file_read(entry->text, pool, binary, &ignored) != STATUS_OK || binary->size <= sizeof(uint64_t))
        return false;
    binary->size -= sizeof(uint64_t);
    const uint64_t checksum = hash_bytes(0, binary->bytes, binary->size);
    return memcmp(&checksum, binary->bytes + binary->size, sizeof checksum) == 0;
}

Status recipe_fetch(const Recipe *recipe, int architecture, Pool *pool, FileContents *binary, Error *err)
{
    Path entry;
    Error ignored;
    const bool cached = find_entry(recipe, architecture, &entry, &ignored) == STATUS_OK;
    if (cached && read_entry(&entry, pool, binary))
        return STATUS_OK;
    TRY(recipe_compile(recipe, architecture, pool, binary, err));
    if (cached)
        file_write(entry.text, write_entry, binary, &ignored);
    return STATUS_OK;
}
