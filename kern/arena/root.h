/* What the core keeps outside the arena: its address, the lock, and the port's callbacks. */
#ifndef KPROF_ARENA_ROOT_H
#define KPROF_ARENA_ROOT_H

#include "../../include/kprof/kprof.h"
#include "arena.h"

/* The modes that need exit hooks. */
#define KPROF_NEEDS_EXITS (KPROF_TIMING | KPROF_TRACE)

/* The texts of the errors take 1 KiB. */
#define KPROF_EXPLAINS (!KPROF_SMALL || KPROF_WITH_CHECK || KPROF_WITH_KGMON)

/* Whether any sample finds its thread and its stack through the port's callbacks. */
#define KPROF_ASKS_FOR_THREAD                                           \
    (KPROF_WITH_STACKS || KPROF_WITH_MEASURES || KPROF_MACHINE_HARTS || \
     (KPROF_WITH_THREADS && KPROF_HAS_PLAIN_HANDLERS))

/* Zeroed means off. Owners are as in arena.h. */
struct kprof_core {
    struct kprof_arena *arena;    /* [I] */
    struct kprof_arena *sampling; /* [C] the arena while samples are wanted, else null */
    kprof_u32 control_lock;       /* [A] */
    kprof_u32 samples_do_more;    /* [C] samples also take a stack or read the cycle counter */

    kprof_u32 wanted_hz;      /* [C] and only while driving set_clock */
    kprof_u32 clock_users;    /* [A] */
    kprof_u32 clock_requests; /* [A] whoever raises it from zero drives set_clock */
    kprof_u32 asked_hz;       /* the driver's: the last argument of set_clock */
    kprof_u32 clock_state;    /* [A] written by the driver: what came of that call */
#if KPROF_WITH_CHECK
    kprof_u32 check_cpu, check_ticks; /* [A] kprof_check's count of one CPU's ticks */
    int expects_hooks;                /* [I] the configuration sets a field only hooks use */
#endif
#if KPROF_WITH_STACKS && !KPROF_SMALL_STACKS
    uintfptr_t stubs_start, stubs_bytes; /* [I] from the first marker to eintr */
#endif
#if KPROF_WITH_STREAM
    kprof_u32 resets;  /* [C] twice their number; odd during one */
    kprof_u32 changes; /* [A] counts the times that the gates were set */
#if KPROF_WITH_MODULES
    kprof_u32 notes_lock; /* [A] */
#endif
#endif
#if KPROF_EXPLAINS
    int failure;                /* [A] of kprof_init, or after that of the last kprof_start */
    const char *failure_detail; /* [I] the field at fault */
    kprof_u32 bytes_needed;     /* [I] with KPROF_ESMALL, unless no size would do */
#endif

    /* [I] the port's callbacks */
    unsigned (*set_clock)(unsigned hz);
    unsigned (*current_cpu)(void);
    int (*quiesce)(void);
    int (*copy_in)(void *to, uintfptr_t from, kprof_size bytes);
    int (*copy_out)(uintfptr_t to, const void *from, kprof_size bytes);
    int (*peek_user)(uintfptr_t address, uintfptr_t *word);
    int (*read_trap_frame)(uintfptr_t stub_sp, struct kprof_registers *registers);
#if KPROF_ASKS_FOR_THREAD
    unsigned (*current_thread)(void);
    uintfptr_t (*stack_end)(uintfptr_t sp);
#endif
#if KPROF_WITH_MEASURES
    struct kprof_process *(*current_process)(void);
#endif
};
extern struct kprof_core kprof_core;

KPROF_INLINE int kprof_can_copy(void)
{
    if (!KPROF_ACQUIRE(&kprof_core.arena))
        return KPROF_ENOINIT;
    return kprof_core.copy_in && kprof_core.copy_out ? 0 : KPROF_ENOTSUP;
}

KPROF_INLINE void kprof_note_hook_fields(KPROF_UNUSED const struct kprof_config *config)
{
#if KPROF_WITH_CHECK
    kprof_core.expects_hooks = config->arc_slots || config->cpu_slot || config->empty_function;
#endif
}

KPROF_INLINE void kprof_note_independent_clock(void)
{
    struct kprof_arena *arena = KPROF_ACQUIRE(&kprof_core.arena);

    if (arena && !(KPROF_PEEK(&arena->clock_flags) & KPROF_RUN_INDEPENDENT))
        KPROF_POKE(&arena->clock_flags, KPROF_RUN_KNOWN | KPROF_RUN_INDEPENDENT);
}

/* In kprof_init. Returns the error, and keeps the detail for kprof_print. */
KPROF_INLINE int kprof_blame(int error, KPROF_UNUSED const char *detail)
{
#if KPROF_EXPLAINS
    kprof_core.failure_detail = detail;
#endif
    return error;
}

KPROF_INLINE int kprof_note_failure(int error)
{
#if KPROF_EXPLAINS
    KPROF_POKE(&kprof_core.failure, error);
#endif
    return error;
}

/*
 * Under the lock. Call it before and after zeroing counts, so that a stream discards whatever it
 * read in between.
 */
KPROF_INLINE void kprof_mark_reset(void)
{
#if KPROF_WITH_STREAM
    KPROF_FENCE();
    KPROF_POKE(&kprof_core.resets, kprof_core.resets + 1);
    KPROF_FENCE();
#endif
}

KPROF_INLINE void kprof_mark_change(void)
{
#if KPROF_WITH_STREAM
    KPROF_ADD_AFTER(&kprof_core.changes, 1);
#endif
}

/* The control lock never waits. kprof_unlock returns its argument. */
int kprof_lock(void);
int kprof_unlock(int result);

#endif
