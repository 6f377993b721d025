#include "sources/wall/visit.h"

#include "sources/wall/holders.h"
#include "sources/wall/look.h"
#include "sources/wall/readiness.h"

enum { ATTEMPTS = 3, DOUBTED_MS = 1000, LAST_PERIODS = 3, STOPPED_NS = 250000000 };

/* A thread that lives between two rounds leaves its time to the next with the same start routine.
 */
static _Atomic int64_t unvisited_ns[BALANCE_POOLS];

/* The time since a thread's last visit, which is given out from its start. */
struct stretch {
    struct span rest;
    int64_t cpu_ns; /* the thread's clock now */
    bool has_run;
};

void visits_begin(struct sampler *sampler, struct thread *thread)
{
    struct wall_thread *own = wall_thread_of(thread);

    sampler_attach(sampler, thread, &own->ticker);
    *own = (struct wall_thread){.ticker = own->ticker,
                                .visits = {.accounted_until_ns = sys_clock_ns(CLOCK_MONOTONIC),
                                           .cpu_ns = own->ticker.ledger.seen_ns,
                                           .running_ns = own->ticker.ledger.seen_ns}};
    own->ticker.spans = &own->spans;
}

static struct span first_of(const struct stretch *stretch, int64_t length_ns)
{
    return (struct span){stretch->rest.start_ns, length_ns};
}

static void skip(struct stretch *stretch, int64_t length_ns)
{
    stretch->rest.start_ns += length_ns;
    stretch->rest.length_ns -= length_ns;
}

/* Does nothing if the tally was in an earlier store. */
static void give_to_wait(struct wall_thread *own, struct stretch *stretch, int64_t length_ns,
                         struct known_charge charge)
{
    struct sampler *sampler = own->ticker.sampler;

    charge.span = first_of(stretch, length_ns);
    charge.samples = (uint64_t)((length_ns + sampler->period_ns / 2) / sampler->period_ns);
    if (length_ns > 0 && charge_known(&sampler->recording, &charge, &own->latest_wait)) {
        sampler->samples += (unsigned)charge.samples;
        skip(stretch, length_ns);
    }
}

static void give_to_blocked(struct wall_thread *own, struct stretch *stretch, int64_t length_ns,
                            bool continues)
{
    give_to_wait(
        own, stretch, length_ns,
        (struct known_charge){own->visits.tally, own->visits.tally_serial, .continues = continues});
}

static void give_to_next_tick(struct wall_thread *own, struct stretch *stretch, int64_t length_ns)
{
    if (length_ns <= 0)
        return;
    own->visits.running_ns += length_ns;
    own->ticker.ledger.owed_ns += length_ns;
    spans_add(&own->spans, first_of(stretch, length_ns));
    skip(stretch, length_ns);
}

/* After skipped rounds, it woke at some time in them, and no later than it needed to run. */
static void close_sleep(struct wall_thread *own, struct stretch *stretch,
                        const struct wall_round *round)
{
    int64_t ran_ns = stretch->cpu_ns - own->visits.cpu_ns;

    give_to_blocked(own, stretch, (stretch->rest.length_ns - round->since_last_ns - ran_ns) / 2,
                    true);
    own->visits.tally = 0;
}

/* A watcher that shares its core may get its turn only when the thread blocks, and so never see it
 * run; the CPU clock tells how much of the time it must have been running all the same. */
static void account_blocked(struct wall_thread *own, struct stretch *stretch, bool continues)
{
    int64_t overlooked_ns = stretch->cpu_ns - own->visits.running_ns;

    if (overlooked_ns > own->ticker.sampler->period_ns)
        give_to_next_tick(own, stretch,
                          overlooked_ns < stretch->rest.length_ns ? overlooked_ns
                                                                  : stretch->rest.length_ns);
    give_to_blocked(own, stretch, stretch->rest.length_ns, continues);
}

static void give_to_last_stack(struct thread *thread, struct stretch *stretch, int64_t length_ns,
                               enum wait_kind kind, bool continues)
{
    struct wall_thread *own = wall_thread_of(thread);
    struct known_charge charge = {.continues = continues};

    if (length_ns <= 0)
        return;
    charge.tally = tally_of_last_stack(thread, kind);
    charge.serial = own->ticker.context.serial;
    give_to_wait(own, stretch, length_ns, charge);
}

static void place_readiness(struct thread *thread, bool continues)
{
    struct wall_thread *own = wall_thread_of(thread);
    struct stretch ready = {.rest = own->readiness.unplaced};

    give_to_last_stack(thread, &ready, ready.rest.length_ns, WAITS_FOR_CPU, continues);
    own->readiness.unplaced = ready.rest;
}

static void account_ready(struct thread *thread, struct stretch *stretch, struct wall_round *round)
{
    struct span *unplaced = &wall_thread_of(thread)->readiness.unplaced;
    int64_t ready_ns =
        readiness_take(thread, round, stretch->rest.length_ns, stretch->cpu_ns, stretch->has_run);

    if (!unplaced->length_ns)
        unplaced->start_ns = stretch->rest.start_ns;
    unplaced->length_ns += ready_ns;
    skip(stretch, ready_ns);
}

/* The watcher has been away for long, as when the whole process was stopped. What the thread spent
 * neither on a core nor waiting for one was no running. */
static void account_stop(struct thread *thread, struct stretch *stretch)
{
    int64_t ran_ns = stretch->cpu_ns - wall_thread_of(thread)->visits.running_ns;

    give_to_last_stack(thread, stretch, stretch->rest.length_ns - (ran_ns > 0 ? ran_ns : 0),
                       WAITS_FOR_OTHER, false);
}

/* For a thread that was blocked and has not run since: whether its tally still holds. It may have
 * been woken without getting a core, which is worth asking only in a starved process. */
static bool stays(struct thread *thread, struct wall_round *round)
{
    struct wall_thread *own = wall_thread_of(thread);
    struct blocked_call call;

    if (own->visits.needs_new_walk ||
        own->visits.tally_serial != own->ticker.sampler->recording.serial ||
        holders_update(thread, round))
        return false;
    if (round->now_ns >= round->starved_until_ns || !round->doubts_left ||
        milliseconds(round->now_ns) - own->visits.last_ran_ms > DOUBTED_MS)
        return true;
    round->doubts_left--;
    return !task_is_running(folder_of(thread).path, &call);
}

enum visit_outcome visit(struct thread *thread, struct wall_round *round)
{
    struct wall_thread *own = wall_thread_of(thread);
    struct visits *visits = &own->visits;
    int64_t elapsed_ns = round->now_ns - visits->accounted_until_ns, cpu_ns = cpu_ns_of(thread);
    int64_t cpu_before_ns = visits->cpu_ns;

    /* It has ended, or has begun since the round did. */
    if (cpu_ns < 0 || elapsed_ns <= 0)
        return NOT_BLOCKED;
    if (!visits->was_visited)
        elapsed_ns += atomic_exchange(&unvisited_ns[pool_of(thread)], 0);

    struct stretch stretch = {{round->now_ns - elapsed_ns, elapsed_ns}, cpu_ns, false};
    bool was_blocked = visits->tally, was_visited = visits->was_visited;
    bool has_stayed = was_blocked && cpu_ns == cpu_before_ns && stays(thread, round);
    visits->was_visited = true;
    visits->accounted_until_ns = round->now_ns;
    if (!has_stayed) {
        close_sleep(own, &stretch, round);
        for (int i = 0; i < ATTEMPTS && !look_at(thread, round); i++) {
        }
    }
    stretch.has_run = visits->cpu_ns != cpu_before_ns;

    bool is_unbroken = was_visited && !stretch.has_run && was_blocked == (visits->tally != 0);
    if (!visits->tally)
        account_ready(thread, &stretch, round);
    if (thread->depth)
        place_readiness(thread, is_unbroken);
    if (visits->tally)
        account_blocked(own, &stretch, is_unbroken);
    else if (was_visited && round->since_last_ns > STOPPED_NS + 2 * own->ticker.sampler->period_ns)
        account_stop(thread, &stretch);
    give_to_next_tick(own, &stretch, stretch.rest.length_ns);
    if (has_stayed)
        return STILL_BLOCKED;
    return visits->tally ? NEWLY_BLOCKED : NOT_BLOCKED;
}

/* No tick will come for it, so it goes to the last one, if that could have taken as much. */
static void charge_last_running_time(struct wall_thread *own)
{
    struct ledger *ledger = &own->ticker.ledger;
    struct sampler *sampler = own->ticker.sampler;

    if (ledger->owed_ns > LAST_PERIODS * sampler_nominal_ns(sampler) ||
        own->ticker.counts_user_time)
        return;
    while (ledger->owed_ns > 0 && own->spans.count) {
        struct known_charge charge = {own->last_tally, own->last_tally_serial,
                                      .span = spans_take(&own->spans, ledger->owed_ns)};

        if (charge_known(&sampler->recording, &charge, &own->latest_wait))
            ledger->owed_ns -= charge.span.length_ns;
    }
}

void visits_end(struct thread *thread)
{
    struct wall_thread *own = wall_thread_of(thread);
    int64_t since_ns = own->visits.accounted_until_ns;
    struct stretch stretch = {
        {since_ns, sys_clock_ns(CLOCK_MONOTONIC) - since_ns}, cpu_ns_of(thread), false};

    /* A thread that was found by a scan may have ended long ago. */
    if (stretch.cpu_ns >= 0 && own->visits.was_visited) {
        if (own->visits.tally)
            account_blocked(own, &stretch, true);
        give_to_next_tick(own, &stretch, stretch.rest.length_ns);
        place_readiness(thread, false);
        charge_last_running_time(own);
    } else if (stretch.cpu_ns >= 0) {
        atomic_fetch_add(&unvisited_ns[pool_of(thread)], stretch.rest.length_ns);
    }
    sampler_detach(thread, &own->ticker);
}

int64_t take_unvisited_ns(void)
{
    int64_t sum = 0;

    for (size_t i = 0; i < BALANCE_POOLS; i++)
        sum += atomic_exchange(&unvisited_ns[i], 0);
    return sum;
}
