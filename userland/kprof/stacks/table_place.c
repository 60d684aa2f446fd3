#include "table_place.h"

#include <string.h>

#define TABLE_SYMBOL "kprof_unwind_table"

static struct table_place place_in_file(const struct elf_image *elf, uint64_t address,
                                        uint64_t bytes)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->file, section));) {
        GElf_Shdr info;

        if (gelf_getshdr(section, &info) && info.sh_type != SHT_NOBITS &&
            info.sh_flags & SHF_ALLOC && bytes <= info.sh_size &&
            address - info.sh_addr <= info.sh_size - bytes)
            return (struct table_place){address, info.sh_offset + (address - info.sh_addr), bytes};
    }
    return (struct table_place){0};
}

struct table_place find_unwind_table(const struct elf_image *elf)
{
    for (int index = dwfl_module_getsymtab(elf->module); --index > 0;) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(elf->module, index, &symbol, &address, NULL, NULL, NULL);

        if (name && symbol.st_shndx != SHN_UNDEF && strcmp(name, TABLE_SYMBOL) == 0)
            return place_in_file(elf, symbol.st_value, symbol.st_size);
    }
    return (struct table_place){0};
}

bool has_unwind_table(const struct elf_image *elf)
{
    if (!elf->lazy->has_sought_table)
        elf->lazy->has_table = find_unwind_table(elf).bytes;
    elf->lazy->has_sought_table = true;
    return elf->lazy->has_table;
}
