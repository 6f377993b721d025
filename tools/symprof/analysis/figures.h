/* Writes numbers as pprof does. */
#ifndef SYMPROF_ANALYSIS_FIGURES_H
#define SYMPROF_ANALYSIS_FIGURES_H

#include "analysis/report.h"

/* Returned by value, so that `format_value(...).text` can be an argument of printf. */
struct figure {
    char text[64];
};

/* "1.25s", "800ms" or "0", in the report's one unit. A value that is too small for that gets a unit
 * of its own, or with --unit more decimals: only nothing is "0". */
struct figure format_value(const struct report *report, int64_t value);

/* The same, with a plus sign if it is positive and the report is a comparison. */
struct figure format_change(const struct report *report, int64_t value);

/* The same for a cost, after a "~" if it is a change within its error. */
struct figure format_cost(const struct report *report, struct cost cost);

/* " ±12ms", or "" if the report has no errors. */
struct figure format_error(const struct report *report, struct cost cost);

/* "100%", "12.50%" or "0.25%", unsigned. */
struct figure format_percent(int64_t value, int64_t total);

/* Such as "12.50% of the time". Interned. */
const char *describe_share(const struct report *report, int64_t value, int64_t total);

/* A value in the unit that suits it alone. `unit` is a sample type's, such as "nanoseconds". */
struct figure format_quantity(int64_t value, const char *unit);

static inline struct figure format_duration(int64_t nanoseconds)
{
    return format_quantity(nanoseconds, "nanoseconds");
}

static inline struct figure format_size(int64_t bytes)
{
    return format_quantity(bytes, "bytes");
}

/* Local time, from nanoseconds since the epoch; "" if that is unknown. */
struct figure format_date(int64_t time_ns);

/* Sets the report's unit from --unit, or to suit its values. */
bool choose_unit(struct report *report, struct error *error);

#endif
