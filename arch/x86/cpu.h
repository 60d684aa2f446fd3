/* What amd64 and i386 share. arch/arch.h explains each name. */
#define KPROF_HAS_ASM_HOOKS KPROF_WITH_FENTRY

/* The return address follows the saved frame pointer. The hints are the top words of the stack. */
#define KPROF_FRAME_RECORD 0

#define KPROF_ARCH_LOAD_SLOT(to) "mov " KPROF_STRING(KPROF_CPU_SLOT) ", " to

#define KPROF_X86_RDTSC()                                               \
    __extension__({                                                     \
        kprof_u32 low, high;                                            \
        __asm__ volatile("rdtsc" : "=a"(low), "=d"(high) : : "memory"); \
        (kprof_u64) high << 32 | low;                                   \
    })

/* lfence waits for all but stores. A locked instruction waits for those, and beats mfence. */
#define KPROF_X86_SETTLE(stack_pointer) "lock orl $0, (" stack_pointer "); lfence"
