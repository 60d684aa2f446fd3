/* What the core knows of RISC-V, with 32 or 64 bits. arch/arch.h explains each name. */
#define KPROF_MACHINE 243 /* EM_RISCV */

/*
 * s0 points just above the saved s0 and the return address. A leaf from GCC saves s0 alone, in the
 * place of the latter. The hint is ra.
 */
#define KPROF_FRAME_RECORD (-2)
#define KPROF_LEAF_SAVES_NO_RETURN 1
#define KPROF_LINK_REGISTERS 1

/* To a fence, reading a counter's CSR is input from a device. */
#define KPROF_ARCH_BEFORE_COUNTER() __asm__ volatile("fence iorw, iorw" : : : "memory")
