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
                              .is_by_function = flags & KPROF_MEASURE_BY_FUNCTION};
    struct measure_slot *slot = &reader->measures[number];

    take_label(fields, measure.name);
    take_label(fields, measure.unit);
    take_label(fields, measure.key);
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
    }
    add_measure(reader, slot, &measure);
}

/* After a gap, makes up a measure for a number that has none, so that its amounts are kept. */
static uint32_t take_measure(struct dump_reader *reader, struct fields *fields)
{
    uint32_t number = take_below(fields, KPROF_MEASURES_MAX);
    struct measure_slot *slot = &reader->measures[number];

    if (number && !slot->index && reader->has_gap) {
        struct measure lost = {.source = MEASURE_DECLARED, .unit = "units", .key = "key"};

        snprintf(lost.name, sizeof lost.name, "lost-measure-%u", (unsigned)number);
        if (find_measure(reader->profile, lost.name) == NO_MEASURE)
            add_measure(reader, slot, &lost);
    }
    fields->bad |= !slot->index;
    return slot->index;
}

void read_amounts(struct dump_reader *reader, struct fields *fields)
{
    uint32_t cpu = take_cpu(reader, fields), measure = take_measure(reader, fields);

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
            PUSH(reader->stacks.weights,
                 (struct raw_weight){cpu, frame, thread, measure, sample.key, sample.amount});
        else if (!fields->bad)
            PUSH(reader->profile->samples, sample);
    }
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
    EACH (sample, reader->profile->samples)
        sample->amount = in_nanoseconds(sample->amount, rates[sample->measure]);
    EACH (counter, reader->profile->counters)
        if (counter->id <= KPROF_TICKS_BAD_CPU)
            counter->value = in_nanoseconds(counter->value, rates[TIME_MEASURE]);
}
