#include "sections.h"

#include <dwarf.h>
#include <string.h>

static const char *name_of(Elf *file, Elf_Scn *section, GElf_Shdr *header)
{
    size_t names;

    return elf_getshdrstrndx(file, &names) == 0 && gelf_getshdr(section, header)
               ? elf_strptr(file, names, header->sh_name)
               : NULL;
}

Elf_Scn *find_section(Elf *file, const char *name, const char *suffix)
{
    size_t length = strlen(name) - 1;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));) {
        GElf_Shdr header;
        const char *found = name_of(file, section, &header);

        if (!found || found[0] != '.' || header.sh_type == SHT_NOBITS || !header.sh_size ||
            header.sh_flags & SHF_GROUP)
            continue;
        found += found[1] == 'z' ? 2 : 1;
        if (strncmp(found, name + 1, length) == 0 && strcmp(found + length, suffix) == 0)
            return section;
    }
    return NULL;
}

struct cursor open_section(Elf *file, const char *name, const char *suffix)
{
    Elf_Scn *section = find_section(file, name, suffix);
    GElf_Shdr header;
    const char *found = section ? name_of(file, section, &header) : NULL;
    const Elf_Data *data;

    if (!found || (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
        return (struct cursor){.has_failed = true};
    /* This fails, harmlessly, if libdw has done it already. */
    if (found[1] == 'z')
        elf_compress_gnu(section, 0, 0);
    data = elf_getdata(section, NULL);
    if (!data || !data->d_buf)
        return (struct cursor){.has_failed = true};
    return (struct cursor){data->d_buf, data->d_size,
                           elf_getident(file, NULL)[EI_DATA] == ELFDATA2MSB, false};
}

struct cursor take_bytes(struct cursor *cursor, uint64_t bytes)
{
    struct cursor part = *cursor;

    if (bytes > cursor->left) {
        *cursor = (struct cursor){.has_failed = true};
        return *cursor;
    }
    part.left = bytes;
    if (bytes) {
        cursor->at += bytes;
        cursor->left -= bytes;
    }
    return part;
}

uint64_t take_number(struct cursor *cursor, unsigned bytes)
{
    struct cursor part = take_bytes(cursor, bytes);
    uint64_t number = 0;

    for (uint64_t index = 0; index < part.left; index++)
        number = number << 8 | part.at[part.big_endian ? index : part.left - 1 - index];
    return number;
}

uint64_t take_leb128(struct cursor *cursor, bool is_signed)
{
    uint64_t number = 0, byte, shift = 0;

    do {
        byte = take_byte(cursor);
        number |= shift < 64 ? (byte & 0x7f) << shift : 0;
        shift += 7;
    } while (byte & 0x80);
    return is_signed && byte & 0x40 && shift < 64 ? number | UINT64_MAX << shift : number;
}

struct cursor take_unit(struct cursor *cursor, unsigned *offset_bytes)
{
    uint64_t bytes = take_number(cursor, 4);

    *offset_bytes = bytes == DWARF3_LENGTH_64_BIT ? 8 : 4;
    return take_bytes(cursor, *offset_bytes == 8 ? take_number(cursor, 8) : bytes);
}
