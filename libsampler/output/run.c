#include "output/run.h"

#include "format/live_pprof.h"
#include "format/metadata.h"
#include "format/text.h"
#include "output/profile_file.h"
#include "process/environment.h"
#include "process/proc_stat.h"
#include "sigsafe/hash.h"
#include "sigsafe/sys.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* RUN:PID:HASH:PATH. The hash is that of CPUPROFILE, so that a descendant that is given another
 * name begins a run of its own. The path is CPUPROFILE as the first process resolved it. */
#define MARK_NAME "CPUPROFILE_RUN"

struct mark {
    uint64_t run;
    int root_pid;
    const char *path;
};

static uint32_t hash_of(const char *name)
{
    return (uint32_t)(hash_add_bytes(0, name, strlen(name)) >> 32);
}

static bool read_mark(const char *name, struct mark *mark)
{
    const char *at = environment_get(MARK_NAME);
    uint64_t fields[3];

    for (size_t i = 0; at && i < 3; i++) {
        fields[i] = text_take_number(&at, 16);
        at = *at == ':' ? at + 1 : NULL;
    }
    if (!at || *at != '/' || fields[2] != hash_of(name))
        return false;
    *mark = (struct mark){fields[0], (int)fields[1], at};
    return true;
}

static void leave_mark(const char *name, const struct place *place, size_t path_length)
{
    static char entry[PATH_MAX + MAX_NAME_SUFFIX];
    const uint64_t fields[] = {place->run, place->is_root ? (uint64_t)sys_getpid() : 0,
                               hash_of(name)};
    struct text mark = text_in(entry, sizeof entry);

    text_add(&mark, MARK_NAME "=");
    for (size_t i = 0; i < 3; i++) {
        text_add_number(&mark, fields[i], 16);
        text_add(&mark, ":");
    }

    size_t end = mark.length + path_length;
    text_add(&mark, place->base);
    entry[end] = '\0';
    environment_put(entry);
}

static int add_absolute(struct text *path, const char *name)
{
    if (!*name)
        return -ENOENT;
    if (*name != '/') {
        long size = SYS(SYS_getcwd, path->data, path->capacity);

        if (size < 0 || path->data[0] != '/')
            return size < 0 ? (int)size : -ENOENT;
        path->length = (size_t)size - 1;
        text_add(path, path->length > 1 ? "/" : "");
    }
    text_add(path, name);
    return path->cut ? -ENAMETOOLONG : 0;
}

static struct text begin_place(struct place *place)
{
    place->run =
        hash_add(hash_add(0, (uint64_t)sys_clock_ns(CLOCK_REALTIME)), (uint64_t)sys_getpid());
    place->is_root = true;
    place->process_birth = 0;
    place->follows_exec = place->has_pid_suffix = false;
    return text_in(place->base, sizeof place->base - MAX_NAME_SUFFIX);
}

static bool is_ancestor(int pid)
{
    enum { MAX_GENERATIONS = 256 };
    int ancestor = (int)SYS(SYS_getppid);

    for (int i = 0; ancestor > 0 && ancestor != pid && i < MAX_GENERATIONS; i++)
        ancestor = proc_stat_of(ancestor).parent_pid;
    return ancestor == pid;
}

static bool read_live_header(const struct place *place, struct live_header *header, bool *is_locked)
{
    static char buffer[PATH_MAX];
    struct text path = text_in(buffer, sizeof buffer);

    text_add(&path, place->base);
    if (place->has_pid_suffix) {
        text_add(&path, "_");
        text_add_number(&path, (uint64_t)sys_getpid(), 10);
    }
    text_add(&path, LIVE_SUFFIX);

    int fd = sys_open(buffer, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return false;

    bool is_read = SYS(SYS_read, fd, header, sizeof *header) == sizeof *header;
    *is_locked = SYS(SYS_flock, fd, LOCK_SH | LOCK_NB) == -EWOULDBLOCK;
    sys_close(fd);
    return is_read && live_has_magic(header, sizeof *header) && header->version == LIVE_VERSION;
}

/* A live file under the same name tells of relatives even where the mark was dropped. */
static void consult_live_file(struct place *place)
{
    struct live_header header;
    bool is_locked;

    place->process_birth = proc_stat_of(0).birth;
    if (!read_live_header(place, &header, &is_locked)) {
        /* With no live file, as for a device, an earlier program's samples have gone with it. */
        place->follows_exec = !place->is_root;
        place->is_root |= path_has_no_neighbours(place->base);
        return;
    }

    if ((int)header.pid == sys_getpid() && header.process_birth == place->process_birth) {
        /* An earlier program in this process. A wrapper that took no sample gives up the name,
         * unless it has changed user, and so left files that we may not write. */
        place->run = header.run;
        place->is_root = !header.sampled && header.uid == geteuid();
        place->follows_exec = true;
    } else if (is_locked && is_ancestor((int)header.pid)) {
        place->run = header.run;
        place->is_root = false;
    }
}

int place_for_name(struct place *place, const char *name)
{
    struct text base = begin_place(place);
    return add_absolute(&base, name);
}

static const char *nonempty(const char *name)
{
    const char *value = environment_get(name);

    return value && *value ? value : NULL;
}

/* gperftools' rules. Returns whether the name needs the pid to be unique. */
static bool add_rank(struct text *base)
{
    const char *prefix = ".rank-", *rank = nonempty("PMIX_RANK");

    if (!rank && nonempty("SLURM_JOB_ID")) {
        prefix = ".slurmid-";
        rank = nonempty("SLURM_PROCID");
        if (!rank)
            return true;
    }
    if (!rank && nonempty("OMPI_HOME"))
        return true;
    rank = rank ? rank : nonempty("PMI_RANK");
    if (rank) {
        text_add(base, prefix);
        text_add(base, rank);
    }
    return false;
}

int place_from_environment(struct place *place, const char *name)
{
    const char *use_pid = environment_get("CPUPROFILE_USE_PID");
    struct text base = begin_place(place);
    struct mark mark;
    bool is_marked = read_mark(name, &mark);

    if (is_marked) {
        place->run = mark.run;
        place->is_root = false;
    }

    int error = add_absolute(&base, is_marked ? mark.path : name);
    size_t path_length = base.length;
    place->has_pid_suffix = add_rank(&base) || (use_pid && strchr("1tTyY", *use_pid));
    if (error || base.cut)
        return error ? error : -ENAMETOOLONG;

    if (!is_marked || mark.root_pid == sys_getpid())
        consult_live_file(place);
    if (!is_marked)
        leave_mark(name, place, path_length);
    return 0;
}
