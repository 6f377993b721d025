/* The exec family. Inside the C library, its members would bypass execve. */
#include "base/next.h"
#include "interpose/leaving.h"

#include <stdarg.h>
#include <unistd.h>

DECLARE_NEXT(execve);
DECLARE_NEXT(execvpe);

static int execute(__typeof__(&execve) next, const char *name, char *const arguments[],
                   char *const environment[])
{
    struct handover handover;

    before_exec(&handover);
    next(name, arguments, environment);
    after_failed_exec(&handover);
    return -1;
}

EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    return execute(NEXT(execve), path, arguments, environment);
}

EXPORT int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    return execute(NEXT(execvpe), file, arguments, environment);
}

EXPORT int execv(const char *path, char *const arguments[])
{
    return execve(path, arguments, environ);
}

/* Weak, because a static musl brings its own along with __execvpe. That one calls our execve. */
EXPORT __attribute__((weak)) int execvp(const char *file, char *const arguments[])
{
    return execvpe(file, arguments, environ);
}

static int execute_list(__typeof__(&execve) next, const char *name, const char *first,
                        va_list *list, bool has_environment)
{
    size_t count = 1;
    va_list copy;

    va_copy(copy, *list);
    for (const char *argument = first; argument; count++)
        argument = va_arg(copy, const char *);
    va_end(copy);

    char *arguments[count];
    arguments[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(*list, char *);
    return execute(next, name, arguments, has_environment ? va_arg(*list, char **) : environ);
}

#define WRAP_LIST_FORM(name, next, has_environment)                           \
    EXPORT int name(const char *path, const char *first, ...)                 \
    {                                                                         \
        va_list list;                                                         \
                                                                              \
        va_start(list, first);                                                \
        int result = execute_list(next, path, first, &list, has_environment); \
        va_end(list);                                                         \
        return result;                                                        \
    }

WRAP_LIST_FORM(execl, NEXT(execve), false)
WRAP_LIST_FORM(execle, NEXT(execve), true)
WRAP_LIST_FORM(execlp, NEXT(execvpe), false)
