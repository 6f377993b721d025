#include "harness/unit.h"
#include "sources/ticks/ledger.h"

enum { TICK = 4000, PERIOD = 250 };

static void pass(struct ledger *ledger, int64_t time)
{
    ledger->seen_ns += time;
    ledger->owed_ns += time;
}

TEST(a_sample_stands_for_all_the_time_since_the_last)
{
    struct ledger ledger = {0};

    pass(&ledger, 3 * TICK);
    assert_int_equal(ledger_take_all(&ledger, TICK), 3 * TICK);
    assert_int_equal(ledger_take_all(&ledger, TICK), 0);
    assert_int_equal(ledger_balance(&ledger, 3 * TICK + 700), 700);
    assert_int_equal(ledger_balance(&ledger, -1), 0);
}

TEST(the_first_sample_of_a_brief_thread_is_an_advance)
{
    _Atomic int64_t pool = 0;
    struct ledger ledger = {.pool = &pool};

    pass(&ledger, 100);
    assert_int_equal(ledger_take_all(&ledger, TICK), TICK);
    pass(&ledger, 100);
    assert_int_equal(ledger_take_all(&ledger, TICK), 100);
    assert_int_equal(ledger_balance(&ledger, 500), 500 - TICK - 100);
}

TEST(a_debt_in_the_pool_never_makes_a_sample_weightless)
{
    _Atomic int64_t pool = -10 * TICK;
    struct ledger ledger = {.pool = &pool};

    pass(&ledger, TICK);

    int64_t weight = ledger_take_all(&ledger, TICK);
    assert_in_range(weight, 1, TICK);
    assert_int_equal(weight + pool, -9 * TICK);
}

TEST(brief_threads_add_up_to_their_true_time)
{
    enum { THREADS = 1000, LIFE = 500 };

    /* One thread in 8 is the fair rate of meeting a tick. */
    for (int one_in = 4; one_in <= 16; one_in++) {
        _Atomic int64_t pool = 0;
        int64_t charged = 0;

        for (int i = 0; i < THREADS; i++) {
            struct ledger ledger = {.pool = &pool};

            if (i % one_in == 0) {
                pass(&ledger, LIFE / 2);
                charged += ledger_take_all(&ledger, TICK);
            }
            pool += ledger_balance(&ledger, LIFE);
        }
        assert_int_equal(charged + pool, THREADS * LIFE);
        assert_in_range(charged, THREADS * LIFE - 3 * TICK, THREADS * LIFE + 3 * TICK);
    }
}

TEST(a_tick_in_the_kernel_takes_what_the_perf_clock_left)
{
    struct ledger ledger = {0};

    for (int i = 0; i < 6; i++)
        assert_int_equal(ledger_take_period(&ledger, PERIOD), PERIOD);
    pass(&ledger, TICK);
    assert_int_equal(ledger_take_all(&ledger, TICK), TICK - 6 * PERIOD);
}

TEST(skipped_periods_go_to_the_next_perf_sample_and_not_to_the_kernel)
{
    struct ledger ledger = {0};

    for (int i = 0; i < 5; i++)
        ledger_skip_period(&ledger, PERIOD);
    pass(&ledger, TICK);
    assert_int_equal(ledger_balance(&ledger, TICK), TICK);
    assert_int_equal(ledger_take_all(&ledger, TICK), TICK - 5 * PERIOD);
    assert_int_equal(ledger_take_period(&ledger, PERIOD), 6 * PERIOD);
    assert_int_equal(ledger_take_period(&ledger, PERIOD), PERIOD);
}

TEST(a_fast_or_slow_perf_clock_keeps_the_total_true)
{
    enum { TICKS = 1000 };

    for (int per_tick = 4; per_tick <= 24; per_tick++) {
        struct ledger ledger = {0};
        int64_t charged = 0;

        for (int tick = 0; tick < TICKS; tick++) {
            for (int i = 0; i < per_tick; i++) {
                int64_t weight = ledger_take_period(&ledger, PERIOD);

                assert_true(weight > 0);
                charged += weight;
            }
            pass(&ledger, TICK);
            ledger_note_user_tick(&ledger, PERIOD, TICK);
        }
        assert_int_equal(charged + ledger_balance(&ledger, TICKS * TICK), TICKS * TICK);
        assert_in_range(charged, (TICKS - 6) * TICK, (TICKS + 1) * TICK);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_stands_for_all_the_time_since_the_last),
        cmocka_unit_test(the_first_sample_of_a_brief_thread_is_an_advance),
        cmocka_unit_test(a_debt_in_the_pool_never_makes_a_sample_weightless),
        cmocka_unit_test(brief_threads_add_up_to_their_true_time),
        cmocka_unit_test(a_tick_in_the_kernel_takes_what_the_perf_clock_left),
        cmocka_unit_test(skipped_periods_go_to_the_next_perf_sample_and_not_to_the_kernel),
        cmocka_unit_test(a_fast_or_slow_perf_clock_keeps_the_total_true),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
