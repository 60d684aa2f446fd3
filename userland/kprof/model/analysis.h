/*
 * A profile with its addresses turned into functions: what the reports and exports read. Each
 * measure has its own stacks. One of them is shown, and functions and edges hold its sums.
 */
#ifndef ANALYSIS_H
#define ANALYSIS_H

#include "../../profile/profile.h"
#include "../elf/aliases.h"
#include "filter.h"

#define NO_FUNCTION UINT32_MAX
#define NO_TASK UINT32_MAX
#define OTHER_THREADS "[other threads]"

enum realm {
    REALM_KERNEL,
    REALM_USER,
    REALM_MARKER /* stands for counts that belong to no function, such as "[idle]" or "btrap" */
};

struct function {
    char *name;       /* demangled; any bytes, so escape it. Two functions may share a name. */
    char *label;      /* what people see: the name, and whatever tells it from its namesakes */
    char *match_name; /* what diff compares it by; null until match_functions */
    uint32_t image;   /* NO_IMAGE for a marker */
    enum realm realm;
    uint64_t address, bytes;  /* both 0 for a marker or an inlined function */
    struct identity identity; /* zeroed unless it has a symbol */
    bool has_symbol, label_has_image;
    bool inlined;
    bool is_hidden;  /* the filter left nothing of it */
    uint8_t matches; /* of the filter's patterns */

    uint64_t self;
    double total; /* with its callees: measured if there are stacks, else estimated from arcs */
    struct bills bills; /* those of its total */
    uint64_t beside;    /* its total in the analysis's second measure */
    uint64_t calls;     /* by other functions; in a trace, while it was not on the stack */
    uint64_t recursive_calls;
    uint32_t cycle; /* counted from 1; 0 outside any cycle, and always with stacks */
};

/* A sampled instruction, or a byte within a call instruction, as one function sees it. */
struct location {
    uint32_t function, image;
    uint64_t address; /* a link address; 0 for a marker */
    const char *file; /* null if unknown, or if lines were not asked for */
    unsigned line;
};

/* A process, or a thread without one. Both texts may be any bytes. */
struct task {
    char *name;          /* null for a sampled thread that has none */
    char *label;         /* tells it from its namesakes */
    bool has_threads;    /* whose numbers its stacks give */
    bool is_lone_thread; /* so it is no answer to "which process" */
};

/* An amount under one call stack. A sample without a stack has depth 1. Equal stacks may repeat. */
struct stack {
    uint32_t cpu; /* KPROF_ANY_CPU if unknown */
    uint32_t task;
    uint64_t thread, amount;
    struct bills bills;
    const char *key;       /* as people see it; null if its measure has none */
    uint32_t first, depth; /* its steps, outermost first */
    uint32_t origin;       /* the index of the profile's sample, or after those its counter */
};
typedef VECTOR(struct stack) stack_list;

/* Why a stack has a [cut] or a [gap]. analyse/flaws.c has the words for each. */
enum flaw_kind {
    FLAW_UNEXPLAINED,
    FLAW_TOO_DEEP,
    FLAW_NO_FRAME_POINTER,
    FLAW_FRAME_POINTER_CHANGED,
    FLAW_SWITCHING,
    FLAW_JUNK_AT_START,
    FLAW_JUNK_IN_STUB,
    FLAW_BAD_FRAME,
    FLAW_BAD_RETURN,
    FLAW_NO_RULE,
    FLAW_EMPTY_TABLE,
    FLAW_NO_BOUNDS,
    FLAW_UNKNOWN_CALLER,
    FLAW_NO_FRAME,
    FLAW_TAIL_CALLS,
    FLAW_KINDS
};

/* The kernel cuts a stack, and the analysis finds a gap. */
enum mark {
    MARK_CUT,
    MARK_GAP,
    MARKS
};

struct flaw {
    enum mark mark;
    enum flaw_kind kind;
    uint32_t function; /* at fault, or NO_FUNCTION */
    uint64_t amount;   /* of the stacks in which it is the innermost with that mark */
};

/* All that was found of one measure. */
struct weights {
    const struct measure *measure;
    bool has_stacks;
    stack_list stacks, left_out; /* what the filter kept, and did not; a trace has only the first */
    uint64_t total;              /* of those that it kept */
    struct bills bills;          /* likewise */
    uint64_t unfiltered;
    stack_list by_cpu, by_task; /* the total again, with no steps, if the stacks do not tell */
    VECTOR(struct flaw) flaws;
};

/* One for each pair of functions, self-calls included. */
struct edge {
    uint32_t caller, callee;
    uint64_t calls;  /* 0 if it was seen only in stacks */
    double amount;   /* in the callee and below, on this caller's behalf; found as `total` is */
    uint64_t beside; /* the same in the second measure */
};

/* How the totals of a function's single calls vary. */
struct spread {
    uint64_t count, min, median, p99, max;
    uint64_t partial_calls; /* left out, as their beginning or end is unknown */
};

struct analysis_options {
    bool lines;        /* fill in file and line */
    bool inlines;      /* give inlined functions steps of their own */
    bool stacks;       /* from a trace: make whole stacks, not one step for each function */
    bool key_steps;    /* end each stack with a marker for its key */
    bool all_measures; /* weigh the others too, not only the one that is shown */
    struct filter filter;
};

struct analysis {
    const struct profile *profile;
    struct elf_image *const *elves; /* one for each image; null where it is missing */
    struct analysis_options options;
    VECTOR(struct weights) weights;
    struct weights *shown;        /* the first of those */
    const struct measure *beside; /* null, or a second measure whose totals are shown too */
    struct spread *spreads;       /* null, or one for each function */
    bool is_damaged;              /* in a way that reading the profile did not show */
    bool has_unannounced_handler; /* whose entries make timing bill [outside] */
    VECTOR(struct function) functions;
    VECTOR(struct location) locations;
    VECTOR(uint32_t) steps; /* indexes of locations */
    VECTOR(struct task) tasks;
    VECTOR(struct edge) edges;
    VECTOR(char *) notes;   /* losses and warnings, each one sentence, to be shown first */
    VECTOR(char *) caveats; /* what the figures rest on and the data cannot show */

    struct resolver *resolver;
    struct account *account; /* null unless there is a trace */
};

#define NOTE(analysis, ...) PUSH((analysis)->notes, format_text(__VA_ARGS__))
#define CAVEAT(analysis, ...) PUSH((analysis)->caveats, format_text(__VA_ARGS__))

static inline const struct location *stack_step(const struct analysis *analysis,
                                                const struct stack *stack, uint32_t step)
{
    return &analysis->locations.items[analysis->steps.items[stack->first + step]];
}

static inline const struct location *innermost_step(const struct analysis *analysis,
                                                    const struct stack *stack)
{
    return stack_step(analysis, stack, stack->depth - 1);
}

/* Null if it has no task with a name. */
static inline const char *task_name(const struct analysis *analysis, const struct stack *stack)
{
    return stack->task == NO_TASK ? NULL : analysis->tasks.items[stack->task].name;
}

static inline bool is_filtered(const struct analysis *analysis)
{
    return analysis->options.filter.patterns.count;
}

/* A total, rounded. */
static inline uint64_t whole_amount(double total)
{
    return total < 0x1p64 ? (uint64_t)(total + 0.5) : UINT64_MAX;
}

/* A sample of a counter of events stands for many. Error bounds need the samples in an amount. */
static inline double samples_in(const struct weights *weights, double amount)
{
    return weights->measure->is_billed && weights->total
               ? amount * (double)weights->bills.count / (double)weights->total
               : amount;
}

/* Whether its single amounts differ, so that their count, mean and maximum are worth showing. */
static inline bool shows_bills(const struct weights *weights)
{
    return weights->measure->is_billed && !weights->measure->is_sampled;
}

static inline uint64_t mean_of(uint64_t amount, struct bills bills)
{
    return bills.count ? scale_count(amount, 1, bills.count) : 0;
}

/* Null if that measure was not weighed. */
struct weights *weights_from(const struct analysis *analysis, enum measure_source source);

/* The shown measure if that is time on a CPU, or else the next that is, or null. */
const struct weights *first_cpu_time(const struct analysis *analysis);

/* The ELF file's path, or the image's name if there is no file, or null for NO_IMAGE. */
const char *image_path(const struct analysis *analysis, uint32_t image);

/* A phrase to free, such as "12 samples at 100 Hz, 0.1200 CPU seconds". Any bytes. */
char *describe_total(const struct weights *weights, bool with_rate);

/* Likewise, such as "12 samples" or "4096 bytes of alloc". */
char *describe_amount(const struct measure *measure, uint64_t amount);

/* A time in four digits and a unit. */
struct brief_time {
    double value;
    unsigned decimals;
    const char *unit;
};
struct brief_time brief_time(uint64_t nanoseconds);

/* One amount, short: such as "812.4us" or "4096 bytes". To free. */
char *describe_briefly(const struct measure *measure, uint64_t amount);

uint64_t count_calls(const struct analysis *analysis);

#endif
