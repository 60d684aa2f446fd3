/* What the core knows of Cortex-M. arch/arch.h explains each name. */
#ifndef KPROF_CORTEX_M_CPU_H
#define KPROF_CORTEX_M_CPU_H

#include "../../include/kprof/kprof.h"
#include "../arm/cpu.h"

#define KPROF_IS_EXCEPTION_RETURN(site) ((site) >= 0xffffff00u)
#define KPROF_IS_INTERRUPT(exception) ((exception) == 2 || (exception) >= 14) /* NMI; PendSV on */

#define KPROF_CURRENT_EXCEPTION()                            \
    __extension__({                                          \
        unsigned kprof_ipsr;                                 \
        __asm__ volatile("mrs %0, ipsr" : "=r"(kprof_ipsr)); \
        kprof_ipsr > 0xff ? 0xff : kprof_ipsr;               \
    })

/* pc reads as four bytes on, so this gives the address of the last instruction. */
#define KPROF_ARCH_HERE(pc, sp, fp, link)                             \
    __asm__ volatile("mov %2, r7; mov %0, pc; mov %3, lr; mov %1, sp" \
                     : "=l"(pc), "=l"(sp), "=l"(fp), "=l"(link))

/* Every counter is read by a load, and a dsb holds later instructions back until that is done. */
#define KPROF_ARCH_AFTER_COUNTER() __asm__ volatile("dsb sy" : : : "memory")

#if defined(__thumb2__) && !defined(__ARM_FEATURE_BTI_DEFAULT) && !defined(__ARM_BIG_ENDIAN)
#define KPROF_INSTRUMENTS_IN_ASM (KPROF_WITH_INSTRUMENT && KPROF_WITH_TRACE && !KPROF_WITH_CPUS)
#endif

#define KPROF_ARCH_MASK()                                                                \
    __extension__({                                                                      \
        uintfptr_t kprof_primask;                                                        \
        __asm__ volatile("mrs %0, primask; cpsid i" : "=r"(kprof_primask) : : "memory"); \
        kprof_primask;                                                                   \
    })
#define KPROF_ARCH_UNMASK(old) __asm__ volatile("msr primask, %0" : : "r"(old) : "memory")

/* Clang spills so much on a baseline core that a sample can hold only this many frames at once. */
#if defined(__clang__) && !defined(__thumb2__)
#define KPROF_ARCH_WINDOW_FRAMES 6
#endif

/* The hardware stacks r0 to r3, ip, lr, pc and xPSR, and above them perhaps the FPU's registers. */
#define KPROF_STACKED_PC 6
#define KPROF_LAST_STACKED 28 /* in bytes */

/* An epilogue may hold the return address in r0 to r3, or ip. link[1] leads to where those lie. */
#define KPROF_ARCH_SPARE_LINK(registers, number) \
    ((registers)->link[1] ? ((const uintfptr_t *)(registers)->link[1])[(number)-1] : 0)

/* The bits of a handler's return address. Before Armv8-M, both of the Secure ones are set. */
#define KPROF_RETURN_SECURE_HANDLER 0x01u
#define KPROF_RETURN_TO_PROCESS 0x0cu
#define KPROF_RETURN_NO_FPU 0x10u
#define KPROF_RETURN_SECURE_FRAME 0x40u

/* Reads an exception's frame. Returns the exception that the interrupted code was handling, or 0.
 */
static inline __attribute__((__always_inline__, __unused__)) KPROF_UNTRACED unsigned
kprof_load_exception(struct kprof_registers *at, const uintfptr_t *frame, uintfptr_t return_bits)
{
    uintfptr_t status = frame[7], words = 8 + (status >> 9 & 1); /* which says that it was padded */

    if (!(return_bits & KPROF_RETURN_NO_FPU)) {
        words += 18;
#if __ARM_ARCH >= 8
        /* FPCCR.TS adds s16 to s31 to a Secure frame. */
        if (return_bits & KPROF_RETURN_SECURE_FRAME && *(volatile kprof_u32 *)0xe000ef34 >> 26 & 1)
            words += 16;
#endif
    }
    at->sp = (uintfptr_t)(frame + words);
    at->link[1] = (uintfptr_t)frame;
    at->link[0] = frame[5];
    at->pc = frame[KPROF_STACKED_PC];
    return status & 0x100 ? 0xff : status & 0xff;
}

/*
 * `at` is a handler's caller, with the return bits for a pc. Gives the frame that `svc` left, or 0
 * for any other exception. A fault's frame may not be there.
 */
static inline __attribute__((__always_inline__, __unused__)) KPROF_UNTRACED uintfptr_t
kprof_system_call_frame(unsigned exception, const struct kprof_registers *at)
{
    uintfptr_t frame = at->sp;

    if (exception != 11 ||
        !(at->pc & KPROF_RETURN_SECURE_FRAME) != !(at->pc & KPROF_RETURN_SECURE_HANDLER))
        return 0;
    if ((at->pc & KPROF_RETURN_TO_PROCESS) == KPROF_RETURN_TO_PROCESS)
        __asm__ volatile("mrs %0, psp" : "=r"(frame));
    return frame;
}

#endif
