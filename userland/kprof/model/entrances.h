/*
 * How the kernel's functions can be entered, as its code shows. A kernel that does not call
 * kprof_trap_enter leaves only this to tell a handler from a function that the running code called.
 */
#ifndef ENTRANCES_H
#define ENTRANCES_H

#include "../base/map.h"
#include "../cpu/program.h"
#include "../cpu/vector_table.h"
#include "analysis.h"

enum handler_kind {
    HANDLER_NONE,
    HANDLER_SYSCALL,
    HANDLER_TRAP,
    HANDLER_INTERRUPT,
    HANDLER_ANY
};

struct entrance {
    enum handler_kind kind; /* if a stub or a vector leads here, and does not report it */
    unsigned number;        /* of that vector, or 0 */
    bool has_other_callers;
    bool is_hidden; /* it has hooks, but no code with hooks or trap calls names it */
};

/* What a function can do before the next event of a trace. These are bits. */
enum reach {
    REACH_NAMED = 1,   /* call the function in question by name */
    REACH_UNKNOWN = 2, /* go somewhere that cannot be told */
    REACH_POINTER = 4, /* the same, by what may be a call of any function, and no mere jump */
    REACH_TRAP_RETURN = 8,
    REACH_SETJMP = 16,
    REACH_LONGJMP = 32
};

struct entrances {
    bool has_hooks; /* without any, or without the ELF file, nothing is known */
    bool has_trap_calls;
    struct program program;
    const uint64_t *markers;
    vector_table vectors;
    uint8_t *traits; /* by symbol */
    struct map reaches;
};

struct entrances *entrances_open(const struct analysis *analysis);
void entrances_close(struct entrances *entrances); /* which may be null */

struct entrance entrance_of(struct entrances *entrances, const struct function *function);

/* Says that its calls leave events, as they do not if a filter leaves it out. */
void mark_as_traced(struct entrances *entrances, const struct function *function);

/* The answer for a pair never changes. */
unsigned reach_of(struct entrances *entrances, const struct function *from,
                  const struct function *to);

#endif
