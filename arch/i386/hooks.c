/*
 * The i386 entry hooks. They are assembly inside a C file so that the core can ship as one.
 *
 * No register is free, because regparm functions take arguments in eax, edx and ecx. A hit needs
 * no lock and no masking: keys never change, and kern/count.h explains the carry.
 */
#include "hooks.h"

#if KPROF_WITH_MCOUNT || KPROF_WITH_FENTRY

/* clang-format off */
__asm__(
    /* After the two pushes the callee is at 8(%esp). eax is the slot. */
    ".macro kprof_arc_hook name, site, has_events\n"
    KPROF_ASM_FUNCTION("\\name")
    "    cmpl $" KPROF_STRING(KPROF_GATE_ARCS) ", " KPROF_HOOK_GATE "\n"
    "    .if \\has_events\n"
    "    jne 8f\n"
    "    .else\n"
    "    jne 4f\n"
    "    .endif\n"
    ".Lkprof_count_\\name:\n"
    "    push %eax\n"
    KPROF_CFI("adjust_cfa_offset 4")
    "    push %edx\n"
    KPROF_CFI("adjust_cfa_offset 4")
    "    mov 8(%esp), %edx\n"
    "    imul $" KPROF_STRING(KPROF_ARC_MULTIPLIER) ", \\site, %eax\n"
    "    add %edx, %eax\n"
    "    and " KPROF_HOOK_MASK ", %eax\n"
    "    add " I386_TABLE ", %eax\n"
    "    cmp %edx, 12(%eax)\n"
    "    jne 6f\n"
    "    mov \\site, %edx\n"
    "    cmp %edx, 8(%eax)\n"
    "    jne 6f\n"
    "2:  lock incl (%eax)\n"
    "    jo 5f\n"
    "    jz 5f\n"
    "3:  pop %edx\n"
    KPROF_CFI("adjust_cfa_offset -4")
    "    pop %eax\n"
    KPROF_CFI("adjust_cfa_offset -4")
    "4:  ret\n"
    KPROF_CFI("adjust_cfa_offset 8")
    "5:  lock incl 4(%eax)\n"
    "    jmp 3b\n"
    /* Flipping address bits walks the slot's cache line. */
    "6:\n"
    "    .irp flip, 16, 48, 16\n"
    "    xor $\\flip, %eax\n"
    "    mov 8(%esp), %edx\n"
    "    cmp %edx, 12(%eax)\n"
    "    jne 7f\n"
    "    mov \\site, %edx\n"
    "    cmp %edx, 8(%eax)\n"
    "    je 2b\n"
    "7:\n"
    "    .endr\n"
    "    mov \\site, %eax\n"
    "    mov 8(%esp), %edx\n"
    "    call kprof_hook_miss\n"
    "    jmp 3b\n"
    KPROF_CFI("adjust_cfa_offset -8")
    "    .if \\has_events\n"
    "8:  ja kprof_entry_hook\n"
    "    ret\n"
    "    .endif\n"
    KPROF_ASM_END("\\name")
    ".endm\n"

    ".pushsection .text.kprof_hooks, \"ax\", @progbits\n"
#if KPROF_WITH_FENTRY && KPROF_HAS_EVENTS
    "kprof_arc_hook __fentry__, 12(%esp), 1\n"
#elif KPROF_WITH_FENTRY
    "kprof_arc_hook __fentry__, 12(%esp), 0\n"
#endif
#if KPROF_WITH_MCOUNT
    "kprof_arc_hook mcount, 4(%ebp), 0\n"
    KPROF_X86_MCOUNT_ALIAS
#elif defined(KPROF_REFUSES_MCOUNT)
    KPROF_X86_MCOUNT_REFUSAL
#endif

#if KPROF_WITH_FENTRY && KPROF_HAS_EVENTS
    KPROF_ASM_FUNCTION("kprof_count_stub")
    "    testb $" KPROF_STRING(KPROF_GATE_ARCS) ", " KPROF_HOOK_GATE "\n"
    "    jnz .Lkprof_count___fentry__\n"
    "    ret\n"
    KPROF_ASM_END("kprof_count_stub")
#endif

    I386_CALL_C("kprof_hook_miss", "kprof_arc_miss", I386_TABLE)
    ".popsection\n");
/* clang-format on */

#endif
