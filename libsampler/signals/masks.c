#include "signals/masks.h"

static __thread struct mask_wishes wishes SIGNAL_SAFE_TLS;
static __thread volatile bool tick_met_eintr SIGNAL_SAFE_TLS;

struct mask_wishes mask_wishes_of_thread(void)
{
    return wishes;
}

void mask_wishes_inherit(struct mask_wishes inherited)
{
    wishes = inherited;
}

static bool has(signal_bits mask, int number)
{
    return mask & signal_bit(number);
}

static signal_bits with(signal_bits mask, int number, bool value)
{
    return (mask & ~signal_bit(number)) | (value ? signal_bit(number) : 0);
}

signal_bits mask_to_real(signal_bits host)
{
    int stand_in = stand_in_signal(), sampling = sampling_signal();

    return stand_in ? with(with(host, stand_in, has(host, sampling)), sampling, false) : host;
}

static signal_bits to_host(signal_bits real, int sampling, bool has_stand_in)
{
    int stand_in = stand_in_signal();

    return with(with(real, sampling, has(real, sampling) || has(real, stand_in)), stand_in,
                has_stand_in);
}

signal_bits mask_to_host(signal_bits real, bool has_stand_in)
{
    return to_host(real, sampling_signal(), has_stand_in);
}

/* The mask also changes without a call, as when a handler returns. The host's last word on the
 * stand-in is believed while the mask still fits it; otherwise the two signals went together. */
signal_bits thread_mask_to_host(signal_bits real)
{
    bool is_blocked = has(real, stand_in_signal());

    return to_host(real, wishes.translated_for ? wishes.translated_for : sampling_signal(),
                   wishes.blocks_sampling == is_blocked ? wishes.blocks_stand_in : is_blocked);
}

static void note_wishes(signal_bits host)
{
    wishes = (struct mask_wishes){sampling_signal(), has(host, sampling_signal()),
                                  has(host, stand_in_signal())};
}

signal_bits thread_mask_adopt(signal_bits mask)
{
    if (!stand_in_signal())
        return mask;

    signal_bits host = thread_mask_to_host(mask);
    note_wishes(host);
    return mask_to_real(host);
}

void thread_mask_catch_up(void)
{
    if (stand_in_signal() && wishes.translated_for != sampling_signal())
        signals_restore(thread_mask_adopt(signals_block()));
}

int thread_mask_change(__typeof__(&pthread_sigmask) real_change, int how, const sigset_t *set,
                       sigset_t *old)
{
    signal_bits wanted = set ? bits_of(set) : 0;
    sigset_t real = {0}, before;

    thread_mask_catch_up();
    put_bits(&real, mask_to_real(wanted) |
                        (how == SIG_UNBLOCK ? wanted & signal_bit(sampling_signal()) : 0));

    int error = real_change(how, set ? &real : NULL, &before);
    if (error)
        return error;

    signal_bits host = thread_mask_to_host(bits_of(&before));
    if (old)
        put_bits(old, host);
    if (set)
        note_wishes(how == SIG_SETMASK ? wanted
                    : how == SIG_BLOCK ? host | wanted
                                       : host & ~wanted);
    return 0;
}

const sigset_t *mask_for_wait(const sigset_t *mask, sigset_t *real)
{
    tick_met_eintr = false;
    if (!mask || !stand_in_signal())
        return mask;
    *real = (sigset_t){0};
    put_bits(real, mask_to_real(bits_of(mask)) | (bits_of(mask) & signal_bit(sampling_signal())));
    return real;
}

void masked_wait_note_tick(void)
{
    tick_met_eintr = true;
}

bool masked_wait_was_overtaken(const sigset_t *real)
{
    bool met_tick = tick_met_eintr;

    tick_met_eintr = false;
    return met_tick && real && (sys_sigpending() & ~bits_of(real));
}
