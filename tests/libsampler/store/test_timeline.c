/* The ring of events. */
#include "base/sys.h"
#include "format/live_reader.h"
#include "harness/unit.h"
#include "store/timeline.h"

#include <string.h>

enum { CAPACITY = 256 * 1024, TALLY = 4096, FIRST_START = 1000 };

static struct store store;
static _Alignas(CAPACITY) union {
    struct live_header header;
    char bytes[CAPACITY];
} image;

struct kept {
    size_t count;
    uint64_t first_start, last_start, weights;
    uint64_t dropped_until;
};

static void begin(uint32_t size, uint32_t events)
{
    memset(&image, 0, sizeof image);
    live_header_begin(&image.header);
    image.header.frequency = 100;
    live_header_measure_time(&image.header);
    store_init(&store, &image.header, size);
    timeline_begin(&store, events);
}

static struct timed_event event_number(uint64_t number)
{
    return (struct timed_event){FIRST_START + number, 1, TALLY, false};
}

static void add_events(uint64_t first, uint64_t end)
{
    for (uint64_t number = first; number < end; number++)
        assert_int_not_equal(timeline_add(&store, event_number(number)).offset, 0);
}

static struct kept read_events(void)
{
    struct kept kept = {.first_start = UINT64_MAX};
    const struct live_event_block *block;
    struct live_reader reader;
    struct timed_event event;

    assert_null(live_reader_open(&reader, &image, CAPACITY));
    for (size_t position = 0; (block = live_next_event_block(&reader, &position));) {
        for (size_t i = 0; i < block->record.length; i++) {
            if (!live_event_load(&block->events[i], &event))
                continue;
            assert_int_equal(event.tally, TALLY);
            kept.count++;
            kept.weights += event.weight;
            kept.first_start =
                event.start_ns < kept.first_start ? event.start_ns : kept.first_start;
            kept.last_start = event.start_ns > kept.last_start ? event.start_ns : kept.last_start;
        }
    }
    kept.dropped_until = live_timeline_of(&reader)->dropped_until_ns;
    return kept;
}

TEST(a_store_without_a_timeline_spends_nothing_on_one)
{
    begin(CAPACITY, 0);
    assert_false(timeline_is_kept(&store));
    assert_int_equal(image.header.used, sizeof image.header);
}

TEST(the_ring_grows_with_its_events_at_16_bytes_each)
{
    enum { ADDED = 10000, LARGEST_BLOCK = 1024 };

    begin(CAPACITY, 1 << 20);
    add_events(0, 1);
    assert_in_range(image.header.used, 0, SMALLEST_PAGE / 2);
    add_events(1, ADDED);
    assert_in_range(image.header.used, ADDED * 16, (ADDED + LARGEST_BLOCK) * 16 + SMALLEST_PAGE);
    assert_int_equal(read_events().count, ADDED);
    assert_int_equal(read_events().dropped_until, 0);
}

TEST(past_its_capacity_the_newest_are_kept_and_it_says_from_when)
{
    static const uint32_t capacities[] = {1, 2, 17, 100, 5000};

    for (size_t i = 0; i < sizeof capacities / sizeof *capacities; i++) {
        uint32_t capacity = capacities[i], added = capacity * 7 / 2 + 3;

        begin(CAPACITY, capacity);
        add_events(0, capacity);
        assert_int_equal(read_events().dropped_until, 0);

        uint32_t used = image.header.used;
        add_events(capacity, added);
        assert_int_equal(image.header.used, used);

        struct kept kept = read_events();
        assert_int_equal(kept.count, capacity);
        assert_int_equal(kept.first_start, FIRST_START + added - capacity);
        assert_int_equal(kept.last_start, FIRST_START + added - 1);
        assert_in_range(kept.dropped_until, kept.first_start, kept.first_start + capacity / 16 + 1);
    }
}

TEST(a_store_that_can_grow_is_asked_to_and_a_full_one_reuses_its_blocks)
{
    uint64_t added = 0;

    begin(2 * SMALLEST_PAGE, 1 << 20);
    store.shortage = STORE_CAN_MAKE_ROOM;
    for (; timeline_has_room(&store); added++)
        add_events(added, added + 1);
    assert_int_equal(read_events().count, added);

    store.shortage = LIVE_LOSS_STORE_FULL;
    assert_true(timeline_has_room(&store));
    add_events(added, 10 * added);
    assert_int_equal(read_events().last_start, FIRST_START + 10 * added - 1);
    assert_true(read_events().dropped_until >= read_events().first_start);
}

TEST(a_wait_is_made_longer_only_while_its_event_is_young)
{
    enum { KEPT = 1600 };
    struct timed_event wait = {1, 5, TALLY, false};

    begin(CAPACITY, KEPT);

    struct event_place place = timeline_add(&store, wait);
    wait.weight = 50;
    assert_true(timeline_revise(&store, place, wait));
    assert_int_equal(read_events().weights, 50);
    add_events(0, KEPT / 2);
    wait.weight = 500;
    assert_false(timeline_revise(&store, place, wait));
    assert_int_equal(read_events().weights, 50 + KEPT / 2);
}

TEST(a_weight_of_days_is_kept_to_a_millisecond)
{
    const uint64_t days = UINT64_C(40) * 24 * 3600 * 1000000000;

    begin(CAPACITY, 10);
    timeline_add(&store, (struct timed_event){1, days, TALLY, true});
    assert_in_range(read_events().weights, days - (1 << 20), days);
}

TEST(an_event_whose_writer_was_killed_is_left_out)
{
    begin(CAPACITY, 10);
    add_events(0, 1);

    struct event_place place = timeline_add(&store, event_number(1));
    ((struct live_event *)(image.bytes + place.offset))->start_ns = 0;
    add_events(2, 3);
    assert_int_equal(read_events().count, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_store_without_a_timeline_spends_nothing_on_one),
        cmocka_unit_test(the_ring_grows_with_its_events_at_16_bytes_each),
        cmocka_unit_test(past_its_capacity_the_newest_are_kept_and_it_says_from_when),
        cmocka_unit_test(a_store_that_can_grow_is_asked_to_and_a_full_one_reuses_its_blocks),
        cmocka_unit_test(a_wait_is_made_longer_only_while_its_event_is_young),
        cmocka_unit_test(a_weight_of_days_is_kept_to_a_millisecond),
        cmocka_unit_test(an_event_whose_writer_was_killed_is_left_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
