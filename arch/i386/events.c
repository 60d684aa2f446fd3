/*
 * The i386 hooks for traces and timing: the rest of __fentry__, and the exit hook. They store an
 * event as those of amd64 do, and preserve every register.
 */
#include "timing.h"

#if KPROF_HAS_ASM_HOOKS && KPROF_HAS_EVENTS

/* clang-format off */
__asm__(
    ".macro kprof_push registers:vararg\n"
    "    .irp reg, \\registers\n"
    "    push %\\reg\n"
    KPROF_CFI("adjust_cfa_offset 4")
    "    .endr\n"
    ".endm\n"
    ".macro kprof_pop registers:vararg\n"
    "    .irp reg, \\registers\n"
    "    pop %\\reg\n"
    KPROF_CFI("adjust_cfa_offset -4")
    "    .endr\n"
    ".endm\n"

    I386_TIMING_MACRO

    /* Entered at the top for a plain trace, and at 6 for any other gate that is open. */
    ".macro kprof_event_hook operation, bits, site, is_exit\n"
    "    kprof_push eax\n"
    "1:  kprof_push edx, ecx, ebx\n"
    "    mov " I386_TABLE ", %ebx\n"
    KPROF_X86_SETTLE("%esp") "\n" /* without SSE2, the gate sends every event to C */
    "    rdtsc\n"
    "    mov $8, %ecx\n"
    "    sub " KPROF_RING_KEY "(%ebx), %edx\n"
    "    lock xadd %ecx, " KPROF_RING_HEAD "(%ebx)\n"
    "    jg 3f\n"
    "    mov %eax, " KPROF_RING_END "(%ebx, %ecx)\n"
    "    mov 16(%esp), %eax\n"
    "    \\operation $\\bits, %eax\n"
    "    xor " KPROF_RING_TAG "(%ebx), %eax\n"
    "    mov %eax, " KPROF_RING_END "+4(%ebx, %ecx)\n"
    "    add " I386_TABLE ", %edx\n"
    "    jne 2f\n"
    "    kprof_pop ebx, ecx, edx, eax\n"
    "    ret\n"
    KPROF_CFI("adjust_cfa_offset 16")
    "2:  mov " KPROF_RING_TAG "(%ebx), %eax\n"
    "    and $1, %eax\n"
    "    mov %eax, " KPROF_RING_END "+4(%ebx, %ecx)\n"
    "3:  kprof_pop ebx, ecx, edx\n"
    "5:  kprof_push edx\n"
    "    mov \\site, %eax\n"
    "    mov 8(%esp), %edx\n"
    "    call kprof_hook_to_c\n"
    "    kprof_pop edx, eax\n"
    "    ret\n"
    "6:  kprof_push eax\n"
    "    cmpl $" KPROF_STRING(KPROF_GATE_FILTER) ", " KPROF_HOOK_GATE "\n"
    "    jne 7f\n"
    "    mov 4(%esp), %eax\n"
    "    sub " KPROF_HOOK_FILTER_START ", %eax\n"
    "    cmp " KPROF_HOOK_FILTER_BYTES ", %eax\n"
    "    jb 1b\n"
    "    kprof_pop eax\n"
    "    ret\n"
    KPROF_CFI("adjust_cfa_offset 4")
    "7:  kprof_time_hook \\is_exit, 5b\n"
    KPROF_CFI("adjust_cfa_offset -4")
    ".endm\n"

    ".pushsection .text.kprof_hooks, \"ax\", @progbits\n"

    /* __fentry__ jumps here with the flags still set by its comparison of the gate with 1. */
    KPROF_ASM_FUNCTION("kprof_entry_hook")
    "    js 6f\n"
    "    kprof_event_hook and, -4, 12(%esp), 0\n"
    KPROF_ASM_END("kprof_entry_hook")

    /* -minstrument-return=call: called before each return and tail jump. */
    KPROF_ASM_FUNCTION("__return__")
    "    cmpl $" KPROF_STRING(KPROF_GATE_TRACE) ", " KPROF_HOOK_GATE "\n"
    "    jne 4f\n"
    "    kprof_event_hook or, 3, $0, 1\n"
    "4:  ja 6b\n"
    "    ret\n"
    KPROF_ASM_END("__return__")

    I386_CALL_C("kprof_hook_to_c", "kprof_hook_event", "%ecx")
#if KPROF_WITH_TIMING
    I386_CALL_C("kprof_timing_to_c", "kprof_timing_miss", "%ebx")
#endif
    ".popsection\n");
/* clang-format on */

#endif
