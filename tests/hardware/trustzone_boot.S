/*
 * Both security states of a Cortex-M33, on QEMU's mps2-an505. Each scene waits in a function of its
 * own, on one of the four stacks, for exactly one tick.
 *
 * kprof and its SysTick are Secure, or with NON_SECURE_PROFILER they are Non-secure.
 */
    .syntax unified
    .thumb

#define NON_SECURE_ALIAS 0x20000 /* added to a system register's address, from the Secure state */
#define SYSTICK 0xe000e010
#define ICSR 0xe000ed04
#define VTOR 0xe000ed08
#define SHPR2 0xe000ed1c
#define SAU_CTRL 0xe000edd0
#define SRAM_MPC 0x58007000

.macro FUNCTION name
    .globl \name
    .type \name, %function
\name:
.endm

.macro STORE address, value
    ldr r0, =\address
    ldr r1, =\value
    str r1, [r0]
.endm

.macro SET register, value
    ldr r0, =\value
    msr \register, r0
    isb
.endm

.macro CALL_NON_SECURE function
    ldr r3, =\function
    bic r3, #1
    blxns r3
.endm

.macro WAITER name
FUNCTION \name
    ldr r0, =has_ticked
1:  ldr r1, [r0]
    cmp r1, #0
    beq 1b
    bx lr
.endm

/* SysTick's handler: stops the timer, and leaves lr and sp as they came. */
.macro TICK name
FUNCTION \name
    STORE SYSTICK, 0
    STORE has_ticked, 1
    b kprof_sample_exception
.endm

#ifdef NON_SECURE_PROFILER
#define CALL_PROFILER CALL_NON_SECURE
#else
#define CALL_PROFILER bl
#endif

    .section .secure, "ax"
secure_vectors:
    .word secure_main_stack, boot
    .org secure_vectors + 4 * 11
    .word secure_svc
#ifndef NON_SECURE_PROFILER
    .org secure_vectors + 4 * 15
    .word tick
    TICK tick
#endif

FUNCTION boot
    /* Addresses with bit 28 clear become Non-secure, and so does the SRAM from 2 MiB to 3 MiB. */
    STORE SAU_CTRL, 2
    ldr r0, =SRAM_MPC
    ldr r1, [r0, #0x14] /* a word of its table covers 2^(this + 10) bytes */
    add r1, #10
    mov r2, #0x200000
    lsr r2, r1
    str r2, [r0, #0x18]
    lsr r2, #1
    mov r3, #-1
1:  str r3, [r0, #0x1c] /* the index rises by itself */
    subs r2, #1
    bne 1b
    STORE VTOR + NON_SECURE_ALIAS, non_secure_vectors
    STORE SHPR2, 0x80000000 /* SysTick may interrupt SVCall */
    STORE SHPR2 + NON_SECURE_ALIAS, 0x80000000
    SET psp, secure_process_stack
    SET msp_ns, non_secure_main_stack
    SET psp_ns, non_secure_process_stack
    CALL_PROFILER begin_profile

    /* The other state's choice of stack must not matter, so these run with each. */
    .irp other_choice, 0, 2
    SET control_ns, \other_choice
    CALL_PROFILER start_timer
    bl secure_on_main
    SET control, 2
    CALL_PROFILER start_timer
    bl secure_on_process

    SET control, \other_choice
    SET control_ns, 0
    CALL_PROFILER start_timer
    CALL_NON_SECURE non_secure_on_main
    SET control_ns, 2
    CALL_PROFILER start_timer
    CALL_NON_SECURE non_secure_on_process
    SET control, 0
    .endr

    svc 0
    CALL_PROFILER start_timer
    bl secure_tail_chained
    CALL_PROFILER end_profile

/* A handler is on a main stack, even if CONTROL selects the process stack. */
FUNCTION secure_svc
    push {r4, lr}
    SET control, 2
    CALL_PROFILER start_timer
    bl secure_in_handler
    CALL_PROFILER start_timer
    CALL_NON_SECURE non_secure_in_handler
    pop {r4, pc}

/*
 * The tick falls due in a Non-secure handler that it cannot interrupt. When it is taken, r4 to r11
 * are still on the stack, below the usual frame.
 */
FUNCTION secure_tail_chained
    STORE ICSR + NON_SECURE_ALIAS, 1 << 28 /* PendSV */
    dsb
    isb
    bx lr

    WAITER secure_on_main
    WAITER secure_on_process
    WAITER secure_in_handler
    .ltorg

    .section .non_secure, "ax"
non_secure_vectors:
    .org non_secure_vectors + 4 * 14
    .word non_secure_pendsv
#ifdef NON_SECURE_PROFILER
    .word tick
    TICK tick
#endif

/* Under icount, this outlasts one period of the timer, but not two. */
FUNCTION non_secure_pendsv
    ldr r0, =3750
1:  subs r0, #1
    bne 1b
    bx lr

    WAITER non_secure_on_main
    WAITER non_secure_on_process
    WAITER non_secure_in_handler
    .ltorg

/* These are in the profiler's state, which has a SysTick of its own. */
    .text
FUNCTION start_timer
    STORE has_ticked, 0
    STORE SYSTICK + 4, 100
    STORE SYSTICK + 8, 0
    STORE SYSTICK, 7
    bx lr

/* A request to QEMU: its number, and a word or an address. */
FUNCTION semihost
    bkpt 0xab
    bx lr
