/* What the core knows of every 32-bit Arm. arch/arch.h explains each name. */
#define KPROF_MACHINE 40      /* EM_ARM */
#define KPROF_CODE_TAG_BITS 1 /* marks Thumb code */
