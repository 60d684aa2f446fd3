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

    /* Uses t0, t2 and the last four. Falls through if the arc is not in its home group. */
    ".macro kprof_count_arc site, callee, one, table, slot, key\n"
    "    lla t0, kprof_hook\n"
    "    lw \\one, 0(t0)\n"
    "    andi \\one, \\one, " KPROF_STRING(KPROF_GATE_ARCS) "\n"
    "    beqz \\one, 2f\n"
    "    fence r, r\n" /* a branch alone does not keep the loads below after that of the gate */
    "    li t2, " KPROF_STRING(KPROF_ARC_MULTIPLIER) "\n"
    "    mul t2, t2, \\site\n"
    "    add t2, t2, \\callee\n"
    "    ld \\slot, 8(t0)\n"
    "    ld \\table, " RISCV_TABLE "\n"
    "    and \\slot, \\slot, t2\n"
    "    add \\slot, \\slot, \\table\n"
    "    ld \\key, 8(\\slot)\n"
    "    bne \\key, t2, 3f\n"
    "1:  amoadd.d zero, \\one, (\\slot)\n"
    "2:  jr \\callee\n"
    /* Flipping address bits walks the slot's cache line. */
    "3:\n"
    "    .irp flip, 16, 48, 16\n"
    "    xori \\slot, \\slot, \\flip\n"
    "    ld \\key, 8(\\slot)\n"
    "    beq \\key, t2, 1b\n"
    "    .endr\n"
    ".endm\n"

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
    /* For the macros of kprof/asm.h, whatever the compiler: the site is in a0. */
    ".globl kprof_mcount\n"
    "kprof_mcount:\n"
    "    kprof_count_arc a0, ra, t1, a2, a3, a4\n"
    "    mv a1, ra\n"
    "    tail kprof_arc_miss\n"
    KPROF_ASM_END("_mcount")

#if KPROF_WITH_PATCHING
    ".macro kprof_each_argument operation\n"
    "    .irp number, 0, 1, 2, 3, 4, 5, 6, 7\n"
    "    \\operation a\\number, 8 * \\number(sp)\n"
    "    .endr\n"
    "    \\operation t1, 64(sp)\n"
    "    \\operation s0, 80(sp)\n"
    "    \\operation ra, 88(sp)\n"
    ".endm\n"

    /*
     * A site of patch.c jumps here before the prologue, with its own end in t1. The function's return
     * address stays in ra, where a sample looks for it.
     */
    KPROF_ASM_FUNCTION("kprof_patched_entry")
    "    kprof_count_arc ra, t1, t3, t4, t5, t6\n"
    "    addi sp, sp, -96\n"
    KPROF_CFI("def_cfa_offset 96")
    "    kprof_each_argument sd\n"
    KPROF_CFI("offset s0, -16")
    KPROF_CFI("offset ra, -8")
    "    addi s0, sp, 96\n"
    "    mv a0, ra\n"
    "    mv a1, t1\n"
    "    mv a2, t4\n"
    "    call kprof_arc_miss\n"
    "    kprof_each_argument ld\n"
    "    addi sp, sp, 96\n"
    KPROF_CFI("def_cfa_offset 0")
    KPROF_CFI("restore s0")
    KPROF_CFI("restore ra")
    "    jr t1\n"
    KPROF_ASM_END("kprof_patched_entry")
#endif
    ".option pop\n"
    ".popsection\n");
/* clang-format on */

#endif
