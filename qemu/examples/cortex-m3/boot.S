/* QEMU has put the data in place. On a real board, copy it from flash and zero the rest here. */
#if __ARM_ARCH >= 8
#define TIMER1_IRQ 4
#else
#define TIMER1_IRQ 9
#endif

    .syntax unified
    .thumb
    .section .text.boot, "ax"
vectors:
    .word stack_end, boot
    .org vectors + 4 * 15
    .word sample_interrupt /* SysTick */
    .org vectors + 4 * (16 + TIMER1_IRQ)
    .word timer1_interrupt

    .globl boot
    .type boot, %function
boot:
#ifdef __ARM_FP
    ldr r0, =0xe000ed88 /* CPACR */
    mov r1, #0xf00000
    str r1, [r0]
    dsb
    isb
#endif
    bl example_main
1:  b 1b

    .type sample_interrupt, %function
sample_interrupt:
    push {r0, lr}
    bl set_next_sample
    pop {r0, r1}
    mov lr, r1
    ldr r0, =kprof_sample_exception
    bx r0
