/* The lambdas and closures among the scopes of a name, and their numbers. */
#ifndef SYMPROF_SYMBOLS_LAMBDA_NUMBERS_H
#define SYMPROF_SYMBOLS_LAMBDA_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>

/* A part of a name, such as {lambda#2}, {closure#0} or $_7. */
struct lambda {
    const char *start, *end;
    long number; /* within its function; -1 if the name does not say */
};

/* Returns how many scopes are lambdas. */
size_t find_innermost_lambda(const char *name, struct lambda *lambda);
/* Counts from 1, and from the outside. */
bool find_nth_lambda(const char *name, size_t count, struct lambda *lambda);

/* Whether one of its scopes is such as $_7. */
bool has_clang_lambda(const char *name);

/* `name` with the lambdas among its scopes numbered as in `model`, which is another name of the
 * same function: main::{lambda#2}::operator() for main::$_7::operator(). */
const char *with_lambda_numbers(const char *name, const char *model);

#endif
