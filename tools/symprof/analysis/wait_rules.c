#include "analysis/wait_rules.h"

#include <fnmatch.h>
#include <string.h>

#include "analysis/sites.h"
#include "util/text.h"

/* A function that may call the user's code must be NEAR, or it would claim that code's waits. */
enum { AT_LEAF = 2, NEAR = 4, FAR = 12 };

#define UNRECORDED(locks) locks " do not record their holder"

static const char of_mutex[] =
    "the mutex was changing hands, had very many brief holders, or is not glibc's";
static const char of_rwlock[] = "a read-write lock does not record its readers";
static const char of_libc[] = UNRECORDED("the C library's own locks");
static const char of_once[] = "a one-time initialization does not record which thread runs it";
static const char of_file[] =
    "a file lock's holder is not recorded; /proc/locks shows it meanwhile";
static const char of_rust[] = UNRECORDED("Rust's locks");
static const char of_abseil[] = UNRECORDED("Abseil's locks");
static const char of_openmp[] = UNRECORDED("OpenMP's locks");
static const char of_python[] = UNRECORDED("Python's locks");
static const char of_go[] = UNRECORDED("the Go runtime's locks");
static const char of_java[] = "only the JVM knows it; jstack shows it meanwhile";
static const char of_gil[] = "it is the thread that runs Python code, which only Python knows";

#define LOCK(pattern, reach, traits, why)                 \
    {                                                     \
        pattern, WAITS_FOR_LOCK, reach, traits, why, NULL \
    }
#define WAIT(pattern, kind, reach, traits)                   \
    {                                                        \
        pattern, WAITS_FOR_##kind, reach, traits, NULL, NULL \
    }

static const struct wait_rule gil_rule = LOCK("take_gil", NEAR, IS_GIL, of_gil);

static const struct wait_rule rules[] = {
    /* glibc and musl */
    LOCK("*lll_lock_wait_private", AT_LEAF, 0, of_libc),
    LOCK("*lll_lock_wait", AT_LEAF, 0, of_mutex),
    LOCK("*pthread_mutex_*lock*", NEAR, 0, of_mutex),
    LOCK("*pthread_rwlock_*lock*", NEAR, 0, of_rwlock),
    LOCK("__lock", AT_LEAF, 0, of_libc),
    LOCK("__lockfile", AT_LEAF, 0, of_libc),
    LOCK("*pthread_once*", AT_LEAF, 0, of_once),
    LOCK("flock", AT_LEAF, 0, of_file),
    LOCK("*fcntl*", AT_LEAF, 0, of_file),
    WAIT("*pthread_cond_*wait", CONDITION, NEAR, PARKS_THREAD | IS_PROVISIONAL | NOT_IN_GLIBC),
    WAIT("*pthread_barrier_wait*", CONDITION, NEAR, 0),
    WAIT("*sem_*wait*", CONDITION, NEAR, IS_PROVISIONAL),
    WAIT("*pthread_*join*", CHILD, NEAR, PARKS_THREAD),

    /* C++ */
    LOCK("__cxa_guard_acquire", AT_LEAF, 0, of_once),
    WAIT("std::__atomic_futex_unsigned*", CONDITION, NEAR, 0),
    WAIT("std::latch::*wait", CONDITION, NEAR, 0),
    WAIT("std::*barrier*::wait", CONDITION, NEAR, 0),
    WAIT("std::counting_semaphore*::*acquire*", CONDITION, NEAR, 0),
    LOCK("absl::*Mutex::LockSlow*", FAR, PARKS_THREAD | IS_PROVISIONAL, of_abseil),
    LOCK("absl::*Mutex::Trans", FAR, PARKS_THREAD, of_abseil),
    LOCK("absl::*SpinLock::SlowLock", NEAR, 0, of_abseil),
    WAIT("absl::*Mutex::*LockWhen*", CONDITION, FAR, PARKS_THREAD),
    WAIT("absl::*Mutex::Await*", CONDITION, FAR, PARKS_THREAD),
    WAIT("absl::*CondVar::Wait*", CONDITION, FAR, PARKS_THREAD),
    WAIT("absl::*Notification::Wait*", CONDITION, FAR, PARKS_THREAD),

    /* Rust */
    LOCK("*std::sys*Mutex*::lock_contended", NEAR, 0, of_rust),
    LOCK("*std::sys*RwLock*::read_contended", NEAR, 0, of_rust),
    LOCK("*std::sys*RwLock*::write_contended", NEAR, ON_SECOND_WORD, of_rust),
    LOCK("*std::sys*::Once*::call*", AT_LEAF, 0, of_once),
    WAIT("*std::sys*Condvar*::wait*", CONDITION, NEAR, 0),
    WAIT("*std::*Parker*::park*", CONDITION, NEAR, PARKS_THREAD),
    WAIT("*std::thread*::park*", CONDITION, NEAR, PARKS_THREAD),
    LOCK("*parking_lot::raw_mutex::RawMutex*::lock_slow", FAR, PARKS_THREAD, of_rust),
    LOCK("*parking_lot::raw_rwlock::RawRwLock*::*_slow", FAR, PARKS_THREAD, of_rust),
    LOCK("*parking_lot::raw_rwlock::RawRwLock*::wait_for_readers", FAR, PARKS_THREAD, of_rust),
    LOCK("*parking_lot_core::word_lock::WordLock*::lock_slow", FAR, PARKS_THREAD, of_rust),
    WAIT("*parking_lot::condvar::Condvar*::wait*", CONDITION, FAR, PARKS_THREAD),

    /* OpenMP */
    LOCK("gomp_mutex_lock_slow", AT_LEAF, 0, of_openmp),
    LOCK("GOMP_critical*_start", AT_LEAF, 0, of_openmp),
    LOCK("GOMP_atomic_start", AT_LEAF, 0, of_openmp),
    LOCK("omp_set_*lock*", AT_LEAF, 0, of_openmp),
    LOCK("__kmp_acquire_futex_lock*", NEAR, 0, of_openmp),

    /* Go parks goroutines, not threads, so only its runtime's locks show. */
    LOCK("runtime.lock2", NEAR, 0, of_go),
    WAIT("runtime.note*sleep*", CONDITION, NEAR, PARKS_THREAD),

    /* HotSpot */
    LOCK("ObjectMonitor::[Ee]nter*", FAR, PARKS_THREAD, of_java),
    LOCK("ObjectMonitor::[Rr]eenter*", FAR, PARKS_THREAD, of_java),
    WAIT("ObjectMonitor::wait", CONDITION, FAR, PARKS_THREAD),
    WAIT("JVM_Sleep*", SLEEP, FAR, PARKS_THREAD),
    WAIT("*Unsafe_Park", CONDITION, FAR, PARKS_THREAD | IS_PROVISIONAL),
    WAIT("java?util?concurrent?locks?*ConditionObject*await*", CONDITION, FAR, PARKS_THREAD),
    LOCK("java?util?concurrent?locks?Reentrant*Lock*[.:]lock*", FAR, PARKS_THREAD, of_java),

    /* CPython builds its conditions, queues and joins from its locks. But they call acquire(), and
     * so take another way there than a `with` statement. */
    LOCK("rlock_acquire", FAR, 0, of_python),
    LOCK("_enter_buffered_busy", FAR, 0, of_python),
    {"_PyObject_MakeTpCall", WAITS_FOR_LOCK, FAR, 0, of_python, "PyThread_acquire_lock*"},
    {"_PyObject_MakeTpCall", WAITS_FOR_LOCK, FAR, PARKS_THREAD, of_python, "_PyMutex_LockTimed"},
};

/* What is beyond an interpreter's frame has no bearing on the wait. */
#define INTERPRETER_LOOP "_PyEval_EvalFrame"

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, 0) == 0;
}

static bool has_frame(const struct profile *profile, const uint32_t *stack, size_t depth,
                      const char *pattern)
{
    for (size_t i = 0; i < depth; i++) {
        const struct location *location = &profile->locations.items[stack[i]];

        for (size_t k = 0; k < location->line_count; k++)
            if (matches(
                    pattern,
                    profile->functions.items[location_lines(profile, location)[k].function].name))
                return true;
    }
    return false;
}

static bool is_glibc(const struct profile *profile, uint32_t location)
{
    const char *file = base_name(module_path(profile, profile->locations.items[location].mapping));

    return starts_with(file, "libc.so.") || starts_with(file, "libc-") ||
           starts_with(file, "libpthread");
}

static const struct wait_rule *rule_at(const struct profile *profile, const uint32_t *stack,
                                       size_t depth, const char *name)
{
    if (matches(gil_rule.pattern, name))
        return &gil_rule;
    for (const struct wait_rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if (depth < rule->reach && matches(rule->pattern, name) &&
            !(rule->traits & NOT_IN_GLIBC && is_glibc(profile, stack[depth])) &&
            (!rule->callee || has_frame(profile, stack, depth, rule->callee)))
            return rule;
    return NULL;
}

const struct wait_rule *find_wait_rule(const struct profile *profile, uint32_t stack_id,
                                       const char *lock)
{
    size_t depth;
    const uint32_t *stack = profile_stack(profile, stack_id, &depth);
    const struct wait_rule *found = NULL;

    /* A stripped Python still exports this variable, whose only conditions are the GIL's. */
    if (strcmp(lock, GIL_NAME) == 0 ||
        (starts_with(lock, "_PyRuntime") &&
         has_frame(profile, stack, depth < NEAR ? depth : NEAR, "*pthread_cond_*wait*")))
        return &gil_rule;
    for (size_t i = 0; i < depth && i < FAR; i++) {
        const struct location *location = &profile->locations.items[stack[i]];

        for (size_t k = 0; k < location->line_count; k++) {
            const char *name =
                profile->functions.items[location_lines(profile, location)[k].function].name;
            const struct wait_rule *rule = rule_at(profile, stack, i, name);

            if (starts_with(name, INTERPRETER_LOOP))
                return found;
            if (rule && !(rule->traits & IS_PROVISIONAL))
                return rule;
            found = rule ? rule : found;
        }
    }
    return found;
}

bool is_waiting_function(const char *name)
{
    static const char *const others[] = {"absl::*",           "*parking_lot*::*", "*lock_api::*",
                                         "runtime.futex*",    "*futex_*wait*",    "syscall",
                                         "PyThread_acquire_*"};

    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (matches(others[i], name))
            return true;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (!rules[i].callee && matches(rules[i].pattern, name))
            return true;
    return false;
}
