/* Armv7-A on `virt`, in supervisor mode. This is A32; the C code may be Thumb. */
#include "guest.h"

#define SUPERVISOR 0x13
#define GIC 0x8000000

.macro set_timer
    ldr r1, =5000
    mcr p15, 0, r1, c14, c3, 0
.endm

    .syntax unified
    .arm
    .section .text.start, "ax"
FUNCTION(_start)
    mrc p15, 0, r0, c0, c0, 5
    and r0, 3
    ldr sp, =stack
    sub sp, sp, r0, lsl #16
    ldr r1, =vectors
    mcr p15, 0, r1, c12, c0, 0
    bl guest_main
    .ltorg

    .text
    .balign 32
FUNCTION(vectors)
    .skip 8
    b on_syscall
    .skip 4
    ldr pc, =on_fault
    .skip 4
    b tick

FUNCTION(tick)
    sub lr, 4
    srsdb sp!, SUPERVISOR
    cps SUPERVISOR
    push {r0-r12, lr}
    set_timer
    ldr r1, =GIC + 0x10000
    ldr r2, [r1, 12]
    str r2, [r1, 16]
    mov r0, sp
    bl on_tick
    mov sp, r0
    pop {r0-r12, lr}
    clrex
    rfeia sp!

FUNCTION(spin)
1:  subs r0, 1
    bxmi lr
    bne 1b
    bxeq lr

FUNCTION(trap)
    push {lr}
    svc 0
    pop {pc}

FUNCTION(on_syscall)
    movs pc, lr

FUNCTION(fault)
    mov r0, 0xb000000
    nop
    ldr r0, [r0]
    nop
    bx lr

FUNCTION(on_fault)
    subs pc, lr, 4

FUNCTION(halt)
    cpsid i
    wfi
    bx lr

FUNCTION(switch_stacks)
    push {r3-r11, lr}
    str sp, [r0]
    mov sp, r1
    pop {r3-r11, pc}

FUNCTION(new_stack)
    str r1, [r0, #-4]
    sub r0, 40
    bx lr

FUNCTION(new_frame)
    and r2, r1, 1
    bic r1, 1
    lsl r2, 5
    orr r2, SUPERVISOR
    stmdb r0, {r1, r2}
    sub r0, 64
    bx lr

FUNCTION(mark)
    mov ip, sp
    stm r0, {r4-r11, ip, lr}
    mov r0, 0
    bx lr

FUNCTION(leap)
    ldm r0, {r4-r11, ip, lr}
    mov sp, ip
    mov r0, 1
    bx lr

FUNCTION(start_ticks)
    ldr r0, =GIC
    mov r2, 1
    str r2, [r0]
    mov r3, 1 << 27
    str r3, [r0, 0x100]
    add r0, 0x10000
    str r2, [r0]
    mov r3, 0xff
    str r3, [r0, 4]
    set_timer
    mcr p15, 0, r2, c14, c3, 1
    cpsie i
    bx lr

FUNCTION(start_cpus)
    .arch_extension virt
    .irp cpu, 1, 2
    ldr r0, =0x84000003
    mov r1, \cpu
    ldr r2, =_start
    hvc 0
    .endr
    bx lr
    .ltorg

    .bss
    .balign 16
    .skip 3 * 65536
stack:
