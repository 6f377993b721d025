#include "sources/heap/countdown.h"

#include "base/hash.h"
#include "sources/heap/pace.h"
#include "sources/heap/weights.h"

__thread struct countdown own_countdown SIGNAL_SAFE_TLS;

void countdown_reseed(void)
{
    own_countdown = (struct countdown){0};
}

static void draw(unsigned step)
{
    if (!own_countdown.random)
        own_countdown.random =
            hash_add(hash_add(0, (uint64_t)sys_clock_ns(CLOCK_MONOTONIC)), (uint64_t)sys_gettid());

    uint64_t gap = draw_gap(&own_countdown.random, pace_interval(step));
    own_countdown.bytes = gap < COUNTDOWN_HELD ? (size_t)gap : COUNTDOWN_HELD - 1;
    own_countdown.next_step = step + 1;
}

int countdown_decide(size_t size)
{
    unsigned step = pace_step();

    if (step != EXACT_STEP && !own_countdown.next_step) {
        draw(step);
        if (countdown_passes(size))
            return NOT_SAMPLED;
    }

    unsigned drawn_step = own_countdown.next_step ? own_countdown.next_step - 1 : EXACT_STEP;
    if (step == EXACT_STEP)
        countdown_drop();
    else
        draw(step);
    return (int)drawn_step;
}
