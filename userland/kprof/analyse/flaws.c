/* The notes on stacks that are cut short or have a gap, and on why. */
#include <inttypes.h>

#include "analyse.h"

#define FRAME_POINTERS \
    "compile with -fno-omit-frame-pointer, or give the kernel an unwind table with `kprof unwind`"

/* The words before the function's name, and after it. */
static const struct {
    const char *before, *after;
} causes[FLAW_KINDS] = {
    [FLAW_UNEXPLAINED] = {"too deep, or a frame pointer was bad", NULL},
    [FLAW_TOO_DEEP] = {"they are deeper than KPROF_STACK_DEPTH", NULL},
    [FLAW_NO_FRAME_POINTER] = {"", " keeps no frame pointer; " FRAME_POINTERS},
    [FLAW_FRAME_POINTER_CHANGED] = {"", " puts another value in the frame pointer"},
    [FLAW_SWITCHING] = {"", " was switching to another stack"},
    [FLAW_JUNK_AT_START] = {"", " began with junk in the frame pointer; zero that when a thread or "
                                "a CPU starts"},
    [FLAW_JUNK_IN_STUB] = {"the entry stub ", " passes the interrupted frame pointer on; zero it "
                                              "there, or put the stubs between markers"},
    [FLAW_BAD_FRAME] = {"the frame of ", " is not in the stack that the port stated"},
    [FLAW_BAD_RETURN] = {"", " returns to no known code, as when a thread begins with junk for a "
                             "return address or the text range is too small"},
    [FLAW_NO_RULE] = {"neither the code nor its tables show where ", " keeps its return address"},
    [FLAW_EMPTY_TABLE] = {"the kernel's unwind table was empty; run `kprof unwind` on the ELF file "
                          "after each link",
                          NULL},
    [FLAW_NO_BOUNDS] =
        {"the port does not say where the stack ends; give stack_end in kprof_config", NULL},
    [FLAW_UNKNOWN_CALLER] = {"the code does not show who called ", ""},
    [FLAW_NO_FRAME] = {"", " had no frame, and the code does not show who called it"},
    [FLAW_TAIL_CALLS] = {"several chains of tail calls lead to ",
                         "; -fno-optimize-sibling-calls prevents them"},
};

struct cause {
    enum flaw_kind kind;
    uint64_t amount;
    const struct flaw *worst;
};

uint64_t flawed_amount(const struct weights *weights, enum flaw_kind kind)
{
    uint64_t amount = 0;

    EACH (flaw, weights->flaws)
        if (flaw->kind == kind)
            amount = add_counts(amount, flaw->amount);
    return amount;
}

/* `whole` is what the sentence speaks of. */
static char *describe_cause(const struct analysis *analysis, const struct cause *cause,
                            uint64_t whole)
{
    const char *after = causes[cause->kind].after;
    uint32_t function = cause->worst->function;

    return format_text("%s%s%s%s",
                       (after ? cause->worst->amount : cause->amount) < whole ? "most often, " : "",
                       causes[cause->kind].before,
                       !after                    ? ""
                       : function == NO_FUNCTION ? "a function"
                                                 : analysis->functions.items[function].label,
                       after ? after : "");
}

static int compare_causes(const void *a, const void *b)
{
    const struct cause *left = a, *right = b;

    return left->amount != right->amount ? COMPARE(right->amount, left->amount)
                                         : COMPARE(left->kind, right->kind);
}

/* Sorts them, the largest first, and returns their sum. */
static uint64_t find_causes(const struct weights *weights, enum mark mark,
                            struct cause found[FLAW_KINDS])
{
    uint64_t total = 0;

    for (enum flaw_kind kind = 0; kind < FLAW_KINDS; kind++)
        found[kind] = (struct cause){.kind = kind};
    EACH (flaw, weights->flaws) {
        struct cause *cause = &found[flaw->kind];

        if (flaw->mark != mark)
            continue;
        total = add_counts(total, flaw->amount);
        cause->amount = add_counts(cause->amount, flaw->amount);
        if (!cause->worst || flaw->amount > cause->worst->amount)
            cause->worst = flaw;
    }
    qsort(found, FLAW_KINDS, sizeof *found, compare_causes);
    return total;
}

/* A cut is a loss that kgmon tells of too. A lesser cause gets a note if it has a tenth. */
static void note_mark(struct analysis *analysis, const struct weights *weights, enum mark mark)
{
    const char *effect = mark == MARK_CUT ? "are cut short, under [cut]" : "have a [gap]";
    struct cause found[FLAW_KINDS];
    uint64_t total = find_causes(weights, mark, found);

    for (const struct cause *cause = found; cause < found + FLAW_KINDS && cause->amount &&
                                            (cause == found || cause->amount > total / 10);
         cause++) {
        char *why = describe_cause(analysis, cause, cause == found ? total : cause->amount);
        char *amount = describe_amount(weights->measure, total);

        if (cause != found)
            NOTE(analysis, "For %.0f%% of those: %s.",
                 100.0 * (double)cause->amount / (double)total, why);
        else if (weights->measure == time_measure(analysis->profile))
            NOTE(analysis, "%s%" PRIu64 " stacks %s: %s.", mark == MARK_CUT ? "Lost: " : "", total,
                 effect, why);
        else if (cause->kind == FLAW_UNEXPLAINED)
            NOTE(analysis, "Lost: the stacks of %s %s.", amount, effect);
        else
            NOTE(analysis, "Lost: the stacks of %s %s: %s.", amount, effect, why);
        free(amount);
        free(why);
    }
}

void note_flaws(struct analysis *analysis, const struct weights *weights)
{
    note_mark(analysis, weights, MARK_CUT);
    note_mark(analysis, weights, MARK_GAP);
}
