/* Every dump gives the addresses of kprof's markers and of the text's ends. Most add a checksum. */
#include "identity.h"

#include <string.h>

#include "../cpu/cpu.h"

#define MARKER_NAME "kprof_idle"
#define CHECKSUM_BYTES_MAX (4u << 20)
#define ERASED_FLASH 0xff
#define ROUND_BYTES 256 /* an end with this alignment may be a port's own number */

struct landmarks {
    bool has_marker, has_marker_there, has_local_functions;
    bool has_start, has_end;
};

static struct landmarks find_landmarks(const struct elf_image *elf, const struct image *image)
{
    uint64_t mask = ~(uint64_t)cpu_type_of(&elf->target)->symbol_mode_bits;
    uint64_t end = image->start + image->bytes;
    struct landmarks found = {0};
    int count = dwfl_module_getsymtab(elf->module);

    for (int index = 1; index < count; index++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(elf->module, index, &symbol, &address, NULL, NULL, NULL);

        if (!name)
            continue;
        address = (address - elf->dwfl_bias) & mask;
        found.has_local_functions |= symbol.st_info == GELF_ST_INFO(STB_LOCAL, STT_FUNC);
        found.has_start |= address == (image->start & mask);
        found.has_end |= address == (end & mask) || address + symbol.st_size == end;
        /* The compiler may have added a suffix. */
        if (strcspn(name, ".") == strlen(MARKER_NAME) &&
            !strncmp(name, MARKER_NAME, strlen(MARKER_NAME))) {
            found.has_marker = true;
            found.has_marker_there |= address == (image->markers[KPROF_MARKER_IDLE] & mask);
        }
    }
    EACH (section, elf->sections)
        found.has_end |= section->address + section->bytes == end;
    return found;
}

/* Copies what a part of the file holds of the summed stretch, and returns how many bytes. */
static uint64_t load_part(uint8_t *memory, const struct checksum *checksum, Elf *elf,
                          uint64_t address, uint64_t offset, uint64_t bytes)
{
    size_t file_bytes;
    const char *file = elf_rawfile(elf, &file_bytes);
    uint64_t skipped = address < checksum->address ? checksum->address - address : 0;
    uint64_t place = address + skipped - checksum->address;

    if (!file || offset > file_bytes || bytes > file_bytes - offset || skipped >= bytes ||
        place >= checksum->bytes)
        return 0;
    bytes = bytes - skipped < checksum->bytes - place ? bytes - skipped : checksum->bytes - place;
    memcpy(memory + place, file + offset + skipped, bytes);
    return bytes;
}

static bool has_checksum(const uint8_t *memory, const struct checksum *checksum)
{
    uint32_t sum = KPROF_CHECKSUM_START;

    for (uint32_t byte = 0; byte < checksum->bytes; byte++)
        sum = KPROF_CHECKSUM_STEP(sum, memory[byte]);
    return sum == checksum->value;
}

/* Loaders copy segments. Flash tools may write only sections, and leave the gaps erased. */
static enum likeness compare_checksum(const struct elf_image *elf, const struct checksum *checksum)
{
    uint64_t loaded = 0;
    uint8_t *memory;
    GElf_Phdr segment;
    GElf_Shdr header;
    bool is_same;

    if (!checksum->bytes || checksum->bytes > CHECKSUM_BYTES_MAX)
        return LIKE_UNKNOWN;
    memory = allocate(checksum->bytes, 1);
    for (int index = 0; gelf_getphdr(elf->file, index, &segment); index++)
        if (segment.p_type == PT_LOAD)
            loaded += load_part(memory, checksum, elf->file, segment.p_vaddr, segment.p_offset,
                                segment.p_filesz);
    is_same = has_checksum(memory, checksum);
    memset(memory, ERASED_FLASH, checksum->bytes);
    for (Elf_Scn *section = NULL; !is_same && (section = elf_nextscn(elf->file, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC &&
            header.sh_type != SHT_NOBITS)
            load_part(memory, checksum, elf->file, header.sh_addr, header.sh_offset,
                      header.sh_size);
    is_same = is_same || has_checksum(memory, checksum);
    free(memory);
    return is_same ? LIKE_THE_SAME : loaded >= checksum->bytes ? LIKE_DOUBTFUL : LIKE_UNKNOWN;
}

enum likeness compare_build(const struct elf_image *elf, const struct image *image,
                            const char **reason)
{
    uint64_t marker = image->markers[KPROF_MARKER_IDLE];
    struct landmarks found;
    enum likeness by_checksum;

    /* `kprof record` gives no marker, and sums the file's own code. */
    if (!marker) {
        by_checksum = compare_checksum(elf, &image->checksum);
        *reason = "code differs";
        return by_checksum != LIKE_THE_SAME && image->checksum.bytes && elf->sections.count &&
                       elf->sections.items->code
                   ? LIKE_ANOTHER_BUILD
                   : by_checksum;
    }
    found = find_landmarks(elf, image);
    *reason = "functions lie at other addresses";
    if (found.has_marker ? !found.has_marker_there : !elf_section_at(elf, marker))
        return LIKE_ANOTHER_BUILD;
    /* A kernel may change its own code at boot, and a debugger's breakpoint does too. */
    by_checksum = compare_checksum(elf, &image->checksum);
    *reason = "code differs from what was in memory at kprof_init";
    if (by_checksum == LIKE_DOUBTFUL)
        return LIKE_DOUBTFUL;
    *reason = "text has another length";
    if (found.has_start && !found.has_end && (image->start + image->bytes) % ROUND_BYTES)
        return LIKE_DOUBTFUL;
    *reason = "symbols do not include kprof's";
    if (by_checksum == LIKE_UNKNOWN && !found.has_marker && found.has_local_functions)
        return LIKE_DOUBTFUL;
    return by_checksum;
}
