/* The C half of syscall_boot.S. It is compiled with -pg, so the NMI's handler uses %gs too. */
#include "syscall_kernel.h"
#include "kprof.h"
#include "pc.h"

extern char text_start[], text_end[], stack_start[], stack_end[];
extern uintfptr_t per_cpu[];

static kprof_u64 arena[8192];
volatile unsigned nmis;

/* The user program writes to neither. */
kprof_u64 user_stack[USER_STACK_BYTES / 8] __attribute__((aligned(16)));
kprof_u64 user_memory[sizeof arena / 8] __attribute__((aligned(64)));

void begin_profile(void);
void system_call(int is_last);
void nmi_handler(uintfptr_t pc, uintfptr_t cs, uintfptr_t sp, uintfptr_t fp);

static KPROF_UNTRACED uintfptr_t *cpu_slot(unsigned cpu)
{
    (void)cpu;
    return &per_cpu[1];
}

KPROF_UNTRACED void begin_profile(void)
{
    static const struct kprof_config config = {.arena = arena,
                                               .arena_bytes = sizeof arena,
                                               .text_start = (uintfptr_t)text_start,
                                               .text_end = (uintfptr_t)text_end,
                                               .rate_hz = 1000,
                                               .cpu_slot = cpu_slot};

    kprof_init(&config);
    kprof_start(KPROF_SAMPLES | KPROF_STACKS | KPROF_ARCS);
}

static KPROF_UNTRACED __attribute__((noinline)) void end_profile(void)
{
    kprof_u64 written = 0;

    kprof_stop();
    kprof_print(pc_put);
    for (unsigned word = 0; word < USER_STACK_BYTES / 8; word++)
        written |= user_stack[word];
    pc_print(written ? "the user's stack is spoilt\n" : "the user's stack is whole\n");
    pc_power_off();
}

void system_call(int is_last)
{
    if (is_last)
        end_profile();
}

void nmi_handler(uintfptr_t pc, uintfptr_t cs, uintfptr_t sp, uintfptr_t fp)
{
    /* Even in kernel mode, sp may be the user's. */
    if (sp >= (uintfptr_t)stack_start && sp <= (uintfptr_t)stack_end)
        kprof_sample_stack(0, pc, sp, fp, 0, (uintfptr_t)stack_end);
    else
        profclock(1, (cs & 3) != 0, pc);
    nmis++;
}
