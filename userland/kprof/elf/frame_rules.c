/* The unwind tables say whether a function has its frame yet, and if not, where its caller is. */
#include <dwarf.h>

#include "../cpu/powerpc.h"
#include "elf_image.h"

#define POWERPC_CTR 66

enum powerpc_hint {
    HINT_LR,
    HINT_CTR,
    HINT_TOP_LINK,
    HINT_NEXT_LINK
};

struct frame_rule {
    bool is_known;
    uint64_t start; /* the first address that it holds for */
    bool uses_sp;   /* the frame's address is the stack pointer plus `offset` */
    uint64_t offset;
    bool uses_fp, has_saved_fp; /* x86 */
    bool is_realigning; /* x86: its address is in a scratch register, and no frame is linked in */
    bool is_saved;      /* the return address is in memory */
    int held_in;        /* or else in this register; -1 if where it came in */
};

static Dwarf_Frame *find_frame(const struct elf_image *elf, uint64_t address, uint64_t *start)
{
    Dwarf_CFI *(*const tables[])(Dwfl_Module *, Dwarf_Addr *) = {dwfl_module_eh_cfi,
                                                                 dwfl_module_dwarf_cfi};

    for (int index = 0; elf && index < 2; index++) {
        Dwarf_Addr bias;
        Dwarf_CFI *table = tables[index](elf->module, &bias);
        Dwarf_Frame *frame;

        if (table && dwarf_cfi_addrframe(table, address + elf->dwfl_bias - bias, &frame) == 0) {
            dwarf_frame_info(frame, start, NULL, NULL);
            *start += bias - elf->dwfl_bias;
            return frame;
        }
    }
    return NULL;
}

static struct frame_rule rule_at(const struct elf_image *elf, uint64_t address)
{
    unsigned machine = elf ? elf->target.machine : EM_NONE;
    unsigned sp = machine == EM_X86_64 ? 7
                  : machine == EM_386  ? 4
                                       : 1,
             fp = machine == EM_X86_64 ? 6 : 5;
    struct frame_rule rule = {.held_in = -1};
    Dwarf_Frame *frame = find_frame(elf, address, &rule.start);
    const struct symbol *symbol = frame ? NULL : elf_symbol_at(elf, address);
    Dwarf_Op room[3], *operations;
    size_t count;

    /* Without tables, a function's first instruction is still known to have no frame. */
    if (elf && symbol && symbol->address == address && symbol->rank >= RANK_FUNCTION)
        return (struct frame_rule){.is_known = true,
                                   .uses_sp = true,
                                   .held_in = -1,
                                   .offset =
                                       elf->target.machine == EM_PPC ? 0 : elf->target.word_bytes};
    if (frame && dwarf_frame_cfa(frame, &operations, &count) == 0 && count == 1 &&
        operations->atom == DW_OP_bregx) {
        rule.is_known = true;
        rule.uses_sp = operations->number == sp;
        rule.offset = operations->number2;
        rule.uses_fp = operations->number == fp;
        if (dwarf_frame_register(frame, (int)fp, room, &operations, &count) == 0) {
            rule.has_saved_fp = count != 0;
            rule.is_realigning = !rule.uses_sp && !rule.uses_fp && !rule.has_saved_fp;
        }
        if (dwarf_frame_register(frame, dwarf_frame_info(frame, NULL, NULL, NULL), room,
                                 &operations, &count) == 0 &&
            count) {
            rule.is_saved = operations->atom != DW_OP_regx;
            rule.held_in = rule.is_saved ? -1 : (int)operations->number;
        }
    }
    free(frame);
    return rule;
}

static const struct elf_image *elf_of(struct elf_image *const *elves, const struct frame *frame)
{
    return frame->image == NO_IMAGE ? NULL : elves[frame->image];
}

/* After `mov %ebp, %esp` the rule is as in a prologue, but the frame is still linked in. */
static bool is_about_to_unlink(const struct elf_image *elf, struct frame_rule rule)
{
    return rule.uses_sp && rule.has_saved_fp && rule.offset > elf->target.word_bytes &&
           rule_at(elf, rule.start - 1).uses_fp;
}

/* Steps up through functions that have no frame: a hook, say, and the function that called it. */
static unsigned choose_x86(const struct target *target, struct elf_image *const *elves,
                           const struct frame *at, const struct frame *const *hints,
                           const struct frame **chosen)
{
    unsigned count = 0;
    uint64_t words = 0;

    for (;;) {
        struct frame_rule rule = rule_at(elf_of(elves, at), at->address);
        uint64_t step = rule.offset / target->word_bytes;

        /* Only padding lies above the return address, or above GCC's copy of it. */
        for (; rule.is_realigning && words < KPROF_FRAME_HINTS; words++)
            if (hints[words]) {
                chosen[count] = hints[words];
                return count + 1;
            }
        if (!rule.uses_sp || is_about_to_unlink(elf_of(elves, at), rule) || step == 0 ||
            step > KPROF_FRAME_HINTS - words || !hints[words + step - 1])
            return count;
        words += step;
        chosen[count++] = at = hints[words - 1];
    }
}

static bool has_no_frame(struct frame_rule rule)
{
    return rule.is_known && rule.uses_sp && rule.offset == 0;
}

/* Clang's tables note a new frame a few instructions late, and do not describe epilogues. */
static struct frame_rule powerpc_rule_at(const struct elf_image *elf, uint64_t address)
{
    struct frame_rule rule = rule_at(elf, address);

    if (has_no_frame(rule)) {
        rule.uses_sp = !powerpc_has_just_pushed_frame(elf, rule.start, address);
    } else if (rule.is_known && powerpc_has_popped_frame(elf, address)) {
        rule.uses_sp = true;
        rule.offset = 0;
    }
    return rule;
}

static unsigned choose_powerpc(struct elf_image *const *elves, const struct frame *at,
                               const struct frame *const *hints, const struct frame **chosen)
{
    const struct elf_image *elf = elf_of(elves, at);
    struct frame_rule rule = powerpc_rule_at(elf, at->address);
    const struct frame *caller = hints[rule.held_in == POWERPC_CTR ? HINT_CTR : HINT_LR];
    unsigned count = 0;

    /* A register's copy is needed when lr has been overwritten, as position-independent code does.
     */
    if (rule.held_in >= 0 && caller && caller->image == at->image &&
        elf_symbol_at(elf, caller->address) == elf_symbol_at(elf, at->address))
        caller = NULL;
    if (has_no_frame(rule) && rule.is_saved)
        caller = hints[HINT_TOP_LINK];
    else if (!rule.is_known || rule.is_saved)
        caller = NULL;
    if (caller)
        chosen[count++] = caller;
    /* Only the hook is called by a function without a frame, which has saved lr for it. */
    if (has_no_frame(rule) && caller && hints[HINT_TOP_LINK] &&
        has_no_frame(rule_at(elf_of(elves, caller), caller->address)))
        chosen[count++] = hints[HINT_TOP_LINK];
    if (hints[HINT_NEXT_LINK] && (!rule.is_known || has_no_frame(rule) || rule.is_saved))
        chosen[count++] = hints[HINT_NEXT_LINK];
    return count;
}

/* ra is also a scratch register: in the middle of every far call, for one. */
static bool holds_return_address(struct elf_image *const *elves, const struct frame *at,
                                 const struct frame *ra)
{
    return !riscv_is_in_far_call(elf_of(elves, at), at->address) &&
           riscv_follows_call(elf_of(elves, ra), ra->address + 1);
}

/*
 * ra names the caller, unless the frame pointers have done so or it is left from this function's
 * own last call. Clang's tables do not describe epilogues, so they are no help.
 */
static unsigned choose_riscv(const struct profile *profile, struct elf_image *const *elves,
                             const struct frame *at, const struct frame *ra,
                             const struct frame **chosen)
{
    const struct elf_image *elf = elf_of(elves, at);
    const struct frame *next = ra && ra->parent ? frame_at(profile, ra->parent) : NULL;

    if (!ra || !holds_return_address(elves, at, ra) || !elf ||
        (next && next->image == ra->image && next->address == ra->address) ||
        (ra->image == at->image &&
         elf_symbol_at(elf, ra->address) == elf_symbol_at(elf, at->address)))
        return 0;
    chosen[0] = ra;
    return 1;
}

unsigned choose_hints(const struct profile *profile, struct elf_image *const *elves,
                      const struct frame *pc, const struct frame *const hints[KPROF_FRAME_HINTS],
                      const struct frame *chosen[KPROF_FRAME_HINTS])
{
    if (profile->target.machine == EM_PPC)
        return choose_powerpc(elves, pc, hints, chosen);
    if (profile->target.machine == EM_386 || profile->target.machine == EM_X86_64)
        return choose_x86(&profile->target, elves, pc, hints, chosen);
    return profile->target.machine == EM_RISCV ? choose_riscv(profile, elves, pc, hints[0], chosen)
                                               : 0;
}
