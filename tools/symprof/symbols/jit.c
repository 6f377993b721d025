#include "symbols/jit.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profile/identity.h"
#include "symbols/jitdump.h"
#include "symbols/perf_map.h"
#include "util/printable.h"
#include "util/text.h"

#define SECOND INT64_C(1000000000)
/* File times are coarse. */
#define SLACK (2 * SECOND)
/* Time enough for a runtime to write its map when it exits or is asked to. */
#define LATEST_BIRTH (600 * SECOND)

struct jit_file {
    const uint8_t *bytes;
    size_t size;
};

static int64_t nanoseconds(struct statx_timestamp time)
{
    return time.tv_sec * SECOND + time.tv_nsec;
}

static bool is_long_after(int64_t time, const struct process *process)
{
    return time > process->time_ns && time - process->time_ns - LATEST_BIRTH > process->wall_ns;
}

/* The start of the profile, or of the process if the profile lacks its beginning. */
static int64_t earliest_time(const struct process *process)
{
    /* Linux counts births in hundredths of a second on every architecture that we support. */
    const int64_t tick = SECOND / 100;

    if (process->first_part <= 1 && process->attached != 1 && !process->began_earlier)
        return process->time_ns;
    if (process->birth < 0 || process->birth > process->monotonic_ns / tick)
        return 0;
    return process->time_ns - (process->monotonic_ns - process->birth * tick);
}

static bool was_written_during(const struct statx *file, const struct process *process)
{
    int64_t written = nanoseconds(file->stx_mtime);

    return written >= earliest_time(process) - SLACK &&
           (process->running > 0 || process->wall_ns < 0 ||
            written - SLACK <= process->time_ns + process->wall_ns);
}

/* A file is named by a pid alone, which processes in several namespaces may have. Only its time or
 * its folder can then show whose it is. */
static bool may_be_of_another(const char *path, const struct profile *profile,
                              const struct process *process, bool is_beside_profile)
{
    struct statx file;

    if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_MTIME, &file) != 0)
        return false;
    for (size_t i = 0; i < profile->mappings.count; i++) {
        uint32_t owner = profile->mappings.items[i].process;
        const struct process *other = owner == NO_ID ? process : &profile->processes.items[owner];

        if (other->pid == process->pid && !is_same_process(other, process) &&
            (!is_beside_profile || other->directory == process->directory) &&
            (was_written_during(&file, other) || !was_written_during(&file, process)))
            return true;
    }
    return false;
}

/* Anyone can write to /tmp, and process ids are used again. */
static bool is_of_process(const struct statx *file, const struct process *process,
                          struct error *error)
{
    uint32_t owner = process->uid >= 0 ? (uint32_t)process->uid : geteuid();
    if (!S_ISREG(file->stx_mode))
        return fail(error, "it is not a regular file");
    if (file->stx_uid != owner && file->stx_uid != 0)
        return fail(error, "its owner is user %" PRIu32 ", but the process ran as user %" PRIu32,
                    file->stx_uid, owner);
    if (process->time_ns > 0 && nanoseconds(file->stx_mtime) < earliest_time(process) - SLACK)
        return fail(error, "it is stale: older than the profile, so of an earlier process");
    /* A process may write on long after its profile ends, so only the file's birth shows this. A
     * copy, which keeps the time of writing, is born later still. */
    if (process->time_ns > 0 && process->wall_ns >= 0 && process->running <= 0 &&
        (file->stx_mask & STATX_BTIME) && is_long_after(nanoseconds(file->stx_btime), process) &&
        is_long_after(nanoseconds(file->stx_mtime), process))
        return fail(error, "it is stale: made long after the profile, so by a later process");
    if (file->stx_size > MAX_JIT_FILE_SIZE)
        return fail(error, "it is larger than %" PRIu64 " GiB", MAX_JIT_FILE_SIZE >> 30);
    return true;
}

static bool map_file(struct jit_file *file, const char *path, const struct process *process,
                     struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (fd < 0)
        return fail(error, "%s", errno == ELOOP ? "it is a symbolic link" : strerror(errno));
    struct statx status;
    bool ok = statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &status) == 0
                  ? is_of_process(&status, process, error)
                  : fail(error, "%s", strerror(errno));
    if (ok && status.stx_size == 0)
        ok = fail(error, "it is empty");
    void *bytes = ok ? mmap(NULL, status.stx_size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
    if (bytes == MAP_FAILED)
        ok = fail(error, "%s", strerror(errno));
    if (ok)
        *file = (struct jit_file){bytes, status.stx_size};
    close(fd);
    return ok;
}

/* Looks where the process has its dump, beside the profile, in the working folder and in /tmp.
 * `refusal` gets a sentence if a file is there but not used. */
static void add_names(struct jit_code *code, struct jit_file *file, const struct profile *profile,
                      const struct process *process, bool is_dump, const char **refusal)
{
    const char *folders[] = {process->dump_folder, process->directory, ".",
                             intern_format("%s/tmp", intern(process->root_folder))};
    int64_t pid = process->inner_pid > 0 ? process->inner_pid : process->pid;
    uint64_t end_ns = process->monotonic_ns > 0 && process->wall_ns >= 0
                          ? (uint64_t)process->monotonic_ns + (uint64_t)process->wall_ns
                          : UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(folders) && !file->bytes; i++) {
        if (!folders[i] || !*folders[i])
            continue;
        const char *path = intern_format("%s/%s-%" PRId64 ".%s", folders[i],
                                         is_dump ? "jit" : "perf", pid, is_dump ? "dump" : "map");
        struct error error;
        if (access(path, F_OK) != 0)
            continue;
        if (may_be_of_another(path, profile, process, i == 1))
            *refusal = intern_format(
                "%s is not used: several processes had that pid, and it may be another's. Put "
                "each one's profile and JIT file in a folder of their own.",
                path);
        else if (!map_file(file, path, process, &error) ||
                 !(is_dump ? jitdump_read(code, file->bytes, file->size, end_ns, &error)
                           : perf_map_read(code, file->bytes, file->size, &error)))
            *refusal = intern_format("%s is not used: %s.", path, error.text);
    }
}

static const char *switch_for(const char *program)
{
    if (starts_with(program, "node"))
        return "Run node with --perf-basic-prof.";
    if (starts_with(program, "java"))
        return "Run java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
               "-XX:+PreserveFramePointer.";
    if (starts_with(program, "python"))
        return "Run Python 3.12 or later with -X perf.";
    return "Have the runtime write /tmp/perf-PID.map or a jitdump: node --perf-basic-prof, java "
           "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, python -X perf.";
}

static const char *intern_jit_text(struct jit_text text)
{
    return intern_bytes(text.bytes, strnlen(text.bytes, text.size));
}

static void set_name(struct profile *profile, const struct jit_address *wanted,
                     const struct jit_file *dump)
{
    const char *name = intern_jit_text(wanted->block->name);
    struct jit_text file = {"", 0};
    struct line line = {0};
    if (dump->bytes)
        line.number = jitdump_find_line(dump->bytes, wanted->block, wanted->address, &file);
    line.file = file.size < MAX_JIT_NAME ? intern_jit_text(file) : "";
    /* node writes stray bytes for some scripts' names. */
    if (printable(line.file) != line.file)
        line = (struct line){0};
    struct function function = {*name ? name : intern("[anonymous]"), name, intern(""), 0, NULL};
    line.function = profile_add_function(profile, &function);
    profile_set_lines(profile, wanted->location, &line, 1);
}

void name_generated_code(struct profile *profile, struct mapping *mapping,
                         const uint32_t *locations, size_t count)
{
    const struct process *process =
        mapping->process == NO_ID ? NULL : &profile->processes.items[mapping->process];
    /* A saved profile keeps the remedy from when the JIT files were still there. */
    if (mapping->status != SYMBOLS_GENERATED || !*mapping->remedy)
        mapping->remedy = switch_for(process && process->program ? process->program : "");
    mapping->status = SYMBOLS_GENERATED;
    if (!process || process->pid < 0)
        return;

    struct jit_code code = {0};
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(code.wanted, (struct jit_address){profile->locations.items[locations[i]].address,
                                                     locations[i], NULL});
    jit_code_prepare(&code);
    /* The dump is read last, so that its names, which come with lines, prevail. */
    struct jit_file map = {0}, dump = {0};
    const char *refusal = NULL;
    add_names(&code, &map, profile, process, false, &refusal);
    add_names(&code, &dump, profile, process, true, &refusal);
    jit_code_resolve(&code);

    size_t named = 0;
    for (size_t i = 0; i < count; i++) {
        if (code.wanted.items[i].block) {
            set_name(profile, &code.wanted.items[i], &dump);
            named++;
        }
    }
    if (named == count)
        mapping->status = SYMBOLS_FOUND;
    if (refusal)
        mapping->remedy = refusal;
    else if (map.bytes || dump.bytes)
        mapping->remedy = "The runtime's JIT file leaves it out; it may have been freed before the "
                          "file was written.";
    jit_code_release(&code);
    if (map.bytes)
        munmap((void *)map.bytes, map.size);
    if (dump.bytes)
        munmap((void *)dump.bytes, dump.size);
}
