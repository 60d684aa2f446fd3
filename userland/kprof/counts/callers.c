#include "callers.h"

#include "../cpu/cpu.h"
#include "../stacks/hints.h"
#include "../stacks/routes.h"
#include "../stacks/table_place.h"
#include "counts.h"

/* Goes from a stack's innermost frame outwards, so the steps come in reverse. */
struct climb {
    struct caller_finder *finder;
    const struct profile *profile;
    struct weights *weights;
    uint64_t amount;
    bool has_mark[MARKS];

    const struct frame *callee;  /* the last that was added; null after a marker */
    enum chain chain;            /* whether frame pointers lead on from it */
    const struct frame *spoiler; /* null, or a function within that put junk in their register */
    bool is_complete;            /* if nothing follows, nothing is missing */
    bool is_at_root;             /* what follows is left from before it began */
    bool began_thread;           /* its return address is one that no call left */
};

struct caller_finder caller_finder_open(struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    struct caller_finder finder = {analysis, frame_judge_open(profile, analysis->elves),
                                   .books = allocate(profile->images.count, sizeof *finder.books)};

    for (size_t image = 0; image < profile->images.count; image++)
        finder.books[image] = rulebook_open(&finder.judge.programs[image]);
    return finder;
}

void caller_finder_close(struct caller_finder *finder)
{
    for (size_t image = 0; image < finder->judge.profile->images.count; image++)
        rulebook_close(&finder->books[image]);
    free(finder->books);
    frame_judge_close(&finder->judge);
    map_free(&finder->flaw_places);
}

static uint32_t kind_of(const struct frame *frame)
{
    return frame ? frame->kind & ~(uint32_t)KPROF_FRAME_USER : KPROF_FRAME_NONE;
}

static const struct frame *outer_of(const struct climb *climb, const struct frame *frame)
{
    return frame->parent ? frame_at(climb->profile, frame->parent) : NULL;
}

/* Whether it is a frame of the same stack as `inner`, and in the same mode. */
static bool continues(const struct frame *outer, const struct frame *inner)
{
    return outer && outer->kind != KPROF_FRAME_CUT &&
           !((outer->kind ^ inner->kind) & KPROF_FRAME_USER);
}

static void add_place(struct climb *climb, uint32_t image, uint64_t address)
{
    struct resolver *resolver = climb->finder->analysis->resolver;
    unsigned count;
    uint32_t first = resolve_locations(resolver, image, address, &count);

    while (count--)
        PUSH(resolver->analysis->steps, first + count);
}

static void add_mark(struct climb *climb, const char *name)
{
    uint32_t location = resolve_marker_location(climb->finder->analysis->resolver, name);

    PUSH(climb->finder->analysis->steps, location);
    climb->callee = NULL;
}

static void add_flaw(struct climb *climb, enum mark mark, enum flaw_kind kind)
{
    struct analysis *analysis = climb->finder->analysis;
    const struct frame *callee = climb->callee;
    uint32_t function =
        callee ? resolve_function(analysis->resolver, callee->image, callee->address) : NO_FUNCTION;
    uint32_t *place = map_at(&climb->finder->flaw_places,
                             (uint64_t)(climb->weights - analysis->weights.items) << 32 | function,
                             kind * MARKS + mark);

    if (*place == MAP_ABSENT) {
        *place = (uint32_t)climb->weights->flaws.count;
        PUSH(climb->weights->flaws, (struct flaw){mark, kind, function, 0});
    }
    if (!climb->has_mark[mark])
        climb->weights->flaws.items[*place].amount =
            add_counts(climb->weights->flaws.items[*place].amount, climb->amount);
    climb->has_mark[mark] = true;
    add_mark(climb, mark == MARK_CUT ? "[cut]" : "[gap]");
}

/* Null if the callee's code is unknown. */
static const struct symbol *callee_symbol(const struct climb *climb, struct rulebook **book)
{
    *book = climb->callee ? book_of(climb->finder->books, climb->callee) : NULL;
    return *book ? elf_symbol_at((*book)->program->elf, climb->callee->address) : NULL;
}

static bool is_between_markers(const struct climb *climb)
{
    const struct frame *callee = climb->callee;
    const uint64_t *markers = callee && callee->image == KERNEL_IMAGE
                                  ? climb->profile->images.items[KERNEL_IMAGE].markers
                                  : NULL;

    for (int id = KPROF_MARKER_BTRAP; markers && id < KPROF_MARKER_EINTR; id++)
        if (markers[id] && callee->address >= markers[id] &&
            callee->address < markers[KPROF_MARKER_EINTR])
            return true;
    return false;
}

static bool is_in_stub(const struct climb *climb)
{
    struct rulebook *book;
    const struct symbol *function = callee_symbol(climb, &book);

    return is_between_markers(climb) || (function && facts_of(book, function)->is_handler);
}

static bool makes_calls(const struct function_facts *facts)
{
    EACH (passage, facts->passages)
        if (passage->is_call)
            return true;
    return false;
}

/* Why frame pointers lead no further from the callee. The kernel knows only what it found there. */
static enum flaw_kind blame_frames(const struct climb *climb, uint64_t reason)
{
    struct rulebook *book;
    const struct symbol *function = callee_symbol(climb, &book);
    const struct function_facts *facts = function ? facts_of(book, function) : NULL;

    if (climb->began_thread)
        return FLAW_JUNK_AT_START;
    if (!function || climb->chain == CHAIN_UNKNOWN)
        return FLAW_UNEXPLAINED;
    if (is_in_stub(climb))
        return FLAW_JUNK_IN_STUB;
    if (climb->chain == CHAIN_LINKED)
        return reason == KPROF_CUT_BAD_RETURN  ? FLAW_BAD_RETURN
               : reason == KPROF_CUT_BAD_FRAME ? FLAW_BAD_FRAME
                                               : FLAW_UNEXPLAINED;
    if (may_be_root(book, function))
        return FLAW_JUNK_AT_START;
    if (!facts->returns && !makes_calls(facts))
        return FLAW_SWITCHING;
    if (facts->ever_links)
        return climb->chain == CHAIN_BROKEN ? FLAW_FRAME_POINTER_CHANGED : FLAW_UNEXPLAINED;
    return climb->chain == CHAIN_BROKEN || makes_calls(facts) ? FLAW_NO_FRAME_POINTER
                                                              : FLAW_UNEXPLAINED;
}

static enum flaw_kind blame_cut(const struct climb *climb, uint64_t reason)
{
    switch (reason) {
    case KPROF_CUT_TOO_DEEP:
        return FLAW_TOO_DEEP;
    case KPROF_CUT_NO_RULE:
        return FLAW_NO_RULE;
    case KPROF_CUT_EMPTY_TABLE:
        return FLAW_EMPTY_TABLE;
    case KPROF_CUT_NO_BOUNDS:
        return FLAW_NO_BOUNDS;
    case KPROF_CUT_RULE_BAD_FRAME:
        return FLAW_BAD_FRAME;
    case KPROF_CUT_RULE_BAD_RETURN:
        return FLAW_BAD_RETURN;
    default:
        return climb->profile->run.flags & KPROF_RUN_EMULATED ? FLAW_UNEXPLAINED
                                                              : blame_frames(climb, reason);
    }
}

static enum flaw_kind blame_gap(const struct climb *climb, enum gap gap, bool has_skipped)
{
    if (has_skipped)
        return climb->chain == CHAIN_UNKNOWN ? FLAW_UNKNOWN_CALLER : FLAW_NO_FRAME;
    return gap == GAP_SEVERAL_WAYS ? FLAW_TAIL_CALLS : FLAW_UNKNOWN_CALLER;
}

/* Returns false if the callee was not called at all: a trap or a new thread began there. */
static bool add_route(struct climb *climb, const struct frame *caller, bool has_skipped)
{
    struct rulebook *book, *callers_book = book_of(climb->finder->books, caller);
    const struct symbol *callee = callee_symbol(climb, &book);
    struct route route = {0};

    if (callee && book == callers_book)
        route = route_between(book, caller->address, callee, has_skipped);
    else if (callee && has_skipped && callers_book &&
             follows_call(callers_book, caller->address + 1))
        route.gap = GAP_SEVERAL_WAYS;
    if (route.gap && callee && may_be_root(book, callee) &&
        (route.gap == GAP_NO_WAY || is_in_stub(climb)))
        return false;
    if (route.gap)
        add_flaw(climb, MARK_GAP, blame_gap(climb, route.gap, has_skipped));
    while (route.count--)
        add_place(climb, caller->image, route.sites[route.count]);
    return true;
}

/* Returns false for a false caller, which is left out. `outer` is what lies beyond it. */
static bool add_caller(struct climb *climb, const struct frame *caller, const struct frame *outer,
                       bool has_skipped)
{
    bool is_outermost = !continues(outer, caller);

    if (climb->callee &&
        is_false_frame(&climb->finder->judge, caller, climb->callee, is_outermost)) {
        climb->is_complete = climb->began_thread = true;
        /* Those beyond must not seem to be the caller. */
        if (!is_outermost && kind_of(caller) != KPROF_FRAME_UNWOUND)
            add_mark(climb, "[outside]");
        return false;
    }
    climb->is_at_root = !add_route(climb, caller, has_skipped);
    if (climb->is_at_root)
        return false;
    add_place(climb, caller->image, caller->address);
    climb->callee = caller;
    climb->is_complete = climb->began_thread = false;
    return true;
}

/* Where the frame pointers end, at the stack's bottom or at a trap, callers may yet be missing. */
static void end_chain(struct climb *climb, const struct frame *outer)
{
    struct rulebook *book;
    const struct symbol *function = callee_symbol(climb, &book);
    enum flaw_kind kind;

    if (!function || climb->is_complete || kind_of(outer) == KPROF_FRAME_CUT ||
        (climb->chain != CHAIN_SKIPS && climb->chain != CHAIN_BROKEN) || is_in_stub(climb) ||
        may_be_root(book, function))
        return;
    /* A frame pointer of zero, which the walk has come to, is meant as the end. */
    if (kind_of(climb->callee) == KPROF_FRAME_RETURN && !is_called_by_name(book, function))
        return;
    climb->callee = climb->spoiler ? climb->spoiler : climb->callee;
    kind = blame_frames(climb, KPROF_CUT_UNSTATED);
    add_flaw(climb, MARK_GAP, kind == FLAW_UNEXPLAINED ? FLAW_NO_FRAME : kind);
}

static const struct frame *skip_kind(const struct climb *climb, const struct frame *frame,
                                     uint32_t kind)
{
    while (kind_of(frame) == kind)
        frame = outer_of(climb, frame);
    return frame;
}

/* The usual case, for which no function need be followed. */
static bool names_callee(const struct climb *climb, const struct frame *caller)
{
    struct rulebook *book;
    const struct symbol *callee = callee_symbol(climb, &book);

    return callee && kind_of(caller) == KPROF_FRAME_RETURN &&
           caller->image == climb->callee->image &&
           calls_by_name(book, caller->address + 1, callee);
}

/* For the return address that was added last. At a stack's bottom, the compiler's table will do. */
static bool is_plainly_linked(const struct climb *climb, const struct frame *frame)
{
    const struct rulebook *book = book_of(climb->finder->books, frame);

    if (climb->callee != frame || !book)
        return false;
    return frame->parent
               ? names_callee(climb, outer_of(climb, frame))
               : rule_from_cfi(book->follower.convention, book->program->elf, frame->address)
                         .chain == CHAIN_LINKED;
}

/* Unless the function is recursive, a return address that names it is its own. */
static bool needs_no_hint(const struct climb *climb, const struct hinted_pc *at,
                          const struct frame *outer)
{
    struct rulebook *book;
    const struct symbol *callee = callee_symbol(climb, &book);

    if (at->has_back_chain || !names_callee(climb, outer))
        return false;
    for (const struct frame *const *hint = at->hints; hint < at->hints + KPROF_FRAME_HINTS; hint++)
        if (*hint &&
            ((*hint)->image != at->pc->image || calls_by_name(book, (*hint)->address + 1, callee) ||
             calls_by_pointer(book, (*hint)->address + 1)))
            return false;
    return true;
}

/* With its cut, which is then no loss. */
static const struct frame *skip_chain(const struct climb *climb, const struct frame *frame)
{
    return skip_kind(climb, skip_kind(climb, frame, KPROF_FRAME_RETURN), KPROF_FRAME_CUT);
}

/* The next three add some frames, and return the first that is left. */
static const struct frame *climb_returns(struct climb *climb, const struct frame *frame)
{
    for (; kind_of(frame) == KPROF_FRAME_RETURN; frame = outer_of(climb, frame)) {
        /* Beyond a stub lie the callers of what it interrupted. */
        if (is_between_markers(climb))
            return skip_chain(climb, frame);
        /* What a spoiled frame pointer led to is chance. */
        if (climb->callee && climb->chain == CHAIN_BROKEN && book_of(climb->finder->books, frame) &&
            follows_call(book_of(climb->finder->books, frame), frame->address + 1)) {
            frame = skip_kind(climb, frame, KPROF_FRAME_RETURN);
            climb->is_complete = false;
            break;
        }
        climb->spoiler = NULL;
        add_caller(climb, frame, outer_of(climb, frame), climb->chain != CHAIN_LINKED);
        if (climb->is_at_root)
            return skip_chain(climb, frame);
        climb->chain = is_plainly_linked(climb, frame) ? CHAIN_LINKED
                                                       : rule_of(climb->finder->books, frame).chain;
    }
    end_chain(climb, frame);
    return frame;
}

/* Beyond a false caller, the table's rule was another function's, and so the rest is chance. */
static const struct frame *climb_unwound(struct climb *climb, const struct frame *frame)
{
    const struct frame *outer = outer_of(climb, frame);

    if (add_caller(climb, frame, outer, false))
        return outer;
    while (outer && outer->kind != KPROF_FRAME_MARKER)
        outer = outer_of(climb, outer);
    return outer;
}

static bool was_unwound(const struct climb *climb, const struct frame *pc,
                        const struct frame *outer)
{
    const struct rulebook *book = book_of(climb->finder->books, pc);

    if (climb->profile->run.flags & KPROF_RUN_EMULATED || kind_of(outer) == KPROF_FRAME_UNWOUND ||
        kind_of(outer) == KPROF_FRAME_FUNCTION || kind_of(outer) == KPROF_FRAME_CALL ||
        kind_of(outer) == KPROF_FRAME_MARKER)
        return true;
    return kind_of(outer) != KPROF_FRAME_RETURN && outer == outer_of(climb, pc) && book &&
           has_unwind_table(book->program->elf);
}

static const struct frame *climb_from_pc(struct climb *climb, const struct frame *pc)
{
    const struct convention *convention =
        cpu_type_of(&climb->profile->target)->conventions[climb->profile->target.word_bytes == 8];
    struct hinted_pc at = {climb->finder->books, convention && convention->has_back_chain,
                           .pc = pc};
    const struct frame *outer = outer_of(climb, pc);
    struct chosen_hints chosen;

    add_place(climb, pc->image, pc->address);
    climb->callee = pc;
    climb->chain = CHAIN_UNKNOWN;
    climb->spoiler = NULL;
    climb->is_complete = climb->is_at_root = climb->began_thread = false;
    for (; kind_of(outer) - KPROF_FRAME_HINT < KPROF_FRAME_HINTS; outer = outer_of(climb, outer))
        at.hints[outer->kind % KPROF_FRAME_HINTS] = outer;
    if (was_unwound(climb, pc, outer))
        return outer;
    chosen = needs_no_hint(climb, &at, outer) ? (struct chosen_hints){.chain = CHAIN_LINKED}
                                              : choose_hints(&at);
    if (chosen.has_stale_record && kind_of(outer) == KPROF_FRAME_RETURN)
        outer = outer_of(climb, outer);
    if (chosen.jumper) {
        add_place(climb, chosen.jumper->image, chosen.jumper->address);
        climb->callee = chosen.jumper;
    }
    for (unsigned index = 0; index < chosen.count && !climb->is_at_root; index++)
        add_caller(climb, chosen.callers[index],
                   index + 1 < chosen.count ? chosen.callers[index + 1] : outer, false);
    if (climb->is_at_root)
        return skip_chain(climb, outer);
    climb->chain = chosen.chain;
    climb->spoiler = chosen.spoiler;
    climb->is_complete |= chosen.is_exhausted;
    return climb_returns(climb, outer);
}

static const struct frame *climb_on(struct climb *climb, const struct frame *frame)
{
    switch (kind_of(frame)) {
    case KPROF_FRAME_PC:
    case KPROF_FRAME_IDLE_PC:
        return climb_from_pc(climb, frame);
    case KPROF_FRAME_RETURN:
        climb->chain = CHAIN_LINKED;
        return climb_returns(climb, frame);
    case KPROF_FRAME_UNWOUND:
        return climb_unwound(climb, frame);
    case KPROF_FRAME_CUT:
        climb->callee = climb->spoiler ? climb->spoiler : climb->callee;
        add_flaw(climb, MARK_CUT, blame_cut(climb, frame->address));
        break;
    case KPROF_FRAME_MARKER:
        add_mark(climb, origin_name(frame->address, false));
        break;
    default:
        add_place(climb, frame->image, frame->address);
        climb->callee = frame;
    }
    return outer_of(climb, frame);
}

void add_callers(struct caller_finder *finder, struct weights *weights, const struct sample *sample)
{
    struct analysis *analysis = finder->analysis;
    struct climb climb = {finder, analysis->profile, weights, .amount = sample->amount};
    size_t first = analysis->steps.count;

    for (const struct frame *frame = frame_at(climb.profile, sample->frame); frame;)
        frame = climb_on(&climb, frame);
    for (size_t last = analysis->steps.count; first + 1 < last; first++) {
        uint32_t step = analysis->steps.items[--last];

        analysis->steps.items[last] = analysis->steps.items[first];
        analysis->steps.items[first] = step;
    }
}
