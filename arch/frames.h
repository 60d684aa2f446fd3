/* How this CPU links its stack frames. */
#ifndef KPROF_FRAMES_H
#define KPROF_FRAMES_H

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

#else
#define KPROF_RETURN_IN_NEXT_FRAME 0
#endif

#endif
