/* RISC-V. The one hint is ra. */
#include "../../instructions/riscv.h"
#include "cpu.h"

/* In the second half of a far call, ra holds part of the target. */
static bool is_in_far_call(const struct elf_image *elf, uint64_t address)
{
    return (elf_word_at(elf, address, false) & ALL_BUT_OFFSET) == JALR_RA_RA;
}

static bool follows_call(const struct elf_image *elf, uint64_t address)
{
    uint32_t call = elf_word_at(elf, address - 4, false);

    return (call & OPCODE_AND_RD) == JAL_RA || (call & OPCODE_AND_RD) == JALR_RA ||
           (call >> 16 & ALL_BUT_RS1) == C_JALR;
}

/* ra is also a scratch register. */
static bool holds_return_address(const struct hinted_pc *at, const struct frame *ra)
{
    return !is_in_far_call(elf_of(at, at->pc), at->pc->address) &&
           follows_call(elf_of(at, ra), ra->address + 1);
}

/*
 * ra names the caller, unless the frame pointers have done so or it is left from this function's
 * own last call. Clang's tables do not describe epilogues, so they are no help.
 */
static unsigned choose_hints(const struct hinted_pc *at, const struct frame **chosen)
{
    const struct elf_image *elf = elf_of(at, at->pc);
    const struct frame *ra = at->hints[0];
    const struct frame *next = ra && ra->parent ? frame_at(at->profile, ra->parent) : NULL;

    if (!ra || !holds_return_address(at, ra) || !elf ||
        (next && next->image == ra->image && next->address == ra->address) ||
        (ra->image == at->pc->image &&
         elf_symbol_at(elf, ra->address) == elf_symbol_at(elf, at->pc->address)))
        return 0;
    chosen[0] = ra;
    return 1;
}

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
    .choose_hints = choose_hints,
};
