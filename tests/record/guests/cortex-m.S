/* Cortex-M3 on mps2-an385. SysTick pends PendSV, which switches, so the two chain. */
#include "guest.h"

#define SYSTICK 0xe000e010
#define ICSR 0xe000ed04

    .syntax unified
    .thumb
    .section .text.start, "ax"
    .word stack, _start, 0, on_fault, 0, 0, 0, 0, 0, 0, 0, on_syscall, 0, 0, pend_sv, tick

    .text
FUNCTION(_start)
    ldr r0, =stack - 1024
    msr psp, r0
    movs r0, 2
    msr control, r0
    isb
    movs r0, 0
    bl guest_main

FUNCTION(tick)
    ldr r0, =ICSR
    mov r1, 1 << 28
    str r1, [r0]
    bx lr

FUNCTION(pend_sv)
    mrs r0, psp
    stmdb r0!, {r4-r11}
    push {r3, lr}
    bl on_tick
    pop {r3, lr}
    ldmia r0!, {r4-r11}
    msr psp, r0
    isb
    bx lr

FUNCTION(spin)
1:  subs r0, 1
    it ne
    bne 1b
    bx lr

FUNCTION(trap)
    svc 0
    bx lr

FUNCTION(on_syscall)
    push {lr}
    pop {pc}

FUNCTION(fault)
    mov r0, 0xf0000000
    nop
    ldr r0, [r0]
    nop
    bx lr

FUNCTION(on_fault)
    mrs r0, psp
    ldr r1, [r0, 24]
    adds r1, 2
    str r1, [r0, 24]
    bx lr

FUNCTION(lock_up)
    cpsid f
    udf 0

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
    subs r0, 40
    bx lr

FUNCTION(new_frame)
    bic r1, 1
    mov r2, 1 << 24
    stmdb r0, {r1, r2}
    subs r0, 64
    bx lr

FUNCTION(mark)
    mov ip, sp
    stm r0, {r4-r11, ip, lr}
    movs r0, 0
    bx lr

FUNCTION(leap)
    ldm r0, {r4-r11, ip, lr}
    mov sp, ip
    movs r0, 1
    bx lr

FUNCTION(start_ticks)
    ldr r0, =SYSTICK
    ldr r1, =2000
    str r1, [r0, 4]
    movs r1, 7
    str r1, [r0]
    bx lr
    .ltorg

    .section .text.straddle, "ax"
    .balign 4096
    .skip 4090
FUNCTION(straddle)
    nop
    nop
    mov.w r0, 1
    nop
    bx lr

    .bss
    .balign 16
    .skip 65536
stack:
