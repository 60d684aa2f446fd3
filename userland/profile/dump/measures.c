/* Reads the measures that a dump declares, and their amounts. */
#include <string.h>

#include "dump.h"

static void take_label(struct fields *fields, char text[KPROF_LABEL_MAX + 1])
{
    unsigned bytes;
    const uint8_t *found = take_string(fields, KPROF_LABEL_MAX, &bytes);

    memcpy(text, found, bytes);
}

static void add_measure(struct dump_reader *reader, struct measure_slot *slot,
                        const struct measure *measure)
{
    slot->index = (uint32_t)reader->profile->measures.count;
    PUSH(reader->profile->measures, *measure);
}

void read_measure(struct dump_reader *reader, struct fields *fields)
{
    uint32_t number = take_below(fields, KPROF_MEASURES_MAX);
    uint64_t flags = take_number(fields), rate = take_number(fields);
    struct measure measure = {.source = MEASURE_DECLARED,
                              .is_sampled = flags & KPROF_MEASURE_SAMPLED,
                              .is_by_function = flags & KPROF_MEASURE_BY_FUNCTION,
                              .is_billed = flags & KPROF_MEASURE_BILLED,
                              .has_object_keys = flags & KPROF_MEASURE_OBJECTS};
    struct measure_slot *slot = &reader->measures[number];

    take_label(fields, measure.name);
    take_label(fields, measure.unit);
    take_label(fields, measure.key);
    if (measure.has_object_keys && has_more(fields))
        measure.key_bias = take_number(fields);
    fields->bad |= number == 0 || slot->index || !is_free_measure_name(measure.name) ||
                   find_measure(reader->profile, measure.name) != NO_MEASURE || !measure.unit[0] ||
                   (measure.is_sampled && rate > UINT32_MAX);
    if (fields->bad)
        return;
    if (measure.is_sampled) {
        measure.sample_hz = (uint32_t)rate;
    } else if (rate) {
        slot->cycle_hz = rate;
        memcpy(measure.unit, "ns", sizeof "ns");
    } else if (flags & KPROF_MEASURE_CYCLES) {
        memcpy(measure.unit, "cycles", sizeof "cycles");
    }
    add_measure(reader, slot, &measure);
}

/* After a gap, makes up a measure for a number that has none, so that its amounts are kept. */
static uint32_t take_measure(struct dump_reader *reader, struct fields *fields, bool is_billed)
{
    uint32_t number = take_below(fields, KPROF_MEASURES_MAX);
    struct measure_slot *slot = &reader->measures[number];

    if (number && !slot->index && reader->has_gap) {
        struct measure lost = {
            .source = MEASURE_DECLARED, .unit = "units", .key = "key", .is_billed = is_billed};

        snprintf(lost.name, sizeof lost.name, "lost-measure-%u", (unsigned)number);
        if (find_measure(reader->profile, lost.name) == NO_MEASURE)
            add_measure(reader, slot, &lost);
    }
    fields->bad |=
        !slot->index || reader->profile->measures.items[slot->index].is_billed != is_billed;
    return slot->index;
}

void read_amounts(struct dump_reader *reader, struct fields *fields)
{
    uint32_t cpu = take_cpu(reader, fields), measure = take_measure(reader, fields, false);

    while (has_more(fields)) {
        struct sample sample = {.measure = measure, .cpu = cpu};
        uint32_t frame = take_below(fields, 1ull << 32), thread = 0;

        if (frame)
            thread = take_below(fields, 1ull << 32);
        else
            sample.address = take_address(reader, fields, &sample.image);
        sample.key = take_number(fields);
        sample.amount = take_number(fields);
        if (!fields->bad && frame)
            PUSH(reader->stacks.weights, (struct raw_weight){cpu, frame, thread, measure,
                                                             sample.key, .amount = sample.amount});
        else if (!fields->bad)
            PUSH(reader->profile->samples, sample);
    }
}

/* An image plus one and an offset; or 0 and an origin, which becomes a stack of one marker. */
static void take_place(struct dump_reader *reader, struct fields *fields, struct sample *sample)
{
    uint32_t number = take_below(fields, KPROF_IMAGES_MAX + 1);

    if (number) {
        const struct image_slot *slot = &reader->slots[number - 1];

        replace_lost_image(reader, number - 1, false);
        fields->bad |= !slot->known;
        sample->image = slot->index;
        sample->address = slot->start + take_below(fields, slot->bytes);
        return;
    }
    sample->image = NO_IMAGE;
    sample->process = NO_PROCESS;
    sample->address = take_below(fields, KPROF_FROM_UNPLACED + 1);
    PUSH(reader->profile->frames,
         (struct frame){NO_FRAME, KPROF_FRAME_MARKER, NO_IMAGE, sample->address});
    sample->frame = (uint32_t)reader->profile->frames.count;
}

void read_bills(struct dump_reader *reader, struct fields *fields)
{
    uint32_t cpu = take_cpu(reader, fields);

    while (has_more(fields)) {
        struct sample sample = {
            .measure = take_measure(reader, fields, true), .cpu = cpu, .slice = reader->slice};
        uint32_t frame = take_below(fields, 1ull << 32), thread = 0;

        if (frame)
            thread = take_below(fields, 1ull << 32);
        else
            take_place(reader, fields, &sample);
        sample.key = take_number(fields);
        sample.bills.count = take_number(fields);
        sample.amount = take_number(fields);
        sample.bills.max = take_number(fields);
        if (!fields->bad && frame)
            PUSH(reader->stacks.weights,
                 (struct raw_weight){cpu, frame, thread, sample.measure, sample.key, sample.amount,
                                     sample.bills, sample.slice});
        else if (!fields->bad)
            PUSH(reader->profile->samples, sample);
    }
}

void read_histogram(struct dump_reader *reader, struct fields *fields)
{
    struct bucket bucket = {.measure = take_measure(reader, fields, true)};

    while (has_more(fields)) {
        bucket.least = take_number(fields);
        bucket.most = add_counts(bucket.least, take_number(fields));
        bucket.count = take_number(fields);
        if (!fields->bad)
            PUSH(reader->profile->buckets, bucket);
    }
}

/* 64-bit FNV-1a. */
static uint64_t key_of_name(const char *name)
{
    uint64_t hash = 0xcbf29ce484222325u;

    for (; *name; name++)
        hash = (hash ^ (uint8_t)*name) * 0x100000001b3u;
    return hash;
}

void name_keys(struct dump_reader *reader)
{
    struct profile *profile = reader->profile;

    sort_key_names(profile);
    EACH (sample, profile->samples) {
        const char *name = profile->measures.items[sample->measure].has_object_keys
                               ? find_key_name(profile, KPROF_KEY_NUMBER(sample->key))
                               : NULL;

        if (name)
            sample->key = key_of_name(name);
    }
    EACH (name, profile->key_names)
        name->number = key_of_name(name->text);
    sort_key_names(profile);
}

static uint64_t in_nanoseconds(uint64_t amount, uint64_t cycle_hz)
{
    return cycle_hz ? scale_count(amount, NANOSECOND_HZ, cycle_hz) : amount;
}

void convert_cycles(struct dump_reader *reader)
{
    uint64_t rates[MEASURES_MAX] = {reader->measures[TIME_MEASURE].cycle_hz};

    for (size_t number = 1; number < KPROF_MEASURES_MAX; number++)
        if (reader->measures[number].index)
            rates[reader->measures[number].index] = reader->measures[number].cycle_hz;
    EACH (sample, reader->profile->samples) {
        sample->amount = in_nanoseconds(sample->amount, rates[sample->measure]);
        sample->bills.max = in_nanoseconds(sample->bills.max, rates[sample->measure]);
    }
    EACH (bucket, reader->profile->buckets) {
        bucket->least = in_nanoseconds(bucket->least, rates[bucket->measure]);
        if (bucket->most != UINT64_MAX)
            bucket->most = in_nanoseconds(bucket->most, rates[bucket->measure]);
    }
    EACH (counter, reader->profile->counters)
        if (counter->id <= KPROF_TICKS_BAD_CPU)
            counter->value = in_nanoseconds(counter->value, rates[TIME_MEASURE]);
}
