#include "util/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/escape.h"
#include "util/progress.h"

#define FORMAT_INTO(message, format)                                          \
    do {                                                                      \
        va_list arguments;                                                    \
        va_start(arguments, format);                                          \
        vsnprintf((message).text, sizeof((message).text), format, arguments); \
        va_end(arguments);                                                    \
    } while (0)

static void show(const struct error *message)
{
    progress_clear();
    fputs("symprof: ", stderr);
    put_text(stderr, message->text);
    fputc('\n', stderr);
}

bool fail(struct error *error, const char *format, ...)
{
    struct error message;

    FORMAT_INTO(message, format);
    *error = message;
    return false;
}

void complain(const char *format, ...)
{
    struct error message;

    FORMAT_INTO(message, format);
    show(&message);
}

void die(const char *format, ...)
{
    struct error message;

    FORMAT_INTO(message, format);
    show(&message);
    exit(STATUS_ERROR);
}

void die_usage(const char *format, ...)
{
    struct error message;

    FORMAT_INTO(message, format);
    show(&message);
    exit(STATUS_USAGE);
}
