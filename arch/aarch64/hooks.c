/*
 * The aarch64 entry hook. Compilers call it after the prologue as an ordinary function, so the
 * argument and temporary registers are free. One exclusive load fetches a slot's count and its key.
 */
#include "../../kern/hook.h"

#if KPROF_WITH_MCOUNT

#define AARCH64_READ_GATE "adrp x16, kprof_hook\nadd x16, x16, :lo12:kprof_hook\nldar x10, [x16]\n"

/* A return needs no landing pad, but one without a call upsets the prediction of others. */
#ifdef __ARM_FEATURE_BTI_DEFAULT
#define AARCH64_GO_BACK "ret x9"
#else
#define AARCH64_GO_BACK "br x9"
#endif

/* clang-format off */
__asm__(
    ".pushsection .text.kprof_hooks, \"ax\", %progbits\n"
    ".macro kprof_each_argument operation\n"
    "    \\operation x0, x1, [sp, #16]\n"
    "    \\operation x2, x3, [sp, #32]\n"
    "    \\operation x4, x5, [sp, #48]\n"
    "    \\operation x6, x7, [sp, #64]\n"
    "    \\operation x8, x9, [sp, #80]\n"
    ".endm\n"

    /* Falls through if the arc is not in its home group. */
    ".macro kprof_count_arc site, callee, table, leave\n"
    "    ldp x11, \\table, [x16, #8]\n" /* the mask and the table */
#ifdef KPROF_CPU_SLOT
    KPROF_ARCH_LOAD_SLOT("\\table")
#endif
    "    ldr w12, 4f\n"
    "    madd x12, x12, \\site, \\callee\n"
    "    and x11, x11, x12\n"
    "    add x11, x11, \\table\n"
    "1:  ldxp x13, x14, [x11]\n"
    "    cmp x14, x12\n"
    "    b.ne 3f\n"
    "    add x13, x13, #1\n"
    "    stxp w15, x13, x14, [x11]\n"
    "    cbnz w15, 1b\n"
    "2:  \\leave\n"

    /* Flipping address bits walks the slot's cache line. */
    "3:\n"
    "    .irp flip, 16, 48, 16\n"
    "    eor x11, x11, #\\flip\n"
    "    ldr x14, [x11, #8]\n"
    "    cmp x14, x12\n"
    "    b.eq 1b\n"
    "    .endr\n"
    ".endm\n"

    KPROF_ASM_WEAK_FUNCTION("_mcount")
#ifdef __clang__
    /* Clang calls it mcount for a bare target, and passes no site. That is in the frame. */
    ".weak mcount\n"
    ".type mcount, %function\n"
    "mcount:\n"
    AARCH64_READ_GATE
#if KPROF_HAS_EVENTS
    "    and x10, x10, #" KPROF_STRING(KPROF_GATE_ARCS) "\n"
#endif
    "    mov x0, sp\n"
    "    sub x0, x29, x0\n"
#ifndef __ARM_FEATURE_UNALIGNED
    "    tst x0, #7\n"
    "    csinv x0, x0, xzr, eq\n"
#endif
    "    cmp x10, x0, lsr #16\n" /* higher if the gate is 1, and the frame is near */
    "    b.ls 5f\n"
    "    ldr x0, [x29, #8]\n"
#ifdef __ARM_FEATURE_PAC_DEFAULT
    "    mov x11, x30\n"
    "    mov x30, x0\n"
    "    hint #7\n" /* xpaclri */
    "    mov x0, x30\n"
    "    mov x30, x11\n"
#endif
#else
    ".globl kprof_mcount\n"
    "kprof_mcount:\n"
    AARCH64_READ_GATE
    "    tbz x10, #0, 2f\n"
#endif
    "0:  kprof_count_arc x0, x30, x2, ret\n"
    "    mov x1, x30\n"
    "    b kprof_arc_miss\n"
#ifdef __clang__
    "5:  mov x0, x30\n" /* without a frame pointer the caller is unknown */
    "    tbnz x10, #0, 0b\n"
    "    ret\n"
    /* For the macros of kprof/asm.h, which put the site in x0. */
    ".globl kprof_mcount\n"
    "kprof_mcount:\n"
    AARCH64_READ_GATE
    "    tbnz x10, #0, 0b\n"
    "    ret\n"
#endif
    "4:  .word " KPROF_STRING(KPROF_ARC_MULTIPLIER) "\n"
    KPROF_ASM_END("_mcount")

#if KPROF_WITH_PATCHING
    /*
     * A site of patch.c jumps here before the prologue, with its own end in x9. The function's return
     * address stays in x30, where a sample looks for it.
     */
    KPROF_ASM_FUNCTION("kprof_patched_entry")
    AARCH64_READ_GATE
    "    tbz x10, #0, 2f\n"
    "    kprof_count_arc x30, x9, x17, \"" AARCH64_GO_BACK "\"\n"
    "    stp x29, x30, [sp, #-96]!\n"
    KPROF_CFI("def_cfa_offset 96")
    KPROF_CFI("offset x29, -96")
    KPROF_CFI("offset x30, -88")
    "    mov x29, sp\n"
    "    kprof_each_argument stp\n"
    "    mov x0, x30\n"
    "    mov x1, x9\n"
    "    mov x2, x17\n"
    "    bl kprof_arc_miss\n"
    "    kprof_each_argument ldp\n"
    "    ldp x29, x30, [sp], #96\n"
    KPROF_CFI("def_cfa_offset 0")
    KPROF_CFI("restore x29")
    KPROF_CFI("restore x30")
    "    " AARCH64_GO_BACK "\n"
    "4:  .word " KPROF_STRING(KPROF_ARC_MULTIPLIER) "\n"
    KPROF_ASM_END("kprof_patched_entry")
#endif
    ".popsection\n");
/* clang-format on */

KPROF_STATIC_ASSERT(frame_test, KPROF_HOOKED_FRAME_BYTES == 1 << 16);

#endif
