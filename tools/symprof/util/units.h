/* The units of time and size. The text views and the page both take them from here. */
#ifndef SYMPROF_UTIL_UNITS_H
#define SYMPROF_UTIL_UNITS_H

#include <stdbool.h>
#include <stddef.h>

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

#endif
