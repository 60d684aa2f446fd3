/*
 * The entry hook for Cortex-M3 and up. GCC pushes the site and calls it after the prologue; only
 * ip and the flags are free. An exception cancels a ldrex, and kern/count.h explains the carry.
 */
#include "../../kern/hook.h"

#ifdef KPROF_CPU_SLOT
#error "Cortex-M has no per-CPU slot; all cores share one arc table"
#endif

#if KPROF_WITH_MCOUNT && defined(__thumb2__)

/* clang-format off */
__asm__(
    ".pushsection .text.kprof_hooks, \"ax\", %progbits\n"
    ".syntax unified\n"
    ".thumb\n"

    /* Falls through with the flags equal if the slot at ip is that of the arc in r0 and r1. */
    ".macro kprof_compare_arc\n"
    "    ldrd r2, r3, [ip, #8]\n"
    "    cmp r2, r0\n"
    "    it eq\n"
    "    cmpeq r3, r1\n"
    ".endm\n"

    ".balign 4\n"
    ".globl __gnu_mcount_nc\n"
    ".type __gnu_mcount_nc, %function\n"
    "__gnu_mcount_nc:\n"
    "    push {r0, r1, r2, r3, lr}\n"
    "    ldr r3, 6f\n"
    "    ldm r3, {r0, r2, r3}\n" /* the gate, the mask and the table */
    "    lsls r0, r0, #31\n"
    "    beq 2f\n"
    "    ldr r0, [sp, #20]\n"
    "    bic r0, r0, #1\n"
    "    bic r1, lr, #1\n"
    "    movw ip, #" KPROF_STRING(KPROF_ARC_MULTIPLIER) "\n"
    "    mla ip, r0, ip, r1\n"
    "    and ip, ip, r2\n"
    "    add ip, ip, r3\n"
    "    kprof_compare_arc\n"
    "    bne 4f\n"
    "1:  ldrex r0, [ip]\n"
    "    adds r1, r0, #1\n"
    "    strex r2, r1, [ip]\n"
    "    cbnz r2, 5f\n"
    "    eors r0, r0, r1\n"
    "    bmi 3f\n"
    "2:  pop {r0, r1, r2, r3, ip, lr}\n"
    "    bx ip\n"
    "5:  b 1b\n"

    /* The top bit changed. */
    "3:  dmb\n"
    "    ldrex r0, [ip, #4]\n"
    "    adds r0, r0, #1\n"
    "    strex r2, r0, [ip, #4]\n"
    "    cmp r2, #0\n"
    "    bne 3b\n"
    "    b 2b\n"

    /* Flipping address bits walks the slot's cache line. */
    "4:\n"
    "    .irp flip, 16, 48, 16\n"
    "    eor ip, ip, #\\flip\n"
    "    kprof_compare_arc\n"
    "    beq 1b\n"
    "    .endr\n"
    "    ldr r2, 6f\n"
    "    ldr r2, [r2, #8]\n"
    "    bl kprof_arc_miss\n"
    "    b 2b\n"
    ".balign 4\n"
    "6:  .word kprof_hook\n"
    ".size __gnu_mcount_nc, . - __gnu_mcount_nc\n"

#ifdef __clang__
    /* Clang's usual hook is an ordinary call, from a function whose frame record is at r7. */
    ".globl mcount\n"
    ".type mcount, %function\n"
    "mcount:\n"
    "    ldr r0, 6b\n"
    "    ldr r0, [r0]\n"
    "    lsls r0, r0, #31\n"
    "    it eq\n"
    "    bxeq lr\n"
    "    mov r0, sp\n"
    "    subs r0, r7, r0\n"
    "    ror r0, r0, #2\n" /* so that one comparison tests the alignment too */
    "    cmp r0, #" KPROF_STRING(KPROF_HOOKED_FRAME_BYTES) " / 4\n"
    "    ite lo\n"
    "    ldrlo r0, [r7, #4]\n"
    "    movhs r0, lr\n" /* no frame pointer, so no known caller */
    "    push {r0}\n"
    "    b __gnu_mcount_nc\n"
    ".size mcount, . - mcount\n"
#endif
    ".popsection\n");
/* clang-format on */

#endif
