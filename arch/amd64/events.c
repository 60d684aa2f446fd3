/*
 * The amd64 hooks for traces and timing: the rest of __fentry__, and the exit hook.
 *
 * A trace event takes its slot with one locked addition and fills it. Then one test of the
 * timeline's `key` shows whether the high half of the time was the one that the ring last recorded,
 * and whether the thread is still on the ring's CPU. If not, the hook voids the slot and leaves the
 * event to C.
 */
#include "timing.h"

#if KPROF_HAS_ASM_HOOKS && KPROF_HAS_EVENTS

/* clang-format off */
__asm__(
    ".macro kprof_push registers:vararg\n"
    "    .irp reg, \\registers\n"
    "    push %\\reg\n"
    KPROF_CFI("adjust_cfa_offset 8")
    "    .endr\n"
    ".endm\n"
    ".macro kprof_pop registers:vararg\n"
    "    .irp reg, \\registers\n"
    "    pop %\\reg\n"
    KPROF_CFI("adjust_cfa_offset -8")
    "    .endr\n"
    ".endm\n"

    /*
     * Uses rax, rdx, r10 and r11. Goes to 3 if the ring has no room, and to 2 if the check fails.
     */
    ".macro kprof_store_event pc, operation, bits\n"
    "    mov " AMD64_TABLE ", %r11\n"
    KPROF_X86_SETTLE("%rsp") "\n"
    "    rdtsc\n"
    "    mov $8, %r10d\n"
    "    sub " KPROF_RING_KEY "(%r11), %edx\n"
    "    lock xadd %r10, " KPROF_RING_HEAD "(%r11)\n"
    "    jg 3f\n"
    "    mov %eax, " KPROF_RING_END "(%r11, %r10)\n"
    "    mov \\pc, %eax\n"
    "    \\operation $\\bits, %eax\n"
    "    xor " KPROF_RING_TAG "(%r11), %eax\n"
    "    mov %eax, " KPROF_RING_END "+4(%r11, %r10)\n"
    "    add " AMD64_TABLE ", %edx\n"
    "    jne 2f\n"
    ".endm\n"
    ".macro kprof_void_event\n"
    "2:  mov " KPROF_RING_TAG "(%r11), %eax\n"
    "    and $1, %eax\n"
    "    mov %eax, " KPROF_RING_END "+4(%r11, %r10)\n"
    "3:\n"
    ".endm\n"

    /* Goes to `slow`, or leaves the carry set if the filter wants the event. Uses r10. */
    ".macro kprof_filter_event pc, slow\n"
    "    cmpl $" KPROF_STRING(KPROF_GATE_FILTER) ", " KPROF_HOOK_GATE "(%rip)\n"
    "    jne \\slow\n"
    "    mov \\pc, %r10\n"
    "    sub " KPROF_HOOK_FILTER_START "(%rip), %r10\n"
    "    cmp " KPROF_HOOK_FILTER_BYTES "(%rip), %r10\n"
    ".endm\n"

    AMD64_TIMING_MACRO

    ".pushsection .text.kprof_hooks, \"ax\", @progbits\n"

    /* __fentry__ jumps here with the flags still set by its comparison of the gate with 1. */
    KPROF_ASM_FUNCTION("kprof_entry_hook")
    "    js 4f\n"
    "1:  kprof_push rax, rdx\n"
    "    kprof_store_event 16(%rsp), and, -4\n"
    "    kprof_pop rdx, rax\n"
    "    ret\n"
    KPROF_CFI("adjust_cfa_offset 16")
    "    kprof_void_event\n"
    "    kprof_pop rdx, rax\n"
    "5:  mov 8(%rsp), %r10\n"
    "    mov (%rsp), %r11\n"
    "    jmp kprof_hook_to_c\n"
    "4:  kprof_filter_event (%rsp), 6f\n"
    "    jb 1b\n"
    "    ret\n"
    "6:  kprof_time_hook 0, 5b\n"
    KPROF_ASM_END("kprof_entry_hook")

    /* -minstrument-return=call: called before each return and tail jump. No register is free. */
    KPROF_ASM_FUNCTION("__return__")
    "    cmpl $" KPROF_STRING(KPROF_GATE_TRACE) ", " KPROF_HOOK_GATE "(%rip)\n"
    "    jne 4f\n"
    "    kprof_push r10\n"
    "1:  kprof_push r11, rax, rdx\n"
    "    kprof_store_event 32(%rsp), or, 3\n"
    "    kprof_pop rdx, rax, r11, r10\n"
    "    ret\n"
    KPROF_CFI("adjust_cfa_offset 32")
    "    kprof_void_event\n"
    "    kprof_pop rdx, rax, r11\n"
    "5:  kprof_push r11\n"
    "    xor %r10d, %r10d\n"
    "    mov 16(%rsp), %r11\n"
    "    call kprof_hook_to_c\n"
    "    kprof_pop r11, r10\n"
    "    ret\n"
    "4:  ja 6f\n"
    "    ret\n"
    "6:  kprof_push r10\n"
    "    kprof_filter_event 8(%rsp), 7f\n"
    "    jb 1b\n"
    "    kprof_pop r10\n"
    "    ret\n"
    KPROF_CFI("adjust_cfa_offset 8")
    "7:  kprof_time_hook 1, 5b\n"
    KPROF_ASM_END("__return__")

    AMD64_CALL_C("kprof_hook_to_c", "kprof_hook_event", "%rdx")
#if KPROF_WITH_TIMING
    AMD64_CALL_C("kprof_timing_to_c", "kprof_timing_miss", "%rdx")
#endif
    ".popsection\n");
/* clang-format on */

#endif
