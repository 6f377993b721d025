#include "sources/ticks/ledger.h"

#include "base/warm.h"

enum { BELIEVABLE_KERNEL_TICKS = 4 };

__attribute__((noinline)) static void open_account(struct ledger *ledger, int64_t nominal_ns)
{
    if (ledger->owed_ns < nominal_ns) {
        ledger->advance_ns = nominal_ns - ledger->owed_ns;
        ledger->owed_ns = nominal_ns;
    }

    int64_t inherited = atomic_exchange(ledger->pool, 0);
    int64_t least = -(ledger->owed_ns - ledger->owed_ns / 8);
    if (inherited < least) {
        atomic_fetch_add(ledger->pool, inherited - least);
        inherited = least;
    }
    ledger->owed_ns += inherited;
    ledger->pool = NULL;
}

SAMPLE_PATH int64_t ledger_take_all(struct ledger *ledger, int64_t nominal_ns)
{
    if (ledger->pool)
        open_account(ledger, nominal_ns);

    int64_t taken = ledger->owed_ns > 0 ? ledger->owed_ns : 0;
    ledger->owed_ns -= taken;
    ledger->drift_ns = 0;
    return taken;
}

SAMPLE_PATH int64_t ledger_take_period(struct ledger *ledger, int64_t period_ns)
{
    int64_t correction = ledger->drift_ns < -period_ns / 2 ? -period_ns / 2 : ledger->drift_ns;
    int64_t skipped_ns = ledger->skipped_ns;

    ledger->drift_ns -= correction;
    ledger->owed_ns -= period_ns + correction;
    ledger->skipped_ns = 0;
    return period_ns + correction + skipped_ns;
}

void ledger_skip_period(struct ledger *ledger, int64_t period_ns)
{
    ledger->skipped_ns = ledger_take_period(ledger, period_ns);
}

SAMPLE_PATH void ledger_note_user_tick(struct ledger *ledger, int64_t period_ns, int64_t tick_ns)
{
    int64_t most = BELIEVABLE_KERNEL_TICKS * tick_ns, least = -2 * period_ns;

    if (ledger->owed_ns > most)
        ledger->drift_ns = ledger->owed_ns - most;
    else
        ledger->drift_ns = ledger->owed_ns < least ? ledger->owed_ns - least : 0;
}

int64_t ledger_balance(const struct ledger *ledger, int64_t cpu_ns)
{
    return ledger->owed_ns + ledger->skipped_ns - ledger->advance_ns +
           (cpu_ns < 0 ? 0 : cpu_ns - ledger->seen_ns);
}
