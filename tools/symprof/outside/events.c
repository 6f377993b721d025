#include "outside/events.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/sys.h"

enum {
    RINGS_A_SECOND = 16, /* what a busy processor should take to fill its ring */
    LEAST_SAMPLES_IN_RING = 16,
    REST_OF_SAMPLE = 2048,  /* at most, beside its copy */
    USUAL_RING = 512 << 10, /* what any user may lock for each processor */
    ALL_RINGS = 64 << 20,
};

static size_t wanted_ring_size(long frequency, size_t stack_copy)
{
    size_t needed = (size_t)frequency * stack_copy / RINGS_A_SECOND;
    size_t most = ALL_RINGS / (size_t)sysconf(_SC_NPROCESSORS_CONF), size = USUAL_RING;

    needed = MAX(needed, 2 * stack_copy * LEAST_SAMPLES_IN_RING);
    while (size < needed && 2 * size <= most)
        size *= 2;
    return size;
}

bool events_prepare(struct events *events, const struct outside_options *options, bool in_kernel,
                    struct error *error)
{
    struct perf_event_attr *attributes = &events->attributes;
    size_t stack_copy = options->stack_copy ? options->stack_copy : LARGEST_STACK_COPY;

    if (!rings_open(&events->rings, wanted_ring_size(options->frequency, stack_copy)))
        return fail(error,
                    "cannot map buffers for the samples: %s. They are locked memory: raise ulimit "
                    "-l or kernel.perf_event_mlock_kb, or end this user's other recordings",
                    strerror(errno));

    *attributes = (struct perf_event_attr){
        .type = options->event ? options->event->type : PERF_TYPE_SOFTWARE,
        .config = options->event ? options->event->config : PERF_COUNT_SW_TASK_CLOCK,
        .freq = options->event != NULL,
        .disabled = 1,
        .inherit = 1,
        .inherit_stat = 1,
        .exclude_kernel = !in_kernel,
        .exclude_hv = 1,
        .exclude_callchain_kernel = !options->kernel,
        .mmap = 1,
        .mmap2 = 1,
        .comm = 1,
        .comm_exec = 1,
        .task = 1,
    };
    /* The kernel refuses a frequency beyond its limit, where it would only throttle a period. */
    if (options->event)
        attributes->sample_freq = (uint64_t)MIN(
            options->frequency, read_kernel_setting("perf_event_max_sample_rate", LONG_MAX));
    else
        attributes->sample_period = (uint64_t)(NS_PER_SECOND / options->frequency);
    /* A sample takes the whole size of its copy in the ring, however little of that is filled. */
    stack_copy =
        MIN(stack_copy, events->rings.size / (options->stack_copy ? 2 : LEAST_SAMPLES_IN_RING));
    describe_records(attributes, stack_copy);
    events->rings.largest_record = stack_copy + REST_OF_SAMPLE;
    return true;
}

int events_open(struct events *events, pid_t tid, bool from_exec)
{
    events->attributes.enable_on_exec = from_exec;
    for (size_t i = 0; i < events->rings.all.count; i++) {
        const struct ring *ring = &events->rings.all.items[i];
        int fd = open_perf_event(&events->attributes, tid, ring->cpu);
        uint64_t id = 0;

        if (fd < 0)
            return errno;
        if (ioctl(fd, PERF_EVENT_IOC_ID, &id) != 0 ||
            ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) != 0 ||
            (!from_exec && ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) != 0)) {
            int cause = errno;

            close(fd);
            return cause;
        }
        key_table_add(&events->ids, &id, sizeof(id), NULL);
        ARRAY_PUSH(events->opened, (struct opened_event){fd, ring->cpu});
    }
    return 0;
}

int cpu_of_event(const struct events *events, uint64_t id)
{
    uint32_t index = key_table_find(&events->ids, &id, sizeof(id));

    return index == NO_ID ? -1 : events->opened.items[index].cpu;
}

void events_close(struct events *events)
{
    for (size_t i = 0; i < events->opened.count; i++)
        close(events->opened.items[i].fd);
    rings_close(&events->rings);
    free(events->opened.items);
    key_table_release(&events->ids);
    *events = (struct events){0};
}
