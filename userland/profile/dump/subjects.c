/* The fields that many kinds of record share: a CPU, an image, and a place in one. */
#include "dump.h"

uint32_t take_cpu(struct dump_reader *reader, struct fields *fields)
{
    uint32_t cpu = take_below(fields, KPROF_ANY_CPU + 1);

    fields->bad |= cpu != KPROF_ANY_CPU && cpu >= reader->profile->cpus;
    return cpu;
}

void replace_lost_image(struct dump_reader *reader, uint32_t number, bool is_user)
{
    struct profile *profile = reader->profile;

    if (!reader->has_gap || reader->slots[number].known || !reader->slots[0].known)
        return;
    reader->slots[number] = (struct image_slot){
        .known = true, .index = (uint32_t)profile->images.count, .bytes = UINT32_MAX};
    PUSH(profile->images, (struct image){.name = format_text("lost-image-%u", (unsigned)number),
                                         .bytes = UINT32_MAX,
                                         .is_user = is_user});
}

const struct image_slot *take_image(struct dump_reader *reader, struct fields *fields)
{
    uint32_t number = take_below(fields, KPROF_IMAGES_MAX);
    const struct image_slot *slot = &reader->slots[number];

    if (!slot->known)
        replace_lost_image(reader, number, false);
    fields->bad |= !slot->known;
    return slot;
}

uint64_t take_address(struct dump_reader *reader, struct fields *fields, uint32_t *image)
{
    const struct image_slot *slot = take_image(reader, fields);

    *image = slot->index;
    return slot->start + take_below(fields, slot->bytes);
}
