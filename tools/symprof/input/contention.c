/* After the heading come lines "NAME = NUMBER", and then rows "CYCLES COUNT @ ADDRESSES". */
#include "input/contention.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "input/stack_text.h"
#include "util/numbers.h"
#include "util/text.h"

/* The lock's own code, which reports the wait. */
#define LOCK_FRAMES                                                           \
    "(base::)?(RecordLock|SubmitMutex|SubmitSpinLock)ProfileData.*|"          \
    "(base::|absl::)?(Mutex|SpinLock)::(AwaitCommon|(Reader|Slow)?Unlock).*|" \
    "(base::|absl::)?(MutexLock::~MutexLock|SpinLockHolder::~SpinLockHolder).*"

struct settings {
    int64_t cycles_per_second, period, elapsed_ms, discarded;
};

bool is_contention(struct bytes input)
{
    struct bytes heading = stack_text_heading(input);

    return begins_with(heading, "--- contention") || begins_with(heading, "--- mutex:");
}

static bool read_setting(struct settings *settings, const char *line, struct error *error)
{
    const struct {
        const char *name;
        int64_t *value;
    } known[] = {
        {"cycles/second", &settings->cycles_per_second},
        {"sampling period", &settings->period},
        {"ms since reset", &settings->elapsed_ms},
        {"discarded samples", &settings->discarded},
    };

    for (size_t i = 0; i < COUNT_OF(known); i++) {
        const char *rest = line + strlen(known[i].name);
        int length = 0;

        if (!starts_with(line, known[i].name))
            continue;
        /* NOLINTNEXTLINE(cert-err34-c): the width rules out overflow. */
        sscanf(rest, " =" SCAN_NUMBER "%n", known[i].value, &length);
        return (length && !rest[length] && *known[i].value >= 0) ||
               fail(error, "\"%s\" must be a whole number", known[i].name);
    }
    return fail(error, "\"%.40s\" is not a setting of the contention format of C++ or Go", line);
}

static void add_header(struct profile *profile, const struct settings *settings)
{
    profile_add_type(profile, "contentions", "count");
    profile_add_type(profile, "delay", settings->cycles_per_second ? "nanoseconds" : "cycles");
    profile->period_type = profile->types.items[0];
    profile->period = MAX(settings->period, 1);
    profile->duration_ns = saturating_round((double)settings->elapsed_ms * 1e6);
    profile->drop_frames = intern(LOCK_FRAMES);
    if (settings->discarded)
        profile_add_comment(profile, intern_format("The writer discarded %" PRId64 " samples.",
                                                   settings->discarded));
}

static bool read_row(struct stack_text *text, const char *line, double cycle_length,
                     struct error *error)
{
    struct profile *profile = text->profile;
    struct sample sample = {.labels = profile_add_labels(profile, NULL, 0)};
    int64_t cycles = 0, count = 0;
    int length = 0;

    /* NOLINTNEXTLINE(cert-err34-c): the widths rule out overflow. */
    sscanf(line, SCAN_NUMBER "%*[ \t]" SCAN_NUMBER " @%n", &cycles, &count, &length);
    if (!length)
        return fail(error, "a row of a contention profile must be \"CYCLES COUNT @ ADDRESSES\"");

    int64_t values[] = {saturating_round((double)count * (double)profile->period),
                        saturating_round((double)cycles * (double)profile->period * cycle_length)};
    return stack_text_add_stack(text, line + length, 0, &sample.stack, error) &&
           profile_add_sample(profile, sample, values, error);
}

static bool read_lines(struct stack_text *text, struct error *error)
{
    struct settings settings = {0};
    const char *line;

    stack_text_next(text);
    while ((line = stack_text_next(text)) && strchr(line, '='))
        if (!read_setting(&settings, line, error))
            return false;
    add_header(text->profile, &settings);

    double cycle_length = settings.cycles_per_second ? 1e9 / (double)settings.cycles_per_second : 1;
    for (; line && !starts_with(line, "---"); line = stack_text_next(text))
        if (!read_row(text, line, cycle_length, error))
            return false;
    return true;
}

bool read_contention(struct profile *profile, struct bytes input, struct error *error)
{
    struct stack_text text;

    stack_text_open(&text, profile, input);
    return stack_text_close(&text, read_lines(&text, error), error);
}
