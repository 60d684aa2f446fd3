/* Tiny functions, so that most samples fall in a prologue, an epilogue, a hook or a bare leaf. */
#include "known.h"

KEPT long inner(long value)
{
    return value + 1;
}

KEPT long middle(long value)
{
    return inner(value) + 1;
}

KEPT long outer(long value)
{
    return middle(value) + 1;
}

KEPT long recurse(long depth)
{
    if (depth > 0)
        return recurse(depth - 1) + 1;
    BURN(3000000);
    return 0;
}

/* For a negative n, burns time that many calls deep. */
long kbench_extra(long n)
{
    long value = 0;

    if (n < 0)
        return recurse(-n);
    while (n-- > 0)
        value = outer(value);
    return value;
}
