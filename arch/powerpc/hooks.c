/*
 * The 32-bit powerpc entry hook. It is assembly inside a C file so that the core can ship as one.
 *
 * GCC calls it before the prologue, with the call site saved at 4(r1). Only r0, r11, r12, ctr and
 * cr0 are free. It returns through ctr, with the site back in lr. A hit needs no lock and no
 * masking: keys never change, and kern/count.h explains the carry. As for any lwarx, the kernel
 * must cancel the reservation on every return from an interrupt.
 */
#include "hooks.h"

#if KPROF_WITH_MCOUNT

/* clang-format off */
__asm__(
    /* Falls through with cr0 equal if the slot at r12 is this arc's, else goes to `other`. */
    ".macro kprof_compare_arc other\n"
    "    lwz 0, 12(12)\n"
    "    mfctr 11\n"
    "    cmpw 0, 11\n"
    "    bne- \\other\n"
    "    lwz 0, 8(12)\n"
    "    mflr 11\n"
    "    cmpw 0, 11\n"
    ".endm\n"

    ".pushsection .text.kprof_hooks, \"ax\", @progbits\n"
    ".balign 16\n"
    ".globl " POWERPC_MCOUNT "\n"
    ".type " POWERPC_MCOUNT ", @function\n"
    POWERPC_MCOUNT ":\n"
    KPROF_CFI("startproc")
    POWERPC_READ_GATE
    "    cmplwi 0, " KPROF_STRING(KPROF_GATE_ARCS) "\n"
    "    bltctr\n"
#if KPROF_HAS_EVENTS
    "    bgt- 9f\n"
#endif
    ".Lkprof_count_call:\n"
    "    isync\n" /* a branch alone does not keep the loads below after that of the gate */

    "    mflr 0\n"
    "    mulli 0, 0, " KPROF_STRING(KPROF_ARC_MULTIPLIER) "\n"
    "    add 0, 0, 11\n"
    "    lwz 11, (" KPROF_HOOK_MASK ")@l(12)\n"
    "    and 0, 0, 11\n"
    "    lwz 12, " POWERPC_TABLE "\n"
    "    add 12, 12, 0\n"
    "    kprof_compare_arc 3f\n"
    "    bne- 3f\n"
    "1:  lwarx 11, 0, 12\n"
    "    addi 0, 11, 1\n"
    "    stwcx. 0, 0, 12\n"
    "    bne- 1b\n"
    "    xor. 0, 0, 11\n"
    "    bgectr+\n"

    /* The top bit changed. A reader that sees the carry must also see the low word. */
    "    sync\n"
    "    addi 12, 12, 4\n"
    "2:  lwarx 11, 0, 12\n"
    "    addi 11, 11, 1\n"
    "    stwcx. 11, 0, 12\n"
    "    bne- 2b\n"
    "    bctr\n"

    /* Flipping address bits walks the slot's cache line. */
    "3:\n"
    "    .irp flip, 16, 48, 16\n"
    "    xori 12, 12, \\flip\n"
    "    kprof_compare_arc 4f\n"
    "    beq 1b\n"
    "4:\n"
    "    .endr\n"

    "    mflr 11\n"
    POWERPC_CALL_C("kprof_arc_miss", POWERPC_LOAD_TABLE("5"))
    "    bctr\n"
#if KPROF_HAS_EVENTS
    "9:  b kprof_entry_hook\n"
#endif
    KPROF_CFI("endproc")
    ".size " POWERPC_MCOUNT ", . - " POWERPC_MCOUNT "\n"

#ifdef __clang__
    /* Clang makes an ordinary call after the prologue, so the site is in the frame above. */
    KPROF_ASM_FUNCTION("_mcount")
    ".globl mcount\n"
    "mcount:\n"
    "    lis 12, " KPROF_HOOK_GATE "@ha\n"
    "    lwz 0, " KPROF_HOOK_GATE "@l(12)\n"
    "    andi. 0, 0, " KPROF_STRING(KPROF_GATE_ARCS) "\n"
    "    beqlr\n"
    "    isync\n"
    "    lwz 3, 0(1)\n"
    "    lwz 3, 4(3)\n"
    "    mflr 4\n"
    "    b kprof_count_call\n"
    KPROF_ASM_END("_mcount")
#endif

#if KPROF_HAS_EVENTS
    KPROF_ASM_FUNCTION("kprof_count_stub")
    POWERPC_READ_GATE
    "    andi. 0, 0, " KPROF_STRING(KPROF_GATE_ARCS) "\n"
    "    beqctr\n"
    "    b .Lkprof_count_call\n"
    KPROF_ASM_END("kprof_count_stub")
#endif
    ".popsection\n");
/* clang-format on */

#endif
