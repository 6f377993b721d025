#include "input/readers.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "input/folded.h"
#include "input/gunzip.h"
#include "input/legacy.h"
#include "input/pprof.h"

static bool has_magic(struct bytes input, const char *magic)
{
    return input.size >= strlen(magic) && memcmp(input.data, magic, strlen(magic)) == 0;
}

static bool read_uncompressed(struct profile *profile, struct bytes input, struct error *error)
{
    if (!input.size)
        return fail(error, "the file is empty");
    if (input.size > MAX_INPUT_SIZE)
        return fail(error, "the file is larger than the limit of 1 GiB");
    if (is_legacy(input))
        return read_legacy(profile, input, error);
    if (is_whole_pprof(input))
        return read_pprof(profile, input, error);
    if (is_folded(input))
        return read_folded(profile, input, error);
    if (has_magic(input, ELFMAG))
        return fail(error, "this is a program or library, not a profile");
    if (has_magic(input, "PERFILE2"))
        return fail(error, "this is perf's own format; turn it into folded stacks or pprof first");
    if (begins_like_pprof(input))
        return read_pprof(profile, input, error);
    return fail(error, "not a profile: it is neither pprof, nor a gperftools CPU profile, nor "
                       "folded stacks (lines of UTF-8 text such as \"main;work 12\")");
}

bool read_any_format(struct profile *profile, struct bytes input, struct error *error)
{
    if (!has_magic(input, "\x1f\x8b"))
        return read_uncompressed(profile, input, error);
    if (!gunzip(&input, error))
        return false;

    bool ok = read_uncompressed(profile, input, error);
    free((void *)input.data);
    return ok;
}
