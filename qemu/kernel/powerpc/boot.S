/* From the loader's mapping at 0 to the kernel's own, which stays in TLB1 for good. */
#include "../asm.h"

#define MAS0_TLB1 0x10000000
#define MAS1_VALID_PROTECTED 0xc0000000
#define MAS2_COHERENT 0x04
#define MAS2_DEVICE 0x0a
#define MAS3_KERNEL 0x15

.macro LOAD reg, value
    lis \reg, (\value)@h
    ori \reg, \reg, (\value)@l
.endm

.macro SET_SPR number, value
    LOAD %r4, \value
    mtspr \number, %r4
.endm

/* Maps 4^size KiB. */
.macro MAP entry, size, virtual, physical, physical_high, attributes
    SET_SPR SPR_MAS0, (MAS0_TLB1|\entry<<16)
    SET_SPR SPR_MAS1, (MAS1_VALID_PROTECTED|\size<<8)
    SET_SPR SPR_MAS2, (\virtual|\attributes)
    SET_SPR SPR_MAS3, (\physical|MAS3_KERNEL)
    SET_SPR SPR_MAS7, \physical_high
    tlbwe
    isync
.endm

.macro UNMAP entry
    SET_SPR SPR_MAS0, (MAS0_TLB1|\entry<<16)
    SET_SPR SPR_MAS1, 0
    tlbwe
    isync
.endm

    .section .text.boot, "ax"
FUNCTION boot
    MAP 2, 5, CCSR, CCSR, 0xf, MAS2_DEVICE
    MAP 3, 1, SPIN_TABLE, SPIN_TABLE, 0xf, MAS2_DEVICE
    MAP 4, 6, (MODULE_BASE), MODULE_MEMORY, 0, MAS2_COHERENT
    MAP 5, 9, KERNEL_BASE, 0, 0, MAS2_COHERENT
    LOAD %r4, 1f
    mtctr %r4
    bctr
    /* The first CPU was given entry 0, and the others entry 1. */
1:  UNMAP 0
    UNMAP 1
    LOAD %r4, boot_stack_top
    lwz %r1, 0(%r4)
    li %r0, 0
    stwu %r0, -16(%r1)
    lwz %r4, boot_main - boot_stack_top(%r4)
    mtctr %r4
    bctrl
    trap
END boot

    .data
    .balign 4
    .globl boot_stack_top, boot_main
boot_stack_top:
    .long first_stack + STACK_BYTES
boot_main:
    .long kernel_main
    .local first_stack
    .comm first_stack, STACK_BYTES, 16
