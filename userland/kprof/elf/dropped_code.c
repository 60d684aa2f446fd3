#include "dropped_code.h"

#include <string.h>

#include "sections.h"

low_symbol_list find_low_symbols(const struct elf_image *elf, uint64_t shift)
{
    low_symbol_list symbols = {0};
    int count = elf_section_at(elf, TOMBSTONE_MAX - shift) ? dwfl_module_getsymtab(elf->module) : 0;

    for (int index = 0; index < count; index++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(elf->module, index, &symbol, &address, &section, NULL, NULL);

        if (!name || !symbol.st_size || section == SHN_UNDEF || section >= SHN_LORESERVE ||
            (GELF_ST_TYPE(symbol.st_info) != STT_FUNC &&
             GELF_ST_TYPE(symbol.st_info) != STT_NOTYPE))
            continue;
        address += shift - elf->dwfl_bias;
        if (elf->target.machine == EM_ARM)
            address &= ~(GElf_Addr)1; /* the mark of Thumb */
        if (address <= TOMBSTONE_MAX)
            PUSH(symbols, (struct low_symbol){address, symbol.st_size, name});
    }
    return symbols;
}

/* A clone's symbol has a suffix, and GCC gives no mangled name for a static function of C++. */
static bool is_symbol_of(const char *symbol, const char *name)
{
    size_t length = strlen(name);
    char *mangled = format_text("%zu%.*s", strcspn(name, "<"), (int)strcspn(name, "<"), name);
    bool matches = (strncmp(symbol, name, length) == 0 && strchr(".", symbol[length])) ||
                   (strncmp(symbol, "_Z", 2) == 0 && strstr(symbol, mangled));

    free(mangled);
    return matches;
}

bool is_linked(const low_symbol_list *symbols, uint64_t start, uint64_t end, const char *name)
{
    EACH (symbol, *symbols)
        if (symbol->address == start && symbol->bytes == end - start &&
            (!name || is_symbol_of(symbol->name, name)))
            return true;
    return false;
}

static void erase(struct cursor length)
{
    memset(length.at, 0, length.left);
}

/* libdw believes the first entry that covers an address, and skips those of no length. */
void erase_dropped_frames(const struct elf_image *elf)
{
    Dwarf_Addr bias;
    Elf *file = elf->debug ? elf->debug->file : elf->file;
    Dwarf *dwarf =
        find_section(file, ".debug_frame", "") ? dwfl_module_getdwarf(elf->module, &bias) : NULL;
    struct cursor section, kept = {0}, kept_rules = {0};
    low_symbol_list symbols;

    if (!dwarf)
        return;
    symbols = find_low_symbols(elf, elf->dwfl_bias - bias);
    for (section = open_section(file, ".debug_frame", ""); section.left;) {
        unsigned offset_bytes, word_bytes = elf->target.word_bytes;
        struct cursor entry = take_unit(&section, &offset_bytes);
        bool is_common = take_number(&entry, offset_bytes) == UINT64_MAX >> (64 - 8 * offset_bytes);
        uint64_t start = take_number(&entry, word_bytes);
        struct cursor length = take_bytes(&entry, word_bytes), copy = length;

        if (is_common || entry.has_failed || start > TOMBSTONE_MAX)
            continue;
        if (!is_linked(&symbols, start, start + take_number(&copy, word_bytes), NULL)) {
            erase(length);
        } else if (!kept.at) {
            kept = length;
            kept_rules = entry;
        } else {
            /* Entries have no names, so neither of two that fit and differ can be believed. */
            erase(length);
            if (entry.left != kept_rules.left || memcmp(entry.at, kept_rules.at, entry.left) != 0)
                erase(kept);
        }
    }
    free(symbols.items);
}
