#include "control/heap/settings.h"

#include "base/environment.h"
#include "output/message.h"
#include "sources/heap/weights.h"

#include <string.h>

static uint64_t read_number(const char *name, uint64_t usual, uint64_t most)
{
    enum { MOST_DIGITS = 18 };
    const char *value = environment_get(name), *end = value;
    char buffer[24];
    struct text digits = text_in(buffer, sizeof buffer);

    if (!value || !*value)
        return usual;

    uint64_t number = text_take_number(&end, 10);
    if (*end) {
        MESSAGE(name, "=", value, " is not a whole number; using the default");
        return usual;
    }
    if (end - value <= MOST_DIGITS && number <= most)
        return number;
    text_add_number(&digits, most, 10);
    MESSAGE(name, "=", value, " is too large; using ", buffer);
    return most;
}

/* gperftools' rule, by which an empty value is true. */
static bool read_switch(const char *name, bool usual)
{
    const char *value = environment_get(name);

    return value ? strchr("1tTyY", *value) != NULL : usual;
}

void heap_options_read(struct heap_options *options)
{
    const uint64_t most_bytes = UINT64_C(1) << 59, most_seconds = UINT32_MAX;
    struct heap_settings *source = &options->source;

    source->interval = (uint32_t)read_number("HEAP_PROFILE_SAMPLE_BYTES", 0, MAX_INTERVAL);
    source->counts_blocks = !read_switch("HEAP_PROFILE_ONLY_MMAP", false);
    source->counts_mappings = !source->counts_blocks || read_switch("HEAP_PROFILE_MMAP", false);
    options->removes_old_dumps = read_switch("HEAP_PROFILE_CLEANUP", true);
    options->writes_dumps = read_switch("HEAP_PROFILE_DUMPS", true);
    if (!options->writes_dumps)
        return;
    source->dump_intervals = (struct dump_intervals){
        read_number("HEAP_PROFILE_ALLOCATION_INTERVAL", 1 << 30, most_bytes),
        read_number("HEAP_PROFILE_DEALLOCATION_INTERVAL", 0, most_bytes),
        read_number("HEAP_PROFILE_INUSE_INTERVAL", 100 << 20, most_bytes),
        read_number("HEAP_PROFILE_TIME_INTERVAL", 0, most_seconds),
        .are_defaults = !environment_has_prefix("HEAP_PROFILE_ALLOCATION_INTERVAL=") &&
                        !environment_has_prefix("HEAP_PROFILE_DEALLOCATION_INTERVAL=") &&
                        !environment_has_prefix("HEAP_PROFILE_INUSE_INTERVAL=") &&
                        !environment_has_prefix("HEAP_PROFILE_TIME_INTERVAL="),
    };
}
