/*
 * powerpc: QEMU's ppce500 board with e500mc cores. r13 points at this CPU's struct cpu.
 *
 * The core has no NMI that a timer can raise, so the kernel masks interrupts in software.
 * MSR[EE] is off only in the exception stubs and in the profiling clock's own handler.
 */
#ifndef MACHINE_H
#define MACHINE_H

#define KERNEL_BASE 0x80000000
#define ELF_MACHINE 20
#define PAGE_TABLE_LEVELS 2
#define PAGE_TABLE_BITS 10

/* Page table entries are in the format of MAS3. */
#define PTE_USER 0x22
#define PTE_WRITABLE 0x08

/* Their physical addresses have 0xf above these 32 bits. */
#define CCSR 0xe0000000
#define SPIN_TABLE 0xef000000

#define MSR_EE 0x8000
#define MSR_PR 0x4000
#define MSR_FP 0x2000

#define SPR_DEC 22
#define SPR_DEAR 61
#define SPR_ESR 62
#define SPR_IVPR 63
#define SPR_TIMEBASE 268
#define SPR_CPU 272 /* SPRG0 */
#define SPR_SCRATCH_1 273
#define SPR_SCRATCH_2 274
#define SPR_TSR 336
#define SPR_TCR 340
#define SPR_IVOR0 400
#define SPR_MAS0 624
#define SPR_MAS1 625
#define SPR_MAS2 626
#define SPR_MAS3 627
#define SPR_MAS7 944
#define SPR_MMUCSR0 1012

#define VECTOR_DATA_STORAGE 2
#define VECTOR_INSTRUCTION_STORAGE 3
#define VECTOR_EXTERNAL 4
#define VECTOR_SYSCALL 8
#define VECTOR_DECREMENTER 10
#define VECTOR_DATA_TLB 13
#define VECTOR_INSTRUCTION_TLB 14

/* Bits of cpu->pending. */
#define PENDING_TICK 1
#define PENDING_PROFCLOCK 2

/* r2 less r13. The ABI puts it 0x7000 bytes into the thread-local variables. */
#define THREAD_POINTER (CPU_TLS + 0x7000)

#define SWITCH_FRAME_BYTES 96

#ifndef __ASSEMBLER__
#include "../cpu.h"

struct frame {
    uintptr_t back_chain, callee_link;
    uintptr_t gpr[32];
    uintptr_t cr, lr, ctr, xer, pc, msr, was_masked, vector;
    union {
        uintptr_t address; /* of a fault */
        uintptr_t time;    /* of the profiling clock's interrupt */
    };
    uintptr_t syndrome;
};

struct fpu {
    uint64_t registers[32], status;
};

#define WRITE_SPR(number, value) \
    __asm__ volatile("mtspr %0, %1" : : "i"(number), "r"(value) : "memory")

/* One instruction each, so that the thread cannot move to another CPU halfway. */
#define READ_CPU_FIELD(variable, offset) \
    __asm__ volatile("lwz %0, %1(13)" : "=r"(variable) : "i"(offset) : "memory")
#define WRITE_CPU_FIELD(offset, value) \
    __asm__ volatile("stw %0, %1(13)" : : "r"(value), "i"(offset) : "memory")

static inline struct cpu *this_cpu(void)
{
    struct cpu *cpu;

    READ_CPU_FIELD(cpu, CPU_SELF);
    return cpu;
}

static inline struct proc *this_proc(void)
{
    struct proc *proc;

    READ_CPU_FIELD(proc, CPU_PROC);
    return proc;
}

/* Returns whether they were on. */
PART_OF_CALLER bool irq_mask(void)
{
    uintptr_t was_masked;

    READ_CPU_FIELD(was_masked, CPU_MASKED);
    WRITE_CPU_FIELD(CPU_MASKED, 1);
    return !was_masked;
}

/* The decrementer replays whatever arrived meanwhile. */
PART_OF_CALLER void irq_unmask(void)
{
    uintptr_t pending;

    WRITE_CPU_FIELD(CPU_MASKED, 0);
    READ_CPU_FIELD(pending, CPU_PENDING);
    if (pending)
        WRITE_SPR(SPR_DEC, 1);
}

/* Halts for a microsecond. QEMU has no other way to hand a spinning CPU's turn to the next. */
static inline KPROF_UNTRACED void cpu_relax(void)
{
    WRITE_SPR(SPR_DEC, 400);
    __asm__ volatile("wait" : : : "memory");
}

static inline uint64_t cycles(void)
{
    uint32_t high, low, again;

    do /* NOLINT(bugprone-infinite-loop): it does not see what the assembly writes */
        __asm__ volatile("mfspr %0, 269; mfspr %1, 268; mfspr %2, 269"
                         : "=r"(high), "=r"(low), "=r"(again));
    while (high != again);
    return (uint64_t)high << 32 | low;
}

static inline KPROF_UNTRACED bool frame_is_user(const struct frame *frame)
{
    return frame->msr & MSR_PR;
}

static inline KPROF_UNTRACED uintptr_t frame_syscall(const struct frame *frame,
                                                     uintptr_t argument[4])
{
    for (int index = 0; index < 4; index++)
        argument[index] = frame->gpr[3 + index];
    return frame->gpr[0];
}

static inline void frame_set_result(struct frame *frame, long result)
{
    frame->gpr[3] = (uintptr_t)result;
}

/* Called from entry.S. */
void trap_handler(struct frame *frame);
void interrupt_handler(struct frame *frame);
void defer_tick(void);
void external_handler(struct frame *frame);

/* board.c */
void board_init_cpu(void);
void board_hold_profclock(bool is_held);

/* park.c */
void park_if_asked(void);
#endif

#endif
