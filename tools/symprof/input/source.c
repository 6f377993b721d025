#include "input/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "util/text.h"

enum { MAX_SOURCE_SIZE = 256 << 20 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void split_lines(struct source_file *source, size_t size)
{
    char *end = source->text + size;
    char *line =
        source->text + (starts_with(source->text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);

    while (line < end) {
        char *stop = memchr(line, '\n', (size_t)(end - line));

        stop = stop ? stop : end;
        *stop = '\0';
        if (stop > line && stop[-1] == '\r')
            stop[-1] = '\0';
        ARRAY_PUSH(source->lines, line);
        line = stop + 1;
    }
}

/* Asked of the open file, since links on the way to it may change. */
static bool lies_within(FILE *file, const char *folder)
{
    char *real = realpath(intern_format("/proc/self/fd/%d", fileno(file)), NULL);
    bool is_within = real && starts_with(real, folder) &&
                     (real[strlen(folder)] == '/' || ends_with(folder, "/"));

    free(real);
    return is_within;
}

static struct source_file *read_source(const char *path, const char *within)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_SOURCE_SIZE)
        return NULL;
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    if (within && !lies_within(file, within)) {
        fclose(file);
        return NULL;
    }

    struct source_file *source = xcalloc(1, sizeof(*source));
    source->path = intern(path);
    source->status = status;
    source->text = xcalloc((size_t)status.st_size + 1, 1);
    split_lines(source, fread(source->text, 1, (size_t)status.st_size, file));
    fclose(file);
    return source;
}

static const char *trim(const char *path, const char *prefixes)
{
    for (const char *prefix; (prefix = next_folder(&prefixes));) {
        size_t length = strlen(prefix);

        if (starts_with(path, prefix) && (path[length] == '/' || prefix[length - 1] == '/'))
            return path + length + strspn(path + length, "/");
    }
    return path;
}

struct source_file *source_file_find(const char *path, const struct source_options *options)
{
    const char *trimmed = trim(path, options->trim_path);
    struct source_file *source = NULL;

    for (const char *tail = trimmed; !source && *tail; tail += strcspn(tail, "/")) {
        const char *folders = options->source_path;

        tail += strspn(tail, "/");
        for (const char *folder; !source && (folder = next_folder(&folders));)
            source = read_source(intern_format("%s/%s", folder, tail), options->within);
    }
    source = source ? source : read_source(trimmed, options->within);
    return source ? source : read_source(path, options->within);
}

void source_file_close(struct source_file *source)
{
    if (!source)
        return;
    free((void *)source->lines.items);
    free(source->text);
    free(source);
}
