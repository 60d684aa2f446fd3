/* All that the portable core knows of the CPU. */
#ifndef KPROF_ARCH_H
#define KPROF_ARCH_H

/* KPROF_MACHINE is the ELF machine number. */
#define KPROF_I386 3
#define KPROF_POWERPC 20
#define KPROF_ARM 40
#define KPROF_AMD64 62
#define KPROF_RISCV 243

#if defined(__x86_64__)
#define KPROF_MACHINE KPROF_AMD64
#elif defined(__i386__)
#define KPROF_MACHINE KPROF_I386
#elif defined(__powerpc__) && !defined(__powerpc64__)
#define KPROF_MACHINE KPROF_POWERPC
#elif defined(__arm__)
#define KPROF_MACHINE KPROF_ARM
#elif defined(__riscv)
#define KPROF_MACHINE KPROF_RISCV
#else
#define KPROF_MACHINE 0
#endif

#if defined(__GCC_ATOMIC_INT_LOCK_FREE) && __GCC_ATOMIC_INT_LOCK_FREE == 2
#define KPROF_HAS_ATOMICS 1
#else
#define KPROF_HAS_ATOMICS 0
#endif

#if defined(__thumb2__) && defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define KPROF_ARCH_IS_CORTEX_M 1
#else
#define KPROF_ARCH_IS_CORTEX_M 0
#endif

#define KPROF_ARCH_IS_X86 (KPROF_MACHINE == KPROF_AMD64 || KPROF_MACHINE == KPROF_I386)

/* GCC for a bare ELF target calls the hook by this name. Being weak, it yields to a kernel's own.
 */
#define KPROF_X86_MCOUNT_ALIAS ".weak _mcount\n.set _mcount, mcount\n"

/* GNU ld prints this when it meets a call to either name. */
#define KPROF_X86_MCOUNT_REFUSAL                                               \
    ".irp name, mcount, _mcount\n"                                             \
    ".pushsection .gnu.warning.\\name\n"                                       \
    ".asciz \"kprof: this GCC miscompiles a plain -pg; add -mfentry, or else " \
    "-fno-shrink-wrap -DKPROF_WITH_MCOUNT=1\"\n"                               \
    ".popsection\n"                                                            \
    ".endr\n"

#define KPROF_ARCH_IS_RISCV64 \
    (KPROF_MACHINE == KPROF_RISCV && __SIZEOF_POINTER__ == 8 && KPROF_HAS_ATOMICS)

/* Whether timing and traces have hooks in assembly. */
#define KPROF_HAS_ASM_HOOKS \
    (KPROF_ARCH_IS_X86 ? KPROF_WITH_FENTRY : KPROF_MACHINE == KPROF_POWERPC && KPROF_WITH_MCOUNT)

/* Without the bit that marks Thumb code. */
#define KPROF_CODE_ADDRESS(pointer) \
    ((uintfptr_t)(pointer) & ~(uintfptr_t)(KPROF_MACHINE == KPROF_ARM))

/* A Cortex-M handler has such a value for a return address. */
#define KPROF_IS_EXCEPTION_RETURN(site) (KPROF_ARCH_IS_CORTEX_M && (site) >= 0xffffff00u)

/* At -Os, GCC for powerpc restores registers through libgcc. */
#if KPROF_MACHINE == KPROF_POWERPC && defined(__OPTIMIZE_SIZE__) && !defined(__clang__)
#pragma GCC optimize("O2")
#endif

#define KPROF_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* Whether 64-bit words are atomic. The hosted tests set it to 0 to run the 32-bit code. */
#ifndef KPROF_WIDE
#define KPROF_WIDE (__SIZEOF_POINTER__ == 8 && KPROF_HAS_ATOMICS)
#endif

#define KPROF_CACHE_LINE 64

#endif
