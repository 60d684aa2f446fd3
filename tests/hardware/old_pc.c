/* A whole i386 kernel, with no interrupts. It says what kprof makes of a PC that lacks something.
 */
#include "kprof.h"
#include "pc.h"

#define IO_APIC ((volatile void *)0xfec00000)

extern char text_start[], text_end[];
void old_pc_main(void);

__asm__(".pushsection .text.boot, \"ax\"\n"
        ".long 0x1badb002, 0, -0x1badb002\n" /* multiboot */
        ".globl boot\n"
        "boot: movl $stack_end, %esp\n"
        "    call old_pc_main\n"
        ".popsection\n");

KPROF_UNTRACED void old_pc_main(void)
{
    static kprof_u64 arena[8192];
    static const struct kprof_config config = {.arena = arena,
                                               .arena_bytes = sizeof arena,
                                               .text_start = (uintfptr_t)text_start,
                                               .text_end = (uintfptr_t)text_end,
                                               .empty_function = kprof_empty_function,
                                               .cycles_hz = 1000000000};

    kprof_init(&config);
    pc_print(kprof_start(KPROF_TIMING) == KPROF_ENOTSUP ? "no counter\n" : "a counter\n");
    /* No device has this pin, so no NMI comes. */
    pc_print(kprof_pit_start_nmi(IO_APIC, 23, 1000) == 1000 ? "an 8254\n" : "no 8254\n");
    pc_power_off();
}
