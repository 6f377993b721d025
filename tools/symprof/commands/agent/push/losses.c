#include "commands/agent/push/losses.h"

#include <sys/param.h>

#include "util/clock.h"
#include "util/text.h"

enum { QUIET_SECONDS = 60 };

void losses_add(struct losses *losses, int64_t from_ns, int64_t to_ns, const char *why)
{
    losses->from_ns = losses->unreported ? MIN(losses->from_ns, from_ns) : from_ns;
    losses->to_ns = losses->unreported ? MAX(losses->to_ns, to_ns) : to_ns;
    losses->unreported++;
    losses->total++;
    fail(&losses->why, "%s", why);
}

static const char *clock_time(int64_t time_ns)
{
    time_t seconds = time_ns / 1000000000;
    struct tm local;
    char text[64];

    return intern_bytes(text, strftime(text, sizeof(text), "%F %T", localtime_r(&seconds, &local)));
}

void losses_report(struct losses *losses)
{
    if (!losses->unreported || monotonic_seconds() < losses->quiet_until)
        return;
    complain("dropped %zu %s of %s to %s%s %s", losses->unreported,
             losses->unreported == 1 ? "profile" : "profiles", clock_time(losses->from_ns),
             clock_time(losses->to_ns), losses->unreported == 1 ? " because" : ", the last because",
             losses->why.text);
    losses->unreported = 0;
    losses->quiet_until = monotonic_seconds() + QUIET_SECONDS;
}

void losses_finish(struct losses *losses)
{
    losses->quiet_until = 0;
    losses_report(losses);
    if (losses->total)
        complain("profiles dropped instead of pushed, in all: %zu", losses->total);
}
