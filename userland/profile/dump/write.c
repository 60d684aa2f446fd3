/* Writes a profile back as a dump, with link addresses and so with no bias. */
#include <string.h>

#include "record_writer.h"

struct range {
    uint64_t first, last;
};

struct dump_writer {
    struct record_writer out;
    const struct profile *profile;
    struct range *ranges;               /* of the images, widened to hold every address */
    uint32_t *nodes;                    /* how many STACKS items each CPU has so far */
    uint32_t *frame_numbers;            /* of each of the profile's frames, once it is written */
    const struct sample *last_threaded; /* the sample for which `last_thread` was written */
    uint32_t last_thread;
};

static void put_place(struct dump_writer *writer, uint32_t image, uint64_t address)
{
    PUT(&writer->out, image, address - writer->ranges[image].first);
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

        begin_record(&writer->out, KPROF_RECORD_IMAGE);
        PUT(&writer->out, index,
            (image->removed ? KPROF_IMAGE_REMOVED : 0) | (image->is_user ? KPROF_IMAGE_USER : 0),
            range->first, range->last - range->first + 1, 0);
        put_string(&writer->out, image->name, strnlen(image->name, KPROF_NAME_MAX));
        put_string(&writer->out, image->build_id, image->build_id_bytes);
        if (image->checksum.bytes) {
            uint8_t words[KPROF_CHECKSUM_BYTES];

            store32(words, (uint32_t)(image->checksum.address - range->first));
            store32(words + 4, image->checksum.bytes);
            store32(words + 8, image->checksum.value);
            put_string(&writer->out, words, sizeof words);
        }
        for (unsigned id = 0; id < KPROF_MARKERS; id++) {
            if (image->markers[id]) {
                begin_item(&writer->out, KPROF_RECORD_MARKERS, index);
                PUT(&writer->out, id, image->markers[id]);
            }
        }
    }
}

/* Returns the item's number. Every item names its parent and its context. */
static uint32_t begin_node(struct dump_writer *writer, uint32_t cpu)
{
    uint32_t number = ++writer->nodes[cpu];

    if (begin_item(&writer->out, KPROF_RECORD_STACKS, cpu))
        PUT(&writer->out, number);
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
    PUT(&writer->out, frame->kind + KPROF_HAS_PARENT + KPROF_HAS_CONTEXT, number - parent);
    if (frame->image == NO_IMAGE)
        PUT(&writer->out, 0, frame->address);
    else
        PUT(&writer->out, frame->image + 1, frame->address - writer->ranges[frame->image].first);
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
    PUT(&writer->out, KPROF_FRAME_THREAD,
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

    PUT(&writer->out, KPROF_FRAME_COUNT + KPROF_HAS_PARENT + KPROF_HAS_CONTEXT, number - frame,
        thread, sample->amount);
}

static void put_processes(struct dump_writer *writer)
{
    const struct profile *profile = writer->profile;

    EACH (process, profile->processes) {
        begin_record(&writer->out, KPROF_RECORD_PROCESS);
        PUT(&writer->out, KPROF_PROCESS_FIRST + (uint64_t)(process - profile->processes.items),
            process->id, process->parent_id, process->flags);
        put_string(&writer->out, process->name, strnlen(process->name, KPROF_NAME_MAX));
        if (process->unstacked)
            PUT(&writer->out, process->unstacked);
    }
}

static void put_sample(struct dump_writer *writer, const struct sample *sample)
{
    if (sample->frame) {
        put_stack(writer, sample);
        return;
    }
    begin_item(&writer->out,
               sample->is_bin         ? KPROF_RECORD_BINS
               : sample->coarse_bytes ? KPROF_RECORD_COARSE
                                      : KPROF_RECORD_SAMPLES,
               sample->cpu);
    put_place(writer, sample->image, sample->address);
    if (sample->coarse_bytes)
        PUT(&writer->out, sample->coarse_bytes);
    PUT(&writer->out, sample->amount);
}

static void put_counts(struct dump_writer *writer)
{
    const struct profile *profile = writer->profile;

    EACH (counter, profile->counters) {
        begin_item(&writer->out, KPROF_RECORD_COUNTERS, counter->cpu);
        PUT(&writer->out, counter->id, counter->value);
    }
    EACH (sample, profile->samples)
        if (sample->measure == TIME_MEASURE)
            put_sample(writer, sample);
    EACH (arc, profile->arcs) {
        begin_item(&writer->out, KPROF_RECORD_ARCS, arc->cpu);
        PUT(&writer->out, arc->origin);
        if (arc->origin == KPROF_FROM_SITE)
            put_place(writer, arc->site_image, arc->site);
        else
            PUT(&writer->out, 0, 0);
        put_place(writer, arc->image, arc->callee);
        PUT(&writer->out, arc->calls);
    }
    EACH (block, profile->blocks) {
        begin_item(&writer->out, KPROF_RECORD_BLOCKS, KPROF_ANY_CPU);
        put_place(writer, block->image, block->address);
        PUT(&writer->out, block->runs);
    }
}

static void put_label(struct dump_writer *writer, const char *text)
{
    put_string(&writer->out, text, strlen(text));
}

static void put_amount(struct dump_writer *writer, const struct sample *sample, uint32_t thread)
{
    if (begin_item(&writer->out, KPROF_RECORD_AMOUNTS, sample->cpu))
        PUT(&writer->out, sample->measure);
    PUT(&writer->out, writer->frame_numbers[sample->frame]);
    if (sample->frame)
        PUT(&writer->out, thread);
    else
        put_place(writer, sample->image, sample->address);
    PUT(&writer->out, sample->key, sample->amount);
}

static void put_bills(struct dump_writer *writer, const struct sample *sample, uint32_t thread)
{
    begin_item(&writer->out, KPROF_RECORD_BILLS, sample->cpu);
    PUT(&writer->out, sample->measure, writer->frame_numbers[sample->frame]);
    if (sample->frame)
        PUT(&writer->out, thread);
    else
        PUT(&writer->out, sample->image + 1, sample->address - writer->ranges[sample->image].first);
    PUT(&writer->out, sample->key, sample->bills.count, sample->amount, sample->bills.max);
}

static void put_buckets_and_key_names(struct dump_writer *writer)
{
    EACH (bucket, writer->profile->buckets) {
        begin_item(&writer->out, KPROF_RECORD_HISTOGRAM, bucket->measure);
        PUT(&writer->out, bucket->least, bucket->most - bucket->least, bucket->count);
    }
    EACH (name, writer->profile->key_names) {
        begin_record(&writer->out, KPROF_RECORD_KEY_NAME);
        PUT(&writer->out, KPROF_KEY_NUMBER(name->number));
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
    begin_record(&writer->out, KPROF_RECORD_MEASURE);
    PUT(&writer->out, index,
        (measure->is_sampled ? KPROF_MEASURE_SAMPLED : 0) |
            (measure->is_by_function ? KPROF_MEASURE_BY_FUNCTION : 0) |
            (measure->has_object_keys ? KPROF_MEASURE_OBJECTS : 0) |
            (measure->is_billed ? KPROF_MEASURE_BILLED : 0),
        measure->sample_hz);
    put_label(writer, measure->name);
    put_label(writer, measure->unit);
    put_label(writer, measure->key);
    if (measure->key_bias)
        PUT(&writer->out, measure->key_bias);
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
        begin_record(&writer->out, KPROF_RECORD_GCDA_PATH);
        PUT(&writer->out, number, gcda->run, length, done);
        put_string(&writer->out, gcda->path + done, strnlen(gcda->path + done, PAYLOAD_BYTES / 2));
    }
    for (size_t index = 0; index < gcda->words.count; index++) {
        if (index == 0 || writer->out.used + ITEM_BYTES_MAX >= PAYLOAD_BYTES) {
            begin_record(&writer->out, KPROF_RECORD_GCDA_WORDS);
            PUT(&writer->out, number, index);
        }
        PUT(&writer->out, gcda->words.items[index]);
    }
}

const char *profile_write_dump(FILE *file, const struct profile *profile)
{
    struct dump_writer writer = {.profile = profile,
                                 .nodes = allocate(KPROF_ANY_CPU + 1, sizeof(uint32_t)),
                                 .frame_numbers =
                                     allocate(profile->frames.count + 1, sizeof(uint32_t)),
                                 .ranges = allocate(profile->images.count, sizeof *writer.ranges)};
    const struct target *target = &profile->target;
    bool fits = !profile->recordings.count && profile->measures.count <= KPROF_MEASURES_MAX &&
                span_images(&writer);

    if (fits) {
        begin_dump(&writer.out, file);
        begin_record(&writer.out, KPROF_RECORD_SYSTEM);
        PUT(&writer.out, target->machine, target->word_bytes, target->big_endian, profile->cpus,
            profile->mode);
        if (time_measure(profile)->is_sampled)
            PUT(&writer.out, time_measure(profile)->sample_hz);
        else
            PUT(&writer.out, 0, amount_per_second(time_measure(profile)), 1);
        put_images(&writer);
        put_damage(&writer.out, &profile->damage);
        put_run(&writer.out, &profile->run);
        put_counts(&writer);
        for (uint32_t index = TIME_MEASURE + 1; index < profile->measures.count; index++)
            put_measure(&writer, index);
        put_buckets_and_key_names(&writer);
        put_processes(&writer);
        for (size_t number = 0; number < profile->gcdas.count; number++)
            put_gcda(&writer, &profile->gcdas.items[number], number);
        end_dump(&writer.out);
    }
    free(writer.ranges);
    free(writer.nodes);
    free(writer.frame_numbers);
    if (profile->recordings.count)
        return "a dump cannot hold a sum of traces; give the dumps themselves to the other verbs, "
               "or leave the traces out with --use counts";
    return fits ? NULL : "there are too many images or measures, or an image spans more than 4 GiB";
}
