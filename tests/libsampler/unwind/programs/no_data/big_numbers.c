/* Multiplies, divides and shifts with GMP, whose kernels are assembly without unwind data. */
#include <stddef.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
typedef struct {
    int allocated, size;
    void *limbs;
} number[1];
void __gmpz_init(number);
void __gmpz_ui_pow_ui(number, unsigned long, unsigned long);
void __gmpz_mul(number, number, number);
void __gmpz_tdiv_qr(number, number, number, number);
void __gmpz_gcd(number, number, number);
void __gmpz_powm(number, number, number, number);
unsigned long __gmpz_popcount(number);
char *__gmpz_get_str(char *, int, number);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static number a, b, c, d;

__attribute__((noinline)) static int calculate(unsigned long size)
{
    static char digits[1 << 16];

    __gmpz_ui_pow_ui(a, 3, size);
    __gmpz_ui_pow_ui(b, 7, size / 3);
    __gmpz_mul(c, a, b);
    __gmpz_mul(d, c, c);
    __gmpz_tdiv_qr(c, d, d, a);
    if (size < 20 * sizeof(long))
        __gmpz_powm(d, c, b, a);
    if (size < 100 * sizeof(long))
        __gmpz_gcd(d, a, b);
    return (int)__gmpz_popcount(c) + *__gmpz_get_str(digits, 10, a);
}

/* The variable-length array makes this function need its frame pointer back. */
int plugin_run(int (*callback)(int), int times)
{
    volatile int results[times];

    /* So many limbs that each of the usual algorithms is chosen. */
    results[0] = calculate(12 * sizeof(long));
    results[1] = calculate(60 * sizeof(long));
    results[2] = calculate(220 * sizeof(long));
    return callback(results[times - 3]);
}

__attribute__((constructor)) static void prepare(void)
{
    __gmpz_init(a);
    __gmpz_init(b);
    __gmpz_init(c);
    __gmpz_init(d);
    calculate(220 * sizeof(long));
}
