#include "input/legacy_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

#define BLANKS " \t"
#define DELETED " (deleted)"
#define BUILD_VARIABLE "$build"

enum { MAX_LINE_SIZE = 8192 };

static char *skip_blanks(char *text)
{
    return text + strspn(text, BLANKS);
}

static char *skip_word(char *text)
{
    return skip_blanks(text + strcspn(text, BLANKS));
}

static void read_java_line(struct legacy_text *table, struct profile *profile, char *text)
{
    char *name;
    uint64_t id = strtoull(text, &name, 16);
    const char *file = "";
    struct line line = {0};
    bool added;

    if (!starts_with(text, "0x"))
        return;
    name = skip_blanks(name);
    char *position = strrchr(name, '(');
    if (position && position > name && position[-1] == ' ' && ends_with(position, ")")) {
        char *colon = strrchr(position, ':');

        position[-1] = position[strlen(position) - 1] = '\0';
        file = position + 1;
        if (colon) {
            *colon = '\0';
            line.number = isdigit((unsigned char)colon[1]) ? strtoll(colon + 1, NULL, 10) : 0;
        }
    }
    line.function = profile_add_function(
        profile, &(struct function){intern(name), intern(name), intern(file), 0, NULL});
    key_table_add(&table->java_ids, &id, sizeof(id), &added);
    if (added)
        ARRAY_PUSH(table->java_lines, line);
}

static bool is_permissions(const char *word)
{
    return strspn(word, "rwxps-") == 4 && strcspn(word, BLANKS) == 4;
}

/* "perms offset device inode path". Returns the path, or NULL if the mapping holds no code. */
static char *read_kernel_form(struct mapping *mapping, char *text)
{
    char *offset = skip_word(text), *path = skip_word(skip_word(skip_word(offset)));

    mapping->offset = strtoull(offset, NULL, 16);
    if (ends_with(path, DELETED))
        path[strlen(path) - strlen(DELETED)] = '\0';
    return text[2] == 'x' ? path : NULL;
}

/* "path (@offset) buildid", the last two optional. */
static char *read_brief_form(struct mapping *mapping, char *path)
{
    char *rest = skip_word(path);

    if (starts_with(rest, "(@")) {
        mapping->offset = strtoull(rest + 2, NULL, 16);
        rest = skip_word(rest);
    }
    mapping->build_id = intern_bytes(rest, strspn(rest, "0123456789abcdef"));
    path[strcspn(path, BLANKS)] = '\0';
    return path;
}

static void read_map_line(struct legacy_text *table, char *text, const char *build)
{
    struct mapping mapping = {.process = NO_ID};
    char *rest;

    mapping.start = strtoull(text, &rest, 16);
    if (rest == text || *rest != '-')
        return;
    mapping.limit = strtoull(rest + 1, &rest, 16);
    rest = skip_blanks(rest + (*rest == ':'));

    const char *path =
        is_permissions(rest) ? read_kernel_form(&mapping, rest) : read_brief_form(&mapping, rest);
    if (!path || mapping.limit <= mapping.start)
        return;
    mapping.is_generated = !*path || is_anonymous_path(path);
    if (build && starts_with(path, BUILD_VARIABLE))
        path = intern_format("%s%s", build, path + strlen(BUILD_VARIABLE));
    mapping.path = intern(mapping.is_generated ? GENERATED_CODE_PATH : path);
    ARRAY_PUSH(table->mappings, mapping);
}

static int compare_starts(const void *left, const void *right, void *unused)
{
    const struct mapping *a = left, *b = right;

    (void)unused;
    return COMPARE(a->start, b->start);
}

static void add_program(struct legacy_text *table, struct profile *profile)
{
    for (size_t i = 0; i < table->mappings.count; i++) {
        struct mapping *mapping = &table->mappings.items[i];
        const char *name = base_name(mapping->path);

        if (mapping->path[0] != '[' && !ends_with(name, ".so") && !strstr(name, ".so.")) {
            mapping->is_main = true;
            profile_add_mapping(profile, mapping);
            return;
        }
    }
}

void legacy_text_read(struct legacy_text *table, struct profile *profile, struct bytes text,
                      bool is_java)
{
    const char *build = NULL;
    char copy[MAX_LINE_SIZE];

    while (text.size) {
        struct bytes line = take_line(&text);

        if (line.size >= sizeof(copy))
            continue;
        memcpy(copy, line.data, line.size);
        copy[line.size] = '\0';
        if (is_java)
            read_java_line(table, profile, copy);
        else if (starts_with(copy, "build="))
            build = intern(copy + strlen("build="));
        else
            read_map_line(table, copy, build);
    }
    if (!is_java && !table->mappings.count)
        ARRAY_PUSH(table->mappings, (struct mapping){.path = "", .limit = UINT64_MAX});
    ARRAY_SORT(table->mappings, compare_starts, NULL);
    add_program(table, profile);
}

const struct mapping *legacy_text_mapping(const struct legacy_text *table, uint64_t address)
{
    size_t low = 0, high = table->mappings.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (table->mappings.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < table->mappings.items[low - 1].limit ? &table->mappings.items[low - 1]
                                                                 : NULL;
}

uint32_t legacy_text_location(const struct legacy_text *table, struct profile *profile,
                              uint64_t address)
{
    uint32_t java = key_table_find(&table->java_ids, &address, sizeof(address));
    const struct mapping *mapping = legacy_text_mapping(table, address);

    if (java != NO_ID)
        return profile_add_location(profile, NO_ID, 0, &table->java_lines.items[java], 1);
    return profile_add_location(profile, mapping ? profile_add_mapping(profile, mapping) : NO_ID,
                                address, NULL, 0);
}

void legacy_text_release(struct legacy_text *table)
{
    free(table->mappings.items);
    free(table->java_lines.items);
    key_table_release(&table->java_ids);
}
