/* The sums of a trace that an analysis has no place for. */
#ifndef ACCOUNT_H
#define ACCOUNT_H

#include "../base/histogram.h"
#include "endings.h"

#define LONGEST_INTERRUPTS 10
#define MARK_LABELS_MAX 4096

struct function_account {
    uint64_t total, blocked;
    uint64_t partial_calls;     /* whose entry or exit is not in the trace */
    struct histogram durations; /* the total time of each other call */
    uint32_t last_caller, last_edge;
};

struct thread_account {
    uint64_t running, blocked; /* the first includes the interrupts that it took */
    uint64_t turns;            /* on a CPU */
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
    struct function_account *functions; /* parallel to the analysis's */
    struct thread_account *threads;     /* parallel to the timeline's */
    uint64_t *cpus;                     /* the time traced on each */
    struct interrupt longest[LONGEST_INTERRUPTS];
    unsigned longest_count;
    VECTOR(struct mark_account) marks;
    struct endings endings;
};

/* Fills the analysis from its profile's traces. Returns null, or why it cannot. */
const char *account_trace(struct analysis *analysis, struct analysis_options options);
void account_free(struct analysis *analysis);

/* The threads' indexes, the busiest first; an array to free. */
uint32_t *rank_threads(const struct account *account);

/* repairs.c */
extern const char *const repair_names[REPAIRS];
void note_repairs(struct analysis *analysis);

#endif
