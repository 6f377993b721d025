#include "analysis/function_texts.h"

#include <stdlib.h>
#include <string.h>

#include "profile/facts.h"
#include "util/text.h"

static void index_saved(struct function_texts *texts, const char *comment, bool of_base)
{
    const char *text = side_comment(comment, SAVED_MARKS, of_base);
    const char *marks = text ? strchr(text, '\t') : NULL;
    const char *path = marks ? strchr(marks + 1, '\t') : NULL;

    if (!path)
        return;

    uint64_t key[] = {of_base, (uintptr_t)intern(path + 1), strtoull(text, NULL, 10)};
    if (key_table_add(&texts->saved_index, key, sizeof(key), NULL) >= texts->saved.count)
        ARRAY_PUSH(texts->saved, marks + 1);
}

void function_texts_init(struct function_texts *texts, const struct profile *profile,
                         const struct source_options *options)
{
    *texts = (struct function_texts){.profile = profile, .options = options};
    for (size_t i = 0; i < profile->comments.count; i++) {
        index_saved(texts, profile->comments.items[i], false);
        index_saved(texts, profile->comments.items[i], true);
    }
}

void function_texts_release(struct function_texts *texts)
{
    for (size_t i = 0; i < texts->files.count; i++)
        source_file_close(texts->files.items[i]);
    free((void *)texts->files.items);
    free((void *)texts->saved.items);
    key_table_release(&texts->saved_index);
    key_table_release(&texts->file_index);
}

static const struct source_file *find_file(struct function_texts *texts,
                                           struct source_origin origin)
{
    uint64_t key[] = {origin.of_base, (uintptr_t)origin.path};
    uint32_t id = key_table_add(&texts->file_index, key, sizeof(key), NULL);

    if (id >= texts->files.count) {
        struct source_file *source = source_file_find(origin.path, texts->options);

        if (source && !source_is_as_built(source, texts->profile, origin)) {
            source_file_close(source);
            source = NULL;
        }
        ARRAY_PUSH(texts->files, source);
    }
    return texts->files.items[id];
}

line_marks find_function_text(struct function_texts *texts, struct source_origin origin,
                              int64_t start, int64_t last_sampled)
{
    const struct source_file *source = find_file(texts, origin);
    uint64_t key[] = {origin.of_base, (uintptr_t)origin.path, (uint64_t)start};
    uint32_t id = key_table_find(&texts->saved_index, key, sizeof(key));

    if (source)
        return start ? mark_function(source, start, last_sampled)
                     : mark_function(source, 1, (int64_t)source->lines.count);
    return parse_line_marks(id < texts->saved.count ? texts->saved.items[id] : "");
}
