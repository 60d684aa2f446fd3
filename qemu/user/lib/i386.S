/* The entry point of a program, and the system call. */
    .text
    .balign 16
    .globl _start
    .type _start, @function
_start:
    .cfi_startproc
    .cfi_undefined eip
    mov %esp, %eax
    sub $12, %esp
    push %eax
    call start_program
    .cfi_endproc
    .size _start, . - _start

    .balign 16
    .globl raw_syscall
    .type raw_syscall, @function
raw_syscall:
    .cfi_startproc
    push %ebx
    .cfi_adjust_cfa_offset 4
    push %esi
    .cfi_adjust_cfa_offset 4
    mov 12(%esp), %eax
    mov 16(%esp), %ebx
    mov 20(%esp), %ecx
    mov 24(%esp), %edx
    mov 28(%esp), %esi
    int $0x80
    pop %esi
    .cfi_adjust_cfa_offset -4
    pop %ebx
    .cfi_adjust_cfa_offset -4
    ret
    .cfi_endproc
    .size raw_syscall, . - raw_syscall

    .section .note.GNU-stack, "", @progbits
