#include "util/quantiles.h"

#include <math.h>

/* Beyond this many degrees of freedom the quantiles hardly change. */
enum { MAX_FREEDOM = 1000, BISECTIONS = 60 };

#define LARGEST_NORMAL 40.0

/* Where a falling function of 0 to `high` reaches `chance`. */
static double solve(double (*tail)(double, unsigned), unsigned freedom, double high, double chance)
{
    double low = 0;

    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;

        *(tail(middle, freedom) > chance ? &low : &high) = middle;
    }
    return high;
}

static double normal_tail(double value, unsigned unused)
{
    (void)unused;
    return erfc(value / M_SQRT2);
}

/* With t = √freedom · tan(angle), the distribution is a finite series in the angle's cosine. */
static double student_tail(double angle, unsigned freedom)
{
    double cosine = cos(angle), term = freedom % 2 ? cosine : 1, sum = 0;

    for (unsigned power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return 1 - (freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum);
}

double normal_quantile(double chance)
{
    return solve(normal_tail, 0, LARGEST_NORMAL, chance);
}

double student_quantile(double chance, unsigned freedom)
{
    freedom = freedom < MAX_FREEDOM ? freedom : MAX_FREEDOM;
    return sqrt(freedom) * tan(solve(student_tail, freedom, M_PI_2, chance));
}
