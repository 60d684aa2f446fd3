/* The notes at the top of every report: what was lost, and why a profile is empty or suspect. */
#include <inttypes.h>
#include <string.h>

#include "../trace/account.h"
#include "analyse.h"

/* The amounts of one measure that each kind of trouble touches. */
struct census {
    const struct weights *weights;
    uint32_t measure;
    uint64_t coarse, outside, stacked, cut_at_once, merged, unstacked;
};

static void count_stack(const struct profile *profile, const struct sample *sample,
                        struct census *census)
{
    unsigned returns = 0;

    census->stacked += sample->amount;
    for (uint32_t number = sample->frame; number; number = frame_at(profile, number)->parent) {
        const struct frame *frame = frame_at(profile, number);

        returns += (frame->kind & ~(uint32_t)KPROF_FRAME_USER) == KPROF_FRAME_RETURN;
        if (frame->kind == KPROF_FRAME_CUT && frame->address <= KPROF_CUT_BAD_RETURN &&
            returns <= 1)
            census->cut_at_once += sample->amount;
    }
    census->merged += sample->process == OTHER_PROCESSES ? sample->amount : 0;
}

static struct census take_census(const struct profile *profile, const struct weights *weights)
{
    struct census census = {weights,
                            .measure = (uint32_t)(weights->measure - profile->measures.items)};

    if (census.measure == TIME_MEASURE)
        census.outside = profile_counter(profile, ALL_CPUS, KPROF_TICKS_OUTSIDE);
    EACH (sample, profile->samples) {
        if (sample->measure != census.measure)
            continue;
        if (weights->measure->is_billed && is_at_origin(profile, sample))
            continue;
        if (sample->frame)
            count_stack(profile, sample, &census);
        else
            census.unstacked += sample->amount;
        census.coarse += sample->coarse_bytes && !sample->is_bin ? sample->amount : 0;
        if (sample_counter(profile, sample) == KPROF_TICKS_OUTSIDE &&
            !(sample->frame && frame_at(profile, sample->frame)->kind == KPROF_FRAME_MARKER))
            census.outside += sample->amount;
    }
    return census;
}

/* Adds "BEFORE12 samples AFTER", in the measure's own unit, unless there are none. */
static void note_amount(struct analysis *analysis, const struct census *census, const char *before,
                        uint64_t amount, const char *after)
{
    char *text = describe_amount(census->weights->measure, amount);

    if (amount)
        NOTE(analysis, "%s%s %s", before, text, after);
    free(text);
}

static void note_loss(struct analysis *analysis, uint64_t count, const char *explanation)
{
    if (count && explanation)
        NOTE(analysis, "Lost: %" PRIu64 " %s.", count, explanation);
}

static void note_damage(struct analysis *analysis)
{
    char *amount = describe_damage(&analysis->profile->damage);

    if (analysis->profile->damage.inputs)
        NOTE(analysis, "Incomplete: the input was damaged (%s), so any figure may be too low.",
             amount);
    else if (analysis->is_damaged)
        NOTE(analysis, "Incomplete: the trace is damaged, so any figure may be too low.");
    free(amount);
}

/* kgmon has the same explanations for sampled time. They begin "samples". */
static void note_unplaced(struct analysis *analysis, const struct census *census)
{
    const struct measure *measure = census->weights->measure;
    bool is_time = census->measure == TIME_MEASURE;
    uint64_t missed =
        is_time ? profile_counter(analysis->profile, ALL_CPUS, KPROF_TICKS_MISSED) : 0;
    uint64_t bad_cpu =
        is_time ? profile_counter(analysis->profile, ALL_CPUS, KPROF_TICKS_BAD_CPU) : 0;

    if (is_time && measure->is_sampled) {
        note_loss(analysis, census->coarse, coarse_explanation);
        note_loss(analysis, census->outside, loss_explanation(KPROF_TICKS_OUTSIDE));
        note_loss(analysis, missed, loss_explanation(KPROF_TICKS_MISSED));
        note_loss(analysis, bad_cpu, loss_explanation(KPROF_TICKS_BAD_CPU));
        return;
    }
    note_amount(analysis, census, "Lost: ", census->coarse,
                "have no function: a table was full; raise sample_slots or retired_slots.");
    note_amount(analysis, census, "Lost: ", census->outside,
                analysis->has_unannounced_handler
                    ? "were spent just before a handler, or outside the text range."
                    : "were spent outside the text range; check text_start and text_end.");
    note_amount(analysis, census, "Lost: ", missed, "could not be billed to any function.");
    note_amount(analysis, census, "Lost: ", bad_cpu,
                "were spent on an unknown CPU; raise cpus in the configuration.");
}

static void note_counters(struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    uint64_t unknown = 0;

    for (enum kprof_counter id = KPROF_TICKS_BAD_CPU + 1; id < KPROF_BILLS_UNPLACED; id++)
        note_loss(analysis, profile_counter(profile, ALL_CPUS, id), loss_explanation(id));
    EACH (counter, profile->counters)
        unknown += counter->id >= KPROF_COUNTERS ? counter->value : 0;
    note_loss(analysis, unknown, loss_explanation(KPROF_COUNTERS));
}

static void note_stacks(struct analysis *analysis, const struct census *census)
{
    char *merged = describe_amount(census->weights->measure, census->merged);

    note_flaws(analysis, census->weights);
    if (census->merged)
        NOTE(analysis, "Lost: %s %s.", merged, merged_explanation);
    free(merged);
    if (census->stacked && !census->weights->measure->is_billed)
        note_amount(analysis, census, "", census->unstacked,
                    "have an address but no stack, so they are in no caller's total.");
}

/* A trace has no counter for them. */
static void note_calls_outside(struct analysis *analysis)
{
    EACH (function, analysis->functions)
        if (function->realm == REALM_MARKER && strcmp(function->name, "[outside]") == 0)
            note_loss(analysis, function->calls + function->recursive_calls,
                      loss_explanation(KPROF_CALLS_OUTSIDE));
}

static void note_images(struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    bool *is_used = allocate(profile->images.count, sizeof *is_used);

    EACH (function, analysis->functions)
        if (function->image != NO_IMAGE)
            is_used[function->image] = true;
    for (size_t index = 0; index < profile->images.count; index++) {
        const struct elf_image *elf = analysis->elves[index];

        if (is_used[index] && elf && !elf->has_symbol_table && elf->debug_problem)
            elf_note(elf, NOTE_NO_DEBUG_FILE, format_text("%s", elf->debug_problem));
        for (int kind = 0; is_used[index] && elf && kind < DEBUG_NOTES; kind++)
            if (elf->lazy->notes[kind])
                NOTE(analysis, "%s", elf->lazy->notes[kind]);
        if (is_used[index] && !elf)
            NOTE(analysis,
                 "No ELF file for %s, so it shows addresses; name the file, or its folder with "
                 "--search.",
                 profile->images.items[index].name);
        else if (is_used[index] && !elf->has_symbol_table)
            NOTE(analysis, "%s is stripped, so it shows addresses; use the file from before strip.",
                 elf->path);
    }
    free(is_used);
}

static void explain_emptiness(struct analysis *analysis, const struct census *census)
{
    const struct profile *profile = analysis->profile;
    uint64_t total = census->weights->unfiltered;
    bool has_calls = profile->arcs.count || profile_counter(profile, ALL_CPUS, KPROF_CALLS_OUTSIDE);
    bool is_time = is_cpu_time(census->weights->measure) && census->weights->measure->is_sampled;

    /* The damage is the likelier cause. */
    if (profile->damage.inputs)
        return;
    if (!total && !has_calls && profile->gcdas.count)
        NOTE(analysis, "There is only coverage; get it with `kprof export --format gcda`.");
    else if (!total && !profile->blocks.count)
        explain_no_samples(analysis, has_calls);
    else if (total && is_time && profile->run.flags & KPROF_STACKS && !census->weights->has_stacks)
        NOTE(analysis, "Stacks were on, but no sample has one; see that the timer's handler calls "
                       "kprof_sample_stack, not profclock.");
    else if (total && !has_calls && !census->weights->has_stacks)
        NOTE(analysis,
             "There is no call graph: for one, compile with -pg and start with KPROF_ARCS, "
             "or record stacks with KPROF_STACKS or `kgmon -b -g`.");
    else if (total && is_time && profile->run.flags & KPROF_ARCS && !has_calls)
        CAVEAT(analysis,
               "Calls were on, but none was counted; only code built with -pg counts them.");
    if (total && census->weights->measure->sample_hz == 0)
        NOTE(analysis,
             "The sampling rate is 0, so seconds are unknown; set rate_hz in kprof_config.");
    if (census->outside > total / 2)
        NOTE(analysis, "Most samples lie outside the text range: text_start and text_end must span "
                       "all code; check the linker's symbols.");
    if (census->stacked < SAMPLES_FOR_A_VERDICT)
        return;
    if (flawed_amount(census->weights, FLAW_NO_FRAME_POINTER) > census->stacked / 2)
        NOTE(analysis, "Most stacks end at once: there are no frame pointers; compile with "
                       "-fno-omit-frame-pointer.");
    else if (census->cut_at_once > census->stacked / 2 &&
             !(analysis->elves[KERNEL_IMAGE] && analysis->elves[KERNEL_IMAGE]->has_symbol_table))
        NOTE(analysis, "Most stacks end at once, as they do with no frame pointers; with the "
                       "kernel's symbols, kprof can tell the cause.");
}

static void explain_timing(struct analysis *analysis, const struct census *census)
{
    uint64_t total = census->weights->unfiltered;
    uint64_t overwritten = profile_counter(analysis->profile, ALL_CPUS, KPROF_EVENTS_OVERWRITTEN);

    if (overwritten && is_from_trace(census->weights->measure))
        NOTE(analysis, "The flight recorder overwrote the %" PRIu64 " events before these.",
             overwritten);
    if (!total && census->weights->measure->source == MEASURE_BLOCKED)
        NOTE(analysis, "No thread was switched out during the trace.");
    else if (!total)
        NOTE(analysis, "No time was recorded: no function with entry and exit hooks ran since the "
                       "last reset.");
    else if (!amount_per_second(census->weights->measure))
        NOTE(analysis, "The cycle rate is 0, so times are in cycles and seconds are unknown; set "
                       "cycles_hz in kprof_config.");
    if (census->outside > total / 2 && !analysis->has_unannounced_handler)
        NOTE(analysis, "Most time lies outside the text range: text_start and text_end must span "
                       "all code; check the linker's symbols.");
}

static void explain_measure(struct analysis *analysis, const struct census *census)
{
    const struct measure *measure = census->weights->measure;

    if (measure->source == MEASURE_DECLARED) {
        if (!has_amounts(analysis->profile, census->measure) && !analysis->profile->damage.inputs)
            NOTE(analysis, "Nothing was billed to %s.", measure->name);
    } else if (!measure->is_sampled ||
               (!census->weights->unfiltered &&
                (analysis->profile->mode | analysis->profile->run.flags) & KPROF_TRACE)) {
        explain_timing(analysis, census);
    } else {
        explain_emptiness(analysis, census);
    }
}

static void explain_filter(struct analysis *analysis)
{
    const struct weights *shown = analysis->shown;
    char *whole = describe_amount(shown->measure, shown->unfiltered);

    NOTE(analysis, "The filter kept %" PRIu64 " of %s; shares are of what it kept.", shown->total,
         whole);
    if (shown->unfiltered && !shown->has_stacks)
        NOTE(analysis, "There are no stacks, so the filter saw each function without its callers.");
    if (!is_from_trace(shown->measure) && analysis->edges.count && analysis->profile->arcs.count)
        NOTE(analysis, "Calls are counted without stacks, so those that are shown include calls "
                       "in stacks that the filter left out.");
    free(whole);
}

void diagnose(struct analysis *analysis)
{
    note_damage(analysis);
    describe_stream(analysis);
    EACH (remark, analysis->profile->remarks)
        NOTE(analysis, "%s", *remark);
    note_missing_trap_calls(analysis);
    EACH (weights, analysis->weights) {
        struct census census = take_census(analysis->profile, weights);

        note_unplaced(analysis, &census);
        if (weights == analysis->shown)
            note_counters(analysis);
        note_stacks(analysis, &census);
        note_shared_bins(analysis, weights);
        if (weights == analysis->shown)
            explain_measure(analysis, &census);
        if (weights->measure->is_billed)
            describe_billing(analysis, weights);
        else if (weights->measure->is_sampled)
            suspect_masking(analysis, weights);
        if (weights == analysis->shown)
            doubt_clocks(analysis);
    }
    if (analysis->profile->run.flags & KPROF_RUN_EMULATED &&
        analysis->shown->measure->source == MEASURE_DECLARED)
        describe_emulation(analysis);
    note_shared_addresses(analysis);
    note_images(analysis);
    if (is_from_trace(analysis->shown->measure))
        note_calls_outside(analysis);
    if (analysis->account)
        note_repairs(analysis);
    if (is_filtered(analysis))
        explain_filter(analysis);
}
