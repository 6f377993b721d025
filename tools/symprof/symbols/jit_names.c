#include "symbols/jit_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

#define FOLDED_MARK "_[j]"
#define FILE_URL "file://"

/* Removes ":NUMBER" from the end of the text that stops at `*end`. */
static bool take_last_number(const char *text, const char **end, int64_t *number)
{
    const char *at = *end;
    while (at > text && *end - at < 9 && isdigit((unsigned char)at[-1]))
        at--;
    if (at == *end || at == text || at[-1] != ':')
        return false;
    *number = strtol(at, NULL, 10);
    *end = at - 1;
    return true;
}

/* Both the name, as in "get size", and the script's path may hold spaces. */
static const char *find_space_before_script(const char *name, const char *end)
{
    const char *last = NULL;
    for (const char *at = name; at < end; at++) {
        if (*at != ' ')
            continue;
        if (at[1] == '/' || starts_with(at + 1, FILE_URL))
            return at;
        last = at;
    }
    return last;
}

static const char *skip_v8_kind(const char *label)
{
    static const char *const kinds[] = {
        "JS:", "LazyCompile:", "Function:", "Script:", "Eval:", "InterpretedFunction:"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (starts_with(label, kinds[i]))
            return label + strlen(kinds[i]);
    return NULL;
}

/* JS:NAME-INDEX-TIER */
static bool parse_webassembly(const char *name, struct jit_name *parsed)
{
    if (!ends_with(name, "-liftoff") && !ends_with(name, "-turbofan"))
        return false;
    const char *tier = strrchr(name, '-'), *index = tier;
    while (index > name && isdigit((unsigned char)index[-1]))
        index--;
    const char *end = index < tier && index > name && index[-1] == '-' ? index - 1 : tier;
    parsed->name = intern_format("JS:%.*s", (int)(end - name), name);
    return true;
}

/* KIND:TIERNAME SCRIPT:LINE:COLUMN, where the kind may change with the tier. */
static bool parse_v8(const char *label, struct jit_name *parsed)
{
    const char *name = skip_v8_kind(label);
    if (!name || *name == ':')
        return false;
    const char *end = name + strlen(name), *tier = name;
    name += strspn(name, "~^+*'");
    const char *space = NULL;
    if (take_last_number(name, &end, &parsed->line)) {
        parsed->column = parsed->line;
        if (!take_last_number(name, &end, &parsed->line))
            parsed->column = 0;
        space = find_space_before_script(name, end);
    }
    if (!space) {
        parsed->line = parsed->column = 0;
        if (name == tier || !*name)
            return parse_webassembly(name, parsed);
        parsed->name = intern_format("JS:%s", name);
        return true;
    }

    const char *script = space + 1 + (starts_with(space + 1, FILE_URL) ? strlen(FILE_URL) : 0);
    parsed->file = intern_bytes(script, script < end ? (size_t)(end - script) : 0);
    parsed->is_anonymous = space == name;
    parsed->name = parsed->is_anonymous ? intern("JS:(anonymous)")
                                        : intern_format("JS:%.*s", (int)(space - name), name);
    return true;
}

/* TRACE_NUMBER::SCRIPT:LINE, numbered in the order of compilation. */
static bool parse_luajit(const char *label, struct jit_name *parsed)
{
    if (!starts_with(label, "TRACE_"))
        return false;
    const char *script = label + strlen("TRACE_"), *end = label + strlen(label);
    script += strspn(script, "0123456789");
    if (!starts_with(script, "::") || !take_last_number(script + 2, &end, &parsed->line))
        return false;
    parsed->name = intern("TRACE");
    parsed->file = intern_bytes(script + 2, (size_t)(end - script - 2));
    parsed->is_anonymous = true;
    return true;
}

/* SIGNATURE[TIER] */
static bool parse_dotnet(const char *label, struct jit_name *parsed)
{
    static const char *const tiers[] = {"[QuickJitted", "[Optimized", "[Instrumented",
                                        "[MinOptJitted", "[PreJIT"};
    const char *tier = strrchr(label, '[');
    if (!tier || tier == label || tier[-1] != ')' || !ends_with(tier, "]"))
        return false;
    for (size_t i = 0; i < COUNT_OF(tiers); i++) {
        if (starts_with(tier, tiers[i])) {
            parsed->name = intern_bytes(label, (size_t)(tier - label));
            return true;
        }
    }
    return false;
}

bool parse_jit_label(const char *label, struct jit_name *parsed)
{
    const char *bracket = strrchr(label, '[');
    if (!bracket && !isupper((unsigned char)*label))
        return false;
    bool is_marked = bracket && ends_with(label, FOLDED_MARK);
    if (is_marked)
        label = intern_bytes(label, strlen(label) - strlen(FOLDED_MARK));
    *parsed = (struct jit_name){0};
    if (!parse_v8(label, parsed) && !parse_luajit(label, parsed) && !parse_dotnet(label, parsed))
        return false;
    parsed->file = intern(parsed->file);
    if (*base_name(parsed->file))
        parsed->name = intern_format("%s (%s)", parsed->name, base_name(parsed->file));
    if (is_marked)
        parsed->name = intern_format("%s" FOLDED_MARK, parsed->name);
    return true;
}

void simplify_jit_names(struct profile *profile)
{
    bool has_new_files = false;
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct function *function = &profile->functions.items[i];
        struct jit_name parsed;
        if ((*function->system_name && function->system_name != function->name) ||
            !parse_jit_label(function->name, &parsed))
            continue;
        function->system_name = function->name;
        function->name = parsed.name;
        if (parsed.line) {
            function->file = parsed.file;
            function->start_line = parsed.line;
            has_new_files = true;
        }
    }
    for (size_t i = 0; has_new_files && i < profile->lines.count; i++) {
        struct line *line = &profile->lines.items[i];
        if (!*line->file)
            line->file = profile->functions.items[line->function].file;
    }
}
