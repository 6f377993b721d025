#include "commands/record/target.h"

#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "symbols/elf_file.h"
#include "util/text.h"

/* As in the kernel. */
enum { MAX_NESTED_SCRIPTS = 4, MAX_SCRIPT_LINE = 256 };

static bool is_executable_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

const char *find_in_path(const char *command)
{
    if (strchr(command, '/'))
        return is_executable_file(command) ? command : NULL;

    const char *folder = getenv("PATH");
    for (folder = folder ? folder : _PATH_DEFPATH;; folder++) {
        int length = (int)strcspn(folder, ":");
        const char *path = length ? intern_format("%.*s/%s", length, folder, command) : command;

        if (is_executable_file(path))
            return path;
        folder += length;
        if (!*folder)
            return NULL;
    }
}

/* NULL unless this is a script. */
static const char *script_interpreter(const char *path)
{
    char line[MAX_SCRIPT_LINE];
    FILE *file = fopen(path, "re");

    if (!file)
        return NULL;
    bool is_script = fgets(line, sizeof(line), file) && starts_with(line, "#!");
    fclose(file);
    if (!is_script)
        return NULL;

    const char *name = line + 2 + strspn(line + 2, " \t");
    const char *interpreter = intern_bytes(name, strcspn(name, " \t\n"));
    return is_executable_file(interpreter) ? interpreter : NULL;
}

const char *privilege_of(const char *path)
{
    struct stat status;
    struct statvfs mount;

    if (stat(path, &status) != 0 || (statvfs(path, &mount) == 0 && mount.f_flag & ST_NOSUID))
        return NULL;
    if (status.st_mode & S_ISUID && status.st_uid != getuid())
        return "is set-user-ID";
    if (status.st_mode & S_ISGID && status.st_gid != getgid())
        return "is set-group-ID";
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return "has file capabilities";
    return NULL;
}

/* The file name of the program's loader, or NULL if it is static. */
static const char *loader_of(const struct elf_file *program)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(program->elf, i, &segment); i++) {
        if (segment.p_type != PT_INTERP)
            continue;
        const Elf_Data *path = elf_getdata_rawchunk(program->elf, (int64_t)segment.p_offset,
                                                    segment.p_filesz, ELF_T_BYTE);
        return path ? base_name(intern_bytes(path->d_buf, strnlen(path->d_buf, path->d_size))) : "";
    }
    /* A loader that is run as a command does preload. */
    return starts_with(base_name(program->path), "ld-") ? base_name(program->path) : NULL;
}

static int word_bits(const struct elf_file *file)
{
    return file->header.e_ident[EI_CLASS] == ELFCLASS32 ? 32 : 64;
}

static bool has_heap_profiler(const struct elf_file *library)
{
    static const char symbol[] = "HeapProfilerStart";
    const Elf_Data *names = elf_file_section_data(library, ".dynstr");

    return names && memmem(names->d_buf, names->d_size, symbol, sizeof(symbol));
}

/* The section outlasts strip. */
static bool has_library_in_it(const struct elf_file *program, const struct elf_file *library)
{
    size_t size;
    const char *image = elf_rawfile(program->elf, &size);

    return elf_file_section(program, "sampler_text", NULL) &&
           (!has_heap_profiler(library) ||
            memmem(image, size, "HEAPPROFILE", strlen("HEAPPROFILE")));
}

static bool is_native(const struct elf_file *program)
{
    struct error unread;
    struct elf_file *own = elf_file_open("/proc/self/exe", &unread);
    bool is_alike = own && own->header.e_machine == program->header.e_machine &&
                    word_bits(own) == word_bits(program);

    elf_file_close(own);
    return is_alike;
}

static struct obstacle compare_with_library(const struct elf_file *program,
                                            const struct elf_file *library)
{
    const char *path = program->path, *loader = loader_of(program);
    bool needs_glibc = elf_file_section(library, ".gnu.version_r", NULL);

    if (!loader && has_library_in_it(program, library))
        return (struct obstacle){0};
    if (!loader)
        return (struct obstacle){
            intern_format("%s is statically linked, so no library can be preloaded into it. Link "
                          "it dynamically, or with libsampler%s.a",
                          path, has_heap_profiler(library) ? "_heap" : ""),
            false, is_native(program)};
    if (word_bits(program) != word_bits(library))
        return (struct obstacle){
            intern_format("%s is a %d-bit program, and %s has another word size. Name a %d-bit "
                          "build of the library with --library",
                          path, word_bits(program), library->path, word_bits(program)),
            true, false};
    if (program->header.e_machine != library->header.e_machine ||
        (needs_glibc && starts_with(loader, "ld-musl")))
        return (struct obstacle){
            intern_format(
                "%s is for another processor or C library than %s. Name a build of the library for "
                "it with --library",
                path, library->path),
            true, is_native(program)};
    return (struct obstacle){0};
}

static struct obstacle inspect(const char *path, const struct elf_file *library)
{
    const char *privilege = privilege_of(path);
    struct obstacle obstacle = {0};
    struct error unread;

    if (privilege) {
        obstacle.explanation = intern_format(
            "%s %s, so the loader ignores LD_PRELOAD. Record a plain copy of it", path, privilege);
        return obstacle;
    }

    struct elf_file *program = elf_file_open(path, &unread);
    if (program)
        obstacle = compare_with_library(program, library);
    elf_file_close(program);
    return obstacle;
}

struct obstacle find_obstacle(const char *path, const char *library, bool wants_heap)
{
    struct error error;
    struct elf_file *library_file = elf_file_open(library, &error);
    const char *interpreter;
    struct obstacle obstacle = {0};

    if (!library_file)
        die("cannot preload %s: %s", library, error.text);
    if (wants_heap && !has_heap_profiler(library_file))
        die("%s has no heap profiler in it; for --heap, name a libsampler_heap.so", library);
    for (int i = 0; path && i < MAX_NESTED_SCRIPTS && (interpreter = script_interpreter(path)); i++)
        path = interpreter;
    if (path)
        obstacle = inspect(path, library_file);
    elf_file_close(library_file);
    return obstacle;
}
