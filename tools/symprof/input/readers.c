#include "input/readers.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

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

struct bytes take_line(struct bytes *text)
{
    const uint8_t *start = text->data, *end = start, *limit = start + text->size;

    while (end < limit && *end != '\n' && *end != '\r')
        end++;
    text->data = end + (end < limit) + (limit - end >= 2 && end[0] == '\r' && end[1] == '\n');
    text->size = (size_t)(limit - text->data);

    while (start < end && isspace(*start))
        start++;
    while (start < end && isspace(end[-1]))
        end--;
    return (struct bytes){start, (size_t)(end - start)};
}

bool is_anonymous_path(const char *path)
{
    static const char *const prefixes[] = {
        GENERATED_CODE_PATH, "[heap]", "[anon", "[stack", "//anon", "/dev/zero", "/anon_hugepage"};

    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(path, prefixes[i]))
            return true;
    return starts_with(base_name(path), "perf-") && ends_with(path, ".map");
}
