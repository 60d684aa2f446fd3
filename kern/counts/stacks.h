/* How a sample's stack is taken and stored. Private to this folder. */
#ifndef KPROF_STACKS_H
#define KPROF_STACKS_H

#include "counts.h"

/* Innermost first. Kinds are those of enum kprof_frame. */
struct kprof_walk {
    struct kprof_arena *arena;
    struct kprof_process *process;
    uintfptr_t text_start;           /* the kernel's own */
    kprof_size count, kernel_frames; /* the rest are a user's */
    kprof_u32 hash;                  /* equal stacks have equal ones */
    unsigned cut;                    /* an enum kprof_cut, or 0 if the stack is whole */

    /* For walk.c alone. */
    struct kprof_registers at;
    uintfptr_t user_fp;
    struct kprof_plain_limits {
        uintfptr_t last_fp, first_return, text_bytes, stubs_offset, stubs_bytes;
    } plain;

    kprof_u8 kinds[KPROF_STACK_DEPTH];
    uintfptr_t offsets[KPROF_STACK_DEPTH]; /* from text_start, wherever the address lies */
};

/* A sample on its way into a small tree. It is brief, since it lies in the handler's stack. */
struct kprof_interrupted {
    union {
        const uintfptr_t *frame; /* with return_bits; the next three are kprof_sample_frame's */
        const struct kprof_tick *tick;
    };
    uintfptr_t return_bits, fp, stack_end;
    unsigned cpu, thread;
};

/* All but is_user. Field by field, since a compiler may call memcpy for a struct. */
KPROF_INLINE void kprof_copy_registers(struct kprof_registers *to,
                                       const struct kprof_registers *from)
{
    to->pc = from->pc;
    to->sp = from->sp;
    to->fp = from->fp;
    to->link[0] = from->link[0];
    to->link[1] = from->link[1];
    to->stack_start = from->stack_start;
    to->stack_end = from->stack_end;
#if KPROF_MACHINE_HARTS
    to->page_table = from->page_table;
#endif
}

/* walk.c. Anywhere. */
void kprof_walk_stack(struct kprof_walk *walk, struct kprof_arena *arena,
                      const struct kprof_tick *tick);

/*
 * stacks.c and small_stacks.c. Anywhere. They add the ticks to the sample's stack, and give the
 * node that counts it, or that node's number. After 0, the caller must count the sample without a
 * stack.
 */
struct kprof_node *kprof_count_stack(struct kprof_arena *arena, unsigned cpu,
                                     const struct kprof_tick *tick, kprof_u32 ticks);
kprof_u32 kprof_count_small_stack(struct kprof_arena *arena, const struct kprof_interrupted *from,
                                  kprof_u32 ticks);

#endif
