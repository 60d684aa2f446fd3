/* Turns every amount of a profile, with or without a call stack, into a stack of functions. */
#include <inttypes.h>

#include "../base/progress.h"
#include "../input/bins.h"
#include "callers.h"
#include "counts.h"

/* A gmon.out bin with more code than this is no evidence for any one of its functions. */
#define BIN_BYTES_MAX 4096

/* Ends the stack whose steps were added last. */
static void end_stack(struct analysis *analysis, struct weights *weights, struct stack stack)
{
    unsigned matches = 0;

    stack.depth = (uint32_t)analysis->steps.count - stack.first;
    for (uint32_t step = 0; is_filtered(analysis) && step < stack.depth; step++)
        matches |= analysis->functions.items[stack_step(analysis, &stack, step)->function].matches;
    weights->unfiltered = add_counts(weights->unfiltered, stack.amount);
    if (filter_keeps(&analysis->options.filter, matches)) {
        weights->total = add_counts(weights->total, stack.amount);
        add_bills(&weights->bills, stack.bills);
        PUSH(weights->stacks, stack);
    } else {
        PUSH(weights->left_out, stack);
    }
}

static void add_steps(struct resolver *resolver, uint32_t image, uint64_t address)
{
    unsigned count;
    uint32_t first = resolve_locations(resolver, image, address, &count);

    for (unsigned level = 0; level < count; level++)
        PUSH(resolver->analysis->steps, first + level);
}

static void add_marker_step(struct resolver *resolver, const char *name)
{
    uint32_t location = resolve_marker_location(resolver, name);

    PUSH(resolver->analysis->steps, location);
}

static bool is_in_one_function(const struct elf_image *elf, const struct sample *bin)
{
    const struct symbol *symbol = elf_symbol_at(elf, bin->address);

    return symbol && symbol == elf_symbol_at(elf, bin->address + bin->coarse_bytes - 1);
}

/* A part of a bin that one function holds, and how many of its bytes are code. */
struct bin_part {
    uint64_t address, bytes;
};

/* Like gprof, shares a bin among the functions that it overlaps; but only their code counts. */
static void add_bin(struct analysis *analysis, struct weights *weights, const struct sample *bin,
                    struct stack stack)
{
    const struct elf_image *elf = analysis->elves[bin->image];
    bool is_shared = elf && !is_in_one_function(elf, bin);
    VECTOR(struct bin_part) parts = {0};
    const struct symbol *last = NULL;
    uint64_t bytes = 0, done = 0, billed = 0;

    for (uint64_t at = bin->address; is_shared && at - bin->address < bin->coarse_bytes; at++) {
        if (!holds_code(elf, at))
            continue;
        if (!parts.count || elf_symbol_at(elf, at) != last)
            PUSH(parts, (struct bin_part){at, 0});
        last = elf_symbol_at(elf, at);
        parts.items[parts.count - 1].bytes++;
        bytes++;
    }
    if (!bytes)
        PUSH(parts, (struct bin_part){bin->address, bytes = 1});
    EACH (part, parts) {
        done += part->bytes;
        stack.amount =
            (uint64_t)(((unsigned __int128)bin->amount * done + bytes / 2) / bytes) - billed;
        billed += stack.amount;
        if (stack.amount == 0)
            continue;
        stack.first = (uint32_t)analysis->steps.count;
        add_steps(analysis->resolver, bin->image, part->address);
        end_stack(analysis, weights, stack);
    }
    free(parts.items);
}

/* Thread 0 stands for those that found no slot. */
static struct task thread_task(const struct process *thread)
{
    if (thread->name[0])
        return (struct task){format_text("%s", thread->name),
                             format_text("%s %" PRIu64, thread->name, thread->id), false, true};
    return (struct task){NULL,
                         thread->id ? format_text("[thread %" PRIu64 "]", thread->id)
                                    : format_text(OTHER_THREADS),
                         false, true};
}

/* A process's task has its index. That of the processes without a slot comes after them. */
static void add_tasks(struct analysis *analysis)
{
    EACH (process, analysis->profile->processes) {
        const char *name = process->name[0] ? process->name : "[unnamed]";

        if (process->flags & KPROF_PROCESS_IS_THREAD)
            PUSH(analysis->tasks, thread_task(process));
        else
            PUSH(analysis->tasks,
                 (struct task){format_text("%s", name),
                               format_text("%s %" PRIu64, name, process->id), true, false});
    }
    PUSH(analysis->tasks,
         (struct task){format_text("[other]"), format_text("[other]"), false, false});
}

/* Samples without a stack are counted for each thread, apart from their addresses. */
static void add_thread_totals(const struct profile *profile, struct weights *time)
{
    uint64_t named = 0;

    EACH (process, profile->processes) {
        named = add_counts(named, process->unstacked);
        if (process->unstacked)
            PUSH(time->by_task,
                 (struct stack){.task = (uint32_t)(process - profile->processes.items),
                                .amount = process->unstacked});
    }
    if (!named)
        return;
    EACH (stack, time->stacks) {
        if (stack->task != NO_TASK) {
            named = add_counts(named, stack->amount);
            PUSH(time->by_task, *stack);
        }
    }
    if (named < time->total)
        PUSH(time->by_task, (struct stack){.task = NO_TASK, .amount = time->total - named});
}

static void add_sample(struct analysis *analysis, struct weights *weights,
                       struct caller_finder *finder, const struct sample *sample)
{
    const struct profile *profile = analysis->profile;
    struct stack stack = {.cpu = sample->cpu,
                          .task = NO_TASK,
                          .amount = sample->amount,
                          .bills = sample->bills,
                          .first = (uint32_t)analysis->steps.count,
                          .origin = (uint32_t)(sample - profile->samples.items)};
    struct key_label key = {0};

    if (weights->measure->key[0])
        key = label_key(&analysis->resolver->keys, analysis, sample);
    stack.key = key.text;
    if (sample->frame) {
        weights->has_stacks |= !weights->measure->is_billed || !is_at_origin(profile, sample);
        if (sample->process != NO_PROCESS)
            stack.task = sample->process == OTHER_PROCESSES ? (uint32_t)profile->processes.count
                                                            : sample->process;
        stack.thread = sample->thread;
        add_callers(finder, weights, sample);
    } else if (sample->is_bin && (sample->coarse_bytes <= BIN_BYTES_MAX ||
                                  is_in_one_function(analysis->elves[sample->image], sample))) {
        add_bin(analysis, weights, sample, stack);
        return;
    } else if (sample->coarse_bytes) {
        add_marker_step(analysis->resolver, "[coarse]");
    } else {
        add_steps(analysis->resolver, sample->image, sample->address);
    }
    if (analysis->options.key_steps && key.marker)
        add_marker_step(analysis->resolver, key.marker);
    end_stack(analysis, weights, stack);
}

static void add_counters(struct analysis *analysis, struct weights *time)
{
    static const char *const markers[] = {
        [KPROF_TICKS_USER] = "user",
        [KPROF_TICKS_IDLE] = "[idle]",
        [KPROF_TICKS_OUTSIDE] = "[outside]",
        [KPROF_TICKS_MISSED] = "[missed]",
        [KPROF_TICKS_BAD_CPU] = "[unknown CPU]",
    };
    const struct profile *profile = analysis->profile;

    for (size_t index = 0; index < profile->counters.count; index++) {
        const struct counter *counter = &profile->counters.items[index];
        struct stack stack = {.cpu = counter->cpu,
                              .task = NO_TASK,
                              .amount = counter->value,
                              .first = (uint32_t)analysis->steps.count,
                              .origin = (uint32_t)(profile->samples.count + index)};

        if (counter->id <= KPROF_TICKS_BAD_CPU && counter->value) {
            add_marker_step(analysis->resolver, markers[counter->id]);
            end_stack(analysis, time, stack);
        }
    }
}

void build_stacks(struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    struct weights *by_measure[MEASURES_MAX] = {0};
    struct caller_finder finder = caller_finder_open(analysis);

    add_tasks(analysis);
    EACH (weights, analysis->weights)
        by_measure[weights->measure - profile->measures.items] = weights;
    EACH (sample, profile->samples) {
        progress("naming samples", (size_t)(sample - profile->samples.items),
                 profile->samples.count);
        if (!is_empty(sample) && by_measure[sample->measure])
            add_sample(analysis, by_measure[sample->measure], &finder, sample);
    }
    caller_finder_close(&finder);
    if (by_measure[TIME_MEASURE])
        add_counters(analysis, by_measure[TIME_MEASURE]);
    if (by_measure[TIME_MEASURE] && !is_filtered(analysis))
        add_thread_totals(profile, by_measure[TIME_MEASURE]);
}
