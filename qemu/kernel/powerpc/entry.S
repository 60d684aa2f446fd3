/* Entries into the kernel, between kprof's markers, and the context switch. */
#include "../asm.h"

/* struct frame */
#define GPR(n) (8 + 4 * (n))
#define FRAME_CR GPR(32)
#define FRAME_LR GPR(33)
#define FRAME_CTR GPR(34)
#define FRAME_XER GPR(35)
#define FRAME_PC GPR(36)
#define FRAME_MSR GPR(37)
#define FRAME_WAS_MASKED GPR(38)
#define FRAME_VECTOR GPR(39)
#define FRAME_ADDRESS GPR(40)
#define FRAME_SYNDROME GPR(41)
#define FRAME_BYTES GPR(42)

#define TSR_DECREMENTER 0x08000000

/* Builds a frame, and masks interrupts in software. */
.macro SAVE vector
    mtspr SPR_SCRATCH_1, %r11
    mtspr SPR_SCRATCH_2, %r12
    mfcr %r12
    mfsrr1 %r11
    andi. %r11, %r11, MSR_PR
    mr %r11, %r1
    beq 1f
    mfspr %r1, SPR_CPU
    lwz %r1, CPU_KERNEL_SP(%r1)
1:  addi %r1, %r1, -FRAME_BYTES
    stw %r11, 0(%r1)
    stw %r11, GPR(1)(%r1)
    stw %r12, FRAME_CR(%r1)
    mfspr %r11, SPR_SCRATCH_1
    mfspr %r12, SPR_SCRATCH_2
    stw %r0, GPR(0)(%r1)
    stmw %r2, GPR(2)(%r1)
    mfspr %r13, SPR_CPU
#if KPROF_WITH_VALUES
    addi %r2, %r13, THREAD_POINTER
#endif
    mflr %r23
    mfctr %r24
    mfxer %r25
    mfsrr0 %r26
    mfsrr1 %r27
    lwz %r28, CPU_MASKED(%r13)
    li %r29, \vector
    .if \vector == VECTOR_EXTERNAL
    mfspr %r30, SPR_TIMEBASE
    .else
    mfspr %r30, SPR_DEAR
    .endif
    mfspr %r31, SPR_ESR
    stmw %r23, FRAME_LR(%r1)
    li %r0, 1
    stw %r0, CPU_MASKED(%r13)
.endm

.macro CALL_HANDLER handler, count
#if KPROF_HAS_EVENTS
    mr %r3, %r1
    bl frame_report_entry
#endif
    \count
    mr %r3, %r1
    bl \handler
    REPORT_LEAVING bl
.endm

.macro HANDLE handler
    CALL_HANDLER \handler, COUNT_STUB
    b return_from_trap
.endm

.macro RESTORE_AND_RETURN notes_time
    lmw %r22, FRAME_CR(%r1)
    /* Kernel code may resume on another CPU than it left, and keeps that one's r13. */
    andi. %r0, %r27, MSR_PR
    bne 1f
    stw %r13, GPR(13)(%r1)
#if KPROF_WITH_VALUES
    stw %r2, GPR(2)(%r1)
#endif
    /* Cancels any reservation, which the interrupted code must not take for its own. */
1:  addi %r3, %r1, FRAME_VECTOR
    stwcx. %r29, 0, %r3
    mtlr %r23
    mtctr %r24
    mtxer %r25
    lwz %r0, GPR(0)(%r1)
    neg %r4, %r28
    wrteei 0
    .if \notes_time
    mfspr %r3, SPR_TIMEBASE
    stw %r3, CPU_LEFT_AT(%r13)
    stw %r26, CPU_LEFT_FOR(%r13)
    .endif
    stw %r28, CPU_MASKED(%r13)
    lwz %r3, CPU_PENDING(%r13)
    cmplw %r3, %r4
    bgt- 3f
2:  mtcr %r22
    mtsrr0 %r26
    mtsrr1 %r27
    lmw %r2, GPR(2)(%r1)
    lwz %r1, GPR(1)(%r1)
    rfi
    /* Unmasking with something pending: the decrementer replays it. */
3:  li %r3, 1
    mtspr SPR_DEC, %r3
    b 2b
.endm

/* IVPR gives every stub the same upper 16 address bits. They fit in this one page. */
    .text
    .balign 4096
KPROF_MARKER user
FUNCTION syscall_entry
    SAVE VECTOR_SYSCALL
    wrteei 1
    HANDLE syscall_handler
END syscall_entry

KPROF_MARKER btrap
FUNCTION trap_stubs
    .irp vector, 0, 1, 2, 3, 5, 6, 7, 9, 11, 12, 13, 14, 15
    .balign 16
.Lvector\vector:
    SAVE \vector
    wrteei 1
    b trap_entry
    .endr
END trap_stubs

FUNCTION trap_entry
    HANDLE trap_handler
END trap_entry

KPROF_MARKER bintr
FUNCTION interrupt_entry
    SAVE VECTOR_DECREMENTER
    lis %r0, TSR_DECREMENTER@h
    mtspr SPR_TSR, %r0
    wrteei 1
    /* Unreported, or a CPU that waits for a lock would fill the trace. */
    cmpwi %r28, 0
    beq 2f
    bl defer_tick
    b return_from_trap
2:  HANDLE interrupt_handler
END interrupt_entry

/* Only the profiling clock comes this way. It cannot sample itself, so it shares little code. */
FUNCTION external_entry
    SAVE VECTOR_EXTERNAL
    CALL_HANDLER external_handler
    RESTORE_AND_RETURN 0
END external_entry
KPROF_MARKER eintr

FUNCTION first_return
    bl proc_first_run
    REPORT_LEAVING bl
    b return_from_trap
END first_return

/* A sample that falls due while MSR[EE] is off comes after the rfi; see frame_undo_delay. */
FUNCTION return_from_trap
    RESTORE_AND_RETURN 1
END return_from_trap

FUNCTION context_switch
    mflr %r0
    stw %r0, 4(%r1)
    stwu %r1, -SWITCH_FRAME_BYTES(%r1)
    mfcr %r0
    stw %r0, 8(%r1)
    stmw %r14, 12(%r1)
    stw %r1, 0(%r3)
    mr %r1, %r4
    lmw %r14, 12(%r1)
    lwz %r0, 8(%r1)
    mtcr %r0
    addi %r1, %r1, SWITCH_FRAME_BYTES
    lwz %r0, 4(%r1)
    mtlr %r0
    blr
    .globl context_switch_end
context_switch_end:
END context_switch

FUNCTION cpu_idle
    li %r0, 0
    stw %r0, CPU_MASKED(%r13)
    lwz %r3, CPU_PENDING(%r13)
    cmpwi %r3, 0
    li %r0, 1
    beq 1f
    mtspr SPR_DEC, %r0
1:  wait
    stw %r0, CPU_MASKED(%r13)
    blr
    .globl cpu_idle_end
cpu_idle_end:
END cpu_idle

.macro ENABLE_FPU
    mfmsr %r4
    ori %r4, %r4, MSR_FP
    mtmsr %r4
    isync
.endm

FUNCTION fpu_save
    ENABLE_FPU
    .set n, 0
    .rept 32
    stfd n, 8 * n(%r3)
    .set n, n + 1
    .endr
    mffs %f0
    stfd %f0, 256(%r3)
    lfd %f0, 0(%r3)
    blr
END fpu_save

FUNCTION fpu_restore
    ENABLE_FPU
    lfd %f0, 256(%r3)
    mtfsf 0xff, %f0
    .set n, 0
    .rept 32
    lfd n, 8 * n(%r3)
    .set n, n + 1
    .endr
    blr
END fpu_restore

FUNCTION vectors_init
    lis %r3, syscall_entry@h
    mtspr SPR_IVPR, %r3
    .irp vector, 0, 1, 2, 3, 5, 6, 7, 9, 11, 12, 13, 14, 15
    li %r3, .Lvector\vector@l
    mtspr SPR_IVOR0 + \vector, %r3
    .endr
    li %r3, external_entry@l
    mtspr SPR_IVOR0 + VECTOR_EXTERNAL, %r3
    li %r3, syscall_entry@l
    mtspr SPR_IVOR0 + VECTOR_SYSCALL, %r3
    li %r3, interrupt_entry@l
    mtspr SPR_IVOR0 + VECTOR_DECREMENTER, %r3
    blr
END vectors_init
