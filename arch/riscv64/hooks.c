/*
 * The riscv64 entry hook. Compilers call it after the prologue as an ordinary function, so the
 * argument and temporary registers are free. A hit is one atomic addition, as on amd64.
 */
#include "hooks.h"

#if KPROF_WITH_MCOUNT

/* clang-format off */
__asm__(
    ".pushsection .text.kprof_hooks, \"ax\", @progbits\n"
    ".option push\n"
    ".option norelax\n" /* gp may be the user's */

    /* For the macros of kprof/asm.h, whatever the compiler: the site is in a0. */
    KPROF_ASM_FUNCTION("_mcount")
#ifdef __clang__
    "    lw t1, kprof_hook\n"
    "    beqz t1, 2f\n"
    /* Clang passes no site. It is in the frame; without a frame pointer the caller is unknown. */
    "    mv a0, ra\n"
    "    sub t1, s0, sp\n"
    "    addi t1, t1, -16\n"
    "    li t2, -" KPROF_STRING(KPROF_HOOKED_FRAME_BYTES) " + 15\n"
    "    and t1, t1, t2\n" /* nonzero if too far or not aligned */
    "    bnez t1, kprof_mcount\n"
    "    ld a0, -8(s0)\n"
#endif
    ".globl kprof_mcount\n"
    "kprof_mcount:\n"
    "    lla t0, kprof_hook\n"
    "    lw t1, 0(t0)\n"
    "    andi t1, t1, " KPROF_STRING(KPROF_GATE_ARCS) "\n"
    "    beqz t1, 2f\n"
    "    fence r, r\n" /* a branch alone does not keep the loads below after that of the gate */
    "    li t2, " KPROF_STRING(KPROF_ARC_MULTIPLIER) "\n"
    "    mul t2, t2, a0\n"
    "    add t2, t2, ra\n"
    "    ld a3, 8(t0)\n"
    "    ld a2, " RISCV_TABLE "\n"
    "    and a3, a3, t2\n"
    "    add a3, a3, a2\n"
    "    ld a4, 8(a3)\n"
    "    bne a4, t2, 3f\n"
    "1:  amoadd.d zero, t1, (a3)\n"
    "2:  ret\n"
    /* Flipping address bits walks the slot's cache line. */
    "3:\n"
    "    .irp flip, 16, 48, 16\n"
    "    xori a3, a3, \\flip\n"
    "    ld a4, 8(a3)\n"
    "    beq a4, t2, 1b\n"
    "    .endr\n"
    "    mv a1, ra\n"
    "    tail kprof_arc_miss\n"
    KPROF_ASM_END("_mcount")
    ".option pop\n"
    ".popsection\n");
/* clang-format on */

#endif
