/* An e500mc on ppce500. */
#include "guest.h"

#define FRAME 160
#define AT(n) (8 + 4 * (n))

.macro load reg, value
    lis \reg, \value@ha
    addi \reg, \reg, \value@l
.endm

    .section .text.start, "ax"
FUNCTION(_start)
    load 1, stack
    lis 3, tick@h
    mtspr 63, 3
    li 3, on_syscall@l
    mtspr 408, 3
    li 3, tick@l
    mtspr 410, 3
    li 3, on_fault@l
    mtspr 413, 3
    li 3, 0
    bl guest_main

    .text
    .balign 16
FUNCTION(tick)
    stwu 1, -FRAME(1)
    stw 0, AT(0)(1)
    stmw 2, AT(2)(1)
    mflr 28
    mfcr 29
    mfxer 30
    mfspr 31, 26
    stmw 28, AT(32)(1)
    lis 3, 0x800
    mtspr 336, 3
    li 3, 30000
    mtspr 22, 3
    mr 3, 1
    bl on_tick
    mr 1, 3
    lmw 28, AT(32)(1)
    mtlr 28
    mtcr 29
    mtxer 30
    mtspr 26, 31
    lwz 0, AT(0)(1)
    lmw 2, AT(2)(1)
    addi 1, 1, FRAME
    rfi

    .balign 16
FUNCTION(on_syscall)
    rfi

    .balign 16
FUNCTION(on_fault)
    mfspr 3, 26
    addi 3, 3, 4
    mtspr 26, 3
    rfi

FUNCTION(spin)
1:  addic. 3, 3, -1
    bltlr
    bne 1b
    blr

FUNCTION(ping)
    cmpwi 3, 0
    beqlr
    mr 4, 3
    mflr 5
    li 3, 1
    bl spin
    b pong

FUNCTION(pong)
    li 3, 2
    bl spin
    mtlr 5
    addi 3, 4, -1
    load 4, ping
    mtctr 4
    bctr

FUNCTION(trap)
    sc
    blr

FUNCTION(fault)
    lis 3, 0x7000
    nop
    lwz 3, 0(3)
    nop
    blr

FUNCTION(halt)
    wrteei 0
    .long 0x7c00007c /* wait */
    blr

FUNCTION(switch_stacks)
    stwu 1, -FRAME(1)
    mflr 5
    stw 5, AT(0)(1)
    stmw 14, AT(14)(1)
    stw 1, 0(3)
    mr 1, 4
    lmw 14, AT(14)(1)
    lwz 5, AT(0)(1)
    mtlr 5
    addi 1, 1, FRAME
    blr

FUNCTION(new_stack)
    addi 3, 3, -FRAME - 16
    stw 4, AT(0)(3)
    blr

FUNCTION(new_frame)
    addi 3, 3, -FRAME - 16
    stw 4, AT(35)(3)
    blr

FUNCTION(mark)
    mflr 0
    stw 0, 0(3)
    stw 1, 4(3)
    stmw 14, 8(3)
    li 3, 0
    blr

FUNCTION(leap)
    lwz 0, 0(3)
    lwz 1, 4(3)
    lmw 14, 8(3)
    mtlr 0
    li 3, 1
    blr

FUNCTION(start_ticks)
    li 3, 30000
    mtspr 22, 3
    lis 3, 0x400
    mtspr 340, 3
    wrteei 1
    blr

    .bss
    .balign 16
    .skip 65536
stack: .skip 16
