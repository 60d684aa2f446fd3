/*
 * The entry hook for Cortex-M0 and M23, with the contract of the one in hooks.c. M0 has no ldrex,
 * so it masks interrupts for the addition.
 */
#include "../../kern/hook.h"

#if KPROF_WITH_MCOUNT && !defined(__thumb2__)

/* clang-format off */
__asm__(
    ".pushsection .text.kprof_hooks, \"ax\", %progbits\n"
    ".syntax unified\n"
    ".thumb\n"

    /* Adds 1 to the word at r2 and that offset. Leaves its old value in r0, and its new in r1. */
    ".macro kprof_add_one offset\n"
#if KPROF_HAS_ATOMICS
    "9:  ldrex r0, [r2, #\\offset]\n"
    "    adds r1, r0, #1\n"
    "    strex r3, r1, [r2, #\\offset]\n"
    "    cmp r3, #0\n"
    "    bne 9b\n"
#else
    "    mrs r3, primask\n"
    "    cpsid i\n"
    "    ldr r0, [r2, #\\offset]\n"
    "    adds r1, r0, #1\n"
    "    str r1, [r2, #\\offset]\n"
    "    msr primask, r3\n"
#endif
    ".endm\n"

    /* Goes to the label unless the slot at r2 is that of the arc in r0 and r1. */
    ".macro kprof_compare_arc otherwise\n"
    "    ldr r3, [r2, #12]\n"
    "    cmp r3, r1\n"
    "    bne \\otherwise\n"
    "    ldr r3, [r2, #8]\n"
    "    cmp r3, r0\n"
    "    bne \\otherwise\n"
    ".endm\n"

    ".balign 4\n"
    ".weak __gnu_mcount_nc\n"
    ".type __gnu_mcount_nc, %function\n"
    "__gnu_mcount_nc:\n"
    ".Lkprof_mcount:\n"
    "    push {r0, r1, r2, r3, lr}\n"
    "    ldr r3, 6f\n"
    "    ldr r0, [r3]\n"
    "    lsls r0, r0, #31\n"
    "    beq 2f\n"
    "    ldr r0, [sp, #20]\n"
    "    lsrs r0, r0, #1\n"
    "    lsls r0, r0, #1\n"
    "    mov r1, lr\n"
    "    subs r1, #1\n"
    "    ldr r2, 7f\n"
    "    muls r2, r0, r2\n"
    "    adds r2, r1\n"
    "    ldr r3, [r3, #4]\n"
    "    ands r2, r3\n"
    "    ldr r3, 6f\n"
    "    ldr r3, [r3, #8]\n"
    "    adds r2, r3\n"
    "    kprof_compare_arc 4f\n"
    "1:  kprof_add_one 0\n"
    "    eors r0, r1\n"
    "    bmi 3f\n"
    "2:  ldr r0, [sp, #16]\n"
    "    mov ip, r0\n"
    "    ldr r0, [sp, #20]\n"
    "    mov lr, r0\n"
    "    pop {r0, r1, r2, r3}\n"
    "    add sp, #8\n"
    "    bx ip\n"

    /* The top bit changed. */
    "3:  dmb\n"
    "    kprof_add_one 4\n"
    "    b 2b\n"

    /* Flipping address bits walks the slot's cache line. */
    "4:\n"
    "    .irp flip, 16, 48, 16\n"
    "    movs r3, #\\flip\n"
    "    eors r2, r3\n"
    "    kprof_compare_arc 5f\n"
    "    b 1b\n"
    "5:\n"
    "    .endr\n"
    "    ldr r2, 6f\n"
    "    ldr r2, [r2, #8]\n"
    "    bl kprof_arc_miss\n"
    "    b 2b\n"
    ".size __gnu_mcount_nc, . - __gnu_mcount_nc\n"

#ifdef __clang__
    /* Clang's usual hook is an ordinary call, from a function whose frame record is at r7. */
    ".weak mcount\n"
    ".type mcount, %function\n"
    "mcount:\n"
    "    ldr r0, 6f\n"
    "    ldr r0, [r0]\n"
    "    lsls r0, r0, #31\n"
    "    bne 1f\n"
    "    bx lr\n"
    "1:  mov r0, sp\n"
    "    subs r1, r7, r0\n"
    "    mov r0, lr\n" /* without a frame pointer there is no known caller */
    "    lsrs r2, r1, #16\n"
    "    lsls r1, r1, #30\n"
    "    orrs r1, r2\n"
    "    bne 2f\n"
    "    ldr r0, [r7, #4]\n"
    "2:  push {r0}\n"
    "    b .Lkprof_mcount\n"
    ".size mcount, . - mcount\n"
#endif
    ".balign 4\n"
    "6:  .word kprof_hook\n"
    "7:  .word " KPROF_STRING(KPROF_ARC_MULTIPLIER) "\n"
    ".popsection\n");
/* clang-format on */

KPROF_STATIC_ASSERT(frame_test, KPROF_HOOKED_FRAME_BYTES == 1 << 16);

#endif
