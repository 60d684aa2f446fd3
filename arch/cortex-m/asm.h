/* clang-format off */

/* May change ip and the flags, as any call may. */
.macro KPROF_MCOUNT
    push {lr}
    bl __gnu_mcount_nc
.endm

.macro KPROF_MEXITCOUNT
.endm

/* Likewise. A handler needs no more than that: its lr says that it is one. */
.macro KPROF_MCOUNT_STUB
    KPROF_MCOUNT
.endm
