/* The other ways to start a program, which only the shared library wraps. */
#include "interpose/leaving.h"
#include "interpose/wrapper.h"

#include <spawn.h>

WRAPPER(int, fexecve, (int fd, char *const arguments[], char *const environment[]))
{
    struct handover handover;

    before_exec(&handover);
    REAL(fexecve)(fd, arguments, environment);
    after_failed_exec(&handover);
    return -1;
}

#define WRAP_SPAWN(name)                                                                \
    WRAPPER(int, name,                                                                  \
            (pid_t * pid, const char *path, const posix_spawn_file_actions_t *actions,  \
             const posix_spawnattr_t *attributes, char *const arguments[],              \
             char *const environment[]))                                                \
    {                                                                                   \
        struct handover handover;                                                       \
                                                                                        \
        hand_over_signals(&handover);                                                   \
        int error = REAL(name)(pid, path, actions, attributes, arguments, environment); \
        take_back_signals(&handover);                                                   \
        return error;                                                                   \
    }

WRAP_SPAWN(posix_spawn)
WRAP_SPAWN(posix_spawnp)
