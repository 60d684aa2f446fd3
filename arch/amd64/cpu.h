/* What the core knows of amd64. */
#include "../x86/cpu.h"

#define KPROF_MACHINE 62 /* EM_X86_64 */

#if defined(__CET__) && __CET__ & 1
#define KPROF_LANDING_PAD "    endbr64\n"
#endif

#define KPROF_ARCH_HERE(pc, sp, fp, link)                                 \
    __asm__ volatile("mov %%rbp, %2; 1: lea 1b(%%rip), %0; mov %%rsp, %1" \
                     : "=r"(pc), "=r"(sp), "=r"(fp))

#define KPROF_ARCH_READ_CYCLES() KPROF_X86_RDTSC()
#define KPROF_ARCH_BEFORE_COUNTER() __asm__ volatile(KPROF_X86_SETTLE("%%rsp") : : : "cc", "memory")
#define KPROF_ARCH_AFTER_COUNTER() __asm__ volatile("lfence" : : : "memory")
