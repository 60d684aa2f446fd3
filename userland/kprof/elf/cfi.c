#include "cfi.h"

#include <dwarf.h>

#include "dropped_code.h"

static Dwarf_Frame *find_frame(const struct elf_image *elf, uint64_t address)
{
    Dwarf_CFI *(*const tables[])(Dwfl_Module *, Dwarf_Addr *) = {dwfl_module_eh_cfi,
                                                                 dwfl_module_dwarf_cfi};

    if (!elf->lazy->has_checked_frames) {
        elf->lazy->has_checked_frames = true;
        erase_dropped_frames(elf);
    }
    for (int index = 0; index < 2; index++) {
        Dwarf_Addr bias;
        /* A debug file has .debug_frame, but .eh_frame stays with the code. */
        Dwarf_CFI *table = tables[index](index ? elf->module : elf->own_module, &bias);
        uint64_t dwfl_bias = index ? elf->dwfl_bias : elf->own_bias;
        Dwarf_Frame *frame;

        if (table && dwarf_cfi_addrframe(table, address + dwfl_bias - bias, &frame) == 0)
            return frame;
    }
    return NULL;
}

static struct cfi_place place_of(Dwarf_Frame *frame, int number)
{
    Dwarf_Op room[3], *operations;
    size_t count;

    if (dwarf_frame_register(frame, number, room, &operations, &count) != 0)
        return (struct cfi_place){CFI_LOST, 0};
    if (count == 0)
        return (struct cfi_place){operations ? CFI_LOST : CFI_UNMOVED, 0};
    if (count == 1 && operations->atom == DW_OP_regx)
        return (struct cfi_place){CFI_IN_REGISTER, operations->number};
    if (operations->atom != DW_OP_call_frame_cfa ||
        (count > 1 && operations[count - 1].atom != DW_OP_plus_uconst))
        return (struct cfi_place){CFI_LOST, 0};
    return (struct cfi_place){CFI_IN_FRAME, count > 1 ? operations[1].number : 0};
}

struct cfi_row cfi_row_at(const struct elf_image *elf, uint64_t address, unsigned fp)
{
    Dwarf_Frame *frame = find_frame(elf, address);
    struct cfi_row row = {0};
    Dwarf_Op *operations;
    size_t count;

    if (frame && dwarf_frame_cfa(frame, &operations, &count) == 0 && count == 1 &&
        operations->atom == DW_OP_bregx) {
        row = (struct cfi_row){true, operations->number, .offset = operations->number2};
        row.return_address = place_of(frame, dwarf_frame_info(frame, NULL, NULL, NULL));
        row.fp = place_of(frame, (int)fp);
    }
    free(frame);
    return row;
}
