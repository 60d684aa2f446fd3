/* Lets C read the per-CPU slot, which is given as an assembler operand. */
#include "../../kern/hook.h"

#if defined(KPROF_CPU_SLOT) && KPROF_COUNTS_IN_C
/* clang-format off */
__asm__(
    ".pushsection .text.kprof_hooks, \"ax\", @progbits\n"
    KPROF_ASM_FUNCTION("kprof_slot_table")
    "    lw a0, " KPROF_STRING(KPROF_CPU_SLOT) "\n"
    "    ret\n"
    KPROF_ASM_END("kprof_slot_table")
    ".popsection\n");
/* clang-format on */
#endif
