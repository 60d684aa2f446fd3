/* Passes known values through the hook in every way that C can. Returns a bit for each failure. */
#include <stdarg.h>
#include <stdint.h>

#include "known.h"

#ifdef __i386__
#define IN_REGISTERS __attribute__((regparm(3)))
#else
#define IN_REGISTERS
#endif

#define SENTINEL(n) ((long)(0x0123456789abcdefu * (n)))

struct pair {
    long first, second;
};

struct large {
    long values[6];
};

/* In registers.S. */
long check_registers(void);

KEPT IN_REGISTERS int three(long a, long b, long c)
{
    return a == SENTINEL(1) && b == SENTINEL(2) && c == SENTINEL(3);
}

KEPT int eight(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return three(a, b, c) && d == SENTINEL(4) && e == SENTINEL(5) && f == SENTINEL(6) &&
           g == SENTINEL(7) && h == SENTINEL(8);
}

KEPT int variadic(int count, ...)
{
    va_list arguments;
    int intact = count == 10;

    va_start(arguments, count);
    for (unsigned index = 1; index <= 10; index++)
        intact &= va_arg(arguments, long) == SENTINEL(index);
    va_end(arguments);
    return intact;
}

KEPT IN_REGISTERS uint64_t wide(uint64_t a, uint64_t b)
{
    return a - b;
}

KEPT struct pair swapped(struct pair pair)
{
    return (struct pair){pair.second, pair.first};
}

KEPT IN_REGISTERS struct large spread(long first, long last)
{
    return (struct large){{first, 0, 0, 0, 0, last}};
}

static long check_once(void)
{
    struct pair pair = swapped((struct pair){SENTINEL(1), SENTINEL(2)});
    struct large large = spread(SENTINEL(3), SENTINEL(4));
    long failed = check_registers() << 6;

    failed |= !three(SENTINEL(1), SENTINEL(2), SENTINEL(3));
    failed |= !eight(SENTINEL(1), SENTINEL(2), SENTINEL(3), SENTINEL(4), SENTINEL(5), SENTINEL(6),
                     SENTINEL(7), SENTINEL(8))
              << 1;
    failed |= !variadic(10, SENTINEL(1), SENTINEL(2), SENTINEL(3), SENTINEL(4), SENTINEL(5),
                        SENTINEL(6), SENTINEL(7), SENTINEL(8), SENTINEL(9), SENTINEL(10))
              << 2;
    failed |= (wide(0xfedcba9876543210u, 0x1111111122222222u) != 0xedcba98754320feeu) << 3;
    failed |= (pair.first != SENTINEL(2) || pair.second != SENTINEL(1)) << 4;
    failed |= (large.values[0] != SENTINEL(3) || large.values[5] != SENTINEL(4)) << 5;
    return failed;
}

long kbench_extra(long n)
{
    long failed = 0;

    while (n-- > 0)
        failed |= check_once();
    return failed;
}
