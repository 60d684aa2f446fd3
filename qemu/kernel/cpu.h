/* The state of one CPU, and the physical memory map. Assembly includes this too. */
#ifndef CPU_H
#define CPU_H

#define CPUS_MAX 8
#define TICK_HZ 1000
#define PAGE_BYTES 4096
#define STACK_BYTES 16384

/* Physical addresses. The launcher knows DISK_START and DISK_END too. */
#define MODULE_MEMORY 0x07c00000 /* free pages end here */
#define DISK_START 0x08000000
#define DISK_END 0x0f000000

#define MODULE_BYTES 0x400000
#define MODULE_BASE (KERNEL_BASE + 0x40000000)

#define CPU_SELF 0
#define CPU_KPROF_SLOT __SIZEOF_POINTER__ /* the build passes this as KPROF_CPU_SLOT */
#define CPU_PROC (2 * __SIZEOF_POINTER__)
#define CPU_KERNEL_SP (3 * __SIZEOF_POINTER__)
#define CPU_MASKED (4 * __SIZEOF_POINTER__)
#define CPU_PENDING (5 * __SIZEOF_POINTER__)
#define CPU_LEFT_AT (6 * __SIZEOF_POINTER__)
#define CPU_LEFT_FOR (7 * __SIZEOF_POINTER__)
#define CPU_TLS (8 * __SIZEOF_POINTER__)

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Only its own CPU writes it. */
struct cpu {
    struct cpu *self;
    uintptr_t kprof_slot;
    struct proc *proc;
    uintptr_t kernel_sp;         /* powerpc: where a trap from user mode puts its frame */
    uintptr_t masked;            /* powerpc: interrupts are off, in software */
    uintptr_t pending;           /* powerpc: one arrived meanwhile */
    uintptr_t left_at, left_for; /* powerpc: the time and the address of the last trap's return */
    uintptr_t tls[2]; /* the value profiler's variable, which is the only thread-local one */
    void *tls_end;    /* x86: the thread pointer points here, and so does this */

    unsigned id;
    volatile bool started;
    bool irq_were_on;
    volatile unsigned ticks;
    unsigned irq_depth; /* spinlocks held */
    uintptr_t scheduler_sp, stack_end;
    unsigned profclock_periods; /* that it has accounted for */
} __attribute__((aligned(64)));

#define PART_OF_CALLER static inline __attribute__((always_inline, no_instrument_function))

/* For code that runs before the thread pointer is set. */
#ifdef PROFILE_VALUES
#define BEFORE_TLS __attribute__((no_profile_instrument_function))
#else
#define BEFORE_TLS
#endif

extern struct cpu cpus[CPUS_MAX];
extern unsigned cpu_count;
#endif

#endif
