/* 32-bit powerpc. Where the unwind tables are silent or late, the code near the PC decides. */
#include "../../instructions/powerpc.h"
#include "../elf/frame_rules.h"
#include "cpu.h"

#define DWARF_CTR 66

#define REACH 64 /* instructions: more than a prologue that saves every register */
#define SEARCHED_BYTES_MAX 65536

enum hint {
    HINT_LR,
    HINT_CTR,
    HINT_TOP_LINK,
    HINT_NEXT_LINK
};

static const struct frame_convention frames = {.sp = 1, .fp = 31, .pushed_bytes = 0};

static uint32_t word_at(const struct elf_image *elf, uint64_t address)
{
    return elf_word_at(elf, address, true);
}

static bool ends_straight_code(uint32_t word)
{
    unsigned opcode = word >> 26;

    return !word || opcode == BC || opcode == B || opcode == BRANCH_TO_REGISTER;
}

/* Logical operations and updating stores write to their second field; the rest, to their first. */
static bool may_write_r1(uint32_t word)
{
    unsigned opcode = word >> 26, first = word >> 21 & 31, second = word >> 16 & 31;

    return first == 1 || (second == 1 && (opcode == EXTENDED || opcode == STWU));
}

/* Whether the straight code before `address`, back to `start` at most, makes a frame. */
static bool has_just_pushed_frame(const struct elf_image *elf, uint64_t start, uint64_t address)
{
    for (uint64_t back = 4; back <= 4 * REACH && back <= address - start; back += 4) {
        uint32_t word = word_at(elf, address - back);

        if (ends_straight_code(word) || may_write_r1(word))
            return (word & ALL_BUT_OFFSET) == STWU_R1_R1 || (word & ALL_BUT_INDEX) == STWUX_R1_R1;
    }
    return false;
}

/* Whether straight code leads from `address` to a return, and leaves r1 alone. */
static bool has_popped_frame(const struct elf_image *elf, uint64_t address)
{
    for (uint64_t ahead = 0; ahead < 4 * REACH; ahead += 4) {
        uint32_t word = word_at(elf, address + ahead);

        if (ends_straight_code(word) || may_write_r1(word))
            return (word & ALL_BUT_CONDITION) == BCLR;
    }
    return false;
}

static bool only_jumps_to(const struct elf_image *elf, uint64_t start, uint64_t bytes,
                          uint64_t target)
{
    const uint8_t *code = elf ? elf_code(elf, start, &bytes) : NULL;
    bool jumps = false;

    for (uint64_t at = 0; code && bytes <= SEARCHED_BYTES_MAX && at + 4 <= bytes; at += 4) {
        uint32_t word = word_at(elf, start + at);
        uint32_t offset = ((word & B_OFFSET) ^ B_SIGN) - B_SIGN;

        if (word >> 26 != B || word & B_IS_ABSOLUTE || (uint32_t)(start + at + offset) != target)
            continue;
        if (word & B_LINKS)
            return false;
        jumps = true;
    }
    return jumps;
}

static bool has_no_frame(struct frame_rule rule)
{
    return rule.is_known && rule.uses_sp && rule.offset == 0;
}

/* Clang's tables note a new frame a few instructions late, and do not describe epilogues. */
static struct frame_rule corrected_rule_at(const struct elf_image *elf, uint64_t address)
{
    struct frame_rule rule = frame_rule_at(elf, frames, address);

    if (has_no_frame(rule)) {
        rule.uses_sp = !has_just_pushed_frame(elf, rule.start, address);
    } else if (rule.is_known && has_popped_frame(elf, address)) {
        rule.uses_sp = true;
        rule.offset = 0;
    }
    return rule;
}

static unsigned choose_hints(const struct hinted_pc *at, const struct frame **chosen)
{
    const struct frame *pc = at->pc, *const *hints = at->hints;
    const struct elf_image *elf = elf_of(at, pc);
    struct frame_rule rule = corrected_rule_at(elf, pc->address);
    const struct frame *caller = hints[rule.held_in == DWARF_CTR ? HINT_CTR : HINT_LR];
    unsigned count = 0;

    /* A register's copy is needed once lr is overwritten, as position-independent code does. */
    if (rule.held_in >= 0 && caller && caller->image == pc->image &&
        elf_symbol_at(elf, caller->address) == elf_symbol_at(elf, pc->address))
        caller = NULL;
    if (has_no_frame(rule) && rule.is_saved)
        caller = hints[HINT_TOP_LINK];
    else if (!rule.is_known || rule.is_saved)
        caller = NULL;
    if (caller)
        chosen[count++] = caller;
    /* Only the hook is called by a function without a frame, which has saved lr for it. */
    if (has_no_frame(rule) && caller && hints[HINT_TOP_LINK] &&
        has_no_frame(frame_rule_at(elf_of(at, caller), frames, caller->address)))
        chosen[count++] = hints[HINT_TOP_LINK];
    if (hints[HINT_NEXT_LINK] && (!rule.is_known || has_no_frame(rule) || rule.is_saved))
        chosen[count++] = hints[HINT_NEXT_LINK];
    return count;
}

static const char *const powerpc_targets[] = {"powerpc-linux-gnu", "powerpc-eabi", "powerpc-elf",
                                              NULL};

const struct cpu_type powerpc_cpu = {
    .machine = EM_PPC,
    .name = "powerpc",
    .decoder = &(const struct decoder){.arch = CS_ARCH_PPC, .has_both_byte_orders = true},
    .objdump = {powerpc_targets, .package = "binutils-powerpc-linux-gnu"},
    .alignment = 4,
    .effect_at = powerpc_effect_at,
    .choose_hints = choose_hints,
    .only_jumps_to = only_jumps_to,
};
