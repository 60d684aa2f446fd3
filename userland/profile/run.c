#include "profile.h"

/* Two clocks may disagree by a twentieth before it is worth a word. */
#define RATE_TOLERANCE 20

/* Each start may cost each CPU a tick at both ends, and a jittered clock's count varies. */
static bool is_beyond_chance(uint64_t difference, uint64_t due, const struct sampling *sampling)
{
    uint64_t slack =
        due / RATE_TOLERANCE + 2 * (sampling->starts + 1) * (sampling->ticking_cpus + 1);

    return difference > slack && difference - slack > due / (difference - slack);
}

void judge_sampling(struct run *run, const struct sampling *sampling)
{
    uint64_t each, due;

    if (!sampling->cycles || !sampling->cycles_hz)
        return;
    run->nanoseconds = scale_count(sampling->cycles, NANOSECOND_HZ, sampling->cycles_hz);
    /* A CPU without a single tick may never have been started. */
    each = scale_count(sampling->cycles, sampling->rate_hz, sampling->cycles_hz);
    run->ticks_due = due =
        scale_count(each, sampling->ticking_cpus ? sampling->ticking_cpus : 1, 1);
    if (sampling->ticks < due && is_beyond_chance(due - sampling->ticks, due, sampling))
        run->ticks_short = due - sampling->ticks;
    if (sampling->rate_hz && sampling->ticks > due &&
        is_beyond_chance(sampling->ticks - due, due, sampling))
        run->ticks_over = sampling->ticks - due;
}

void run_add(struct run *sum, bool sum_has_ticks, const struct run *part, bool part_has_ticks)
{
    const uint32_t of_all = KPROF_RUN_KNOWN | KPROF_RUN_INDEPENDENT | KPROF_RUN_CPUS_APART;
    uint32_t common = !sum_has_ticks    ? part->flags
                      : !part_has_ticks ? sum->flags
                                        : sum->flags & part->flags;
    bool is_timed = (sum->nanoseconds || !sum_has_ticks) && (part->nanoseconds || !part_has_ticks);

    sum->flags = ((sum->flags | part->flags) & ~of_all) | (common & of_all);
    sum->nanoseconds = is_timed ? add_counts(sum->nanoseconds, part->nanoseconds) : 0;
    if (part->lap_ns && (!sum->lap_ns || part->lap_ns < sum->lap_ns))
        sum->lap_ns = part->lap_ns;
    sum->ticks_due = add_counts(sum->ticks_due, part->ticks_due);
    sum->ticks_short = add_counts(sum->ticks_short, part->ticks_short);
    sum->ticks_over = add_counts(sum->ticks_over, part->ticks_over);
    sum->returns = add_counts(sum->returns, part->returns);
    sum->unmatched_returns = add_counts(sum->unmatched_returns, part->unmatched_returns);
    sum->guessed_threads = add_counts(sum->guessed_threads, part->guessed_threads);
    sum->lost_packets = add_counts(sum->lost_packets, part->lost_packets);
    sum->undescribed = add_counts(sum->undescribed, part->undescribed);
    for (unsigned total = 0; total < KPROF_TOTALS; total++)
        sum->missed[total] = add_counts(sum->missed[total], part->missed[total]);
    sum->from_ms = sum->until_ms = 0;
}

char *explain_short_ticks(const struct run *run)
{
    return format_text(
        "of the %llu samples that were due (%llu%%) never came: the clock's ticks fall short of "
        "the time that profiling ran; it was masked or stopped, or rate_hz or cycles_hz is wrong",
        (unsigned long long)run->ticks_due,
        (unsigned long long)scale_count(run->ticks_short, 100,
                                        run->ticks_due ? run->ticks_due : UINT64_MAX));
}
