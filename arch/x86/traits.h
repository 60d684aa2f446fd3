/* What amd64 and i386 share. */
#define KPROF_ARCH_X86
#define KPROF_ARCH_HAS_HOOKS
#define KPROF_ARCH_CAN_PATCH

/* GCC 16 can call mcount after an early return, or between a comparison and its branch. */
#if __GNUC__ >= 16 && !defined(__clang__)
#define KPROF_ARCH_BAD_MCOUNT
#endif
