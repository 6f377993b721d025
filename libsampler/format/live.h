/* The live store: a header, then records end to end, in the writer's (little-endian) byte order.
 * Every field has a fixed width and its natural alignment, so all architectures share the layout.
 * docs/formats.md describes it; a change needs a new version and a fixture. */
#ifndef SAMPLER_FORMAT_LIVE_H
#define SAMPLER_FORMAT_LIVE_H

#include <stdint.h>

#define LIVE_MAGIC "SAMPLIVE"

enum { LIVE_VERSION = 1, LIVE_ALIGNMENT = 8, LIVE_NAME_SIZE = 16, LIVE_MAX_BUILD_ID = 64 };

/* A frame is an address in the low 48 bits, a module id above it, and flags. */
typedef uint64_t live_frame __attribute__((aligned(8)));

enum { LIVE_MODULE_SHIFT = 48, LIVE_MAX_MODULES = 1 << 14, LIVE_NO_MODULE = 0 };

#define LIVE_ADDRESS_MASK ((UINT64_C(1) << LIVE_MODULE_SHIFT) - 1)
/* The address follows a call; otherwise it is that of an interrupted instruction. */
#define LIVE_RETURN_ADDRESS (UINT64_C(1) << 62)
/* The address is an enum live_pseudo_frame. */
#define LIVE_PSEUDO (UINT64_C(1) << 63)

enum live_pseudo_frame {
    LIVE_STORE_FULL,
    LIVE_DISK_FULL,
    LIVE_NOT_SAMPLED,
    LIVE_OMITTED,
    LIVE_NO_UNWIND_DATA,
    LIVE_BAD_STACK,
    LIVE_TOO_DEEP,
    LIVE_PSEUDO_FRAMES,
};

/* The first pseudo-frames have a tally in the header, which needs no room to be found. */
enum { LIVE_LOSSES = LIVE_DISK_FULL + 1 };

static inline unsigned live_frame_module(live_frame frame)
{
    return (frame >> LIVE_MODULE_SHIFT) % LIVE_MAX_MODULES;
}

enum live_end { LIVE_END_OPEN, LIVE_END_NORMAL, LIVE_END_FLUSHED, LIVE_END_EXEC };
enum live_clock { LIVE_CLOCK_THREAD, LIVE_CLOCK_ITIMER, LIVE_CLOCK_PERF, LIVE_CLOCK_WALL };
enum live_unwinder { LIVE_UNWINDER_CFI, LIVE_UNWINDER_FP, LIVE_UNWINDER_LIBUNWIND };
enum live_flags { LIVE_FLAG_ROOT = 1, LIVE_FLAG_FILTERED = 2 };

enum live_rate_limit {
    LIVE_RATE_UNLIMITED,
    LIVE_RATE_TICK,         /* the clock that was chosen fires only on the kernel's tick */
    LIVE_RATE_PERF_OPEN,    /* perf_event_open failed with rate_errno */
    LIVE_RATE_PERF_MAP,     /* mapping the event failed with rate_errno */
    LIVE_RATE_PERF_SECCOMP, /* a seccomp filter might have killed the process for asking */
    LIVE_RATE_DEEP_STACKS,  /* samples were skipped to bound the cost of very deep stacks */
};

struct live_tally {
    _Alignas(8) uint64_t count;
    uint64_t nanoseconds;
};

struct live_header {
    char magic[8];
    uint32_t version;
    uint32_t used; /* where the records end */
    _Alignas(8) uint64_t run;
    uint64_t start_ns;      /* CLOCK_REALTIME */
    uint64_t monotonic_ns;  /* CLOCK_MONOTONIC at the same moment */
    uint64_t process_birth; /* in clock ticks since boot, to recognise an exec; root only */
    uint64_t cpu_ns;
    uint64_t wall_ns;
    uint64_t child_cpu_ns;
    uint32_t pid;
    uint32_t parent_pid;
    uint32_t uid;
    uint32_t frequency;
    uint32_t tick_ns;
    uint8_t flags;
    uint8_t end;
    uint8_t clock;
    uint8_t unwinder;
    uint8_t rate_limit;
    uint8_t rate_errno;
    uint8_t timer_errno;
    uint8_t sampled; /* 1 once any time has been charged */
    uint32_t main_module;
    char program[LIVE_NAME_SIZE];
    struct live_tally lost[LIVE_LOSSES];
};

enum live_record_kind { LIVE_UNFINISHED, LIVE_MODULE, LIVE_CONTEXT, LIVE_STACK, LIVE_COUNTER };

/* A writer claims space by setting `size` and publishes the record by setting `kind`, so a reader
 * can step over a record whose writer was killed. Records refer to others by file offset. */
struct live_record {
    _Alignas(8) uint32_t size; /* of the whole record; 0 ends the store */
    uint16_t kind;
    uint16_t length; /* frames in a stack; bytes of text in a module or a context */
    uint32_t hash;   /* this and the children are the writer's index; readers ignore them */
    uint32_t children[3];
};

/* May be repeated, with the same content. */
struct live_module {
    struct live_record record;
    uint64_t start;
    uint64_t limit;
    uint64_t file_offset;
    uint32_t id;
    uint32_t build_id_size;
    uint8_t build_id[LIVE_MAX_BUILD_ID];
    char path[];
};

/* Who was running. */
struct live_context {
    struct live_record record;
    uint32_t tid; /* 0 once too many threads have been seen */
    char text[];  /* the thread's name, then each label's key and value; all end in NUL */
};

struct live_stack {
    struct live_record record;
    live_frame frames[]; /* leaf first */
};

enum live_mode { LIVE_MODE_UNKNOWN, LIVE_MODE_USER, LIVE_MODE_KERNEL, LIVE_MODE_BLOCKED };

struct live_counter {
    struct live_record record;
    uint32_t stack;
    uint32_t context; /* 0 if there is none */
    uint32_t mode;
    uint32_t unused;
    struct live_tally tally;
};

_Static_assert(sizeof(struct live_header) == 152, "the layout is stored");
_Static_assert(sizeof(struct live_module) == 120, "the layout is stored");
_Static_assert(sizeof(struct live_counter) == 56, "the layout is stored");

#endif
