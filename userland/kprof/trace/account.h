/* The sums of a trace. Its two measures go into the analysis; the rest is found only here. */
#ifndef ACCOUNT_H
#define ACCOUNT_H

#include "../base/histogram.h"
#include "endings.h"

#define LONGEST_INTERRUPTS 10
#define MARK_LABELS_MAX 4096

struct function_account {
    struct times self, total;
    uint64_t calls, recursive_calls;
    uint64_t partial_calls;     /* whose entry or exit is not in the trace */
    struct histogram durations; /* the total running time of each other call */
    bool is_kept;
};

struct edge_account {
    uint32_t caller, callee;
    uint64_t calls;
    struct times total;
    bool is_interruption; /* no call, but blocked time passes through it */
};

struct thread_account {
    struct times total; /* with the interrupts that it took */
    uint64_t turns;     /* on a CPU */
};

struct interrupt {
    uint64_t running, blocked, began;
    uint32_t function, interrupted, thread, cpu;
};

struct mark_account {
    char *label;
    uint64_t count, first, last, min_value, max_value;
};

struct account {
    struct timeline *timeline;
    VECTOR(struct function_account) functions; /* parallel to the analysis's */
    VECTOR(struct edge_account) edges;
    struct thread_account *threads; /* parallel to the timeline's */
    uint32_t first_task;            /* the analysis's task for the first of those */
    uint64_t *cpus;                 /* the time traced on each */
    struct interrupt longest[LONGEST_INTERRUPTS];
    unsigned longest_count;
    VECTOR(struct mark_account) marks;
    struct endings endings;
};

/* Fills the analysis from its profile's traces. Returns null, or why it cannot. */
const char *account_trace(struct analysis *analysis);
void account_free(struct account *account); /* which may be null */

/* weights.c. Gives the analysis the measures of the trace, once that is summed. */
void weigh_trace(struct analysis *analysis);

/* call_tree.c. Replays the trace to give each of its measures whole stacks. */
void add_call_stacks(struct analysis *analysis);

/* The threads' indexes, the busiest first; an array to free. */
uint32_t *rank_threads(const struct account *account);

/* repairs.c */
extern const char *const repair_names[REPAIRS];
void note_repairs(struct analysis *analysis);

#endif
