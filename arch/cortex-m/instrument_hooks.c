/*
 * The hooks of -finstrument-functions, for a trace on one core with Thumb-2. They take the steps
 * of kern/events/instrument.c in fewer instructions than a compiler does.
 */
#include "../../kern/events/events.h"

#if KPROF_INSTRUMENTS_IN_ASM

KPROF_STATIC_ASSERT(glance_fields, __builtin_offsetof(struct kprof_cycle_source, flip) == 8 &&
                                       __builtin_offsetof(struct kprof_cycle_source, glance) == 16);

/* clang-format off */
__asm__(
    ".pushsection .text.kprof_hooks, \"ax\", %progbits\n"
    ".syntax unified\n"
    ".thumb\n"

    /* r4 is the arc table and then the timeline, r5 the head, r6 the word, and r0 the time. */
    ".macro kprof_instrument_hook name, operation, slowly\n"
    ".balign 4\n"
    ".globl \\name\n"
    ".type \\name, %function\n"
    "\\name:\n"
    "    ldr r3, 4f\n"
    "    ldr r2, [r3]\n"
    "    cmp r2, #" KPROF_STRING(KPROF_GATE_TRACE) "\n"
    "    bne 2f\n"
    "    push {r3, r4, r5, r6, r7, lr}\n"
    "    \\operation r6, r0, #3\n"
    "    adds r6, #4\n"
    "    dsb\n"
    "    isb\n"
    "    ldr r4, [r3, #8]\n"
    "    ldr r5, [r4, #" KPROF_RING_HEAD "]\n"
    "    ldr r7, 5f\n"
    "    ldr r2, [r7, #16]\n"
    "    blx r2\n"
    "    dsb\n"
    "    ldm r7, {r2, r3, r7, ip}\n" /* the two words of the position, the flip and the mask */
    "    eors r0, r7\n"
    "    eor r2, r2, r0, lsr #24\n"
    "    and r2, ip, r2, ror #8\n"
    "    orrs r2, r1\n"
    "    add r2, r4\n"
    "    ldrd r1, r3, [r4, #" KPROF_RING_TAG "]\n" /* and the key */
    "    cmp r2, r3\n"
    "    bne 1f\n"
    "    subs r4, #" KPROF_STRING(KPROF_TIMELINE_BELOW) "\n"
    "    adds r3, r5, #8\n"
    "    bgt 1f\n"
    "    ldrex r2, [r4]\n"
    "    cmp r2, r5\n"
    "    bne 1f\n"
    "    strex r2, r3, [r4]\n"
    "    cbnz r2, 1f\n"
    "    eors r1, r6\n"
    "    add r4, r5\n"
    "    strd r0, r1, [r4]\n"
    "    pop {r3, r4, r5, r6, r7, pc}\n"

    "1:  movs r0, #1\n"
    "    mov r1, r6\n"
    "    movs r2, #0\n"
    "    pop {r3, r4, r5, r6, r7, lr}\n"
    "    b kprof_ring_put\n"

    "2:  cbz r2, 3f\n"
    "    bic r2, lr, #1\n"
    "    b \\slowly\n"
    "3:  bx lr\n"
    ".balign 4\n"
    "4:  .word kprof_hook\n"
    "5:  .word kprof_cycle_source\n"
    ".size \\name, . - \\name\n"
    ".endm\n"

    "kprof_instrument_hook __cyg_profile_func_enter, bic, kprof_enter_slowly\n"
    "kprof_instrument_hook __cyg_profile_func_exit, orr, kprof_exit_slowly\n"
    ".popsection\n");
/* clang-format on */

#endif
