/* A self-check for a new port. */
#ifndef KPROF_CHECK_H
#define KPROF_CHECK_H

#include "kprof.h"

KPROF_BEGIN_DECLS

/* What kprof_check found, as bits. */
#define KPROF_BAD_CONFIG 0x1u /* kprof_init refused it, or kprof_start did */
#define KPROF_BAD_MARKERS 0x2u
#define KPROF_BAD_TEXT 0x4u
#define KPROF_BAD_CLOCK 0x8u
#define KPROF_BAD_RATE 0x10u
#define KPROF_BAD_HOOKS 0x20u
#define KPROF_BAD_FRAMES 0x40u

/*
 * Thread, after kprof_init, with the profiling clock's interrupt on. Prints a line for each thing
 * that is wrong with the port, and returns their bits. It takes about 100 samples and resets the
 * profile; then recording goes on if it was on. To check the rate it needs cycles_hz and a counter.
 * Hooks are required if KPROF_ARCS was started, or the configuration has a field that is for them.
 */
#define kprof_check(put) kprof_check_with(put, kprof_check_probe)

typedef void kprof_inspect_fn(void *context, void *return_address);
typedef void kprof_probe_fn(kprof_inspect_fn *inspect, void *context);
unsigned kprof_check_with(kprof_put_fn *put, kprof_probe_fn *probe);

/* Here, so that it is compiled with the kernel's flags. */
static inline void kprof_check_probe(kprof_inspect_fn *inspect, void *context)
{
    inspect(context, __builtin_return_address(0));
    __asm__ volatile(""); /* no tail call */
}

KPROF_END_DECLS

#endif
