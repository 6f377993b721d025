#include "util/progress.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { PROGRESS_DELAY_MS = 500, PROGRESS_INTERVAL_MS = 100 };

static int64_t progress_due_ms;
static bool progress_visible;

void progress_show(const char *what, size_t done, size_t total)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (!progress_due_ms)
        progress_due_ms = now_ms + PROGRESS_DELAY_MS;
    if (now_ms < progress_due_ms)
        return;
    progress_due_ms = now_ms + PROGRESS_INTERVAL_MS;
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "\rsymprof: %s %zu of %zu\033[K", what, done, total);
        progress_visible = true;
    }
}

void progress_clear(void)
{
    if (progress_visible)
        fputs("\r\033[K", stderr);
    progress_visible = false;
    progress_due_ms = 0;
}
