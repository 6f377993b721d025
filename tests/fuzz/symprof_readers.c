/* Feeds any bytes to symprof's readers. What they accept must survive being merged, reported,
 * written as pprof and read again with the same total, and cut to a stretch. */
#include <assert.h>
#include <stdlib.h>

#include "analysis/build.h"
#include "input/readers.h"
#include "profile/merge.h"
#include "profile/narrowing.h"
#include "profile/pprof_writer.h"
#include "profile/timeline.h"
#include "util/text.h"
#include "views/views.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void show(const struct profile *profile)
{
    struct analysis_options options = ANALYSIS_OPTIONS_DEFAULT;
    const struct view_options view = {.pattern = ".", .fallback_title = ""};
    struct report report;
    struct error error;
    FILE *out = fopen("/dev/null", "w");

    options.node_count = 3;
    options.granularity = profile->locations.count % (BY_MODULE + 1);
    options.normalize = profile->samples.count % 2;
    if (report_build(&report, profile, &options, &error)) {
        view_text(&report, &view, out);
        view_dot(&report, &view, out);
        view_collapsed(&report, &view, out);
        view_json(&report, &view, out);
        if (report.measure.heap == HEAP_IN_USE)
            view_leaks(&report, &view, out);
        if (report.frames.count)
            view_callers(&report, &view, out);
        if (!report.is_comparison)
            view_callgrind(&report, &view, out);
        if (!report.is_comparison && has_timeline(profile, false)) {
            view_trace_events(&report, &view, out);
            view_firefox(&report, &view, out);
        }
    }
    report_release(&report);
    fclose(out);
}

static int64_t sum_of_values(const struct profile *profile)
{
    int64_t sum = 0;

    for (size_t i = 0; i < profile->values.count; i++)
        sum += profile->values.items[i];
    return sum;
}

static void write_and_merge(struct profile *profile)
{
    struct profile copy = {0};
    struct error error;
    char *written;
    size_t size;
    FILE *out = open_memstream(&written, &size);

    pprof_write(profile, out);
    fclose(out);

    bool is_readable = read_any_format(&copy, (struct bytes){(uint8_t *)written, size}, &error);
    assert(is_readable && sum_of_values(&copy) == sum_of_values(profile));
    if (profile_merge(profile, &copy, &(struct merge_rules){.as_base = true}, &error))
        show(profile);
    free(written);
}

static void show_stretch(struct profile *profile)
{
    struct time_range range, whole = {0};
    struct error error;

    parse_moment("0.002", &range.from);
    parse_moment("-0.001", &range.to);
    timeline_settle(profile);
    if (narrow_profile(profile, &range, &whole, &error))
        show(profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct profile profile = {0};
    struct error error;

    if (read_any_format(&profile, (struct bytes){data, size}, &error)) {
        show(&profile);
        write_and_merge(&profile);
        show_stretch(&profile);
    }
    profile_release(&profile);
    intern_release_all();
    return 0;
}
