/*
 * A tiny amd64 kernel that is entered by `syscall`, and a user program for it. The program makes
 * STEPS system calls, and has an NMI arrive one instruction later in each.
 *
 * WITHOUT_IST and TRUST_CS each build in a usual mistake.
 */
#include "kprof.h"

#include "syscall_kernel.h"

#define EFER 0xc0000080
#define STAR 0xc0000081
#define LSTAR 0xc0000082
#define GS_BASE 0xc0000101
#define OTHER_GS_BASE 0xc0000102
#define APIC 0xfee00000

/* In per_cpu. The word between them is KPROF_CPU_SLOT. */
#define KERNEL_RSP %gs:0
#define USER_RSP %gs:16

.macro FUNCTION name
    .globl \name
    .type \name, @function
\name:
.endm

.macro WRITE_MSR number, low, high=0
    mov $\number, %ecx
    mov $\low, %eax
    mov $\high, %edx
    wrmsr
.endm

.macro SPLIT_ADDRESS address, low, middle
    mov $\address, %eax
    mov %ax, \low
    shr $16, %eax
    mov %al, \middle
.endm

    .section .text.boot, "ax"
    .code32
multiboot_header:
    .long 0x1badb002, 0x10000, -(0x1badb002 + 0x10000)
    .long multiboot_header, text_start, data_end, end, boot

FUNCTION boot
    lgdt gdt_register
    mov $0x20, %eax /* PAE */
    mov %eax, %cr4
    mov $page_tables, %eax
    mov %eax, %cr3
    WRITE_MSR EFER, 0x101 /* long mode and syscall */
    mov $0x80000011, %eax
    mov %eax, %cr0
    ljmp $8, $1f
    .code64
1:  mov $16, %eax
    mov %eax, %ss
    mov $stack_end, %esp
    SPLIT_ADDRESS nmi_entry, nmi_gate, nmi_gate+6
    lidt idt_register
    SPLIT_ADDRESS tss, tss_descriptor+2, tss_descriptor+4
    mov $tss_descriptor - gdt, %eax
    ltr %ax
    WRITE_MSR STAR, 0, 0x00130008
    WRITE_MSR LSTAR, entering
    WRITE_MSR GS_BASE, per_cpu
    WRITE_MSR OTHER_GS_BASE, user_gs_area
    /* QEMU lets the local APIC's timer send an NMI, and under icount it counts instructions. */
    mov $APIC, %ebx
    movl $0x1ff, 0xf0(%rbx)
    movl $0xb, 0x3e0(%rbx)
    movl $0x400, 0x320(%rbx)
    call begin_profile
    mov $user_program, %ecx
    mov $2, %r11d /* the flags: interrupts stay masked */
    mov $user_stack + USER_STACK_BYTES, %esp
    swapgs
    sysretq

FUNCTION user_program
    xor %ebp, %ebp
    xor %r12d, %r12d
1:  inc %r12d
    mov %r12d, 0x380(%rbx)
    .rept 8
    nop
    .endr
    xor %edi, %edi
    syscall
2:  cmp %r12d, nmis
    jne 2b
    cmp $STEPS, %r12d
    jne 1b
    mov $1, %edi
    syscall

/* The CPU is in kernel mode here, but has the user's GS base and stack. */
FUNCTION entering
    swapgs
    mov %rsp, USER_RSP
    mov KERNEL_RSP, %rsp
FUNCTION in_kernel
    push %rcx
    push %r11
    call system_call
    pop %r11
    pop %rcx
    mov USER_RSP, %rsp
/* And here again. */
FUNCTION leaving
    swapgs
    sysretq

FUNCTION nmi_entry
    .irp reg, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push %\reg
    .endr
#ifdef TRUST_CS
    testb $3, 80(%rsp)
    jz 1f
    swapgs
1:  sub $16, %rsp
#else
    mov $GS_BASE, %ecx
    rdmsr                /* the user's or the kernel's: keep it */
    push %rax
    push %rdx
    mov 128(%rsp), %eax  /* this CPU's own, from just above the IST stack */
    mov 132(%rsp), %edx
#ifdef WITHOUT_IST
    mov $per_cpu, %eax
    xor %edx, %edx
#endif
    wrmsr
#endif
    mov 88(%rsp), %rdi
    mov 96(%rsp), %rsi
    mov 112(%rsp), %rdx
    mov %rbp, %rcx
    call nmi_handler
#ifdef TRUST_CS
    add $16, %rsp
    testb $3, 80(%rsp)
    jz 1f
    swapgs
1:
#else
    pop %rdx
    pop %rax
    mov $GS_BASE, %ecx
    wrmsr
#endif
    .irp reg, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\reg
    .endr
    iretq

/* The first 4 MiB and the local APIC, at their own addresses, and open to user mode. */
    .data
    .balign 4096
page_tables:
    .quad page_tables + 0x1000 + 7
    .balign 4096
    .quad page_tables + 0x2000 + 7, 0, 0, page_tables + 0x2000 + 7
    .balign 4096
    .quad 0x87, 0x200087
    .org page_tables + 0x2000 + 503 * 8
    .quad APIC + 0x9f
    .balign 4096

    .skip 4096
nmi_stack_end:
    .quad per_cpu

    .globl per_cpu
per_cpu:
    .quad stack_end, 0, 0

/* A user program may put anything where the kernel keeps KPROF_CPU_SLOT. */
user_gs_area:
    .quad 0, user_memory, 0

gdt:
    .quad 0, 0x00af9b000000ffff, 0x00cf93000000ffff, 0x00cff3000000ffff, 0x00affb000000ffff
tss_descriptor:
    .quad 0x0000890000000067, 0
gdt_register:
    .word . - gdt - 1
    .long gdt
tss:
    .long 0
    .quad stack_end, 0, 0, 0, nmi_stack_end /* the stack for traps from user mode, ..., IST 1 */
    .org tss + 104
nmi_gate:
#ifdef WITHOUT_IST
    .word 0, 8, 0x8e00, 0, 0, 0, 0, 0
#else
    .word 0, 8, 0x8e01, 0, 0, 0, 0, 0
#endif
idt_register:
    .word 3 * 16 - 1
    .quad nmi_gate - 2 * 16
