/* RISC-V. */
#include "cpu.h"

/* With -msave-restore, a prologue calls a helper by t0. */
#define RISCV_CALLS(bytes)                                                                      \
    (&(const struct convention){simulate_riscv, bytes, .sp = 2, .fp = 8, .links = {1, 5},       \
                                .other_returns = 1 << 5, .preserved = 0x0ffc031c, .record = -2, \
                                .has_short_leaves = true, .dwarf_sp = 2, .dwarf_fp = 8,         \
                                .dwarf_second_link = 5})

static const char *const riscv_targets[] = {
    "riscv64-linux-gnu",  "riscv64-unknown-elf", "riscv32-unknown-elf",
    "riscv-none-elf",     "riscv64-elf",         "riscv64-unknown-linux-gnu",
    "riscv64-zephyr-elf", "riscv32-esp-elf",     NULL};

const struct cpu_type riscv_cpu = {
    .machine = EM_RISCV,
    .name = "riscv",
    .objdump = {riscv_targets, .package = "binutils-riscv64-linux-gnu"},
    .alignment = 2,
    .effect_at = riscv_effect_at,
    .conventions = {RISCV_CALLS(4), RISCV_CALLS(8)},
};
