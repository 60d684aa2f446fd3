/*
 * The amd64 entry hooks. They are assembly inside a C file so that the core can ship as one.
 *
 * A hit needs no lock and no masking: keys never change, and the count is one locked
 * instruction. That holds even if the thread moves to another CPU halfway through.
 */
#include "../../kern/hook.h"

/* KPROF_CPU_SLOT is a memory operand, such as %gs:16. */
#ifdef KPROF_CPU_SLOT
#define AMD64_TABLE KPROF_STRING(KPROF_CPU_SLOT)
#else
#define AMD64_TABLE KPROF_HOOK_TABLE "(%rip)"
#endif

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

    /* -pg -mfentry: called first of all. Only r10, r11 and the flags are free. */
    ".macro kprof_fentry_leave\n"
    "3:  ret\n"
    ".endm\n"
    ".balign 16\n"
    ".globl __fentry__\n"
    ".type __fentry__, @function\n"
    "__fentry__:\n"
    KPROF_CFI("startproc")
    "    cmpl $" KPROF_STRING(KPROF_GATE_ARCS) ", " KPROF_HOOK_GATE "(%rip)\n"
    "    jne 3f\n"
    "    kprof_count_arc 8(%rsp), (%rsp), kprof_fentry_leave\n"
    "    jmp kprof_hook_miss\n"
    KPROF_CFI("endproc")
    ".size __fentry__, . - __fentry__\n"

    /* Plain -pg: called after the prologue, where r10 may point at the stack arguments. */
    ".macro kprof_mcount_leave\n"
    "4:  pop %r10\n"
    KPROF_CFI("adjust_cfa_offset -8")
    "3:  ret\n"
    KPROF_CFI("adjust_cfa_offset 8")
    ".endm\n"
    ".balign 16\n"
    ".globl mcount\n"
    ".type mcount, @function\n"
    "mcount:\n"
    KPROF_CFI("startproc")
    "    cmpl $" KPROF_STRING(KPROF_GATE_ARCS) ", " KPROF_HOOK_GATE "(%rip)\n"
    "    jne 3f\n"
    "    push %r10\n"
    KPROF_CFI("adjust_cfa_offset 8")
    "    kprof_count_arc 8(%rbp), 8(%rsp), kprof_mcount_leave\n"
    "    call kprof_hook_miss\n"
    "    jmp 4b\n"
    KPROF_CFI("endproc")
    ".size mcount, . - mcount\n"

    /* The site is in r10 and the callee in r11. The C code uses no vector register. */
    ".balign 16\n"
    ".type kprof_hook_miss, @function\n"
    "kprof_hook_miss:\n"
    KPROF_CFI("startproc")
    "    push %rbp\n"
    KPROF_CFI("adjust_cfa_offset 8")
    KPROF_CFI("offset %rbp, -16")
    "    mov %rsp, %rbp\n"
    KPROF_CFI("def_cfa_register %rbp")
    "    .irp reg, rax, rcx, rdx, rsi, rdi, r8, r9\n"
    "    push %\\reg\n"
    "    .endr\n"
    "    and $-16, %rsp\n"
    "    mov %r10, %rdi\n"
    "    mov %r11, %rsi\n"
    "    mov " AMD64_TABLE ", %rdx\n"
    "    call kprof_arc_miss\n"
    "    lea -56(%rbp), %rsp\n"
    "    .irp reg, r9, r8, rdi, rsi, rdx, rcx, rax, rbp\n"
    "    pop %\\reg\n"
    "    .endr\n"
    KPROF_CFI("def_cfa %rsp, 8")
    "    ret\n"
    KPROF_CFI("endproc")
    ".size kprof_hook_miss, . - kprof_hook_miss\n"
    ".popsection\n");
/* clang-format on */
