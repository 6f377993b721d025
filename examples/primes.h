/* Some work for the examples to do. */
#ifndef EXAMPLES_PRIMES_H
#define EXAMPLES_PRIMES_H

static int is_prime(int number)
{
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return 0;
    return 1;
}

static int count_primes(int limit)
{
    int count = 0;
    for (int number = 2; number < limit; number++)
        count += is_prime(number);
    return count;
}

#endif
