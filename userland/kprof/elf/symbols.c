/* Functions by address: typed symbols, compiler clones among them, and assembly labels. */
#include <libiberty/demangle.h>
#include <string.h>

#include "../base/progress.h"
#include "elf_image.h"

static unsigned rank_of(const GElf_Sym *symbol)
{
    unsigned binding = GELF_ST_BIND(symbol->st_info);

    return (GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE ? 0u : RANK_FUNCTION) +
           (binding == STB_GLOBAL ? 2u
            : binding == STB_WEAK ? 1u
                                  : 0u);
}

static int compare_symbols(const void *a, const void *b)
{
    const struct symbol *left = a, *right = b;

    if (left->address != right->address)
        return COMPARE(left->address, right->address);
    if (left->rank != right->rank)
        return COMPARE(right->rank, left->rank);
    if (strspn(left->name, "_") != strspn(right->name, "_"))
        return COMPARE(strspn(left->name, "_"), strspn(right->name, "_"));
    return strcmp(left->name, right->name);
}

static bool is_code_symbol(const char *name, const GElf_Sym *symbol, GElf_Word section)
{
    unsigned type = GELF_ST_TYPE(symbol->st_info);

    /* Names such as $t and .L1 are the assembler's own. */
    return name && name[0] && name[0] != '$' && strncmp(name, ".L", 2) != 0 &&
           section != SHN_UNDEF && section != SHN_ABS &&
           (type == STT_FUNC || type == STT_NOTYPE || type == STT_GNU_IFUNC);
}

/* Keeps one symbol for each address, and no label that lies inside a function of known size. */
static void drop_shadowed(struct elf_image *elf)
{
    struct symbol *symbols = elf->symbols.items;
    size_t kept = 0;

    EACH (symbol, elf->symbols) {
        uint64_t distance = kept ? symbol->address - symbols[kept - 1].address : 0;

        if (!kept ||
            (distance && (symbol->rank >= RANK_FUNCTION || distance >= symbols[kept - 1].bytes)))
            symbols[kept++] = *symbol;
    }
    elf->symbols.count = kept;
}

/* A label reaches to the next symbol. So does a function, over the padding that follows it. */
static void set_sizes(struct elf_image *elf)
{
    const uint64_t padding_max = 63;

    EACH (symbol, elf->symbols) {
        const struct code_section *section = elf_section_at(elf, symbol->address);
        uint64_t room = section->bytes - (symbol->address - section->address);

        if (symbol + 1 < elf->symbols.items + elf->symbols.count &&
            symbol[1].address - symbol->address < room)
            room = symbol[1].address - symbol->address;
        if (symbol->bytes == 0 || symbol->bytes > room || room - symbol->bytes <= padding_max)
            symbol->bytes = room;
    }
}

static size_t bucket_of(const struct elf_image *elf, uint64_t address)
{
    return (address - elf->symbols.items->address) >> elf->bucket_shift;
}

/* A table of starting points spares a large image most of the binary search's cache misses. */
static void index_symbols(struct elf_image *elf)
{
    size_t count = elf->symbols.count, bucket = 0;

    while (elf->bucket_shift < 63 && bucket_of(elf, elf->symbols.items[count - 1].address) >= count)
        elf->bucket_shift++;
    elf->first_symbols = allocate(count + 2, sizeof *elf->first_symbols);
    for (uint32_t index = 0; bucket < count + 2; bucket++) {
        while (index < count && bucket_of(elf, elf->symbols.items[index].address) < bucket)
            index++;
        elf->first_symbols[bucket] = index;
    }
}

/* The mapping symbols $a, $t and $d tell the mode. So does the low bit of a function's value. */
static void add_mode(struct elf_image *elf, const char *name, const GElf_Sym *symbol,
                     uint64_t address)
{
    if (name[0] == '$' && name[1] && strchr("atd", name[1]) && (!name[2] || name[2] == '.'))
        PUSH(elf->modes, (struct mode_change){address,
                                              name[1] == 'a'   ? MODE_A32
                                              : name[1] == 'd' ? MODE_DATA
                                                               : MODE_USUAL,
                                              true});
    else if (GELF_ST_TYPE(symbol->st_info) == STT_FUNC)
        PUSH(elf->modes,
             (struct mode_change){address, symbol->st_value & 1 ? MODE_USUAL : MODE_A32, false});
}

/* Of several at one address, the last counts. */
static int compare_modes(const void *a, const void *b)
{
    const struct mode_change *left = a, *right = b;

    if (left->address != right->address)
        return COMPARE(left->address, right->address);
    return left->is_stated != right->is_stated ? COMPARE(left->is_stated, right->is_stated)
                                               : COMPARE(right->mode, left->mode);
}

enum code_mode elf_mode_at(const struct elf_image *elf, uint64_t address)
{
    size_t low = 0, high = elf->modes.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (elf->modes.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? elf->modes.items[low - 1].mode : MODE_USUAL;
}

void elf_load_symbols(struct elf_image *elf, unsigned mode_bits)
{
    int count;

    if (elf->has_loaded_symbols)
        return;
    elf->has_loaded_symbols = true;
    count = dwfl_module_getsymtab(elf->module);
    for (int index = 0; index < count; index++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(elf->module, index, &symbol, &address, &section, NULL, NULL);

        progress("reading symbols", (size_t)index, (size_t)count);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            address &= ~(GElf_Addr)mode_bits;
        /* Debugging sections have mapping symbols too, but libdwfl gives them no section. */
        if (name && mode_bits && elf_section_at(elf, address - elf->dwfl_bias) &&
            section != SHN_UNDEF && section < SHN_LORESERVE)
            add_mode(elf, name, &symbol, address - elf->dwfl_bias);
        if (is_code_symbol(name, &symbol, section) && elf_section_at(elf, address - elf->dwfl_bias))
            PUSH(elf->symbols,
                 (struct symbol){address - elf->dwfl_bias, symbol.st_size, name, rank_of(&symbol)});
    }
    SORT(elf->symbols, compare_symbols);
    SORT(elf->modes, compare_modes);
    drop_shadowed(elf);
    set_sizes(elf);
    if (elf->symbols.count)
        index_symbols(elf);
}

static const uint32_t *bucket_at(const struct elf_image *elf, uint64_t address)
{
    size_t bucket = bucket_of(elf, address);

    return &elf->first_symbols[bucket < elf->symbols.count ? bucket : elf->symbols.count];
}

const struct symbol *elf_symbol_at(const struct elf_image *elf, uint64_t address)
{
    const struct symbol *symbols = elf ? elf->symbols.items : NULL;
    size_t low, high;

    if (!symbols || address < symbols->address)
        return NULL;
    low = bucket_at(elf, address)[0];
    high = bucket_at(elf, address)[1];
    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (symbols[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return address - symbols[low - 1].address < symbols[low - 1].bytes ? &symbols[low - 1] : NULL;
}

char *demangle(const char *name)
{
    bool is_mangled = name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
    char *plain = is_mangled ? cplus_demangle(name, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI) : NULL;

    return plain ? plain : copy_text(name, strlen(name));
}
