/* Usage: room_races STORES EVENTS
 * Threads fill a live file with new stacks, so that it grows and fills up while they write. */
#include "format/live_reader.h"
#include "modules/own_modules.h"
#include "sources/charge.h"
#include "store/room.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { WRITERS = 4, STACKS_EACH = 5000, DEPTH = 12, LIMIT = 1 << 20 };

static struct recording recording;
static atomic_long added;
static long kept, lost, events;

static void *write_samples(void *number)
{
    enum patience patience = (uintptr_t)number % 2 ? WITHOUT_WAITING : WAITING_IF_NEED_BE;
    live_frame frames[DEPTH];

    for (unsigned i = 0; i < STACKS_EACH; i++) {
        const struct charge charge = {
            .frames = frames, .depth = DEPTH, .samples = 1, .nanoseconds = 1};

        for (size_t at = 0; at < DEPTH; at++)
            frames[at] = frame_at(0x1000 + i + (uintptr_t)number * STACKS_EACH, PROGRAM_MODULE, 0);
        while (!charge_time(&recording, &charge, patience))
            sys_pause_briefly();
        added++;
        if (i % 64 == 0)
            recording_refresh(&recording);
    }
    return NULL;
}

static void count_file(const char *path)
{
    static _Alignas(8) char image[LIMIT];
    FILE *file = fopen(path, "rb");
    struct live_reader reader;
    struct live_sample sample;

    assert(file);

    const char *problem = live_reader_open(&reader, image, fread(image, 1, sizeof image, file));
    assert(!problem && live_next_module(&reader, &(size_t){0}));
    for (size_t position = 0; live_next_sample(&reader, &position, &sample) == 1;)
        *(live_sample_has_no_stack(&sample) ? &lost : &kept) += (long)sample.values[0];

    const struct live_event_block *block;
    for (size_t position = 0; (block = live_next_event_block(&reader, &position));) {
        for (size_t i = 0; i < block->record.length; i++)
            events += live_event_load(&block->events[i], &(struct timed_event){0});
    }
    fclose(file);
}

int main(int argc, char **argv)
{
    pthread_t writers[WRITERS];
    char path[64];

    assert(argc == 3);
    own_modules_init(&(struct program_layout){
        .program = {.code_start = 0x1000, .code_end = 0x100000},
        .program_path = "app",
        .page_size = SMALLEST_PAGE,
    });
    recording.limits = (struct store_limits){LIMIT, (uint32_t)strtoul(argv[1], NULL, 10),
                                             (uint32_t)strtoul(argv[2], NULL, 10), NULL};
    recording.description.flags = LIVE_FLAG_ROOT;
    live_header_measure_time(&recording.description);
    recording_begin(&recording);
    text_copy(recording.path, sizeof recording.path, "out");

    int error = recording_create_live_file(&recording);
    assert(!error);
    for (uintptr_t i = 0; i < WRITERS; i++)
        pthread_create(&writers[i], NULL, write_samples, (void *)i);
    for (int i = 0; i < WRITERS; i++)
        pthread_join(writers[i], NULL);
    recording_end(&recording);

    count_file("out.live");
    for (unsigned part = 1; part < recording.description.part; part++) {
        snprintf(path, sizeof path, "out.part%u.live", part);
        count_file(path);
    }
    printf("added %ld\nkept %ld\nlost %ld\nparts %u\nevents %ld\n", (long)added, kept, lost,
           recording.description.part, events);
    return 0;
}
