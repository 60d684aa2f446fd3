/*
 * A trace of events, repaired into balanced calls on a stack for each thread. The events are never
 * held: each reader replays them from the dump. A first replay, the survey, learns what the later
 * ones must know in advance, such as the calls that were open when the trace began.
 *
 * Times are nanoseconds since each run's first event, or cycles if their rate is unknown.
 */
#ifndef TIMELINE_H
#define TIMELINE_H

#include "../../profile/dump/events.h"
#include "call_sites.h"
#include "clock.h"

#define CALL_DEPTH_MAX 4096
#define THREADS_MAX 131072
#define CALL_BUCKETS 64
#define LAST_EVENTS 10

enum call_kind {
    CALL_TOPLEVEL, /* the bottom of each stack */
    CALL_FUNCTION,
    CALL_TRAP, /* or system call */
    CALL_INTERRUPT
};

/*
 * An interrupt begins a new context on its thread's stack: it has no caller, and the calls below it
 * stand still until it ends. Fields of 16 bits are depths, where 0 stands for none.
 */
struct call {
    union {
        uint64_t began;
        uint64_t entry_event; /* in the first survey: the number of that event */
    };
    uint64_t blocked; /* the thread's clock at its entry */
    union {
        uint64_t in_callees;
        uint64_t watched_event; /* in the first survey: the entry that its return would explain */
    };
    uint64_t running; /* another; next to `began`, GCC copies both with a load that stalls */
    uint32_t function, key;
    uint32_t edge, node; /* the listener's */
    uint32_t cpu;        /* at its entry */
    uint16_t context;    /* the innermost interrupt, perhaps itself */
    uint16_t trap;       /* the innermost trap or interrupt that has an entry, likewise */
    uint16_t next_in_bucket;
    uint8_t kind;
    bool has_entry;
    bool is_recursive; /* its function is open below it, in the same context */
    bool is_repeated;  /* the same, in any context */

    /* Only with a filter: what it and the calls below it match, in its context and in all. */
    uint8_t context_matches, stack_matches;
    bool is_kept; /* the filter keeps its stack; or by its end, that of a call that it made */
};

/* One for each number in each run, and for each CPU's thread 0. */
struct thread {
    char *name, *label; /* any bytes; the second tells it from its namesakes */
    uint64_t id;
    uint32_t index, run;
    uint32_t cpu; /* where it runs, or last ran */
    bool is_listed, has_ended;

    uint64_t now;
    /* These three stand still while the filter leaves its stack out. */
    uint64_t running;       /* on a CPU, less the next */
    uint64_t in_interrupts; /* those that have ended */
    uint64_t blocked;
    uint64_t running_mask;          /* all ones, or 0 while `running` stands still */
    VECTOR(struct call) calls;      /* empty between its lives */
    uint16_t buckets[CALL_BUCKETS]; /* by function: the innermost call */
    uint64_t life;                  /* counts the stacks that the replay has begun */
    unsigned inferred, orphans;     /* calls without an entry: still open, and ended */
    uint64_t switched_event;        /* the number of its first since the last switch */
    uint16_t doomed;                /* the depth of a trap that never returns, or 0 */
};

/* Any of these may be null. Each thread's come in order; different threads' need not. */
struct listener {
    void (*enter)(void *self, const struct thread *thread, struct call *call);
    void (*leave)(void *self, const struct thread *thread, const struct call *call, bool has_exit);
    void (*ran)(void *self, const struct thread *thread, uint64_t since);
    void (*waited)(void *self, struct thread *thread, uint64_t time); /* switched out */
    void (*mark)(void *self, const struct thread *thread, const char *label, uint64_t value);
    void *self;

    /* A CPU's events break off, or end, with this thread running. */
    void (*stopped)(void *self, const struct thread *thread);
    /* After each run, for the latest LAST_EVENTS of each CPU. The label is that of a mark. */
    void (*last_event)(void *self, uint32_t run, uint32_t cpu, const struct event *event,
                       const char *label);
};

enum repair {
    REPAIR_NO_ENTRY,
    REPAIR_NO_EXIT,
    REPAIR_ABANDONED,
    REPAIR_TAIL_CALL,
    REPAIR_STRAY_EXIT,
    REPAIR_TOO_DEEP,
    REPAIR_OUT_OF_ORDER,
    REPAIR_LOST_EVENTS,
    REPAIR_MISSING_RECORD,
    REPAIR_MALFORMED_RECORD,
    REPAIR_MISSING_SWITCH,
    REPAIR_UNSEEN_THREAD,
    REPAIR_PAUSE,
    REPAIR_IMPLIED_TRAP,
    REPAIR_DOOMED_TRAP,
    REPAIR_NEW_THREAD,
    REPAIR_JUMP,
    REPAIRS
};

struct times {
    uint64_t running, blocked;
};

/* What one replay met. */
struct replay_totals {
    uint64_t events, span, migrations, lives;
    struct times times; /* of all threads, whatever the filter */
    uint64_t repairs[REPAIRS];
    uint64_t announced_traps;
    struct {
        uint64_t count;
        uint32_t caller, callee; /* of the first */
    } unexplained;               /* entries that the open call cannot have made */
};

/* A call whose exit came without its entry. */
struct orphan {
    uint64_t life;
    uint32_t function, order;
};

struct timeline {
    const struct profile *profile;
    struct call_sites sites;
    const struct filter *filter; /* null if it keeps everything */
    bool keeps_by_whole_stack;   /* `is_kept` goes by all contexts, as blocked time does */
    VECTOR(struct thread *) threads;
    struct map thread_indexes;
    VECTOR(struct orphan) orphans; /* after the survey: by life, outermost first */
    struct map unreturned;         /* the numbers of the events whose watched call never returns */
    VECTOR(uint64_t) dead_ends;    /* likewise, of calls that a jump may have left */
    bool needs_second_survey, are_doubts_settled, is_surveyed;
    const char *refusal; /* why it cannot be replayed */

    /* Of the replay under way, or the last. */
    struct listener listener;
    struct clock clock; /* of its current run */
    struct replay_totals totals;
    size_t next_orphan, dead_ends_met;
};

/* timeline.c. Opening it surveys it, and adds its functions to the analysis. Check `refusal`. */
struct timeline *timeline_open(struct analysis *analysis);
void timeline_replay(struct timeline *timeline, struct listener listener);
void timeline_close(struct timeline *timeline);

/* threads.c. Null, with a refusal, if there are too many. */
struct thread *timeline_thread(struct timeline *timeline, uint32_t run, uint32_t cpu, uint64_t id);
void name_threads(struct timeline *timeline);
extern const char file_changed[]; /* the refusal if a replay meets what the survey did not */

/* replay.c */
void replay_run(struct timeline *timeline, uint32_t run);

/* call_stack.c. Playing takes calls and traps up to another kind of event, and returns how many. */
void stack_begin(struct timeline *timeline, struct thread *thread);
size_t stack_play(struct timeline *timeline, struct thread *thread, const struct event *events,
                  const struct event *end);
void stack_end(struct timeline *timeline, struct thread *thread);

/* An event that was stamped before an interrupt and stored after it counts as after it. */
static inline uint64_t time_in_order(struct timeline *timeline, const struct thread *thread,
                                     const struct event *event)
{
    uint64_t time = time_at(timeline->clock, event->time);

    if (time >= thread->now)
        return time;
    timeline->totals.repairs[REPAIR_OUT_OF_ORDER]++;
    return thread->now;
}

static inline void thread_run_until(struct thread *thread, uint64_t now)
{
    thread->running += (now - thread->now) & thread->running_mask;
    thread->now = now;
}

static inline struct call *top_call(const struct thread *thread)
{
    return &thread->calls.items[thread->calls.count - 1];
}

static inline bool is_implied_trap(const struct call *call)
{
    return call->key == KEY_IMPLIED || call->key == KEY_DOOMED;
}

/* Null for the toplevel and for an interrupt. */
static inline const struct call *caller_of_call(const struct call *call)
{
    return call->kind == CALL_TOPLEVEL || call->kind == CALL_INTERRUPT ? NULL : call - 1;
}

#endif
