/* The other ways to start a program, which only the shared library wraps. */
#include "control/signal_choice.h"
#include "interpose/leaving.h"
#include "interpose/versions.h"

#include <spawn.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): `arguments` has its own */
#define WRAP_EXEC(symbol, parameters, arguments) \
    WRAPPER(int, symbol, parameters)             \
    {                                            \
        struct handover handover;                \
                                                 \
        before_exec(&handover);                  \
        REAL(symbol) arguments;                  \
        after_failed_exec(&handover);            \
        return -1;                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP_EXEC(fexecve, (int fd, char *const arguments[], char *const environment[]),
          (fd, arguments, environment))
#ifdef HAVE_EXECVEAT
WRAP_EXEC(execveat,
          (int fd, const char *path, char *const arguments[], char *const environment[], int flags),
          (fd, path, arguments, environment, flags))
#endif

#define WRAP_SPAWN(id, is_old)                                                                 \
    VERSION_WRAPPER(int, id,                                                                   \
                    (pid_t * pid, const char *path, const posix_spawn_file_actions_t *actions, \
                     const posix_spawnattr_t *attributes, char *const arguments[],             \
                     char *const environment[]))                                               \
    {                                                                                          \
        struct handover handover;                                                              \
                                                                                               \
        hand_over_signals(&handover);                                                          \
        int error = REAL(id)(pid, path, actions, attributes, arguments, environment);          \
        take_back_signals(&handover);                                                          \
        return error;                                                                          \
    }

WRAP_EACH_VERSION(WRAP_SPAWN, posix_spawn);
WRAP_EACH_VERSION(WRAP_SPAWN, posix_spawnp);

/* system lasts as long as its command, which is too long for all threads to lose their samples. */
static void before_shell(struct handover *handover)
{
    if (signals_are_translated())
        sigprof_will_be_inherited();
    hand_over_mask(handover);
}

WRAPPER(int, system, (const char *command))
{
    struct handover handover;

    before_shell(&handover);
    int status = REAL(system)(command);
    take_back_signals(&handover);
    return status;
}

#define WRAP_POPEN(id, is_old)                                           \
    VERSION_WRAPPER(void *, id, (const char *command, const char *mode)) \
    {                                                                    \
        struct handover handover;                                        \
                                                                         \
        before_shell(&handover);                                         \
        void *stream = REAL(id)(command, mode);                          \
        take_back_signals(&handover);                                    \
        return stream;                                                   \
    }

WRAP_EACH_VERSION(WRAP_POPEN, popen);
