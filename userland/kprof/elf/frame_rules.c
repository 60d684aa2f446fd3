#include "frame_rules.h"

#include <dwarf.h>

#include "dropped_code.h"

static Dwarf_Frame *find_frame(const struct elf_image *elf, uint64_t address, uint64_t *start)
{
    Dwarf_CFI *(*const tables[])(Dwfl_Module *, Dwarf_Addr *) = {dwfl_module_eh_cfi,
                                                                 dwfl_module_dwarf_cfi};

    if (elf && !elf->lazy->has_checked_frames) {
        elf->lazy->has_checked_frames = true;
        erase_dropped_frames(elf);
    }
    for (int index = 0; elf && index < 2; index++) {
        Dwarf_Addr bias;
        /* A debug file has .debug_frame, but .eh_frame stays with the code. */
        Dwarf_CFI *table = tables[index](index ? elf->module : elf->own_module, &bias);
        uint64_t dwfl_bias = index ? elf->dwfl_bias : elf->own_bias;
        Dwarf_Frame *frame;

        if (table && dwarf_cfi_addrframe(table, address + dwfl_bias - bias, &frame) == 0) {
            dwarf_frame_info(frame, start, NULL, NULL);
            *start += bias - dwfl_bias;
            return frame;
        }
    }
    return NULL;
}

struct frame_rule frame_rule_at(const struct elf_image *elf, struct frame_convention convention,
                                uint64_t address)
{
    struct frame_rule rule = {.held_in = -1};
    Dwarf_Frame *frame = find_frame(elf, address, &rule.start);
    const struct symbol *symbol = frame ? NULL : elf_symbol_at(elf, address);
    Dwarf_Op room[3], *operations;
    size_t count;

    /* Without tables, a function's first instruction is still known to have no frame. */
    if (elf && symbol && symbol->address == address && symbol->rank >= RANK_FUNCTION)
        return (struct frame_rule){
            .is_known = true, .uses_sp = true, .held_in = -1, .offset = convention.pushed_bytes};
    if (frame && dwarf_frame_cfa(frame, &operations, &count) == 0 && count == 1 &&
        operations->atom == DW_OP_bregx) {
        rule.is_known = true;
        rule.uses_sp = operations->number == convention.sp;
        rule.offset = operations->number2;
        rule.uses_fp = operations->number == convention.fp;
        if (dwarf_frame_register(frame, (int)convention.fp, room, &operations, &count) == 0) {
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
