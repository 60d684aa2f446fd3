/*
 * All that the portable core may ask about the CPU. The CPU's cpu.h defines what applies to it, and
 * the rest gets the default here.
 */
#ifndef KPROF_ARCH_H
#define KPROF_ARCH_H

#include "../include/kprof/base.h"

#ifdef KPROF_ARCH_CPU_H
#include KPROF_ARCH_CPU_H
#endif

/* The ELF machine number. */
#ifndef KPROF_MACHINE
#define KPROF_MACHINE 0
#endif

/* Bits of a pointer to a function that are no part of its address. */
#ifndef KPROF_CODE_TAG_BITS
#define KPROF_CODE_TAG_BITS 0
#endif
#define KPROF_CODE_ADDRESS(pointer) ((uintfptr_t)(pointer) & ~(uintfptr_t)KPROF_CODE_TAG_BITS)

/* A return address in a register or in the stack, as an address in the kernel's text. */
#ifndef KPROF_ARCH_RETURN_ADDRESS
#define KPROF_ARCH_RETURN_ADDRESS(registers, word) KPROF_CODE_ADDRESS(word)
#endif

/* A register other than the first link register, by its number in the unwind table; 0 if unknown.
 */
#ifndef KPROF_ARCH_SPARE_LINK
#define KPROF_ARCH_SPARE_LINK(registers, number) ((registers)->link[1])
#endif

/*
 * These have no default:
 *
 *     KPROF_ARCH_FEW_REGISTERS                  defined if a loop cannot keep a dozen values
 *     KPROF_ARCH_HERE(pc, sp, fp, link)         stores those registers, for the unwind table
 *     KPROF_ARCH_LOAD_SLOT(to)                  assembly that loads KPROF_CPU_SLOT to a register
 *     KPROF_ARCH_READABLE(registers, address)   where a sample can read that stack word, or 0
 *     KPROF_ARCH_MASK(), KPROF_ARCH_UNMASK(old) make an operation atomic on a CPU that has no
 *                                               instruction for it; see kern/masked_atomics.h
 */

/*
 * For KPROF_WITH_PMU, a CPU's pmu.h has these. An event has an index from 0, and the CPU's
 * selector.
 *
 *     kprof_pmu_has_counter(index, selector)
 *     kprof_pmu_silence_all()                             so that only armed counters interrupt
 *     kprof_pmu_acknowledge()                             the interrupt, before counters are read
 *     kprof_pmu_pause(count), kprof_pmu_resume(count)     all of that many counters
 *     kprof_pmu_arm(index, selector, events)              it is to interrupt after so many
 *     kprof_pmu_disarm(index, selector)
 *     kprof_pmu_has_overflowed(index, selector, &beyond)  and how many events have come since
 */

/*
 * On a CPU that calls handlers with no stub: whether a return address is a handler's, and whether
 * an exception's number is an interrupt's. cortex-m/cpu.h has what else such a CPU must give.
 */
#ifdef KPROF_IS_EXCEPTION_RETURN
#define KPROF_HAS_PLAIN_HANDLERS 1
#else
#define KPROF_HAS_PLAIN_HANDLERS 0
#define KPROF_IS_EXCEPTION_RETURN(site) 0
#define KPROF_IS_INTERRUPT(exception) 0
#define KPROF_CURRENT_EXCEPTION() 0
#endif

/* Whether timing and traces have hooks in assembly. */
#ifndef KPROF_HAS_ASM_HOOKS
#define KPROF_HAS_ASM_HOOKS 0
#endif

/* Whether the hooks of -finstrument-functions are in assembly too. */
#ifndef KPROF_INSTRUMENTS_IN_ASM
#define KPROF_INSTRUMENTS_IN_ASM 0
#endif

/* What must begin an assembly function, where the build checks the targets of indirect calls. */
#ifndef KPROF_LANDING_PAD
#define KPROF_LANDING_PAD ""
#endif

/* Whether the hook for -pg leaves the counting to kprof_count_call. */
#ifndef KPROF_HOOK_CALLS_C
#define KPROF_HOOK_CALLS_C 0
#endif

/* The CPU's own cycle counter, as a kprof_u64, or 0. Only the run may show whether it has one. */
#ifdef KPROF_ARCH_READ_CYCLES
#define KPROF_ARCH_READS_CYCLES 1
#else
#define KPROF_ARCH_READS_CYCLES 0
#define KPROF_ARCH_READ_CYCLES() ((kprof_u64)0)
#endif
#ifndef KPROF_ARCH_HAS_CYCLES
#define KPROF_ARCH_HAS_CYCLES KPROF_ARCH_READS_CYCLES
#endif

/*
 * A CPU may read any counter while earlier instructions still wait, which bills them to the next
 * function. The first of these lets them and their stores finish. The second holds later ones back.
 */
#ifndef KPROF_ARCH_BEFORE_COUNTER
#define KPROF_ARCH_BEFORE_COUNTER() KPROF_FENCE()
#endif
#ifndef KPROF_ARCH_AFTER_COUNTER
#define KPROF_ARCH_AFTER_COUNTER() KPROF_ARCH_BEFORE_COUNTER()
#endif

/* Whether this model of the CPU has every instruction of the hooks' quick paths. */
#ifndef KPROF_ARCH_RUNS_QUICK_PATHS
#define KPROF_ARCH_RUNS_QUICK_PATHS 1
#endif

/*
 * For a model that runs the quick paths: the fence before the counter is read, and the read
 * together with the fence after it.
 */
#ifndef KPROF_ARCH_BEFORE_QUICKLY
#define KPROF_ARCH_BEFORE_QUICKLY() KPROF_ARCH_BEFORE_COUNTER()
#endif
#ifndef KPROF_ARCH_READ_QUICKLY
#define KPROF_ARCH_READ_QUICKLY()                           \
    __extension__({                                         \
        kprof_u64 kprof_reading = KPROF_ARCH_READ_CYCLES(); \
        KPROF_ARCH_AFTER_COUNTER();                         \
        kprof_reading;                                      \
    })
#endif

/*
 * A frame's record is two words: the next frame pointer, and a return address. This is where the
 * record lies, in words from the frame pointer. A CPU that does not say has no stacks, or
 * only those of KPROF_SMALL_STACKS.
 */
#ifndef KPROF_FRAME_RECORD
#define KPROF_FRAME_RECORD 0
#if KPROF_WITH_STACKS && !defined(KPROF_HOSTED) && \
    !(defined(KPROF_ARCH_NO_FRAMES) && KPROF_SMALL_STACKS)
#error "kprof cannot follow the stack frames of this CPU"
#endif
#endif

/* Whether a function saves its return address in its caller's record, rather than in its own. */
#ifndef KPROF_RETURN_IN_NEXT_FRAME
#define KPROF_RETURN_IN_NEXT_FRAME 0
#endif

#if KPROF_RETURN_IN_NEXT_FRAME && KPROF_UNWIND_BYTES
#error "this CPU always links its frames, and has no unwind table"
#endif

/* Whether a leaf's record may be one word: the next frame pointer, just below its own. */
#ifndef KPROF_LEAF_SAVES_NO_RETURN
#define KPROF_LEAF_SAVES_NO_RETURN 0
#endif

/*
 * Where a function has no frame yet, the chain skips its caller. So a sample also keeps hints, for
 * the host to choose from: this many of kprof_registers.link, or with none, the top of the stack.
 */
#ifndef KPROF_LINK_REGISTERS
#define KPROF_LINK_REGISTERS 0
#endif

/* The rest comes from the compiler. */
#if defined(__GCC_ATOMIC_INT_LOCK_FREE) && __GCC_ATOMIC_INT_LOCK_FREE == 2
#define KPROF_HAS_ATOMICS 1
#else
#define KPROF_HAS_ATOMICS 0
#endif

#define KPROF_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* Whether 64-bit words are atomic. The hosted tests set it to 0 to run the 32-bit code. */
#ifndef KPROF_WIDE
#define KPROF_WIDE (__SIZEOF_POINTER__ == 8 && KPROF_HAS_ATOMICS)
#endif

#define KPROF_CACHE_LINE 64

#endif
