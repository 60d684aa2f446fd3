/*
 * The powerpc hooks for traces and timing: the rest of _mcount, and mexitcount.
 *
 * A trace event reads the time under the reservation that takes its slot. An interrupt cancels
 * that, so events are in order, and in the ring of the CPU that they happened on.
 */
#include "timing.h"

#if KPROF_HAS_ASM_HOOKS && KPROF_HAS_EVENTS

/* clang-format off */
__asm__(
    POWERPC_TIMING_MACRO

    /*
     * The hook's return address is in r11 and ctr, the function's in lr, the gate in r0 and
     * kprof_hook@ha in r12. Falls through if the event is for C.
     */
    ".macro kprof_event_hook is_exit, leave\n"
    "    cmplwi 0, " KPROF_STRING(KPROF_GATE_TRACE) "\n"
    "    bne- 4f\n"
    "1:  sync\n" /* the function's work and the gate's load come before all that follows */
    "    stwu 1, -16(1)\n"
    KPROF_CFI("def_cfa_offset 16")
    "    stw 9, 8(1)\n"
    "    stw 10, 12(1)\n"
    "2:\n"
    POWERPC_LOAD_TABLE("9")
    "    addi 10, 9, " KPROF_RING_HEAD "\n"
    "    lwarx 11, 0, 10\n"
#ifdef KPROF_CPU_SLOT
    POWERPC_LOAD_TABLE("9")
#endif
    "    cmpwi 11, 0\n"
    "    bge- 3f\n"
    "    isync\n" /* the time and the tag must be no older than the head */
    /* Low half first: if it wraps before the high half is read, the check below fails. */
    KPROF_POWERPC_READ_LOW("12")
    KPROF_POWERPC_READ_HIGH("0")
    "    add 0, 0, 9\n"
    "    lwz 9, " KPROF_RING_KEY " - (" KPROF_RING_HEAD ")(10)\n"
    "    cmpw 0, 9\n"
    "    bne- 3f\n"
    "    lwz 9, " KPROF_RING_TAG " - (" KPROF_RING_HEAD ")(10)\n"
    "    addi 0, 11, 8\n"
    "    stwcx. 0, 0, 10\n"
    "    bne- 2b\n"
    "    stwux 12, 11, 10\n"
    "    mfctr 0\n"
    "    .if \\is_exit\n"
    "    ori 0, 0, 3\n"
    "    .endif\n"
    "    xor 0, 0, 9\n"
    "    eieio\n" /* a dump that sees the word must see the time */
    "    stw 0, 4(11)\n"
    "    lwz 9, 8(1)\n"
    "    lwz 10, 12(1)\n"
    "    addi 1, 1, 16\n"
    KPROF_CFI("def_cfa_offset 0")
    "    \\leave\n"
    "4:  isync\n" /* a branch alone does not keep the loads below after that of the gate */
    "    xoris 0, 0, " KPROF_STRING(KPROF_GATE_FILTER) "@h\n"
    "    cmplwi 0, " KPROF_STRING(KPROF_GATE_FILTER) "@l\n"
    "    bne 6f\n"
    "    lwz 0, (" KPROF_HOOK_FILTER_START ")@l(12)\n"
    "    subf 11, 0, 11\n"
    "    lwz 0, (" KPROF_HOOK_FILTER_BYTES ")@l(12)\n"
    "    cmplw 11, 0\n"
    "    blt 1b\n"
    "    \\leave\n"
    "6:  kprof_time_hook \\is_exit, \\leave, 5f\n"
    KPROF_CFI("def_cfa_offset 16")
    "3:  lwz 9, 8(1)\n"
    "    lwz 10, 12(1)\n"
    "    addi 1, 1, 16\n"
    KPROF_CFI("def_cfa_offset 0")
    "5:\n"
    ".endm\n"

    ".pushsection .text.kprof_hooks, \"ax\", @progbits\n"

    KPROF_ASM_FUNCTION("kprof_entry_hook")
    KPROF_CFI("register 65, 66")
    "    kprof_event_hook 0, bctr\n"
    "    mflr 11\n"
    POWERPC_CALL_C("kprof_hook_event", "")
    "    bctr\n"
    KPROF_ASM_END("kprof_entry_hook")

    /* Called in place of a return, with the return address in r0. It makes that return itself. */
    KPROF_ASM_FUNCTION("mexitcount")
    "    mflr 11\n"
    "    mtlr 0\n"
    "    lis 12, " KPROF_HOOK_GATE "@ha\n"
    "    lwz 0, " KPROF_HOOK_GATE "@l(12)\n"
    "    cmplwi 0, " KPROF_STRING(KPROF_GATE_TRACE) "\n"
    "    bltlr\n"
    "    mtctr 11\n"
    "    kprof_event_hook 1, blr\n"
    "    mflr 0\n"
    "    stw 0, 4(1)\n"
    "    li 11, 0\n"
    POWERPC_CALL_C("kprof_hook_event", "")
    "    blr\n"
    KPROF_ASM_END("mexitcount")
    ".popsection\n");
/* clang-format on */

#endif
