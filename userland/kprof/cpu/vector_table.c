#include "vector_table.h"

#define VECTORS_MIN 16
#define VECTORS_MAX 512
#define RESERVED_FIRST 7 /* vendors keep checksums and flags in these */
#define RESERVED_LAST 10
#define RESERVED_AFTER_DEBUG 13

static uint32_t word_of(const struct elf_image *elf, const uint8_t *bytes, size_t index)
{
    const uint8_t *at = bytes + 4 * index;
    uint32_t word = at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;

    return elf->target.big_endian ? __builtin_bswap32(word) : word;
}

static const struct symbol *thumb_function(const struct elf_image *elf, uint32_t word)
{
    const struct symbol *symbol = word & 1 ? elf_symbol_at(elf, word - 1) : NULL;

    return symbol && symbol->address == word - 1 ? symbol : NULL;
}

static bool is_reserved(size_t number)
{
    return (number >= RESERVED_FIRST && number <= RESERVED_LAST) || number == RESERVED_AFTER_DEBUG;
}

/* A stack pointer, the reset handler, and then only handlers and zeros, up to the next symbol. */
static vector_table read_table(const struct elf_image *elf, const GElf_Shdr *section,
                               const Elf_Data *data)
{
    const struct symbol *own = elf_symbol_at(elf, section->sh_addr);
    size_t words = (own && own->bytes < data->d_size ? own->bytes : data->d_size) / 4;
    vector_table table = {0};

    if (words < VECTORS_MIN || !word_of(elf, data->d_buf, 0) || word_of(elf, data->d_buf, 0) % 4 ||
        !thumb_function(elf, word_of(elf, data->d_buf, 1)))
        return table;
    for (size_t number = 0; number < words && number < VECTORS_MAX; number++) {
        uint32_t word = number < EXCEPTION_NMI ? 0 : word_of(elf, data->d_buf, number);

        if (word && !thumb_function(elf, word) && !is_reserved(number))
            break;
        PUSH(table, thumb_function(elf, word));
    }
    if (table.count >= VECTORS_MIN)
        return table;
    free(table.items);
    return (vector_table){0};
}

vector_table find_vector_table(const struct elf_image *elf)
{
    vector_table table = {0};
    Elf *file = elf->target.machine == EM_ARM && !elf->is_relocatable ? elf->file : NULL;

    for (Elf_Scn *section = NULL; file && !table.count && (section = elf_nextscn(file, section));) {
        GElf_Shdr info;
        const Elf_Data *data;

        if (gelf_getshdr(section, &info) && info.sh_type == SHT_PROGBITS &&
            info.sh_flags & SHF_ALLOC && (data = elf_getdata(section, NULL)) && data->d_buf)
            table = read_table(elf, &info, data);
    }
    return table;
}
