/* QEMU has put the data in place. On a real board, copy it from flash and zero the rest here. */
    .syntax unified
    .thumb
    .section .text.boot, "ax"
vectors:
    .word stack_end, boot
    .org vectors + 4 * 15
    .word sample_interrupt /* SysTick */
    .org vectors + 4 * (16 + 9)
    .word timer1_interrupt

    .globl boot
    .type boot, %function
boot:
    bl example_main
1:  b 1b

    .type sample_interrupt, %function
sample_interrupt:
    push {r0, lr}
    bl set_next_sample
    pop {r0, lr}
    b kprof_sample_exception
