/* The terminal while --watch runs. Output that is no terminal gets one table after another. */
#ifndef SYMPROF_COMMANDS_WATCH_SCREEN_H
#define SYMPROF_COMMANDS_WATCH_SCREEN_H

#include <stdbool.h>
#include <stddef.h>

struct screen_size {
    size_t rows, columns;
};

enum screen_event { SCREEN_TIMEOUT, SCREEN_QUIT, SCREEN_TOGGLE_SORT, SCREEN_REDRAW };

/* Takes the terminal over until screen_close, or exit. */
void screen_open(void);
void screen_close(void);
bool screen_is_open(void);

struct screen_size screen_size(void);
void screen_begin_table(void);

/* `deadline` is in monotonic_seconds. */
enum screen_event screen_wait(double deadline);

#endif
