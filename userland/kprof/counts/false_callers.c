#include "false_callers.h"

#include "../cpu/cpu.h"

/* With -finstrument-functions, an arc's callee is this far into its function. */
#define INSTRUMENTED_OFFSET 3

enum doubt {
    DOUBT_UNASKED,
    DOUBT_NONE,
    DOUBT_IF_OUTERMOST, /* further in, it may be the PC that a trap interrupted */
    DOUBT_ALWAYS
};

static struct program *open_programs(const struct profile *profile, struct elf_image *const *elves)
{
    struct program *programs = allocate(profile->images.count, sizeof *programs);

    for (size_t image = 0; image < profile->images.count; image++) {
        programs[image].elf = elves[image];
        if (elves[image])
            elf_load_symbols(elves[image], cpu_type_of(&elves[image]->target)->symbol_mode_bits);
    }
    return programs;
}

static void close_programs(const struct profile *profile, struct program *programs)
{
    for (size_t image = 0; image < profile->images.count; image++)
        program_free(&programs[image]);
    free(programs);
}

/* Other profilers round an arc's site. Its callee shows whether it is ours, and so exact. */
static bool is_exact(struct program *program, const struct arc *arc)
{
    return program->elf && (begins_function(program->elf, arc->callee - INSTRUMENTED_OFFSET) ||
                            (may_follow_call(program->elf, arc->callee + 1) &&
                             surely_follows_call(program, arc->callee + 1)));
}

/* In a gmon.out, a marker's own address stands as a site. */
static bool is_marker(const struct elf_image *elf, uint64_t site)
{
    return begins_function(elf, site & ~(uint64_t)cpu_type_of(&elf->target)->symbol_mode_bits);
}

static enum verdict judge_arc(struct program *programs, const struct arc *arc)
{
    struct program *program = &programs[arc->site_image];
    const struct elf_image *elf = program->elf;

    if (!elf || (!begins_function(elf, arc->site + 1) &&
                 (may_follow_call(elf, arc->site + 1) || is_marker(elf, arc->site) ||
                  !is_exact(&programs[arc->image], arc))))
        return VERDICT_CALL;
    return judge_return(program, arc->site + 1,
                        arc->image == arc->site_image ? elf_symbol_at(elf, arc->callee) : NULL,
                        false);
}

/* A trap that comes before x86's ret, which is one byte, bills a function's last byte too. */
static bool is_lone_return(struct program *program, uint64_t address)
{
    const struct symbol *function = elf_symbol_at(program->elf, address);
    const struct instruction *instruction =
        function ? instruction_at(listing_of(program, function), address) : NULL;

    return instruction && instruction->effect.role == ROLE_RETURN;
}

/* Without arcs, only a site at a function's very end stands out. */
static bool is_false_site(struct program *program, const struct map *sites,
                          const struct sample *sample)
{
    uint32_t is_false = map_get(sites, sample->address, sample->image);

    if (is_false != MAP_ABSENT)
        return is_false;
    return program->elf && begins_function(program->elf, sample->address + 1) &&
           judge_return(program, sample->address + 1, NULL, false) == VERDICT_NO_CALL &&
           !is_lone_return(program, sample->address);
}

/* Timing bills the time before a function's entry to its call site. */
static void disown_time(struct profile *profile, struct program *programs, const struct map *sites)
{
    EACH (sample, profile->samples) {
        if (sample->measure == TIME_MEASURE && !sample->frame && !sample->coarse_bytes &&
            is_false_site(&programs[sample->image], sites, sample)) {
            PUSH(profile->counters, (struct counter){(uint16_t)sample->cpu, sample->slice,
                                                     KPROF_TICKS_MISSED, sample->amount});
            sample->amount = 0;
        }
    }
}

static char *describe_doubt(const struct program *programs, const struct arc *arc)
{
    const struct elf_image *elf = programs[arc->site_image].elf;
    const struct symbol *caller = elf_symbol_at(elf, arc->site);
    const struct symbol *callee = elf_symbol_at(programs[arc->image].elf, arc->callee);

    if (!caller || !callee)
        return NULL;
    return format_text("%s may not be the caller of %s: that returns to the start of the next "
                       "function, %s, as a new thread's first function can.",
                       caller->name, callee->name, elf_symbol_at(elf, arc->site + 1)->name);
}

char *disown_false_calls(struct profile *profile, struct elf_image *const *elves)
{
    struct program *programs = open_programs(profile, elves);
    bool is_timed = !time_measure(profile)->is_sampled;
    struct map sites = {0}; /* whether all of a site's calls are false */
    char *note = NULL;

    EACH (arc, profile->arcs) {
        bool is_seen = profile->run.flags & KPROF_RUN_EMULATED; /* and not a return address */
        enum verdict verdict =
            arc->origin == KPROF_FROM_SITE && !is_seen ? judge_arc(programs, arc) : VERDICT_CALL;

        if (is_timed && arc->origin == KPROF_FROM_SITE)
            *map_at(&sites, arc->site, arc->site_image) &= verdict == VERDICT_NO_CALL;
        if (verdict == VERDICT_UNSURE && !note)
            note = describe_doubt(programs, arc);
        if (verdict == VERDICT_NO_CALL)
            *arc = (struct arc){arc->cpu, KPROF_FROM_UNKNOWN, .image = arc->image,
                                .callee = arc->callee, .calls = arc->calls};
    }
    if (is_timed)
        disown_time(profile, programs, &sites);
    map_free(&sites);
    close_programs(profile, programs);
    return note;
}

struct frame_judge frame_judge_open(const struct profile *profile, struct elf_image *const *elves)
{
    return (struct frame_judge){profile, open_programs(profile, elves),
                                .doubts = allocate(profile->frames.count, 1)};
}

void frame_judge_close(struct frame_judge *judge)
{
    close_programs(judge->profile, judge->programs);
    free(judge->doubts);
    map_free(&judge->verdicts);
}

bool is_false_frame(struct frame_judge *judge, const struct frame *frame,
                    const struct frame *callee, bool is_outermost)
{
    uint32_t index = (uint32_t)(frame - judge->profile->frames.items), *verdict;
    struct program *program = frame->image == NO_IMAGE ? NULL : &judge->programs[frame->image];
    uint8_t *doubt = &judge->doubts[index];
    const struct symbol *symbol;

    if (!program || !program->elf)
        return false;
    if (*doubt == DOUBT_UNASKED)
        *doubt =
            begins_function(program->elf, frame->address + 1) ? DOUBT_ALWAYS : DOUBT_IF_OUTERMOST;
    if (*doubt == DOUBT_IF_OUTERMOST && is_outermost &&
        judge_return(program, frame->address + 1, NULL, true) == VERDICT_CALL)
        *doubt = DOUBT_NONE;
    if (*doubt != DOUBT_ALWAYS)
        return *doubt == DOUBT_IF_OUTERMOST && is_outermost;
    symbol = callee->image == frame->image ? elf_symbol_at(program->elf, callee->address) : NULL;
    verdict = map_at(&judge->verdicts, (uintptr_t)symbol, index);
    if (*verdict == MAP_ABSENT)
        *verdict = judge_return(program, frame->address + 1, symbol, true);
    return *verdict == VERDICT_NO_CALL;
}
