/* A Cortex-M handler is an ordinary function, so only assembly can find what it interrupted. */
#include "../../kern/counts/counts.h"

/* A baseline core's branch reaches only 2 KiB. */
#if __ARM_ARCH < 7
#define GO_TO_SAMPLE "ldr r3, =kprof_sample_frame\nbx r3\n.ltorg\n"
#else
#define GO_TO_SAMPLE "b.w kprof_sample_frame\n"
#endif

/* clang-format off */
__asm__(
    ".pushsection .text.kprof_sample_exception, \"ax\", %progbits\n"
    ".syntax unified\n"
    ".thumb\n"
    ".balign 2\n"
    ".globl kprof_sample_exception\n"
    ".type kprof_sample_exception, %function\n"
    "kprof_sample_exception:\n"
#if KPROF_WITH_THREADS || __ARM_ARCH != 7
    "    mov r1, lr\n"
    "    mov r2, r7\n"
#endif
#if __ARM_ARCH == 7
    "    tst lr, #4\n"
    "    ite eq\n"
    "    mrseq r0, msp\n"
    "    mrsne r0, psp\n"
    GO_TO_SAMPLE
#elif __ARM_ARCH < 7
    "    mrs r0, msp\n"
    "    lsls r3, r1, #29\n"
    "    bpl 1f\n"
    "    mrs r0, psp\n"
    "1:\n"
    GO_TO_SAMPLE
#else
    /*
     * TrustZone gives each security state two stacks. In lr, bit 0 says that we are Secure, and
     * bit 6 that the frame is. Bit 3 says that it is a thread's. Bit 2 is our own state's choice
     * of stack for threads, even when that is not what was interrupted.
     */
    "    lsrs r3, r1, #6\n"
    "    eors r3, r1\n"
    "    lsls r3, r3, #31\n"
    "    bne 3f\n"
    "    mrs r0, msp\n"
    "    lsls r3, r1, #29\n" /* bit 3 to the carry, and bit 2 to the sign */
    "    bcc 1f\n"
    "    bpl 1f\n"
    "    mrs r0, psp\n"
    /* After a Non-secure handler, a signature and r4 to r11 may still lie below the frame. */
    "1:  lsls r3, r1, #26\n"
    "    bmi 2f\n"
    "    ldr r2, [r0, #20]\n"
    "    adds r0, #40\n"
    "2:\n"
    GO_TO_SAMPLE
    "3:  lsls r3, r1, #31\n"
    "    beq 4f\n"
    "    mrs r0, msp_ns\n"
    "    lsls r3, r1, #29\n"
    "    bcc 2b\n"
    "    mrs r3, control_ns\n"
    "    lsls r3, r3, #30\n"
    "    bpl 2b\n"
    "    mrs r0, psp_ns\n"
    "    b 2b\n"
    /* A Secure frame is hidden from us. No text holds lr, so the tick counts as outside. */
    "4:  push {r1, lr}\n"
    "    sub sp, #24\n" /* a frame whose pc is the saved r1 */
    "    mov r0, sp\n"
    "    bl kprof_sample_frame\n"
    "    add sp, #24\n"
    "    pop {r0, pc}\n"
#endif
    ".size kprof_sample_exception, . - kprof_sample_exception\n"
    ".popsection\n");
/* clang-format on */
