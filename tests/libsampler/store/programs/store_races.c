/* Usage: store_races CAPACITY HASHES
 * Threads add the same stacks at the same time, under so many distinct hashes. */
#include "format/live_pprof.h"
#include "format/live_reader.h"
#include "store/stacks.h"

#include <assert.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { WRITERS = 8, ROUNDS = 6, STACKS = 400, MAX_DEPTH = 15, STACKS_BETWEEN_MEETINGS = 50 };

static struct store store;
static uint32_t hashes;
static pthread_barrier_t meeting;
static atomic_bool writers_are_done;

struct totals {
    uint64_t kept, lost, nanoseconds, stacks;
};

/* Stacks differ only in their last frame or their depth, so that all of a key must be compared. */
static size_t make_stack(unsigned number, live_frame frames[MAX_DEPTH])
{
    size_t depth = 1 + number % MAX_DEPTH;

    for (size_t i = 0; i < depth; i++)
        frames[i] = i + 1 < depth ? 0x1000 : 0x2000 + number;
    return depth;
}

static void *write_samples(void *unused)
{
    live_frame frames[MAX_DEPTH];

    for (unsigned i = 0; i < ROUNDS * STACKS; i++) {
        size_t depth = make_stack(i % STACKS, frames);
        struct stack_key key;

        if (i % STACKS_BETWEEN_MEETINGS == 0)
            pthread_barrier_wait(&meeting);
        stack_key_init(&key, frames, depth, 0, LIVE_MODE_USER);
        /* The index goes by the upper half. */
        key.hash = (key.hash >> 32) % hashes << 32 | (uint32_t)key.hash;

        uint32_t tally = stack_add(&store, &key);
        tally = tally ? tally : store_loss_tally(&store);
        store_add(&store, tally, LIVE_VALUE_NANOSECONDS, i % STACKS + 1);
        store_add(&store, tally, LIVE_VALUE_SAMPLES, 1);
    }
    return unused;
}

/* Checks that each stack is whole, and is counted in one place only. */
static struct totals read_samples(void)
{
    bool is_seen[STACKS] = {false};
    struct totals totals = {0};
    struct live_reader reader;
    struct live_sample sample;
    size_t position = 0;
    const char *problem = live_reader_open(&reader, store.header, store.capacity);
    int status;

    assert(!problem);
    while ((status = live_next_sample(&reader, &position, &sample)) == 1) {
        totals.nanoseconds += sample.values[LIVE_VALUE_NANOSECONDS];
        if (live_sample_has_no_stack(&sample)) {
            assert(sample.frames[0] == (LIVE_PSEUDO | LIVE_STORE_FULL));
            totals.lost += sample.values[LIVE_VALUE_SAMPLES];
            continue;
        }

        unsigned number = (unsigned)sample.frames[sample.depth - 1] - 0x2000;
        live_frame frames[MAX_DEPTH];
        size_t depth = make_stack(number, frames);

        assert(number < STACKS && !is_seen[number] && depth == sample.depth);
        assert(memcmp(frames, sample.frames, depth * sizeof *frames) == 0);
        assert(!writers_are_done || sample.values[LIVE_VALUE_NANOSECONDS] ==
                                        sample.values[LIVE_VALUE_SAMPLES] * (number + 1));
        is_seen[number] = true;
        totals.kept += sample.values[LIVE_VALUE_SAMPLES];
        totals.stacks++;
    }
    assert(status == 0);
    return totals;
}

static void *keep_reading(void *is_finished)
{
    for (uint64_t last = 0; !*(atomic_bool *)is_finished;) {
        struct totals totals = read_samples();
        struct byte_buffer profile = {0};
        const char *problem = live_to_pprof(store.header, store.capacity, &profile);

        assert(!problem && totals.kept >= last);
        last = totals.kept;
        byte_buffer_release(&profile);
    }
    return NULL;
}

static void open_store(uint32_t capacity)
{
    struct live_header *header =
        mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    assert(header != MAP_FAILED);
    live_header_begin(header);
    live_header_measure_time(header);
    store_init(&store, header, capacity);
}

int main(int argc, char **argv)
{
    pthread_t reader, writers[WRITERS];
    atomic_bool is_finished = false;

    assert(argc == 3);
    open_store((uint32_t)strtoul(argv[1], NULL, 10));
    hashes = (uint32_t)strtoul(argv[2], NULL, 10);
    pthread_barrier_init(&meeting, NULL, WRITERS);
    pthread_create(&reader, NULL, keep_reading, &is_finished);
    for (int i = 0; i < WRITERS; i++)
        pthread_create(&writers[i], NULL, write_samples, NULL);
    for (int i = 0; i < WRITERS; i++)
        pthread_join(writers[i], NULL);
    is_finished = true;
    pthread_join(reader, NULL);
    writers_are_done = true;

    struct totals totals = read_samples();
    assert(totals.nanoseconds == WRITERS * ROUNDS * STACKS * (STACKS + 1) / 2);
    printf("added %d\nkept %" PRIu64 "\nlost %" PRIu64 "\nstacks %" PRIu64 "\nused %" PRIu32 "\n",
           WRITERS * ROUNDS * STACKS, totals.kept, totals.lost, totals.stacks, store.header->used);
    return 0;
}
