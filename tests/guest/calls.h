/* run_calls(n) calls twice n times and thrice 2n times, and through them leaf 8n times. */
#include "known.h"

KEPT long leaf(long value)
{
    return value + 1;
}

KEPT long twice(long value)
{
    return leaf(leaf(value));
}

KEPT long thrice(long value)
{
    for (int call = 0; call < 3; call++)
        value = leaf(value);
    return value;
}

KEPT long run_calls(long n)
{
    long value = 0;

    while (n-- > 0)
        value = thrice(thrice(twice(value)));
    return value;
}
