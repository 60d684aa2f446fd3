/*
 * Samples a kernel in supervisor mode from the timer of machine mode, which that kernel cannot
 * mask. Nothing here uses the kernel's stack, its gp or its tp.
 */
#include "../../include/kprof/clock.h"
#include "../../kern/arena/root.h"
#include "../../kern/divide.h"

#if KPROF_MACHINE_HARTS

#define CLINT_MTIMECMP (0x4000 / 8)
#define CLINT_MTIME (0xbff8 / 8)
#define MIE_TIMER 0x80
#define MIP_SUPERVISOR_SOFTWARE 2
#define MSTATUS_MODE(status) ((status) >> 11 & 3)
#define MODE_USER 0
#define MODE_SUPERVISOR 1

/* Without the port's stack_end, a walk may read this far, wherever pages are mapped. */
#define DEFAULT_STACK_BYTES 16384

/* What a sample needs beside its frames, with 512 bytes to spare for the port's callbacks. */
#ifdef __OPTIMIZE__
#define SAMPLE_STACK_BYTES 1536
#else
#define SAMPLE_STACK_BYTES 4096
#endif

/* These are spelt so that they need no Zicsr in -march. A CSR's number is a signed immediate. */
#define CSR_MSTATUS "0x300"
#define CSR_MIE "0x304"
#define CSR_MTVEC "0x305"
#define CSR_MSCRATCH "0x340"
#define CSR_MEPC "0x341"
#define CSR_MCAUSE "0x342"
#define CSR_MIP "0x344"
#define CSR_SATP "0x180"
#define CSR_MHARTID "0xf14 - 0x1000"
#define CSR_SWAP(to, csr, from) ".insn i 0x73, 1, " to ", " from ", " csr "\n"
#define CSR_SET(to, csr, from) ".insn i 0x73, 2, " to ", " from ", " csr "\n"
#define READ_CSR(csr)                                               \
    __extension__({                                                 \
        uintfptr_t value;                                           \
        __asm__ volatile(CSR_SET("%0", csr, "zero") : "=r"(value)); \
        value;                                                      \
    })

/* What the trap saves, by the registers' numbers. In the place of x0 is the gp that it loads. */
struct machine_frame {
    uintfptr_t registers[32];
};

static struct machine_hart {
    uintfptr_t stack[(SAMPLE_STACK_BYTES + 9 * KPROF_STACK_DEPTH) / 16 * 2];
    struct machine_frame frame;
    volatile kprof_u64 *clint;
    kprof_u64 sample_due, tick_due;
    kprof_u32 period, tick_period;
} __attribute__((__aligned__(16))) machine_harts[KPROF_MACHINE_HARTS];

void kprof_machine_trap(void) __attribute__((__visibility__("hidden")));
void kprof_machine_sample(const struct machine_frame *frame)
    __attribute__((__visibility__("hidden")));

KPROF_INLINE void arm_machine_timer(const struct machine_hart *own, uintfptr_t hart)
{
    own->clint[CLINT_MTIMECMP + hart] =
        own->tick_period && own->tick_due < own->sample_due ? own->tick_due : own->sample_due;
}

/* One timer serves both deadlines. Returns 0 if no sample is due, and else 1 + periods missed. */
KPROF_INLINE unsigned serve_deadlines(struct machine_hart *own, uintfptr_t hart)
{
    kprof_u64 now = own->clint[CLINT_MTIME], late = now - own->sample_due, periods = 0;

    if (own->tick_period && now >= own->tick_due) {
        own->tick_due += own->tick_period;
        __asm__ volatile(CSR_SET("zero", CSR_MIP, "%0") : : "r"(MIP_SUPERVISOR_SOFTWARE));
    }
    if (now >= own->sample_due) {
        periods = kprof_divide(&late, own->period);
        own->sample_due += periods++ * own->period + kprof_jitter(own->period);
    }
    arm_machine_timer(own, hart);
    return (unsigned)periods;
}

KPROF_UNTRACED __attribute__((__used__)) void
kprof_machine_sample(const struct machine_frame *frame)
{
    uintfptr_t hart = READ_CSR(CSR_MHARTID), mode = MSTATUS_MODE(READ_CSR(CSR_MSTATUS));
    struct kprof_registers at;
    struct kprof_tick tick;
    unsigned periods = serve_deadlines(&machine_harts[hart], hart);

    if (!periods || !KPROF_ACQUIRE(&kprof_core.sampling))
        return;
    kprof_zero(&at, sizeof at);
    kprof_zero(&tick, sizeof tick);
    tick.missed = periods - 1;
    at.page_table = mode == MODE_SUPERVISOR ? READ_CSR(CSR_SATP) : 0;
    at.link[0] = frame->registers[1];
    at.sp = at.stack_start = frame->registers[2];
    at.link[1] = frame->registers[5];
    at.fp = frame->registers[8];
    at.stack_end = kprof_core.stack_end ? kprof_core.stack_end(at.sp) : at.sp + DEFAULT_STACK_BYTES;
    tick.pc = kprof_physical_code(at.page_table, READ_CSR(CSR_MEPC));
    tick.state = mode == MODE_USER ? KPROF_IN_USER : KPROF_IN_KERNEL;
    tick.cpu = (unsigned)hart;
    tick.thread = kprof_core.current_thread ? kprof_core.current_thread() : 0;
    tick.registers = mode == MODE_USER ? 0 : &at;
    kprof_sample(&tick);
}

/* clang-format off */
__asm__(
    ".pushsection .text.kprof_machine_trap, \"ax\", @progbits\n"
    ".macro kprof_each_saved operation\n"
    "    .irp number, 1, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15, 16, 17, 28, 29, 30, 31\n"
    "    \\operation x\\number, 8 * \\number(sp)\n"
    "    .endr\n"
    ".endm\n"
    KPROF_ASM_FUNCTION("kprof_machine_trap")
    CSR_SWAP("sp", CSR_MSCRATCH, "sp")
    "    kprof_each_saved sd\n"
    "    sd gp, 24(sp)\n"
    "    ld gp, 0(sp)\n"
    CSR_SWAP("t0", CSR_MSCRATCH, "sp")
    "    sd t0, 16(sp)\n"
    /* Only the timer is enabled. An exception that the kernel did not delegate stops the hart. */
    CSR_SET("t0", CSR_MCAUSE, "zero")
    "1:  bgez t0, 1b\n"
    "    mv a0, sp\n"
    "    call kprof_machine_sample\n"
    "    ld t0, 0(sp)\n"
    "    sc.d zero, t0, (sp)\n" /* cancels any reservation */
    "    ld gp, 24(sp)\n"
    "    kprof_each_saved ld\n"
    "    ld sp, 16(sp)\n"
    "    mret\n"
    KPROF_ASM_END("kprof_machine_trap")
    ".popsection\n");
/* clang-format on */

KPROF_UNTRACED int kprof_clint_start(volatile void *clint, kprof_u32 period, kprof_u32 tick_period)
{
    uintfptr_t hart = READ_CSR(CSR_MHARTID);
    struct machine_hart *own;

    if (hart >= KPROF_MACHINE_HARTS || period == 0 || period >> 31)
        return KPROF_EINVAL;
    own = &machine_harts[hart];
    own->clint = clint;
    own->period = period;
    __asm__ volatile("mv %0, gp" : "=r"(own->frame.registers[0]));
    own->tick_period = tick_period;
    own->sample_due = own->clint[CLINT_MTIME] + period;
    own->tick_due = own->sample_due - period + tick_period;
    arm_machine_timer(own, hart);
    __asm__ volatile(CSR_SWAP("zero", CSR_MSCRATCH, "%0") CSR_SWAP("zero", CSR_MTVEC, "%1")
                         CSR_SET("zero", CSR_MIE, "%2")
                     :
                     : "r"(&own->frame), "r"(kprof_machine_trap), "r"(MIE_TIMER)
                     : "memory");
    return 0;
}

#endif
