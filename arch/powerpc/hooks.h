/* What the powerpc hooks share. */
#ifndef KPROF_POWERPC_HOOKS_H
#define KPROF_POWERPC_HOOKS_H

#include "../../kern/hook.h"

/* KPROF_CPU_SLOT is a memory operand, such as 8(13). Expects kprof_hook@ha in r12. */
#ifdef KPROF_CPU_SLOT
#define POWERPC_TABLE KPROF_STRING(KPROF_CPU_SLOT)
#define POWERPC_LOAD_TABLE(reg) "    lwz " reg ", " POWERPC_TABLE "\n"
#else
#define POWERPC_TABLE "(" KPROF_HOOK_TABLE ")@l(12)"
#define POWERPC_LOAD_TABLE(reg) "    lis 12, kprof_hook@ha\n    lwz " reg ", " POWERPC_TABLE "\n"
#endif

/* The hook with GCC's convention. */
#ifdef __clang__
#define POWERPC_MCOUNT "kprof_mcount"
#else
#define POWERPC_MCOUNT "_mcount"
#endif

/* clang-format off */

/* Begins an entry hook: the callee goes to r11 and ctr, the site back to lr, and the gate to r0. */
#define POWERPC_READ_GATE \
    "    mflr 11\n" \
    "    mtctr 11\n" \
    KPROF_CFI("register 65, 66") \
    "    lwz 0, 4(1)\n" \
    "    mtlr 0\n" \
    "    lis 12, " KPROF_HOOK_GATE "@ha\n" \
    "    lwz 0, " KPROF_HOOK_GATE "@l(12)\n"

/*
 * Calls function(r11, ctr, r5), given lr's value at 4(r1) too. `set_r5` runs in a new frame of 48
 * bytes. It changes only r0, r11, r12 and xer. cr1 tells a variadic callee about floating-point
 * arguments. The C code uses none.
 */
#define POWERPC_CALL_C(function, set_r5) \
    "    stwu 1, -48(1)\n" \
    KPROF_CFI("adjust_cfa_offset 48") \
    KPROF_CFI("rel_offset 65, 52") \
    "    .irp reg, 3, 4, 5, 6, 7, 8, 9, 10\n" \
    "    stw \\reg, 4 * \\reg - 4(1)\n" \
    "    .endr\n" \
    "    mfcr 0\n" \
    "    stw 0, 40(1)\n" \
    "    mr 3, 11\n" \
    "    mfctr 4\n" \
    "    stw 4, 44(1)\n" \
    set_r5 \
    "    bl " function "\n" \
    "    lwz 0, 44(1)\n" \
    "    mtctr 0\n" \
    "    lwz 0, 40(1)\n" \
    "    mtcr 0\n" \
    "    .irp reg, 3, 4, 5, 6, 7, 8, 9, 10\n" \
    "    lwz \\reg, 4 * \\reg - 4(1)\n" \
    "    .endr\n" \
    "    addi 1, 1, 48\n" \
    KPROF_CFI("adjust_cfa_offset -48") \
    KPROF_CFI("register 65, 66") \
    "    lwz 0, 4(1)\n" \
    "    mtlr 0\n"
/* clang-format on */

#endif
