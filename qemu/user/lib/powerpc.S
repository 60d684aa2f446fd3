/* The entry point of a program, and the system call. */
    .text
    .balign 4
    .globl _start
    .type _start, @function
_start:
    .cfi_startproc
    .cfi_undefined lr
    mr %r3, %r1
    li %r0, 0
    stwu %r0, -16(%r1)
    lis %r13, _SDA_BASE_@ha
    addi %r13, %r13, _SDA_BASE_@l
    bl start_program
    .cfi_endproc
    .size _start, . - _start

    .globl raw_syscall
    .type raw_syscall, @function
raw_syscall:
    .cfi_startproc
    mr %r0, %r3
    mr %r3, %r4
    mr %r4, %r5
    mr %r5, %r6
    mr %r6, %r7
    sc
    blr
    .cfi_endproc
    .size raw_syscall, . - raw_syscall

    .section .note.GNU-stack, "", @progbits
