#include "sources/cpu/perf_clock.h"

#include "base/descriptors.h"
#include "modules/own_modules.h"
#include "sources/cpu/perf_event.h"
#include "sources/ticks/handler.h"
#include "sources/ticks/sample.h"

#include <errno.h>

enum {
    TICKS_BEFORE_PERF = 2, /* a thread that ends sooner is not worth an event */
    /* Each takes a mapping, and the kernel's limit on those is the host's limit on threads. */
    MAX_EVENTS = 2048,
};

static atomic_bool is_refused;
static atomic_int event_count;

struct opening {
    struct cpu_thread *own;
    int tid;
    int open_error;
    int connect_error;
};

static void open_event(void *argument)
{
    struct opening *opening = argument;
    struct cpu_thread *own = opening->own;
    int fd = perf_event_open_clock(opening->tid, own->ticker.sampler->period_ns);

    if (fd < 0) {
        opening->open_error = -fd;
        return;
    }
    own->ticker.event_descriptor = fd + 1;
    opening->connect_error = -perf_event_connect(fd, opening->tid, sampling_signal(),
                                                 program_layout()->page_size, &own->perf.page);
    sys_close(fd);
}

static void stop_event(struct ticker *ticker)
{
    struct perf_thread *perf = &((struct cpu_thread *)ticker)->perf;

    if (perf->page)
        SYS(SYS_munmap, perf->page, program_layout()->page_size);
    if (perf->state == PERF_ON)
        event_count--;
    *perf = (struct perf_thread){.state = PERF_OFF};
}

/* On failure notes why, and the timer carries on. */
RARE_PATH static void start_event(struct cpu_thread *own, int tid)
{
    struct recording *recording = &own->ticker.sampler->recording;
    struct opening opening = {.own = own, .tid = tid};

    own->perf.state = PERF_OFF;
    if (is_refused)
        return;
    if (recording_is_newly_sandboxed(recording)) {
        recording_note_rate_limit(recording, LIVE_RATE_PERF_SECCOMP, 0);
        return;
    }
    if (event_count >= MAX_EVENTS) {
        recording_note_rate_limit(recording, LIVE_RATE_PERF_THREADS, 0);
        return;
    }
    handler_expect(FROM_PERF_EVENT, PART_CPU);
    run_with_private_descriptors(open_event, &opening);

    int error = opening.open_error;
    if (error) {
        is_refused = error != EMFILE && error != ENFILE && error != ENOMEM;
        recording_note_rate_limit(recording, LIVE_RATE_PERF_OPEN, error);
    } else if (opening.connect_error) {
        stop_event(&own->ticker);
        recording_note_rate_limit(recording, LIVE_RATE_PERF_MAP, opening.connect_error);
    } else {
        own->perf.state = PERF_ON;
        event_count++;
    }
}

static void on_tick_without_event(struct tick *tick, struct cpu_thread *own)
{
    int64_t seen_before_ns = own->ticker.ledger.seen_ns;

    tick_take_all_cpu_time(tick);
    if (own->perf.state == PERF_UNTRIED && tick->thread == current_thread &&
        (++own->perf.ticks >= TICKS_BEFORE_PERF ||
         own->ticker.ledger.seen_ns - seen_before_ns >=
             TICKS_BEFORE_PERF * own->ticker.sampler->tick_ns))
        start_event(own, tick->thread->tid);
}

/* What the event's samples leave owing is kernel time. */
static void on_tick_beside_event(struct tick *tick)
{
    const struct sampler *sampler = tick->ticker->sampler;
    struct ledger *ledger = &tick->ticker->ledger;
    uint32_t *to_skip = &tick->ticker->signals_to_skip;

    ledger->owed_ns += tick_elapsed_cpu_ns(tick);
    /* Those are counted in the event's periods, of which a tick stands for many. */
    if (*to_skip && *to_skip * sampler->period_ns >= sampler->tick_ns) {
        *to_skip -= (uint32_t)(sampler->tick_ns / sampler->period_ns);
        return;
    }

    struct tick_place place = tick_locate(tick);
    place.unsignalled.user_ns = 0;
    if (place.mode == LIVE_MODE_USER && place.unsignalled.system_ns <= 0)
        ledger_note_user_tick(ledger, sampler->period_ns, sampler->tick_ns);
    else
        tick_take_sample(tick, &place, ledger_take_all(ledger, sampler_nominal_ns(sampler)),
                         sampler->period_ns);
}

SAMPLE_PATH static void on_tick(struct tick *tick)
{
    struct cpu_thread *own = (struct cpu_thread *)tick->ticker;
    const struct tick_place in_user_code = {.mode = LIVE_MODE_USER};
    int64_t period_ns = own->ticker.sampler->period_ns;

    if (tick->origin != FROM_PERF_EVENT && own->perf.state != PERF_ON)
        on_tick_without_event(tick, own);
    else if (tick->origin != FROM_PERF_EVENT)
        on_tick_beside_event(tick);
    else if (own->perf.state == PERF_ON && tick_is_skipped(tick))
        ledger_skip_period(&own->ticker.ledger, period_ns);
    else if (own->perf.state == PERF_ON)
        tick_take_sample(tick, &in_user_code, ledger_take_period(&own->ticker.ledger, period_ns),
                         period_ns);
}

void perf_clock_reset(void)
{
    is_refused = false;
    event_count = 0;
}

const struct clock perf_clock = {
    .id = LIVE_CLOCK_PERF,
    .has_thread_timers = true,
    .owes_cpu_time = true,
    .on_tick = on_tick,
    .silence = stop_event,
};
