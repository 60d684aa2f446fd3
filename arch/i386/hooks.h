/* What the i386 hooks share. */
#ifndef KPROF_I386_HOOKS_H
#define KPROF_I386_HOOKS_H

#include "../../kern/hook.h"
#include "../x86/hooks.h"

/* KPROF_CPU_SLOT is a memory operand, such as %fs:8. */
#ifdef KPROF_CPU_SLOT
#define I386_TABLE KPROF_STRING(KPROF_CPU_SLOT)
#else
#define I386_TABLE KPROF_HOOK_TABLE
#endif

/*
 * Defines `name`, which calls function(eax, edx, third) and changes only eax, edx and the flags.
 * The arguments go both in registers and on the stack, which suits a kernel built with -mregparm=3
 * as well as one built without.
 */
/* clang-format off */
#define I386_CALL_C(name, function, third) \
    ".balign 16\n" \
    ".type " name ", @function\n" \
    name ":\n" \
    KPROF_CFI("startproc") \
    "    push %ebp\n" \
    KPROF_CFI("adjust_cfa_offset 4") \
    KPROF_CFI("offset %ebp, -8") \
    "    mov %esp, %ebp\n" \
    KPROF_CFI("def_cfa_register %ebp") \
    "    push %ecx\n" \
    "    and $-16, %esp\n" \
    "    mov " third ", %ecx\n" \
    "    .irp reg, ecx, ecx, edx, eax\n" \
    "    push %\\reg\n" \
    "    .endr\n" \
    "    call " function "\n" \
    "    mov -4(%ebp), %ecx\n" \
    "    leave\n" \
    KPROF_CFI("def_cfa %esp, 4") \
    "    ret\n" \
    KPROF_ASM_END(name)
/* clang-format on */

#endif
