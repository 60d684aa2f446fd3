/*
 * Widens a counter that wraps to 64 bits, by counting its wraps, or *laps*. The *phase* is the top
 * 8 bits of its value, and a phase below the last one means a new lap. So a read must come at least
 * every 127/128 of a lap.
 */
#include "cycles.h"
#include "../../include/kprof/clock.h"

#if KPROF_HAS_COUNTER

#define PHASES 256u

__attribute__((__used__)) struct kprof_cycle_source kprof_cycle_source;

/* Enough of the value for its phase. A shift of 64 bits by a variable could call libgcc. */
KPROF_INLINE kprof_u32 top_word(kprof_u64 value)
{
    kprof_u64 max = kprof_cycle_source.max;

    return (kprof_u32)(max >> 48 ? value >> 32 : max >> 32 ? value >> 16 : value);
}

KPROF_INLINE void prepare_glances(KPROF_UNUSED struct kprof_cycle_source *source)
{
#if KPROF_HAS_EVENTS
    source->glance = source->read;
    if (source->max == 0xffffffffu) {
        source->flip = source->counts_down ? ~0u : 0;
        source->lap_mask = ~0u;
    } else if (source->is_narrow || source->counts_down) {
        source->glance = kprof_port_cycles;
    }
#endif
}

void kprof_cycles_init(struct kprof_arena *arena, const struct kprof_config *config)
{
    struct kprof_cycle_source *source = &kprof_cycle_source;

    arena->cycles_hz = config->cycles_hz;
    kprof_zero(source, sizeof *source);
    if (!config->read_cycles)
        return;
    arena->cycles_max = config->cycles_max;
    source->read = config->read_cycles;
    source->is_declared = config->cycles_max != 0;
    source->max = source->is_declared ? config->cycles_max : 0xffffffffu;
    source->counts_down = config->cycles_count_down != 0;
    source->is_narrow = source->max + 1 != 0;
    while (top_word(source->max) >> source->phase_shift >= PHASES)
        source->phase_shift++;
    prepare_glances(source);
}

KPROF_INLINE kprof_u64 rising_value(void)
{
    kprof_u64 value;

    KPROF_ARCH_BEFORE_COUNTER();
    value = kprof_cycle_source.read();
    KPROF_ARCH_AFTER_COUNTER();
    return kprof_cycle_source.counts_down ? kprof_cycle_source.max - value : value;
}

static KPROF_UNTRACED KPROF_NOINLINE kprof_u64 widened_value(struct kprof_cycle_source *source)
{
    kprof_u64 position, value;
    kprof_u32 last, phase;

    /* A thread that was preempted in between may have missed whole laps. */
    do {
        position = kprof_count_read(&source->position);
        value = rising_value();
    } while (position != kprof_count_read(&source->position));

    if (value > source->max) {
        KPROF_POKE(&source->is_narrow, source->is_declared);
#if KPROF_HAS_EVENTS
        if (!source->is_declared)
            KPROF_POKE(&source->lap_mask, 0);
#endif
        return value;
    }
    last = (kprof_u32)position % PHASES;
    phase = top_word(value) >> source->phase_shift;
    /* Without cycles_max, only a long way back is a lap. Anything else is reported as it is. */
    if (phase != last && (phase > last || source->is_declared || last - phase >= PHASES / 2)) {
        kprof_count_raise(&source->position, position, (phase - last) % PHASES);
        position += (phase - last) % PHASES;
    }
    return position / PHASES * (source->max + 1) + value;
}

KPROF_UNTRACED kprof_u64 kprof_port_cycles(void)
{
    return kprof_cycles_need_watching() ? widened_value(&kprof_cycle_source) : rising_value();
}

KPROF_UNTRACED kprof_u64 kprof_read_cycles(void)
{
    return KPROF_ACQUIRE(&kprof_core.arena) ? kprof_cycles() : 0;
}

#endif
