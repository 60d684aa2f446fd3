#include "kprof.h"

#if __riscv_xlen == 64
#define STORE sd
#define LOAD ld
#else
#define STORE sw
#define LOAD lw
#endif
#define SAVED ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7

.macro EACH_SAVED operation
    .set offset, 0
    .irp reg, SAVED
    \operation \reg, offset(sp)
    .set offset, offset + 8
    .endr
.endm

    .section .text.boot, "ax"
    .globl boot
    .type boot, @function
boot:
    lla sp, stack_end
    lla t0, timer_stub
    csrw mtvec, t0
    li s0, 0
    call example_main
1:  j 1b

KPROF_MARKER bintr
    .type timer_stub, @function
timer_stub:
    addi sp, sp, -128
    EACH_SAVED STORE
    KPROF_MCOUNT_STUB
    csrr a0, mepc
    addi a1, sp, 128
    mv a2, s0
    LOAD a3, 0(sp)
    call timer_interrupt
#ifdef __riscv_atomic
    lw t0, 0(sp)
    sc.w zero, t0, (sp) /* cancels any reservation */
#endif
    EACH_SAVED LOAD
    addi sp, sp, 128
    mret
KPROF_MARKER eintr
