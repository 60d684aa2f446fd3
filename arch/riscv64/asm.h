/* clang-format off */

/* May change the temporary registers, as any call may. */
.macro KPROF_MCOUNT
    addi sp, sp, -80
    sd ra, 72(sp)
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    sd a\number, 8 * \number(sp)
    .endr
    mv a0, ra
    call kprof_mcount
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    ld a\number, 8 * \number(sp)
    .endr
    ld ra, 72(sp)
    addi sp, sp, 80
.endm

.macro KPROF_MEXITCOUNT
.endm

/* May change whatever a call may, so use it once the stub has saved the registers. */
.macro KPROF_MCOUNT_STUB
    lla a0, .Lkprof_stub\@
    call kprof_mcount
.Lkprof_stub\@:
.endm
