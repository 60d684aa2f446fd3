/* Sums profiles. */
#include <string.h>

#include "profile.h"

static uint32_t merge_image(struct profile *sum, size_t earlier, const struct image *image)
{
    struct image copy = *image;

    for (uint32_t index = 0; index < earlier; index++) {
        struct image *other = &sum->images.items[index];

        if (!is_same_image(other, image))
            continue;
        for (int marker = 0; marker < KPROF_MARKERS; marker++)
            if (!other->markers[marker])
                other->markers[marker] = image->markers[marker];
        return index;
    }
    copy.name = format_text("%s", image->name);
    PUSH(sum->images, copy);
    return (uint32_t)sum->images.count - 1;
}

/* Time without amounts says nothing of how it would have been measured. */
static char *merge_measure(struct profile *sum, const struct profile *part, uint32_t index,
                           uint32_t *place)
{
    const struct measure *measure = &part->measures.items[index];
    bool is_unused = index == TIME_MEASURE && !has_amounts(part, index);

    *place = find_measure(sum, measure->name);
    if (*place == NO_MEASURE && sum->measures.count == MEASURES_MAX)
        return format_text("with it there are more than %d measures, the limit", MEASURES_MAX);
    if (*place == NO_MEASURE) {
        *place = (uint32_t)sum->measures.count;
        PUSH(sum->measures, *measure);
    } else if (index == TIME_MEASURE && !has_amounts(sum, index)) {
        if (!is_unused || amount_per_second(measure))
            sum->measures.items[index] = *measure;
    } else if (!is_unused) {
        sum->measures.items[*place].is_by_function |= measure->is_by_function;
        return measure_mismatch(&sum->measures.items[*place], measure);
    }
    return NULL;
}

static char *merge_system(struct profile *sum, const struct profile *part)
{
    const struct target *a = &sum->target, *b = &part->target;

    if (sum->images.count && (a->word_bytes != b->word_bytes || a->big_endian != b->big_endian ||
                              (a->machine && b->machine && a->machine != b->machine)))
        return format_text("it is from another kind of CPU than the files before it");
    if (!a->machine)
        sum->target = *b;
    if (part->cpus > sum->cpus)
        sum->cpus = part->cpus;
    sum->mode |= part->mode;
    run_add(&sum->run, has_amounts(sum, TIME_MEASURE), &part->run, has_amounts(part, TIME_MEASURE));
    return NULL;
}

static void merge_frames(struct profile *sum, const struct profile *part, const uint32_t *images)
{
    uint32_t frames = (uint32_t)sum->frames.count;

    EACH (process, part->processes) {
        struct process copy = *process;

        copy.name = format_text("%s", process->name);
        PUSH(sum->processes, copy);
    }
    EACH (frame, part->frames) {
        struct frame copy = *frame;

        copy.parent += copy.parent ? frames : 0;
        if (copy.image != NO_IMAGE)
            copy.image = images[copy.image];
        PUSH(sum->frames, copy);
    }
}

static void merge_recording(struct profile *sum, const struct recording *recording,
                            const uint32_t *images)
{
    struct recording copy = {.source = recording->source,
                             .cycle_hz = recording->cycle_hz,
                             .has_gap = recording->has_gap};

    EACH (slot, recording->slots)
        PUSH(copy.slots, *slot);
    EACH (slot, copy.slots)
        slot->index = images[slot->index];
    EACH (extent, recording->extents)
        PUSH(copy.extents, *extent);
    EACH (counter, recording->counters)
        PUSH(copy.counters, *counter);
    EACH (label, recording->labels)
        PUSH(copy.labels, *label);
    EACH (thread, recording->threads)
        PUSH(copy.threads, *thread);
    PUSH(sum->recordings, copy);
}

static void merge_gcdas(struct profile *sum, const struct profile *part)
{
    uint32_t runs = sum->gcdas.count ? sum->gcdas.items[sum->gcdas.count - 1].run + 1 : 0;

    EACH (gcda, part->gcdas) {
        struct gcda copy = {.run = runs + gcda->run,
                            .has_path = gcda->has_path,
                            .path = format_text("%s", gcda->path)};

        EACH (word, gcda->words)
            PUSH(copy.words, *word);
        PUSH(sum->gcdas, copy);
    }
}

/* Objects keep their link addresses, wherever each run had its kernel. */
static uint64_t moved_key(const struct profile *part, const struct sample *sample,
                          const struct measure *in_sum)
{
    const struct measure *own = &part->measures.items[sample->measure];

    return own->has_object_keys && sample->key && !find_key_name(part, sample->key)
               ? sample->key - own->key_bias + in_sum->key_bias
               : sample->key;
}

char *profile_add(struct profile *sum, const struct profile *part)
{
    size_t earlier_images = sum->images.count;
    uint32_t frames = (uint32_t)sum->frames.count, *images;
    uint32_t processes = (uint32_t)sum->processes.count;
    uint32_t measures[MEASURES_MAX];
    char *problem = merge_system(sum, part);

    for (uint32_t index = 0; !problem && index < part->measures.count; index++)
        problem = merge_measure(sum, part, index, &measures[index]);
    if (problem)
        return problem;
    sum->slicing.bounds.count = 0; /* two runs share no clock */
    images = allocate(part->images.count, sizeof *images);
    for (size_t index = 0; index < part->images.count; index++)
        images[index] = merge_image(sum, earlier_images, &part->images.items[index]);
    merge_frames(sum, part, images);
    EACH (sample, part->samples) {
        struct sample copy = *sample;

        copy.measure = measures[copy.measure];
        copy.key = moved_key(part, sample, &sum->measures.items[copy.measure]);
        copy.image = copy.image == NO_IMAGE ? NO_IMAGE : images[copy.image];
        copy.process += copy.frame && copy.process < OTHER_PROCESSES ? processes : 0;
        copy.frame += copy.frame ? frames : 0;
        PUSH(sum->samples, copy);
    }
    EACH (bucket, part->buckets)
        PUSH(sum->buckets, (struct bucket){measures[bucket->measure], bucket->least, bucket->most,
                                           bucket->count});
    EACH (name, part->key_names)
        PUSH(sum->key_names, *name);
    sort_key_names(sum);
    EACH (arc, part->arcs) {
        struct arc copy = *arc;

        copy.image = images[copy.image];
        copy.site_image = copy.origin == KPROF_FROM_SITE ? images[copy.site_image] : KERNEL_IMAGE;
        PUSH(sum->arcs, copy);
    }
    EACH (block, part->blocks)
        PUSH(sum->blocks, (struct block){images[block->image], block->address, block->runs});
    EACH (counter, part->counters)
        PUSH(sum->counters, *counter);
    EACH (recording, part->recordings)
        merge_recording(sum, recording, images);
    merge_gcdas(sum, part);
    EACH (remark, part->remarks)
        add_remark(sum, format_text("%s", *remark));
    damage_add(&sum->damage, &part->damage);
    free(images);
    return NULL;
}
