#include "output/run.h"

#include "base/environment.h"
#include "base/hash.h"
#include "base/proc.h"
#include "format/launchers.h"
#include "format/metadata.h"
#include "output/live_name.h"
#include "store/process_facts.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>

/* The mark is the variable with this added to its name, and holds RUN:PID:HASH:PATH. The hash is
 * that of the variable's value, so that a descendant that is given another name begins a run of its
 * own. The path is the value as the first process resolved it. */
#define MARK_SUFFIX "_RUN"

enum { MARK_NAME_SIZE = 32 };

struct mark {
    uint64_t run;
    int root_pid;
    const char *path;
};

static uint32_t hash_of(const char *name)
{
    return (uint32_t)(hash_add_bytes(0, name, strlen(name)) >> 32);
}

static bool read_mark(const char *mark_name, const char *name, struct mark *mark)
{
    const char *at = environment_get(mark_name);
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

static void compose_mark(const char *mark_name, const char *name, struct destination *destination)
{
    const uint64_t fields[] = {destination->run, destination->is_root ? (uint64_t)sys_getpid() : 0,
                               hash_of(name)};
    struct text mark = text_copy(destination->mark, sizeof destination->mark, mark_name);

    text_add(&mark, "=");
    for (size_t i = 0; i < 3; i++) {
        text_add_number(&mark, fields[i], 16);
        text_add(&mark, ":");
    }
    text_copy(mark.data + mark.length, destination->name_length + 1, destination->base);
}

void destination_leave_mark(struct destination *destination)
{
    if (destination->mark[0])
        environment_put(destination->mark);
}

static bool is_ancestor(const struct live_header *header)
{
    enum { MAX_GENERATIONS = 256 };
    int ancestor = (int)SYS(SYS_getppid), pid = (int)header->pid;

    for (int i = 0; ancestor > 0 && ancestor != pid && i < MAX_GENERATIONS; i++)
        ancestor = proc_stat_of(ancestor).parent_pid;
    return ancestor == pid && proc_stat_of(pid).birth == header->process_birth;
}

/* A live file under the same name tells of relatives even where the mark was dropped. */
static void consult_live_file(struct destination *destination)
{
    char buffer[PATH_MAX];
    struct text name = text_copy(buffer, sizeof buffer, destination->base);
    struct live_header header, own = {0};
    enum writer_state state;

    if (destination->has_pid_suffix)
        add_pid_suffix(&name, (uint32_t)sys_getpid(), 1);
    text_add(&name, LIVE_SUFFIX);
    if (!live_name_inspect(buffer, &header, &state)) {
        /* With no live file, as for a device, an earlier program's samples have gone with it. */
        destination->follows_exec = !destination->is_root;
        destination->is_root |= path_has_no_neighbours(destination->base);
        return;
    }

    live_identify_caller(&own);
    if (live_is_same_process(&header, &own)) {
        /* An earlier program in this process. A wrapper that took no sample gives up the name,
         * unless it has changed user, and so left files that we may not write. */
        destination->run = header.run;
        destination->is_root = !header.sampled && header.part == 1 && header.uid == sys_geteuid();
        destination->follows_exec = true;
    } else if (state == WRITER_RUNNING && is_ancestor(&header)) {
        destination->run = header.run;
        destination->is_root = false;
    }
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

int destination_from_environment(struct destination *destination,
                                 const struct profile_variable *variable)
{
    const char *name = environment_get(variable->name),
               *use_pid = environment_get(variable->use_pid);
    char mark_name[MARK_NAME_SIZE];
    struct text mark_text = text_copy(mark_name, sizeof mark_name, variable->name);
    struct mark mark = {0};

    text_add(&mark_text, MARK_SUFFIX);

    bool is_marked = read_mark(mark_name, name, &mark);
    int error = destination_for_name(destination, is_marked ? mark.path : name);
    if (is_marked) {
        destination->run = mark.run;
        destination->is_root = false;
    }

    struct text base = destination_add_suffix(destination, is_marked ? "" : variable->suffix);
    destination->has_pid_suffix = add_rank(&base) || (use_pid && strchr("1tTyY", *use_pid));
    if (error || base.cut)
        return error ? error : -ENAMETOOLONG;

    if (!is_marked || mark.root_pid == sys_getpid())
        consult_live_file(destination);
    if (!is_marked)
        compose_mark(mark_name, name, destination);
    return 0;
}

void describe_this_process(void)
{
    struct job_place place = find_job_place(environment_get);
    uintptr_t argument = (uintptr_t)program_invocation_name;

    process_fact_set(PROCESS_RANK, place.rank);
    process_fact_set(PROCESS_RANKS, place.ranks);
    process_fact_set(PROCESS_JOB, place.job);
    /* The kernel puts the arguments between these two. Before a dlopen they may have been moved. */
    if (argument <= getauxval(AT_RANDOM) || argument > getauxval(AT_EXECFN))
        return;
    process_fact_set(PROCESS_PROGRAM, program_invocation_short_name);
    process_title_watch(program_invocation_name);
}
