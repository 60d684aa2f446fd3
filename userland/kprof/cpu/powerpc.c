/* 32-bit powerpc. Where the unwind tables are silent or late, the code near the PC decides. */
#include "../elf/frame_rules.h"
#include "cpu.h"

#define DWARF_CTR 66

#define REACH 64 /* instructions: more than a prologue that saves every register */
#define BC 16
#define B 18
#define BRANCH_TO_REGISTER 19 /* and a few others, such as isync */
#define ORIS 25u
#define EXTENDED 31
#define STWU 37
#define ALL_BUT_OFFSET 0xffff0000u
#define STWU_R1_R1 0x94210000u
#define ALL_BUT_INDEX 0xffff07ffu
#define STWUX_R1_R1 0x7c21016eu
#define ALL_BUT_CONDITION 0xfc0007ffu
#define BCLR 0x4c000020u
#define B_LINKS 0x1u
#define B_IS_ABSOLUTE 0x2u
#define B_OFFSET 0x03fffffcu
#define B_SIGN 0x02000000u
#define BC_OFFSET 0xfffcu
#define BC_ALWAYS 0x02800000u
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

static uint32_t word_near(const struct code_place *at, int offset)
{
    uint32_t word = bits_at(at, offset, 4);

    return at->elf->target.big_endian ? __builtin_bswap32(word) : word;
}

/* An older CPU halts when mtmsr sets the bit POW or WE, which an oris has just put there. */
static bool sets_wait_bit(const struct code_place *at, unsigned source)
{
    for (int offset = -4; offset >= -16; offset -= 4)
        if ((word_near(at, offset) & 0xfc1f0004) == (ORIS << 26 | source << 16 | 4))
            return true;
    return false;
}

static enum role role_of_extended(const struct code_place *at, uint32_t word)
{
    switch (field(word, 1, 10, 0)) {
    case 146: /* mtmsr */
        return sets_wait_bit(at, field(word, 21, 5, 0)) ? ROLE_HALT : ROLE_UNMASK;
    case 131: /* wrtee */
        return ROLE_UNMASK;
    case 163: /* wrteei */
        return word & 0x8000 ? ROLE_UNMASK : ROLE_MASK;
    case 467: /* mtspr: the decrementer replays an interrupt that software masked */
        return field(word, 11, 10, 0) == 22 << 5 ? ROLE_UNMASK : ROLE_PLAIN;
    case 30: /* wait, in both encodings */
    case 62:
        return ROLE_HALT;
    case 598: /* sync */
        return ROLE_BARRIER;
    default:
        return ROLE_PLAIN;
    }
}

static enum role role_of_register_branch(uint32_t word)
{
    switch (field(word, 1, 10, 0)) {
    case 16: /* to lr */
        return word & B_LINKS ? ROLE_CALL : ROLE_RETURN;
    case 528: /* to ctr */
        return word & B_LINKS ? ROLE_CALL : ROLE_JUMP;
    case 38: /* rfmci, rfi, rfci */
    case 50:
    case 51:
        return ROLE_TRAP_RETURN;
    case 150: /* isync */
        return ROLE_BARRIER;
    default:
        return ROLE_PLAIN;
    }
}

static struct effect effect_at(const struct code_place *at)
{
    uint32_t word = word_near(at, 0), opcode = word >> 26;
    uint64_t base = word & B_IS_ABSOLUTE ? 0 : at->address;
    struct effect effect = {0};

    if (opcode == B || opcode == BC)
        effect = goes_to(word & B_LINKS ? ROLE_CALL : ROLE_JUMP,
                         base + (opcode == B ? sign_extended(word & B_OFFSET, 26)
                                             : sign_extended(word & BC_OFFSET, 16)));
    else if (opcode == BRANCH_TO_REGISTER)
        effect.role = role_of_register_branch(word);
    else if (opcode == EXTENDED)
        effect.role = role_of_extended(at, word);
    effect.is_conditional = opcode != B && (word & BC_ALWAYS) != BC_ALWAYS &&
                            effect.role >= ROLE_CALL && effect.role <= ROLE_RETURN;
    effect.bytes = 4;
    return effect;
}

static const char *const powerpc_targets[] = {"powerpc-linux-gnu", "powerpc-eabi", "powerpc-elf",
                                              NULL};

const struct cpu_type powerpc_cpu = {
    .machine = EM_PPC,
    .name = "powerpc",
    .decoder = &(const struct decoder){.arch = CS_ARCH_PPC, .has_both_byte_orders = true},
    .objdump = {powerpc_targets, .package = "binutils-powerpc-linux-gnu"},
    .alignment = 4,
    .effect_at = effect_at,
    .choose_hints = choose_hints,
    .only_jumps_to = only_jumps_to,
};
