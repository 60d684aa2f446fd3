/* The assembler macros. The stubs are called, where a real trap would enter them. */
#include "kprof.h"

#include "boards/function.inc"

#if defined(__x86_64__)
#define BODY sub $8, %rsp; KPROF_MCOUNT_STUB; call handler; add $8, %rsp; ret
#define RETURN ret
#elif defined(__i386__)
#define BODY sub $12, %esp; KPROF_MCOUNT_STUB; call handler; add $12, %esp; ret
#define RETURN ret
#elif defined(__powerpc__)
#define BODY mflr %r0; stwu %r1, -16(%r1); stw %r0, 8(%r1); KPROF_MCOUNT_STUB; bl handler; \
    lwz %r0, 8(%r1); mtlr %r0; addi %r1, %r1, 16; blr
#define RETURN blr
#elif defined(__riscv)
#define BODY addi sp, sp, -16; sd ra, 8(sp); KPROF_MCOUNT_STUB; call handler; ld ra, 8(sp); \
    addi sp, sp, 16; ret
#define RETURN ret
#else
    .syntax unified
    .thumb
#define BODY KPROF_MCOUNT_STUB; push {r4, lr}; bl handler; pop {r4, pc}
#define RETURN bx lr
#endif

.macro STUB name
FUNCTION \name
    BODY
    .size \name, . - \name
.endm

    .text
KPROF_MARKER user
STUB syscall_stub
KPROF_MARKER btrap
STUB trap_stub
KPROF_MARKER bintr
STUB interrupt_stub
KPROF_MARKER eintr

    .balign 16
FUNCTION in_assembly
    KPROF_MCOUNT
    KPROF_MEXITCOUNT
    RETURN
    .size in_assembly, . - in_assembly
