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
#if __ARM_ARCH < 8
    "    tst lr, #4\n"
    "    ite eq\n"
    "    mrseq r0, msp\n"
    "    mrsne r0, psp\n"
    "    b kprof_sample_frame\n"
#else
    /*
     * TrustZone gives each security state two stacks. In lr, bit 0 says that we are Secure, and
     * bit 6 that the frame is. Bit 3 says that it is a thread's. Bit 2 is our own state's choice
     * of stack for threads, even when that is not what was interrupted.
     */
    "    eor r0, lr, lr, lsr #6\n"
    "    lsls r0, r0, #31\n"
    "    bne 1f\n"
    "    and r0, lr, #12\n"
    "    cmp r0, #12\n"
    "    ite ne\n"
    "    mrsne r0, msp\n"
    "    mrseq r0, psp\n"
    /* After a Non-secure handler, a signature and r4 to r11 may still lie below the frame. */
    "    tst lr, #32\n"
    "    it eq\n"
    "    addeq r0, r0, #40\n"
    "    b kprof_sample_frame\n"
    "1:  tst lr, #1\n"
    "    beq 2f\n"
    "    mrs r0, control_ns\n"
    "    and r0, r0, lr, lsr #2\n"
    "    tst r0, #2\n"
    "    ite eq\n"
    "    mrseq r0, msp_ns\n"
    "    mrsne r0, psp_ns\n"
    "    b kprof_sample_frame\n"
    /* A Secure frame is hidden from us. No text holds lr, so the tick counts as outside. */
    "2:  push {r0, lr}\n"
    "    sub r0, sp, #20\n" /* a frame whose pc is the saved lr */
    "    bl kprof_sample_frame\n"
    "    pop {r0, pc}\n"
#endif
    ".size kprof_sample_exception, . - kprof_sample_exception\n"
    ".popsection\n");
/* clang-format on */
