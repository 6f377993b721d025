#include "outside/ledger.h"

#include <sys/param.h>

#include "base/sys.h"

static void read_clock(struct traced_thread *thread)
{
    struct thread_ledger *own = &thread->ledger;
    struct thread_times times = own->latest;

    /* A clock that goes back is another thread's, which has taken the id. */
    if (!thread->process->is_idle &&
        (!read_thread_times(thread->process->pid, thread->tid, &times) ||
         times.cpu_ns < own->latest.cpu_ns))
        return;
    own->is_settled &= times.cpu_ns == own->latest.cpu_ns;
    own->latest = times;
    own->read_at_ns = sys_clock_ns(CLOCK_MONOTONIC);
}

void ledger_read_clocks(struct tasks *tasks)
{
    for (size_t i = 0; i < tasks->processes.count; i++) {
        struct traced_process *process = tasks->processes.items[i];
        int64_t cpu_ns = read_process_cpu_ns(process->pid);

        process->is_idle = cpu_ns == process->cpu_ns;
        process->cpu_ns = MAX(cpu_ns, process->cpu_ns);
    }
    for (size_t i = 0; i < tasks->threads.count; i++)
        read_clock(tasks->threads.items[i]);
}

static int64_t charge_stack(struct ledger *ledger, struct traced_thread *thread, uint32_t stack,
                            const char *mode, int64_t weight)
{
    if (weight <= 0)
        return 0;
    thread->ledger.charged_ns += weight;
    tally_charge(ledger->tally, &(struct charge){.process = thread->process,
                                                 .thread = thread,
                                                 .stack = stack,
                                                 .mode = mode,
                                                 .weight = weight,
                                                 .end_ns = thread->ledger.read_at_ns});
    return weight;
}

static int64_t charge_unsampled(struct ledger *ledger, struct traced_thread *thread,
                                const char *frame, const char *mode, int64_t weight)
{
    return weight > 0
               ? charge_stack(ledger, thread, tally_bare_stack(ledger->tally, frame), mode, weight)
               : 0;
}

static int64_t uncharged_ns(const struct thread_ledger *own)
{
    return own->latest.cpu_ns - own->first.cpu_ns - own->charged_ns;
}

/* Its event on each processor may be partway through a period. */
static int64_t excess_ns(const struct ledger *ledger, const struct traced_thread *thread)
{
    return uncharged_ns(&thread->ledger) -
           ledger->period_ns * (int64_t)MAX(thread->cpus_sampled_on, 1);
}

static void charge_excess(struct ledger *ledger, struct traced_thread *thread)
{
    ledger->lost_ns -= charge_unsampled(ledger, thread, FRAME_BUFFER_FULL, NULL,
                                        MIN(excess_ns(ledger, thread), ledger->lost_ns));
    ledger->throttled_ns -= charge_unsampled(ledger, thread, FRAME_THROTTLED, NULL,
                                             MIN(excess_ns(ledger, thread), ledger->throttled_ns));
    if (ledger->has_untold_loss)
        charge_unsampled(ledger, thread, FRAME_BUFFER_FULL, NULL, excess_ns(ledger, thread));
    else if (!ledger->has_samples)
        charge_unsampled(ledger, thread, FRAME_NOT_SAMPLED, NULL, excess_ns(ledger, thread));
    else if (ledger->hides_kernel)
        charge_unsampled(ledger, thread, FRAME_IN_KERNEL, MODE_KERNEL, excess_ns(ledger, thread));
}

void ledger_settle(struct ledger *ledger, struct traced_thread *thread)
{
    struct thread_ledger *own = &thread->ledger;

    /* It is better to wait until the kernel has said how much was lost. */
    if (own->is_settled || ledger->has_untold_loss) {
        own->is_settled = true;
        return;
    }
    own->is_settled = true;
    charge_excess(ledger, thread);
    /* The timer stands still while a thread is switched, and runs on while a hypervisor has its
     * processor. Neither belongs to one stack more than to another. */
    own->owed_ns = MAX(excess_ns(ledger, thread), 0) + MIN(uncharged_ns(own) + LONGEST_TICK_NS, 0);
}

int64_t ledger_weigh(struct ledger *ledger, struct traced_thread *thread, int64_t time_ns)
{
    enum { SPREAD = 16 };
    struct thread_ledger *own = &thread->ledger;

    if (time_ns > own->read_at_ns)
        ledger_settle(ledger, thread);

    int64_t share = MAX(MIN(own->owed_ns / SPREAD, ledger->period_ns), -ledger->period_ns / 2);
    own->owed_ns -= share;
    own->charged_ns += ledger->period_ns + share;
    return ledger->period_ns + share;
}

void ledger_close_thread(struct ledger *ledger, struct traced_thread *thread)
{
    struct thread_ledger *own = &thread->ledger;

    /* Its events' count has the time that a hypervisor took too, so it serves only for the rest of
     * its life since the last reading. */
    if (thread->end_ns > own->read_at_ns) {
        int64_t most_ns = own->latest.cpu_ns + LONGEST_TICK_NS + thread->end_ns - own->read_at_ns;

        own->latest.cpu_ns =
            MAX(own->latest.cpu_ns, MIN(own->first.cpu_ns + own->counted, most_ns));
        own->read_at_ns = thread->end_ns;
    }
    charge_excess(ledger, thread);
    /* What is within sampling error goes to its last sample. */
    if (own->last_mode)
        charge_stack(ledger, thread, own->last_stack, own->last_mode,
                     uncharged_ns(own) - MAX(excess_ns(ledger, thread) - own->charged_ns / 100, 0));
    charge_unsampled(ledger, thread, FRAME_NOT_SAMPLED, NULL, uncharged_ns(own));
}

void ledger_close_process(struct ledger *ledger, struct traced_process *process)
{
    int64_t rest_ns = process->cpu_ns - process->first_cpu_ns - process->charged_ns;

    if (rest_ns > 0)
        tally_charge(ledger->tally,
                     &(struct charge){.process = process,
                                      .stack = tally_bare_stack(ledger->tally, FRAME_NOT_SAMPLED),
                                      .weight = rest_ns});
}
