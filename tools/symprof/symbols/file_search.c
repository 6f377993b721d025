#include "symbols/file_search.h"

#include <dirent.h>
#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <zlib.h>

#include "symbols/debuginfod.h"
#include "symbols/file_identity.h"
#include "util/text.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

struct search {
    const char *build_id;          /* that a file must have, unless "" */
    const GElf_Word *crc;          /* that it must have where there is no build id, unless NULL */
    const struct mapping *mapping; /* that it must fit, unless NULL */
    bool (*is_complete)(const struct elf_file *);
    struct elf_file *found;
    struct elf_file *second_best; /* of the right build, but not complete */
    struct search_failure failure;
};

static void split_folders(string_list *folders, const char *list)
{
    for (const char *folder; (folder = next_folder(&list));)
        ARRAY_PUSH(*folders, folder);
}

static bool is_same_build(const struct search *search, const struct elf_file *file)
{
    if (search->mapping)
        return may_be_file_of(search->mapping, file);
    if (*search->build_id)
        return file->build_id == search->build_id;
    if (!search->crc)
        return true;
    size_t size = 0;
    const Bytef *image = (const Bytef *)elf_rawfile(file->elf, &size);
    return crc32_z(0, image, size) == *search->crc;
}

static void consider(struct search *search, struct elf_file *file)
{
    if (!is_same_build(search, file)) {
        if (!search->failure.other_build)
            search->failure.other_build = file->path;
        elf_file_close(file);
    } else if (search->is_complete(file)) {
        search->found = file;
    } else if (!search->second_best) {
        search->second_best = file;
    } else {
        elf_file_close(file);
    }
}

static void try_path(struct search *search, const char *path)
{
    if (search->found || !path || access(path, F_OK) != 0)
        return;
    struct error error;
    struct elf_file *file = elf_file_open(path, &error);
    if (file)
        consider(search, file);
    else if (!*search->failure.cause.text)
        fail(&search->failure.cause, "%s: %s", path, error.text);
}

#define TRY_PATH(search, ...) try_path(search, intern_format(__VA_ARGS__))

static void try_all_in(struct search *search, const char *folder)
{
    DIR *entries = search->found ? NULL : opendir(folder);
    if (!entries)
        return;
    for (struct dirent *entry; (entry = readdir(entries));)
        if (entry->d_name[0] != '.')
            TRY_PATH(search, "%s/%s", folder, entry->d_name);
    closedir(entries);
}

static void try_build_id_forms(struct search *search, const char *folder)
{
    const char *id = search->build_id;
    if (strlen(id) <= 2)
        return;
    try_all_in(search, intern_format("%s/%s", folder, id));
    TRY_PATH(search, "%s/%.2s/%s.debug", folder, id, id + 2);
    TRY_PATH(search, "%s/.build-id/%.2s/%s.debug", folder, id, id + 2);
    TRY_PATH(search, "%s" SYSTEM_DEBUG_FOLDER "/.build-id/%.2s/%s.debug", folder, id, id + 2);
}

static const char *folder_of(const char *path)
{
    const char *name = base_name(path);
    return name == path ? "." : intern_bytes(path, (size_t)(name - path - 1));
}

/* pprof's forms, for a folder of --symbol-path. */
static void try_folder(struct search *search, const char *folder, const char *path)
{
    const char *name = base_name(path);
    try_build_id_forms(search, folder);
    if (!*name)
        return;
    if (*search->build_id)
        TRY_PATH(search, "%s/%s/%s", folder, path, search->build_id);
    TRY_PATH(search, "%s/%s", folder, name);
    TRY_PATH(search, "%s/%s", folder, path);
    TRY_PATH(search, "%s/%s.debug", folder, name);
    TRY_PATH(search, "%s/%s.debug", folder, path);
    TRY_PATH(search, "%s/%s/.debug/%s.debug", folder, folder_of(path), name);
    TRY_PATH(search, "%s" SYSTEM_DEBUG_FOLDER "/%s.debug", folder, path);
}

/* The caller frees the items. */
static string_list symbol_folders(const struct symbol_options *options)
{
    string_list folders = {0};
    const char *from_environment = getenv("PPROF_BINARY_PATH"), *home = getenv("HOME");
    split_folders(&folders, options->symbol_path);
    split_folders(&folders, from_environment);
    if (!from_environment && home)
        ARRAY_PUSH(folders, intern_format("%s/pprof/binaries", home));
    return folders;
}

static void try_symbol_path(struct search *search, const struct symbol_options *options,
                            const char *path)
{
    string_list folders = symbol_folders(options);
    for (size_t i = 0; i < folders.count; i++)
        try_folder(search, folders.items[i], path);
    free((void *)folders.items);
}

/* The name of a memfd or of a temporary copy says nothing about the name of the original. */
static void try_any_name(struct search *search, const struct symbol_options *options)
{
    struct search_failure failure = search->failure;
    string_list folders = symbol_folders(options);
    bool had_second_best = search->second_best;
    for (size_t i = 0; i < folders.count; i++)
        try_all_in(search, folders.items[i]);
    free((void *)folders.items);
    search->failure = failure;
    /* A debug file has no fingerprint to show. */
    if (!had_second_best && !*search->build_id) {
        elf_file_close(search->second_best);
        search->second_best = NULL;
    }
}

static void try_given_debug_files(struct search *search, const struct symbol_options *options)
{
    const char *other_build = search->failure.other_build;
    for (size_t i = 0; i < options->debug_files.count; i++)
        try_path(search, options->debug_files.items[i]);
    /* They may well be meant for other modules. */
    search->failure.other_build = other_build;
}

static void try_debuginfod(struct search *search, enum debuginfod_kind kind)
{
    if (!search->found)
        try_path(search, debuginfod_fetch(kind, search->build_id));
}

static struct elf_file *conclude(struct search *search)
{
    if (!search->found)
        return search->second_best;
    elf_file_close(search->second_best);
    return search->found;
}

struct elf_file *open_own_vdso(void)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number. */
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header || header->e_ident[EI_CLASS] != ELFCLASS64)
        return NULL;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return elf_file_from_bytes(VDSO_PATH, header, size);
}

static void try_own_vdso(struct search *search)
{
    struct elf_file *file = *search->build_id ? open_own_vdso() : NULL;
    if (file)
        consider(search, file);
}

static bool holds_code(const struct elf_file *file)
{
    return file->holds_code;
}

struct elf_file *find_binary(const struct mapping *mapping, const struct symbol_options *options,
                             struct search_failure *failure)
{
    struct search search = {
        .build_id = mapping->build_id, .mapping = mapping, .is_complete = holds_code};
    const char *path = original_path(mapping->path);
    if (strcmp(path, VDSO_PATH) == 0)
        try_own_vdso(&search);
    try_path(&search, mapping->binary);
    if (!is_private_path(path)) {
        try_symbol_path(&search, options, path);
        if (path == mapping->path || *search.build_id)
            try_path(&search, path);
    } else if (*search.build_id) {
        /* /proc/PID/root/... may still lead to it. */
        struct search_failure before = search.failure;
        try_symbol_path(&search, options, "");
        try_path(&search, path);
        search.failure = before;
    }
    if (is_identifiable(mapping) && strcmp(path, VDSO_PATH) != 0)
        try_any_name(&search, options);
    if (*search.build_id) {
        /* Binaries and their profiles are often moved together. */
        try_path(&search, base_name(path));
        try_given_debug_files(&search, options);
        try_build_id_forms(&search, SYSTEM_DEBUG_FOLDER);
        try_debuginfod(&search, DEBUGINFOD_EXECUTABLE);
        if (!search.second_best)
            try_debuginfod(&search, DEBUGINFOD_DEBUG_FILE);
    }
    *failure = search.failure;
    return conclude(&search);
}

static const char *real_folder_of(const char *path)
{
    char *real = realpath(path, NULL);
    return folder_of(real ? intern_owned(real) : path);
}

/* gdb's forms. */
static void try_debug_link(struct search *search, const char *folder, const char *link)
{
    TRY_PATH(search, "%s/%s", folder, link);
    TRY_PATH(search, "%s/.debug/%s", folder, link);
    TRY_PATH(search, SYSTEM_DEBUG_FOLDER "/%s/%s", folder, link);
}

/* With neither a build id nor a checksum to go by, the user's word is taken for a file whose code
 * has the same addresses. */
static struct elf_file *find_given_by_layout(const struct elf_file *binary,
                                             const struct symbol_options *options)
{
    size_t count = binary->code.ranges.count;
    for (size_t i = 0; count > 0 && i < options->debug_files.count; i++) {
        struct error ignored;
        struct elf_file *file = elf_file_open(options->debug_files.items[i], &ignored);
        if (file && file->code.ranges.count == count &&
            memcmp(file->code.ranges.items, binary->code.ranges.items,
                   count * sizeof(struct range)) == 0)
            return file;
        elf_file_close(file);
    }
    return NULL;
}

static bool has_symbol_table(const struct elf_file *file)
{
    return elf_file_section(file, ".symtab", NULL);
}

static struct elf_file *search_debug_file(struct search *search, const struct elf_file *binary,
                                          const char *recorded_path, const char *link,
                                          const struct symbol_options *options)
{
    try_given_debug_files(search, options);
    try_build_id_forms(search, SYSTEM_DEBUG_FOLDER);
    try_debug_link(search, real_folder_of(binary->path), link);
    try_debug_link(search, folder_of(recorded_path), link);
    try_symbol_path(search, options, intern_format("%s/%s", folder_of(recorded_path), link));
    try_symbol_path(search, options, recorded_path);
    return search->found;
}

struct elf_file *find_debug_file(const struct elf_file *binary, const char *recorded_path,
                                 const struct symbol_options *options)
{
    GElf_Word crc;
    const char *link = dwelf_elf_gnu_debuglink(binary->elf, &crc);
    if (!link && !*binary->build_id)
        return find_given_by_layout(binary, options);
    if (!link)
        link = intern_format("%s.debug", base_name(binary->path));

    struct search search = {.build_id = binary->build_id, .crc = &crc};
    search.is_complete = elf_file_has_dwarf;
    if (!search_debug_file(&search, binary, recorded_path, link, options)) {
        elf_file_close(search.second_best);
        search.second_best = NULL;
        try_debuginfod(&search, DEBUGINFOD_DEBUG_FILE);
    }
    if (!search.found && !has_symbol_table(binary)) {
        search.is_complete = has_symbol_table;
        search_debug_file(&search, binary, recorded_path, link, options);
    }
    return conclude(&search);
}

static bool any_file(const struct elf_file *file)
{
    return file;
}

struct elf_file *find_shared_debug_file(const struct elf_file *debug, const char *name,
                                        const char *build_id, const struct symbol_options *options)
{
    struct search search = {.build_id = build_id, .is_complete = any_file};
    const char *folder = real_folder_of(debug->path);
    try_path(&search, name[0] == '/' ? name : intern_format("%s/%s", folder, name));
    TRY_PATH(&search, "%s/%s", folder, base_name(name));
    try_given_debug_files(&search, options);
    try_build_id_forms(&search, SYSTEM_DEBUG_FOLDER);
    try_symbol_path(&search, options, name);
    try_debuginfod(&search, DEBUGINFOD_DEBUG_FILE);
    return search.found;
}
