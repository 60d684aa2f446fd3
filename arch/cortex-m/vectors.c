/* What the vector table can give: the main stack's end, and a way in front of every handler. */
#include "../../kern/events/events.h"

#define VECTOR_TABLE (*(uintfptr_t *volatile *)0xe000ed08) /* 0 on a core without VTOR */

#if KPROF_WITH_STACKS
KPROF_UNTRACED uintfptr_t kprof_main_stack_end(uintfptr_t sp)
{
    uintfptr_t end = *VECTOR_TABLE, main_sp;

    __asm__ volatile("mrs %0, msp" : "=r"(main_sp));
    return sp >= main_sp && sp < end ? end : 0;
}
#endif

#if KPROF_WITH_TRACE

#define FIRST_INTERRUPT 15 /* SysTick. The handlers before it switch tasks, or read the frame */
#define VECTORS_MAX 512
#define CODE_REGION_END 0x20000000u

static const uintfptr_t *own_vectors;
static int is_in_front;

static KPROF_UNTRACED void traced_interrupt(void)
{
    unsigned number;

    __asm__ volatile("mrs %0, ipsr" : "=r"(number));
    kprof_trap_enter(KPROF_INTERRUPT, number, 0, 0);
    ((void (*)(void))own_vectors[number])();
    kprof_trap_leave();
}

int kprof_trace_interrupts(uintfptr_t *table, unsigned count, unsigned sampler)
{
    uintfptr_t *vectors = VECTOR_TABLE, alignment = 128;
    int error;

    while (alignment < count * sizeof *table && count <= VECTORS_MAX)
        alignment *= 2;
    if (!table || count <= FIRST_INTERRUPT || count > VECTORS_MAX ||
        (uintfptr_t)table & (alignment - 1) || is_in_front || vectors == table)
        return KPROF_EINVAL;
    /* A table in RAM may no longer be as the ELF file has it. */
    if ((uintfptr_t)vectors < CODE_REGION_END &&
        (error = kprof_keep_label(KPROF_VECTORS_LABEL, "vectors")))
        return error;
    own_vectors = vectors;
    for (unsigned number = 0; number < count; number++)
        table[number] = number < FIRST_INTERRUPT || number == sampler
                            ? vectors[number]
                            : (uintfptr_t)traced_interrupt;
    __asm__ volatile("dsb" : : : "memory");
    VECTOR_TABLE = table;
    __asm__ volatile("dsb; isb" : : : "memory");
    is_in_front = VECTOR_TABLE == table;
    if (is_in_front)
        return 0;
    VECTOR_TABLE = vectors;
    return KPROF_ENOTSUP;
}

#endif
