/* format/ is what the library shares with symprof. All of it is signal-safe.
 *
 * The live store: a header, then records end to end, in the writer's (little-endian) byte order.
 * Every field has a fixed width and its natural alignment, so all architectures share the layout.
 * docs/formats.md describes it; a change needs a new version and a fixture. */
#ifndef SAMPLER_FORMAT_LIVE_H
#define SAMPLER_FORMAT_LIVE_H

#include <stdint.h>

#define LIVE_MAGIC "SAMPLIVE"

enum {
    LIVE_VERSION = 4,
    LIVE_VERSION_OF_TIME = 3, /* 4 only adds the heap, so older readers are not turned away */
    LIVE_ALIGNMENT = 8,
    LIVE_NAME_SIZE = 16,
    LIVE_MAX_BUILD_ID = 64,
    LIVE_MAX_VALUES = 8,
    LIVE_MAX_DEPTH = 1024,
};

/* A frame is an address in the low 48 bits, a module id above it, and flags. */
typedef uint64_t live_frame __attribute__((aligned(8)));

enum { LIVE_MODULE_SHIFT = 48, LIVE_MAX_MODULES = 1 << 14, LIVE_NO_MODULE = 0 };

#define LIVE_ADDRESS_MASK ((UINT64_C(1) << LIVE_MODULE_SHIFT) - 1)
/* The address follows a call; otherwise it is that of an interrupted instruction. */
#define LIVE_RETURN_ADDRESS (UINT64_C(1) << 62)
/* The address is an enum live_pseudo_frame. */
#define LIVE_PSEUDO (UINT64_C(1) << 63)
/* With both flags, the address is the offset of a struct live_name. */
#define LIVE_NAMED (LIVE_PSEUDO | LIVE_RETURN_ADDRESS)

enum live_pseudo_frame {
    LIVE_STORE_FULL,
    LIVE_DISK_FULL,
    LIVE_NOT_SAMPLED,
    LIVE_OMITTED,
    LIVE_NO_UNWIND_DATA,
    LIVE_BAD_STACK,
    LIVE_TOO_DEEP,
    LIVE_NO_MEMORY,
    LIVE_IN_KERNEL,
    LIVE_HIDDEN_REGISTERS,
    LIVE_PSEUDO_FRAMES,
};

/* What found no room is tallied in the header, under the pseudo-frame of the same name. */
enum live_loss { LIVE_LOSS_STORE_FULL, LIVE_LOSS_DISK_FULL, LIVE_LOSS_NO_MEMORY, LIVE_LOSSES };

static inline unsigned live_frame_module(live_frame frame)
{
    return (frame >> LIVE_MODULE_SHIFT) % LIVE_MAX_MODULES;
}

enum live_end {
    LIVE_END_OPEN,
    LIVE_END_NORMAL,
    LIVE_END_FLUSHED,
    LIVE_END_EXEC,
    LIVE_END_MOVED_ON
};
enum live_clock {
    LIVE_CLOCK_THREAD,
    LIVE_CLOCK_ITIMER,
    LIVE_CLOCK_PERF,
    LIVE_CLOCK_WALL,
    LIVE_CLOCK_USER,
    LIVE_CLOCK_HEAP /* bytes allocated */
};
enum live_unwinder { LIVE_UNWINDER_CFI, LIVE_UNWINDER_FP, LIVE_UNWINDER_LIBUNWIND };

enum live_flags {
    LIVE_FLAG_ROOT = 1,
    LIVE_FLAG_FILTERED = 2,
    LIVE_FLAG_LOCKED = 4, /* the writer's flock outlasts its descriptor on this file system */
};

/* Things that happened during the run, and that a report must explain. */
enum live_condition {
    LIVE_TIMERS_INTERRUPT = 1,  /* this kernel's CPU timers can cut any wait short */
    LIVE_USES_IO_URING = 2,     /* whose waits they can cut short on every kernel */
    LIVE_WAIT_CUT_SHORT = 4,    /* and one of those could not be resumed */
    LIVE_SIGNAL_MOVED = 8,      /* a thread that is older than the sampling signal went unsampled */
    LIVE_HANDLER_REPLACED = 16, /* behind the wrappers' back */
    LIVE_WATCHER_GAVE_UP = 32,  /* it could not follow the host's credentials */
    LIVE_USER_TIME_CHOSEN = 64,
    LIVE_WAIT_WOKEN = 128, /* a tick reached a waiting thread, whose call could not be resumed */
};

enum live_rate_limit {
    LIVE_RATE_UNLIMITED,
    LIVE_RATE_TICK,         /* the clock that was chosen fires only on the kernel's tick */
    LIVE_RATE_PERF_OPEN,    /* perf_event_open failed with rate_errno */
    LIVE_RATE_PERF_MAP,     /* mapping the event failed with rate_errno */
    LIVE_RATE_PERF_SECCOMP, /* a seccomp filter might have killed the process for asking */
    LIVE_RATE_DEEP_STACKS,  /* samples were skipped to bound the cost of walking stacks */
    LIVE_RATE_PERF_THREADS, /* too many threads had an event already */
    LIVE_RATE_PERF_SIGNAL,  /* a real-time signal, which the host could block unseen */
};

/* A column of every counter, as pprof names it. Both strings end in NUL. */
struct live_value_type {
    char name[20];
    char unit[12];
};

/* The columns of a profile of time, which were the only ones in version 1. */
enum { LIVE_VALUE_SAMPLES, LIVE_VALUE_NANOSECONDS, LIVE_TIME_VALUES };

/* The columns of a heap profile. Readers show the first five.
 *
 * Peaks of the process's heap are numbered. When a counter first changes after a peak, it saves its
 * bytes in use and that peak's number. If it has an older number, it has not changed since. */
enum {
    LIVE_ALLOC_OBJECTS, /* objects have LIVE_OBJECT_FRACTION_BITS below the point */
    LIVE_ALLOC_SPACE,
    LIVE_INUSE_OBJECTS,
    LIVE_INUSE_SPACE,
    LIVE_PEAK_SPACE,
    LIVE_PEAK_NUMBER,
    LIVE_BLOCK_SIZE, /* of the counter's first block */
    LIVE_BLOCK_INTERVAL,
    LIVE_HEAP_VALUES,
    LIVE_SHOWN_HEAP_VALUES = LIVE_PEAK_NUMBER,
};

enum { LIVE_OBJECT_FRACTION_BITS = 16 };

/* The mode of a heap counter. Its other bits only keep sizes and intervals apart. */
enum live_heap_mode { LIVE_HEAP_MAPPING = 1, LIVE_HEAP_INHERITED = 2 };

struct live_header {
    char magic[8];
    uint32_t version;
    uint32_t used; /* where the records end */
    _Alignas(8) uint64_t run;
    uint64_t start_ns;      /* CLOCK_REALTIME */
    uint64_t monotonic_ns;  /* CLOCK_MONOTONIC at the same moment */
    uint64_t process_birth; /* in clock ticks since boot */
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
    /* Version 1 goes on with two losses of two values each, and ends. */
    uint32_t header_size;   /* where the records begin */
    uint32_t timeline;      /* the offset of the struct live_timeline, or 0 */
    uint64_t pid_namespace; /* its inode; with the next, and the pid and birth, names one process */
    uint8_t boot_id[16];
    uint64_t period;
    uint32_t part; /* counts from 1 the stores that the writer has moved through */
    uint8_t value_count;
    uint8_t period_value; /* the column that the period is measured in */
    uint8_t growth_errno; /* why the writer went on in memory, and left this file behind */
    uint8_t watcher_errno;
    uint32_t conditions;
    uint32_t unsaved_children; /* forked after the right to make files was lost */
    struct live_value_type value_types[LIVE_MAX_VALUES];
    uint64_t lost[LIVE_LOSSES][LIVE_MAX_VALUES];
};

enum { LIVE_V1_LOSSES = 2, LIVE_V1_LOSSES_OFFSET = 120, LIVE_V1_HEADER_SIZE = 152 };

/* Readers step over a kind that they do not know, and over what follows the fields that they do. */
enum live_record_kind {
    LIVE_UNFINISHED,
    LIVE_MODULE,
    LIVE_CONTEXT,
    LIVE_FRAMES,
    LIVE_COUNTER,
    LIVE_NAME,
    LIVE_FACT,
    LIVE_HEAP = 8, /* no release has written 7 */
    LIVE_TIMELINE,
    LIVE_EVENT_BLOCK,
};

/* A writer claims space by setting `size` and publishes the record by setting `kind`, so a reader
 * can step over a record whose writer was killed. Records refer to others by file offset. */
struct live_record {
    _Alignas(8) uint32_t size; /* of the whole record; 0 ends the store */
    uint16_t kind;
    uint16_t length; /* a number of frames or events, or bytes of text */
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
    union {
        uint8_t build_id[LIVE_MAX_BUILD_ID];
        uint64_t fingerprint; /* where the build id's size is 0; see fingerprint.h. 0 if unknown */
    };
    char path[];
};

/* Who was running. */
struct live_context {
    struct live_record record;
    uint32_t tid; /* 0 once too many threads have been seen */
    char text[];  /* the thread's name, then each label's key and value; all end in NUL */
};

/* Stacks share their outer parts. A counter holds the leaf and leads to the next frames, and so on.
 */
struct live_link {
    _Alignas(8) uint32_t callers; /* the offset of a struct live_frames, or 0 at the root */
    uint32_t check;               /* more of the writer's hash */
};

struct live_frames {
    struct live_record record;
    struct live_link link;
    live_frame frames[]; /* the innermost first */
};

enum live_mode { LIVE_MODE_UNKNOWN, LIVE_MODE_USER, LIVE_MODE_KERNEL, LIVE_MODE_BLOCKED };

struct live_counter {
    struct live_record record;
    struct live_link link;
    uint32_t context; /* 0 if there is none */
    uint32_t mode;
    live_frame leaf;
    uint64_t values[]; /* value_count of them, in two's complement */
};

/* Before version 3, a record of frames had no link, and held the whole of a stack. */
struct live_v2_counter {
    struct live_record record;
    uint32_t stack;
    uint32_t context;
    uint32_t mode;
    uint32_t unused;
    uint64_t values[];
};

/* A frame that has a name and no address, such as an interpreter's. */
struct live_name {
    struct live_record record;
    uint32_t line;
    char text[]; /* the function, then its file; both end in NUL */
};

/* One more of metadata.h's facts. */
struct live_fact {
    struct live_record record;
    char text[]; /* KEY=VALUE, ending in NUL */
};

/* The store keeps its newest events. No sum depends on them. */
struct live_timeline {
    struct live_record record;
    uint64_t dropped_until_ns; /* the latest end of an event that may have been overwritten, or 0 */
    uint32_t capacity;
    uint32_t allocated; /* this and the next are the writer's */
    uint32_t first_block;
    uint32_t unused;
};

enum {
    LIVE_EVENT_CONTINUES = 1,
    LIVE_EVENT_IS_SCALED = 2, /* its weight lacks LIVE_EVENT_SCALE low bits */
    LIVE_EVENT_SCALE = 20,
    LIVE_HEAP_LEVEL = 0, /* in place of a tally */
};

/* format/live_event.h reads and writes it. */
struct live_event {
    _Alignas(8) uint64_t start_ns; /* CLOCK_MONOTONIC; 0 until it is written, and while it is */
    uint64_t body;                 /* the weight above, and below it the tally and those flags */
};

/* Blocks are in no order of time. The writer keeps the offset of its next one after the events. */
struct live_event_block {
    struct live_record record;
    struct live_event events[];
};

enum live_heap_flags {
    LIVE_HEAP_IS_FIXED = 1, /* the interval */
    LIVE_HEAP_HAS_BLOCKS = 2,
    LIVE_HEAP_HAS_MAPPINGS = 4,
};

/* The heap as a whole; metadata.h has the meaning of most fields. It precedes every counter. */
struct live_heap {
    struct live_record record;
    uint64_t peak_number;
    uint64_t peak_bytes; /* the total then. If that in use is more, readers take it for the peak. */
    uint64_t in_use_bytes;
    uint64_t peak_ns;
    uint64_t interval;
    uint64_t flags;
    uint64_t missed;
    uint64_t resident;
    uint64_t resident_anonymous;
    uint64_t resident_peak;
    uint64_t profiler_memory;
};

_Static_assert(sizeof(struct live_header) == 624, "the layout is stored");
_Static_assert(sizeof(struct live_module) == 120, "the layout is stored");
_Static_assert(sizeof(struct live_counter) == 48, "the layout is stored");
_Static_assert(sizeof(struct live_event) == 16, "the layout is stored");
_Static_assert(sizeof(struct live_heap) == 112, "the layout is stored");

#endif
