/* What the amd64 hooks share. */
#ifndef KPROF_AMD64_HOOKS_H
#define KPROF_AMD64_HOOKS_H

#include "../../kern/hook.h"
#include "../x86/hooks.h"

/* KPROF_CPU_SLOT is a memory operand, such as %gs:16. */
#ifdef KPROF_CPU_SLOT
#define AMD64_TABLE KPROF_STRING(KPROF_CPU_SLOT)
#else
#define AMD64_TABLE KPROF_HOOK_TABLE "(%rip)"
#endif

/* Defines `name`, which calls function(r10, r11, third) and changes only r10, r11 and the flags. */
/* clang-format off */
#define AMD64_CALL_C(name, function, third) \
    ".balign 16\n" \
    ".type " name ", @function\n" \
    name ":\n" \
    KPROF_CFI("startproc") \
    "    push %rbp\n" \
    KPROF_CFI("adjust_cfa_offset 8") \
    KPROF_CFI("offset %rbp, -16") \
    "    mov %rsp, %rbp\n" \
    KPROF_CFI("def_cfa_register %rbp") \
    "    .irp reg, rax, rcx, rdx, rsi, rdi, r8, r9\n" \
    "    push %\\reg\n" \
    "    .endr\n" \
    "    and $-16, %rsp\n" \
    "    mov %r10, %rdi\n" \
    "    mov %r11, %rsi\n" \
    "    mov " third ", %rdx\n" \
    "    call " function "\n" \
    "    lea -56(%rbp), %rsp\n" \
    "    .irp reg, r9, r8, rdi, rsi, rdx, rcx, rax, rbp\n" \
    "    pop %\\reg\n" \
    "    .endr\n" \
    KPROF_CFI("def_cfa %rsp, 8") \
    "    ret\n" \
    KPROF_ASM_END(name)
/* clang-format on */

#endif
