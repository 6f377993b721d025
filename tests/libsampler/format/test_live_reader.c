/* What the live file has room for, beyond profiles of time. */
#include "format/live_pprof.h"
#include "format/live_reader.h"
#include "harness/unit.h"
#include "store/stacks.h"

#include <string.h>

enum { CAPACITY = 64 * 1024, FUTURE_KIND = 999 };

static struct store store;
static struct live_reader reader;
static _Alignas(CAPACITY) union {
    struct live_header header;
    char bytes[CAPACITY];
} image;

static int begin_heap_store(void **state)
{
    static const struct live_value_type types[] = {
        {"alloc_objects", "count"}, {"alloc_space", "bytes"}, {"inuse_space", "bytes"}};

    (void)state;
    memset(&image, 0, sizeof image);
    live_header_begin(&image.header);
    memcpy(image.header.value_types, types, sizeof types);
    image.header.value_count = 3;
    image.header.period_value = 1;
    store_init(&store, &image.header, CAPACITY);
    return 0;
}

static uint32_t intern(enum live_record_kind kind, size_t length, const void *bytes, size_t size)
{
    struct store_key key = store_key_of(kind, length, bytes, size);

    return store_intern(&store, &key);
}

static uint32_t tally_of_stack(const live_frame *frames, size_t depth)
{
    struct stack_key key;

    stack_key_init(&key, frames, depth, 0, LIVE_MODE_USER);
    return stack_add(&store, &key);
}

static uint32_t tally_of(live_frame frame)
{
    return tally_of_stack(&frame, 1);
}

static struct live_sample only_sample(void)
{
    struct live_sample sample, other;
    size_t position = 0;

    assert_null(live_reader_open(&reader, &image, CAPACITY));
    assert_int_equal(live_next_sample(&reader, &position, &sample), 1);
    assert_int_equal(live_next_sample(&reader, &position, &other), 0);
    return sample;
}

static void assert_pprof_holds(const char *text)
{
    struct byte_buffer out = {0};

    assert_null(live_to_pprof(&image, CAPACITY, &out));
    assert_non_null(memmem(out.data, out.size, text, strlen(text)));
    byte_buffer_release(&out);
}

TEST(a_counter_has_the_columns_that_the_header_lists)
{
    uint32_t first = tally_of(0x1000);

    tally_of(0x2000);
    store_add(&store, first, 1, 4096);
    store_add(&store, first, 2, 4096);
    store_add(&store, first, 2, (uint64_t)-96);

    struct live_sample sample = only_sample();
    assert_int_equal(sample.values[0], 0);
    assert_int_equal(sample.values[1], 4096);
    assert_int_equal(sample.values[2], 4000);
    assert_pprof_holds("inuse_space");
}

TEST(stacks_share_their_callers_and_are_read_whole)
{
    enum { DEPTH = 10 * FRAMES_IN_PART };
    live_frame frames[DEPTH];
    struct live_sample sample;
    size_t position = 0;

    for (size_t i = 0; i < DEPTH; i++)
        frames[i] = 0x1000 + i % 7;
    store_add(&store, tally_of_stack(frames, DEPTH), 0, DEPTH);
    /* Each of the outer stacks adds a counter, and at most one part. */
    for (size_t depth = DEPTH - 1; depth > 0; depth--) {
        uint32_t used = image.header.used;

        store_add(&store, tally_of_stack(frames + DEPTH - depth, depth), 0, depth);
        assert_in_range(image.header.used - used, 1, 72 + 32 + FRAMES_IN_PART * 8);
    }
    assert_null(live_reader_open(&reader, &image, CAPACITY));
    for (size_t depth = DEPTH; depth > 0; depth--) {
        assert_int_equal(live_next_sample(&reader, &position, &sample), 1);
        assert_int_equal(sample.values[0], depth);
        assert_int_equal(sample.depth, depth);
        assert_memory_equal(sample.frames, frames + DEPTH - depth, depth * sizeof *frames);
    }
}

TEST(frames_that_lead_to_themselves_are_damage)
{
    uint32_t tally = tally_of_stack((const live_frame[]){0x1000, 0x2000}, 2);
    struct live_counter *counter = (void *)(image.bytes + tally - sizeof *counter);
    struct live_sample sample;
    size_t position = 0;

    store_add(&store, tally, 0, 1);
    ((struct live_frames *)(image.bytes + counter->link.callers))->link = counter->link;
    assert_null(live_reader_open(&reader, &image, CAPACITY));
    assert_int_equal(live_next_sample(&reader, &position, &sample), -1);
}

TEST(a_record_of_an_unknown_kind_is_stepped_over)
{
    struct live_record *future = store_allocate(&store, 200);

    memset(future + 1, 0xff, 200 - sizeof *future);
    store_publish(future, (enum live_record_kind)FUTURE_KIND);
    store_add(&store, tally_of(0x1000), 0, 7);
    assert_int_equal(only_sample().values[0], 7);
}

TEST(a_frame_may_be_a_name)
{
    _Alignas(8) const struct {
        uint32_t line;
        char text[20];
    } name = {42, "handle\0server.py"};
    live_frame frame = LIVE_NAMED | intern(LIVE_NAME, 17, &name, sizeof name);

    store_add(&store, tally_of(frame), 0, 1);

    struct live_sample sample = only_sample();
    struct live_frame_name found = live_name_of(&reader, sample.frames[0]);
    assert_string_equal(found.function, "handle");
    assert_string_equal(found.file, "server.py");
    assert_int_equal(found.line, 42);
    assert_false(live_sample_has_no_stack(&sample));
    assert_pprof_holds("server.py");
    assert_null(live_name_of(&reader, frame + LIVE_ALIGNMENT).function);
}

TEST(a_header_with_too_many_columns_is_refused)
{
    image.header.value_count = LIVE_MAX_VALUES + 1;
    assert_string_equal(live_reader_open(&reader, &image, CAPACITY), "the live file is damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_counter_has_the_columns_that_the_header_lists, begin_heap_store),
        cmocka_unit_test_setup(stacks_share_their_callers_and_are_read_whole, begin_heap_store),
        cmocka_unit_test_setup(frames_that_lead_to_themselves_are_damage, begin_heap_store),
        cmocka_unit_test_setup(a_record_of_an_unknown_kind_is_stepped_over, begin_heap_store),
        cmocka_unit_test_setup(a_frame_may_be_a_name, begin_heap_store),
        cmocka_unit_test_setup(a_header_with_too_many_columns_is_refused, begin_heap_store),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
