#include "input/readers.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "input/contention.h"
#include "input/folded.h"
#include "input/gunzip.h"
#include "input/heap_dump.h"
#include "input/heap_text.h"
#include "input/jemalloc.h"
#include "input/legacy.h"
#include "input/perf_script.h"
#include "input/pprof.h"
#include "util/text.h"

/* By the byte order mark (< and > below), or by the zeros around ASCII (a). NULL for any other. */
static const char *wide_encoding(struct bytes input)
{
    static const struct {
        const char *name, *start;
    } encodings[] = {
        {"UTF-32", "<>00"}, {"UTF-32", "00><"}, {"UTF-32", "a000a000"}, {"UTF-32", "000a000a"},
        {"UTF-16", "<>"},   {"UTF-16", "><"},   {"UTF-16", "a0a0a0"},   {"UTF-16", "0a0a0a"},
    };
    char shape[9] = "";

    for (size_t i = 0; i < input.size && i < sizeof(shape) - 1; i++) {
        uint8_t byte = input.data[i];

        shape[i] = (char)(byte == 0xff                     ? '<'
                          : byte == 0xfe                   ? '>'
                          : !byte                          ? '0'
                          : isprint(byte) || isspace(byte) ? 'a'
                                                           : '?');
    }
    for (size_t i = 0; i < COUNT_OF(encodings); i++)
        if (starts_with(shape, encodings[i].start))
            return encodings[i].name;
    return NULL;
}

static bool read_uncompressed(struct profile *profile, struct bytes input, struct error *error)
{
    const char *encoding = wide_encoding(input);

    if (!input.size)
        return fail(error, "the file is empty");
    if (begins_with(input, "PERFILE2") || begins_with(input, "2ELIFREP"))
        return fail(
            error,
            "this is perf's own format; convert it with: perf script -F +pid -i FILE > perf.txt");
    if (input.size > MAX_INPUT_SIZE)
        return fail(error, "the file is larger than the limit of 1 GiB");
    if (is_legacy(input))
        return read_legacy(profile, input, error);
    if (is_whole_pprof(input))
        return read_pprof(profile, input, error);
    if (encoding)
        return fail(error,
                    "this is %s text; convert it to UTF-8, as with: iconv -f %s -t UTF-8 FILE",
                    encoding, encoding);
    if (is_heap_text(input))
        return read_heap_dump(profile, input, error);
    if (is_jemalloc(input))
        return read_jemalloc(profile, input, error);
    if (is_contention(input))
        return read_contention(profile, input, error);
    if (is_perf_script(input))
        return read_perf_script(profile, input, error);
    if (is_folded(input))
        return read_folded(profile, input, error);
    if (begins_with(input, ELFMAG))
        return fail(error, "this is a program or library, not a profile");
    if (begins_like_pprof(input))
        return read_pprof(profile, input, error);
    return fail(error, "not a profile: it is neither pprof, nor a profile of gperftools or "
                       "jemalloc, nor the "
                       "text of perf script with its usual fields, nor folded stacks (lines of "
                       "UTF-8 text such as \"main;work 12\")");
}

bool read_any_format(struct profile *profile, struct bytes input, struct error *error)
{
    if (!begins_with(input, "\x1f\x8b"))
        return read_uncompressed(profile, input, error);
    if (!gunzip(&input, error))
        return false;

    bool ok = read_uncompressed(profile, input, error);
    free((void *)input.data);
    return ok;
}
