/* CPU set-up, traps and the TLB. */
#include "kernel.h"

#define TCR_DECREMENTER 0x04000000
#define ESR_STORE 0x00800000
#define MMUCSR0_FLUSH_TLB0 0x4
#define MAS1_VALID_4K 0x80000100
#define MAS2_COHERENT 0x04
#define TLB0_WAYS 4
#define RETURN_AND_ENTRY_CYCLES 24 /* under icount; they take about 45 instructions */

/* From entry.S. */
extern char first_return[], return_from_trap[];
void vectors_init(void);

BEFORE_TLS void machine_init_cpu(struct cpu *cpu)
{
    cpu->masked = 1;
    WRITE_SPR(SPR_CPU, cpu);
    __asm__ volatile("mr 13, %0; addi 2, 13, %1" : : "r"(cpu), "i"(THREAD_POINTER) : "memory");
    vectors_init();
    board_init_cpu();
    WRITE_SPR(SPR_TCR, TCR_DECREMENTER);
    WRITE_SPR(SPR_DEC, 1);
    __asm__ volatile("wrteei 1" : : : "memory");
}

void machine_name_interrupts(void)
{
    kprof_trap_name(KPROF_INTERRUPT, VECTOR_DECREMENTER, "tick");
    kprof_trap_name(KPROF_INTERRUPT, VECTOR_EXTERNAL, "profclock");
}

KPROF_UNTRACED void frame_report_entry(const struct frame *frame)
{
    uintptr_t argument[4];
    bool is_interrupt = frame->vector == VECTOR_DECREMENTER || frame->vector == VECTOR_EXTERNAL;

    if (frame->vector == VECTOR_SYSCALL)
        kprof_trap_enter(KPROF_SYSCALL, frame_syscall(frame, argument), true, frame->pc);
    else
        kprof_trap_enter(is_interrupt ? KPROF_INTERRUPT : KPROF_TRAP, frame->vector,
                         frame_is_user(frame), frame->pc);
}

void trap_handler(struct frame *frame)
{
    switch (frame->vector) {
    case VECTOR_DATA_TLB:
    case VECTOR_DATA_STORAGE:
        page_fault(frame, frame->address, frame->syndrome & ESR_STORE);
        break;
    case VECTOR_INSTRUCTION_TLB:
    case VECTOR_INSTRUCTION_STORAGE:
        page_fault(frame, frame->pc, false);
        break;
    default:
        bad_trap(frame, frame->vector);
    }
}

/* The kernel needs no page tables. */
void machine_init_root(uintptr_t *root) /* NOLINT(readability-non-const-parameter) */
{
    (void)root;
}

void machine_activate(struct proc *proc)
{
    if (!proc)
        return;
    WRITE_CPU_FIELD(CPU_KERNEL_SP, user_frame(proc) + 1);
    WRITE_SPR(SPR_MMUCSR0, MMUCSR0_FLUSH_TLB0);
    __asm__ volatile("isync" : : : "memory");
}

void machine_map_page(uintptr_t address, uintptr_t pte)
{
    static unsigned victims[CPUS_MAX];

    WRITE_SPR(SPR_MAS0, victims[this_cpu()->id]++ % TLB0_WAYS << 16);
    WRITE_SPR(SPR_MAS1, MAS1_VALID_4K);
    WRITE_SPR(SPR_MAS2, PAGE_DOWN(address) | MAS2_COHERENT);
    WRITE_SPR(SPR_MAS3, pte);
    __asm__ volatile("tlbwe; isync" : : : "memory");
}

KPROF_UNTRACED void frame_read(const struct frame *frame, struct kprof_registers *registers)
{
    registers->pc = frame->pc;
    registers->sp = registers->fp = frame->gpr[1];
    registers->link[0] = frame->lr;
    registers->link[1] = frame->ctr;
    registers->is_user = frame_is_user(frame);
}

/*
 * A sample that comes at once, at the very address to which a trap has returned, fell due during
 * that return. Its frame lies where that trap's did, and holds the same, so it stands for that one.
 */
KPROF_UNTRACED void frame_undo_delay(const struct frame *frame, struct kprof_registers *registers)
{
    const struct cpu *cpu = this_cpu();

    if (frame->vector == VECTOR_EXTERNAL && frame->pc == cpu->left_for &&
        frame->time - cpu->left_at < RETURN_AND_ENTRY_CYCLES) {
        registers->pc = (uintptr_t)return_from_trap;
        registers->sp = registers->fp = (uintptr_t)frame;
        registers->is_user = false;
    }
}

/* A stale link word can point into a stub, but only a trap frame repeats its back chain. */
KPROF_UNTRACED struct frame *frame_of_stub(uintptr_t stub_sp)
{
    struct frame *frame = (struct frame *)stub_sp;

    return frame->back_chain == frame->gpr[1] ? frame : NULL;
}

void frame_init_user(struct frame *frame, uintptr_t pc, uintptr_t sp)
{
    /* The link word holds the return address of the handler that is running now. */
    *frame = (struct frame){
        .callee_link = frame->callee_link, .gpr[1] = sp, .pc = pc, .msr = MSR_EE | MSR_PR | MSR_FP};
}

/* context_switch returns to the address in the link word above its own frame. */
uintptr_t context_init(struct frame *frame)
{
    uintptr_t *sp = memset((char *)frame - SWITCH_FRAME_BYTES, 0, SWITCH_FRAME_BYTES);

    sp[0] = (uintptr_t)frame;
    frame->callee_link = (uintptr_t)first_return;
    return (uintptr_t)sp;
}

void fpu_init(struct fpu *fpu)
{
    *fpu = (struct fpu){0};
}
