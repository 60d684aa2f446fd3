#include "symbol_table.h"

#include <string.h>

#include "../base/progress.h"
#include "spelling.h"

/* The object file whose local symbols are being read. */
struct unit {
    const char *file;
    uint32_t number;
};

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* The letter of a mapping symbol, such as $t, $d.1 or RISC-V's $xrv64i2p1; else 0. */
static int mapping_letter(const char *name, const GElf_Sym *symbol)
{
    return GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE && name[0] == '$' && name[1] &&
                   strchr("atdx", name[1]) && (!name[2] || name[2] == '.' || name[1] == 'x')
               ? name[1]
               : 0;
}

/* Mapping symbols tell the mode. So does a function's symbol: on Arm, by its low bit. */
static void add_mode(struct elf_image *elf, const char *name, const GElf_Sym *symbol,
                     uint64_t address, unsigned mode_bits)
{
    int letter = mapping_letter(name, symbol);
    bool is_a32 = mode_bits && !(symbol->st_value & 1);

    if (letter)
        PUSH(elf->modes, (struct mode_change){address,
                                              letter == 'a'   ? MODE_A32
                                              : letter == 'd' ? MODE_DATA
                                                              : MODE_USUAL,
                                              true});
    else if (GELF_ST_TYPE(symbol->st_info) == STT_FUNC)
        PUSH(elf->modes, (struct mode_change){address, is_a32 ? MODE_A32 : MODE_USUAL, false});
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

/* The names that link-time optimization gives its output are no source file's. */
static struct unit next_unit(struct unit unit, const char *file)
{
    bool is_made_up = !file[0] || file[0] == '<' || strcmp(file, "ld-temp.o") == 0 ||
                      strstr(file, ".ltrans") || strstr(file, ".lto.");

    return (struct unit){is_made_up ? NULL : file, unit.number + 1};
}

/*
 * gold lists the hidden symbols of all files under the last one. lld lists those of an assembly
 * file under the C file before it; a compiler would have given them a type and a size.
 */
static bool is_in_unit(struct unit unit, const char *name, const GElf_Sym *symbol)
{
    return unit.file && GELF_ST_BIND(symbol->st_info) == STB_LOCAL &&
           (GELF_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT || strstr(name, ".llvm.")) &&
           ((symbol->st_size && GELF_ST_TYPE(symbol->st_info) != STT_NOTYPE) ||
            !(ends_with(unit.file, ".c") || ends_with(unit.file, ".cc") ||
              ends_with(unit.file, ".cpp")));
}

/*
 * The higher, the likelier that this name is the code's own. A weak name without a size is what
 * .thumb_set makes of each unused vector, and is no better than a label.
 */
static unsigned preference_of(const struct code_name *name)
{
    unsigned binding = name->binding == STB_LOCAL ? 0 : name->binding == STB_WEAK ? 1 : 2;
    bool is_typed = name->type != STT_NOTYPE, is_strong = name->binding != STB_WEAK;

    if (name->type == STT_OBJECT)
        return 1;
    if (!name->bytes && !is_typed && binding && is_spelt_as_bound(name->text))
        return 0;
    if (strstr(name->text, ".localalias"))
        return 2;
    if (!name->bytes && !(is_typed && is_strong))
        return 4 + 2 * binding + is_typed;
    return 32 + 16u * is_strong + 8u * is_typed + 4u * (name->bytes != 0) + binding;
}

static int compare_names(const void *a, const void *b)
{
    const struct code_name *left = a, *right = b;

    if (left->section != right->section)
        return COMPARE(left->section, right->section);
    if (left->address != right->address)
        return COMPARE(left->address, right->address);
    if (preference_of(left) != preference_of(right))
        return COMPARE(preference_of(right), preference_of(left));
    if (strspn(left->text, "_") != strspn(right->text, "_"))
        return COMPARE(strspn(left->text, "_"), strspn(right->text, "_"));
    return strcmp(left->text, right->text) != 0 ? strcmp(left->text, right->text)
                                                : COMPARE(left->unit, right->unit);
}

/* Names such as $t and .L1 are the assembler's own. Data matters only as the end of code. */
static bool is_wanted(const char *name, const GElf_Sym *symbol)
{
    unsigned type = GELF_ST_TYPE(symbol->st_info);

    return name[0] && strncmp(name, ".L", 2) != 0 &&
           (type == STT_NOTYPE ? name[0] != '$'
                               : type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT);
}

static bool has_mapping_symbols(unsigned machine)
{
    return machine == EM_ARM || machine == EM_AARCH64 || machine == EM_RISCV;
}

/* Widens the span of code in the symbol's section. What has no size reaches to the section's end.
 */
static void add_to_span(section_list *spans, Elf *file, const GElf_Sym *symbol, uint64_t start)
{
    GElf_Shdr header;
    struct named_section *span;
    uint64_t room;

    if (symbol->st_shndx >= SHN_LORESERVE ||
        !gelf_getshdr(elf_getscn(file, symbol->st_shndx), &header) ||
        (header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) != SHF_ALLOC ||
        start - header.sh_addr >= header.sh_size)
        return;
    while (spans->count <= symbol->st_shndx)
        PUSH(*spans, (struct named_section){UINT64_MAX, 0});
    span = &spans->items[symbol->st_shndx];
    room = header.sh_size - (start - header.sh_addr);
    room = symbol->st_size && symbol->st_size < room ? symbol->st_size : room;
    span->start = start < span->start ? start : span->start;
    span->end = start + room > span->end ? start + room : span->end;
}

static void find_spans(section_list *spans, Elf *file, Elf_Data *table, unsigned mode_bits)
{
    GElf_Sym symbol;

    for (int index = 0; table && gelf_getsym(table, index, &symbol); index++)
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            add_to_span(spans, file, &symbol, symbol.st_value & ~(uint64_t)mode_bits);
}

/* A function may lie in a section that is not marked as code, such as one that runs from .data. */
static void add_unmarked_code(struct elf_image *elf, unsigned mode_bits)
{
    GElf_Addr bias;
    Elf *file = dwfl_module_getelf(elf->module, &bias);
    section_list spans = {0};
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; !elf->is_relocatable && (section = elf_nextscn(file, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
            find_spans(&spans, file, elf_getdata(section, NULL), mode_bits);
    EACH (span, spans) {
        Elf_Scn *section = elf_getscn(file, (size_t)(span - spans.items));
        const Elf_Data *data = span->start < span->end ? elf_getdata(section, NULL) : NULL;

        if (data && gelf_getshdr(section, &header))
            PUSH(elf->sections,
                 (struct code_section){span->start, span->end - span->start,
                                       data->d_buf && data->d_size == header.sh_size
                                           ? (uint8_t *)data->d_buf + (span->start - header.sh_addr)
                                           : NULL});
    }
    free(spans.items);
}

section_list read_symbol_table(struct elf_image *elf, unsigned mode_bits)
{
    int count = dwfl_module_getsymtab(elf->module);
    section_list sections = {0};
    struct unit unit = {0};

    add_unmarked_code(elf, mode_bits);
    for (int index = 0; index < count; index++) {
        GElf_Sym symbol;
        GElf_Shdr header;
        GElf_Addr address;
        GElf_Word section;
        Elf *file;
        const char *name =
            dwfl_module_getsym_info(elf->module, index, &symbol, &address, &section, &file, NULL);
        uint64_t start;

        progress("reading symbols", (size_t)index, (size_t)count);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            unit = next_unit(unit, name);
        /* Debugging sections have mapping symbols too, but libdwfl gives them no section. */
        if (!name || section == SHN_UNDEF || symbol.st_shndx == SHN_ABS ||
            !gelf_getshdr(elf_getscn(file, section), &header))
            continue;
        address -= elf->dwfl_bias;
        start = address - symbol.st_value + (elf->is_relocatable ? 0 : header.sh_addr);
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            address &= ~(GElf_Addr)mode_bits;
        /* A linker's symbol for the end of a section is no name for what follows. */
        if (address - start >= header.sh_size || !elf_section_at(elf, address))
            continue;
        if (has_mapping_symbols(elf->target.machine))
            add_mode(elf, name, &symbol, address, mode_bits);
        if (!is_wanted(name, &symbol))
            continue;
        while (sections.count <= section)
            PUSH(sections, (struct named_section){0});
        sections.items[section] = (struct named_section){start, add_counts(start, header.sh_size)};
        PUSH(elf->names,
             (struct code_name){address, symbol.st_size, name,
                                is_in_unit(unit, name, &symbol) ? unit.file : NULL, unit.number,
                                section, GELF_ST_TYPE(symbol.st_info), GELF_ST_BIND(symbol.st_info),
                                (header.sh_flags & SHF_EXECINSTR) != 0});
    }
    SORT(elf->names, compare_names);
    SORT(elf->modes, compare_modes);
    return sections;
}
