/* What the core knows of every 32-bit Arm. arch/arch.h explains each name. */
#define KPROF_MACHINE 40      /* EM_ARM */
#define KPROF_CODE_TAG_BITS 1 /* marks Thumb code */

/* Earlier cores lack these, and run in order. */
#if __ARM_ARCH >= 7 || defined(__ARM_ARCH_6M__)
#define KPROF_ARCH_BEFORE_COUNTER() __asm__ volatile("dsb sy; isb" : : : "memory")
#endif
