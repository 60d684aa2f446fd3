/* The RUN record. */
#include "dump.h"

void read_run(struct dump_reader *reader, struct fields *fields)
{
    take_number(fields);
    while (has_more(fields)) {
        uint64_t id = take_number(fields), value = take_number(fields);

        if (!fields->bad && id < KPROF_RUN_ITEMS)
            reader->run_items[id] = value;
    }
    /* A stream may end before it has described all that it names. */
    reader->has_gap |= (reader->run_items[KPROF_RUN_FLAGS] & KPROF_RUN_STREAMED) != 0;
}

static void add_ticks(struct sampling *sampling, bool *has_ticked, uint32_t cpu, uint64_t ticks)
{
    sampling->ticks = add_counts(sampling->ticks, ticks);
    if (ticks && has_ticked && cpu != KPROF_ANY_CPU && !has_ticked[cpu]) {
        has_ticked[cpu] = true;
        sampling->ticking_cpus++;
    }
}

static void count_ticks(const struct profile *profile, struct sampling *sampling)
{
    bool *has_ticked = allocate(profile->cpus, sizeof *has_ticked);

    EACH (sample, profile->samples)
        if (sample->measure == TIME_MEASURE)
            add_ticks(sampling, has_ticked, sample->cpu, sample->amount);
    EACH (counter, profile->counters)
        if (counter->id <= KPROF_TICKS_BAD_CPU)
            add_ticks(sampling, counter->id == KPROF_TICKS_BAD_CPU ? NULL : has_ticked,
                      counter->cpu, counter->value);
    free(has_ticked);
}

void finish_run(struct dump_reader *reader, bool is_whole)
{
    struct profile *profile = reader->profile;
    const uint64_t *items = reader->run_items;
    struct sampling sampling = {.cycles = items[KPROF_RUN_CYCLES],
                                .cycles_hz = items[KPROF_RUN_CYCLES_HZ],
                                .starts = (uint32_t)items[KPROF_RUN_STARTS]};
    uint64_t cycles_hz = sampling.cycles_hz ? sampling.cycles_hz : reader->recording.cycle_hz;
    struct run *run = &profile->run;

    /* A merged dump has been judged already, and one that lost records is short for that reason. */
    if (is_whole && !items[KPROF_RUN_TICKS_DUE] && time_measure(profile)->is_sampled) {
        sampling.rate_hz = time_measure(profile)->sample_hz;
        count_ticks(profile, &sampling);
    }
    judge_sampling(run, &sampling);
    run->ticks_due = add_counts(run->ticks_due, items[KPROF_RUN_TICKS_DUE]);
    run->ticks_short = add_counts(run->ticks_short, items[KPROF_RUN_TICKS_SHORT]);
    run->ticks_over = add_counts(run->ticks_over, items[KPROF_RUN_TICKS_OVER]);
    run->returns = items[KPROF_RUN_RETURNS];
    run->unmatched_returns = items[KPROF_RUN_UNMATCHED_RETURNS];
    run->guessed_threads = items[KPROF_RUN_GUESSED_THREADS];
    run->lost_packets = items[KPROF_RUN_LOST_PACKETS];
    for (unsigned total = 0; total < KPROF_TOTALS; total++)
        run->missed[total] = items[KPROF_RUN_MISSED + total];
    run->undescribed = items[KPROF_RUN_UNDESCRIBED];
    run->from_ms = items[KPROF_RUN_FROM_MS];
    run->until_ms = items[KPROF_RUN_UNTIL_MS];
    run->flags = (uint32_t)items[KPROF_RUN_FLAGS];
    if (items[KPROF_RUN_CYCLES_MAX] && cycles_hz)
        run->lap_ns =
            scale_count(add_counts(items[KPROF_RUN_CYCLES_MAX], 1), NANOSECOND_HZ, cycles_hz);
    if (run->flags & KPROF_RUN_FROZEN)
        profile->mode = 0;
}
