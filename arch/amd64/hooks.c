/*
 * The amd64 entry hooks. They are assembly inside a C file so that the core can ship as one.
 *
 * A hit needs no lock and no masking: keys never change, and the count is one locked
 * instruction. That holds even if the thread moves to another CPU halfway through.
 */
#include "hooks.h"

#if KPROF_WITH_MCOUNT || KPROF_WITH_FENTRY

/* clang-format off */
__asm__(
    /* r10 is the key and r11 its slot. Flipping address bits walks the slot's cache line. */
    ".macro kprof_count_arc site, callee, leave\n"
    "    imul $" KPROF_STRING(KPROF_ARC_MULTIPLIER) ", \\site, %r10\n"
    "    add \\callee, %r10\n"
    "    mov " KPROF_HOOK_MASK "(%rip), %r11\n"
    "    and %r10, %r11\n"
    "    add " AMD64_TABLE ", %r11\n"
    "    cmp %r10, 8(%r11)\n"
    "    jne 2f\n"
    "1:  lock incq (%r11)\n"
    "    \\leave\n"
    "2:\n"
    "    .irp flip, 16, 48, 16\n"
    "    xor $\\flip, %r11\n"
    "    cmp %r10, 8(%r11)\n"
    "    je 1b\n"
    "    .endr\n"
    "    mov \\site, %r10\n"
    "    mov \\callee, %r11\n"
    ".endm\n"

    ".pushsection .text.kprof_hooks, \"ax\", @progbits\n"

#if KPROF_WITH_FENTRY
    /* -pg -mfentry: called first of all. Only r10, r11 and the flags are free. */
    ".macro kprof_fentry_leave\n"
    "3:  ret\n"
    ".endm\n"
    KPROF_ASM_FUNCTION("__fentry__")
    "    cmpl $" KPROF_STRING(KPROF_GATE_ARCS) ", " KPROF_HOOK_GATE "(%rip)\n"
#if KPROF_HAS_EVENTS
    "    jne 5f\n"
#else
    "    jne 3f\n"
#endif
    ".Lkprof_count_call:\n"
    "    kprof_count_arc 8(%rsp), (%rsp), kprof_fentry_leave\n"
    "    jmp kprof_hook_miss\n"
#if KPROF_HAS_EVENTS
    "5:  ja kprof_entry_hook\n"
    "    ret\n"
#endif
    KPROF_ASM_END("__fentry__")

#if KPROF_HAS_EVENTS
    KPROF_ASM_FUNCTION("kprof_count_stub")
    "    testb $" KPROF_STRING(KPROF_GATE_ARCS) ", " KPROF_HOOK_GATE "(%rip)\n"
    "    jnz .Lkprof_count_call\n"
    "    ret\n"
    KPROF_ASM_END("kprof_count_stub")
#endif
#endif

#if KPROF_WITH_MCOUNT
    /* Plain -pg: called after the prologue, where r10 may point at the stack arguments. */
    ".macro kprof_mcount_leave\n"
    "4:  pop %r10\n"
    KPROF_CFI("adjust_cfa_offset -8")
    "3:  ret\n"
    KPROF_CFI("adjust_cfa_offset 8")
    ".endm\n"
    KPROF_ASM_FUNCTION("mcount")
    "    cmpl $" KPROF_STRING(KPROF_GATE_ARCS) ", " KPROF_HOOK_GATE "(%rip)\n"
    "    jne 3f\n"
    "    push %r10\n"
    KPROF_CFI("adjust_cfa_offset 8")
    "    kprof_count_arc 8(%rbp), 8(%rsp), kprof_mcount_leave\n"
    "    call kprof_hook_miss\n"
    "    jmp 4b\n"
    KPROF_ASM_END("mcount")
    KPROF_X86_MCOUNT_ALIAS
#elif defined(KPROF_REFUSES_MCOUNT)
    KPROF_X86_MCOUNT_REFUSAL
#endif

    AMD64_CALL_C("kprof_hook_miss", "kprof_arc_miss", AMD64_TABLE)
    ".popsection\n");
/* clang-format on */

#endif
