/* What the core knows of 64-bit Arm. arch/arch.h explains each name. */
#include "pmu.h"

#define KPROF_MACHINE 183 /* EM_AARCH64 */

/* x29 points at the saved x29 and x30. The hint is x30. */
#define KPROF_FRAME_RECORD 0
#define KPROF_LINK_REGISTERS 1

#define KPROF_ARCH_HERE(pc, sp, fp, link)                              \
    __asm__ volatile("mov %2, x29; mov %3, x30; adr %0, .; mov %1, sp" \
                     : "=r"(pc), "=r"(sp), "=r"(fp), "=r"(link))

/* xpaclri takes off a pointer's signature. Cores that sign nothing take it for a no-op. */
#define KPROF_ARCH_RETURN_ADDRESS(registers, word)                                           \
    __extension__({                                                                          \
        uintfptr_t kprof_bare;                                                               \
        __asm__("mov x30, %1; hint #7; mov %0, x30" : "=r"(kprof_bare) : "r"(word) : "x30"); \
        kprof_bare;                                                                          \
    })

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define KPROF_LANDING_PAD "    hint #34\n" /* bti c */
#endif

/* KPROF_CPU_SLOT is a system register and an offset from what that holds, such as tpidr_el1,8. */
#define KPROF_AARCH64_SLOT_AT(to, base, offset) \
    "mrs " to ", " #base "\nldr " to ", [" to ", #" #offset "]\n"
#define KPROF_AARCH64_SLOT_OF(to, ...) KPROF_AARCH64_SLOT_AT(to, __VA_ARGS__)
#define KPROF_ARCH_LOAD_SLOT(to) KPROF_AARCH64_SLOT_OF(to, KPROF_CPU_SLOT)

/* Every model has this one, and a kernel may always read it. */
#ifndef KPROF_COUNTER
#define KPROF_COUNTER cntvct_el0
#endif
#define KPROF_ARCH_READ_CYCLES()                                                                 \
    __extension__({                                                                              \
        kprof_u64 kprof_now;                                                                     \
        __asm__ volatile("mrs %0, " KPROF_STRING(KPROF_COUNTER) : "=r"(kprof_now) : : "memory"); \
        kprof_now;                                                                               \
    })

#define KPROF_ARCH_BEFORE_COUNTER() __asm__ volatile("dsb sy; isb" : : : "memory")
#define KPROF_ARCH_AFTER_COUNTER() __asm__ volatile("isb" : : : "memory")
