#include "util/units.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "util/text.h"

const struct unit units[] = {
    {"ns", "nanosecond", 1, true},     {"us", "microsecond", 1e3, true},
    {"ms", "millisecond", 1e6, true},  {"s", "second", 1e9, true},
    {"B", "byte", 1, false},           {"kB", "kilobyte", 0x1p10, false},
    {"MB", "megabyte", 0x1p20, false}, {"GB", "gigabyte", 0x1p30, false},
    {"TB", "terabyte", 0x1p40, false}, {0},
};

const struct unit *find_unit(const char *text)
{
    for (const struct unit *unit = units; unit->symbol; unit++)
        if (strcasecmp(text, unit->symbol) == 0 ||
            (starts_with(text, unit->name) &&
             (!text[strlen(unit->name)] || strcmp(text + strlen(unit->name), "s") == 0)))
            return unit;
    return NULL;
}

double unit_scale(const char *unit)
{
    return find_unit(unit) ? find_unit(unit)->scale : 0;
}

bool unit_is_time(const char *unit)
{
    return find_unit(unit) && find_unit(unit)->is_time;
}

const struct unit *unit_for(double value, const struct unit *own)
{
    const struct unit *best = own;

    for (const struct unit *unit = own; unit->symbol; unit++)
        if (unit->is_time == own->is_time && unit->scale <= fabs(value) * own->scale)
            best = unit;
    return best;
}

static const char *const counts[] = {"count", "millicount", "microcount", "nanocount", NULL};

int64_t parts_in_count(const char *unit)
{
    int64_t parts = 1;

    for (const char *const *count = counts; *count; count++, parts *= 1000)
        if (strcmp(*count, unit) == 0)
            return parts;
    return 0;
}

const char *finer_count(const char *unit)
{
    for (const char *const *count = counts; *count; count++)
        if (strcmp(*count, unit) == 0)
            return count[1];
    return NULL;
}
