#include "cpu.h"

#define CPU_TYPES(ROW) \
    ROW(amd64_cpu)     \
    ROW(i386_cpu)      \
    ROW(powerpc_cpu)   \
    ROW(riscv_cpu)     \
    ROW(arm_cpu)       \
    ROW(aarch64_cpu)

#define DECLARE(type) extern const struct cpu_type type;
#define LIST(type) &(type),
CPU_TYPES(DECLARE)

const struct cpu_type *cpu_type_of(const struct target *target)
{
    static const struct cpu_type *const types[] = {CPU_TYPES(LIST) NULL};
    static const struct cpu_type unknown = {.name = "unknown", .alignment = 1};

    for (const struct cpu_type *const *type = types; *type; type++)
        if ((*type)->machine == target->machine)
            return *type;
    return &unknown;
}
