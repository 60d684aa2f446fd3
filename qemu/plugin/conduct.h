/* What the plugin must know of an instruction beyond its effect. conduct/ has a file for each CPU.
 */
#ifndef CONDUCT_H
#define CONDUCT_H

#include "slots.h"

struct conduct {
    bool is_safe; /* it surely cannot fault; an illegal one may say so, as it ends its block */
    bool is_syscall, raises_trap;
    enum slot_use slot;
};

/* The place's section is the block. */
struct conduct x86_conduct_at(const struct code_place *at);
struct conduct powerpc_conduct_at(const struct code_place *at);
struct conduct riscv_conduct_at(const struct code_place *at);
struct conduct arm_conduct_at(const struct code_place *at);
struct conduct aarch64_conduct_at(const struct code_place *at);

#define SYSCALL ((struct conduct){.is_syscall = true, .raises_trap = true})
#define TRAP ((struct conduct){.raises_trap = true})
#define SAFE_IF(condition) ((struct conduct){.is_safe = (condition)})
#define USES(use) ((struct conduct){.slot = (use)})

#endif
