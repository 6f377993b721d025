#include "sources/charge.h"

#include "store/room.h"

static uint32_t find_tally(struct recording *recording, const struct charge *charge)
{
    struct stored_context *context = charge->context;

    if (charge->thread && !context_is_current(context, charge->thread, recording)) {
        context_store(context, charge->thread, recording);
        if (!context->offset && recording->store.shortage == STORE_CAN_MAKE_ROOM)
            return 0;
    }
    return recording_tally(recording, charge->frames, charge->depth,
                           charge->thread ? context->offset : 0, charge->mode);
}

SAMPLE_PATH uint32_t charge_time(struct recording *recording, const struct charge *charge,
                                 enum patience patience)
{
    /* Enough for the smallest store to grow to the size of the largest sample. */
    enum { MAX_ATTEMPTS = 8 };
    uint32_t tally = 0;

    for (int attempt = 0; !tally && attempt < MAX_ATTEMPTS; attempt++) {
        if (attempt > 0 && !recording_make_room(recording, patience))
            break;
        if (!recording_enter(recording, patience))
            continue;
        tally = find_tally(recording, charge);
        if (tally)
            add_time(recording, tally, charge->samples, charge->nanoseconds);
        else
            recording->needs_room = true;
        recording_leave(recording);
    }
    return tally;
}
