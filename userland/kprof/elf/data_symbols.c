#include "data_symbols.h"

#include <inttypes.h>
#include <string.h>

/* Of those that begin at one address, the smallest comes last, and so is found first. */
static int compare_symbols(const void *a, const void *b)
{
    const struct data_symbol *left = a, *right = b;

    if (left->address != right->address)
        return COMPARE(left->address, right->address);
    return left->bytes != right->bytes ? COMPARE(right->bytes, left->bytes)
                                       : strcmp(right->name, left->name);
}

/* GCC for Arm gives some variables a size, but no type. */
static bool is_variable(const GElf_Sym *symbol)
{
    return symbol->st_shndx != SHN_UNDEF &&
           (GELF_ST_TYPE(symbol->st_info) == STT_OBJECT ||
            (GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE && symbol->st_size));
}

data_symbols read_data_symbols(const struct elf_image *elf)
{
    int count = elf ? dwfl_module_getsymtab(elf->module) : 0;
    data_symbols symbols = {0};
    const char *file = NULL;
    uint64_t reach = 0;

    for (int index = 0; index < count; index++) {
        GElf_Sym symbol;
        GElf_Addr address; /* on Arm it loses its low bit, as if it were a function's */
        const char *name =
            dwfl_module_getsym_info(elf->module, index, &symbol, &address, NULL, NULL, NULL);

        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            file = *name ? name : NULL;
        else if (name && is_variable(&symbol))
            PUSH(symbols, (struct data_symbol){
                              symbol.st_value, symbol.st_size ? symbol.st_size : 1, name,
                              .file = GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? file : NULL});
    }
    SORT(symbols, compare_symbols);
    EACH (symbol, symbols) {
        if (add_counts(symbol->address, symbol->bytes) > reach)
            reach = add_counts(symbol->address, symbol->bytes);
        symbol->reach = reach;
    }
    return symbols;
}

static const struct data_symbol *symbol_at(const data_symbols *symbols, uint64_t address)
{
    size_t after = 0;

    for (size_t count = symbols->count; count; count /= 2)
        while (after + count <= symbols->count &&
               symbols->items[after + count - 1].address <= address)
            after += count;
    for (; after && symbols->items[after - 1].reach > address; after--)
        if (address - symbols->items[after - 1].address < symbols->items[after - 1].bytes)
            return &symbols->items[after - 1];
    return NULL;
}

static char *unique_name(const data_symbols *symbols, const struct data_symbol *symbol)
{
    bool has_namesake = false, shares_file = false;
    char *plain = demangle(symbol->name), *name;

    EACH (other, *symbols) {
        if (other->address == symbol->address || strcmp(other->name, symbol->name) != 0)
            continue;
        has_namesake = true;
        shares_file |= symbol->file && other->file ? strcmp(other->file, symbol->file) == 0
                                                   : symbol->file == other->file;
    }
    name = shares_file                    ? format_text("%s@0x%" PRIx64, plain, symbol->address)
           : has_namesake && symbol->file ? format_text("%s:%s", symbol->file, plain)
                                          : format_text("%s", plain);
    free(plain);
    return name;
}

char *name_data(const data_symbols *symbols, uint64_t address)
{
    const struct data_symbol *symbol = symbol_at(symbols, address);
    char *name = symbol ? unique_name(symbols, symbol) : NULL, *within;

    if (!symbol || address == symbol->address)
        return name;
    within = format_text("%s+0x%" PRIx64, name, address - symbol->address);
    free(name);
    return within;
}
