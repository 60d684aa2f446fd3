#include "split_units.h"

#include <dwarf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../base/text.h"

enum part {
    PART_INFO,
    PART_ABBREV,
    PART_STR_OFFSETS,
    PART_RNGLISTS,
    PART_STR,
    PART_ADDR, /* this and the next are the skeleton's */
    PART_RANGES,
    PARTS
};

/* With the number of its column in a package's index, if it has one. */
static const struct {
    const char *name;
    unsigned column;
} part_table[PARTS] = {{".debug_info", DW_SECT_INFO},
                       {".debug_abbrev", DW_SECT_ABBREV},
                       {".debug_str_offsets", DW_SECT_STR_OFFSETS},
                       {".debug_rnglists", DW_SECT_RNGLISTS},
                       {".debug_str", 0},
                       {".debug_addr", 0},
                       {".debug_ranges", 0}};

#define NAME_BYTES 32

static uint64_t number_of(Dwarf_Die *die, unsigned name, unsigned gnu_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;

    return (dwarf_attr(die, name, &attribute) || dwarf_attr(die, gnu_name, &attribute)) &&
                   dwarf_formudata(&attribute, &number) == 0
               ? number
               : 0;
}

/* Frees the path. It keeps no descriptor, as there may be thousands of files. */
static Elf *open_file(char *path)
{
    struct stat status;
    int descriptor =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY) : -1;
    Elf *file = descriptor < 0 ? NULL : elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);

    if (file && elf_cntl(file, ELF_C_FDREAD) != 0) {
        elf_end(file);
        file = NULL;
    }
    if (descriptor >= 0)
        close(descriptor);
    free(path);
    return file;
}

Elf *open_package(const struct elf_image *elf)
{
    Elf *package = open_file(format_text("%s.dwp", elf->path));

    if (!package && elf->debug)
        package = open_file(format_text("%s.dwp", elf->debug->path));
    for (size_t index = 0; !package && index < elf->folder_count; index++)
        package = open_file(format_text("%s/%s.dwp", elf->folders[index], last_name(elf->path)));
    return package;
}

static uint64_t word_at(struct cursor table, uint64_t index)
{
    take_bytes(&table, 4 * index);
    return take_number(&table, 4);
}

/* Cuts the parts down to one unit's, by the package's index. */
static bool narrow_parts(struct cursor index, uint64_t id, struct cursor parts[PARTS])
{
    uint64_t columns = word_at(index, 1), units = word_at(index, 2), slots = word_at(index, 3);
    uint64_t row = 0;
    struct cursor ids, rows;

    take_bytes(&index, 16);
    ids = take_bytes(&index, 8 * slots);
    rows = take_bytes(&index, 4 * slots);
    for (uint64_t slot = 0; !row && ids.left; slot++)
        if (take_number(&ids, 8) == id)
            row = word_at(rows, slot);
    if (!row || columns > index.left / 4)
        return false;
    for (uint64_t column = 0; column < columns; column++) {
        for (int part = 0; part_table[part].column; part++) {
            if (part_table[part].column != word_at(index, column))
                continue;
            take_bytes(&parts[part], word_at(index, row * columns + column));
            parts[part] =
                take_bytes(&parts[part], word_at(index, (units + row) * columns + column));
        }
    }
    return true;
}

static Elf_Scn *add_section(Elf *view, unsigned type, size_t name, void *bytes, size_t count)
{
    Elf_Scn *section = elf_newscn(view);
    Elf_Data *data = section ? elf_newdata(section) : NULL;
    GElf_Shdr header = {.sh_name = (GElf_Word)name, .sh_type = type, .sh_size = count};

    if (!data || !gelf_update_shdr(section, &header))
        return NULL;
    data->d_buf = bytes;
    data->d_size = count;
    return section;
}

/* An ELF file whose sections are those parts. It copies none of them. */
static Elf *make_view(Elf *model, const struct cursor parts[PARTS])
{
    static char names[PARTS + 1][NAME_BYTES];
    Elf *view = elf_clone(model, ELF_C_EMPTY);
    GElf_Ehdr header;
    bool ok = view && gelf_getehdr(model, &header) && gelf_newehdr(view, gelf_getclass(model)) &&
              add_section(view, SHT_STRTAB, 0, names, sizeof names);

    for (size_t part = 0; ok && part < PARTS; part++) {
        snprintf(names[part + 1], NAME_BYTES, "%s.dwo", part_table[part].name);
        ok = !parts[part].left || add_section(view, SHT_PROGBITS, (part + 1) * NAME_BYTES,
                                              parts[part].at, parts[part].left);
    }
    header.e_shstrndx = 1;
    if (ok && gelf_update_ehdr(view, &header))
        return view;
    elf_end(view);
    return NULL;
}

/* Null unless the file has the unit with the skeleton's ID. */
static struct split_unit *read_unit(Elf *file, Dwarf_Die *skeleton)
{
    Elf *linked = dwarf_getelf(dwarf_cu_getdwarf(skeleton->cu));
    struct split_unit *unit = allocate(1, sizeof *unit);
    struct cursor parts[PARTS], index = open_section(file, ".debug_cu_index", "");
    uint64_t wanted = 0, id;
    uint8_t type;

    dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &wanted, NULL, NULL);
    for (int part = 0; part < PARTS; part++)
        parts[part] = part < PART_ADDR ? open_section(file, part_table[part].name, ".dwo")
                                       : open_section(linked, part_table[part].name, "");
    take_bytes(&parts[PART_ADDR], number_of(skeleton, DW_AT_addr_base, DW_AT_GNU_addr_base));
    take_bytes(&parts[PART_RANGES],
               number_of(skeleton, DW_AT_GNU_ranges_base, DW_AT_GNU_ranges_base));
    if (index.has_failed || narrow_parts(index, wanted, parts))
        unit->view = make_view(file, parts);
    unit->dwarf = unit->view ? dwarf_begin_elf(unit->view, DWARF_C_READ, NULL) : NULL;
    unit->range_lists = parts[PART_RNGLISTS];
    dwarf_lowpc(skeleton, &unit->base);
    for (Dwarf_CU *cu = NULL;
         unit->dwarf && dwarf_get_units(unit->dwarf, cu, &cu, NULL, &type, &unit->die, NULL) == 0;)
        if (type == DW_UT_split_compile &&
            dwarf_cu_info(cu, NULL, NULL, NULL, NULL, &id, NULL, NULL) == 0 && id == wanted)
            return unit;
    close_split_unit(unit);
    return NULL;
}

/* Frees the path. */
static void try_dwo(char *path, Dwarf_Die *skeleton, struct split_unit **unit, bool *has_seen)
{
    Elf *file;

    if (*unit) {
        free(path);
        return;
    }
    file = open_file(path);
    *has_seen |= file != NULL;
    *unit = file ? read_unit(file, skeleton) : NULL;
    if (*unit)
        (*unit)->dwo = file;
    else
        elf_end(file);
}

struct split_unit *open_split_unit(const struct elf_image *elf, Elf *package, Dwarf_Die *skeleton)
{
    Dwarf_Attribute attribute;
    const char *built_in = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
    const char *name =
        dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute)
                             ?: dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));
    struct split_unit *unit = package ? read_unit(package, skeleton) : NULL;
    char *beside = folder_of(elf->path);
    bool has_seen = false;

    name = name ? name : "a .dwo file";
    try_dwo(name[0] == '/' || !built_in ? format_text("%s", name)
                                        : format_text("%s/%s", built_in, name),
            skeleton, &unit, &has_seen);
    for (size_t index = 0; index <= elf->folder_count; index++) {
        const char *folder = index ? elf->folders[index - 1] : beside;

        try_dwo(format_text("%s/%s", folder, name), skeleton, &unit, &has_seen);
        try_dwo(format_text("%s/%s", folder, last_name(name)), skeleton, &unit, &has_seen);
    }
    if (!unit)
        elf_note(elf, NOTE_NO_SPLIT_UNIT,
                 format_text("Inlined functions of %s are missing: %s %s%s; name the right folder "
                             "with --search.",
                             elf->path, name,
                             has_seen ? "is damaged or of another build" : "was not found",
                             package ? ", and the .dwp file does not give it" : ""));
    free(beside);
    return unit;
}

void close_split_unit(struct split_unit *unit)
{
    if (!unit)
        return;
    dwarf_end(unit->dwarf);
    elf_end(unit->view);
    elf_end(unit->dwo);
    free(unit);
}

/* Where an entry's list starts in DWARF 5, or -1. */
static ptrdiff_t list_offset(const struct split_unit *unit, Dwarf_Attribute *attribute)
{
    struct cursor section = unit->range_lists, lists;
    unsigned offset_bytes;
    uint64_t table, offset;

    if (dwarf_formudata(attribute, &offset) != 0)
        return -1;
    if (dwarf_whatform(attribute) == DW_FORM_rnglistx) {
        lists = take_unit(&section, &offset_bytes);
        take_bytes(&lists, 8); /* the rest of the header */
        if (lists.has_failed)
            return -1;
        table = (uint64_t)(lists.at - unit->range_lists.at);
        take_bytes(&lists, offset * offset_bytes);
        offset = table + take_number(&lists, offset_bytes);
    }
    return offset > 1 && offset < unit->range_lists.left ? (ptrdiff_t)offset : -1;
}

/* libdw does not see the skeleton, so it takes 0 for the base of every list. */
ptrdiff_t entry_ranges(const struct split_unit *unit, Dwarf_Die *die, ptrdiff_t offset,
                       Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end)
{
    Dwarf_Attribute attribute;

    if (!unit || offset || !dwarf_attr(die, DW_AT_ranges, &attribute))
        return dwarf_ranges(die, offset, base, start, end);
    if (unit->range_lists.left) {
        offset = list_offset(unit, &attribute);
        *base = unit->base;
        return offset < 0 ? -1 : dwarf_ranges(die, offset, base, start, end);
    }
    offset = dwarf_ranges(die, 0, base, start, end);
    if (offset > 0 && !*base) {
        *base = unit->base;
        *start += unit->base;
        *end += unit->base;
    }
    return offset;
}
