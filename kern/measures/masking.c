/* irqoff. Interrupts are masked in both calls, so nothing else can touch this CPU's record. */
#include "measures.h"

#if KPROF_WITH_MEASURES

/* The clock starts last, so that the stretch does not include the taking of its stack. */
KPROF_ENTRY_POINT void kprof_do_irq_off(void)
{
    kprof_u32 gate = KPROF_ACQUIRE(&KPROF_READY(IRQOFF)->gate);
    struct kprof_arena *arena = gate ? kprof_core.arena : 0;
    struct kprof_wait *masking;
    struct kprof_place place;
    struct kprof_call call;

    KPROF_NOTE_CALL(&call);
    if (!gate || !kprof_place_running_call(arena, kprof_waiting_cpu(arena), &place, &call))
        return;
    masking = kprof_item(arena, &arena->waits, place.cpu);
    if (masking->state == gate)
        kprof_count_bill_loss(arena, place.cpu, KPROF_MASKINGS_UNENDED);
    kprof_open_account(&masking->accounts[0], &place, KPROF_GATE_MEASURE(gate), 0);
    masking->since = kprof_cycles();
    KPROF_PUBLISH(&masking->state, gate);
}

KPROF_UNTRACED void kprof_do_irq_on(void)
{
    kprof_u32 gate = KPROF_ACQUIRE(&KPROF_READY(IRQOFF)->gate);
    struct kprof_arena *arena = gate ? kprof_core.arena : 0;
    kprof_u64 now = gate ? kprof_cycles() : 0;
    unsigned cpu = gate ? kprof_waiting_cpu(arena) : KPROF_NO_CPU;
    struct kprof_wait *masking;

    if (cpu == KPROF_NO_CPU)
        return;
    masking = kprof_item(arena, &arena->waits, cpu);
    if (KPROF_ACQUIRE(&masking->state) != gate)
        return;
    KPROF_POKE(&masking->state, 0);
    kprof_add_bill(&masking->accounts[0], kprof_cycles_between(masking->since, now));
}

#endif
