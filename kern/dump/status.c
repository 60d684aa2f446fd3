/* Table use and totals. They are counted on request, so that recording need not keep them. */
#include "../clock/cycles.h"
#include "../counts/counts.h"
#include "../events/events.h"
#include "../measures/measures.h"
#include "../modules/modules.h"
#include "dump.h"

#if KPROF_HAS_TALLY

KPROF_STATIC_ASSERT(counters_fit, KPROF_COUNTERS * sizeof(kprof_u64) <=
                                      sizeof((struct kprof_status *)0)->counters);

struct tally {
    struct kprof_status *status;
    kprof_size slots_used; /* a whole word: Clang would call memset to clear padding */
};

static void tally_entry(void *context, struct kprof_entry *entry, const struct kprof_live *live)
{
    struct tally *tally = context;
    struct kprof_status *status = tally->status;
    int outside = entry->image == KPROF_NO_IMAGE;

    if (live)
        tally->slots_used++;
    if (entry->record == KPROF_RECORD_ARCS)
        *(outside ? &status->counters[KPROF_CALLS_OUTSIDE] : &status->calls) += entry->count;
    else
        *(outside ? &status->counters[KPROF_TICKS_OUTSIDE] : &status->exact_ticks) += entry->count;
}

static kprof_u64 ticks_so_far(const struct kprof_status *status)
{
    kprof_u64 ticks = status->exact_ticks + status->coarse_ticks;

    for (unsigned counter = 0; counter < KPROF_TICKS_BAD_CPU; counter++)
        ticks += status->counters[counter];
    return ticks;
}

static void tally_cpu(struct kprof_arena *arena, unsigned cpu, struct kprof_status *status)
{
    struct tally tally = {status, 0};
    kprof_u64 before = ticks_so_far(status);

    kprof_samples_walk(arena, cpu, tally_entry, &tally);
    if (tally.slots_used > status->sample_slots_used)
        status->sample_slots_used = (kprof_u32)tally.slots_used;
    for (unsigned counter = 0; counter < KPROF_TICK_COUNTERS; counter++)
        status->counters[counter] += kprof_count_read(&kprof_cpu_at(arena, cpu)->counters[counter]);
    status->counters[KPROF_STACKS_DROPPED] +=
        kprof_count_read(&kprof_cpu_at(arena, cpu)->stacks_dropped);
    for (kprof_u32 bin = 0; bin < arena->images_used * arena->coarse_bins; bin++)
        status->coarse_ticks += kprof_count_read(kprof_coarse_bins(arena, cpu, 0) + bin);
    kprof_stacks_tally(arena, cpu, status);
    status->ticking_cpus += ticks_so_far(status) != before;
}

static inline void tally_arc_table(struct kprof_arena *arena, unsigned index,
                                   struct kprof_status *status)
{
    struct kprof_arc_table *table = kprof_arc_table_at(arena, index);
    struct tally tally = {status, 0};

    kprof_arcs_walk(arena, index, tally_entry, &tally);
    if (tally.slots_used > status->arc_slots_used)
        status->arc_slots_used = (kprof_u32)tally.slots_used;
    status->counters[KPROF_CALLS_DROPPED] += kprof_count_read(&table->dropped);
    status->counters[KPROF_CALLS_OUTSIDE] += kprof_count_read(&table->outside);
}

void kprof_tally(struct kprof_arena *arena, struct kprof_status *status)
{
    struct tally retired = {status, 0};

    kprof_zero(status, sizeof *status);
    *(KPROF_PEEK(&arena->frozen) ? &status->frozen_mode : &status->mode) = arena->mode;
    status->modes_run = arena->modes_run;
    status->sampling_starts = arena->sampling_starts;
    status->sampled_cycles = arena->sampled_cycles;
    status->counters[KPROF_CYCLES_WENT_BACK] = KPROF_PEEK(&arena->cycles_went_back);
    status->counters[KPROF_TRACE_PAUSES] = KPROF_PEEK(&arena->trace_pauses);
    status->counters[KPROF_IMAGES_REFUSED] = KPROF_PEEK(&arena->images_refused);
    status->rate_hz = KPROF_PEEK(&arena->rate_hz);
    status->cpus = arena->cpus.count;
    status->arc_tables = arena->arc_tables.count;
    status->sample_slots = arena->sample_slots;
    status->arc_slots = arena->arc_slots;
    status->cycles_hz = arena->cycles_hz;
    status->is_timed = arena->is_timed;
    if (KPROF_WITH_VALUES)
        status->counters[KPROF_VALUES_DROPPED] = kprof_count_read(&arena->values_dropped);
    kprof_trace_tally(arena, status);
    kprof_bills_tally(arena, status);
    for (unsigned cpu = 0; cpu < arena->cpus.count; cpu++)
        tally_cpu(arena, cpu, status);
    for (unsigned table = 0; KPROF_WITH_ARCS && table < arena->arc_tables.count; table++)
        tally_arc_table(arena, table, status);
    kprof_retired_walk(arena, tally_entry, &retired);
}

int kprof_read_status(struct kprof_status *status, int searches)
{
    int error = status ? kprof_lock() : KPROF_EINVAL;

    if (error)
        return error;
    kprof_duration_update(kprof_core.arena, 0);
    kprof_tally(kprof_core.arena, status);
    if (searches && !(status->mode & KPROF_TRACE))
        kprof_search_rings(kprof_core.arena, status);
    return kprof_unlock(0);
}

int kprof_get_status(struct kprof_status *status)
{
    return kprof_read_status(status, 1);
}

#endif
