/* CPU set-up, traps, address spaces and the serial port, on i386 and amd64. */
#include "kernel.h"

#define UART 0x3f8
#define UART_STATUS (UART + 5)
#define UART_RECEIVED 0x01
#define UART_CAN_SEND 0x20
#define DEBUG_EXIT_PORT 0xf4
#define FAULT_WAS_WRITE 0x2

/* From boot.S and entry.S. */
extern uintptr_t boot_root[];
extern char trap_stubs[], nmi_stub[], tick_stub[], profclock_stub[], self_stub[], park_stub[],
    spurious_stub[], syscall_stub[];
extern char first_return[];

BEFORE_TLS void machine_init_cpu(struct cpu *cpu)
{
    segments_init(cpu);
    if (cpu->id == 0) {
        for (size_t vector = 0; vector < 32; vector++)
            gate_set((unsigned)vector, trap_stubs + vector * TRAP_STUB_BYTES, 0);
        gate_set(VECTOR_NMI, nmi_stub, 0);
        gate_set(VECTOR_TICK, tick_stub, 0);
        gate_set(VECTOR_PROFCLOCK, profclock_stub, 0);
        gate_set(VECTOR_SELF, self_stub, 0);
        gate_set(VECTOR_PARK, park_stub, 0);
        gate_set(VECTOR_SPURIOUS, spurious_stub, 0);
        gate_set(VECTOR_SYSCALL, syscall_stub, 3);
    }
    apic_init_cpu();
}

void machine_name_interrupts(void)
{
    kprof_trap_name(KPROF_INTERRUPT, VECTOR_NMI, "NMI");
    kprof_trap_name(KPROF_INTERRUPT, VECTOR_TICK, "tick");
    kprof_trap_name(KPROF_INTERRUPT, VECTOR_PROFCLOCK, "profclock");
}

KPROF_UNTRACED void frame_report_entry(const struct frame *frame)
{
    uintptr_t argument[4];
    unsigned vector = (unsigned)frame->vector;

    if (vector == VECTOR_SYSCALL)
        kprof_trap_enter(KPROF_SYSCALL, (unsigned)frame_syscall(frame, argument), true, frame->pc);
    else
        kprof_trap_enter(vector >= VECTOR_TICK || vector == VECTOR_NMI ? KPROF_INTERRUPT
                                                                       : KPROF_TRAP,
                         vector, frame_is_user(frame), frame->pc);
}

void trap_handler(struct frame *frame)
{
    uintptr_t address;

    __asm__ volatile("mov %%cr2, %0" : "=r"(address));
    if (frame->vector == VECTOR_PAGE_FAULT)
        page_fault(frame, address, frame->error & FAULT_WAS_WRITE);
    else
        bad_trap(frame, (unsigned)frame->vector);
}

void interrupt_handler(struct frame *frame)
{
    kprof_irq_off();
    apic_end_of_interrupt();
    if (frame->vector == VECTOR_TICK)
        timer_tick();
    else if (frame->vector == VECTOR_PROFCLOCK)
        profclock_interrupt(frame);
    else if (frame->vector == VECTOR_PARK)
        park_this_cpu();
    resume_user(frame);
    kprof_irq_on();
}

/* Nothing holds an NMI off. */
KPROF_UNTRACED void frame_undo_delay(const struct frame *frame, struct kprof_registers *registers)
{
    (void)frame;
    (void)registers;
}

void nmi_handler(struct frame *frame)
{
    profclock_interrupt(frame);
}

void machine_init_root(uintptr_t *root)
{
    size_t half = PAGE_BYTES / sizeof *root / 2;

    memcpy(root + half, boot_root + half, PAGE_BYTES / 2);
}

void machine_activate(struct proc *proc)
{
    bool were_on = irq_disable();
    uintptr_t *root = proc && proc->space.root ? proc->space.root : boot_root;

    if (proc)
        segments_set_kernel_stack(user_frame(proc) + 1);
    __asm__ volatile("mov %0, %%cr3" : : "r"(PHYSICAL(root)) : "memory");
    if (were_on)
        irq_enable();
}

/* The hardware reads the page tables itself. */
void machine_map_page(uintptr_t address, uintptr_t pte)
{
    (void)address;
    (void)pte;
}

KPROF_UNTRACED void frame_read(const struct frame *frame, struct kprof_registers *registers)
{
    registers->pc = frame->pc;
    registers->sp = frame_stack_pointer(frame);
    registers->fp = frame->fp;
    registers->is_user = frame_is_user(frame);
}

KPROF_UNTRACED struct frame *frame_of_stub(uintptr_t stub_sp)
{
    return (struct frame *)(stub_sp + STUB_ARGUMENT_BYTES);
}

void frame_init_user(struct frame *frame, uintptr_t pc, uintptr_t sp)
{
    *frame = (struct frame){.pc = pc, .sp = sp, .flags = FLAG_INTERRUPTS};
    frame_set_user_segments(frame);
}

uintptr_t context_init(struct frame *frame)
{
    uintptr_t *sp = (uintptr_t *)frame;

    *--sp = (uintptr_t)first_return;
    sp -= CALLEE_SAVED_REGISTERS;
    return (uintptr_t)memset(sp, 0, CALLEE_SAVED_REGISTERS * sizeof *sp);
}

void fpu_init(struct fpu *fpu)
{
    *fpu = (struct fpu){.control = 0x37f, .mxcsr = 0x1f80};
}

void fpu_save(struct fpu *fpu)
{
    __asm__ volatile("fxsave %0" : "=m"(*fpu));
}

void fpu_restore(const struct fpu *fpu)
{
    __asm__ volatile("fxrstor %0" : : "m"(*fpu));
}

void uart_put(char byte)
{
    while (!(port_read(UART_STATUS) & UART_CAN_SEND))
        cpu_relax();
    port_write(UART, (uint8_t)byte);
}

int uart_get(void)
{
    return port_read(UART_STATUS) & UART_RECEIVED ? port_read(UART) : -1;
}

void machine_power_off(void)
{
    for (;;)
        port_write(DEBUG_EXIT_PORT, 0);
}
