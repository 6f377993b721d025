/* The units of time and size. The text views and the page both take them from here. */
#ifndef SYMPROF_UTIL_UNITS_H
#define SYMPROF_UTIL_UNITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct unit {
    const char *symbol, *name;
    double scale; /* in nanoseconds, or bytes */
    bool is_time;
};

/* Each kind from small to large. Ends with a row whose symbol is NULL. */
extern const struct unit units[];

/* By its symbol in any case, or by its name in the singular or plural. NULL if unknown. */
const struct unit *find_unit(const char *text);

/* For a value that is counted in `own`: the largest unit of which it is at least one. */
const struct unit *unit_for(double value, const struct unit *own);

/* How many nanoseconds, or bytes, a unit such as "ms" or "kB" stands for; 0 if unknown. */
double unit_scale(const char *unit);
bool unit_is_time(const char *unit);

/* Values are integers, so counts with fractions are held as "millicount", "microcount" or
 * "nanocount". This is how many of a unit make a count of one, or 0 if it is no count. */
int64_t parts_in_count(const char *unit);

/* The next finer of those units, or NULL. */
const char *finer_count(const char *unit);

static inline bool is_fractional_count(const char *unit)
{
    return parts_in_count(unit) > 1;
}

#endif
