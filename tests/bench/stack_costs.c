/*
 * Returns the instructions in ROUNDS samples of a stack that the tree has, with that many frames.
 * If their number is negative, in as many bills.
 */
#include <kprof/kprof.h>

#include "kernel.h"

#define ROUNDS 6400

static struct kprof_registers registers;
static uint64_t spent;

static KPROF_UNTRACED __attribute__((noipa)) void ignore_sample(const struct kprof_tick *tick)
{
    (void)tick;
}

static KPROF_UNTRACED __attribute__((noipa)) uint64_t
time_samples(void (*take)(const struct kprof_tick *), const struct kprof_tick *tick)
{
    uint64_t start = cycles();

    for (long sample = 0; sample < ROUNDS; sample++)
        take(tick);
    return cycles() - start;
}

/* As if its caller had been interrupted at this call, with the return address as a hint. */
static KPROF_UNTRACED __attribute__((noipa)) void sample_caller(void)
{
    uintptr_t *own = __builtin_frame_address(0), pc = (uintptr_t)__builtin_return_address(0);
    struct kprof_tick tick = {.pc = pc, .registers = &registers};

    tick.cpu = this_cpu()->id;
    tick.process = &this_proc()->profil;
    tick.thread = (unsigned)this_proc()->pid;
    registers.sp = registers.stack_start = (uintptr_t)(own + 1);
    registers.stack_end = (uintptr_t)this_proc()->stack + STACK_BYTES;
    registers.fp = own[0];
    registers.link[0] = pc;
    kprof_sample(&tick);
    spent = time_samples(kprof_sample, &tick) - time_samples(ignore_sample, &tick);
}

static KPROF_UNTRACED __attribute__((noipa)) uint64_t time_bills(int is_real)
{
    uint64_t start = cycles();

    for (long bill = 0; bill < ROUNDS; bill++) {
        if (is_real)
            kprof_bill(KPROF_READY(ALLOC), 4096, 4096);
        __asm__ volatile("");
    }
    return cycles() - start;
}

/* The outermost of these ends the chain of frame pointers while it runs. */
static KPROF_UNTRACED __attribute__((noipa)) void descend(long depth, long frames)
{
    volatile uintptr_t *link = __builtin_frame_address(0), outer = *link;

    /* On powerpc, a return address lies in the caller's frame. */
    if (depth == 1 + (ELF_MACHINE != 20))
        *link = 0;
    if (depth < (frames < 0 ? -frames - 1 : frames))
        descend(depth + 1, frames);
    else if (frames < 0)
        spent = time_bills(1) - time_bills(0);
    else
        sample_caller();
    *link = outer;
}

long kbench_extra(long frames)
{
    irq_disable();
    descend(1, frames);
    irq_enable();
    return (long)(spent * 1000000000 / cycles_hz);
}
