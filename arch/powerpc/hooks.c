/*
 * The 32-bit powerpc entry hook. It is assembly inside a C file so that the core can ship as one.
 *
 * GCC calls it before the prologue, with the call site saved at 4(r1). Only r0, r11, r12, ctr and
 * cr0 are free. It returns through ctr, with the site back in lr. A hit needs no lock and no
 * masking: keys never change, and kern/count.h explains the carry. As for any lwarx, the kernel
 * must cancel the reservation on every return from an interrupt.
 */
#include "../../kern/hook.h"

/* KPROF_CPU_SLOT is a memory operand, such as 8(13). Expects kprof_hook@ha in r12. */
#ifdef KPROF_CPU_SLOT
#define POWERPC_TABLE KPROF_STRING(KPROF_CPU_SLOT)
#else
#define POWERPC_TABLE "(" KPROF_HOOK_TABLE ")@l(12)"
#endif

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
    ".globl _mcount\n"
    ".type _mcount, @function\n"
    "_mcount:\n"
    KPROF_CFI("startproc")
    "    mflr 11\n"
    "    mtctr 11\n"
    KPROF_CFI("register 65, 66")
    "    lwz 0, 4(1)\n"
    "    mtlr 0\n"
    "    lis 12, " KPROF_HOOK_GATE "@ha\n"
    "    lwz 0, " KPROF_HOOK_GATE "@l(12)\n"
    "    cmpwi 0, " KPROF_STRING(KPROF_GATE_ARCS) "\n"
    "    bnectr\n"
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

    /* cr1 tells a variadic callee about floating-point arguments. The C code uses none. */
    "    stwu 1, -48(1)\n"
    KPROF_CFI("def_cfa_offset 48")
    KPROF_CFI("offset 65, 4")
    "    .irp reg, 3, 4, 5, 6, 7, 8, 9, 10\n"
    "    stw \\reg, 4 * \\reg - 4(1)\n"
    "    .endr\n"
    "    mfcr 0\n"
    "    stw 0, 40(1)\n"
    "    mflr 3\n"
    "    mfctr 4\n"
    "    stw 4, 44(1)\n"
    "    lis 12, kprof_hook@ha\n"
    "    lwz 5, " POWERPC_TABLE "\n"
    "    bl kprof_arc_miss\n"
    "    lwz 0, 44(1)\n"
    "    mtctr 0\n"
    "    lwz 0, 40(1)\n"
    "    mtcr 0\n"
    "    .irp reg, 3, 4, 5, 6, 7, 8, 9, 10\n"
    "    lwz \\reg, 4 * \\reg - 4(1)\n"
    "    .endr\n"
    "    addi 1, 1, 48\n"
    KPROF_CFI("def_cfa_offset 0")
    KPROF_CFI("register 65, 66")
    "    lwz 0, 4(1)\n"
    "    mtlr 0\n"
    "    bctr\n"
    KPROF_CFI("endproc")
    ".size _mcount, . - _mcount\n"
    ".popsection\n");
/* clang-format on */
