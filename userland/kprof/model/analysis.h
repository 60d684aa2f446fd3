/* A profile with its addresses turned into functions: what the reports and exports read. */
#ifndef ANALYSIS_H
#define ANALYSIS_H

#include "../../profile/profile.h"

#define NO_FUNCTION UINT32_MAX

enum realm {
    REALM_KERNEL,
    REALM_USER,
    REALM_MARKER /* stands for counts that belong to no function, such as "[idle]" or "btrap" */
};

struct function {
    char *name;     /* demangled; any bytes, so escape it. Two functions may share a name. */
    uint32_t image; /* NO_IMAGE for a marker */
    enum realm realm;
    uint64_t address, bytes; /* both 0 for a marker or an inlined function */
    bool inlined;

    uint64_t self;  /* ticks */
    double total;   /* ticks with its callees: measured if has_stacks, else estimated from arcs */
    uint64_t calls; /* by other functions; in a trace, while it was not on the stack */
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

/* Ticks with one call stack. A sample without a stack has depth 1. Equal traces may repeat. */
struct trace {
    uint32_t cpu;     /* KPROF_ANY_CPU if unknown */
    uint32_t process; /* see process_name */
    uint64_t thread, ticks;
    uint32_t first, depth; /* its steps, outermost first */
};

/* One for each pair of functions, self-calls included. */
struct edge {
    uint32_t caller, callee;
    uint64_t calls;   /* 0 if it was seen only in stacks */
    double ticks;     /* spent in the callee and below on this caller's behalf; as `total` */
    uint64_t blocked; /* likewise switched out, which only a trace knows */
};

struct analysis_options {
    bool lines;   /* fill in file and line */
    bool inlines; /* give inlined functions steps of their own */
    bool stacks;  /* from a trace of events: make a `struct trace` for each stack, not each function
                   */
};

struct analysis {
    const struct profile *profile;
    struct elf_image *const *elves; /* one for each image; null where it is missing */
    uint64_t ticks;                 /* the sum of all traces */
    bool has_stacks;
    bool is_damaged;         /* in a way that reading the profile did not show */
    struct account *account; /* null unless it comes from a trace of events */
    VECTOR(struct function) functions;
    VECTOR(struct location) locations;
    VECTOR(uint32_t) steps; /* indexes of locations */
    VECTOR(struct trace) traces;
    VECTOR(struct edge) edges;
    VECTOR(char *) notes; /* losses and warnings, each one sentence, to be shown first */
};

/* Returns false, after saying why, if a trace is beyond the limits. Free it even then. */
bool analyse(struct analysis *analysis, const struct profile *profile,
             struct elf_image *const *elves, struct analysis_options options);
void analysis_free(struct analysis *analysis);

static inline const struct location *trace_step(const struct analysis *analysis,
                                                const struct trace *trace, uint32_t step)
{
    return &analysis->locations.items[analysis->steps.items[trace->first + step]];
}

/* In a trace of events, the threads stand in for processes. */
const struct thread *trace_thread(const struct analysis *analysis, uint32_t index);
char *thread_label(const struct analysis *analysis, uint32_t index); /* to free; any bytes */

/* Null for NO_PROCESS. Any bytes. */
const char *process_name(const struct analysis *analysis, uint32_t process);

/* The ELF file's path, or the image's name if there is no file, or null for NO_IMAGE. */
const char *image_path(const struct analysis *analysis, uint32_t image);

#endif
