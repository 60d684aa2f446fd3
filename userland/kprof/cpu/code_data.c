#include "code_data.h"

#include <inttypes.h>

#include "cpu.h"

static uint64_t number_at(const struct elf_image *elf, uint64_t address, unsigned bytes)
{
    uint64_t held = bytes, number = 0;
    const uint8_t *data = elf_code(elf, address, &held);

    for (unsigned byte = 0; byte < held; byte++)
        number = number << 8 | data[elf->target.big_endian ? byte : held - 1 - byte];
    return number;
}

static struct code_line number_line(const struct elf_image *elf, uint64_t address, unsigned bytes)
{
    static const char *const directives[] = {
        [1] = ".byte", [2] = ".short", [4] = ".word", [8] = ".quad"};

    return (struct code_line){address, bytes,
                              format_text("%s 0x%0*" PRIx64, directives[bytes], 2 * (int)bytes,
                                          number_at(elf, address, bytes)),
                              .is_data = true};
}

/* A pointer to Thumb code is odd, and one to A32 code even. */
static bool points_to_code(const struct elf_image *elf, uint64_t value, uint64_t *target)
{
    unsigned mode_bits = cpu_type_of(&elf->target)->symbol_mode_bits;

    *target = value & ~(uint64_t)mode_bits;
    return !elf->is_relocatable && *target && elf_symbol_at(elf, *target) &&
           (value & mode_bits) == (elf_mode_at(elf, *target) == MODE_USUAL ? mode_bits : 0);
}

static bool fits(unsigned bytes, uint64_t address, uint64_t end)
{
    return address % bytes == 0 && end - address >= bytes;
}

struct code_line data_line(const struct elf_image *elf, uint64_t start, uint64_t address,
                           uint64_t end)
{
    const struct cpu_type *cpu = cpu_type_of(&elf->target);
    struct code_place at = {&elf->target, elf_section_at(elf, start), start, MODE_DATA};
    struct jump_table table = cpu->table_at ? cpu->table_at(elf, &at) : (struct jump_table){0};
    unsigned word = elf->target.word_bytes;
    struct code_line line;
    uint64_t target;

    if (table.entry_bytes && fits(table.entry_bytes, address, end)) {
        uint32_t entry = (uint32_t)number_at(elf, address, table.entry_bytes);

        line = number_line(elf, address, table.entry_bytes);
        line.target =
            start + 2 * (table.is_signed ? sign_extended(entry, 8 * table.entry_bytes) : entry);
        line.has_target = true;
    } else if (fits(word, address, end) &&
               points_to_code(elf, number_at(elf, address, word), &target)) {
        line = number_line(elf, address, word);
        line.target = target;
        line.has_target = true;
    } else {
        line = number_line(elf, address, fits(4, address, end) ? 4 : fits(2, address, end) ? 2 : 1);
    }
    return line;
}
