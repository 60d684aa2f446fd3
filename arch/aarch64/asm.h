/* clang-format off */

/* May change x9 to x18 and the flags, as any call may. */
.macro KPROF_MCOUNT
    stp x8, x30, [sp, #-80]!
    stp x0, x1, [sp, #16]
    stp x2, x3, [sp, #32]
    stp x4, x5, [sp, #48]
    stp x6, x7, [sp, #64]
    mov x0, x30
    bl kprof_mcount
    ldp x0, x1, [sp, #16]
    ldp x2, x3, [sp, #32]
    ldp x4, x5, [sp, #48]
    ldp x6, x7, [sp, #64]
    ldp x8, x30, [sp], #80
.endm

.macro KPROF_MEXITCOUNT
.endm

/* May change whatever a call may, so use it once the stub has saved the registers. */
.macro KPROF_MCOUNT_STUB
    adr x0, .Lkprof_stub\@
    bl kprof_mcount
.Lkprof_stub\@:
.endm
