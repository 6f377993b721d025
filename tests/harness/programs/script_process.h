/* A script's steps that change or end the process, or report on it. */
#ifndef SCRIPT_PROCESS_H
#define SCRIPT_PROCESS_H

#include "script_work.h"

#include <glob.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>

static void step_raise(const char *signal_number)
{
    raise((int)number(signal_number));
}

static void step_abort(const char *unused)
{
    (void)unused;
    abort();
}

static void step_exit(const char *status)
{
    exit((int)number(status));
}

static void step__exit(const char *status)
{
    _exit((int)number(status));
}

static void crash(const char *unused)
{
    (void)unused;
    map_stack(0)[0] = 1;
}

static void raw_exit(const char *argument)
{
    syscall(SYS_exit_group, strtol(argument, NULL, 10));
}

static void step_chdir(const char *path)
{
    REQUIRE(chdir(path) == 0);
}

/* Says so, and waits for a line of input. */
static void step_pause(const char *unused)
{
    (void)unused;
    puts("paused");
    REQUIRE(getchar() == '\n');
}

static void pid(const char *unused)
{
    (void)unused;
    printf("%d\n", gettid());
}

static void name(const char *text)
{
    REQUIRE(pthread_setname_np(pthread_self(), text) == 0);
}

/* As setproctitle does. A + stands for a blank. */
static void title(const char *text)
{
    static size_t room;

    room = room ? room : strlen(program_invocation_name);
    REQUIRE(strlen(text) <= room);
    memset(program_invocation_name, 0, room);
    for (size_t i = 0; text[i]; i++)
        program_invocation_name[i] = (char)(text[i] == '+' ? ' ' : text[i]);
}

/* FROM:TO */
static void copy(const char *argument)
{
    char *from = strndup(argument, strcspn(argument, ":"));
    int in = open(from, O_RDONLY), out = creat(second_part(argument), 0600);

    REQUIRE(sendfile(out, in, NULL, 1 << 30) >= 0 && close(in) == 0 && close(out) == 0);
    free(from);
}

/* Writes to a new file until the disk is full. */
static void fill(const char *path)
{
    static const char block[4096];
    int fd = creat(path, 0600);

    while (write(fd, block, sizeof block) > 0)
        continue;
    REQUIRE(errno == ENOSPC && close(fd) == 0);
}

/* Allows only this many more KiB of address space. */
static void limit(const char *kibibytes)
{
    char pages[100] = "";
    int fd = open("/proc/self/statm", O_RDONLY);

    REQUIRE(read(fd, pages, sizeof pages - 1) > 0 && close(fd) == 0);
    rlim_t bytes = number(pages) * sysconf(_SC_PAGESIZE) + number(kibibytes) * 1024;
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) == 0);
}

/* Sets the soft limit that timers count against. */
static void allow_timers(const char *count)
{
    struct rlimit pending;

    REQUIRE(getrlimit(RLIMIT_SIGPENDING, &pending) == 0);
    pending.rlim_cur = number(count);
    REQUIRE(setrlimit(RLIMIT_SIGPENDING, &pending) == 0);
}

static void resident(const char *unused)
{
    (void)unused;
    printf("%ld\n", resident_bytes());
}

static void count_threads(const char *unused)
{
    glob_t tasks;

    (void)unused;
    REQUIRE(glob("/proc/self/task/*", 0, NULL, &tasks) == 0);
    printf("%zu\n", tasks.gl_pathc);
    globfree(&tasks);
}

static void step_setuid(const char *user)
{
    REQUIRE(setuid((uid_t)strtol(user, NULL, 10)) == 0);
}

#endif
