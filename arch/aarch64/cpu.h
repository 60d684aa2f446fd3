/* What the core knows of 64-bit Arm. arch/arch.h explains each name. */
#define KPROF_ARCH_BEFORE_COUNTER() __asm__ volatile("dsb sy; isb" : : : "memory")
#define KPROF_ARCH_AFTER_COUNTER() __asm__ volatile("isb" : : : "memory")
