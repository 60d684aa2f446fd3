/* Turns every tick of a profile, with or without a stack, into a trace. */
#include "../base/progress.h"
#include "../cpu/cpu.h"
#include "../model/resolver.h"

/* A gmon.out bin wider than this is no evidence for any one function. */
#define BIN_BYTES_MAX 4096

static struct trace begin_trace(const struct analysis *analysis, uint32_t cpu, uint64_t ticks)
{
    return (struct trace){.cpu = cpu,
                          .process = NO_PROCESS,
                          .ticks = ticks,
                          .first = (uint32_t)analysis->steps.count};
}

static void end_trace(struct analysis *analysis, struct trace trace)
{
    trace.depth = (uint32_t)analysis->steps.count - trace.first;
    analysis->ticks = add_counts(analysis->ticks, trace.ticks);
    PUSH(analysis->traces, trace);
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

static void add_marker_trace(struct resolver *resolver, uint32_t cpu, const char *name,
                             uint64_t ticks)
{
    struct trace trace = begin_trace(resolver->analysis, cpu, ticks);

    add_marker_step(resolver, name);
    end_trace(resolver->analysis, trace);
}

static void add_flat_trace(struct resolver *resolver, const struct sample *sample, uint64_t address,
                           uint64_t ticks)
{
    struct trace trace = begin_trace(resolver->analysis, sample->cpu, ticks);

    if (ticks == 0)
        return;
    add_steps(resolver, sample->image, address);
    end_trace(resolver->analysis, trace);
}

/* Like gprof, shares a bin among the functions that it overlaps. */
static void add_bin(struct resolver *resolver, const struct sample *bin)
{
    const struct elf_image *elf = resolver->analysis->elves[bin->image];
    uint64_t billed = 0;

    for (uint64_t done = 0; done < bin->coarse_bytes;) {
        uint64_t address = bin->address + done, so_far;
        const struct symbol *symbol = elf_symbol_at(elf, address);

        do
            done++;
        while (done < bin->coarse_bytes && elf_symbol_at(elf, bin->address + done) == symbol);
        so_far = (uint64_t)(((unsigned __int128)bin->ticks * done + bin->coarse_bytes / 2) /
                            bin->coarse_bytes);
        add_flat_trace(resolver, bin, address, so_far - billed);
        billed = so_far;
    }
}

static bool is_hint(const struct frame *frame)
{
    return (frame->kind & ~(uint32_t)KPROF_FRAME_USER) - KPROF_FRAME_HINT < KPROF_FRAME_HINTS;
}

/* Adds the steps of a frame, after those of all that lie outside it. */
static void add_stack(struct resolver *resolver, const struct frame *frame)
{
    const struct analysis *analysis = resolver->analysis;
    const struct profile *profile = analysis->profile;
    const struct cpu_type *cpu = cpu_type_of(&profile->target);
    struct hinted_pc at = {.profile = profile, .elves = analysis->elves, .pc = frame};
    const struct frame *chosen[KPROF_FRAME_HINTS];
    uint32_t parent = frame->parent;
    uint32_t kind = frame->kind & ~(uint32_t)KPROF_FRAME_USER;

    for (; parent && is_hint(frame_at(profile, parent)); parent = frame_at(profile, parent)->parent)
        at.hints[frame_at(profile, parent)->kind % KPROF_FRAME_HINTS] = frame_at(profile, parent);
    if (parent)
        add_stack(resolver, frame_at(profile, parent));
    if (kind == KPROF_FRAME_CUT) {
        add_marker_step(resolver, "[cut]");
        return;
    }
    if (cpu->choose_hints && (kind == KPROF_FRAME_PC || kind == KPROF_FRAME_IDLE_PC))
        for (unsigned count = cpu->choose_hints(&at, chosen); count--;)
            add_steps(resolver, chosen[count]->image, chosen[count]->address);
    add_steps(resolver, frame->image, frame->address);
}

static void add_sample(struct resolver *resolver, const struct sample *sample)
{
    struct analysis *analysis = resolver->analysis;
    struct trace trace = begin_trace(analysis, sample->cpu, sample->ticks);

    if (sample->frame) {
        analysis->has_stacks = true;
        trace.process = sample->process;
        trace.thread = sample->thread;
        add_stack(resolver, frame_at(analysis->profile, sample->frame));
        end_trace(analysis, trace);
    } else if (sample->is_bin && sample->coarse_bytes <= BIN_BYTES_MAX) {
        add_bin(resolver, sample);
    } else if (sample->coarse_bytes) {
        add_marker_trace(resolver, sample->cpu, "[coarse]", sample->ticks);
    } else {
        add_flat_trace(resolver, sample, sample->address, sample->ticks);
    }
}

void build_traces(struct resolver *resolver)
{
    static const char *const markers[] = {
        [KPROF_TICKS_USER] = "user",
        [KPROF_TICKS_IDLE] = "[idle]",
        [KPROF_TICKS_OUTSIDE] = "[outside]",
        [KPROF_TICKS_MISSED] = "[missed]",
        [KPROF_TICKS_BAD_CPU] = "[unknown CPU]",
    };
    const struct profile *profile = resolver->analysis->profile;

    EACH (sample, profile->samples) {
        progress("naming samples", (size_t)(sample - profile->samples.items),
                 profile->samples.count);
        if (sample->ticks)
            add_sample(resolver, sample);
    }
    EACH (counter, profile->counters)
        if (counter->id <= KPROF_TICKS_BAD_CPU && counter->value)
            add_marker_trace(resolver, counter->cpu, markers[counter->id], counter->value);
}
