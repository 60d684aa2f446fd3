/*
 * High-resolution timing, as BSD's: each hook bills the time since that CPU's last one to the code
 * that led up to it. An entry bills the caller, an exit the function itself, and a trap what it
 * interrupted. A thread that is switched out passes no hook, so it is billed nothing.
 */
#include "../counts/counts.h"
#include "events.h"
#include "timing_hook.h"

#if KPROF_WITH_TIMING

struct interval {
    struct kprof_timeline *timeline;
    kprof_u64 cycles;
    kprof_u32 end;
    int is_known; /* not the first on this CPU since the start */
};

/*
 * A timeline's *stamp* is the time at which its present interval began. This moves it to `to`,
 * unless another hook has moved it since it was `from`. Only the low half is swapped atomically.
 * The high half is stored afterwards, and `stamp_check` tells a reader whether the halves belong
 * together.
 */
KPROF_INLINE int move_stamp(struct kprof_timeline *timeline, kprof_u32 from, kprof_u64 to)
{
    if (!KPROF_SWAP_IF(&timeline->stamp, &from, (kprof_u32)to))
        return 0;
    KPROF_POKE(&timeline->stamp_high, (kprof_u32)(to >> 32));
    KPROF_POKE(&timeline->stamp_check, (kprof_u32)(to >> 32) ^ (kprof_u32)to);
    return 1;
}

/*
 * Ends this CPU's interval now, and measures it. It tries again if an interrupt or a switch has
 * billed part of the interval meanwhile. Returns 0 if the CPU has no timeline.
 */
KPROF_INLINE int end_interval(struct kprof_arena *arena, struct interval *interval)
{
    struct kprof_timeline *timeline;
    kprof_u32 start, high, check, is_timing;
    kprof_u64 now;

    do {
        timeline = kprof_this_timeline(arena);
        if (!timeline)
            return 0;
        is_timing = KPROF_ACQUIRE(&timeline->is_timing);
        start = KPROF_ACQUIRE(&timeline->stamp);
        high = KPROF_PEEK(&timeline->stamp_high);
        check = KPROF_PEEK(&timeline->stamp_check);
        now = kprof_glance();
    } while (timeline != kprof_this_timeline(arena) || !move_stamp(timeline, start, now));

    interval->timeline = timeline;
    interval->end = (kprof_u32)now;
    /*
     * If the check fails, the hook that moved the stamp was interrupted before it stored the high
     * half. Assume that this was under 2^32 cycles ago, and subtract only the low halves.
     */
    interval->cycles = (high ^ start) == check ? now - ((kprof_u64)high << 32 | start)
                                               : (kprof_u32)(interval->end - start);
    interval->is_known = is_timing && !(interval->cycles >> 63);
    if (!is_timing)
        KPROF_PUBLISH(&timeline->is_timing, 1);
    else if (KPROF_UNLIKELY(!interval->is_known))
        KPROF_ADD(&arena->cycles_went_back, 1);
    return 1;
}

/*
 * Moves the stamp past the hook's table work, whose cost varies, so that no interval includes it.
 * The rest of a hook's cost is fixed, and can be calibrated.
 */
KPROF_INLINE void begin_interval(const struct interval *last)
{
    move_stamp(last->timeline, last->end, kprof_glance());
}

/*
 * Reports an interval to the calibration. The loop then waits a varying time, so that the trials do
 * not stay in step with the ticks of a coarse counter.
 */
static KPROF_UNTRACED KPROF_NOINLINE void note_for_calibration(uintfptr_t site, uintfptr_t pc,
                                                               const struct interval *interval)
{
    if (pc - KPROF_PEEK(&kprof_events.probe_place) < KPROF_PROBE_BYTES)
        KPROF_POKE(&kprof_events.probed[site == 0], (kprof_u32)interval->cycles);
    for (kprof_u32 bits = interval->end * KPROF_GOLDEN >> 20; bits; bits &= bits - 1)
        __asm__ volatile("");
}

static KPROF_UNTRACED KPROF_NOINLINE void bill_call(uintfptr_t site, uintfptr_t pc,
                                                    enum kprof_hook_kind kind,
                                                    const struct interval *interval)
{
    unsigned mode = KPROF_ACQUIRE(&kprof_events.mode);

    if (mode & KPROF_CALIBRATING) {
        note_for_calibration(site, pc, interval);
    } else if (mode & KPROF_TIMING) {
        if (interval->is_known)
            kprof_count_cycles(kprof_core.arena, interval->timeline->cpu, (site ? site : pc) - 1,
                               interval->cycles,
                               KPROF_PEEK(&kprof_events.overheads[kind][site == 0]));
        if (site && mode & KPROF_ARCS)
            kprof_count_call(site, pc);
    }
}

KPROF_UNTRACED void kprof_time_call(uintfptr_t site, uintfptr_t pc, enum kprof_hook_kind kind)
{
    struct interval interval;

    if (end_interval(kprof_core.arena, &interval)) {
        bill_call(site, pc, kind, &interval);
        begin_interval(&interval);
    }
}

#if KPROF_TIMES_IN_ASM
KPROF_UNTRACED __attribute__((__used__)) void kprof_timing_miss(uintfptr_t site, uintfptr_t pc,
                                                                const struct kprof_ended *ended)
{
    struct interval interval;

    interval.timeline = kprof_timeline_below(ended->table);
    interval.cycles = (kprof_u32)ended->cycles;
    interval.end = (kprof_u32)ended->time;
    interval.is_known = interval.cycles <= interval.end;
    if (!interval.is_known)
        KPROF_ADD(&kprof_core.arena->cycles_went_back, 1);
    bill_call(site, pc, KPROF_HOOK_ASM, &interval);
}
#endif

KPROF_INLINE void bill_until_now(struct kprof_arena *arena, int usermode, uintfptr_t pc,
                                 const struct interval *interval)
{
    kprof_u32 overhead = KPROF_PEEK(&kprof_events.overheads[KPROF_HOOK_PORT][1]);

    if (!usermode)
        kprof_count_cycles(arena, interval->timeline->cpu, pc, interval->cycles, overhead);
    else if (interval->cycles > overhead / KPROF_CYCLE_PARTS)
        kprof_count_add_wide(
            &kprof_cpu_at(arena, interval->timeline->cpu)->counters[KPROF_TICKS_USER],
            interval->cycles - overhead / KPROF_CYCLE_PARTS);
}

KPROF_UNTRACED void kprof_time_until_now(int usermode, uintfptr_t pc)
{
    struct kprof_arena *arena = kprof_core.arena;
    struct interval interval;
    unsigned mode;

    if (!end_interval(arena, &interval) || !interval.is_known)
        return;
    mode = KPROF_ACQUIRE(&kprof_events.mode);
    if (mode & KPROF_CALIBRATING)
        note_for_calibration(0, pc, &interval);
    else if (mode & KPROF_TIMING)
        bill_until_now(arena, usermode, pc, &interval);
    begin_interval(&interval);
}

#endif
