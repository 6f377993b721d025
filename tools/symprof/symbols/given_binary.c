#include "symbols/given_binary.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/elf_file.h"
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

static const char *read_build_id(const char *path)
{
    struct error ignored;
    struct elf_file *file = elf_file_open(path, &ignored);
    const char *build_id = file ? file->build_id : "";

    elf_file_close(file);
    return build_id;
}

enum match { BY_BUILD_ID, BY_NAME, AS_THE_PROGRAM, MATCH_KINDS };

static bool matches(const struct mapping *mapping, enum match how, const char *path,
                    const char *build_id)
{
    if (how == BY_BUILD_ID)
        return *build_id && mapping->build_id == build_id;
    if (*mapping->binary)
        return false;
    if (how == BY_NAME)
        return strcmp(base_name(mapping->path), base_name(path)) == 0;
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

    const char *build_id = read_build_id(path);
    bool found = false;

    for (enum match how = BY_BUILD_ID; !found && how < MATCH_KINDS; how++) {
        if (how == AS_THE_PROGRAM && !has_one_program(profile))
            break;
        for (size_t i = 0; i < profile->mappings.count; i++) {
            if (matches(&profile->mappings.items[i], how, path, build_id)) {
                profile->mappings.items[i].binary = intern(path);
                found = true;
            }
        }
    }
    if (!found && profile->locations.count && profile->mappings.count)
        complain("%s matches no module of the profile by build id or by name, and is not used",
                 path);
}
