/* Messages for the user. All start with "symprof: " and are safe to show on a terminal. */
#ifndef SYMPROF_UTIL_ERROR_H
#define SYMPROF_UTIL_ERROR_H

#include <stdbool.h>

enum exit_status {
    STATUS_OK = 0,
    STATUS_ERROR = 1,
    STATUS_USAGE = 2,
    STATUS_REGRESSION = 3,
    STATUS_NOT_JUDGED = 4,
};

/* Why something failed, for a caller that may go on. */
struct error {
    char text[1024];
};

/* Fills in `error` and returns false. The arguments may include its present text. */
bool fail(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* One line on stderr. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same, and then exits with STATUS_ERROR or STATUS_USAGE. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void die_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
