/* A module: `kbench module n` counts the primes below n. */
#include "kernel.h"

static __attribute__((noipa)) bool is_prime(long number)
{
    for (long divisor = 2; divisor <= number / divisor; divisor++)
        if (number % divisor == 0)
            return false;
    return number >= 2;
}

static long primes_run(long n)
{
    long count = 0;

    for (long number = 0; number < n; number++)
        count += is_prime(number);
    return count;
}

static void kprof_elsewhere(void)
{
}

const struct module module = {primes_run, kprof_elsewhere, MODULE_SITES};
