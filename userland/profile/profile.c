#include "profile.h"

#include <string.h>

const char coarse_explanation[] =
    "samples have no exact PC: a table was full; raise sample_slots or retired_slots";
const char cut_explanation[] =
    "stacks are cut short, under [cut]: too deep, or a frame pointer was bad";
const char merged_explanation[] =
    "are under [other]: the process table was full; raise process_slots";

void recording_free(struct recording *recording)
{
    free(recording->slots.items);
    free(recording->extents.items);
    free(recording->counters.items);
    free(recording->labels.items);
    free(recording->threads.items);
}

void add_remark(struct profile *profile, char *text)
{
    EACH (remark, profile->remarks) {
        if (strcmp(*remark, text) == 0) {
            free(text);
            return;
        }
    }
    PUSH(profile->remarks, text);
}

void profile_free(struct profile *profile)
{
    EACH (recording, profile->recordings)
        recording_free(recording);
    free(profile->recordings.items);
    EACH (image, profile->images)
        free(image->name);
    EACH (process, profile->processes)
        free(process->name);
    EACH (gcda, profile->gcdas) {
        free(gcda->path);
        free(gcda->words.items);
    }
    EACH (remark, profile->remarks)
        free(*remark);
    free(profile->remarks.items);
    free(profile->gcdas.items);
    free(profile->measures.items);
    free(profile->processes.items);
    free(profile->frames.items);
    free(profile->blocks.items);
    free(profile->images.items);
    free(profile->samples.items);
    free(profile->buckets.items);
    free(profile->key_names.items);
    free(profile->arcs.items);
    free(profile->counters.items);
    free(profile->slicing.bounds.items);
    *profile = (struct profile){0};
}

void damage_add(struct damage *sum, const struct damage *part)
{
    sum->inputs = add_counts(sum->inputs, part->inputs);
    sum->cut_inputs = add_counts(sum->cut_inputs, part->cut_inputs);
    sum->lost_records = add_counts(sum->lost_records, part->lost_records);
    sum->kept_records = add_counts(sum->kept_records, part->kept_records);
    sum->lost_lines = add_counts(sum->lost_lines, part->lost_lines);
    sum->unreadable_bytes = add_counts(sum->unreadable_bytes, part->unreadable_bytes);
}

char *describe_damage(const struct damage *damage)
{
    unsigned long long lost = damage->lost_records, kept = damage->kept_records;
    char lines[64] = "", bytes[64] = "";

    if (damage->lost_lines)
        snprintf(lines, sizeof lines, ", %llu line%s of the log lost",
                 (unsigned long long)damage->lost_lines, damage->lost_lines == 1 ? "" : "s");
    if (damage->unreadable_bytes)
        snprintf(bytes, sizeof bytes, ", %llu byte%s unreadable",
                 (unsigned long long)damage->unreadable_bytes,
                 damage->unreadable_bytes == 1 ? "" : "s");
    if (damage->cut_inputs && !kept)
        return format_text("the end is missing%s%s", lines, bytes);
    if (damage->cut_inputs)
        return format_text("%llu records kept and the end missing%s%s", kept, lines, bytes);
    if (!lost)
        return format_text("no record is missing, but not all is well formed%s%s", lines, bytes);
    return format_text("%llu of %llu records missing%s%s", lost,
                       (unsigned long long)add_counts(lost, kept), lines, bytes);
}

size_t profile_items(const struct profile *profile)
{
    return profile->samples.count + profile->arcs.count + profile->counters.count +
           profile->frames.count + profile->blocks.count + profile->processes.count +
           profile->gcdas.count + profile->buckets.count + profile->key_names.count;
}

uint64_t profile_counter(const struct profile *profile, uint32_t cpu, enum kprof_counter id)
{
    uint64_t sum = 0;

    EACH (counter, profile->counters)
        if (counter->id == id && is_on_cpu(counter->cpu, cpu))
            sum = add_counts(sum, counter->value);
    return sum;
}

uint32_t find_measure(const struct profile *profile, const char *name)
{
    EACH (measure, profile->measures)
        if (strcmp(measure->name, name) == 0)
            return (uint32_t)(measure - profile->measures.items);
    return NO_MEASURE;
}

static int compare_names(const void *a, const void *b)
{
    return COMPARE(((const struct name *)a)->number, ((const struct name *)b)->number);
}

const char *find_key_name(const struct profile *profile, uint64_t key)
{
    const struct name wanted = {.number = key}, *found = NULL;

    if (profile->key_names.count)
        found = bsearch(&wanted, profile->key_names.items, profile->key_names.count, sizeof wanted,
                        compare_names);
    return found ? found->text : NULL;
}

void sort_key_names(struct profile *profile)
{
    name_list *names = &profile->key_names;
    size_t kept = 0;

    SORT(*names, compare_names);
    EACH (name, *names)
        if (!kept || names->items[kept - 1].number != name->number)
            names->items[kept++] = *name;
    names->count = kept;
}

bool has_amounts(const struct profile *profile, uint32_t measure)
{
    EACH (sample, profile->samples)
        if (sample->measure == measure && !is_empty(sample))
            return true;
    EACH (counter, profile->counters)
        if (measure == TIME_MEASURE && counter->id <= KPROF_TICKS_BAD_CPU && counter->value)
            return true;
    return false;
}

enum kprof_counter sample_counter(const struct profile *profile, const struct sample *sample)
{
    uint32_t kind = sample->frame ? frame_at(profile, sample->frame)->kind : KPROF_FRAME_PC;

    if (kind & KPROF_FRAME_USER ||
        (kind == KPROF_FRAME_MARKER && sample->address == KPROF_FROM_USER))
        return KPROF_TICKS_USER;
    if (kind == KPROF_FRAME_IDLE_PC)
        return KPROF_TICKS_IDLE;
    return sample->image == NO_IMAGE ? KPROF_TICKS_OUTSIDE : KPROF_COUNTERS;
}

static bool are_other_builds(const struct image *a, const struct image *b)
{
    uint64_t left = a->markers[KPROF_MARKER_IDLE], right = b->markers[KPROF_MARKER_IDLE];

    return (left && right && left != right) ||
           (a->checksum.bytes && a->checksum.address == b->checksum.address &&
            a->checksum.bytes == b->checksum.bytes && a->checksum.value != b->checksum.value);
}

bool is_same_image(const struct image *a, const struct image *b)
{
    return (a->build_id_bytes || !are_other_builds(a, b)) &&
           a->build_id_bytes == b->build_id_bytes &&
           memcmp(a->build_id, b->build_id, a->build_id_bytes) == 0 &&
           strcmp(a->name, b->name) == 0;
}

uint64_t scale_count(uint64_t count, uint32_t multiplier, uint64_t divisor)
{
    uint64_t whole, rest = count % divisor, product;

    if (__builtin_mul_overflow(count / divisor, multiplier, &whole))
        return UINT64_MAX;
    /* 32-bit systems have no wider type. The bits that this drops are below the rounding. */
    while (__builtin_mul_overflow(rest, multiplier, &product)) {
        rest >>= 1;
        divisor >>= 1;
    }
    return add_counts(whole, product / divisor + (product % divisor > (divisor - 1) / 2));
}

const char *loss_explanation(enum kprof_counter id)
{
    switch (id) {
    case KPROF_TICKS_USER:
    case KPROF_TICKS_IDLE:
    case KPROF_EVENTS_OVERWRITTEN:
        return NULL;
    case KPROF_TICKS_OUTSIDE:
        return "samples fell outside the text range; check text_start and text_end";
    case KPROF_TICKS_MISSED:
        return "sampling periods were missed: the clock's interrupt was masked or late";
    case KPROF_TICKS_BAD_CPU:
        return "samples came from an unknown CPU; raise cpus in the configuration";
    case KPROF_CALLS_DROPPED:
        return "calls were dropped: a table was full; raise arc_slots or retired_slots";
    case KPROF_CALLS_OUTSIDE:
        return "calls went to code outside the text range; check text_start and text_end";
    case KPROF_STACKS_DROPPED:
        return "samples have no stack: the stack table was full; raise stack_slots";
    case KPROF_EVENTS_DROPPED:
        return "events came after a ring was full; raise event_slots, filter, or overwrite";
    case KPROF_DUMPS_UNLOCKED:
        return "dumps were printed during another control call; if that was a reset, some counts "
               "are gone";
    case KPROF_VALUES_DROPPED:
        return "values were not profiled: their table was full; raise value_slots";
    case KPROF_EVENTS_UNFINISHED:
        return "events were only half stored: their hook was interrupted or stopped";
    case KPROF_CYCLES_WENT_BACK:
        return "intervals count as no time: the cycle counter went backward; if it wraps or counts "
               "down, set cycles_max and cycles_count_down";
    case KPROF_TRACE_PAUSES:
        return "stretches of the trace: it pauses while a dump is made";
    case KPROF_IMAGES_REFUSED:
        return "modules were refused by kprof_image_add, so their code counts as outside; if no "
               "slot was free, raise image_slots";
    case KPROF_BILLS_UNPLACED:
        return "bills have no stack and no key: their table was full; raise bill_slots";
    case KPROF_BILLS_UNSTACKED:
        return "bills have no stack: the stack table was full; raise stack_slots";
    case KPROF_BILLS_BAD_CPU:
        return "calls for measures came from an unknown CPU; raise cpus in the configuration";
    case KPROF_WAITS_DROPPED:
        return "waits were not timed: too many threads waited at once; raise wait_slots";
    case KPROF_MASKINGS_UNENDED:
        return "masked stretches were not timed: kprof_irq_off came again before kprof_irq_on";
    default:
        return "events of a kind that this version does not know; use a newer one";
    }
}
