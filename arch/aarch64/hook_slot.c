/* Lets C read the per-CPU slot, which only the assembler can name. */
#include "hooks.h"

#if defined(KPROF_CPU_SLOT) && KPROF_COUNTS_IN_C
/* clang-format off */
__asm__(
    ".pushsection .text.kprof_hooks, \"ax\", %progbits\n"
    KPROF_ASM_FUNCTION("kprof_slot_table")
    AARCH64_READ_SLOT("x0")
    "    ret\n"
    KPROF_ASM_END("kprof_slot_table")
    ".popsection\n");
/* clang-format on */
#endif
