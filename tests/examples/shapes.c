/*
 * Every shape of frame and of call that a compiler makes. All functions are short, so that many
 * samples fall in prologues and epilogues, and no two have the same callers.
 */
#include <stdarg.h>

#include "../../qemu/examples/example.h"
#include "assembly.h"

#ifndef ROUNDS
#define ROUNDS 40000
#endif

#ifdef __clang__
#define KEPT static __attribute__((noinline))
#else
#define KEPT static __attribute__((noipa))
#endif

struct triple {
    long first, second, third;
};

static volatile long one = 1, sink;

KEPT long leaf(long value)
{
    return value + one;
}

KEPT long needs_many_registers(long value)
{
    long a = one, b = one, c = one, d = one, e = one, f = one, g = one, h = one, i = one, j = one;

    sink = value;
    return (((a + one) ^ (b + one)) + ((c + one) ^ (d + one)) + ((e + one) ^ f)) | (g + h + i + j);
}

KEPT long saves_across_calls(long value)
{
    long a = leaf(value), b = needs_many_registers(a), c = leaf(b), d = leaf(c);

    return leaf(a + b) + a + b + c + d;
}

KEPT long returns_early(long value)
{
    if (value & 1)
        return value;
    return leaf(value) + value;
}

KEPT long recurse(long depth)
{
    long below = depth ? recurse(depth - 1) : leaf(depth);

    sink = below;
    return below;
}

KEPT void fill(volatile char *bytes)
{
    *bytes = (char)one;
}

KEPT long has_large_frame(void)
{
    volatile char bytes[5000];

    fill(bytes);
    return bytes[0];
}

KEPT long has_variable_frame(long count)
{
    volatile char *bytes = __builtin_alloca((unsigned long)count);

    fill(bytes);
    return bytes[0];
}

KEPT long has_aligned_frame(void)
{
    volatile char bytes[64] __attribute__((aligned(64)));

    fill(bytes);
    return bytes[0];
}

KEPT long takes_any_number(int count, ...)
{
    va_list arguments;
    long sum = 0;

    va_start(arguments, count);
    while (count--)
        sum += leaf(va_arg(arguments, long));
    va_end(arguments);
    return sum;
}

KEPT void returns_through(struct triple *result, long value)
{
    result->first = leaf(value);
}

KEPT struct triple returns_struct(long value)
{
    struct triple result;

    result.first = leaf(value);
    result.second = result.third = value;
    return result;
}

KEPT long uses_struct(long value)
{
    struct triple other;

    returns_through(&other, value);
    return returns_struct(value).second + leaf(other.first);
}

KEPT long switches(long value)
{
    switch (value & 7) {
    case 0:
        return leaf(value) + 3;
    case 1:
        return returns_early(value + 1) ^ 5;
    case 2:
        sink = value;
        break;
    case 3:
        return needs_many_registers(value) - 1;
    case 4:
        return one;
    case 5:
        sink = leaf(value);
        break;
    case 6:
        return leaf(value + 2) << 1;
    default:
        break;
    }
    return sink + 2;
}

KEPT __attribute__((cold)) long seldom(long value)
{
    return leaf(value) + 1;
}

KEPT __attribute__((noreturn)) void give_up(void)
{
    for (;;)
        sink = 0;
}

KEPT long has_cold_part(long value)
{
    long kept = leaf(value);

    if (value < 0)
        give_up();
    if (value & 2)
        kept += seldom(value) + seldom(kept);
    return leaf(kept) + kept;
}

KEPT long last_link(long value)
{
    return leaf(value) + 1;
}

KEPT long second_link(long value)
{
    sink = value;
    return last_link(value + 1);
}

KEPT long first_link(long value)
{
    return second_link(leaf(value));
}

/* One calls last_link, and the other jumps to it. */
KEPT long calls_and_hops(long value)
{
    return last_link(value) + first_link(value);
}

KEPT long behind_pointer(long value)
{
    return leaf(value) + 2;
}

KEPT long hidden(long value)
{
    return leaf(value) + 3;
}

KEPT long hops_from_pointer(long value)
{
    return hidden(value + 1);
}

static long (*volatile const pointers[])(long) = {behind_pointer, hops_from_pointer};

KEPT long calls_by_pointer(long value)
{
    return pointers[value & 1](value) + 1;
}

KEPT long jumps_by_pointer(long value)
{
    return pointers[value & 1](value);
}

__attribute__((noinline, used)) void relayed(long count)
{
    sink = leaf(count);
}

KEPT void uses_assembly(long count)
{
    spin(count);
    crowded(count);
    relay(count);
    springboard(count);
    sink = count;
}

KEPT void do_round(long round)
{
    sink = saves_across_calls(round) + returns_early(round) + recurse(round & 15);
    sink = has_large_frame() + has_variable_frame((round & 63) + 1) + has_aligned_frame();
    sink = takes_any_number(2, round, round) + uses_struct(round) + switches(round);
    sink = has_cold_part(round) + calls_and_hops(round);
    sink = calls_by_pointer(round) + jumps_by_pointer(round);
    uses_assembly(9);
    sink = 0;
}

void workload(void)
{
    for (long round = 0; round < ROUNDS; round++)
        do_round(round);
    sink = 0;
}
