#include "images.h"

#include <string.h>
#include <zlib.h>

#define CHUNK_BYTES 1024 /* the smallest page of any CPU here, so it is whole in QEMU's memory */
#define ALIAS_BYTES_MIN 32

struct likeness {
    uint64_t compared, equal;
};

static struct likeness compare(const struct guest_section *section, const struct code_section *code,
                               bool stops_at_difference)
{
    uint64_t skipped =
        code->address - section->address < section->bytes ? 0 : section->address - code->address;
    uint64_t offset = code->address + skipped - section->address;
    const uint8_t *linked = &tables->code[section->code + offset], *own = code->code + skipped;
    struct likeness likeness = {code->bytes - skipped, 0};

    if (likeness.compared > section->bytes - offset)
        likeness.compared = section->bytes - offset;
    if (memcmp(linked, own, likeness.compared) == 0)
        return (struct likeness){likeness.compared, likeness.compared};
    for (uint64_t byte = 0; !stops_at_difference && byte < likeness.compared; byte++)
        likeness.equal += linked[byte] == own[byte];
    return likeness;
}

/* A kernel may patch its code. */
static uint32_t image_at(uint64_t address, const struct code_section *around)
{
    bool is_in_kernel = false, is_like_kernel = false;

    for (uint32_t index = 0; index < tables->section_count; index++) {
        const struct guest_section *section = &tables->sections[index];
        struct likeness likeness;

        if (address - section->address >= section->bytes)
            continue;
        likeness = compare(section, around, section->image != KERNEL_IMAGE);
        if (likeness.equal == likeness.compared)
            return section->image;
        is_in_kernel |= section->image == KERNEL_IMAGE;
        is_like_kernel |= 2 * likeness.equal >= likeness.compared;
    }
    tables->has_other_code |= is_in_kernel && !is_like_kernel;
    return is_like_kernel ? KERNEL_IMAGE : NO_GUEST_IMAGE;
}

/* Boot code, or a trampoline, runs at another address but the same place in its page. */
static bool find_alias(uint64_t *address, const struct code_section *around)
{
    for (uint32_t index = 0; index < tables->section_count; index++) {
        const struct guest_section *section = &tables->sections[index];

        for (uint64_t offset = (*address - section->address) % PAGE_BYTES;
             section->image == KERNEL_IMAGE && offset < section->bytes; offset += PAGE_BYTES) {
            struct code_section moved = {section->address + offset - (*address - around->address),
                                         around->bytes, around->code};

            if (compare(section, &moved, true).equal >= ALIAS_BYTES_MIN) {
                *address = section->address + offset;
                return true;
            }
        }
    }
    return false;
}

struct linked_place locate_code(const struct code_section *code, const uint8_t *in_ram)
{
    static struct map strangers; /* chunks that are no alias: a search of a large kernel is slow */
    uint64_t before = code->address % CHUNK_BYTES;
    struct code_section around =
        in_ram ? (struct code_section){code->address - before, CHUNK_BYTES, in_ram - before}
               : *code;
    struct linked_place place = {image_at(code->address, &around), code->address};
    uint32_t sum;

    if (place.image != NO_GUEST_IMAGE)
        return place;
    sum = (uint32_t)crc32(0, around.code, (unsigned)around.bytes);
    if (map_get(&strangers, around.address, sum) != MAP_ABSENT)
        return place;
    if (find_alias(&place.address, &around))
        place.image = KERNEL_IMAGE;
    else
        *map_at(&strangers, around.address, sum) = true;
    return place;
}

/* How many of those items begin at or before the address. It is the first field of each. */
static uint32_t count_up_to(const void *items, uint32_t count, size_t item_bytes, uint64_t address)
{
    uint32_t low = 0;

    while (low < count) {
        uint32_t middle = low + (count - low) / 2;

        if (*(const uint64_t *)((const char *)items + middle * item_bytes) <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

uint32_t function_at(struct linked_place place)
{
    const struct guest_image *image;
    uint32_t before, number;

    if (place.image == NO_GUEST_IMAGE)
        return 0;
    image = &tables->images[place.image];
    before = count_up_to(&tables->functions[image->first_function], image->functions,
                         sizeof *tables->functions, place.address);
    number = before ? image->first_function + before - 1 : 0;
    return place.address - tables->functions[number].address < tables->functions[number].bytes
               ? number
               : 0;
}

bool find_mode(struct linked_place place, enum code_mode *mode)
{
    const struct guest_image *image =
        place.image == NO_GUEST_IMAGE ? NULL : &tables->images[place.image];
    uint32_t before = image ? count_up_to(&tables->modes[image->first_mode], image->modes,
                                          sizeof *tables->modes, place.address)
                            : 0;

    if (before)
        *mode = tables->modes[image->first_mode + before - 1].mode;
    return before && *mode != MODE_DATA;
}
