#include "bins.h"

#include <string.h>

#include "../../profile/gmon/histogram.h"
#include "../cpu/cpu.h"

/* The upper half that puts some of the bin in a section. Returns false if there is none. */
static bool find_upper_half(const struct elf_image *elf, const struct sample *bin, uint64_t *upper)
{
    EACH (section, elf->sections) {
        uint32_t start = (uint32_t)section->address, address = (uint32_t)bin->address;

        if (address - start < section->bytes || start - address < bin->coarse_bytes) {
            *upper = section->address - start;
            return true;
        }
    }
    return false;
}

static bool may_be_probed(const struct profile *profile, const struct elf_image *elf)
{
    uint32_t rate_hz = time_measure(profile)->sample_hz;
    uint64_t upper;

    /* OpenOCD cannot sample amd64, and has kept the target's byte order since 0.9. */
    if (elf->target.machine == EM_X86_64 ||
        (elf->target.big_endian != profile->target.big_endian &&
         (profile->target.big_endian || elf->target.machine == EM_PPC ||
          (rate_hz != OPENOCD_STATED_HZ && rate_hz != OPENOCD_FIRST_STATED_HZ))))
        return false;
    EACH (bin, profile->samples)
        if (find_upper_half(elf, bin, &upper))
            return true;
    return false;
}

void fit_probe_samples(struct profile *profile, const struct dump_source *gmon,
                       struct elf_image *const *elves, size_t count)
{
    const struct elf_image *probed = NULL;

    if (memcmp(gmon->bytes, "gmon", 4) != 0 || profile->target.word_bytes != 4 ||
        profile->arcs.count || profile->blocks.count)
        return;
    for (size_t index = 0; index < count; index++) {
        if (elves[index]->target.word_bytes == 4 &&
            elves[index]->target.big_endian == profile->target.big_endian)
            return;
        if (!probed && may_be_probed(profile, elves[index]))
            probed = elves[index];
    }
    if (!probed)
        return;
    EACH (bin, profile->samples) {
        uint64_t upper = probed->sections.items->address >> 32 << 32;

        find_upper_half(probed, bin, &upper);
        bin->address += upper;
    }
    profile->target.word_bytes = probed->target.word_bytes;
    profile->target.big_endian = probed->target.big_endian;
}

/* Without a full symbol table, or in a section with no symbol, code need not have a name. */
bool holds_code(const struct elf_image *elf, uint64_t address)
{
    const struct code_section *section = elf_section_at(elf, address);

    if (!section || elf_mode_at(elf, address) == MODE_DATA)
        return false;
    return elf_symbol_at(elf, address) || !elf->has_symbol_table ||
           !(elf_symbol_at(elf, section->address) ||
             elf_symbol_at(elf, section->address + section->bytes - 1));
}

/* A bin with no code in it stays as it is. */
static void trim_bin(struct sample *bin, const struct elf_image *elf, unsigned step)
{
    uint64_t end = bin->address + bin->coarse_bytes, first = UINT64_MAX, last = 0;

    EACH (section, elf->sections) {
        uint64_t low = section->address > bin->address ? section->address : bin->address;
        uint64_t high = section->address + section->bytes;

        high = high < end ? high : end;
        if (low >= high || high > UINT64_MAX - step)
            continue;
        low = (low + step - 1) / step * step;
        while (low < high && !holds_code(elf, low))
            low += step;
        if (low >= high)
            continue;
        high = (high - 1) / step * step;
        while (!holds_code(elf, high))
            high -= step;
        first = low < first ? low : first;
        last = high > last ? high : last;
    }
    if (first <= last && last + step - first <= UINT32_MAX) {
        bin->address = first;
        bin->coarse_bytes = (uint32_t)(last + step - first);
    }
}

void trim_bins(struct profile *profile, struct elf_image *const *elves)
{
    const struct cpu_type *cpu = cpu_type_of(&profile->target);

    EACH (bin, profile->samples) {
        if (!bin->is_bin || !elves[bin->image])
            continue;
        elf_load_symbols(elves[bin->image], cpu->symbol_mode_bits);
        trim_bin(bin, elves[bin->image], cpu->alignment);
    }
}
