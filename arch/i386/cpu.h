/* What the core knows of i386. */
#include "../x86/cpu.h"

#define KPROF_MACHINE 3 /* EM_386 */

#define KPROF_ARCH_FEW_REGISTERS

#if defined(__CET__) && __CET__ & 1
#define KPROF_LANDING_PAD "    endbr32\n"
#endif

/* A call gives the address, so that the code may lie anywhere. */
#define KPROF_ARCH_HERE(pc, sp, fp, link)                               \
    __asm__ volatile("mov %%ebp, %2; call 1f; 1: pop %0; mov %%esp, %1" \
                     : "=r"(pc), "=r"(sp), "=r"(fp))

/* A 486 has no counter, and a Pentium III no lfence. Kernels' flags do not say, so we ask. */
#define KPROF_I386_ASKED 1u
#define KPROF_I386_TSC (1u << 4)
#define KPROF_I386_SSE2 (1u << 26)
#define KPROF_I386_ID_FLAG (1u << 21) /* can be changed only where cpuid exists */

/* Returns edx. No instruction passes cpuid, in either direction. */
static inline KPROF_UNTRACED kprof_u32 kprof_i386_cpuid(kprof_u32 leaf)
{
    kprof_u32 edx;

    __asm__ volatile("cpuid" : "+a"(leaf), "=d"(edx) : : "ebx", "ecx", "memory");
    return edx;
}

static __attribute__((__unused__, __noinline__, __cold__)) KPROF_UNTRACED kprof_u32
kprof_i386_ask(void)
{
    kprof_u32 before, after;

    __asm__ volatile("pushfl; movl (%%esp), %0; xorl %2, (%%esp); popfl\n"
                     "pushfl; popl %1; pushl %0; popfl"
                     : "=&r"(before), "=&r"(after)
                     : "i"(KPROF_I386_ID_FLAG)
                     : "cc", "memory");
    return ((before ^ after) & KPROF_I386_ID_FLAG ? kprof_i386_cpuid(1) : 0) | KPROF_I386_ASKED;
}

static inline KPROF_UNTRACED int kprof_i386_has(kprof_u32 feature)
{
    static volatile kprof_u32 features; /* whoever races to set it finds the same */

    if (__builtin_expect((features & feature) != 0, 1))
        return 1;
    if (!features)
        features = kprof_i386_ask();
    return (features & feature) != 0;
}

static inline KPROF_UNTRACED void kprof_i386_wait(int is_for_stores)
{
    if (!kprof_i386_has(KPROF_I386_SSE2)) {
        if (kprof_i386_has(KPROF_I386_TSC))
            kprof_i386_cpuid(0);
    } else if (is_for_stores) {
        __asm__ volatile(KPROF_X86_SETTLE("%%esp") : : : "cc", "memory");
    } else {
        __asm__ volatile("lfence" : : : "memory");
    }
}

#define KPROF_ARCH_HAS_CYCLES kprof_i386_has(KPROF_I386_TSC)
#define KPROF_ARCH_READ_CYCLES() (KPROF_ARCH_HAS_CYCLES ? KPROF_X86_RDTSC() : 0)
#define KPROF_ARCH_BEFORE_COUNTER() kprof_i386_wait(1)
#define KPROF_ARCH_AFTER_COUNTER() kprof_i386_wait(0)
#define KPROF_ARCH_RUNS_QUICK_PATHS kprof_i386_has(KPROF_I386_SSE2)
#define KPROF_ARCH_BEFORE_QUICKLY() __asm__ volatile(KPROF_X86_SETTLE("%%esp") : : : "cc", "memory")
#define KPROF_ARCH_READ_QUICKLY()                                         \
    __extension__({                                                       \
        kprof_u64 kprof_now;                                              \
        __asm__ volatile("rdtsc; lfence" : "=A"(kprof_now) : : "memory"); \
        kprof_now;                                                        \
    })
