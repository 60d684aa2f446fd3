/* clang-format off */

#if __SIZEOF_POINTER__ == 8
#define KPROF_RISCV_STORE sd
#define KPROF_RISCV_LOAD ld
#else
#define KPROF_RISCV_STORE sw
#define KPROF_RISCV_LOAD lw
#endif

.macro KPROF_EACH_ARGUMENT operation
    \operation ra, 72(sp)
#ifdef __riscv_32e
    .irp number, 0, 1, 2, 3, 4, 5
#else
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
#endif
    \operation a\number, 8 * \number(sp)
    .endr
.endm

/* May change the temporary registers, as any call may. */
.macro KPROF_MCOUNT
    addi sp, sp, -80
    KPROF_EACH_ARGUMENT KPROF_RISCV_STORE
    mv a0, ra
    call kprof_mcount
    KPROF_EACH_ARGUMENT KPROF_RISCV_LOAD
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
