/* Timing a call on i386, for events.c. kern/events/timing_hook.h has the steps. */
#ifndef KPROF_I386_TIMING_H
#define KPROF_I386_TIMING_H

#include "../../kern/events/timing_hook.h"
#include "hooks.h"

/* clang-format off */
#if KPROF_WITH_TIMING
/*
 * Returns from the hook, or goes to `slow`. The hook has pushed eax. esi is the arc table, ecx the
 * new stamp, edi the interval, and eax the slot that it is billed to.
 */
#define I386_TIMING_MACRO \
    ".macro kprof_time_hook is_exit, slow\n" \
    "    .set .Lkprof_pc, 24\n" \
    "    .set .Lkprof_billed, 28 - 4 * \\is_exit\n" \
    "    testb $" KPROF_STRING(KPROF_GATE_TIMING_BIT) ", " KPROF_HOOK_GATE "\n" \
    "    jz \\slow\n" \
    "    kprof_push edx, ecx, ebx, esi, edi\n" \
    "10: mov " I386_TABLE ", %esi\n" \
    "    mov " KPROF_TIMING_STAMP "(%esi), %edi\n" \
    "    mov " KPROF_TIMING_CHECK "(%esi), %ebx\n" \
    "    xor %edi, %ebx\n" \
    KPROF_X86_SETTLE("%esp") "\n" \
    "    rdtsc\n" \
    "    cmp %edx, %ebx\n" \
    "    jne 19f\n" \
    "    cmpl $0, " KPROF_TIMING_IS_SET "(%esi)\n" \
    "    je 19f\n" \
    "    .if " KPROF_STRING(KPROF_HAS_CPU_SLOT) "\n" \
    "    cmp " I386_TABLE ", %esi\n" \
    "    jne 10b\n" \
    "    .endif\n" \
    "    mov %eax, %ecx\n" \
    "    xchg %eax, %edi\n" \
    "    sub %eax, %edi\n" \
    "    lock cmpxchg %ecx, " KPROF_TIMING_STAMP "(%esi)\n" \
    "    jne 10b\n" \
    "    cmp %ecx, %edi\n" /* longer than the epoch is old: time went back */ \
    "    ja 18f\n" \
    "    cmp " KPROF_TIMING_QUICK_CYCLES ", %edi\n" \
    "    jae 18f\n" \
    \
    "    mov .Lkprof_billed(%esp), %edx\n" \
    "    sub " KPROF_TIMING_ORIGIN ", %edx\n" \
    "    jz 18f\n" \
    "    imul $" KPROF_TIMING_GOLDEN ", %edx, %eax\n" \
    "    mov %eax, %ebx\n" \
    "    shr $16, %eax\n" \
    "    xor %ebx, %eax\n" \
    "    and " KPROF_TIMING_MASK ", %eax\n" \
    "    shl $4, %eax\n" \
    "    add " KPROF_TIMING_TO_SAMPLES "(%esi), %eax\n" \
    "    cmp %edx, 8(%esi, %eax)\n" \
    "    jne 18f\n" \
    \
    "    .if !\\is_exit\n" \
    "    testb $" KPROF_STRING(KPROF_GATE_ARCS) ", " KPROF_HOOK_GATE "\n" \
    "    jz 11f\n" \
    "    mov .Lkprof_billed(%esp), %edx\n" \
    "    imul $" KPROF_STRING(KPROF_ARC_MULTIPLIER) ", %edx, %ebx\n" \
    "    add .Lkprof_pc(%esp), %ebx\n" \
    "    and " KPROF_HOOK_MASK ", %ebx\n" \
    "    cmp %edx, 8(%esi, %ebx)\n" \
    "    jne 18f\n" \
    "    mov .Lkprof_pc(%esp), %edx\n" \
    "    cmp %edx, 12(%esi, %ebx)\n" \
    "    jne 18f\n" \
    "    lock incl (%esi, %ebx)\n" \
    "    jo 15f\n" \
    "    jz 15f\n" \
    "    .endif\n" \
    \
    /* Subtract the overhead, plus what earlier intervals left unpaid (the slot's debt). */ \
    "11: mov 12(%esi, %eax), %edx\n" \
    "    add " KPROF_TIMING_OVERHEAD "+4*\\is_exit, %edx\n" \
    "    mov %edx, %ebx\n" \
    "    shr $4, %ebx\n" \
    "    and $15, %edx\n" \
    "    sub %ebx, %edi\n" \
    "    jb 17f\n" \
    "    mov %edx, 12(%esi, %eax)\n" \
    "    lock add %edi, (%esi, %eax)\n" \
    "    jo 16f\n" \
    "    jc 16f\n" \
    \
    "12: lfence\n" \
    "    rdtsc\n" \
    "    xchg %eax, %ecx\n" \
    "    lock cmpxchg %ecx, " KPROF_TIMING_STAMP "(%esi)\n" \
    "    jne 13f\n" \
    "    mov %edx, " KPROF_TIMING_HIGH "(%esi)\n" \
    "    xor %ecx, %edx\n" \
    "    mov %edx, " KPROF_TIMING_CHECK "(%esi)\n" \
    "13: lfence\n" \
    "    kprof_pop edi, esi, ebx, ecx, edx, eax\n" \
    "    ret\n" \
    KPROF_CFI("adjust_cfa_offset 24") \
    \
    /* The top bit of a count changed; see kern/count.h. */ \
    "    .if !\\is_exit\n" \
    "15: lock incl 4(%esi, %ebx)\n" \
    "    jmp 11b\n" \
    "    .endif\n" \
    "16: lock incl 4(%esi, %eax)\n" \
    "    jmp 12b\n" \
    \
    /* The interval was too short. The shortfall becomes the slot's debt, up to a limit. */ \
    "17: shl $4, %edi\n" \
    "    sub %edi, %edx\n" \
    "    mov %edx, %ebx\n" \
    "    shr $6, %ebx\n" \
    "    cmp " KPROF_TIMING_OVERHEAD "+4*\\is_exit, %ebx\n" \
    "    ja 12b\n" \
    "    mov %edx, 12(%esi, %eax)\n" \
    "    jmp 12b\n" \
    \
    "18: kprof_push esi, edi, ecx\n" \
    "    mov %esp, %ebx\n" \
    "    mov 12+.Lkprof_pc(%esp), %edx\n" \
    "    xor %eax, %eax\n" \
    "    .if !\\is_exit\n" \
    "    mov 12+.Lkprof_billed(%esp), %eax\n" \
    "    .endif\n" \
    "    call kprof_timing_to_c\n" \
    "    kprof_pop ecx, edi, esi\n" \
    "    jmp 12b\n" \
    \
    "19: kprof_pop edi, esi, ebx, ecx, edx\n" \
    "    jmp \\slow\n" \
    ".endm\n"
#else
#define I386_TIMING_MACRO ".macro kprof_time_hook is_exit, slow\njmp \\slow\n.endm\n"
#endif
/* clang-format on */

#endif
