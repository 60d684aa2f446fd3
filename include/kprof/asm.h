/*
 * Macros for assembly files (.S). Put the kernel's entry stubs between markers, in this order,
 * and give the markers' addresses to kprof_init. Any but eintr may be left out.
 *
 *     KPROF_MARKER user     system call stubs
 *     KPROF_MARKER btrap    trap stubs
 *     KPROF_MARKER bintr    interrupt stubs
 *     KPROF_MARKER eintr
 *
 * A call that a stub makes, and a call to anything between the markers, is then shown as coming
 * from the marker above it, never from the code that was interrupted.
 *
 * KPROF_MCOUNT, first in a function but after any endbr, counts calls to it as -pg does for C.
 * KPROF_MEXITCOUNT, just before each of its returns, completes that for timing and traces; on
 * RISC-V and Arm, assembly functions are only counted, and their time goes to the caller.
 * KPROF_MCOUNT_STUB counts entries into a stub, which has no return address. It needs a usable
 * stack and the per-CPU register. Each CPU's macros say what they preserve.
 */
#ifndef KPROF_ASM_H
#define KPROF_ASM_H
/* clang-format off */

/* A function with a body of its own, because gprof bills only those. Never run into it. */
.macro KPROF_MARKER name
    .balign 4
    .globl \name
    .type \name, %function
\name:
    .skip 4
    .size \name, 4
.endm

#include "features.h"

#if KPROF_WITH_ARCS
#include "../../arch/asm.h"
#else
.macro KPROF_MCOUNT
.endm
.macro KPROF_MEXITCOUNT
.endm
.macro KPROF_MCOUNT_STUB
.endm
#endif

/* clang-format on */
#endif
