/*
 * What timing, traces and offcpu need to be told, beside the compiler's hooks. Each may be called
 * before kprof_init and whether or not profiling is on. Compiled without those features, they
 * vanish.
 */
#ifndef KPROF_EVENTS_H
#define KPROF_EVENTS_H

#include "base.h"
#include "format.h"
#include "measure.h"

KPROF_BEGIN_DECLS

enum kprof_trap_kind {
    KPROF_SYSCALL = 0,
    KPROF_TRAP = 1,
    KPROF_INTERRUPT = 2
};

#if KPROF_HAS_EVENTS || KPROF_WITH_MEASURES
/*
 * Just before each context switch, with preemption off. Thread 0 is the CPU's own context, such as
 * its scheduler or idle loop.
 */
void kprof_thread_switch(unsigned thread);
#if !KPROF_HAS_EVENTS
#define kprof_thread_switch(thread) \
    KPROF_CALL_IF(kprof_measure_is_on(KPROF_READY(OFFCPU)), kprof_thread_switch, thread)
#endif
#else
#define kprof_thread_switch(thread) ((void)(thread))
#endif

#if KPROF_WITH_TRACE || KPROF_WITH_MEASURES
/* In a thread that will not run again after its next switch. Optional for a trace. */
void kprof_thread_exit(void);
#else
#define kprof_thread_exit() ((void)0)
#endif

#if KPROF_HAS_EVENTS
/*
 * Anywhere: on entry to the kernel before the first instrumented function, and after the last.
 * `number` is the kernel's own, such as a vector; pc is what was interrupted.
 */
void kprof_trap_enter(enum kprof_trap_kind kind, unsigned number, int usermode, uintfptr_t pc);
void kprof_trap_leave(void);
#else
#define kprof_trap_enter(kind, number, usermode, pc) \
    ((void)(kind), (void)(number), (void)(usermode), (void)(pc))
#define kprof_trap_leave() ((void)0)
#endif

#if KPROF_WITH_TRACE
/* Anywhere. Adds a mark to the trace. The first KPROF_LABEL_MAX bytes of the label are copied. */
void kprof_mark(const char *label, kprof_u32 value);

/*
 * Thread, after kprof_init. Names an interrupt, a trap or a system call in traces, likewise. It
 * takes one of label_slots for good, and returns KPROF_ESPACE if none is free.
 */
int kprof_trap_name(enum kprof_trap_kind kind, unsigned number, const char *name);

/*
 * Cortex-M, thread, after kprof_init. Traces SysTick and every interrupt, with no change to their
 * handlers; the host names them. It copies the first `count` vectors to `table`, and points VTOR at
 * that. So the table must stay, and be aligned to its size rounded up to a power of two, at least
 * 128 bytes. The handler of exception number `sampler` is left alone, as any must be that looks at
 * the stacked frame; 0 is none. Returns KPROF_ENOTSUP on a core without VTOR.
 */
int kprof_trace_interrupts(uintfptr_t *table, unsigned count, unsigned sampler);
#else
#define kprof_trace_interrupts(table, count, sampler) kprof_trap_name(table, count, sampler)
#define kprof_mark(label, value) ((void)(label), (void)(value))
#define kprof_trap_name(kind, number, name)         \
    __extension__({                                 \
        (void)(kind), (void)(number), (void)(name); \
        (int)KPROF_OK;                              \
    })
#endif

#if KPROF_HAS_NAMES
/*
 * Anywhere, after kprof_init. Names a thread in samples and traces. The first KPROF_LABEL_MAX bytes
 * are copied. When thread_slots are used up, an old name makes way.
 */
void kprof_thread_name(unsigned thread, const char *name);
#else
#define kprof_thread_name(thread, name) ((void)(thread), (void)(name))
#endif

KPROF_END_DECLS

#endif
