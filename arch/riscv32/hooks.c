/*
 * The riscv32 entry hook. Compilers call it after the prologue as an ordinary function, so the
 * argument and temporary registers are free. kern/count.h explains the carry.
 */
#include "../../kern/hook.h"

#if KPROF_WITH_MCOUNT

#ifdef KPROF_CPU_SLOT
#define RISCV32_TABLE KPROF_STRING(KPROF_CPU_SLOT)
#else
#define RISCV32_TABLE "8(t0)"
#endif

/* Adds t1, which is 1, to the word at a3, and leaves its old value in a4. */
#if KPROF_HAS_ATOMICS
#define RISCV32_ADD_ONE(order) "amoadd.w" order " a4, t1, (a3)\n"
#else
#define RISCV32_ADD_ONE(order) \
    KPROF_RISCV_MASK("t2") "lw a4, (a3)\naddi a5, a4, 1\nsw a5, (a3)\n" KPROF_RISCV_UNMASK("t2")
#endif

/* clang-format off */
__asm__(
    ".pushsection .text.kprof_hooks, \"ax\", @progbits\n"
    ".option push\n"
    ".option norelax\n" /* gp may be the user's */

    /* Goes to the label unless the slot at a3 is that of the arc in a0 and ra. */
    ".macro kprof_compare_arc otherwise\n"
    "    lw a4, 8(a3)\n"
    "    lw a5, 12(a3)\n"
    "    bne a4, a0, \\otherwise\n"
    "    bne a5, ra, \\otherwise\n"
    ".endm\n"

    KPROF_ASM_WEAK_FUNCTION("_mcount")
#ifdef __clang__
    "    lw t1, kprof_hook\n"
    "    beqz t1, 2f\n"
    /* Clang passes no site. It is in the frame; without a frame pointer the caller is unknown. */
    "    mv a0, ra\n"
    "    sub t1, s0, sp\n"
    "    addi t1, t1, -8\n"
    "    li t2, -" KPROF_STRING(KPROF_HOOKED_FRAME_BYTES) " + 3\n"
    "    and t1, t1, t2\n" /* nonzero if too far or not aligned */
    "    bnez t1, kprof_mcount\n"
    "    lw a0, -4(s0)\n"
#endif
    /* For the macros of kprof/asm.h, whatever the compiler: the site is in a0. */
    ".globl kprof_mcount\n"
    "kprof_mcount:\n"
    "    lla t0, kprof_hook\n"
    "    lw t1, 0(t0)\n"
    "    andi t1, t1, " KPROF_STRING(KPROF_GATE_ARCS) "\n"
    "    beqz t1, 2f\n"
#if KPROF_HAS_ATOMICS
    "    fence r, r\n" /* a branch alone does not keep the loads below after that of the gate */
#endif
#if KPROF_HOOK_CALLS_C
    "    mv a1, ra\n"
    "    tail kprof_count_call\n"
    "2:  ret\n"
#else
    "    li t2, " KPROF_STRING(KPROF_ARC_MULTIPLIER) "\n"
    "    mul t2, t2, a0\n"
    "    add t2, t2, ra\n"
    "    lw a3, 4(t0)\n"
    "    lw a2, " RISCV32_TABLE "\n"
    "    and a3, a3, t2\n"
    "    add a3, a3, a2\n"
    "    kprof_compare_arc 4f\n"
    "1:  " RISCV32_ADD_ONE("")
    "    addi a5, a4, 1\n"
    "    xor a4, a4, a5\n"
    "    bltz a4, 3f\n"
    "2:  ret\n"

    /* The top bit changed. */
    "3:  addi a3, a3, 4\n"
    RISCV32_ADD_ONE(".rl")
    "    ret\n"

    /* Flipping address bits walks the slot's cache line. */
    "4:\n"
    "    .irp flip, 16, 48, 16\n"
    "    xori a3, a3, \\flip\n"
    "    kprof_compare_arc 5f\n"
    "    j 1b\n"
    "5:\n"
    "    .endr\n"
    "    mv a1, ra\n"
    "    tail kprof_arc_miss\n"
#endif
    KPROF_ASM_END("_mcount")
    ".option pop\n"
    ".popsection\n");
/* clang-format on */

#endif
