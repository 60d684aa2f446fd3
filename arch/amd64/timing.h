/* Timing a call on amd64, for events.c. kern/events/timing_hook.h has the steps. */
#ifndef KPROF_AMD64_TIMING_H
#define KPROF_AMD64_TIMING_H

#include "../../kern/events/timing_hook.h"
#include "hooks.h"

/* clang-format off */
#if KPROF_WITH_TIMING
/*
 * Returns from the hook, or goes to `slow`. An exit hook has pushed r10. rsi is the arc table, ecx
 * the new stamp, r10 the interval, and rax the slot that it is billed to.
 */
#define AMD64_TIMING_MACRO \
    ".macro kprof_time_hook is_exit, slow\n" \
    "    .set .Lkprof_pc, 32 + 16 * \\is_exit\n" \
    "    .set .Lkprof_billed, 40 + 8 * \\is_exit\n" \
    "    testb $" KPROF_STRING(KPROF_GATE_TIMING_BIT) ", " KPROF_HOOK_GATE "(%rip)\n" \
    "    jz \\slow\n" \
    "    .if \\is_exit\n" \
    "    kprof_push r11\n" \
    "    .endif\n" \
    "    kprof_push rax, rdx, rcx, rsi\n" \
    "10: mov " AMD64_TABLE ", %rsi\n" \
    "    mov " KPROF_TIMING_STAMP "(%rsi), %r10d\n" \
    "    mov " KPROF_TIMING_CHECK "(%rsi), %r11d\n" \
    "    xor %r10d, %r11d\n" \
    KPROF_X86_SETTLE("%rsp") "\n" \
    "    rdtsc\n" \
    "    cmp %edx, %r11d\n" \
    "    jne 19f\n" \
    "    cmpl $0, " KPROF_TIMING_IS_SET "(%rsi)\n" \
    "    je 19f\n" \
    "    .if " KPROF_STRING(KPROF_HAS_CPU_SLOT) "\n" \
    "    cmp " AMD64_TABLE ", %rsi\n" \
    "    jne 10b\n" \
    "    .endif\n" \
    "    mov %eax, %ecx\n" \
    "    xchg %eax, %r10d\n" \
    "    sub %eax, %r10d\n" \
    "    lock cmpxchg %ecx, " KPROF_TIMING_STAMP "(%rsi)\n" \
    "    jne 10b\n" \
    "    cmp %ecx, %r10d\n" /* longer than the epoch is old: time went back */ \
    "    ja 18f\n" \
    "    cmp " KPROF_TIMING_QUICK_CYCLES "(%rip), %r10d\n" \
    "    jae 18f\n" \
    \
    "    mov .Lkprof_billed(%rsp), %rdx\n" \
    "    sub " KPROF_TIMING_ORIGIN "(%rip), %rdx\n" \
    "    jz 18f\n" \
    "    imul $" KPROF_TIMING_GOLDEN ", %edx, %eax\n" \
    "    mov %eax, %r11d\n" \
    "    shr $16, %eax\n" \
    "    xor %r11d, %eax\n" \
    "    and " KPROF_TIMING_MASK "(%rip), %eax\n" \
    "    shl $4, %eax\n" \
    "    add " KPROF_TIMING_TO_SAMPLES "(%rsi), %rax\n" \
    "    mov 8(%rsi, %rax), %r11d\n" \
    "    cmp %rdx, %r11\n" \
    "    jne 18f\n" \
    \
    "    .if !\\is_exit\n" \
    "    testb $" KPROF_STRING(KPROF_GATE_ARCS) ", " KPROF_HOOK_GATE "(%rip)\n" \
    "    jz 11f\n" \
    "    imul $" KPROF_STRING(KPROF_ARC_MULTIPLIER) ", .Lkprof_billed(%rsp), %rdx\n" \
    "    add .Lkprof_pc(%rsp), %rdx\n" \
    "    mov " KPROF_HOOK_MASK "(%rip), %r11\n" \
    "    and %rdx, %r11\n" \
    "    cmp %rdx, 8(%rsi, %r11)\n" \
    "    jne 18f\n" \
    "    lock incq (%rsi, %r11)\n" \
    "    .endif\n" \
    \
    /* Subtract the overhead, plus what earlier intervals left unpaid (the slot's debt). */ \
    "11: mov 12(%rsi, %rax), %edx\n" \
    "    add " KPROF_TIMING_OVERHEAD "+4*\\is_exit(%rip), %edx\n" \
    "    mov %edx, %r11d\n" \
    "    shr $4, %r11d\n" \
    "    and $15, %edx\n" \
    "    sub %r11d, %r10d\n" \
    "    jb 17f\n" \
    "    mov %edx, 12(%rsi, %rax)\n" \
    "    lock add %r10, (%rsi, %rax)\n" \
    \
    "12: lfence\n" \
    "    rdtsc\n" \
    "    xchg %eax, %ecx\n" \
    "    lock cmpxchg %ecx, " KPROF_TIMING_STAMP "(%rsi)\n" \
    "    jne 13f\n" \
    "    mov %edx, " KPROF_TIMING_HIGH "(%rsi)\n" \
    "    xor %ecx, %edx\n" \
    "    mov %edx, " KPROF_TIMING_CHECK "(%rsi)\n" \
    "13: lfence\n" \
    KPROF_CFI("remember_state") \
    "    kprof_pop rsi, rcx, rdx, rax\n" \
    "    .if \\is_exit\n" \
    "    kprof_pop r11, r10\n" \
    "    .endif\n" \
    "    ret\n" \
    KPROF_CFI("restore_state") \
    \
    /* The interval was too short. The shortfall becomes the slot's debt, up to a limit. */ \
    "17: shl $4, %r10d\n" \
    "    sub %r10d, %edx\n" \
    "    mov %edx, %r11d\n" \
    "    shr $6, %r11d\n" \
    "    cmp " KPROF_TIMING_OVERHEAD "+4*\\is_exit(%rip), %r11d\n" \
    "    ja 12b\n" \
    "    mov %edx, 12(%rsi, %rax)\n" \
    "    jmp 12b\n" \
    \
    "18: kprof_push rsi, r10, rcx\n" \
    "    mov %rsp, %rdx\n" \
    "    mov 24+.Lkprof_pc(%rsp), %r11\n" \
    "    xor %r10d, %r10d\n" \
    "    .if !\\is_exit\n" \
    "    mov 24+.Lkprof_billed(%rsp), %r10\n" \
    "    .endif\n" \
    "    call kprof_timing_to_c\n" \
    "    kprof_pop rcx, r10, rsi\n" \
    "    jmp 12b\n" \
    \
    "19: kprof_pop rsi, rcx, rdx, rax\n" \
    "    .if \\is_exit\n" \
    "    kprof_pop r11\n" \
    "    .endif\n" \
    "    jmp \\slow\n" \
    ".endm\n"
#else
#define AMD64_TIMING_MACRO ".macro kprof_time_hook is_exit, slow\njmp \\slow\n.endm\n"
#endif
/* clang-format on */

#endif
