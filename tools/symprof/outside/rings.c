#include "outside/rings.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/sys.h"

enum {
    WORD = sizeof(uint64_t),
    HEADER_WORDS = sizeof(struct perf_record) / WORD,
    SMALLEST_RING = 64 << 10,
    LONGEST_QUEUE = 32 << 20,
};

int open_perf_event(struct perf_event_attr *attributes, pid_t tid, int cpu)
{
    attributes->size = sizeof(*attributes);
    return (int)syscall(SYS_perf_event_open, attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static void unmap_rings(struct rings *rings)
{
    for (size_t i = 0; i < rings->all.count; i++) {
        munmap(rings->all.items[i].header, page_size() + rings->size);
        close(rings->all.items[i].fd);
    }
    rings->all.count = 0;
}

/* A ring belongs to an idle event of our own, since any thread of the target may end. */
static bool map_rings(struct rings *rings)
{
    struct perf_event_attr owner = {.type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_DUMMY,
                                    .disabled = 1,
                                    .exclude_kernel = 1,
                                    .watermark = 1,
                                    .wakeup_watermark = (uint32_t)(rings->size / 4),
                                    .use_clockid = 1,
                                    .clockid = CLOCK_MONOTONIC};

    for (int cpu = 0, cpus = (int)sysconf(_SC_NPROCESSORS_CONF); cpu < cpus; cpu++) {
        int fd = open_perf_event(&owner, 0, cpu);

        if (fd < 0 && errno == ENODEV)
            continue;

        void *memory = fd < 0 ? MAP_FAILED
                              : mmap(NULL, page_size() + rings->size, PROT_READ | PROT_WRITE,
                                     MAP_SHARED, fd, 0);
        if (memory == MAP_FAILED) {
            int cause = errno;

            if (fd >= 0)
                close(fd);
            unmap_rings(rings);
            errno = cause;
            return false;
        }
        ARRAY_PUSH(rings->all, (struct ring){cpu, fd, memory, false});
    }
    return true;
}

static void empty_ring(struct rings *rings, struct ring *ring, int64_t until_ns)
{
    struct ring_words words = {(const uint64_t *)ring->header + page_size() / WORD,
                               rings->size / WORD};
    uint64_t head = __atomic_load_n(&ring->header->data_head, __ATOMIC_ACQUIRE) / WORD;
    uint64_t at = ring->header->data_tail / WORD;
    record_queue *queue = &rings->queue;

    if (head != at)
        ring->has_untold_loss = (head - at) * WORD + rings->largest_record > rings->size;
    for (; at < head && time_of_record(words, at) <= until_ns; at += words_of_record(words, at)) {
        ARRAY_RESERVE(*queue, queue->count + HEADER_WORDS + words_of_record(words, at));

        struct perf_record *record = (struct perf_record *)(queue->items + queue->count);
        copy_record(words, at, record);
        queue->count += HEADER_WORDS + record->words;
    }
    __atomic_store_n(&ring->header->data_tail, at * WORD, __ATOMIC_RELEASE);
}

/* All stop at one time, so that no sample comes before the mapping that another ring tells of. */
static void empty_rings(struct rings *rings)
{
    int64_t now_ns = sys_clock_ns(CLOCK_MONOTONIC);

    for (size_t i = 0; i < rings->all.count; i++)
        empty_ring(rings, &rings->all.items[i], now_ns);
}

static void *read_rings(void *argument)
{
    struct rings *rings = argument;
    size_t count = rings->all.count;
    struct pollfd *awaited = xcalloc(count + 1, sizeof(*awaited));

    for (size_t i = 0; i <= count; i++)
        awaited[i] =
            (struct pollfd){i < count ? rings->all.items[i].fd : rings->stop_fd, POLLIN, 0};
    while (!awaited[count].revents) {
        poll(awaited, count + 1, -1);
        pthread_mutex_lock(&rings->lock);
        if (rings->queue.count * WORD < LONGEST_QUEUE)
            empty_rings(rings);
        pthread_mutex_unlock(&rings->lock);
    }
    free(awaited);
    return NULL;
}

/* Without the thread, the rings are still emptied by each rings_take. */
static void start_reader(struct rings *rings)
{
    sigset_t all, before;

    pthread_mutex_init(&rings->lock, NULL);
    rings->stop_fd = eventfd(0, EFD_CLOEXEC);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    rings->has_reader =
        rings->stop_fd >= 0 && pthread_create(&rings->reader, NULL, read_rings, rings) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool rings_open(struct rings *rings, size_t size)
{
    for (rings->size = size; !map_rings(rings); rings->size /= 2)
        if (rings->size <= SMALLEST_RING || (errno != EPERM && errno != ENOMEM))
            return false;
    start_reader(rings);
    return true;
}

static int earliest_first(const void *left, const void *right, void *unused)
{
    const struct perf_record *a = *(const struct perf_record *const *)left;
    const struct perf_record *b = *(const struct perf_record *const *)right;

    (void)unused;
    return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns) : COMPARE(a, b);
}

bool rings_take(struct rings *rings)
{
    record_queue spare = rings->taken;
    bool has_untold_loss = false;

    if (!rings->all.count)
        return false;
    spare.count = rings->in_order.count = 0;
    pthread_mutex_lock(&rings->lock);
    empty_rings(rings);
    rings->taken = rings->queue;
    rings->queue = spare;
    for (size_t i = 0; i < rings->all.count; i++)
        has_untold_loss |= rings->all.items[i].has_untold_loss;
    pthread_mutex_unlock(&rings->lock);

    for (size_t at = 0; at < rings->taken.count;) {
        const struct perf_record *record = (const struct perf_record *)(rings->taken.items + at);

        ARRAY_PUSH(rings->in_order, record);
        at += HEADER_WORDS + record->words;
    }
    ARRAY_SORT(rings->in_order, earliest_first, NULL);
    return has_untold_loss;
}

void rings_close(struct rings *rings)
{
    if (rings->has_reader) {
        eventfd_write(rings->stop_fd, 1);
        pthread_join(rings->reader, NULL);
    }
    if (rings->all.count)
        close(rings->stop_fd);
    unmap_rings(rings);
    free(rings->all.items);
    free(rings->queue.items);
    free(rings->taken.items);
    free((void *)rings->in_order.items);
    *rings = (struct rings){0};
}
