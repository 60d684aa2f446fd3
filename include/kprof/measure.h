/*
 * Measures other than time: who waits for which lock, who allocates, who blocks, and for how long.
 * A *bill* adds an amount, with a key such as a lock's address, to the caller's stack.
 *
 * While its measure is off, each macro here costs a load and a branch, and does not evaluate its
 * arguments. Without KPROF_WITH_MEASURES they all vanish. Stacks need stack_end in kprof_config.
 */
#ifndef KPROF_MEASURE_H
#define KPROF_MEASURE_H

#include "base.h"
#include "format.h"

KPROF_BEGIN_DECLS

struct kprof_tick;

/* Fill it with KPROF_MEASURE. Once declared it must stay for good, so keep it out of modules. */
struct kprof_measure {
    kprof_u32 gate; /* kprof's own: nonzero while it is recorded */
    unsigned flags;
    const char *name, *unit, *key;

    /* kprof's own. */
    struct kprof_measure *next;
    kprof_u16 slot;
    kprof_u8 is_chosen, is_used; /* used: the tables may hold bills under its slot */
};

/*
 * Each text has at most KPROF_LABEL_MAX bytes. The unit is a plural, such as "bytes"; "ns" is shown
 * as time. `key` says what the keys are, such as "queue", or is null. The flags are 0, or:
 *
 *     KPROF_MEASURE_CYCLES    amounts are of the cycle counter, as a span's are, and shown as time
 *     KPROF_MEASURE_OBJECTS   keys are addresses, shown by kprof_key_name's name or their symbol
 *     KPROF_MEASURE_SAMPLED   amounts come from kprof_sample_event
 */
#define KPROF_MEASURE(name, unit, key, flags) \
    {                                         \
        0, flags, name, unit, key, 0, 0, 0, 0 \
    }

/* kprof's own: the measures that need no declaring. */
enum kprof_ready_made {
    KPROF_READY_LOCK,
    KPROF_READY_ALLOC,
    KPROF_READY_RUNQ,
    KPROF_READY_OFFCPU,
    KPROF_READY_IRQOFF,
    KPROF_READY_MADE
};

#define KPROF_CHOICE_MAX 255 /* bytes in a list of names */

#if KPROF_WITH_MEASURES

/* Thread, after kprof_init. Makes a measure of the kernel's own known by its name. */
int kprof_measure_declare(struct kprof_measure *measure);

/*
 * Thread. Says which measures the mode KPROF_MEASURES records, as names with commas between them,
 * such as "lock,alloc". offcpu and runq go together.
 */
int kprof_choose_measures(const char *names);

/*
 * Anywhere, after kprof_init. Names the object at that address in every measure. Objects with one
 * name are summed. When key_slots are used up, an old name makes way.
 */
void kprof_key_name(uintfptr_t key, const char *name);

/*
 * Anywhere. kprof_sample for a counter of events that has overflowed: bills `period` of them to
 * what was interrupted. The tick's `ticks` and `missed` are not read.
 */
void kprof_sample_event(struct kprof_measure *measure, kprof_u64 period,
                        const struct kprof_tick *tick);

#if KPROF_WITH_PMU
#define KPROF_PMU_EVENTS_MAX 4

struct kprof_pmu_event {
    struct kprof_measure *measure; /* declared, with KPROF_MEASURE_SAMPLED */
    kprof_u64 selector;            /* the CPU's number for the event. On aarch64, 0x11 is cycles */
    kprof_u32 period;              /* the mean number of events for one sample, from 1000 to 2^30 */
};

/*
 * On each CPU, with the same events, which must stay: in EL1 on aarch64, and in machine mode on
 * RISC-V. It takes over the first counters of the CPU's performance monitor. Returns KPROF_ENOTSUP
 * if there are too few. The kernel routes the interrupt: 13 on RISC-V, and on aarch64 usually 23.
 */
int kprof_pmu_start(const struct kprof_pmu_event *events, unsigned count);
void kprof_pmu_stop(void);

/* From that interrupt. The arguments are those of kprof_sample_stack. */
void kprof_pmu_interrupt(int usermode, uintfptr_t pc, uintfptr_t sp, uintfptr_t fp, uintfptr_t link,
                         uintfptr_t stack_end);
#endif

/* What the macros below call. Other languages may too: each does nothing while it is off. */
extern struct kprof_measure kprof_ready_made[KPROF_READY_MADE];
void kprof_do_bill(struct kprof_measure *measure, kprof_u64 amount, uintfptr_t key);
kprof_u64 kprof_do_span_begin(const struct kprof_measure *measure);
void kprof_do_span_end(struct kprof_measure *measure, kprof_u64 span, uintfptr_t key);
void kprof_do_thread_block(unsigned thread, uintfptr_t key);
void kprof_do_thread_wake(unsigned thread);
void kprof_do_thread_forget(unsigned thread);
void kprof_do_irq_off(void);
void kprof_do_irq_on(void);

#define KPROF_READY(name) (&kprof_ready_made[KPROF_READY_##name])
#if defined(__GCC_ATOMIC_INT_LOCK_FREE) && __GCC_ATOMIC_INT_LOCK_FREE == 2
#define KPROF_GATE_OF(measure) __atomic_load_n(&(measure)->gate, __ATOMIC_RELAXED)
#else
#define KPROF_GATE_OF(measure) (*(const volatile kprof_u32 *)&(measure)->gate)
#endif
#define kprof_measure_is_on(measure) __builtin_expect(KPROF_GATE_OF(measure) != 0, 0)

/* A tail call would take the caller off the stack. */
#define KPROF_CALL_IF(condition, function, ...) \
    do {                                        \
        if (condition) {                        \
            function(__VA_ARGS__);              \
            __asm__ volatile("");               \
        }                                       \
    } while (0)

/* Anywhere. The key is a number or a pointer; give 0 for a measure without keys. */
#define kprof_bill(measure, amount, key) \
    KPROF_CALL_IF(kprof_measure_is_on(measure), kprof_do_bill, measure, amount, (uintfptr_t)(key))

/*
 * Anywhere. The first gives a kprof_u64. The second takes that, and bills the cycles in between,
 * unless there was a stop or a reset meanwhile.
 */
#define kprof_span_begin(measure) (kprof_measure_is_on(measure) ? kprof_do_span_begin(measure) : 0)
#define kprof_span_end(measure, span, key)                                            \
    KPROF_CALL_IF(__builtin_expect((span) != 0, 0), kprof_do_span_end, measure, span, \
                  (uintfptr_t)(key))

/*
 * offcpu and runq, with kprof_thread_switch. The first is for the running thread, once it is sure
 * to block, with preemption off; the key is what it will wait for. The second is for anywhere, as
 * it becomes ready to run. Calls for one thread must not overlap, which the scheduler's own lock
 * usually sees to.
 */
#define kprof_thread_block(thread, key)                                                    \
    KPROF_CALL_IF(kprof_measure_is_on(KPROF_READY(OFFCPU)), kprof_do_thread_block, thread, \
                  (uintfptr_t)(key))
#define kprof_thread_wake(thread) \
    KPROF_CALL_IF(kprof_measure_is_on(KPROF_READY(OFFCPU)), kprof_do_thread_wake, thread)

/* For a thread that is ended while it waits, or whose wait is of no interest. It is not billed. */
#define kprof_thread_forget(thread) \
    KPROF_CALL_IF(kprof_measure_is_on(KPROF_READY(OFFCPU)), kprof_do_thread_forget, thread)

/*
 * irqoff. Call the first just after interrupts go from on to off, and the second just before they
 * go on again. Not in an NMI. With several CPUs, this and offcpu need cpus and current_cpu.
 */
#define kprof_irq_off() KPROF_CALL_IF(kprof_measure_is_on(KPROF_READY(IRQOFF)), kprof_do_irq_off, )
#define kprof_irq_on() KPROF_CALL_IF(kprof_measure_is_on(KPROF_READY(IRQOFF)), kprof_do_irq_on, )

#else

#define KPROF_READY(name) 0
#define KPROF_MENTION(...) (0 ? (__VA_ARGS__) : (void)0)
#define kprof_measure_is_on(measure) (0 ? (int)(uintfptr_t)(measure) : 0)
#define kprof_key_name(key, name) KPROF_MENTION((void)(key), (void)(name))
#define kprof_sample_event(measure, period, tick) \
    KPROF_MENTION((void)(measure), (void)(period), (void)(tick))
#define kprof_bill(measure, amount, key) KPROF_MENTION((void)(measure), (void)(amount), (void)(key))
#define kprof_span_begin(measure) ((kprof_u64)kprof_measure_is_on(measure))
#define kprof_span_end(measure, span, key) KPROF_MENTION((void)(measure), (void)(span), (void)(key))
#define kprof_thread_block(thread, key) KPROF_MENTION((void)(thread), (void)(key))
#define kprof_thread_wake(thread) KPROF_MENTION((void)(thread))
#define kprof_thread_forget(thread) KPROF_MENTION((void)(thread))
#define kprof_irq_off() ((void)0)
#define kprof_irq_on() ((void)0)
#define kprof_measure_declare(measure) \
    __extension__({                    \
        (void)(measure);               \
        (int)KPROF_ENOTSUP;            \
    })
#define kprof_choose_measures(names) kprof_measure_declare(names)

#endif

/* lock: a span around the wait for a lock that was found taken. */
#define kprof_lock_wait() kprof_span_begin(KPROF_READY(LOCK))
#define kprof_lock_acquired(span, lock) kprof_span_end(KPROF_READY(LOCK), span, lock)

/* alloc: the size is the key too, so it is evaluated twice. */
#define kprof_alloc(bytes) kprof_bill(KPROF_READY(ALLOC), bytes, bytes)

KPROF_END_DECLS

#endif
