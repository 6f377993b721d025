/* The integer arithmetic of sampling agrees with the formulas. */
#include "harness/unit.h"
#include "sources/heap/weights.h"

#include <math.h>

static const uint32_t intervals[] = {2, 100, 2048, 512 << 10, MAX_INTERVAL};

TEST(a_sample_weighs_the_inverse_of_its_chance)
{
    for (size_t i = 0; i < sizeof intervals / sizeof *intervals; i++) {
        for (uint64_t size = 0; size < UINT64_C(1) << 45; size += size / 7 + 1) {
            double blocks = 1 / -expm1(-((double)size + 1) / intervals[i]);
            struct weight weight = weight_of(size, intervals[i]);

            assert_true(fabs(ldexp((double)weight.objects, -LIVE_OBJECT_FRACTION_BITS) / blocks -
                             1) < 2e-5);
            assert_true(fabs((double)weight.bytes - (double)size * blocks) <=
                        2e-5 * (double)size * blocks + 0.5);
        }
    }
}

/* The generator's seed is fixed, so this passes or fails every time. */
TEST(gaps_give_each_size_its_chance)
{
    enum { DRAWS = 2000000, INTERVAL = 100000, DEVIATIONS = 4 };
    static const uint64_t sizes[] = {0, 15, 1000, 69314, 500000, 1000000};
    double hits[sizeof sizes / sizeof *sizes] = {0};
    uint64_t random = 1;

    for (int draw = 0; draw < DRAWS; draw++) {
        uint64_t gap = draw_gap(&random, INTERVAL);

        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
            hits[i] += sizes[i] >= gap;
    }
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        double chance = -expm1(-((double)sizes[i] + 1) / INTERVAL);

        assert_true(fabs(hits[i] - DRAWS * chance) <
                    DEVIATIONS * sqrt(DRAWS * chance * (1 - chance)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_weighs_the_inverse_of_its_chance),
        cmocka_unit_test(gaps_give_each_size_its_chance),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
