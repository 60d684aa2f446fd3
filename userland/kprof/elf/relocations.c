#include "relocations.h"

#include <limits.h>
#include <string.h>

static const char *name_of_section(Elf *file, size_t index)
{
    size_t names = 0;
    GElf_Shdr header;
    const char *name = NULL;

    if (elf_getshdrstrndx(file, &names) == 0 && gelf_getshdr(elf_getscn(file, index), &header))
        name = elf_strptr(file, names, header.sh_name);
    return name ? name : "";
}

/* Empty for an assembler's label in .text: RISC-V keeps those, though the code holds them. */
static const char *name_of_symbol(Elf *file, const GElf_Shdr *relocations, size_t index)
{
    Elf_Scn *table = elf_getscn(file, relocations->sh_link);
    GElf_Shdr header;
    GElf_Sym symbol;
    const char *name;

    if (index > INT_MAX || !gelf_getshdr(table, &header) ||
        !gelf_getsym(elf_getdata(table, NULL), (int)index, &symbol))
        return "";
    if (GELF_ST_TYPE(symbol.st_info) == STT_SECTION)
        return name_of_section(file, symbol.st_shndx);
    name = elf_strptr(file, header.sh_link, symbol.st_name);
    if (!name || (strncmp(name, ".L", 2) == 0 && symbol.st_shndx == relocations->sh_info))
        return "";
    return name;
}

static bool read_entry(Elf_Data *data, const GElf_Shdr *header, int index, GElf_Rela *entry)
{
    GElf_Rel plain;

    if (header->sh_type == SHT_RELA)
        return gelf_getrela(data, index, entry);
    if (!gelf_getrel(data, index, &plain))
        return false;
    *entry = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

static int compare_relocations(const void *a, const void *b)
{
    const struct relocation *left = a, *right = b;

    return left->address != right->address ? COMPARE(left->address, right->address)
                                           : strcmp(left->name, right->name);
}

relocation_list relocations_in(const struct elf_image *elf, uint64_t address, uint64_t bytes)
{
    relocation_list list = {0};
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    GElf_Rela entry;

    while (elf->is_relocatable && (section = elf_nextscn(elf->file, section))) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_REL && header.sh_type != SHT_RELA) ||
            strcmp(name_of_section(elf->file, header.sh_info), ".text") != 0)
            continue;
        for (int index = 0; read_entry(elf_getdata(section, NULL), &header, index, &entry);
             index++) {
            const char *name = entry.r_offset - address < bytes
                                   ? name_of_symbol(elf->file, &header, GELF_R_SYM(entry.r_info))
                                   : "";

            if (*name)
                PUSH(list, (struct relocation){entry.r_offset, name});
        }
    }
    SORT(list, compare_relocations);
    return list;
}
