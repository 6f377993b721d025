#include "commands/watch/screen.h"

#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/clock.h"

/* The alternate screen, with no cursor and no wrapping of long lines. */
#define ENTER_SCREEN "\033[?1049h\033[?25l\033[?7l"
#define LEAVE_SCREEN "\033[?7h\033[?25h\033[?1049l"
#define CLEAR_SCREEN "\033[H\033[J"

enum { DEFAULT_ROWS = 30 };

static bool is_open, reads_keys;
static struct termios usual_modes;
static sigset_t usual_mask;
static volatile sig_atomic_t caught;

static void note_signal(int number)
{
    if (!caught || number != SIGWINCH)
        caught = number;
}

static void take_terminal(void)
{
    is_open = isatty(STDOUT_FILENO);
    reads_keys = is_open && tcgetpgrp(STDIN_FILENO) == getpgrp() &&
                 tcgetattr(STDIN_FILENO, &usual_modes) == 0;
    if (reads_keys) {
        struct termios modes = usual_modes;

        modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        modes.c_cc[VMIN] = 1;
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    }
    if (is_open)
        fputs(ENTER_SCREEN, stdout);
}

void screen_open(void)
{
    static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH};
    sigset_t blocked;

    /* They arrive only inside ppoll, so none is missed and no table is left half drawn. */
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(handled); i++) {
        sigaddset(&blocked, handled[i]);
        signal(handled[i], note_signal);
    }
    sigprocmask(SIG_BLOCK, &blocked, &usual_mask);
    atexit(screen_close);
    take_terminal();
}

void screen_close(void)
{
    if (reads_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &usual_modes);
    if (is_open) {
        fputs(LEAVE_SCREEN, stdout);
        fflush(stdout);
    }
    is_open = reads_keys = false;
}

bool screen_is_open(void)
{
    return is_open;
}

struct screen_size screen_size(void)
{
    struct winsize window;

    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_row && window.ws_col)
        return (struct screen_size){window.ws_row, window.ws_col};
    return (struct screen_size){DEFAULT_ROWS, SIZE_MAX};
}

void screen_begin_table(void)
{
    static bool is_first = true;

    fputs(is_open ? CLEAR_SCREEN : is_first ? "" : "\n", stdout);
    is_first = false;
}

static enum screen_event handle_signal(int number)
{
    if (number == SIGTSTP) {
        screen_close();
        raise(SIGSTOP);
        take_terminal();
    } else if (number != SIGWINCH) {
        return SCREEN_QUIT;
    }
    return SCREEN_REDRAW;
}

enum screen_event screen_wait(double deadline)
{
    for (double left; (left = deadline - monotonic_seconds()) > 0;) {
        struct pollfd keyboard = {.fd = reads_keys ? STDIN_FILENO : -1, .events = POLLIN};
        struct timespec timeout = to_timespec(left);
        char key = 0;

        caught = 0;
        if (ppoll(&keyboard, 1, &timeout, &usual_mask) > 0 && read(STDIN_FILENO, &key, 1) != 1)
            return SCREEN_QUIT;
        if (caught)
            return handle_signal(caught);
        if (key == 'q' || key == 'c')
            return key == 'q' ? SCREEN_QUIT : SCREEN_TOGGLE_SORT;
    }
    return SCREEN_TIMEOUT;
}
