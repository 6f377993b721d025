#include "commands/record/witness.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "commands/load.h"
#include "input/recording.h"
#include "outside/proc_files.h"
#include "profile/pprof_writer.h"
#include "util/clock.h"
#include "util/text.h"

enum { WALL_FREQUENCY = 100, TIMELINE_EVENTS = 1 << 20, RESTS_PER_CHORE = 50 };

#define CHORE_SECONDS 1.0
#define GLANCE_SECONDS 0.1 /* at whether a process with a store has ended */

struct witness witness_of_window(struct store_window *window)
{
    return (struct witness){.window = window, .saved_fd = -1};
}

bool witness_open(struct witness *witness, const struct request *request, struct error *error)
{
    long events = request->timeline_events ? request->timeline_events : TIMELINE_EVENTS;
    struct outside_options options = {
        .event = request->event,
        .frequency = request->frequency ? request->frequency : WALL_FREQUENCY,
        .stack_copy = (size_t)request->stack_copy,
        .timeline_events = request->no_timeline || request->event ? 0 : (size_t)events,
        .wall = request->wall,
        .kernel = request->kernel,
    };

    *witness = (struct witness){.observer = observer_open(&options, error), .saved_fd = -1};
    return witness->observer;
}

void witness_save_in(struct witness *witness, const struct scratch *scratch)
{
    witness->saved_path = intern_format("%s/" RAW_PROFILE_NAME, scratch->raw_folder);
}

bool witness_begin(struct witness *witness, const pid_list *processes, bool from_exec,
                   struct error *error)
{
    struct error unused;

    witness->target = processes->items[0];
    if (witness->window) {
        witness_work(witness);
        return true;
    }
    if (!observer_attach(witness->observer, processes->items[0], from_exec, error))
        return false;
    for (size_t i = 1; i < processes->count; i++)
        observer_attach(witness->observer, processes->items[i], false, &unused);
    return true;
}

void witness_read_clocks(struct witness *witness)
{
    if (witness->observer)
        observer_read_clocks(witness->observer);
}

struct target_news witness_news(struct witness *witness)
{
    return witness->observer ? observer_news(witness->observer)
                             : (struct target_news){.has_ended = !is_alive(witness->target)};
}

static bool save(struct witness *witness, const struct profile *profile)
{
    const char *temporary = intern_format("%s.tmp", witness->saved_path);
    FILE *file = fopen(temporary, "wxe");

    if (!file)
        return false;

    int fd = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0);
    flock(fd, LOCK_EX | LOCK_NB);
    pprof_write(profile, file);

    bool is_whole = !ferror(file);
    bool ok = fclose(file) == 0 && is_whole && rename(temporary, witness->saved_path) == 0;
    close(ok ? witness->saved_fd : fd);
    witness->saved_fd = ok ? fd : witness->saved_fd;
    return ok;
}

void witness_keep(struct witness *witness, const struct profile *finished)
{
    if (witness->saved_path &&
        !save(witness, finished ? finished : observer_profile(witness->observer)))
        unlink(intern_format("%s.tmp", witness->saved_path));
}

double witness_work(struct witness *witness)
{
    double rest = witness->observer ? observer_work(witness->observer) : GLANCE_SECONDS;

    if (monotonic_seconds() >= witness->next_chore) {
        double start = cpu_seconds();

        if (witness->window)
            window_read(witness->window);
        else
            witness_keep(witness, NULL);
        witness->next_chore =
            monotonic_seconds() + fmax(CHORE_SECONDS, RESTS_PER_CHORE * (cpu_seconds() - start));
    }
    return rest;
}

void witness_finish(struct witness *witness, struct profile *profile)
{
    struct symbol_options symbols = {0};

    if (witness->window)
        window_finish(witness->window, profile, &symbols.symbol_path);
    else
        observer_finish(witness->observer, profile, &symbols.symbol_path);
    name_profile(profile, &symbols);
}

void witness_close(struct witness *witness)
{
    if (witness->window)
        window_close(witness->window);
    else
        observer_close(witness->observer);
    if (witness->saved_fd >= 0)
        close(witness->saved_fd);
}
