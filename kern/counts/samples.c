/* profclock: ticks by exact PC, and by coarse bin once that table is full. */
#include "../arena/images.h"
#include "../clock/cycles.h"
#include "counts.h"
#include "stacks.h"

#define SAMPLE_PROBES 32

KPROF_INLINE uintfptr_t sample_distance(const struct kprof_arena *arena, uintfptr_t pc)
{
    return (pc - (uintfptr_t)arena->sample_origin) & ~(uintfptr_t)(KPROF_SAMPLE_BYTES - 1);
}

KPROF_INLINE kprof_u32 sample_home(kprof_u32 key)
{
    kprof_u32 hash = key * KPROF_GOLDEN;

    return hash ^ hash >> 16;
}

/* Each step is one longer than the last, which visits every slot of a power-of-two table. */
KPROF_INLINE struct kprof_sample_slot *claim_sample_slot(struct kprof_arena *arena, unsigned cpu,
                                                         kprof_u32 key)
{
    struct kprof_sample_slot *slots = kprof_cpu_at(arena, cpu)->samples;
    kprof_u32 index = sample_home(key);

    for (unsigned step = 1; key != 0 && step <= SAMPLE_PROBES; index += step++) {
        struct kprof_sample_slot *slot = &slots[index & (arena->sample_slots - 1)];
        kprof_u32 found = KPROF_PEEK(&slot->key);

        if ((found == 0 && KPROF_SWAP_IF(&slot->key, &found, key)) || found == key)
            return slot;
    }
    return 0;
}

/* The slot of pc, if it is the first that a search would try. */
KPROF_INLINE struct kprof_sample_slot *slot_at_home(struct kprof_arena *arena, unsigned cpu,
                                                    uintfptr_t pc)
{
    uintfptr_t distance = sample_distance(arena, pc);
    kprof_u32 home = sample_home((kprof_u32)distance) & (arena->sample_slots - 1);
    struct kprof_sample_slot *slot = &kprof_cpu_at(arena, cpu)->samples[home];

    /* The comparison is as wide as an address, so a distant PC cannot pass for a near one. */
    return KPROF_LIKELY(KPROF_PEEK(&slot->key) == distance && distance != 0) ? slot : 0;
}

/* Where ticks at pc go. *slot is null unless they keep their exact PC. */
KPROF_INLINE struct kprof_count *find_ticks(struct kprof_arena *arena, unsigned cpu, uintfptr_t pc,
                                            struct kprof_sample_slot **slot)
{
    kprof_u32 offset;
    unsigned image = kprof_locate(arena, pc, &offset);

    *slot = 0;
    if (image == KPROF_NO_IMAGE)
        return &kprof_cpu_at(arena, cpu)->counters[KPROF_TICKS_OUTSIDE];
    *slot = claim_sample_slot(arena, cpu, (kprof_u32)sample_distance(arena, pc));
    return *slot ? &(*slot)->ticks : kprof_coarse_bin(arena, cpu, image, offset);
}

static KPROF_UNTRACED KPROF_NOINLINE void
count_away_from_home(struct kprof_arena *arena, unsigned cpu, uintfptr_t pc, kprof_u32 ticks)
{
    struct kprof_sample_slot *slot;

    kprof_count_add(find_ticks(arena, cpu, pc, &slot), ticks);
}

#if KPROF_WITH_TIMING
/*
 * Adds an interval's cycles to pc, less the hooks' mean overhead. An interval can be shorter than
 * that overhead. The shortfall, and any fraction of a cycle, stays in the slot as its *debt*, and
 * is taken from the next interval at that PC. So sums are unbiased, and counts only rise.
 */
KPROF_UNTRACED void kprof_count_cycles(struct kprof_arena *arena, unsigned cpu, uintfptr_t pc,
                                       kprof_u64 cycles, kprof_u32 overhead)
{
    struct kprof_sample_slot *slot = slot_at_home(arena, cpu, pc);
    struct kprof_count *count = slot ? &slot->ticks : find_ticks(arena, cpu, pc, &slot);
    kprof_u32 debt = slot ? KPROF_PEEK(&slot->debt) : KPROF_CYCLE_PARTS / 2;
    kprof_u32 paid = (debt + overhead) / KPROF_CYCLE_PARTS;

    if (paid > cycles)
        paid = (kprof_u32)cycles;
    debt += overhead - paid * KPROF_CYCLE_PARTS;
    if (slot && debt / KPROF_DEBT_IN_OVERHEADS <= overhead)
        KPROF_POKE(&slot->debt, debt);
    kprof_count_add_wide(count, cycles - paid);
}
#endif

KPROF_INLINE void count_kernel_ticks(struct kprof_arena *arena, unsigned cpu, uintfptr_t pc,
                                     kprof_u32 ticks)
{
    struct kprof_sample_slot *slot = KPROF_SMALL ? 0 : slot_at_home(arena, cpu, pc);

    if (KPROF_LIKELY(slot))
        kprof_count_add(&slot->ticks, ticks);
    else
        count_away_from_home(arena, cpu, pc, ticks);
}

KPROF_INLINE void count_ticks(struct kprof_arena *arena, unsigned cpu, unsigned state,
                              uintfptr_t pc, kprof_u32 ticks, kprof_u32 missed)
{
    struct kprof_count *counters;

    if (KPROF_UNLIKELY(cpu >= kprof_cpu_count(arena))) {
        cpu = 0;
        if (kprof_cpu_count(arena) > 1) {
            counters = kprof_cpu_at(arena, 0)->counters;
            kprof_count_add(&counters[KPROF_TICKS_BAD_CPU], ticks);
            if (missed)
                kprof_count_add_wide(&counters[KPROF_TICKS_BAD_CPU], missed);
            return;
        }
        if (KPROF_WITH_CPUS && KPROF_PEEK(&arena->cpu_flags))
            KPROF_POKE(&arena->cpu_flags, 0);
    }
    counters = kprof_cpu_at(arena, cpu)->counters;
    if (KPROF_UNLIKELY(missed))
        kprof_count_add_wide(&counters[KPROF_TICKS_MISSED], missed);
    if (KPROF_LIKELY(state == KPROF_IN_KERNEL))
        count_kernel_ticks(arena, cpu, pc, ticks);
    else
        kprof_count_add(&counters[state == KPROF_IN_USER ? KPROF_TICKS_USER : KPROF_TICKS_IDLE],
                        ticks);
}

KPROF_INLINE void show_tick_to_check(unsigned cpu, kprof_u32 ticks)
{
#if KPROF_WITH_CHECK
    if (cpu == KPROF_PEEK(&kprof_core.check_cpu))
        KPROF_ADD(&kprof_core.check_ticks, ticks);
#else
    (void)cpu;
    (void)ticks;
#endif
}

KPROF_UNTRACED void profclock(int cnt, int usermode, uintfptr_t pc)
{
    struct kprof_arena *arena = KPROF_ACQUIRE(&kprof_core.sampling);
    unsigned cpu;

    if (!arena || cnt <= 0)
        return;
    if (KPROF_UNLIKELY(kprof_cycles_need_watching()))
        kprof_port_cycles();
    cpu = kprof_running_cpu();
    show_tick_to_check(cpu, (kprof_u32)cnt);
    count_ticks(arena, cpu, usermode ? KPROF_IN_USER : KPROF_IN_KERNEL, pc, (kprof_u32)cnt, 0);
}

#if KPROF_WITH_CPUS || KPROF_HAS_PROCESSES || KPROF_WITH_CLOCK || KPROF_WITH_THREADS

KPROF_INLINE kprof_u32 ticks_of(const struct kprof_tick *tick)
{
    return tick->ticks ? tick->ticks : 1;
}

/* Missed periods count too: they passed in the kernel, on behalf of the same user PC. */
KPROF_INLINE void bill_process(const struct kprof_tick *tick, kprof_u32 ticks)
{
    uintfptr_t pc = tick->state == KPROF_IN_USER ? tick->pc : tick->user_pc;

    addupc_intr(tick->process, pc, ticks);
    if (tick->missed)
        addupc_intr(tick->process, pc, tick->missed);
}

/* A sample is counted once: with its stack, or else by its PC alone. */
KPROF_INLINE int count_with_stack(struct kprof_arena *arena, const struct kprof_tick *tick,
                                  kprof_u32 ticks)
{
    unsigned cpu = kprof_cpu_count(arena) > 1 ? tick->cpu : 0;

    if (!(KPROF_PEEK(&arena->mode) & KPROF_STACKS) || !tick->registers ||
        cpu >= kprof_cpu_count(arena) ||
        (tick->state == KPROF_IN_USER && !kprof_sees_user(tick->process)))
        return 0;
#if KPROF_SMALL_STACKS
    struct kprof_interrupted from;

    from.tick = tick;
    from.return_bits = 0;
    from.cpu = cpu;
    from.thread = tick->thread;
    if (tick->state != KPROF_IN_KERNEL || !kprof_count_small_stack(arena, &from, ticks))
        return 0;
#else
    if (!kprof_count_stack(arena, cpu, tick, ticks)) {
        kprof_count_add_wide(&kprof_cpu_at(arena, cpu)->stacks_dropped, ticks);
        return 0;
    }
#endif
    if (tick->missed)
        kprof_count_add_wide(&kprof_cpu_at(arena, cpu)->counters[KPROF_TICKS_MISSED], tick->missed);
    return 1;
}

static KPROF_UNTRACED KPROF_NOINLINE void count_without_stack(const struct kprof_tick *tick,
                                                              struct kprof_arena *arena)
{
    kprof_u32 left = ticks_of(tick), missed = tick->missed;

    for (kprof_u32 step; left; left -= step, missed = 0) {
        step = left < KPROF_COUNT_STEP_MAX ? left : KPROF_COUNT_STEP_MAX;
        count_ticks(arena, tick->cpu, tick->state, tick->pc, step, missed);
        if (tick->thread)
            kprof_count_thread(arena, tick->thread, step);
    }
}

static KPROF_UNTRACED KPROF_NOINLINE void take_any_sample(const struct kprof_tick *tick,
                                                          struct kprof_arena *arena)
{
    if (KPROF_WITH_PROFIL && tick->process && kprof_process_is_profiled(tick->process))
        bill_process(tick, ticks_of(tick));
    if (!arena)
        return;
    if (kprof_cycles_need_watching())
        kprof_port_cycles();
    if (!KPROF_WITH_STACKS || !count_with_stack(arena, tick, ticks_of(tick)))
        count_without_stack(tick, arena);
}

static KPROF_UNTRACED KPROF_NOINLINE void count_thread_and_tick(const struct kprof_tick *tick,
                                                                struct kprof_arena *arena)
{
    count_ticks(arena, tick->cpu, tick->state, tick->pc, 1, 0);
    kprof_count_thread(arena, tick->thread, 1);
}

KPROF_UNTRACED void kprof_sample(const struct kprof_tick *tick)
{
    struct kprof_arena *arena = KPROF_ACQUIRE(&kprof_core.sampling);

    show_tick_to_check(tick->cpu, ticks_of(tick) + tick->missed);
    if (KPROF_UNLIKELY(!arena || tick->ticks > 1 || tick->missed ||
                       KPROF_PEEK(&kprof_core.samples_do_more) ||
                       (tick->process && kprof_process_is_profiled(tick->process))))
        take_any_sample(tick, arena);
    else if (KPROF_WITH_THREADS && tick->thread)
        count_thread_and_tick(tick, arena);
    else
        count_ticks(arena, tick->cpu, tick->state, tick->pc, 1, 0);
}

#endif

#if KPROF_HAS_PLAIN_HANDLERS && KPROF_WITH_THREADS
static KPROF_UNTRACED KPROF_NOINLINE void count_by_address(struct kprof_arena *arena,
                                                           const struct kprof_interrupted *from)
{
    count_ticks(arena, from->cpu, KPROF_IN_KERNEL, from->frame[KPROF_STACKED_PC], 1, 0);
    if (from->thread)
        kprof_count_thread(arena, from->thread, 1);
}

/* kprof_sample would do, but this takes much less stack. */
KPROF_UNTRACED __attribute__((__used__)) void
kprof_sample_frame(const uintfptr_t *frame, uintfptr_t return_bits, uintfptr_t fp)
{
    struct kprof_arena *arena = KPROF_ACQUIRE(&kprof_core.sampling);
    struct kprof_interrupted from;

    if (!arena)
        return;
    from.frame = frame;
    from.return_bits = return_bits;
    from.fp = fp;
    if (kprof_cycles_need_watching())
        kprof_port_cycles();
    from.cpu = kprof_running_cpu();
    from.thread = kprof_running_thread();
    show_tick_to_check(from.cpu, 1);
    if (kprof_cpu_count(arena) == 1)
        from.cpu = 0;
#if KPROF_SMALL_STACKS
    if (KPROF_PEEK(&arena->mode) & KPROF_STACKS && from.cpu < kprof_cpu_count(arena)) {
        from.stack_end = kprof_core.stack_end ? kprof_core.stack_end((uintfptr_t)from.frame) : 0;
        if (kprof_count_small_stack(arena, &from, 1))
            return;
    }
#endif
    count_by_address(arena, &from);
}
#elif KPROF_HAS_PLAIN_HANDLERS
KPROF_UNTRACED __attribute__((__used__)) void
kprof_sample_frame(const uintfptr_t *frame, KPROF_UNUSED uintfptr_t return_bits,
                   KPROF_UNUSED uintfptr_t fp)
{
    profclock(1, 0, frame[KPROF_STACKED_PC]);
}
#endif

#if KPROF_WITH_STACKS
KPROF_UNTRACED void kprof_sample_stack(int usermode, uintfptr_t pc, uintfptr_t sp, uintfptr_t fp,
                                       uintfptr_t link, uintfptr_t stack_end)
{
    struct kprof_registers registers;
    struct kprof_tick tick;

    if (!KPROF_ACQUIRE(&kprof_core.sampling))
        return;
    kprof_describe_interrupted(&tick, &registers, usermode, pc, sp, fp, link, stack_end);
    kprof_sample(&tick);
}
#endif

void kprof_samples_walk(struct kprof_arena *arena, unsigned cpu, kprof_visit_fn *visit,
                        void *context)
{
    struct kprof_sample_slot *slots = kprof_cpu_at(arena, cpu)->samples;
    struct kprof_entry entry;
    struct kprof_live live;

    entry.site_offset = entry.site_image = entry.origin = 0;
    entry.record = KPROF_RECORD_SAMPLES;
    entry.cpu = (kprof_u16)cpu;
    for (kprof_u32 index = 0; index < arena->sample_slots; index++) {
        kprof_u32 key = KPROF_PEEK(&slots[index].key);

        if (key == 0)
            continue;
        live.count = &slots[index].ticks;
        live.pc = live.site = kprof_address_of(arena, key);
        entry.image = (kprof_u16)kprof_locate(arena, live.pc, &entry.offset);
        entry.count = kprof_count_read(live.count);
        visit(context, &entry, &live);
    }
}

void kprof_samples_reset(struct kprof_arena *arena, int free_slots)
{
    for (unsigned cpu = 0; cpu < kprof_cpu_count(arena); cpu++) {
        struct kprof_cpu *tables = kprof_cpu_at(arena, cpu);
        struct kprof_count *bins = kprof_coarse_bins(arena, cpu, 0);

        for (unsigned counter = 0; counter < KPROF_TICK_COUNTERS; counter++)
            kprof_count_take(&tables->counters[counter]);
        kprof_count_take(&tables->stacks_dropped);
        for (kprof_u32 bin = 0; bin < kprof_image_count(arena) * arena->coarse_bins; bin++)
            kprof_count_take(&bins[bin]);
        for (kprof_u32 index = 0; index < arena->sample_slots; index++) {
            kprof_count_take(&tables->samples[index].ticks);
#if KPROF_WITH_TIMING
            KPROF_POKE(&tables->samples[index].debt, 0);
#endif
            if (free_slots)
                KPROF_POKE(&tables->samples[index].key, 0);
        }
    }
}
