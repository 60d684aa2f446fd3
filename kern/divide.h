/* 64-bit division without libgcc. */
#ifndef KPROF_DIVIDE_H
#define KPROF_DIVIDE_H

#include "compiler.h"

/* Returns the quotient and leaves the remainder in *dividend. The divisor is not zero. */
KPROF_INLINE kprof_u64 kprof_divide(kprof_u64 *dividend, kprof_u64 divisor)
{
    kprof_u64 quotient = 0, bit = 1;

    while (divisor < *dividend && !(divisor >> 63)) {
        divisor += divisor;
        bit += bit;
    }
    for (; bit; bit >>= 1, divisor >>= 1) {
        if (*dividend >= divisor) {
            *dividend -= divisor;
            quotient |= bit;
        }
    }
    return quotient;
}

#endif
