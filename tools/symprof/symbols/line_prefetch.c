#include "symbols/line_prefetch.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum { MAX_WORKERS = 3, UNITS_PER_WORKER = 4 };

struct worker {
    struct line_prefetch *prefetch;
    Dwarf *dwarf;
    pthread_t thread;
};

struct job {
    Dwarf_Die twin; /* zeroed if the table is unreadable */
    bool is_done;
};

struct line_prefetch {
    Dwarf *dwarf; /* the caller's */
    struct key_table units;
    struct worker workers[MAX_WORKERS];
    size_t worker_count;

    pthread_mutex_t lock; /* for what follows */
    pthread_cond_t job_done;
    struct job *jobs;
    size_t next_job;
};

/* Called with the lock, which it gives up while it parses. False if no job is left. */
static bool do_next_job(struct line_prefetch *prefetch, Dwarf *dwarf)
{
    if (prefetch->next_job == key_table_count(&prefetch->units))
        return false;
    uint32_t id = (uint32_t)prefetch->next_job++;
    pthread_mutex_unlock(&prefetch->lock);

    const Dwarf_Off *offset = key_table_key(&prefetch->units, id, NULL);
    Dwarf_Die twin;
    Dwarf_Lines *lines;
    size_t count;
    if (!dwarf_offdie(dwarf, *offset, &twin) || dwarf_getsrclines(&twin, &lines, &count) != 0)
        twin = (Dwarf_Die){0};

    pthread_mutex_lock(&prefetch->lock);
    prefetch->jobs[id] = (struct job){twin, true};
    pthread_cond_signal(&prefetch->job_done);
    return true;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    pthread_mutex_lock(&worker->prefetch->lock);
    while (do_next_job(worker->prefetch, worker->dwarf))
        ;
    pthread_mutex_unlock(&worker->prefetch->lock);
    return NULL;
}

static size_t workers_for(size_t units)
{
    cpu_set_t cpus;
    size_t spare = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) - 1 : 0;
    size_t useful = (units + UNITS_PER_WORKER - 1) / UNITS_PER_WORKER;
    useful = useful < MAX_WORKERS ? useful : MAX_WORKERS;
    return spare < useful ? spare : useful;
}

struct line_prefetch *line_prefetch_start(Dwarf *dwarf, struct key_table *units)
{
    struct line_prefetch *prefetch = xcalloc(1, sizeof *prefetch);
    prefetch->dwarf = dwarf;
    prefetch->units = *units;
    prefetch->jobs = xcalloc(key_table_count(units), sizeof *prefetch->jobs);
    pthread_mutex_init(&prefetch->lock, NULL);
    pthread_cond_init(&prefetch->job_done, NULL);

    for (size_t wanted = workers_for(key_table_count(units)); prefetch->worker_count < wanted;) {
        struct worker *worker = &prefetch->workers[prefetch->worker_count];
        worker->prefetch = prefetch;
        worker->dwarf = dwarf_begin_elf(dwarf_getelf(dwarf), DWARF_C_READ, NULL);
        if (worker->dwarf)
            dwarf_setalt(worker->dwarf, dwarf_getalt(dwarf));
        if (!worker->dwarf || pthread_create(&worker->thread, NULL, work, worker) != 0) {
            dwarf_end(worker->dwarf);
            break;
        }
        prefetch->worker_count++;
    }
    return prefetch;
}

Dwarf_Die line_prefetch_unit(struct line_prefetch *prefetch, Dwarf_Die *unit)
{
    if (!prefetch || dwarf_cu_getdwarf(unit->cu) != prefetch->dwarf)
        return *unit;
    Dwarf_Off offset = dwarf_dieoffset(unit);
    uint32_t id = key_table_find(&prefetch->units, &offset, sizeof offset);
    if (id == NO_ID)
        return *unit;
    pthread_mutex_lock(&prefetch->lock);
    while (!prefetch->jobs[id].is_done)
        if (!do_next_job(prefetch, prefetch->dwarf))
            pthread_cond_wait(&prefetch->job_done, &prefetch->lock);
    Dwarf_Die twin = prefetch->jobs[id].twin;
    pthread_mutex_unlock(&prefetch->lock);
    return twin.addr ? twin : *unit;
}

void line_prefetch_release(struct line_prefetch *prefetch)
{
    if (!prefetch)
        return;
    for (size_t i = 0; i < prefetch->worker_count; i++) {
        pthread_join(prefetch->workers[i].thread, NULL);
        dwarf_end(prefetch->workers[i].dwarf);
    }
    pthread_cond_destroy(&prefetch->job_done);
    pthread_mutex_destroy(&prefetch->lock);
    key_table_release(&prefetch->units);
    free(prefetch->jobs);
    free(prefetch);
}
