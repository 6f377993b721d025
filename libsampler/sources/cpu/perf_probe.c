#include "sources/cpu/perf_probe.h"

#include "base/sys.h"
#include "sources/cpu/perf_event.h"

#include <sys/prctl.h>
#include <sys/wait.h>

static bool child_survives(void)
{
    /* With no exit signal, the child is invisible to the host's SIGCHLD handler and its waits. */
    long child = SYS(SYS_clone, 0);
    int status = -1;

    if (child == 0) {
        SYS(SYS_prctl, PR_SET_DUMPABLE, 0);
        /* The kernel refuses a negative period, but only after the filter has had its say. */
        perf_event_open_clock(0, -1);
        SYS(SYS_exit_group, 0);
    }
    return child > 0 && SYS(SYS_wait4, child, &status, __WCLONE, NULL) == child && status == 0;
}

bool perf_is_survivable(void)
{
    static enum { UNKNOWN, YES, NO } answer;

    if (answer == UNKNOWN)
        answer = child_survives() ? YES : NO;
    return answer == YES;
}
