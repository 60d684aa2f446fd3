/* Lets C read the per-CPU slot, which is given as an assembler operand. */
#include "hooks.h"

#if defined(KPROF_CPU_SLOT) && KPROF_COUNTS_IN_C
/* clang-format off */
__asm__(
    ".pushsection .text.kprof_hooks, \"ax\", @progbits\n"
    KPROF_ASM_FUNCTION("kprof_slot_table")
    "    mov " I386_TABLE ", %eax\n"
    "    ret\n"
    KPROF_ASM_END("kprof_slot_table")
    ".popsection\n");
/* clang-format on */
#endif
