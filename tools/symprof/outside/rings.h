/* The buffers that the kernel writes records to, one for each processor.
 *
 * Locked memory is scarce, so a ring holds only some milliseconds of samples. A thread that does
 * nothing else empties them into a queue, where they wait while a binary is read or a file saved.
 */
#ifndef SYMPROF_OUTSIDE_RINGS_H
#define SYMPROF_OUTSIDE_RINGS_H

#include <pthread.h>

#include "outside/records.h"

struct ring {
    int cpu, fd;
    struct perf_event_mmap_page *header;
    bool has_untold_loss; /* the kernel tells of a loss only when it next writes to the ring */
};

typedef ARRAY(uint64_t) record_queue;

struct rings {
    ARRAY(struct ring) all;
    size_t size;                   /* of each, in bytes */
    _Atomic size_t largest_record; /* for the user to set */

    pthread_t reader;
    bool has_reader;
    int stop_fd;
    pthread_mutex_t lock;
    record_queue queue, taken;
    ARRAY(const struct perf_record *) in_order;
};

/* Gives each ring `size` bytes, or as much as may be locked. Sets errno if it fails. */
bool rings_open(struct rings *rings, size_t size);

/* Puts in `in_order` all records up to now that were not yet taken. They last until the next call.
 * Returns whether some may have been lost that no record tells of yet. */
bool rings_take(struct rings *rings);

/* Takes zeroed rings too. */
void rings_close(struct rings *rings);

/* Returns the descriptor, or -1 with errno set. */
int open_perf_event(struct perf_event_attr *attributes, pid_t tid, int cpu);

#endif
