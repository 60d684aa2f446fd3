/* Reads the payload of each kind of record in docs/format.md. */
#include <string.h>

#include "dump.h"

static uint64_t link_address(const struct dump_reader *reader, uint64_t address, uint64_t load_bias)
{
    address -= load_bias;
    return reader->profile->target.word_bytes == 4 ? (uint32_t)address : address;
}

static void read_system(struct dump_reader *reader, struct fields *fields)
{
    struct profile *profile = reader->profile;
    struct measure *time = &profile->measures.items[TIME_MEASURE];

    profile->target.machine = take_below(fields, 0x10000);
    profile->target.word_bytes = take_below(fields, 9);
    profile->target.big_endian = take_below(fields, 2);
    profile->cpus = take_below(fields, KPROF_CPUS_MAX + 1);
    profile->mode = take_below(fields, 1ull << 32);
    *time = sampled_time(take_below(fields, 1ull << 32));
    reader->recording.cycle_hz = has_more(fields) ? take_number(fields) : 0;
    if (has_more(fields) && take_below(fields, 2))
        *time = exact_time(MEASURE_TIME, reader->recording.cycle_hz);
    reader->measures[TIME_MEASURE].cycle_hz = time->is_sampled ? 0 : reader->recording.cycle_hz;
    reader->sample_span = has_more(fields) ? take_below(fields, KPROF_SAMPLE_SPAN_MAX + 1) : 0;
    fields->bad |= profile->target.word_bytes != 4 && profile->target.word_bytes != 8;
    fields->bad |= profile->cpus == 0;
    reader->has_system = !fields->bad;
}

static uint32_t place_image(struct profile *profile, struct image *image)
{
    EACH (other, profile->images) {
        if (image->build_id_bytes && is_same_image(other, image)) {
            other->removed &= image->removed;
            free(image->name);
            return (uint32_t)(other - profile->images.items);
        }
    }
    PUSH(profile->images, *image);
    return (uint32_t)profile->images.count - 1;
}

/* A string of another length is of some later kind. */
static struct checksum take_checksum(struct fields *fields, uint64_t start)
{
    struct fields rest = *fields;
    uint32_t words[3] = {0};
    unsigned length;
    const uint8_t *bytes = take_string(&rest, KPROF_CHECKSUM_BYTES, &length);

    for (unsigned byte = 0; !rest.bad && length == KPROF_CHECKSUM_BYTES && byte < length; byte++)
        words[byte / 4] |= (uint32_t)bytes[byte] << byte % 4 * 8;
    return (struct checksum){start + words[0], words[1], words[2]};
}

static void read_image(struct dump_reader *reader, struct fields *fields)
{
    uint32_t number = take_below(fields, KPROF_IMAGES_MAX);
    uint64_t flags = take_number(fields);
    struct image image = {.removed = flags & KPROF_IMAGE_REMOVED,
                          .is_user = flags & KPROF_IMAGE_USER};
    const uint8_t *name, *build_id;
    unsigned name_bytes;

    image.start = take_number(fields);
    image.bytes = take_below(fields, 1ull << 32);
    image.load_bias = take_number(fields);
    image.start = link_address(reader, image.start, image.load_bias);
    name = take_string(fields, KPROF_NAME_MAX, &name_bytes);
    build_id = take_string(fields, KPROF_BUILD_ID_MAX, &image.build_id_bytes);
    if (has_more(fields))
        image.checksum = take_checksum(fields, image.start);
    if (number == 0 && reader->slots[0].known)
        return;
    /* The kernel comes first, which makes it KERNEL_IMAGE. */
    fields->bad |= reader->slots[number].known || (number != 0 && !reader->slots[0].known);
    if (fields->bad)
        return;
    memcpy(image.build_id, build_id, image.build_id_bytes);
    image.name = copy_text((const char *)name, name_bytes);
    reader->slots[number] = (struct image_slot){true, place_image(reader->profile, &image),
                                                image.start, image.bytes, image.load_bias};
}

static void read_markers(struct dump_reader *reader, struct fields *fields)
{
    const struct image_slot *slot = take_image(reader, fields);

    while (has_more(fields)) {
        uint64_t id = take_number(fields), address = take_number(fields);

        if (!fields->bad && id < KPROF_MARKERS)
            reader->profile->images.items[slot->index].markers[id] =
                link_address(reader, address, slot->load_bias);
    }
}

static void read_counters(struct dump_reader *reader, struct fields *fields)
{
    struct counter counter = {.cpu = (uint16_t)take_cpu(reader, fields), .slice = reader->slice};

    while (has_more(fields)) {
        counter.id = take_below(fields, 1ull << 32);
        counter.value = take_number(fields);
        if (!fields->bad)
            PUSH(reader->profile->counters, counter);
    }
}

static void read_samples(struct dump_reader *reader, struct fields *fields, unsigned kind)
{
    bool coarse = kind != KPROF_RECORD_SAMPLES;
    uint32_t span = !coarse && reader->sample_span > 1 ? reader->sample_span : 0;
    struct sample sample = {.cpu = take_cpu(reader, fields),
                            .is_bin = kind == KPROF_RECORD_BINS || span,
                            .slice = reader->slice};

    while (has_more(fields)) {
        sample.address = take_address(reader, fields, &sample.image);
        sample.coarse_bytes = coarse ? take_below(fields, 1ull << 32) : span;
        sample.amount = take_number(fields);
        fields->bad |= coarse && sample.coarse_bytes == 0;
        if (!fields->bad)
            PUSH(reader->profile->samples, sample);
    }
}

static void read_arcs(struct dump_reader *reader, struct fields *fields)
{
    struct arc arc = {.cpu = take_cpu(reader, fields)};

    while (has_more(fields)) {
        arc.origin = take_below(fields, KPROF_ORIGINS);
        arc.site = take_address(reader, fields, &arc.site_image);
        arc.callee = take_address(reader, fields, &arc.image);
        arc.calls = take_number(fields);
        if (!fields->bad)
            PUSH(reader->profile->arcs, arc);
    }
}

static void read_blocks(struct dump_reader *reader, struct fields *fields)
{
    struct block block;

    take_cpu(reader, fields);
    while (has_more(fields)) {
        block.address = take_address(reader, fields, &block.image);
        block.runs = take_number(fields);
        if (!fields->bad)
            PUSH(reader->profile->blocks, block);
    }
}

static void read_process(struct dump_reader *reader, struct fields *fields)
{
    struct raw_process raw = {.number = take_below(fields, 1ull << 32)};
    const uint8_t *name;
    unsigned name_bytes;

    raw.process.id = take_number(fields);
    raw.process.parent_id = take_number(fields);
    raw.process.flags = take_below(fields, 1ull << 32);
    name = take_string(fields, KPROF_NAME_MAX, &name_bytes);
    if (raw.process.flags & KPROF_PROCESS_IS_THREAD && has_more(fields))
        raw.process.unstacked = take_number(fields);
    if (fields->bad)
        return;
    raw.process.name = copy_text((const char *)name, name_bytes);
    PUSH(reader->stacks.processes, raw);
}

/* A trace may be larger than memory, so only its place in the dump is kept. */
static void locate_events(struct dump_reader *reader, struct record *record)
{
    struct recording *recording = &reader->recording;
    uint32_t cpu = take_below(&record->fields, reader->profile->cpus);

    if (record->fields.bad)
        return;
    if (recording->extents.count) {
        struct extent *last = &recording->extents.items[recording->extents.count - 1];

        if (last->cpu == cpu && last->end == record->offset) {
            last->end = record->end;
            return;
        }
    }
    PUSH(recording->extents, (struct extent){cpu, record->offset, record->end});
}

static void read_name(name_list *names, struct fields *fields)
{
    struct name name = {.number = take_number(fields)};
    unsigned bytes;
    const uint8_t *text = take_string(fields, KPROF_LABEL_MAX, &bytes);

    memcpy(name.text, text, bytes);
    if (!fields->bad)
        PUSH(*names, name);
}

static void read_damage(struct dump_reader *reader, struct fields *fields)
{
    struct damage damage = {.inputs = take_number(fields)};

    damage.cut_inputs = take_number(fields);
    damage.lost_records = take_number(fields);
    damage.kept_records = take_number(fields);
    damage.lost_lines = take_number(fields);
    damage.unreadable_bytes = take_number(fields);
    fields->bad |= damage.inputs == 0;
    if (!fields->bad)
        damage_add(&reader->inherited, &damage);
}

static void read_slice(struct dump_reader *reader, struct fields *fields)
{
    struct slicing *slicing = &reader->profile->slicing;
    uint64_t cycles_hz = take_number(fields), origin = take_number(fields);
    uint64_t from = take_number(fields), until = take_number(fields);

    fields->bad |= !cycles_hz || until <= from || reader->slice == SLICES_MAX ||
                   from != (reader->slice ? slicing->bounds.items[reader->slice] : from);
    if (fields->bad)
        return;
    slicing->cycles_hz = cycles_hz;
    slicing->origin = origin;
    if (reader->slice++ == 0)
        PUSH(slicing->bounds, from);
    PUSH(slicing->bounds, until);
}

bool read_record(struct dump_reader *reader, struct record *record)
{
    struct fields *fields = &record->fields;
    unsigned kind = record->kind;

    if (kind == KPROF_RECORD_SYSTEM ? reader->has_system : !reader->has_system)
        return reader->has_system;
    switch (kind) {
    case KPROF_RECORD_SYSTEM:
        read_system(reader, fields);
        break;
    case KPROF_RECORD_END:
        reader->records_written = take_number(fields);
        reader->has_end = !fields->bad;
        break;
    case KPROF_RECORD_IMAGE:
        read_image(reader, fields);
        break;
    case KPROF_RECORD_MARKERS:
        read_markers(reader, fields);
        break;
    case KPROF_RECORD_COUNTERS:
        read_counters(reader, fields);
        break;
    case KPROF_RECORD_SAMPLES:
    case KPROF_RECORD_COARSE:
    case KPROF_RECORD_BINS:
        read_samples(reader, fields, kind);
        break;
    case KPROF_RECORD_STACKS:
        read_stacks(&reader->stacks, take_cpu(reader, fields), fields);
        break;
    case KPROF_RECORD_STACK_TICKS:
        read_stack_ticks(&reader->stacks, take_cpu(reader, fields), reader->slice, fields);
        break;
    case KPROF_RECORD_PROCESS:
        read_process(reader, fields);
        break;
    case KPROF_RECORD_BLOCKS:
        read_blocks(reader, fields);
        break;
    case KPROF_RECORD_ARCS:
        read_arcs(reader, fields);
        break;
    case KPROF_RECORD_EVENTS:
        locate_events(reader, record);
        break;
    case KPROF_RECORD_LABEL:
        read_name(&reader->recording.labels, fields);
        break;
    case KPROF_RECORD_THREAD:
        read_name(&reader->recording.threads, fields);
        break;
    case KPROF_RECORD_GCDA_PATH:
        read_gcda_path(reader->profile, fields);
        break;
    case KPROF_RECORD_GCDA_WORDS:
        read_gcda_words(reader->profile, fields);
        break;
    case KPROF_RECORD_DAMAGE:
        read_damage(reader, fields);
        break;
    case KPROF_RECORD_MEASURE:
        read_measure(reader, fields);
        break;
    case KPROF_RECORD_AMOUNTS:
        read_amounts(reader, fields);
        break;
    case KPROF_RECORD_BILLS:
        read_bills(reader, fields);
        break;
    case KPROF_RECORD_HISTOGRAM:
        read_histogram(reader, fields);
        break;
    case KPROF_RECORD_KEY_NAME:
        read_name(&reader->profile->key_names, fields);
        break;
    case KPROF_RECORD_RUN:
        read_run(reader, fields);
        break;
    case KPROF_RECORD_THREAD_TICKS:
        read_thread_ticks(reader, fields);
        break;
    case KPROF_RECORD_SLICE:
        read_slice(reader, fields);
        break;
    default:
        break;
    }
    return !fields->bad;
}
