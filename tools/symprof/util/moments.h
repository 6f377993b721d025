/* The times that --from and --to take. */
#ifndef SYMPROF_UTIL_MOMENTS_H
#define SYMPROF_UTIL_MOMENTS_H

#include <stdbool.h>
#include <stdint.h>

enum moment_kind {
    MOMENT_NOT_GIVEN,
    MOMENT_AFTER_START, /* "1.5", "200ms", "10m" */
    MOMENT_BEFORE_END,  /* "-10m" */
    MOMENT_OF_DAY,      /* "03:00", "03:00:10.5"; local time */
    MOMENT_DATED,       /* "2026-12-30", "2026-12-30T03:00", and either with "Z" or "+01:00" */
};

struct moment {
    enum moment_kind kind;
    int64_t ns; /* the distance from the start, the end, midnight or the Unix epoch */
    const char *text;
};

struct time_range {
    struct moment from, to;
};

/* In nanoseconds from the Unix epoch. */
struct period {
    int64_t start_ns, end_ns;
};

/* Keeps a pointer to `text`. */
bool parse_moment(const char *text, struct moment *moment);

static inline bool is_given(const struct time_range *range)
{
    return range->from.kind != MOMENT_NOT_GIVEN || range->to.kind != MOMENT_NOT_GIVEN;
}

static inline bool is_clock_time(const struct moment *moment)
{
    return moment->kind == MOMENT_OF_DAY || moment->kind == MOMENT_DATED;
}

/* What the range means for a recording, which it may lie outside of. A bound that was not given is
 * INT64_MIN or INT64_MAX. A time of day is the latest in the recording, or for `to` the first after
 * a `from`; if the recording holds none, it is the nearest. */
struct period resolve_range(const struct time_range *range, struct period recording);

/* Such as "--from=1 --to=2"; `prefix` is "" or "base-". Interned. */
const char *range_flags(const struct time_range *range, const char *prefix);

/* Such as "2026-12-30T03:00:05", in local time. Interned. */
const char *format_clock_time(int64_t ns);

/* Such as "1.25s", to the microsecond, which parse_moment takes. Interned. */
const char *format_seconds(int64_t ns);

static inline int64_t next_millisecond(int64_t ns)
{
    return (ns + 999999) / 1000000 * 1000000;
}

#endif
