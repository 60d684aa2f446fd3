#include "pointers.h"

#include <string.h>

#include "../cpu/cpu.h"

#define LEA 0x8d
#define MODRM_BUT_REGISTER 0xc7
#define MODRM_RIP 0x05

/* Only an address's low 32 bits are known. All code lies within that reach. */
static void mark(struct rulebook *book, uint32_t low)
{
    const struct elf_image *elf = book->program->elf;
    unsigned mode_bits = cpu_type_of(&elf->target)->symbol_mode_bits;
    uint64_t first = elf->symbols.items->address;
    uint64_t address = first + (uint32_t)((low & ~mode_bits) - (uint32_t)first);
    const struct symbol *function = elf_symbol_at(elf, address);

    if (function && function->address == address && (low & mode_bits) == mode_bits)
        book->is_taken[symbol_index(book->program, function)] = true;
}

static void scan_words(struct rulebook *book, const GElf_Shdr *section, const Elf_Data *data)
{
    const struct target *target = &book->program->elf->target;
    bool is_x86 = cpu_type_of(target)->alignment == 1;
    const uint8_t *bytes = data->d_buf;

    for (size_t at = is_x86 ? 0 : -section->sh_addr % 4; at + 4 <= data->d_size;
         at += is_x86 ? 1 : 4) {
        uint32_t word = bytes[at] | (uint32_t)bytes[at + 1] << 8 | (uint32_t)bytes[at + 2] << 16 |
                        (uint32_t)bytes[at + 3] << 24;

        mark(book, target->big_endian ? __builtin_bswap32(word) : word);
        if (is_x86 && at >= 2 && bytes[at - 2] == LEA &&
            (bytes[at - 1] & MODRM_BUT_REGISTER) == MODRM_RIP)
            mark(book, (uint32_t)(section->sh_addr + at + 4) + word);
    }
}

/* In the order of the file, which keeps the halves of an address together well enough. */
static void scan_constants(struct rulebook *book, const struct symbol *function)
{
    unsigned alignment = cpu_type_of(&book->program->elf->target)->alignment;
    struct machine machine = {0};

    for (uint64_t address = function->address; address - function->address < function->bytes;) {
        struct machine before = machine;
        struct step step = take_step(&book->follower, address, &machine);

        for (unsigned name = 0; name < MACHINE_REGISTERS; name++)
            if (machine.registers[name].kind == VALUE_CONSTANT &&
                !is_same(machine.registers[name], before.registers[name]) &&
                !effect_of(book->program->elf, address + step.effect.bytes).is_second_half)
                mark(book, (uint32_t)machine.registers[name].offset);
        address += step.effect.bytes ? step.effect.bytes : alignment;
    }
}

/* These name every function, and nothing calls through them. */
static bool lists_patch_sites(Elf *file, const GElf_Shdr *section)
{
    size_t names;
    const char *name =
        elf_getshdrstrndx(file, &names) == 0 ? elf_strptr(file, names, section->sh_name) : NULL;

    return name &&
           (strcmp(name, "__patchable_function_entries") == 0 || strcmp(name, "__mcount_loc") == 0);
}

bool is_pointed_to(struct rulebook *book, const struct symbol *function)
{
    const struct elf_image *elf = book->program->elf;

    if (!book->is_taken) {
        book->is_taken = allocate(elf->symbols.count, sizeof *book->is_taken);
        for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->file, section));) {
            const Elf_Data *data = elf_rawdata(section, NULL);
            GElf_Shdr info;

            if (gelf_getshdr(section, &info) && info.sh_flags & SHF_ALLOC && data && data->d_buf &&
                !lists_patch_sites(elf->file, &info))
                scan_words(book, &info, data);
        }
        if (cpu_type_of(&elf->target)->alignment > 1)
            EACH (symbol, elf->symbols)
                scan_constants(book, symbol);
    }
    return elf->is_relocatable ||
           book->is_taken[symbol_index(book->program, entry_of(book, function))];
}
