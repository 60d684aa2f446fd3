/* A Cortex-M handler is an ordinary function, so only assembly can find what it interrupted. */
#include "../../include/kprof/kprof.h"
#include "../../kern/compiler.h"

void kprof_sample_frame(const uintfptr_t *frame) __attribute__((__visibility__("hidden")));

/* The hardware has stacked r0 to r3, ip, lr, pc and xPSR. */
KPROF_UNTRACED __attribute__((__used__)) void kprof_sample_frame(const uintfptr_t *frame)
{
    profclock(1, 0, frame[6]);
}

/* clang-format off */
__asm__(
    ".pushsection .text.kprof_sample_exception, \"ax\", %progbits\n"
    ".syntax unified\n"
    ".thumb\n"
    ".balign 2\n"
    ".globl kprof_sample_exception\n"
    ".type kprof_sample_exception, %function\n"
    "kprof_sample_exception:\n"
    "    tst lr, #4\n"
    "    ite eq\n"
    "    mrseq r0, msp\n"
    "    mrsne r0, psp\n"
    "    b kprof_sample_frame\n"
    ".size kprof_sample_exception, . - kprof_sample_exception\n"
    ".popsection\n");
/* clang-format on */
