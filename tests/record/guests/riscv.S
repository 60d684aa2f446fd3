/* RISC-V of both widths, in machine mode on `virt`. */
#include "guest.h"

#if __riscv_xlen == 64
#define LOAD ld
#define STORE sd
#define WORD 8
#else
#define LOAD lw
#define STORE sw
#define WORD 4
#endif
#define FRAME (32 * WORD) /* the PC is in place of x0 */

.macro each operation, base
    .irp n, 1, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    \operation x\n, \n * WORD(\base)
    .endr
.endm

.macro set_timer
    li t0, 0x200bff8
    lw t1, (t0)
    addi t1, t1, 700
    li t0, 0x2004000
    sw zero, 4(t0)
    sw t1, (t0)
.endm

    .section .text.start, "ax"
FUNCTION(_start)
    csrr a0, mhartid
    la sp, stack
    slli t0, a0, 16
    sub sp, sp, t0
    la t0, vector
    csrw mtvec, t0
    call guest_main

    .text
FUNCTION(spin)
1:  nop
    addi a0, a0, -1
    bnez a0, 1b
    ret

FUNCTION(trap)
    ecall
    ret

    .option push
    .option norvc
FUNCTION(fault)
    li t0, 0x90000
    nop
    lw t0, (t0)
    nop
    ret
    .option pop

/* One vector serves all. */
    .balign 4
FUNCTION(vector)
    csrw mscratch, t0
    csrr t0, mcause
    bltz t0, 2f
    addi t0, t0, -11
    beqz t0, 1f
    j on_fault
1:  j on_syscall
2:  csrr t0, mscratch
    addi sp, sp, -FRAME
    each STORE, sp
    csrr t0, mepc
    STORE t0, (sp)
    set_timer
    mv a0, sp
    call on_tick
    mv sp, a0
    LOAD t0, (sp)
    csrw mepc, t0
    each LOAD, sp
    addi sp, sp, FRAME
    mret

.irp name, on_fault, on_syscall
FUNCTION(\name)
    csrr t0, mepc
    addi t0, t0, 4
    csrw mepc, t0
    mret
.endr

FUNCTION(halt)
    csrci mstatus, 8
    wfi
    ret

FUNCTION(switch_stacks)
    addi sp, sp, -FRAME
    each STORE, sp
    STORE sp, (a0)
    mv sp, a1
    each LOAD, sp
    addi sp, sp, FRAME
    ret

FUNCTION(new_stack)
    addi a0, a0, -FRAME
    STORE a1, WORD(a0)
    ret

FUNCTION(new_frame)
    addi a0, a0, -FRAME
    STORE a1, (a0)
    ret

FUNCTION(mark)
    STORE ra, (a0)
    STORE sp, WORD(a0)
    STORE s0, 2 * WORD(a0)
    li a0, 0
    ret

FUNCTION(leap)
    LOAD ra, (a0)
    LOAD sp, WORD(a0)
    LOAD s0, 2 * WORD(a0)
    li a0, 1
    ret

FUNCTION(start_ticks)
    set_timer
    li t0, 0x80
    csrs mie, t0
    csrsi mstatus, 8
FUNCTION(start_cpus)
    ret

    .section .text.straddle, "ax"
    .balign 4096
    .skip 4090
FUNCTION(straddle)
    nop
    nop
    li t0, 1000
    nop
    ret

    .bss
    .balign 16
    .skip 3 * 65536
stack:
