/*
 * Samples by the CPU's counters of events. A counter starts a random period below its overflow, so
 * that no loop stays in step with it. arch/arch.h lists what the CPU's folder gives.
 */
#include "../clock/jitter.h"
#include "measures.h"

#if KPROF_WITH_PMU

#define PERIOD_MIN 1000
#define PERIOD_MAX (1u << 30)

static const struct kprof_pmu_event *pmu_events;
static unsigned pmu_event_count;

int kprof_pmu_start(const struct kprof_pmu_event *events, unsigned count)
{
    if (!events || count - 1 >= KPROF_PMU_EVENTS_MAX)
        return KPROF_EINVAL;
    for (unsigned index = 0; index < count; index++) {
        if (!events[index].measure || !(events[index].measure->flags & KPROF_MEASURE_SAMPLED) ||
            events[index].period < PERIOD_MIN || events[index].period > PERIOD_MAX)
            return KPROF_EINVAL;
    }
    kprof_pmu_stop();
    for (unsigned index = 0; index < count; index++)
        if (!kprof_pmu_has_counter(index, events[index].selector))
            return KPROF_ENOTSUP;
    kprof_pmu_silence_all();
    KPROF_POKE(&pmu_events, events);
    KPROF_PUBLISH(&pmu_event_count, count);
    kprof_pmu_pause(count);
    for (unsigned index = 0; index < count; index++)
        kprof_pmu_arm(index, events[index].selector, kprof_random_period(events[index].period));
    kprof_pmu_resume(count);
    return 0;
}

void kprof_pmu_stop(void)
{
    unsigned count = KPROF_ACQUIRE(&pmu_event_count);

    for (unsigned index = 0; index < count; index++)
        kprof_pmu_disarm(index, pmu_events[index].selector);
}

/*
 * The counters stand still meanwhile, so the handler is in no sample. Events that came after the
 * overflow, as they do while the interrupt is masked, are billed too.
 */
KPROF_UNTRACED void kprof_pmu_interrupt(int usermode, uintfptr_t pc, uintfptr_t sp, uintfptr_t fp,
                                        uintfptr_t link, uintfptr_t stack_end)
{
    unsigned count = KPROF_ACQUIRE(&pmu_event_count);
    kprof_u32 beyond[KPROF_PMU_EVENTS_MAX], overflowed = 0;
    struct kprof_registers registers;
    struct kprof_tick tick;

    kprof_pmu_acknowledge();
    for (unsigned index = 0; index < count; index++)
        if (kprof_pmu_has_overflowed(index, pmu_events[index].selector, &beyond[index]))
            overflowed |= 1u << index;
    kprof_pmu_pause(count);
    kprof_describe_interrupted(&tick, &registers, usermode, pc, sp, fp, link, stack_end);
    for (unsigned index = 0; index < count; index++) {
        const struct kprof_pmu_event *event = &pmu_events[index];

        if (overflowed >> index & 1) {
            /* With its top bit set, the counter may just as well be short of its overflow. */
            kprof_sample_event(event->measure,
                               event->period + (beyond[index] >> 31 ? 0 : beyond[index]), &tick);
            kprof_pmu_arm(index, event->selector, kprof_random_period(event->period));
        }
    }
    kprof_pmu_resume(count);
}

#endif
