#include "waits/futex.h"

#include "base/text.h"

enum {
    OP_WAIT = 0,
    OP_LOCK_PI = 6,
    OP_WAIT_BITSET = 9,
    OP_LOCK_PI2 = 13,
    OP_PRIVATE = 128,
    OP_REALTIME = 256,
    TID_MASK = 0x3fffffff,
    MAX_TID = 1 << 22,
    CONTENDED = 2, /* the word of glibc's and Rust's mutexes, and of most that are home-made */
};

#define HAS_WAITERS UINT32_C(0x80000000)

/* glibc's pthread_mutex_t and pthread_rwlock_t, which its ABI fixes. They are spelt out here, since
 * the process that is looked at need not have our C library. */
struct glibc_mutex {
    uint32_t lock, count, owner;
#if UINTPTR_MAX > UINT32_MAX
    uint32_t users, kind, spins;
#else
    uint32_t kind, users;
#endif
};

struct glibc_rwlock {
    uint32_t readers, writers, write_phase_futex, writers_futex, padding[2];
#if UINTPTR_MAX > UINT32_MAX
    uint32_t writer, is_shared;
#else
    uint8_t flags, is_shared, unused[2];
    uint32_t writer;
#endif
};

enum {
    MUTEX_TYPE = 3,
    MUTEX_RECURSIVE = 1,
    MUTEX_ROBUST = 16,
    MUTEX_OTHER_FLAGS = 128 | 256 | 512, /* process-shared, and elision */
    MUTEX_MAX_USERS = 1 << 14,           /* less than the upper half of a pointer */
    RWLOCK_WRITE_PHASE = 1,
    RWLOCK_WRITE_LOCKED = 2,
    RWLOCK_FUTEX_USED = 2,
    RWLOCK_AWAITED = 1 | RWLOCK_FUTEX_USED,
};

static int as_tid(uint32_t number)
{
    return number < MAX_TID ? (int)number : 0;
}

/* The locks inside glibc, as of malloc and stdio, are bare words. What follows them fails this. */
static bool read_mutex(struct memory_source *memory, uintptr_t address, struct glibc_mutex *mutex)
{
    return address % sizeof(uintptr_t) == 0 &&
           memory->read(memory, mutex, address, sizeof *mutex) &&
           !(mutex->kind & ~(uint32_t)(MUTEX_TYPE | MUTEX_ROBUST | MUTEX_OTHER_FLAGS)) &&
           mutex->users < MUTEX_MAX_USERS && mutex->owner < MAX_TID &&
           (!mutex->owner || mutex->users) &&
           (!mutex->count || (mutex->kind & MUTEX_TYPE) == MUTEX_RECURSIVE ||
            (mutex->kind & MUTEX_ROBUST));
}

static bool read_rwlock(struct memory_source *memory, uintptr_t address, struct glibc_rwlock *lock)
{
    return address % sizeof(uintptr_t) == 0 && memory->read(memory, lock, address, sizeof *lock) &&
           lock->readers && lock->write_phase_futex <= RWLOCK_AWAITED &&
           lock->writers_futex <= RWLOCK_AWAITED && !lock->padding[0] && !lock->padding[1] &&
           lock->is_shared <= 1 && lock->writer < MAX_TID;
}

/* In glibc's record of a thread, the tid is followed by a list that is empty, or points to itself.
 */
static bool is_tid_of_thread(struct memory_source *memory, uintptr_t word)
{
    uintptr_t following[3], start = (word + sizeof *following) & -sizeof *following;
    bool points_to_itself = false;

    if (!memory->read(memory, following, start, sizeof following))
        return false;
    for (size_t i = 0; i < sizeof following / sizeof *following; i++)
        points_to_itself |= following[i] == start + i * sizeof *following;
    return points_to_itself;
}

uintptr_t futex_object(struct futex futex)
{
    if (futex.type == FUTEX_OF_READERS)
        return futex.word - offsetof(struct glibc_rwlock, write_phase_futex);
    if (futex.type == FUTEX_OF_WRITERS)
        return futex.word - offsetof(struct glibc_rwlock, writers_futex);
    return futex.word;
}

int futex_holder(struct futex futex, struct memory_source *memory)
{
    const uint32_t written = RWLOCK_WRITE_PHASE | RWLOCK_WRITE_LOCKED;
    struct glibc_mutex mutex;
    struct glibc_rwlock rwlock;
    uint32_t word;

    switch (futex.type) {
    case FUTEX_OF_MUTEX:
        return read_mutex(memory, futex.word, &mutex) && mutex.lock ? as_tid(mutex.owner) : 0;
    case FUTEX_OF_READERS:
    case FUTEX_OF_WRITERS:
        return read_rwlock(memory, futex_object(futex), &rwlock) &&
                       (rwlock.readers & written) == written
                   ? as_tid(rwlock.writer)
                   : 0;
    case FUTEX_WITH_TID:
    case FUTEX_OF_THREAD:
        return memory->read(memory, &word, futex.word, sizeof word) ? as_tid(word & TID_MASK) : 0;
    default:
        return 0;
    }
}

bool futex_is_held_by(struct futex futex, int tid, bool (*word_is)(uintptr_t word, uint32_t value))
{
    switch (futex.type) {
    case FUTEX_OF_MUTEX:
        return word_is(futex.word + offsetof(struct glibc_mutex, owner), (uint32_t)tid) &&
               word_is(futex.word, CONTENDED);
    case FUTEX_OF_READERS:
    case FUTEX_OF_WRITERS:
        return word_is(futex_object(futex) + offsetof(struct glibc_rwlock, writer),
                       (uint32_t)tid) &&
               word_is(futex.word, RWLOCK_AWAITED);
    case FUTEX_WITH_TID:
        return word_is(futex.word, (uint32_t)tid | HAS_WAITERS);
    default:
        return false;
    }
}

static const struct module *module_of(const struct waiter *waiter, size_t frame)
{
    unsigned id = frame < waiter->depth ? live_frame_module(waiter->frames[frame]) : LIVE_NO_MODULE;

    return id == LIVE_NO_MODULE ? NULL : module_with_id(waiter->modules, id);
}

static bool is_called(const struct module *module, const char *prefix)
{
    return module && text_starts_with(text_file_name(module->path), prefix);
}

static bool is_c_library(const struct module *module)
{
    return (module && module->is_runtime) || is_called(module, "libpthread");
}

/* The C library, if that has made the call for itself. Other locks go through its syscall(), which
 * is a short function that is called from outside. */
static const struct module *waiting_library(const struct waiter *waiter)
{
    enum { MAX_SIZE_OF_SYSCALL = 160 };
    const struct module *leaf = module_of(waiter, 0);
    size_t first = leaf && text_equals(leaf->path, "[vdso]");
    const struct module *module = module_of(waiter, first);
    struct fde function;

    if (!is_c_library(module))
        return NULL;
    return module == module_of(waiter, first + 1) ||
                   (module->is_permanent &&
                    eh_find_fde(&module->image.tables,
                                (uintptr_t)(waiter->frames[first] & LIVE_ADDRESS_MASK) - 1,
                                &function) &&
                    function.size > MAX_SIZE_OF_SYSCALL)
               ? module
               : NULL;
}

static enum futex_type type_in_library(const struct waiter *waiter, uintptr_t word, bool is_private)
{
    uint32_t expected = (uint32_t)waiter->call.arguments[2];
    struct memory_source *memory = waiter->memory;
    struct glibc_mutex mutex;
    struct glibc_rwlock rwlock;

    if (!is_private && as_tid(expected) && is_tid_of_thread(memory, word))
        return FUTEX_OF_THREAD;
    if ((expected & HAS_WAITERS) && read_mutex(memory, word, &mutex) &&
        (mutex.kind & MUTEX_ROBUST) && mutex.owner == (mutex.lock & TID_MASK))
        return FUTEX_WITH_TID;
    if ((expected | 1) != RWLOCK_AWAITED)
        return FUTEX_UNKNOWN;

    bool is_plain_wait = (waiter->call.arguments[1] & ~(uintptr_t)OP_PRIVATE) == OP_WAIT;
    bool may_be_mutex = expected == CONTENDED && read_mutex(memory, word, &mutex);
    if (may_be_mutex && mutex.owner)
        return FUTEX_OF_MUTEX;
    for (enum futex_type type = FUTEX_OF_READERS; type <= FUTEX_OF_WRITERS; type++) {
        if (read_rwlock(memory, futex_object((struct futex){.word = word, .type = type}),
                        &rwlock) &&
            (rwlock.readers & RWLOCK_WRITE_LOCKED) && rwlock.writers_futex &&
            (type == FUTEX_OF_READERS || expected == RWLOCK_AWAITED))
            return type;
    }
    /* A mutex that is just changing hands. A condition's wait is not a plain one. */
    return may_be_mutex && is_plain_wait ? FUTEX_OF_MUTEX : FUTEX_UNKNOWN;
}

static unsigned module_with_data(struct module_table *table, uintptr_t address)
{
    unsigned found = LIVE_NO_MODULE, count = table->count;
    bool has_hold = modules_hold(table);

    for (unsigned id = PROGRAM_MODULE; id <= count && id < MAX_MODULES && !found; id++) {
        const struct module *module = module_with_id(table, id);

        if (address >= module->image.data_start && address < module->image.data_end &&
            (module->is_permanent ||
             (has_hold && module_at(table, module->image.code_start) == module)))
            found = id;
    }
    if (has_hold)
        modules_release(table);
    return found;
}

static bool is_musl(const struct module *library)
{
#ifdef __GLIBC__
    return is_called(library, "ld-musl");
#else
    return library;
#endif
}

/* For a futex that shows no holder. symprof corrects this where the functions have names. */
static bool looks_like_lock(const struct waiter *waiter, const struct module *library,
                            struct futex futex, unsigned operation)
{
    uint32_t expected = (uint32_t)waiter->call.arguments[2];

    /* Its locks set the top bit beside a holder or a count; its semaphores set it alone, or all. */
    if (is_musl(library))
        return expected > HAS_WAITERS && expected != UINT32_MAX;
    /* glibc's own locks wait plainly. So does a barrier, but not on its first word. */
    if (library)
        return expected == CONTENDED && operation == OP_WAIT &&
               (futex.word % sizeof(uintptr_t) == 0 || futex.module == library->id);
    if (expected == UINT32_MAX && operation == OP_WAIT)
        return is_called(module_of(waiter, 0), "libgomp") ||
               is_called(module_of(waiter, 1), "libgomp");
    return expected == CONTENDED && (operation == OP_WAIT || operation == OP_WAIT_BITSET);
}

struct wait futex_wait_of(const struct waiter *waiter)
{
    const uintptr_t *arguments = waiter->call.arguments;
    unsigned operation = (unsigned)arguments[1] & ~(unsigned)(OP_PRIVATE | OP_REALTIME);
    const struct module *library = waiting_library(waiter);
    struct futex futex = {arguments[0], (uint16_t)module_with_data(waiter->modules, arguments[0]),
                          FUTEX_UNKNOWN, arguments[1] & OP_PRIVATE};

    if (operation == OP_LOCK_PI || operation == OP_LOCK_PI2)
        futex.type = FUTEX_WITH_TID;
    else if (library && !is_musl(library) &&
             (futex.module != library->id || library->id == PROGRAM_MODULE))
        futex.type = (uint8_t)type_in_library(waiter, futex.word, futex.is_private);

    struct wait wait = {.futex = futex,
                        .holder = futex_holder(futex, waiter->memory),
                        .kind = WAITS_FOR_CONDITION,
                        .has_time_limit = arguments[3] != 0};
    if (futex.type == FUTEX_OF_THREAD)
        wait.kind = WAITS_FOR_CHILD;
    else if (futex_shows_holder(futex) || looks_like_lock(waiter, library, futex, operation))
        wait.kind = WAITS_FOR_LOCK;
    return wait;
}
