/* The size of the terminal that a view is written to. */
#ifndef SYMPROF_VIEWS_TERMINAL_H
#define SYMPROF_VIEWS_TERMINAL_H

#include <stdio.h>
#include <sys/ioctl.h>

/* Zeros if `out` is no terminal, or one that does not know its size. */
static inline struct winsize terminal_size(FILE *out)
{
    struct winsize size;

    return ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col ? size : (struct winsize){0};
}

/* How many rows a line of that many characters takes. */
static inline size_t rows_for(size_t characters, struct winsize size)
{
    return characters && size.ws_col ? (characters - 1) / size.ws_col + 1 : 1;
}

#endif
