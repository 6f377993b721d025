#include "views/html/excerpts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "input/source_changes.h"
#include "util/printable.h"

/* The second keeps minified scripts from swelling the page. */
enum { CONTEXT_LINES = 5, LONGEST_LINE = 1000 };
enum { TAB_WIDTH = 4 };

struct file_key {
    const char *path;
    uintptr_t of_base;
};

uint32_t excerpts_add(struct source_excerpts *excerpts, const struct frame *frame)
{
    struct file_key key = {frame->file, frame->match & LINE_OF_BASE};
    uint32_t file = key_table_add(&excerpts->paths, &key, sizeof(key), NULL);

    if (frame->line > 0 && frame->line < INT32_MAX)
        ARRAY_PUSH(excerpts->lines, (struct sampled_line){file, frame->line});
    return file;
}

static int by_file_then_number(const void *a, const void *b, void *unused)
{
    const struct sampled_line *first = a, *second = b;
    int order = COMPARE(first->file, second->file);

    (void)unused;
    return order ? order : COMPARE(first->number, second->number);
}

/* Tabs become spaces, since they would otherwise be escaped like any control character. */
static void write_line(FILE *out, const char *text)
{
    char line[LONGEST_LINE + TAB_WIDTH + sizeof("…")];
    size_t size = 0;

    for (; *text && size < LONGEST_LINE; text++) {
        do
            line[size++] = (char)(*text == '\t' ? ' ' : *text);
        while (*text == '\t' && size % TAB_WIDTH);
    }
    snprintf(line + size, sizeof(line) - size, "%s", *text ? "…" : "");
    put_json_string(out, line);
}

static void write_excerpts(FILE *out, const struct source_file *source,
                           const struct sampled_line *lines, size_t count)
{
    int64_t written = 0;
    const char *text;

    for (size_t i = 0; i < count; i++) {
        int64_t number = lines[i].number - CONTEXT_LINES;

        for (number = number > written ? number : written + 1;
             number <= lines[i].number + CONTEXT_LINES && (text = source_line(source, number));
             number++) {
            fprintf(out, "%s\"%" PRId64 "\":", written ? "," : "", number);
            write_line(out, text);
            written = number;
        }
    }
}

void excerpts_write(struct source_excerpts *excerpts, const struct report *report,
                    const struct view_options *options, FILE *out)
{
    size_t end = 0;

    ARRAY_SORT(excerpts->lines, by_file_then_number, NULL);
    fputc('[', out);
    for (uint32_t file = 0; file < key_table_count(&excerpts->paths); file++) {
        const struct file_key *key = key_table_key(&excerpts->paths, file, NULL);
        const char *path = key->path;
        size_t start = end;

        while (end < excerpts->lines.count && excerpts->lines.items[end].file == file)
            end++;
        struct source_file *source =
            options->no_source || start == end ? NULL : source_file_find(path, &options->sources);
        struct source_origin origin = {path, NO_ID, key->of_base};
        bool has_changed =
            source && (key->of_base ? !source_is_as_built(source, report->profile, origin)
                                    : !!source_doubt(source, report->profile, origin,
                                                     excerpts->lines.items[end - 1].number));

        fputs(file ? ",\n[" : "[", out);
        put_json_string(out, path);
        fputs(",{", out);
        if (source && !(has_changed && key->of_base))
            write_excerpts(out, source, &excerpts->lines.items[start], end - start);
        fputs(has_changed ? "},true]" : "},false]", out);
        source_file_close(source);
    }
    fputc(']', out);
}

void excerpts_release(struct source_excerpts *excerpts)
{
    key_table_release(&excerpts->paths);
    free(excerpts->lines.items);
}
