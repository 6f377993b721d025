#include "commands/agent/naming/namer_process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "commands/agent/naming/channel.h"
#include "commands/agent/parcel.h"
#include "util/clock.h"
#include "util/text.h"

/* Stated in docs/agent.md. */
enum { PATIENCE_SECONDS = 30, REST_SECONDS = 60 };

/* Only what a search for symbols reads, since the rest may hold secrets. Ends in NULL. */
static string_list list_variables(void)
{
    static const char *const passed[] = {"DEBUGINFOD_",
                                         "PPROF_BINARY_PATH=", "HOME=", "LD_LIBRARY_PATH="};
    string_list variables = {0};

    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < COUNT_OF(passed); i++)
            if (starts_with(*variable, passed[i]))
                ARRAY_PUSH(variables, *variable);
    ARRAY_PUSH(variables, NULL);
    return variables;
}

static bool start(struct namer_process *namer, struct error *error)
{
    const char *arguments[] = {"symprof-agent",
                               NAMER_FLAG,
                               intern_format("%u", namer->uid),
                               intern_format("%u", namer->gid),
                               intern(namer->symbol_path),
                               NULL};
    posix_spawn_file_actions_t actions;
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(error, "%s", strerror(errno));

    string_list variables = list_variables();
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);

    int cause = posix_spawn(&namer->pid, "/proc/self/exe", &actions, NULL, (char **)arguments,
                            (char **)variables.items);
    posix_spawn_file_actions_destroy(&actions);
    free((void *)variables.items);
    close(ends[1]);
    namer->channel = ends[0];
    if (cause) {
        close(ends[0]);
        namer->pid = 0;
    }
    return !cause || fail(error, "%s", strerror(cause));
}

/* Returns its status. One that cannot be signalled ends when it sees the channel closed. */
static int end(struct namer_process *namer)
{
    int status = 0;

    if (!namer->pid)
        return status;
    close(namer->channel);
    waitpid(namer->pid, &status, kill(namer->pid, SIGKILL) == 0 ? 0 : WNOHANG);
    namer->pid = 0;
    return status;
}

void namer_stop(struct namer_process *namer)
{
    end(namer);
}

static int copy_of(int fd)
{
    return fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

enum outcome { ANSWERED, GONE, FAILED };

static enum outcome exchange(struct namer_process *namer, struct naming_message message,
                             struct profile *answer, struct error *error)
{
    struct pollfd wait = {namer->channel, POLLIN, 0};

    if (channel_send(namer->channel, message) && poll(&wait, 1, PATIENCE_SECONDS * 1000) == 0) {
        fail(error, "it took more than %d seconds", PATIENCE_SECONDS);
        return FAILED;
    }
    if (!wait.revents || !channel_receive(namer->channel, &message)) {
        int status = end(namer);

        fail(error, "the process that reads its binaries %s",
             WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL ? "crashed" : "gave up");
        return GONE;
    }

    bool ok = parcel_unpack(message.fds[MESSAGE_PROFILE], answer, error);
    message.fds[MESSAGE_PROFILE] = -1;
    message_close(&message);
    return ok ? ANSWERED : FAILED;
}

bool namer_ask(struct namer_process *namer, const struct profile *request, int root, int program,
               struct profile *answer)
{
    enum outcome outcome = GONE;
    struct error error;

    if (monotonic_seconds() < namer->rests_until)
        return false;
    /* An old one may have retired, or have had a file cut from under it. */
    for (int tries = namer->pid ? 2 : 1; tries > 0 && outcome == GONE; tries--) {
        if (!namer->pid && !start(namer, &error))
            break;
        outcome = exchange(
            namer, (struct naming_message){{parcel_pack(request), copy_of(root), copy_of(program)}},
            answer, &error);
    }
    if (outcome == ANSWERED)
        return true;
    complain("new code of user %u has no names for %d seconds: %s", namer->uid, REST_SECONDS,
             error.text);
    namer_stop(namer);
    namer->rests_until = monotonic_seconds() + REST_SECONDS;
    return false;
}
