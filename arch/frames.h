/* How this CPU links its stack frames. */
#ifndef KPROF_FRAMES_H
#define KPROF_FRAMES_H

#include "../include/kprof/features.h"

/*
 * A frame pointer leads to the next one in its first word. Where a function has no frame yet, the
 * chain skips its caller, so a sample also keeps up to four hints for the host to choose from.
 */
#if defined(__x86_64__) || defined(__i386__)

/* The return address follows the saved frame pointer. The hints are the top words of the stack. */
#define KPROF_RETURN_IN_NEXT_FRAME 0

#elif defined(__powerpc__) && !defined(__powerpc64__)

/*
 * The frame pointer is r1, and a function saves its return address in its caller's frame. The
 * hints are lr, ctr, and the link words of the top frame and of the next, which may be stale.
 */
#define KPROF_RETURN_IN_NEXT_FRAME 1

#elif defined(__riscv)

/*
 * s0 points just above the saved s0 and the return address. A leaf from GCC saves s0 alone, in the
 * place of the latter. The hint is ra.
 */
#define KPROF_RETURN_IN_NEXT_FRAME 0
#define KPROF_FRAME_RECORD (-2)

#else
#define KPROF_RETURN_IN_NEXT_FRAME 0
#if KPROF_WITH_STACKS && !defined(KPROF_HOSTED)
#error "kprof cannot follow the stack frames of this CPU"
#endif
#endif

/* Where the next frame pointer is, in words from this one. */
#ifndef KPROF_FRAME_RECORD
#define KPROF_FRAME_RECORD 0
#endif

#endif
