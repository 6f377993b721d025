#include "commands/agent/naming/namer.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/proc.h"
#include "commands/agent/naming/channel.h"
#include "commands/agent/parcel.h"
#include "symbols/module_cache.h"
#include "symbols/symbolize.h"
#include "util/text.h"

/* Beyond this it ends, and the agent starts another. */
enum { MAX_INTERNED_BYTES = 64 << 20 };

#define MAX_MEMORY ((rlim_t)8 << 30)

/* An agent that may not change its user has no rights but its own to pass on. */
static void become(uid_t uid, gid_t gid)
{
    const struct passwd *user = getpwuid(uid);
    struct __user_cap_header_struct version = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};

    if (user)
        gid = user->pw_gid;
    if (uid != geteuid()) {
        bool has_changed = (user ? initgroups(user->pw_name, gid) : setgroups(0, NULL)) == 0 &&
                           setresgid(gid, gid, gid) == 0 && setresuid(uid, uid, uid) == 0;

        if (!has_changed && geteuid() == 0)
            die("cannot name the code of user %u, since that takes CAP_SETUID and CAP_SETGID: %s",
                uid, strerror(errno));
        if (has_changed && setenv("HOME", user ? user->pw_dir : "/", true) != 0)
            die("%s", strerror(errno));
    }
    if (uid != 0 && syscall(SYS_capset, &version, none) != 0)
        die("cannot give up capabilities: %s", strerror(errno));
}

static void confine(void)
{
    rlim_t most = proc_stat_of(0).mapped_bytes + MAX_MEMORY;
    struct rlimit limit;

    if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur > most)
        setrlimit(RLIMIT_DATA, &(struct rlimit){most, most});
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static const char *path_to(int fd)
{
    return fd < 0 ? NULL : intern_format("/proc/self/fd/%d", fd);
}

/* The process's own view of the files is searched too. Its program may have lost its name. */
static void name_request(struct profile *profile, const struct naming_message *request,
                         struct symbol_options options)
{
    const char *root = path_to(request->fds[MESSAGE_ROOT]);

    if (root)
        options.symbol_path = intern_format("%s:%s", options.symbol_path, root);
    for (size_t i = 0; i < profile->mappings.count; i++)
        if (profile->mappings.items[i].is_main)
            profile->mappings.items[i].binary = intern(path_to(request->fds[MESSAGE_PROGRAM]));
    for (size_t i = 0; root && i < profile->processes.count; i++)
        profile->processes.items[i].directory = intern_format("%s/tmp", root);
    symbolize(profile, &options);
}

int run_namer(int argc, char **argv)
{
    struct module_cache modules = {0};
    struct naming_message request;

    if (argc != 3)
        die_usage(NAMER_FLAG " is for the agent's own use");
    become((uid_t)strtoul(argv[0], NULL, 10), (gid_t)strtoul(argv[1], NULL, 10));
    confine();
    while (interned_bytes() < MAX_INTERNED_BYTES && channel_receive(STDIN_FILENO, &request)) {
        struct profile profile = {0};
        struct error error;

        if (!parcel_unpack(request.fds[MESSAGE_PROFILE], &profile, &error))
            die("%s", error.text);
        request.fds[MESSAGE_PROFILE] = -1;
        module_cache_trim(&modules);
        name_request(&profile, &request,
                     (struct symbol_options){.symbol_path = argv[2], .modules = &modules});
        channel_send(STDIN_FILENO, (struct naming_message){{parcel_pack(&profile), -1, -1}});
        message_close(&request);
        profile_release(&profile);
    }
    /* The agent's death may kill it at any moment now, so it starts no exit handler. */
    _exit(STATUS_OK);
}
