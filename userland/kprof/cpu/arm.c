/* Cortex-M, which runs only Thumb code. */
#include "cpu.h"

static unsigned undecoded_bytes(uint8_t first)
{
    (void)first;
    return 2;
}

const struct cpu_type arm_cpu = {
    .machine = EM_ARM,
    .name = "arm",
    .symbol_mode_bits = 1, /* marks Thumb code */
    .decoder = &(const struct decoder){.arch = CS_ARCH_ARM, .mode = CS_MODE_THUMB | CS_MODE_MCLASS},
    .undecoded_bytes = undecoded_bytes,
};
