/* The entry point of a program, and the system call. */
    .text
    .balign 16
    .globl _start
    .type _start, @function
_start:
    .cfi_startproc
    .cfi_undefined rip
    mov %rsp, %rdi
    call start_program
    .cfi_endproc
    .size _start, . - _start

    .balign 16
    .globl raw_syscall
    .type raw_syscall, @function
raw_syscall:
    .cfi_startproc
    mov %rbx, %r11
    .cfi_register rbx, r11
    mov %edi, %eax
    mov %rsi, %rbx
    xchg %rdx, %rcx
    mov %r8, %rsi
    int $0x80
    mov %r11, %rbx
    ret
    .cfi_endproc
    .size raw_syscall, . - raw_syscall

    .section .note.GNU-stack, "", @progbits
