#include "input/parsing.h"

#include <ctype.h>

#include "util/text.h"

struct bytes take_whole_line(struct bytes *text)
{
    const uint8_t *start = text->data, *end = start, *limit = start + text->size;

    while (end < limit && *end != '\n' && *end != '\r')
        end++;
    text->data = end + (end < limit) + (limit - end >= 2 && end[0] == '\r' && end[1] == '\n');
    text->size = (size_t)(limit - text->data);
    return (struct bytes){start, (size_t)(end - start)};
}

struct bytes without_blanks(struct bytes text)
{
    const uint8_t *start = text.data, *end = start + text.size;

    while (start < end && isspace(*start))
        start++;
    while (start < end && isspace(end[-1]))
        end--;
    return (struct bytes){start, (size_t)(end - start)};
}

struct bytes take_line(struct bytes *text)
{
    return without_blanks(take_whole_line(text));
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
