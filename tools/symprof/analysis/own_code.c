#include "analysis/own_code.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/rust_crates.h"
#include "symbols/demangle.h"
#include "util/text.h"

/* Where systems and toolchains keep their libraries and headers. */
static bool is_system_path(const char *path)
{
    static const char *const prefixes[] = {
        "/lib",           "/usr/lib", "/usr/include/", "/usr/local/include/",
        "/usr/local/go/", "/rustc/",  "/rust/deps/",   "/nix/store/",
        "node:",          "["};
    static const char *const parts[] = {"/include/c++/",   "/lib/gcc/",  "/lib/clang/",
                                        "cargo/registry/", "cargo/git/", "/registry/src/",
                                        "/rustlib/",       "/pkg/mod/",  "/node_modules/"};
    static const char *const runtimes[] = {"libc.so",    "libm.so",  "libpthread", "libstdc++",
                                           "libc++",     "libgcc_s", "ld-linux",   "ld-musl",
                                           "linux-vdso", "libstd-",  "libsampler"};

    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(path, prefixes[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(path, parts[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (starts_with(base_name(path), runtimes[i]))
            return true;
    return false;
}

/* A user may implement a standard trait for a standard type, or have a crate called core. */
static bool is_users_rust_file(const char *path)
{
    return ends_with(path, ".rs") && !starts_with(path, "library/") && !strstr(path, "/library/");
}

static bool is_own_code(const struct report *report, const struct frame *frame)
{
    uint32_t id = report->profile->locations.items[frame->location].mapping;

    if (is_system_path(frame->file) || starts_with(frame->name, "std::") ||
        starts_with(frame->name, "__gnu_cxx::") || ends_with(frame->name, "@plt"))
        return false;
    if (frame->function != NO_ID) {
        const struct function *function = &report->profile->functions.items[frame->function];

        if (is_standard_rust(function) && !is_users_rust_file(frame->file))
            return false;
        if (demangle_is_rust(function->system_name) && strstr(frame->file, "/vendor/"))
            return false;
    }
    if (id == NO_ID)
        return *frame->file;

    const struct mapping *mapping = &report->profile->mappings.items[id];
    if (mapping->is_generated)
        return frame->function != NO_ID;
    return mapping->is_main || !is_system_path(mapping->path);
}

/* Within a program that has debug information, code without any came from a static library. */
static void disown_static_libraries(const struct report *report, bool *is_own)
{
    bool *has_lines = xcalloc(report->profile->mappings.count, sizeof(*has_lines));

    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < report->frames.count; i++) {
            const struct frame *frame = &report->frames.items[i];
            uint32_t mapping = report->profile->locations.items[frame->location].mapping;

            if (mapping == NO_ID || !is_own[i] ||
                report->profile->mappings.items[mapping].is_generated)
                continue;
            if (pass == 0)
                has_lines[mapping] |= frame->line > 0;
            else if (has_lines[mapping] && !frame->line)
                is_own[i] = false;
        }
    }
    free(has_lines);
}

/* Without files to go by, the one crate that is surely the user's is the one that has main. */
static void disown_other_crates(const struct report *report, bool *is_own)
{
    const struct function *functions = report->profile->functions.items;
    string_list programs = {0};

    for (size_t i = 0; i < report->profile->functions.count; i++) {
        const char *crate = rust_crate_of(&functions[i]);

        if (crate && starts_with(functions[i].name, intern_format("%s::main", crate)))
            ARRAY_PUSH(programs, crate);
    }
    for (size_t i = 0; programs.count && i < report->frames.count; i++) {
        const struct frame *frame = &report->frames.items[i];
        const char *crate = is_own[i] && frame->function != NO_ID && !ends_with(frame->file, ".rs")
                                ? rust_crate_of(&functions[frame->function])
                                : NULL;
        bool is_program = false;

        for (size_t k = 0; crate && k < programs.count && !is_program; k++)
            is_program = crate == programs.items[k];
        if (crate)
            is_own[i] = is_program;
    }
    free((void *)programs.items);
}

bool *find_own_frames(const struct report *report)
{
    bool *is_own = xcalloc(report->frames.count, sizeof(*is_own));

    for (size_t i = 0; i < report->frames.count; i++)
        is_own[i] = is_own_code(report, &report->frames.items[i]);
    disown_other_crates(report, is_own);
    disown_static_libraries(report, is_own);
    return is_own;
}
