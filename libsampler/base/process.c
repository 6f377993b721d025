#include "base/process.h"

#include "base/sys.h"

#include <stdatomic.h>
#include <sys/resource.h>

enum { WIPE_ON_FORK = 18 };

__thread volatile bool is_in_own_work SIGNAL_SAFE_TLS;

static atomic_int owner_pid;
static bool owner_has_robust_list;
static _Atomic int64_t own_cpu_ns;

/* In a page that the kernel clears in every copy of the address space. */
static atomic_bool *is_original;
static bool is_wiped;

/* glibc gives each of its threads one, and the kernel gives a new process none. */
static bool has_robust_list(void)
{
    void *head = NULL;
    size_t size;

    return SYS(SYS_get_robust_list, 0, &head, &size) == 0 && head;
}

void process_take_ownership(void)
{
    void *page = NULL;

    if (!is_original && sys_map_memory(&page, SMALLEST_PAGE) == 0) {
        is_wiped = SYS(SYS_madvise, page, SMALLEST_PAGE, WIPE_ON_FORK) == 0;
        is_original = page;
    }
    own_cpu_ns = 0;
    owner_pid = sys_getpid();
#ifdef __GLIBC__
    owner_has_robust_list = owner_pid == 1 && has_robust_list();
#endif
    if (is_original)
        *is_original = true;
}

bool process_is_unowned_copy(void)
{
    return is_original && !*is_original;
}

bool process_notices_copies(void)
{
    return is_wiped;
}

bool process_is_owner(void)
{
    /* The last test is for pid 1 and its child of vfork in a new namespace, which is pid 1 too. */
    return !process_is_unowned_copy() && owner_pid == sys_getpid() &&
           (!owner_has_robust_list || sys_gettid() != 1 || has_robust_list());
}

int64_t process_cpu_ns(void)
{
    return sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - own_cpu_ns;
}

void process_add_own_cpu_ns(int64_t nanoseconds)
{
    own_cpu_ns += nanoseconds;
}

int64_t process_children_cpu_ns(void)
{
    long usage[18] = {0}; /* struct rusage: it starts with seconds and microseconds, twice */

    SYS(SYS_getrusage, RUSAGE_CHILDREN, usage);
    return (usage[0] + usage[2]) * NS_PER_SECOND + (usage[1] + usage[3]) * INT64_C(1000);
}
