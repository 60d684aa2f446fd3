/* QEMU's ppce500. */
#include "function.inc"

.macro SET_SPR number, value
    lis %r4, (\value)@h
    ori %r4, %r4, (\value)@l
    mtspr \number, %r4
.endm

    .section .text.boot, "ax"
FUNCTION boot
    /* The board's devices: 1 MiB at physical 0xf_e000_0000, through MAS0 to MAS3 and MAS7. */
    SET_SPR 624, 0x10020000
    SET_SPR 625, 0xc0000500
    SET_SPR 626, 0xe000000a
    SET_SPR 627, 0xe0000015
    SET_SPR 944, 0xf
    tlbwe
    isync
    lis %r1, stack_end@ha
    addi %r1, %r1, stack_end@l
    li %r0, 0
    stwu %r0, -16(%r1)
    bl port_main
    lis %r4, 0xe00e /* a reset, which ends QEMU */
    li %r3, 2
    stw %r3, 0xb0(%r4)
1:  b 1b

FUNCTION board_put
    lis %r4, 0xe000
    stb %r3, 0x4500(%r4)
    blr

FUNCTION board_set_cpu_area
    mr %r13, %r3
    blr
