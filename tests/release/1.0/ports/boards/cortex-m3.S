/* Arm's MPS2 with AN385. */
#include "function.inc"

    .syntax unified
    .thumb
    .section .text.boot, "ax"
vectors:
    .word stack_end, boot
    .org vectors + 4 * 11
    .word kprof_sample_exception /* svc takes a sample */

FUNCTION boot
    ldr r1, =0x40004000 /* the serial port: its divider, then on */
    movs r0, #16
    str r0, [r1, #16]
    movs r0, #1
    str r0, [r1, #8]
    bl port_main
    ldr r1, =0xe000ed0c /* a reset, which ends QEMU */
    ldr r0, =0x05fa0004
    str r0, [r1]
1:  b 1b

FUNCTION board_put
    ldr r1, =0x40004000
    str r0, [r1]
    bx lr

FUNCTION board_set_cpu_area
    bx lr
