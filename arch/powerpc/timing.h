/* Timing a call on powerpc, for events.c. kern/events/timing_hook.h has the steps. */
#ifndef KPROF_POWERPC_TIMING_H
#define KPROF_POWERPC_TIMING_H

#include "../../kern/events/timing_hook.h"
#include "hooks.h"

/* clang-format off */
#if KPROF_WITH_TIMING
/*
 * Returns from the hook, or goes to `slow`. ctr and lr are as in events.c, and r0 has the gate's
 * low bits. r31 points at the stamp, r30 is the new one, r29 the interval, and r28 the slot that it
 * is billed to. An interrupt cancels a reservation, so one stands for a compare-and-swap.
 */
#define POWERPC_IN_EVENTS(field) field " - kprof_events(27)"
#define POWERPC_TIMING_MACRO \
    ".macro kprof_time_hook is_exit, leave, slow\n" \
    "    andi. 0, 0, " KPROF_STRING(KPROF_GATE_TIMING_BIT) "\n" \
    "    beq \\slow\n" \
    "    stwu 1, -48(1)\n" \
    KPROF_CFI("def_cfa_offset 48") \
    "    kprof_six_registers stmw, stw\n" \
    "    .irp reg, 26, 27, 28, 29, 30, 31\n" \
    KPROF_CFI("rel_offset \\reg, 4 * \\reg - 80") \
    "    .endr\n" \
    "10: sync\n" \
    POWERPC_LOAD_TABLE("26") \
    "    addi 31, 26, " KPROF_TIMING_STAMP "\n" \
    "    lwarx 29, 0, 31\n" \
    "    .if " KPROF_STRING(KPROF_HAS_CPU_SLOT) "\n" \
    POWERPC_LOAD_TABLE("0") \
    "    cmpw 0, 26\n" \
    "    bne- 10b\n" \
    "    .endif\n" \
    "    lwz 11, " KPROF_TIMING_IS_SET "(26)\n" \
    "    cmpwi 11, 0\n" \
    "    beq- 19f\n" \
    "    lwz 11, " KPROF_TIMING_CHECK "(26)\n" \
    "    xor 11, 11, 29\n" \
    "    isync\n" \
    /* Low half first: if it wraps before the high half is read, the check below fails. */ \
    KPROF_POWERPC_READ_LOW("30") \
    KPROF_POWERPC_READ_HIGH("0") \
    "    cmpw 0, 11\n" \
    "    bne- 19f\n" \
    "    stwcx. 30, 0, 31\n" \
    "    bne- 10b\n" \
    "    subf 29, 29, 30\n" \
    "    cmplw 29, 30\n" /* longer than the epoch is old: time went back */ \
    "    bgt- 18f\n" \
    "    lis 27, kprof_events@ha\n" \
    "    addi 27, 27, kprof_events@l\n" \
    "    lwz 0, " POWERPC_IN_EVENTS(KPROF_TIMING_QUICK_CYCLES) "\n" \
    "    cmplw 29, 0\n" \
    "    bge- 18f\n" \
    \
    "    .if \\is_exit\n" \
    "    mfctr 11\n" \
    "    .else\n" \
    "    mflr 11\n" \
    "    .endif\n" \
    "    lwz 0, " POWERPC_IN_EVENTS(KPROF_TIMING_ORIGIN) "\n" \
    "    subf. 12, 0, 11\n" \
    "    beq- 18f\n" \
    "    lis 28, (" KPROF_TIMING_GOLDEN ")@h\n" \
    "    ori 28, 28, (" KPROF_TIMING_GOLDEN ")@l\n" \
    "    mullw 28, 28, 12\n" \
    "    srwi 0, 28, 16\n" \
    "    xor 28, 28, 0\n" \
    "    lwz 0, " POWERPC_IN_EVENTS(KPROF_TIMING_MASK) "\n" \
    "    and 28, 28, 0\n" \
    "    slwi 28, 28, 4\n" \
    "    lwz 0, " KPROF_TIMING_TO_SAMPLES "(26)\n" \
    "    add 28, 28, 0\n" \
    "    add 28, 28, 26\n" \
    "    lwz 0, 8(28)\n" \
    "    cmpw 0, 12\n" \
    "    bne- 18f\n" \
    \
    "    .if !\\is_exit\n" \
    "    lis 12, " KPROF_HOOK_GATE "@ha\n" \
    "    lwz 0, " KPROF_HOOK_GATE "@l(12)\n" \
    "    andi. 0, 0, " KPROF_STRING(KPROF_GATE_ARCS) "\n" \
    "    beq 11f\n" \
    "    lwz 12, (" KPROF_HOOK_MASK ")@l(12)\n" \
    "    mulli 0, 11, " KPROF_STRING(KPROF_ARC_MULTIPLIER) "\n" \
    "    mfctr 11\n" \
    "    add 0, 0, 11\n" \
    "    and 12, 12, 0\n" \
    "    add 12, 12, 26\n" \
    "    lwz 0, 12(12)\n" \
    "    cmpw 0, 11\n" \
    "    bne- 18f\n" \
    "    lwz 0, 8(12)\n" \
    "    mflr 11\n" \
    "    cmpw 0, 11\n" \
    "    bne- 18f\n" \
    "    kprof_add_to_count 12, addi, 1\n" \
    "    .endif\n" \
    \
    /* Subtract the overhead, plus what earlier intervals left unpaid (the slot's debt). */ \
    "11: lwz 12, 4 * \\is_exit + " POWERPC_IN_EVENTS(KPROF_TIMING_OVERHEAD) "\n" \
    "    lwz 11, 12(28)\n" \
    "    add 11, 11, 12\n" \
    "    srwi 0, 11, 4\n" \
    "    subf. 0, 0, 29\n" \
    "    blt- 17f\n" \
    "    mr 29, 0\n" \
    "    clrlwi 11, 11, 28\n" \
    "    stw 11, 12(28)\n" \
    "    kprof_add_to_count 28, add, 29\n" \
    \
    "12: sync\n" \
    "14: lwarx 0, 0, 31\n" \
    "    cmpw 0, 30\n" \
    "    bne- 13f\n" \
    KPROF_POWERPC_READ_HIGH("11") \
    KPROF_POWERPC_READ_LOW("12") \
    KPROF_POWERPC_READ_HIGH("0") \
    "    cmpw 0, 11\n" \
    "    bne- 14b\n" \
    "    stwcx. 12, 0, 31\n" \
    "    bne- 14b\n" \
    "    stw 11, " KPROF_TIMING_HIGH "(26)\n" \
    "    xor 11, 11, 12\n" \
    "    stw 11, " KPROF_TIMING_CHECK "(26)\n" \
    "13: isync\n" \
    "    kprof_six_registers lmw, lwz\n" \
    "    addi 1, 1, 48\n" \
    KPROF_CFI("def_cfa_offset 0") \
    "    \\leave\n" \
    KPROF_CFI("def_cfa_offset 48") \
    \
    /* The interval was too short. The shortfall becomes the slot's debt, up to a limit. */ \
    "17: slwi 0, 29, 4\n" \
    "    subf 11, 0, 11\n" \
    "    srwi 0, 11, 6\n" \
    "    cmplw 0, 12\n" \
    "    bgt 12b\n" \
    "    stw 11, 12(28)\n" \
    "    b 12b\n" \
    \
    "18: stw 30, 8(1)\n" \
    "    stw 29, 12(1)\n" \
    "    stw 26, 16(1)\n" \
    "    mflr 11\n" \
    "    mflr 27\n" /* where the host's analysis can follow it */ \
    "    stw 11, 4(1)\n" \
    "    .if \\is_exit\n" \
    "    li 11, 0\n" \
    "    .endif\n" \
    POWERPC_CALL_C("kprof_timing_miss", "    addi 5, 1, 48 + 8\n") \
    "    mtlr 27\n" \
    "    b 12b\n" \
    \
    "19: kprof_six_registers lmw, lwz\n" \
    "    .irp reg, 26, 27, 28, 29, 30, 31\n" \
    KPROF_CFI("restore \\reg") \
    "    .endr\n" \
    "    addi 1, 1, 48\n" \
    KPROF_CFI("def_cfa_offset 0") \
    "    b \\slow\n" \
    ".endm\n" \
    \
    /* In little-endian mode there is no instruction for several. */ \
    ".macro kprof_six_registers several, one\n" \
    "    .if " KPROF_STRING(KPROF_BIG_ENDIAN) "\n" \
    "    \\several 26, 24(1)\n" \
    "    .else\n" \
    "    .irp reg, 26, 27, 28, 29, 30, 31\n" \
    "    \\one \\reg, 4 * \\reg - 80(1)\n" \
    "    .endr\n" \
    "    .endif\n" \
    ".endm\n" \
    \
    /* Changes r0, r11 and the count's address. kern/count.h explains the carry. */ \
    ".macro kprof_add_to_count count, operation, step\n" \
    "20: lwarx 11, 0, \\count\n" \
    "    \\operation 0, 11, \\step\n" \
    "    stwcx. 0, 0, \\count\n" \
    "    bne- 20b\n" \
    "    xor. 0, 0, 11\n" \
    "    bge+ 22f\n" \
    "    sync\n" \
    "    addi \\count, \\count, 4\n" \
    "21: lwarx 11, 0, \\count\n" \
    "    addi 11, 11, 1\n" \
    "    stwcx. 11, 0, \\count\n" \
    "    bne- 21b\n" \
    "22:\n" \
    ".endm\n"
#else
#define POWERPC_TIMING_MACRO ".macro kprof_time_hook is_exit, leave, slow\nb \\slow\n.endm\n"
#endif
/* clang-format on */

#endif
