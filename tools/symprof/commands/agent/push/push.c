#include "commands/agent/push/push.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>

#include "commands/agent/portable.h"
#include "commands/agent/push/courier.h"
#include "commands/agent/push/losses.h"
#include "commands/agent/push/request.h"
#include "commands/agent/push/spool.h"
#include "util/clock.h"

/* In seconds. */
enum {
    MAX_AGE = 3600,       /* the server refuses an older profile */
    MAX_BACKDATING = 600, /* a longer round is dated this long before its end, to allow retries */
    MAX_PAUSE = 60,
    MAX_RETRY_AFTER = 300,
    CLOSING_TIME = 3,
    QUIET_TIME = 300, /* between two messages about faults that pass */
};
#define FIRST_PAUSE 0.5
#define SECOND_NS INT64_C(1000000000)

/* After so many, the fault may lie with the request, so others go first. */
enum { PATIENCE = 3 };

struct pusher {
    struct outlet outlet;
    const struct agent_options *options;
    struct series series;
    struct spool spool;
    struct losses losses;
    struct courier *courier;
    struct spooled *in_flight;
    double pause;                 /* 0 while pushes succeed */
    double next_try, quiet_until; /* on the monotonic clock */
    bool has_folded, has_complained;
    unsigned short jitter[3];
};

/* Pushed, it would pass for the work of one moment. */
static bool is_too_long(const struct pusher *pusher, const struct round *round)
{
    return (double)(round->end_ns - round->start_ns) / 1e9 > pusher->options->every + MAX_AGE;
}

static bool prepare_round(struct outlet *outlet, const struct round *round, struct error *error)
{
    struct pusher *pusher = (struct pusher *)outlet;
    int64_t time_ns = MAX(round->start_ns, round->end_ns - MAX_BACKDATING * SECOND_NS);

    (void)error;
    spool_withdraw_uncommitted(&pusher->spool);
    for (enum stream stream = 0; stream < STREAMS; stream++) {
        const struct profile *profile = &round->profiles[stream];
        struct spooled request = {.time_ns = time_ns, .end_ns = round->end_ns, .stream = stream};
        size_t folded;

        if (!profile->samples.count || is_too_long(pusher, round))
            continue;
        request.body = encode_push_request(&pusher->series, stream, profile, time_ns, &folded);
        spool_add(&pusher->spool, request);
        if (folded && !pusher->has_folded)
            complain("a %s profile exceeds the server's limits, so its %zu smallest stacks are "
                     "pushed as " FRAME_FOLDED ". A shorter --every may help",
                     stream_name(stream), folded);
        pusher->has_folded |= folded;
    }
    return true;
}

static void drop(struct pusher *pusher, struct spooled *request, const char *why)
{
    losses_add(&pusher->losses, request->time_ns, request->end_ns, why);
    spool_remove(&pusher->spool, request);
}

static void trim_spool(struct pusher *pusher)
{
    for (struct spooled *oldest; (oldest = spool_oldest(&pusher->spool, pusher->in_flight));) {
        if (epoch_ns() - oldest->time_ns > MAX_AGE * SECOND_NS)
            drop(pusher, oldest, "it waited for an hour, after which the server refuses it");
        else if ((int64_t)pusher->spool.size > pusher->options->push.spool_bytes)
            drop(pusher, oldest, "the spool was full (see --push-spool)");
        else
            break;
    }
}

static void take_round(struct outlet *outlet, const struct round *round)
{
    struct pusher *pusher = (struct pusher *)outlet;

    pusher->spool.committed_ns = round->end_ns;
    for (enum stream stream = 0; stream < STREAMS; stream++)
        if (round->profiles[stream].samples.count && is_too_long(pusher, round))
            losses_add(&pusher->losses, round->start_ns, round->end_ns,
                       "it spans over an hour in which no agent ran, and the server has no place "
                       "for that");
    trim_spool(pusher);
}

static void back_off(struct pusher *pusher, const struct receipt *receipt)
{
    if (monotonic_seconds() >= pusher->quiet_until) {
        complain("cannot push, and will try again: %s", receipt->why.text);
        pusher->quiet_until = monotonic_seconds() + QUIET_TIME;
        pusher->has_complained = true;
    }
    pusher->pause = fmin(fmax(2 * pusher->pause, FIRST_PAUSE), MAX_PAUSE);

    /* A fleet must not come back all at once. */
    double pause = pusher->pause * (1 - erand48(pusher->jitter) / 2);
    pusher->next_try =
        monotonic_seconds() + fmax(pause, fmin(receipt->retry_after, MAX_RETRY_AFTER));
}

static void settle(struct pusher *pusher, const struct receipt *receipt)
{
    struct spooled *request = pusher->in_flight;

    pusher->in_flight = NULL;
    switch (receipt->delivery) {
    case DELIVERED:
        if (pusher->has_complained)
            complain("pushing again");
        pusher->has_complained = false;
        pusher->pause = 0;
        spool_remove(&pusher->spool, request);
        break;
    case REFUSED:
        drop(pusher, request, receipt->why.text);
        break;
    case POSTPONED:
        if (++request->postponements >= PATIENCE)
            spool_move_to_back(&pusher->spool, request);
        back_off(pusher, receipt);
        break;
    case UNREACHED:
        back_off(pusher, receipt);
        break;
    }
}

static void collect_receipt(struct pusher *pusher)
{
    struct receipt receipt;

    if (pusher->in_flight && courier_take_receipt(pusher->courier, &receipt))
        settle(pusher, &receipt);
}

static double work(struct outlet *outlet)
{
    struct pusher *pusher = (struct pusher *)outlet;

    collect_receipt(pusher);
    losses_report(&pusher->losses);
    if (pusher->in_flight || !spool_next(&pusher->spool))
        return INFINITY;

    double wait = pusher->next_try - monotonic_seconds();
    if (wait > 0)
        return wait;
    pusher->in_flight = spool_next(&pusher->spool);
    courier_send(pusher->courier, pusher->in_flight->body);
    return INFINITY;
}

/* A request is never abandoned, since the server may have taken it. */
static void send_the_rest(struct pusher *pusher)
{
    double deadline = monotonic_seconds() + CLOSING_TIME;

    pusher->next_try = 0;
    while (pusher->in_flight ||
           (spool_next(&pusher->spool) && fmax(pusher->next_try, monotonic_seconds()) < deadline)) {
        double wait = pusher->in_flight ? INFINITY : work(&pusher->outlet);

        poll(&(struct pollfd){pusher->outlet.fd, POLLIN, 0}, 1,
             pusher->in_flight ? -1 : (int)ceil(fmin(wait, CLOSING_TIME) * 1000));
        collect_receipt(pusher);
    }
}

static void close_pusher(struct outlet *outlet)
{
    struct pusher *pusher = (struct pusher *)outlet;
    struct spool *spool = &pusher->spool;

    spool_withdraw_uncommitted(spool);
    send_the_rest(pusher);
    for (struct spooled *request = TAILQ_FIRST(&spool->requests), *next; request; request = next) {
        next = TAILQ_NEXT(request, link);
        if (!request->is_saved)
            drop(pusher, request, "the agent stopped, and had no state folder to leave it in");
    }
    losses_finish(&pusher->losses);
    if (spool->count)
        complain("profiles left in %s, to be pushed after a restart: %zu", spool->folder,
                 spool->count);
    spool_close(spool);
    series_close(&pusher->series);
    courier_close(pusher->courier);
    free(pusher);
}

struct outlet *open_pusher(const struct agent_options *options, struct follower *follower)
{
    struct pusher *pusher = xcalloc(1, sizeof(*pusher));
    struct timespec now;

    pusher->options = options;
    pusher->courier = courier_open(&options->push);
    series_open(&pusher->series, &options->push);
    spool_open(&pusher->spool, follower_state_folder(follower), follower_committed_ns(follower));
    clock_gettime(CLOCK_MONOTONIC, &now);
    memcpy(pusher->jitter, &now.tv_nsec, sizeof(pusher->jitter));
    pusher->outlet = (struct outlet){.prepare_round = prepare_round,
                                     .take_round = take_round,
                                     .fd = courier_fd(pusher->courier),
                                     .work = work,
                                     .close = close_pusher};
    return &pusher->outlet;
}
