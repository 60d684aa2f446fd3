/*
 * The i386 entry hooks. They are assembly inside a C file so that the core can ship as one.
 *
 * No register is free, because regparm functions take arguments in eax, edx and ecx. A hit needs
 * no lock and no masking: keys never change, and kern/count.h explains the carry.
 */
#include "../../kern/hook.h"

/* KPROF_CPU_SLOT is a memory operand, such as %fs:8. */
#ifdef KPROF_CPU_SLOT
#define I386_TABLE KPROF_STRING(KPROF_CPU_SLOT)
#else
#define I386_TABLE KPROF_HOOK_TABLE
#endif

/* clang-format off */
__asm__(
    /* After the two pushes the callee is at 8(%esp). eax is the slot. */
    ".macro kprof_entry_hook name, site\n"
    ".balign 16\n"
    ".globl \\name\n"
    ".type \\name, @function\n"
    "\\name:\n"
    KPROF_CFI("startproc")
    "    cmpl $" KPROF_STRING(KPROF_GATE_ARCS) ", " KPROF_HOOK_GATE "\n"
    "    jne 4f\n"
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
    KPROF_CFI("endproc")
    ".size \\name, . - \\name\n"
    ".endm\n"

    ".pushsection .text.kprof_hooks, \"ax\", @progbits\n"
    "kprof_entry_hook __fentry__, 12(%esp)\n"
    "kprof_entry_hook mcount, 4(%ebp)\n"

    /*
     * The site is in eax and the callee in edx. The arguments go both in registers and on the
     * stack, which suits a kernel built with -mregparm=3 as well as one built without.
     */
    ".balign 16\n"
    ".type kprof_hook_miss, @function\n"
    "kprof_hook_miss:\n"
    KPROF_CFI("startproc")
    "    push %ebp\n"
    KPROF_CFI("adjust_cfa_offset 4")
    KPROF_CFI("offset %ebp, -8")
    "    mov %esp, %ebp\n"
    KPROF_CFI("def_cfa_register %ebp")
    "    push %ecx\n"
    "    and $-16, %esp\n"
    "    mov " I386_TABLE ", %ecx\n"
    "    .irp reg, ecx, ecx, edx, eax\n"
    "    push %\\reg\n"
    "    .endr\n"
    "    call kprof_arc_miss\n"
    "    mov -4(%ebp), %ecx\n"
    "    leave\n"
    KPROF_CFI("def_cfa %esp, 4")
    "    ret\n"
    KPROF_CFI("endproc")
    ".size kprof_hook_miss, . - kprof_hook_miss\n"
    ".popsection\n");
/* clang-format on */
