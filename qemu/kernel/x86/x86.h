/* What i386 and amd64 have in common. */
#ifndef X86_H
#define X86_H

#define PTE_USER 0x5 /* present, and open to user mode */
#define PTE_WRITABLE 0x2
#define PTE_KERNEL_TABLE 0x3
#define PTE_KERNEL_LARGE 0x83
#define PTE_DEVICE_LARGE 0x9b
#define DEVICE_MEMORY 0xfec00000 /* both APICs lie in the 4 MiB from here */

#define SELECTOR_KERNEL_CODE 0x08
#define SELECTOR_KERNEL_DATA 0x10
#define SELECTOR_USER_CODE 0x1b
#define SELECTOR_USER_DATA 0x23
#define SELECTOR_CPU 0x28 /* i386: based at this CPU's struct cpu */
#define SELECTOR_TSS 0x30
#define SELECTOR_TLS 0x38 /* i386 */

#define VECTOR_NMI 2
#define VECTOR_PAGE_FAULT 14
#define VECTOR_TICK 32
#define VECTOR_PROFCLOCK 33
#define VECTOR_SELF 34
#define VECTOR_PARK 35
#define VECTOR_SPURIOUS 47
#define VECTOR_SYSCALL 0x80
#define TRAP_STUB_BYTES 16

#define TRAMPOLINE 0x8000 /* where the other CPUs start, in real mode */
#define FLAG_INTERRUPTS 0x200

#ifndef __ASSEMBLER__
#include "../cpu.h"

struct fpu {
    uint16_t control, unused[11];
    uint32_t mxcsr;
    uint8_t registers[484];
} __attribute__((aligned(16)));

struct table_register {
    uint16_t limit;
    const void *base;
} __attribute__((packed));

/* One instruction, so that the thread cannot move to another CPU halfway. */
#define READ_CPU_FIELD(variable, offset) \
    __asm__ volatile("mov %%" CPU_SEGMENT ":%c1, %0" : "=r"(variable) : "i"(offset) : "memory")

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
    uintptr_t flags;

    __asm__ volatile("pushf; pop %0; cli" : "=r"(flags) : : "memory");
    return flags & FLAG_INTERRUPTS;
}

PART_OF_CALLER void irq_unmask(void)
{
    __asm__ volatile("sti" : : : "memory");
}

static inline void cpu_relax(void)
{
    __asm__ volatile("pause" : : : "memory");
}

static inline uint64_t cycles(void)
{
    uint32_t low, high;

    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
    return (uint64_t)high << 32 | low;
}

static inline void port_write(uint16_t port, uint8_t value)
{
    __asm__ volatile("outb %0, %1" : : "a"(value), "Nd"(port));
}

static inline uint8_t port_read(uint16_t port)
{
    uint8_t value;

    __asm__ volatile("inb %1, %0" : "=a"(value) : "Nd"(port));
    return value;
}

struct frame;

/* x86/apic.c */
void apic_init_cpu(void);
void apic_send(unsigned id, uint32_t command);

/* x86/park.c */
void park_this_cpu(void);

/* x86/cpu.c, called from entry.S */
void trap_handler(struct frame *frame);
void interrupt_handler(struct frame *frame);
void nmi_handler(struct frame *frame);
void apic_end_of_interrupt(void);

/* NAME/segments.c */
void segments_init(struct cpu *cpu);
void segments_set_kernel_stack(void *top);
void gate_set(unsigned vector, const void *stub, unsigned privilege);
#endif

#endif
