#include "util/moments.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "util/alloc.h"
#include "util/text.h"

#define SECOND INT64_C(1000000000)
#define LONGEST_NS 1e18 /* about 30 years */

enum { FIRST_YEAR = 1971, LAST_YEAR = 2100 };

static bool parse_distance(const char *text, int64_t *ns)
{
    static const struct {
        const char *suffix;
        double scale;
    } suffixes[] = {{"", 1e9},   {"ns", 1},     {"us", 1e3},   {"ms", 1e6},   {"s", 1e9},
                    {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}, {"d", 86400e9}};
    char *end;
    double number = strtod(text, &end);

    if (end == text || !(isdigit((unsigned char)*text) || *text == '.') || strpbrk(text, "xX"))
        return false;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (strcmp(end, suffixes[i].suffix) == 0 && number * suffixes[i].scale <= LONGEST_NS) {
            *ns = llround(number * suffixes[i].scale);
            return true;
        }
    }
    return false;
}

static bool take_char(const char **text, const char *choices)
{
    bool found = **text && strchr(choices, **text);

    *text += found;
    return found;
}

static bool take_digits(const char **text, size_t least, size_t most, int highest, int *number)
{
    size_t count = 0;

    for (*number = 0; count < most && isdigit((unsigned char)**text); count++)
        *number = *number * 10 + *(*text)++ - '0';
    return count >= least && *number <= highest;
}

static bool take_time_of_day(const char **text, int64_t *ns)
{
    int hour, minute, second = 0;

    if (!take_digits(text, 1, 2, 23, &hour) || !take_char(text, ":") ||
        !take_digits(text, 2, 2, 59, &minute))
        return false;

    bool has_seconds = take_char(text, ":");
    if (has_seconds && !take_digits(text, 2, 2, 59, &second))
        return false;
    *ns = ((hour * 60 + minute) * 60 + second) * SECOND;
    if (has_seconds && take_char(text, "."))
        for (int64_t place = SECOND / 10; isdigit((unsigned char)**text); place /= 10)
            *ns += (*(*text)++ - '0') * place;
    return true;
}

/* By the clock on the wall, so a day on which summer time begins or ends is no different. */
static int64_t local_time_on(struct tm day, int64_t of_day_ns)
{
    int seconds = (int)(of_day_ns / SECOND);

    day.tm_hour = seconds / 3600;
    day.tm_min = seconds / 60 % 60;
    day.tm_sec = seconds % 60;
    day.tm_isdst = -1;
    return mktime(&day) * SECOND + of_day_ns % SECOND;
}

static bool parse_zone(const char *text, int64_t *offset_ns)
{
    int sign = *text == '-' ? -1 : 1, hours = 0, minutes = 0;

    if (!take_char(&text, "Zz")) {
        if (!take_char(&text, "+-") || !take_digits(&text, 2, 2, 23, &hours))
            return false;
        if ((take_char(&text, ":") || *text) && !take_digits(&text, 2, 2, 59, &minutes))
            return false;
    }
    *offset_ns = SECOND * sign * (hours * 3600 + minutes * 60);
    return !*text;
}

static bool parse_date(const char *text, int64_t *ns)
{
    int year, month, day;
    int64_t of_day_ns = 0, offset_ns;

    if (!take_digits(&text, 4, 4, LAST_YEAR, &year) || year < FIRST_YEAR ||
        !take_char(&text, "-") || !take_digits(&text, 2, 2, 12, &month) || !take_char(&text, "-") ||
        !take_digits(&text, 2, 2, 31, &day) ||
        (take_char(&text, "Tt ") && !take_time_of_day(&text, &of_day_ns)))
        return false;

    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    int64_t midnight_ns = timegm(&date) * SECOND;

    /* timegm has moved a day that does not exist into another month. */
    if (date.tm_mon != month - 1 || (*text && !parse_zone(text, &offset_ns)))
        return false;
    *ns = *text ? midnight_ns + of_day_ns - offset_ns : local_time_on(date, of_day_ns);
    return true;
}

bool parse_moment(const char *text, struct moment *moment)
{
    const char *rest = text;

    *moment = (struct moment){.text = text};
    if (parse_distance(text + (*text == '-'), &moment->ns))
        moment->kind = *text == '-' ? MOMENT_BEFORE_END : MOMENT_AFTER_START;
    else if (take_time_of_day(&rest, &moment->ns) && !*rest)
        moment->kind = MOMENT_OF_DAY;
    else if (parse_date(text, &moment->ns))
        moment->kind = MOMENT_DATED;
    return moment->kind != MOMENT_NOT_GIVEN;
}

/* The last time at or before `ns` at which the clock showed this, and the first after it. */
static struct period occurrences_around(int64_t of_day_ns, int64_t ns)
{
    time_t seconds = MAX(ns, 0) / SECOND;
    struct period around = {0};
    struct tm day = {0};

    localtime_r(&seconds, &day);
    day.tm_mday--;
    for (around.end_ns = local_time_on(day, of_day_ns); around.end_ns <= MAX(ns, 0);) {
        day.tm_mday++;
        around = (struct period){around.end_ns, local_time_on(day, of_day_ns)};
    }
    return around;
}

static int64_t find_time_of_day(int64_t of_day_ns, struct period within, bool wants_first)
{
    struct period around =
        occurrences_around(of_day_ns, wants_first ? within.start_ns : within.end_ns);
    int64_t before_ns = within.start_ns - around.start_ns, after_ns = around.end_ns - within.end_ns;

    return before_ns <= MAX(after_ns, 0) && !(wants_first && after_ns <= 0) ? around.start_ns
                                                                            : around.end_ns;
}

static int64_t resolve(const struct moment *moment, struct period recording, int64_t otherwise)
{
    switch (moment->kind) {
    case MOMENT_AFTER_START:
        return recording.start_ns + moment->ns;
    case MOMENT_BEFORE_END:
        return recording.end_ns - moment->ns;
    case MOMENT_OF_DAY:
        return find_time_of_day(moment->ns, recording, false);
    case MOMENT_DATED:
        return moment->ns;
    default:
        return otherwise;
    }
}

struct period resolve_range(const struct time_range *range, struct period recording)
{
    int64_t from_ns = resolve(&range->from, recording, INT64_MIN);

    if (range->from.kind == MOMENT_NOT_GIVEN || range->to.kind != MOMENT_OF_DAY)
        return (struct period){from_ns, resolve(&range->to, recording, INT64_MAX)};

    struct period rest = {from_ns, MAX(from_ns, recording.end_ns)};
    return (struct period){from_ns, find_time_of_day(range->to.ns, rest, true)};
}

const char *range_flags(const struct time_range *range, const char *prefix)
{
    const char *from =
        range->from.kind ? intern_format("--%sfrom=%s", prefix, range->from.text) : "";
    const char *to = range->to.kind ? intern_format("--%sto=%s", prefix, range->to.text) : "";

    return intern_format("%s%s%s", from, *from && *to ? " " : "", to);
}

const char *format_clock_time(int64_t ns)
{
    time_t seconds = ns / SECOND;
    struct tm fields = {0};
    char text[64];

    localtime_r(&seconds, &fields);
    return intern_bytes(text, strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%S", &fields));
}

const char *format_seconds(int64_t ns)
{
    const char *digits = intern_format("%.6f", (double)ns / 1e9);
    size_t length = strlen(digits);

    while (digits[length - 1] == '0')
        length--;
    return intern_format("%.*ss", (int)(length - (digits[length - 1] == '.')), digits);
}
