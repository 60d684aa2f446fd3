/* What amd64 and i386 share. */
#define KPROF_ARCH_X86
#define KPROF_ARCH_HAS_HOOKS
#define KPROF_ARCH_CAN_PATCH

/* GCC 16 can call mcount after an early return, or between a comparison and its branch. */
#if __GNUC__ >= 16 && !defined(__clang__)
#define KPROF_ARCH_BAD_MCOUNT
#endif

#if (defined(__MMX__) || defined(__SSE__)) && \
    (__GNUC__ >= 7 || (defined(__clang__) && __clang_major__ >= 13))
#define KPROF_ARCH_TARGET "general-regs-only"
#endif
