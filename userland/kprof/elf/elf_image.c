#include "elf_image.h"

#include <string.h>

/* libdwfl's own search may ask a debuginfod server, so debug_file.c does that work. */
static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                        const char *path, const char *link, GElf_Word crc, char **found)
{
    (void)module, (void)data, (void)name, (void)base;
    (void)path, (void)link, (void)crc, (void)found;
    return -1;
}

static const Dwfl_Callbacks callbacks = {
    .find_debuginfo = find_nothing,
    .section_address = dwfl_offline_section_address,
};

static void read_sections(struct elf_image *image, Elf *elf, const GElf_Ehdr *header, uint64_t bias)
{
    Elf_Scn *section = NULL;
    size_t names = 0;

    elf_getshdrstrndx(elf, &names);
    image->dwfl_bias = bias;
    image->is_relocatable = header->e_type == ET_REL;
    while ((section = elf_nextscn(elf, section))) {
        GElf_Shdr info;
        const Elf_Data *data;
        const char *name;

        if (!gelf_getshdr(section, &info))
            continue;
        image->has_symbol_table |= info.sh_type == SHT_SYMTAB;
        if (!(info.sh_flags & SHF_EXECINSTR) || !info.sh_size)
            continue;
        /* A relocatable module has no addresses, so its link addresses are offsets in .text. */
        if (header->e_type == ET_REL) {
            name = elf_strptr(elf, names, info.sh_name);
            if (!name || strcmp(name, ".text") != 0)
                continue;
            image->dwfl_bias += info.sh_addr;
            info.sh_addr = 0;
        }
        data = elf_getdata(section, NULL);
        PUSH(image->sections,
             (struct code_section){info.sh_addr, info.sh_size,
                                   data && data->d_size == info.sh_size ? data->d_buf : NULL});
    }
}

struct elf_image *elf_open(const char *path, const char **problem)
{
    struct elf_image *image = allocate(1, sizeof *image);
    const unsigned char *build_id;
    GElf_Addr bias = 0, note_address;
    GElf_Ehdr header;
    Elf *elf = NULL;
    int build_id_bytes;

    image->path = format_text("%s", path);
    image->lazy = allocate(1, sizeof *image->lazy);
    image->dwfl = dwfl_begin(&callbacks);
    image->module = dwfl_report_offline(image->dwfl, path, path, -1);
    if (image->module && dwfl_report_end(image->dwfl, NULL, NULL) == 0)
        elf = dwfl_module_getelf(image->module, &bias);
    if (!elf || !gelf_getehdr(elf, &header)) {
        *problem = dwfl_errmsg(-1);
        elf_close(image);
        return NULL;
    }
    image->target =
        (struct target){header.e_machine, header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4,
                        header.e_ident[EI_DATA] == ELFDATA2MSB};
    build_id_bytes = dwfl_module_build_id(image->module, &build_id, &note_address);
    if (build_id_bytes > 0 && build_id_bytes <= KPROF_BUILD_ID_MAX) {
        image->build_id_bytes = (unsigned)build_id_bytes;
        memcpy(image->build_id, build_id, image->build_id_bytes);
    }
    read_sections(image, elf, &header, bias);
    image->file = elf;
    image->own_module = image->module;
    image->own_bias = image->dwfl_bias;
    return image;
}

void elf_close(struct elf_image *elf)
{
    if (elf->lazy->units)
        elf->lazy->close_units(elf->lazy->units);
    if (elf->debug)
        elf_close(elf->debug);
    for (int kind = 0; kind < DEBUG_NOTES; kind++)
        free(elf->lazy->notes[kind]);
    free(elf->lazy);
    free(elf->debug_problem);
    dwfl_end(elf->dwfl);
    free(elf->sections.items);
    free(elf->symbols.items);
    free(elf->first_symbols);
    free(elf->modes.items);
    free(elf->names.items);
    free(elf->overlays.items);
    free(elf->path);
    free(elf);
}

void elf_note(const struct elf_image *elf, enum debug_note kind, char *text)
{
    if (elf->lazy->notes[kind])
        free(text);
    else
        elf->lazy->notes[kind] = text;
}

char *folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? copy_text(path, (size_t)(slash - path)) : format_text(".");
}

const struct code_section *elf_section_at(const struct elf_image *elf, uint64_t address)
{
    EACH (section, elf->sections)
        if (address - section->address < section->bytes)
            return section;
    return NULL;
}

const uint8_t *elf_code(const struct elf_image *elf, uint64_t address, uint64_t *bytes)
{
    const struct code_section *section = elf_section_at(elf, address);

    if (!section || !section->code)
        return NULL;
    if (*bytes > section->bytes - (address - section->address))
        *bytes = section->bytes - (address - section->address);
    return section->code + (address - section->address);
}

uint32_t elf_word_at(const struct elf_image *elf, uint64_t address, bool big_endian)
{
    uint64_t bytes = 4;
    const uint8_t *code = elf ? elf_code(elf, address, &bytes) : NULL;
    uint32_t word = 0;

    for (unsigned byte = 0; code && byte < bytes; byte++)
        word |= (uint32_t)code[byte] << 8 * (big_endian ? 3 - byte : byte);
    return word;
}
