/*
 * Carries a process's ticks from the clock interrupt, which must not touch user memory, to its
 * buffer. A queue slot's `ticks` is 0 when free and SLOT_HELD while someone is at it. Others pass
 * a held slot by, so nobody waits.
 */
#include "../divide.h"
#include "profil.h"

#if KPROF_WITH_PROFIL

#define SLOT_HELD 0xffffffffu
#define QUEUED_TICKS_MAX 0x3fffffffu
#define FRACTION_BITS 24
#define CONVERTED_TICKS_MAX (1u << 22) /* keeps the product within 64 bits */
#define USER_COUNTER_MAX 0xffffu

/* NOLINTNEXTLINE(readability-non-const-parameter): the atomic builtin writes it */
KPROF_INLINE void add_saturating(kprof_u32 *sum, kprof_u32 ticks)
{
    kprof_u32 old = KPROF_PEEK(sum);

    while (!KPROF_SWAP_IF(sum, &old, old + ticks < old ? 0xffffffffu : old + ticks))
        continue;
}

/* The process counts at the rate it started with, whatever the clock has been set to since. */
KPROF_INLINE kprof_u32 at_process_rate(struct kprof_process *process, kprof_u32 ticks)
{
    kprof_u32 clock_hz = KPROF_PEEK(&kprof_core.arena->rate_hz), fraction;
    kprof_u32 process_hz = KPROF_PEEK(&process->status.rate_hz);
    kprof_u64 scaled = (kprof_u64)process_hz << FRACTION_BITS;

    if (clock_hz != process_hz && clock_hz != 0) {
        scaled = kprof_divide(&scaled, clock_hz) *
                 (ticks < CONVERTED_TICKS_MAX ? ticks : CONVERTED_TICKS_MAX);
        /* The fraction sits at the top of its word, so that it wraps when it makes a whole. */
        fraction = (kprof_u32)scaled << (32 - FRACTION_BITS);
        scaled = (scaled >> FRACTION_BITS) +
                 (__atomic_add_fetch(&process->fraction, fraction, __ATOMIC_RELAXED) < fraction);
    } else {
        scaled = ticks;
    }
    return scaled < QUEUED_TICKS_MAX ? (kprof_u32)scaled : QUEUED_TICKS_MAX;
}

/* Returns what the slot held, or SLOT_HELD if someone else has it. */
KPROF_INLINE kprof_u32 hold_slot(struct kprof_queued_ticks *slot)
{
    return __atomic_exchange_n(&slot->ticks, SLOT_HELD, __ATOMIC_ACQUIRE);
}

KPROF_INLINE int queue_in_slot(struct kprof_queued_ticks *slot, uintfptr_t pc, kprof_u32 ticks)
{
    kprof_u32 held;

    if (KPROF_PEEK(&slot->ticks) != 0 && KPROF_PEEK(&slot->pc) != pc)
        return 0;
    held = hold_slot(slot);
    if (held == SLOT_HELD)
        return 0;
    if (held != 0 && (slot->pc != pc || held > QUEUED_TICKS_MAX)) {
        KPROF_PUBLISH(&slot->ticks, held);
        return 0;
    }
    KPROF_POKE(&slot->pc, pc);
    KPROF_PUBLISH(&slot->ticks, held + ticks);
    return 1;
}

KPROF_UNTRACED void addupc_intr(struct kprof_process *process, uintfptr_t pc, unsigned ticks)
{
    if (!KPROF_ACQUIRE(&process->status.active))
        return;
    ticks = at_process_rate(process, ticks);
    for (unsigned index = 0; ticks && index < KPROF_QUEUE_SLOTS; index++)
        if (queue_in_slot(&process->queue[index], pc, ticks))
            return;
    add_saturating(&process->status.overflowed_ticks, ticks);
}

/* The byte offset is (pc - offset) * scale / 65536, rounded down to even. Returns 0 if outside. */
static int find_counter(const struct kprof_process *process, uintfptr_t pc, uintfptr_t *address)
{
    uintfptr_t distance = pc - process->offset;
    /* In two parts, so that no distance overflows. */
    uintfptr_t byte =
        (distance >> 16) * process->scale + ((distance & 0xffff) * process->scale >> 16);

    byte &= ~(uintfptr_t)1;
    *address = process->buffer + byte;
    return pc >= process->offset && byte < (process->bytes & ~(kprof_size)1);
}

static void apply_ticks(struct kprof_process *process, uintfptr_t pc, kprof_u32 ticks)
{
    uintfptr_t address;
    kprof_u16 counter;

    if (ticks == 0 || process->scale == 0)
        return;
    if (!find_counter(process, pc, &address)) {
        add_saturating(&process->status.outside_ticks, ticks);
        return;
    }
    if (kprof_core.copy_in(&counter, address, sizeof counter) == 0) {
        ticks += counter;
        counter = (kprof_u16)(ticks < USER_COUNTER_MAX ? ticks : USER_COUNTER_MAX);
        if (kprof_core.copy_out(address, &counter, sizeof counter) == 0)
            return;
    }
    KPROF_ADD(&process->status.faults, 1);
    KPROF_POKE(&process->scale, 0);
    stopprofclock(process);
}

void kprof_apply_queue(struct kprof_process *process)
{
    for (unsigned index = 0; index < KPROF_QUEUE_SLOTS; index++) {
        struct kprof_queued_ticks *slot = &process->queue[index];
        kprof_u32 ticks;
        uintfptr_t pc;

        if (KPROF_PEEK(&slot->ticks) == 0 || (ticks = hold_slot(slot)) == SLOT_HELD)
            continue;
        pc = slot->pc;
        KPROF_PUBLISH(&slot->ticks, 0);
        apply_ticks(process, pc, ticks);
    }
}

void addupc_task(struct kprof_process *process, uintfptr_t pc, unsigned ticks)
{
    if (!KPROF_ACQUIRE(&process->status.active))
        return;
    /* Another thread is at the buffer. The ticks can wait in the queue for the next return. */
    if (!kprof_process_lock(process)) {
        addupc_intr(process, pc, ticks);
        return;
    }
    kprof_apply_queue(process);
    if (ticks)
        apply_ticks(process, pc, at_process_rate(process, ticks));
    kprof_process_unlock(process);
}

#endif
