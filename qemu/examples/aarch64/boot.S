#include "kprof.h"

.macro EACH_SAVED operation
    \operation x0, x1, [sp, #0]
    \operation x2, x3, [sp, #16]
    \operation x4, x5, [sp, #32]
    \operation x6, x7, [sp, #48]
    \operation x8, x9, [sp, #64]
    \operation x10, x11, [sp, #80]
    \operation x12, x13, [sp, #96]
    \operation x14, x15, [sp, #112]
    \operation x16, x17, [sp, #128]
    \operation x18, x30, [sp, #144]
.endm

/* QEMU starts it in EL1. Exclusive loads need normal memory, and so the MMU. */
    .section .text.boot, "ax"
    .globl boot
    .type boot, %function
boot:
    adrp x0, page_table
    msr ttbr0_el1, x0
    mov x0, #0xff00 /* attribute 0 is for devices, and 1 for cached memory */
    msr mair_el1, x0
    ldr x0, =0x803520 /* 4 GiB, from ttbr0 alone */
    msr tcr_el1, x0
    isb
    mrs x0, sctlr_el1
    mov x1, #0x1005 /* the MMU and both caches */
    orr x0, x0, x1
#ifdef __ARM_FEATURE_PAC_DEFAULT
    orr x0, x0, #1 << 31 /* return addresses are signed */
#endif
    msr sctlr_el1, x0
    adrp x0, vectors
    msr vbar_el1, x0
    isb
    ldr x0, =stack_end
    mov sp, x0
    mov x29, #0
    bl example_main
1:  b 1b
    .ltorg

KPROF_MARKER bintr
    .balign 4096
vectors:
    .org vectors + 0x280 /* an interrupt of EL1 */
    .type timer_stub, %function
timer_stub:
    sub sp, sp, #176
    EACH_SAVED stp
    mrs x0, elr_el1
    mrs x1, spsr_el1
    stp x0, x1, [sp, #160]
    KPROF_MCOUNT_STUB
    ldr x0, [sp, #160]
    add x1, sp, #176
    mov x2, x29
    ldr x3, [sp, #152]
    bl timer_interrupt
    ldp x0, x1, [sp, #160]
    msr elr_el1, x0
    msr spsr_el1, x1
    EACH_SAVED ldp
    add sp, sp, #176
    eret
KPROF_MARKER eintr

/* The first GiB has the devices, and the second the RAM. */
    .data
    .balign 4096
page_table:
    .quad 0x0060000000000401, 0x40000705, 0, 0
