/* 64-bit Arm, at EL1 on `virt`. */
#include "guest.h"

#define FRAME 272 /* x0 to x30, the PC and the status */
#define GIC 0x8000000

.macro pair operation, one, other
    \operation x\one, x\other, [sp, 8 * \one]
.endm

.macro each operation
    .altmacro
    .set n, 0
    .rept 15
    pair \operation, %n, %(n + 1)
    .set n, n + 2
    .endr
    .noaltmacro
.endm

.macro set_timer
    mov x9, 5000
    msr cntv_tval_el0, x9
.endm

    .section .text.start, "ax"
FUNCTION(_start)
    mrs x0, mpidr_el1
    and x0, x0, 3
    ldr x1, =stack
    sub x1, x1, x0, lsl 16
    mov sp, x1
    ldr x1, =vectors
    msr vbar_el1, x1
    bl guest_main

    .text
    .balign 2048
FUNCTION(vectors)
    .skip 0x200
    mrs x9, esr_el1
    lsr x9, x9, 26
    cmp x9, 0x15
    b.eq on_syscall
    b on_fault
    .balign 0x80
    sub sp, sp, FRAME
    each stp
    mrs x9, elr_el1
    stp x30, x9, [sp, 240]
    b tick

FUNCTION(tick)
    mrs x9, spsr_el1
    str x9, [sp, 256]
    set_timer
    mov x9, GIC + 0x10000
    ldr w10, [x9, 12]
    str w10, [x9, 16]
    mov x0, sp
    bl on_tick
    mov sp, x0
    ldp x30, x9, [sp, 240]
    msr elr_el1, x9
    ldr x9, [sp, 256]
    msr spsr_el1, x9
    each ldp
    add sp, sp, FRAME
    eret

FUNCTION(spin)
1:  nop
    sub x0, x0, 1
    cbnz x0, 1b
    ret

FUNCTION(trap)
    svc 0
    ret

FUNCTION(on_syscall)
    eret

FUNCTION(fault)
    mov x9, 0xb000000
    nop
    ldr x9, [x9]
    nop
    ret

FUNCTION(on_fault)
    mrs x9, elr_el1
    add x9, x9, 4
    msr elr_el1, x9
    eret

FUNCTION(halt)
    msr daifset, 2
    wfi
    ret

FUNCTION(switch_stacks)
    sub sp, sp, FRAME
    each stp
    stp x29, x30, [sp, 232]
    mov x9, sp
    str x9, [x0]
    mov sp, x1
    each ldp
    ldr x30, [sp, 240]
    add sp, sp, FRAME
    ret

FUNCTION(new_stack)
    sub x0, x0, FRAME
    str x1, [x0, 240]
    ret

FUNCTION(new_frame)
    sub x0, x0, FRAME
    str x1, [x0, 248]
    mov x1, 5
    str x1, [x0, 256]
    ret

FUNCTION(mark)
    mov x9, sp
    stp x29, x30, [x0]
    str x9, [x0, 16]
    mov x0, 0
    ret

FUNCTION(leap)
    ldp x29, x30, [x0]
    ldr x9, [x0, 16]
    mov sp, x9
    mov x0, 1
    br x30

FUNCTION(start_ticks)
    mov x9, GIC
    mov w10, 1
    str w10, [x9]
    mov w11, 1 << 27
    str w11, [x9, 0x100]
    add x9, x9, 0x10000
    str w10, [x9]
    mov w11, 0xff
    str w11, [x9, 4]
    set_timer
    msr cntv_ctl_el0, x10
    msr daifclr, 2
    ret

FUNCTION(start_cpus)
    .irp cpu, 1, 2
    ldr x0, =0xc4000003
    mov x1, \cpu
    ldr x2, =_start
    hvc 0
    .endr
    ret

    .bss
    .balign 16
    .skip 3 * 65536
stack:
