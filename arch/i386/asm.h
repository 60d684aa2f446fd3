/* clang-format off */

/* May change the flags, as any call may. */
.macro KPROF_MCOUNT
    call __fentry__
.endm

/* Preserves every register and the flags. The stub names itself as its caller. */
.macro KPROF_MCOUNT_STUB
    pushfl
    pushl $.Lkprof_stub\@
    call __fentry__
.Lkprof_stub\@:
    addl $4, %esp
    popfl
.endm
