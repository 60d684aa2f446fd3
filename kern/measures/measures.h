/* Measures other than time: their bills, and the waits that become bills. */
#ifndef KPROF_MEASURES_LAYER_H
#define KPROF_MEASURES_LAYER_H

#include "../arena/measure_layout.h"
#include "../clock/cycles.h"
#include "../counts/counts.h"

#if KPROF_WITH_MEASURES

/*
 * A measure's *gate* is 0 while it is off. An open gate holds the measure's number in its low byte,
 * and above that a count of the openings. So a wait or a span that began before a stop or a reset
 * has a different gate, and can be ignored. The top two bits are clear.
 */
#define KPROF_GATE_MEASURE(gate) ((gate)&0xff)
#define KPROF_GATE_OPENING(gate) ((gate) >> 8)

/* A function of kprof's that the kernel has called, whose callers make the stack. */
struct kprof_call {
    struct kprof_tick tick;
    struct kprof_registers registers;
};

/*
 * These note the registers for a struct kprof_call, so they must expand in the very function that
 * the kernel called.
 */
#if KPROF_UNWIND_BYTES
#define KPROF_NOTE_REGISTERS(call)                                                   \
    do {                                                                             \
        (call)->registers.link[0] = 0;                                               \
        KPROF_ARCH_HERE((call)->tick.pc, (call)->registers.sp, (call)->registers.fp, \
                        (call)->registers.link[0]);                                  \
        if (!KPROF_SMALL_STACKS)                                                     \
            (call)->registers.fp = (uintfptr_t)__builtin_frame_address(0);           \
    } while (0)
#elif KPROF_WITH_STACKS
#define KPROF_NOTE_REGISTERS(call)                                                      \
    do {                                                                                \
        (call)->tick.pc = (call)->registers.link[0] = 0;                                \
        (call)->registers.fp = (uintfptr_t)__builtin_frame_address(0);                  \
        (call)->registers.sp =                                                          \
            (call)->registers.fp + (uintfptr_t)KPROF_FRAME_RECORD * sizeof(uintfptr_t); \
    } while (0)
#else
#define KPROF_NOTE_REGISTERS(call) ((void)0)
#endif
#define KPROF_NOTE_CALL(call)                                           \
    do {                                                                \
        KPROF_NOTE_REGISTERS(call);                                     \
        (call)->tick.user_pc = (uintfptr_t)__builtin_return_address(0); \
    } while (0)

/* For a function that uses KPROF_NOTE_CALL: it must not be inlined, even at link time. */
#define KPROF_ENTRY_POINT KPROF_UNTRACED KPROF_NOINLINE

#define KPROF_NO_CPU (~0u)

KPROF_INLINE struct kprof_bill_table *kprof_bill_table_at(struct kprof_arena *arena, unsigned cpu)
{
    return kprof_item(arena, &arena->bills, KPROF_WITH_CPUS ? cpu : 0);
}

KPROF_INLINE struct kprof_histogram *kprof_histogram_at(struct kprof_arena *arena, unsigned cpu,
                                                        unsigned measure)
{
    return kprof_item(arena, &arena->histograms, cpu * arena->measures.count + measure - 1);
}

KPROF_INLINE void kprof_count_bill_loss(struct kprof_arena *arena, unsigned cpu, unsigned counter)
{
    kprof_count_add(&kprof_bill_table_at(arena, cpu)->losses[counter - KPROF_FIRST_BILL_LOSS], 1);
}

/* The table for a CPU's number, or KPROF_NO_CPU after counting that loss. */
KPROF_INLINE unsigned kprof_table_of_cpu(struct kprof_arena *arena, unsigned cpu)
{
    if (KPROF_LIKELY(cpu < kprof_cpu_count(arena)))
        return cpu;
    if (kprof_cpu_count(arena) == 1)
        return 0;
    kprof_count_bill_loss(arena, 0, KPROF_BILLS_BAD_CPU);
    return KPROF_NO_CPU;
}

KPROF_INLINE unsigned kprof_billing_cpu(struct kprof_arena *arena)
{
    return kprof_cpu_count(arena) > 1 ? kprof_table_of_cpu(arena, kprof_running_cpu()) : 0;
}

/* Waits and masked stretches keep a record for each CPU, so CPUs cannot share a table for them. */
KPROF_INLINE unsigned kprof_waiting_cpu(struct kprof_arena *arena)
{
    unsigned cpu = kprof_running_cpu();

    if (KPROF_LIKELY(cpu < kprof_cpu_count(arena)))
        return cpu;
    kprof_count_bill_loss(arena, 0, KPROF_BILLS_BAD_CPU);
    return KPROF_NO_CPU;
}

/* Where the bills of one stack go, whatever their measure and key. */
struct kprof_place {
    unsigned cpu, form; /* an enum kprof_bill_form */
    kprof_u32 where;
};

/* bills.c. Anywhere. For the first, set the place's cpu, and the call's thread and process. */
void kprof_place_call(struct kprof_arena *arena, struct kprof_place *place,
                      struct kprof_call *call);
void kprof_open_account(struct kprof_account *account, const struct kprof_place *place,
                        unsigned measure, uintfptr_t key);
void kprof_add_bill(const struct kprof_account *account, kprof_u64 amount);

/* Likewise, for the running thread. Returns 0 for KPROF_NO_CPU. */
KPROF_INLINE int kprof_place_running_call(struct kprof_arena *arena, unsigned cpu,
                                          struct kprof_place *place, struct kprof_call *call)
{
    if ((place->cpu = cpu) == KPROF_NO_CPU)
        return 0;
    if (KPROF_WITH_STACKS) {
        call->tick.thread = kprof_running_thread();
        call->tick.process = kprof_core.current_process ? kprof_core.current_process() : 0;
    }
    kprof_place_call(arena, place, call);
    return 1;
}

/* The cycles from then to now. A counter that went back gives none. */
KPROF_INLINE kprof_u64 kprof_cycles_between(kprof_u64 then, kprof_u64 now)
{
    if (KPROF_LIKELY(now >= then))
        return now - then;
    KPROF_ADD(&kprof_core.arena->cycles_went_back, 1);
    return 0;
}

/* waits.c. Anywhere. The work of kprof_thread_switch and kprof_thread_exit, while offcpu is on. */
void kprof_waits_switch(struct kprof_call *call, unsigned next);
void kprof_waits_exit(void);

/* choice.c. In kprof_init; and under the lock, or anywhere to shut the gates. */
void kprof_measures_init(const struct kprof_config *config);
void kprof_measures_set_gates(unsigned mode);

/* choice.c. Under the lock. */
int kprof_measures_choose(struct kprof_arena *arena, const char *names);
int kprof_has_chosen_measures(void);
void kprof_measures_reset(struct kprof_arena *arena, int free_slots);

/* totals.c. Under the lock. The second tells whether any place lies in that image. */
void kprof_bills_reset(struct kprof_arena *arena, int free_slots);
int kprof_bills_name_image(struct kprof_arena *arena, unsigned image);
void kprof_bills_tally(struct kprof_arena *arena, struct kprof_status *status);

#else
#define kprof_measures_init(config) ((void)0)
#define kprof_measures_set_gates(mode) ((void)0)
#define kprof_has_chosen_measures() 0
#define kprof_measures_reset(arena, free_slots) ((void)0)
#define kprof_bills_name_image(arena, image) 0
#define kprof_bills_tally(arena, status) ((void)0)
#endif

#endif
