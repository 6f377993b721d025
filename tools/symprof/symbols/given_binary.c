#include "symbols/given_binary.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/file_identity.h"
#include "util/text.h"

static bool file_begins_with(const char *path, const char *magic)
{
    char start[SELFMAG] = "";
    struct stat status;

    /* Looking into a pipe would use up its data. */
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;

    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool whole = pread(fd, start, sizeof(start), 0) == sizeof(start);
    close(fd);
    return whole && memcmp(start, magic, strlen(magic)) == 0;
}

bool is_program_file(const char *path)
{
    return file_begins_with(path, ELFMAG) || file_begins_with(path, "#!");
}

static bool could_be_vanished_file(const struct mapping *mapping, const struct elf_file *file)
{
    return had_vanished(mapping->path) && !is_identifiable(mapping) && !*file->build_id &&
           has_layout_of(mapping, file);
}

static bool fits_one_vanished_file(const struct profile *profile, const struct elf_file *file)
{
    size_t count = 0;

    for (size_t i = 0; file && i < profile->mappings.count; i++)
        count += could_be_vanished_file(&profile->mappings.items[i], file);
    return count == 1;
}

enum match { BY_CONTENT, BY_NAME, AS_A_VANISHED_FILE, AS_THE_PROGRAM, MATCH_KINDS };

/* `file` is NULL if it is unreadable, which the search for names will then report. */
static bool matches(const struct mapping *mapping, enum match how, const char *path,
                    const struct elf_file *file)
{
    if (how == BY_CONTENT)
        return file && is_identifiable(mapping) && (*mapping->build_id || file->holds_code) &&
               may_be_file_of(mapping, file);
    if (*mapping->binary)
        return false;
    if (how == BY_NAME)
        return strcmp(base_name(original_path(mapping->path)), base_name(path)) == 0;
    if (how == AS_A_VANISHED_FILE)
        return file && could_be_vanished_file(mapping, file);
    return mapping->is_main;
}

static bool has_one_program(const struct profile *profile)
{
    const char *program = NULL;

    for (size_t i = 0; i < profile->mappings.count; i++) {
        const struct mapping *mapping = &profile->mappings.items[i];

        if (!mapping->is_main)
            continue;
        if (program && program != mapping->path)
            return false;
        program = mapping->path;
    }
    return true;
}

void assign_binary(struct profile *profile, const char *path)
{
    if (!file_begins_with(path, ELFMAG))
        return;

    struct error ignored;
    struct elf_file *file = elf_file_open(path, &ignored);
    bool found = false;

    for (enum match how = BY_CONTENT; !found && how < MATCH_KINDS; how++) {
        if (how == AS_A_VANISHED_FILE && !fits_one_vanished_file(profile, file))
            continue;
        if (how == AS_THE_PROGRAM && !has_one_program(profile))
            break;
        for (size_t i = 0; i < profile->mappings.count; i++) {
            if (matches(&profile->mappings.items[i], how, path, file)) {
                profile->mappings.items[i].binary = intern(path);
                found = true;
            }
        }
    }
    elf_file_close(file);
    if (!found && profile->locations.count && profile->mappings.count)
        complain("%s matches no module of the profile by build id or by name, and is not used",
                 path);
}
