/* The tables that count: samples, arcs, stacks and threads. */
#ifndef KPROF_COUNTS_LAYER_H
#define KPROF_COUNTS_LAYER_H

#include "../arena/root.h"
#include "unwind_format.h"

/* A claimed slot of a live table. */
struct kprof_live {
    struct kprof_count *count;
    uintfptr_t pc, site; /* the addresses that placed it; both are the PC for a sample */
};

/* Visits each entry, under the lock. `live` is null for a retired one. */
typedef void kprof_visit_fn(void *context, struct kprof_entry *entry,
                            const struct kprof_live *live);

/* samples.c. Under the lock. A reset may free slots only while no hook or sample is in flight. */
void kprof_samples_walk(struct kprof_arena *arena, unsigned cpu, kprof_visit_fn *visit,
                        void *context);
void kprof_samples_reset(struct kprof_arena *arena, int free_slots);

/* samples.c. Anywhere. The overhead is in units of 1 / KPROF_CYCLE_PARTS of a cycle. */
#define KPROF_CYCLE_PARTS 16u
/*
 * A slot's *debt* is hook overhead that its intervals were too short to cover. It is limited to
 * about this many overheads, so that one noisy stretch cannot cancel later, real time.
 */
#define KPROF_DEBT_IN_OVERHEADS 64
void kprof_count_cycles(struct kprof_arena *arena, unsigned cpu, uintfptr_t pc, kprof_u64 cycles,
                        kprof_u32 overhead);

/*
 * samples.c. For the handler of a CPU that needs no stub: the frame that the hardware stacked, the
 * handler's return address, and the frame pointer. Without threads, only the first is read.
 */
void kprof_sample_frame(const uintfptr_t *frame, uintfptr_t return_bits, uintfptr_t fp)
    __attribute__((__visibility__("hidden")));

#if KPROF_UNWIND_BYTES
extern const kprof_u32 kprof_unwind_table[KPROF_UNWIND_BYTES / 4];

/*
 * Hides the table's contents from the compiler, which sees zeros there. `kprof unwind` fills it in
 * after the link.
 */
KPROF_INLINE const kprof_u32 *kprof_unwind_words(void)
{
    const kprof_u32 *words = kprof_unwind_table;

    __asm__ volatile("" : "+r"(words));
    return words;
}

/* Whether `kprof unwind` has filled the table. */
#define kprof_can_unwind() (kprof_unwind_words()[KPROF_UNWIND_BLOCKS] != 0)
#else
#define kprof_can_unwind() 0
#endif

/*
 * A value of a tick's `state`: the stack is that of a call into kprof, not of an interrupt. The
 * tick's pc and registers are those of kprof's function, and user_pc is its return address.
 */
#define KPROF_IN_CALL 0x100u

/*
 * stacks.c or small_stacks.c, with measures. Anywhere. Enters the tick's stack in the tree. Gives
 * the number of the node that would count it, or 0 if there is none.
 */
kprof_u32 kprof_enter_stack(struct kprof_arena *arena, unsigned cpu, const struct kprof_tick *tick);

/*
 * Whether user stacks are worth taking. With no process and no peek_user, a user PC is a bare
 * number, and better counted as plain user time.
 */
KPROF_INLINE int kprof_sees_user(const struct kprof_process *process)
{
    return process || kprof_core.peek_user;
}

KPROF_INLINE unsigned kprof_running_cpu(void)
{
    return KPROF_WITH_CPUS && kprof_core.current_cpu ? kprof_core.current_cpu() : 0;
}

#if KPROF_ASKS_FOR_THREAD
KPROF_INLINE unsigned kprof_running_thread(void)
{
    enum {
        IS_KEPT = KPROF_WITH_THREADS + KPROF_WITH_MEASURES
    };

    return IS_KEPT != 0 && kprof_core.current_thread ? kprof_core.current_thread() : 0;
}

/* Makes a tick of the arguments of kprof_sample_stack. */
KPROF_INLINE void kprof_describe_interrupted(struct kprof_tick *tick,
                                             struct kprof_registers *registers, int usermode,
                                             uintfptr_t pc, uintfptr_t sp, uintfptr_t fp,
                                             uintfptr_t link, uintfptr_t stack_end)
{
    kprof_zero(registers, sizeof *registers);
    registers->sp = registers->stack_start = sp;
    registers->fp = fp;
    registers->link[0] = link;
    registers->stack_end = stack_end;
    kprof_zero(tick, sizeof *tick);
    tick->pc = pc;
    tick->state = usermode ? KPROF_IN_USER : KPROF_IN_KERNEL;
    tick->cpu = kprof_running_cpu();
    tick->thread = kprof_running_thread();
    tick->registers = registers;
}
#endif

/* arcs.c. Anywhere. Both are return addresses. */
void kprof_count_call(uintfptr_t site, uintfptr_t callee);
void kprof_resolve_arc(struct kprof_arena *arena, uintfptr_t site, uintfptr_t callee,
                       struct kprof_entry *entry);

#if KPROF_WITH_ARCS
/* arcs.c. Under the lock. */
void kprof_arcs_walk(struct kprof_arena *arena, unsigned table, kprof_visit_fn *visit,
                     void *context);
void kprof_arcs_reset(struct kprof_arena *arena, int free_slots);
#else
KPROF_INLINE void kprof_arcs_walk(KPROF_UNUSED struct kprof_arena *arena,
                                  KPROF_UNUSED unsigned table, KPROF_UNUSED kprof_visit_fn *visit,
                                  KPROF_UNUSED void *context)
{
}

KPROF_INLINE void kprof_arcs_reset(KPROF_UNUSED struct kprof_arena *arena,
                                   KPROF_UNUSED int free_slots)
{
}
#endif

#if KPROF_WITH_THREADS
/* threads.c. The first may be called anywhere, and the second under the lock. */
void kprof_count_thread(struct kprof_arena *arena, kprof_u32 thread, kprof_u32 ticks);
void kprof_threads_reset(struct kprof_arena *arena, int free_slots);
#else
KPROF_INLINE void kprof_count_thread(KPROF_UNUSED struct kprof_arena *arena,
                                     KPROF_UNUSED kprof_u32 thread, KPROF_UNUSED kprof_u32 ticks)
{
}

KPROF_INLINE void kprof_threads_reset(KPROF_UNUSED struct kprof_arena *arena,
                                      KPROF_UNUSED int free_slots)
{
}
#endif

#if KPROF_WITH_STACKS
/* stacks.c. Under the lock. The first tells whether any frame lies in that image. */
int kprof_stacks_name_image(struct kprof_arena *arena, unsigned image);
void kprof_stacks_tally(struct kprof_arena *arena, unsigned cpu, struct kprof_status *status);
void kprof_stacks_reset(struct kprof_arena *arena, int free_slots);
#else
KPROF_INLINE int kprof_stacks_name_image(KPROF_UNUSED struct kprof_arena *arena,
                                         KPROF_UNUSED unsigned image)
{
    return 0;
}

KPROF_INLINE void kprof_stacks_tally(KPROF_UNUSED struct kprof_arena *arena,
                                     KPROF_UNUSED unsigned cpu,
                                     KPROF_UNUSED struct kprof_status *status)
{
}

KPROF_INLINE void kprof_stacks_reset(KPROF_UNUSED struct kprof_arena *arena,
                                     KPROF_UNUSED int free_slots)
{
}
#endif

#endif
