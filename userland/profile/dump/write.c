/* Writes a profile back as a dump, with link addresses and so with no bias. */
#include <string.h>

#include "dump.h"

#define PAYLOAD_BYTES RESYNC_PAYLOAD_MAX
#define ITEM_BYTES_MAX 80

struct range {
    uint64_t first, last;
};

struct dump_writer {
    FILE *file;
    const struct profile *profile;
    struct range *ranges;               /* of the images, widened to hold every address */
    uint32_t *nodes;                    /* how many STACKS items each CPU has so far */
    uint32_t *frame_numbers;            /* of each of the profile's frames, once it is written */
    const struct sample *last_threaded; /* the sample for which `last_thread` was written */
    uint32_t last_thread;
    unsigned kind;
    uint64_t subject, records;
    size_t used;
    uint8_t record[KPROF_RECORD_HEAD_BYTES + PAYLOAD_BYTES + KPROF_RECORD_CHECK_BYTES];
};

#define PUT(writer, ...)                                 \
    put_numbers(writer, (const uint64_t[]){__VA_ARGS__}, \
                sizeof((const uint64_t[]){__VA_ARGS__}) / 8)

static void put_numbers(struct dump_writer *writer, const uint64_t *numbers, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        uint64_t number = numbers[index];

        for (; number >= 0x80; number >>= 7)
            writer->record[writer->used++] = (uint8_t)(number | 0x80);
        writer->record[writer->used++] = (uint8_t)number;
    }
}

static void put_string(struct dump_writer *writer, const void *bytes, size_t length)
{
    PUT(writer, length);
    memcpy(writer->record + writer->used, bytes, length);
    writer->used += length;
}

static void store32(uint8_t *to, uint32_t value)
{
    for (int byte = 0; byte < 4; byte++)
        to[byte] = (uint8_t)(value >> 8 * byte);
}

/* Ends the open record. Kind 0 opens no other. */
static void begin_record(struct dump_writer *writer, unsigned kind)
{
    if (writer->kind) {
        store32(writer->record, writer->kind | (uint32_t)(writer->used - KPROF_RECORD_HEAD_BYTES)
                                                   << 16);
        store32(writer->record + writer->used, dump_checksum(writer->record, writer->used));
        fwrite(writer->record, 1, writer->used + KPROF_RECORD_CHECK_BYTES, writer->file);
        writer->records++;
    }
    writer->kind = kind;
    writer->used = KPROF_RECORD_HEAD_BYTES;
}

/* Returns whether it had to begin a record. As in the kernel, records grow with the dump. */
static bool begin_item(struct dump_writer *writer, unsigned kind, uint64_t subject)
{
    if (writer->kind == kind && writer->subject == subject &&
        writer->used - KPROF_RECORD_HEAD_BYTES <= writer->records &&
        writer->used + ITEM_BYTES_MAX < PAYLOAD_BYTES)
        return false;
    begin_record(writer, kind);
    writer->subject = subject;
    PUT(writer, subject);
    return true;
}

static void put_place(struct dump_writer *writer, uint32_t image, uint64_t address)
{
    PUT(writer, image, address - writer->ranges[image].first);
}

static void widen(struct dump_writer *writer, uint32_t image, uint64_t address)
{
    if (image != NO_IMAGE && address < writer->ranges[image].first)
        writer->ranges[image].first = address;
    if (image != NO_IMAGE && address > writer->ranges[image].last)
        writer->ranges[image].last = address;
}

static bool span_images(struct dump_writer *writer)
{
    const struct profile *profile = writer->profile;

    for (uint32_t index = 0; index < profile->images.count; index++) {
        const struct image *image = &profile->images.items[index];

        writer->ranges[index] = image->bytes
                                    ? (struct range){image->start, image->start + image->bytes - 1}
                                    : (struct range){UINT64_MAX, 0};
    }
    EACH (sample, profile->samples)
        widen(writer, sample->image, sample->address);
    EACH (block, profile->blocks)
        widen(writer, block->image, block->address);
    EACH (frame, profile->frames)
        widen(writer, frame->image, frame->address);
    EACH (arc, profile->arcs) {
        widen(writer, arc->image, arc->callee);
        if (arc->origin == KPROF_FROM_SITE)
            widen(writer, arc->site_image, arc->site);
    }
    for (uint32_t index = 0; index < profile->images.count; index++) {
        if (writer->ranges[index].first > writer->ranges[index].last)
            writer->ranges[index].first = 0;
        if (writer->ranges[index].last - writer->ranges[index].first >= UINT32_MAX)
            return false;
    }
    return profile->images.count <= KPROF_IMAGES_MAX;
}

static void put_images(struct dump_writer *writer)
{
    for (uint32_t index = 0; index < writer->profile->images.count; index++) {
        const struct image *image = &writer->profile->images.items[index];
        const struct range *range = &writer->ranges[index];

        begin_record(writer, KPROF_RECORD_IMAGE);
        PUT(writer, index,
            (image->removed ? KPROF_IMAGE_REMOVED : 0) | (image->is_user ? KPROF_IMAGE_USER : 0),
            range->first, range->last - range->first + 1, 0);
        put_string(writer, image->name, strnlen(image->name, KPROF_NAME_MAX));
        put_string(writer, image->build_id, image->build_id_bytes);
        if (image->checksum.bytes) {
            uint8_t words[KPROF_CHECKSUM_BYTES];

            store32(words, (uint32_t)(image->checksum.address - range->first));
            store32(words + 4, image->checksum.bytes);
            store32(words + 8, image->checksum.value);
            put_string(writer, words, sizeof words);
        }
        for (unsigned id = 0; id < KPROF_MARKERS; id++) {
            if (image->markers[id]) {
                begin_item(writer, KPROF_RECORD_MARKERS, index);
                PUT(writer, id, image->markers[id]);
            }
        }
    }
}

/* Returns the item's number. Every item names its parent and its context. */
static uint32_t begin_node(struct dump_writer *writer, uint32_t cpu)
{
    uint32_t number = ++writer->nodes[cpu];

    if (begin_item(writer, KPROF_RECORD_STACKS, cpu))
        PUT(writer, number);
    return number;
}

/* A dump's frames belong to one CPU. Those that came from one dump's CPU are used by no other. */
static uint32_t put_frame(struct dump_writer *writer, uint32_t cpu, uint32_t index)
{
    const struct frame *frame;
    uint32_t parent, number;

    if (index == NO_FRAME || writer->frame_numbers[index])
        return writer->frame_numbers[index];
    frame = frame_at(writer->profile, index);
    parent = put_frame(writer, cpu, frame->parent);
    number = begin_node(writer, cpu);
    PUT(writer, frame->kind + KPROF_HAS_PARENT + KPROF_HAS_CONTEXT, number - parent);
    if (frame->image == NO_IMAGE)
        PUT(writer, 0, frame->address);
    else
        PUT(writer, frame->image + 1, frame->address - writer->ranges[frame->image].first);
    return writer->frame_numbers[index] = number;
}

static uint32_t put_thread(struct dump_writer *writer, const struct sample *sample)
{
    const struct sample *last = writer->last_threaded;

    if (last && last->cpu == sample->cpu && last->process == sample->process &&
        last->thread == sample->thread)
        return writer->last_thread;
    writer->last_threaded = sample;
    writer->last_thread = begin_node(writer, sample->cpu);
    PUT(writer, KPROF_FRAME_THREAD,
        sample->process == NO_PROCESS        ? KPROF_PROCESS_NONE
        : sample->process == OTHER_PROCESSES ? KPROF_PROCESS_OTHER
                                             : KPROF_PROCESS_FIRST + sample->process,
        sample->thread);
    return writer->last_thread;
}

static void put_stack(struct dump_writer *writer, const struct sample *sample)
{
    uint32_t frame = put_frame(writer, sample->cpu, sample->frame);
    uint32_t thread = put_thread(writer, sample), number = begin_node(writer, sample->cpu);

    PUT(writer, KPROF_FRAME_COUNT + KPROF_HAS_PARENT + KPROF_HAS_CONTEXT, number - frame, thread,
        sample->amount);
}

static void put_processes(struct dump_writer *writer)
{
    const struct profile *profile = writer->profile;

    EACH (process, profile->processes) {
        begin_record(writer, KPROF_RECORD_PROCESS);
        PUT(writer, KPROF_PROCESS_FIRST + (uint64_t)(process - profile->processes.items),
            process->id, process->parent_id, process->flags);
        put_string(writer, process->name, strnlen(process->name, KPROF_NAME_MAX));
        if (process->unstacked)
            PUT(writer, process->unstacked);
    }
}

static void put_sample(struct dump_writer *writer, const struct sample *sample)
{
    if (sample->frame) {
        put_stack(writer, sample);
        return;
    }
    begin_item(writer,
               sample->is_bin         ? KPROF_RECORD_BINS
               : sample->coarse_bytes ? KPROF_RECORD_COARSE
                                      : KPROF_RECORD_SAMPLES,
               sample->cpu);
    put_place(writer, sample->image, sample->address);
    if (sample->coarse_bytes)
        PUT(writer, sample->coarse_bytes);
    PUT(writer, sample->amount);
}

static void put_counts(struct dump_writer *writer)
{
    const struct profile *profile = writer->profile;

    EACH (counter, profile->counters) {
        begin_item(writer, KPROF_RECORD_COUNTERS, counter->cpu);
        PUT(writer, counter->id, counter->value);
    }
    EACH (sample, profile->samples)
        if (sample->measure == TIME_MEASURE)
            put_sample(writer, sample);
    EACH (arc, profile->arcs) {
        begin_item(writer, KPROF_RECORD_ARCS, arc->cpu);
        PUT(writer, arc->origin);
        if (arc->origin == KPROF_FROM_SITE)
            put_place(writer, arc->site_image, arc->site);
        else
            PUT(writer, 0, 0);
        put_place(writer, arc->image, arc->callee);
        PUT(writer, arc->calls);
    }
    EACH (block, profile->blocks) {
        begin_item(writer, KPROF_RECORD_BLOCKS, KPROF_ANY_CPU);
        put_place(writer, block->image, block->address);
        PUT(writer, block->runs);
    }
}

static void put_label(struct dump_writer *writer, const char *text)
{
    put_string(writer, text, strlen(text));
}

static void put_amount(struct dump_writer *writer, const struct sample *sample, uint32_t thread)
{
    if (begin_item(writer, KPROF_RECORD_AMOUNTS, sample->cpu))
        PUT(writer, sample->measure);
    PUT(writer, writer->frame_numbers[sample->frame]);
    if (sample->frame)
        PUT(writer, thread);
    else
        put_place(writer, sample->image, sample->address);
    PUT(writer, sample->key, sample->amount);
}

static void put_bills(struct dump_writer *writer, const struct sample *sample, uint32_t thread)
{
    begin_item(writer, KPROF_RECORD_BILLS, sample->cpu);
    PUT(writer, sample->measure, writer->frame_numbers[sample->frame]);
    if (sample->frame)
        PUT(writer, thread);
    else
        PUT(writer, sample->image + 1, sample->address - writer->ranges[sample->image].first);
    PUT(writer, sample->key, sample->bills.count, sample->amount, sample->bills.max);
}

static void put_buckets_and_key_names(struct dump_writer *writer)
{
    EACH (bucket, writer->profile->buckets) {
        begin_item(writer, KPROF_RECORD_HISTOGRAM, bucket->measure);
        PUT(writer, bucket->least, bucket->most - bucket->least, bucket->count);
    }
    EACH (name, writer->profile->key_names) {
        begin_record(writer, KPROF_RECORD_KEY_NAME);
        PUT(writer, KPROF_KEY_NUMBER(name->number));
        put_label(writer, name->text);
    }
}

/* All its stacks come first, so that each kind of record runs on. */
static void put_measure(struct dump_writer *writer, uint32_t index)
{
    const struct measure *measure = &writer->profile->measures.items[index];
    uint32_t *threads = allocate(writer->profile->samples.count, sizeof *threads);

    EACH (sample, writer->profile->samples) {
        if (sample->measure == index && sample->frame) {
            put_frame(writer, sample->cpu, sample->frame);
            threads[sample - writer->profile->samples.items] = put_thread(writer, sample);
        }
    }
    begin_record(writer, KPROF_RECORD_MEASURE);
    PUT(writer, index,
        (measure->is_sampled ? KPROF_MEASURE_SAMPLED : 0) |
            (measure->is_by_function ? KPROF_MEASURE_BY_FUNCTION : 0) |
            (measure->has_object_keys ? KPROF_MEASURE_OBJECTS : 0) |
            (measure->is_billed ? KPROF_MEASURE_BILLED : 0),
        measure->sample_hz);
    put_label(writer, measure->name);
    put_label(writer, measure->unit);
    put_label(writer, measure->key);
    if (measure->key_bias)
        PUT(writer, measure->key_bias);
    EACH (sample, writer->profile->samples)
        if (sample->measure == index)
            (measure->is_billed ? put_bills : put_amount)(
                writer, sample, threads[sample - writer->profile->samples.items]);
    free(threads);
}

static void put_gcda(struct dump_writer *writer, const struct gcda *gcda, size_t number)
{
    size_t length = strlen(gcda->path);

    for (size_t done = 0; gcda->has_path && done < length; done += PAYLOAD_BYTES / 2) {
        begin_record(writer, KPROF_RECORD_GCDA_PATH);
        PUT(writer, number, gcda->run, length, done);
        put_string(writer, gcda->path + done, strnlen(gcda->path + done, PAYLOAD_BYTES / 2));
    }
    for (size_t index = 0; index < gcda->words.count; index++) {
        if (index == 0 || writer->used + ITEM_BYTES_MAX >= PAYLOAD_BYTES) {
            begin_record(writer, KPROF_RECORD_GCDA_WORDS);
            PUT(writer, number, index);
        }
        PUT(writer, gcda->words.items[index]);
    }
}

static void put_damage(struct dump_writer *writer, const struct damage *damage)
{
    if (!damage->inputs)
        return;
    begin_record(writer, KPROF_RECORD_DAMAGE);
    PUT(writer, damage->inputs, damage->cut_inputs, damage->lost_records, damage->kept_records,
        damage->lost_lines, damage->unreadable_bytes);
}

static void put_run(struct dump_writer *writer, const struct run *run)
{
    const uint64_t items[KPROF_RUN_ITEMS] = {
        [KPROF_RUN_FLAGS] = run->flags,
        [KPROF_RUN_CYCLES] = run->nanoseconds,
        [KPROF_RUN_CYCLES_HZ] = run->nanoseconds || run->lap_ns ? NANOSECOND_HZ : 0,
        [KPROF_RUN_CYCLES_MAX] = run->lap_ns ? run->lap_ns - 1 : 0,
        [KPROF_RUN_TICKS_DUE] = run->ticks_due,
        [KPROF_RUN_TICKS_SHORT] = run->ticks_short,
        [KPROF_RUN_TICKS_OVER] = run->ticks_over,
        [KPROF_RUN_RETURNS] = run->returns,
        [KPROF_RUN_UNMATCHED_RETURNS] = run->unmatched_returns,
        [KPROF_RUN_GUESSED_THREADS] = run->guessed_threads,
    };

    for (unsigned id = 0; id < KPROF_RUN_ITEMS; id++) {
        if (items[id]) {
            begin_item(writer, KPROF_RECORD_RUN, 0);
            PUT(writer, id, items[id]);
        }
    }
}

const char *profile_write_dump(FILE *file, const struct profile *profile)
{
    struct dump_writer writer = {.file = file,
                                 .profile = profile,
                                 .nodes = allocate(KPROF_ANY_CPU + 1, sizeof(uint32_t)),
                                 .frame_numbers =
                                     allocate(profile->frames.count + 1, sizeof(uint32_t)),
                                 .ranges = allocate(profile->images.count, sizeof *writer.ranges)};
    const struct target *target = &profile->target;
    bool fits = !profile->recordings.count && profile->measures.count <= KPROF_MEASURES_MAX &&
                span_images(&writer);

    if (fits) {
        fprintf(file, "%s%c%c", KPROF_DUMP_MAGIC, KPROF_DUMP_VERSION, 0);
        begin_record(&writer, KPROF_RECORD_SYSTEM);
        PUT(&writer, target->machine, target->word_bytes, target->big_endian, profile->cpus,
            profile->mode);
        if (time_measure(profile)->is_sampled)
            PUT(&writer, time_measure(profile)->sample_hz);
        else
            PUT(&writer, 0, amount_per_second(time_measure(profile)), 1);
        put_images(&writer);
        put_damage(&writer, &profile->damage);
        put_run(&writer, &profile->run);
        put_counts(&writer);
        for (uint32_t index = TIME_MEASURE + 1; index < profile->measures.count; index++)
            put_measure(&writer, index);
        put_buckets_and_key_names(&writer);
        put_processes(&writer);
        for (size_t number = 0; number < profile->gcdas.count; number++)
            put_gcda(&writer, &profile->gcdas.items[number], number);
        begin_record(&writer, KPROF_RECORD_END);
        PUT(&writer, writer.records);
        begin_record(&writer, 0);
    }
    free(writer.ranges);
    free(writer.nodes);
    free(writer.frame_numbers);
    if (profile->recordings.count)
        return "a dump cannot hold a sum of traces; give the dumps themselves to the other verbs, "
               "or leave the traces out with --use counts";
    return fits ? NULL : "there are too many images or measures, or an image spans more than 4 GiB";
}
