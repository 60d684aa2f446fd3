/* The notes at the top of every report: what was lost, and why a profile is empty or suspect. */
#include <inttypes.h>
#include <string.h>

#include "../cpu/cpu.h"
#include "../cpu/disassemble.h"
#include "../model/resolver.h"
#include "../trace/account.h"

#define NOTE(analysis, ...) PUSH((analysis)->notes, format_text(__VA_ARGS__))
#define SAMPLES_FOR_A_VERDICT 20
#define NARROW_BIN_BYTES 16 /* functions are often aligned to this, so such bins mislead little */

struct census {
    uint64_t coarse, outside, stacked, cut, cut_at_once, merged, unstacked;
};

static void count_stack(const struct profile *profile, const struct sample *sample,
                        struct census *census)
{
    unsigned returns = 0;

    census->stacked += sample->ticks;
    for (uint32_t number = sample->frame; number; number = frame_at(profile, number)->parent) {
        const struct frame *frame = frame_at(profile, number);

        returns += (frame->kind & ~(uint32_t)KPROF_FRAME_USER) == KPROF_FRAME_RETURN;
        if (frame->kind == KPROF_FRAME_CUT) {
            census->cut += sample->ticks;
            census->cut_at_once += returns <= 1 ? sample->ticks : 0;
        }
    }
    census->merged += sample->process == OTHER_PROCESSES ? sample->ticks : 0;
}

static struct census take_census(const struct profile *profile)
{
    struct census census = {.outside = profile_counter(profile, ALL_CPUS, KPROF_TICKS_OUTSIDE)};

    EACH (sample, profile->samples) {
        if (sample->frame)
            count_stack(profile, sample, &census);
        else
            census.unstacked += sample->ticks;
        census.coarse += sample->coarse_bytes && !sample->is_bin ? sample->ticks : 0;
        census.outside +=
            sample_counter(profile, sample) == KPROF_TICKS_OUTSIDE ? sample->ticks : 0;
    }
    return census;
}

/* The explanations of lost ticks begin "samples", which a timed profile has none of. */
static void note_loss(struct analysis *analysis, uint64_t count, enum kprof_counter id,
                      const char *explanation)
{
    static const char *const lost_time[KPROF_COUNTERS + 1] = {
        [KPROF_TICKS_OUTSIDE] = "were spent outside the text range; check text_start and text_end",
        [KPROF_TICKS_MISSED] = "could not be billed to any function",
        [KPROF_TICKS_BAD_CPU] = "were spent on an unknown CPU; raise cpus in the configuration",
        [KPROF_COUNTERS] =
            "have no function: a table was full; raise sample_slots or retired_slots"};

    if (count && analysis->profile->is_timed && lost_time[id])
        NOTE(analysis, "Lost: %" PRIu64 " %s %s.", count, tick_unit(analysis->profile),
             lost_time[id]);
    else if (count && explanation)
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

static void note_losses(struct analysis *analysis, const struct census *census)
{
    const struct profile *profile = analysis->profile;
    uint64_t unknown = 0;

    note_loss(analysis, census->coarse, KPROF_COUNTERS, coarse_explanation);
    for (enum kprof_counter id = 0; id < KPROF_COUNTERS; id++) {
        uint64_t count =
            id == KPROF_TICKS_OUTSIDE ? census->outside : profile_counter(profile, ALL_CPUS, id);

        note_loss(analysis, count, id, loss_explanation(id));
    }
    EACH (counter, profile->counters)
        unknown += counter->id >= KPROF_COUNTERS ? counter->value : 0;
    if (unknown)
        NOTE(analysis, "Lost: %" PRIu64 " %s.", unknown, loss_explanation(KPROF_COUNTERS));
    if (census->cut)
        NOTE(analysis,
             "Lost: %" PRIu64
             " stacks are cut short, under [cut]: too deep, or a frame pointer was bad."
             "%s",
             census->cut,
             census->cut > census->stacked / 4
                 ? " Zero it in entry stubs, or put them between markers."
                 : "");
    if (census->merged)
        NOTE(analysis,
             "Lost: %" PRIu64
             " samples are under [other]: the process table was full; raise process_slots.",
             census->merged);
    if (census->stacked && census->unstacked)
        NOTE(analysis,
             "%" PRIu64 " kernel samples have no stack, so they are in no caller's total.",
             census->unstacked);
}

static void note_shared_bins(struct analysis *analysis)
{
    uint64_t shared = 0;

    EACH (bin, analysis->profile->samples) {
        const struct elf_image *elf = bin->image == NO_IMAGE ? NULL : analysis->elves[bin->image];

        if (elf && bin->is_bin && bin->coarse_bytes > NARROW_BIN_BYTES &&
            elf_symbol_at(elf, bin->address) !=
                elf_symbol_at(elf, bin->address + bin->coarse_bytes - 1))
            shared += bin->ticks;
    }
    if (shared)
        NOTE(analysis,
             "%" PRIu64 " samples are in bins that hold several functions, and are shared by size;"
             " the error bounds leave that out.",
             shared);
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
    bool has_calls = profile->arcs.count || profile_counter(profile, ALL_CPUS, KPROF_CALLS_OUTSIDE);

    /* The damage is the likelier cause. */
    if (profile->damage.inputs)
        return;
    if (!analysis->ticks && !has_calls && profile->gcdas.count)
        NOTE(analysis, "There is only coverage; get it with `kprof export --format gcda`.");
    else if (!analysis->ticks && !has_calls && !profile->mode && !profile->blocks.count)
        NOTE(analysis, "The profile is empty: profiling was never started, or was reset; run "
                       "`kgmon -b` or call kprof_start first.");
    else if (!analysis->ticks && !profile->blocks.count)
        NOTE(analysis, "There are no samples: the profiling clock never ticked; call profclock "
                       "from a timer, or profile for longer.");
    else if (analysis->ticks && !has_calls && !analysis->has_stacks)
        NOTE(analysis,
             "There is no call graph: for one, compile with -pg and start with KPROF_ARCS, "
             "or record stacks with KPROF_STACKS or `kgmon -b -g`.");
    if (analysis->ticks && profile->rate_hz == 0)
        NOTE(analysis,
             "The sampling rate is 0, so seconds are unknown; set rate_hz in kprof_config.");
    if (census->outside > analysis->ticks / 2)
        NOTE(analysis, "Most samples lie outside the text range: text_start and text_end must span "
                       "all code; check the linker's symbols.");
    if (census->stacked >= SAMPLES_FOR_A_VERDICT && census->cut_at_once > census->stacked / 2)
        NOTE(analysis, "Most stacks end at once: there are no frame pointers; compile with "
                       "-fno-omit-frame-pointer.");
}

static void explain_timing(struct analysis *analysis, const struct census *census)
{
    uint64_t overwritten = profile_counter(analysis->profile, ALL_CPUS, KPROF_EVENTS_OVERWRITTEN);

    if (overwritten && analysis->account)
        NOTE(analysis, "The flight recorder overwrote the %" PRIu64 " events before these.",
             overwritten);
    if (!analysis->ticks)
        NOTE(analysis, "No time was recorded: no function with entry and exit hooks ran since the "
                       "last reset.");
    else if (analysis->profile->rate_hz == 0)
        NOTE(analysis, "The cycle rate is 0, so times are in cycles and seconds are unknown; set "
                       "cycles_hz in kprof_config.");
    if (census->outside > analysis->ticks / 2)
        NOTE(analysis, "Most time lies outside the text range: text_start and text_end must span "
                       "all code; check the linker's symbols.");
}

/* An interrupt may wait a few instructions more, but one that follows a halt is merely idle. */
static uint64_t ticks_after_unmasking(const struct analysis *analysis,
                                      const struct function *function)
{
    const struct cpu_type *cpu = cpu_type_of(&analysis->elves[function->image]->target);
    instruction_list code =
        disassemble(analysis->elves[function->image], function->address, function->bytes);
    uint64_t ticks = 0;

    for (size_t index = 0; index + 1 < code.count; index++) {
        const struct instruction *next = &code.items[index + 1];
        const struct instruction *last =
            &code.items[index + 3 < code.count ? index + 3 : code.count - 1];

        if (!is_one_of(&code.items[index], cpu->unmasks) || is_one_of(next, cpu->halts))
            continue;
        EACH (sample, analysis->profile->samples)
            if (sample->image == function->image && sample->address + 1 >= next->address &&
                sample->address <= last->address &&
                sample_counter(analysis->profile, sample) == KPROF_COUNTERS)
                ticks += sample->ticks;
    }
    instructions_free(&code);
    return ticks;
}

static void suspect_masking(struct analysis *analysis)
{
    uint64_t kernel = 0, suspect = 0;

    EACH (function, analysis->functions)
        kernel += function->realm == REALM_KERNEL ? function->self : 0;
    EACH (function, analysis->functions)
        if (function->realm == REALM_KERNEL && function->self > kernel / 20 && function->bytes &&
            analysis->elves[function->image])
            suspect += ticks_after_unmasking(analysis, function);
    if (kernel >= SAMPLES_FOR_A_VERDICT && suspect > kernel / 3)
        NOTE(analysis,
             "%.0f%% of kernel samples come just after interrupts are re-enabled, and stand for "
             "the masked code "
             "before them; sample from an NMI, or mask in software.",
             100.0 * (double)suspect / (double)kernel);
}

void diagnose(struct analysis *analysis)
{
    struct census census = take_census(analysis->profile);

    note_damage(analysis);
    note_losses(analysis, &census);
    note_shared_bins(analysis);
    if (analysis->profile->is_timed ||
        (!analysis->ticks && analysis->profile->mode & KPROF_TRACE)) {
        explain_timing(analysis, &census);
    } else {
        explain_emptiness(analysis, &census);
        suspect_masking(analysis);
    }
    note_images(analysis);
    if (analysis->account)
        note_repairs(analysis);
}
