/* i386 and amd64, on a PC. */
#include "guest.h"

#ifdef __x86_64__
#define R(name) %r##name
#define WORD 8
#define CODE_SEGMENT 0x00af9a000000ffff
#define IRET iretq
#define SAVED R(ax), R(cx), R(dx), R(bx), R(bp), R(si), R(di), %r8, %r9, %r10, %r11, %r12, %r13, %r14, %r15
#define RESTORED %r15, %r14, %r13, %r12, %r11, %r10, %r9, %r8, R(di), R(si), R(bp), R(bx), R(dx), R(cx), R(ax)
#define REGISTERS 15
#define FIRST %rdi
#define SECOND %rsi
#else
#define R(name) %e##name
#define WORD 4
#define CODE_SEGMENT 0x00cf9a000000ffff
#define IRET iret
#define SAVED R(ax), R(cx), R(dx), R(bx), R(bp), R(si), R(di)
#define RESTORED R(di), R(si), R(bp), R(bx), R(dx), R(cx), R(ax)
#define REGISTERS 7
#define FIRST %eax /* with -mregparm */
#define SECOND %edx
#endif

.macro each operation, registers:vararg
    .irp reg, \registers
    \operation \reg
    .endr
.endm

.macro gate number, handler
    mov $\handler, %eax
    mov %ax, idt + 2 * WORD * \number
    movl $0x8e000008, idt + 2 * WORD * \number + 2
    shr $16, %eax
    mov %ax, idt + 2 * WORD * \number + 6
.endm

.macro send port, value
    mov $\value, %al
    out %al, $\port
.endm

    .section .text.start, "ax"
    .code32
0:  .long 0x1badb002, 0x10000, -0x1badb002 - 0x10000, 0b, 0b, 0, _end, _start
FUNCTION(_start)
    lgdt 2f
#ifdef __x86_64__
    movl $tables + 0x1003, tables
    movl $tables + 0x2003, tables + 0x1000
    movl $0x83, tables + 0x2000
    mov $tables, %eax
    mov %eax, %cr3
    mov $0x20, %eax
    mov %eax, %cr4
    mov $0xc0000080, %ecx
    mov $0x100, %eax
    xor %edx, %edx
    wrmsr
    mov $0x80000011, %eax
    mov %eax, %cr0
    ljmp $8, $1f
    .code64
#else
    ljmp $8, $1f
#endif
1:  mov $stack, %esp
    gate 0, on_fault
    gate 0x20, tick
    gate 0x30, on_syscall
    lidt 3f
    xor FIRST, FIRST
    call guest_main
2:  .word 23
    .long 4f
3:  .word 0x31 * 2 * WORD - 1
    .long idt, 0
4:  .quad 0, CODE_SEGMENT, 0x00cf92000000ffff

    .text
FUNCTION(spin)
    nop
    dec FIRST
    jnz spin
    ret

FUNCTION(trap)
    int $0x30
    ret

FUNCTION(on_syscall)
    IRET

FUNCTION(fault)
    xor %ecx, %ecx
    nop
    div %ecx
    nop
    ret

FUNCTION(on_fault)
    addl $2, (R(sp))
    IRET

FUNCTION(lock_up)
    ud2

FUNCTION(halt)
    cli
    hlt
    ret

FUNCTION(switch_stacks)
    each push, SAVED
    mov R(sp), (FIRST)
    mov SECOND, R(sp)
    each pop, RESTORED
    ret

FUNCTION(new_stack)
    mov SECOND, -2 * WORD(FIRST)
    lea -(2 + REGISTERS) * WORD(FIRST), R(ax)
    ret

FUNCTION(mark)
    mov (R(sp)), R(cx)
    mov R(cx), (FIRST)
    mov R(sp), WORD(FIRST)
    mov R(bp), 2 * WORD(FIRST)
    xor %eax, %eax
    ret

FUNCTION(leap)
    mov (FIRST), R(cx)
    mov WORD(FIRST), R(sp)
    mov 2 * WORD(FIRST), R(bp)
    add $WORD, R(sp)
    mov $1, %eax
    jmp *R(cx)

FUNCTION(start_ticks)
    send 0x20, 0x11
    send 0x21, 0x20
    send 0x21, 4
    send 0x21, 3 /* no interrupt needs an acknowledgement */
    send 0x21, 0xfe
    send 0x43, 0x34
    send 0x40, 100
    send 0x40, 0
    sti
    ret

FUNCTION(new_frame)
    lea -WORD(FIRST), R(cx)
    lea -8 * WORD(FIRST), R(ax)
    mov SECOND, (R(ax))
    movl $8, WORD(R(ax))
    movl $0x202, 2 * WORD(R(ax))
    lea -64 * WORD(R(cx)), R(cx)
    mov R(cx), 3 * WORD(R(ax))
    sub $REGISTERS * WORD, R(ax)
    ret

FUNCTION(tick)
    each push, SAVED
    mov R(sp), FIRST
    call on_tick
    mov R(ax), R(sp)
    each pop, RESTORED
    IRET

    .section .text.straddle, "ax"
    .balign 4096
    .skip 4092
FUNCTION(straddle)
    nop
    nop
    mov $1, %eax
    nop
    ret

    .data
    .globl frame_words
frame_words: .long REGISTERS + 5

    .bss
    .balign 4096
tables: .skip 3 * 4096
idt: .skip 4096 + 65536
stack:
