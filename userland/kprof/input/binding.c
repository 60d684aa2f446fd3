/* Decides which ELF file belongs to which image. A wrong one would put wrong names on the counts.
 */
#include <string.h>
#include <sys/stat.h>

#include "../base/text.h"
#include "../elf/debug_file.h"
#include "identity.h"
#include "inputs.h"

static bool is_named_for(const struct elf_image *elf, const struct image *image)
{
    const char *name = last_name(elf->path);
    size_t length = strlen(image->name);

    return strncmp(name, image->name, length) == 0 && (name[length] == 0 || name[length] == '.');
}

static bool is_for_target(const struct elf_image *elf, const struct target *target)
{
    return elf->target.word_bytes == target->word_bytes &&
           elf->target.big_endian == target->big_endian &&
           (!target->machine || elf->target.machine == target->machine);
}

static bool has_build_id(const struct elf_image *elf, const struct image *image)
{
    return elf->build_id_bytes == image->build_id_bytes &&
           memcmp(elf->build_id, image->build_id, image->build_id_bytes) == 0;
}

static bool overlaps(const struct elf_image *elf, const struct image *image)
{
    EACH (section, elf->sections)
        if (section->address - image->start < image->bytes ||
            image->start - section->address < section->bytes)
            return true;
    return false;
}

/* A sum of several builds has several kernels. */
static bool is_kernel(const struct profile *profile, const struct image *image)
{
    return image == profile->images.items || image->markers[KPROF_MARKER_IDLE];
}

/* 0 if it cannot be the image's, and then *reason says what differs. */
static int fitness(const struct elf_image *elf, const struct profile *profile,
                   const struct image *image, const char **reason)
{
    enum likeness likeness;

    *reason = "CPU differs";
    if (!is_for_target(elf, &profile->target))
        return 0;
    *reason = "build ID differs";
    if (image->build_id_bytes)
        return has_build_id(elf, image);
    *reason = "addresses differ";
    if (!overlaps(elf, image) || !(is_named_for(elf, image) || is_kernel(profile, image)))
        return 0;
    likeness = compare_build(elf, image, reason);
    return likeness == LIKE_ANOTHER_BUILD ? 0 : 2 * (int)likeness + is_named_for(elf, image);
}

/* Among the first `count` of the ELF files. */
static struct elf_image *best_known(const struct inputs *inputs, size_t count,
                                    const struct profile *profile, const struct image *image,
                                    bool prefer_last)
{
    struct elf_image *best = NULL;
    int best_fitness = 0;

    for (size_t index = 0; index < count; index++) {
        const char *reason;
        int fit = fitness(inputs->elves.items[index], profile, image, &reason);

        if (fit > best_fitness || (fit && fit == best_fitness && prefer_last)) {
            best = inputs->elves.items[index];
            best_fitness = fit;
        }
    }
    return best;
}

static struct elf_image *search_folder(struct inputs *inputs, const char *folder,
                                       const struct profile *profile, const struct image *image)
{
    static const char *const places[][2] = {
        {"", ""}, {"", ".elf"}, {"", ".ko"}, {"bin/", ""}, {"bin/", ".ko"}};
    const size_t by_name = sizeof places / sizeof *places;
    struct elf_image *elf = NULL;

    for (size_t place = 0; !elf && place < by_name + !!image->build_id_bytes; place++) {
        char *path = place == by_name
                         ? build_id_path(folder, image->build_id, image->build_id_bytes)
                         : format_text("%s/%s%s%s", folder, places[place][0],
                                       last_name(image->name), places[place][1]);
        struct stat status;
        const char *problem;

        if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            elf = elf_open(path, &problem);
        if (elf)
            find_debug_file(elf, inputs->search.items, inputs->search.count);
        if (elf && !fitness(elf, profile, image, &problem)) {
            warn("passing over %s: it is another build than the profile's %s", path, image->name);
            elf_close(elf);
            elf = NULL;
        }
        free(path);
    }
    if (elf)
        PUSH(inputs->elves, elf);
    return elf;
}

static struct elf_image *search(struct inputs *inputs, const char *path,
                                const struct profile *profile, const struct image *image)
{
    char *beside = last_name(path) == path ? format_text(".")
                                           : copy_text(path, (size_t)(last_name(path) - path) - 1);
    struct elf_image *elf = NULL;

    EACH (folder, inputs->search)
        elf = elf ? elf : search_folder(inputs, *folder, profile, image);
    elf = elf ? elf : search_folder(inputs, beside, profile, image);
    free(beside);
    return elf;
}

static bool is_bound(const struct subject *subject, const struct elf_image *elf)
{
    for (size_t index = 0; index < subject->profile.images.count; index++)
        if (subject->elves[index] == elf)
            return true;
    return false;
}

/* A file that the user named, that was evidently meant for this image, and that fits none. */
static const struct elf_image *
find_impostor(const struct inputs *inputs, const struct subject *subject, const struct image *image)
{
    for (size_t index = 0; index < inputs->named_elves; index++) {
        const struct elf_image *elf = inputs->elves.items[index];

        if (!is_bound(subject, elf) &&
            (is_named_for(elf, image) || (image == subject->profile.images.items &&
                                          (overlaps(elf, image) || inputs->named_elves == 1))))
            return elf;
    }
    return NULL;
}

static void doubt_file(struct subject *subject, const struct image *image,
                       const struct elf_image *elf, const char *path)
{
    const char *reason;

    if (elf && !image->build_id_bytes && compare_build(elf, image, &reason) == LIKE_DOUBTFUL)
        PUSH(subject->doubts,
             format_text("%s may not be the %s of %s, so every name may be wrong: its %s.",
                         elf->path, image->name, path, reason));
}

bool bind_images(struct inputs *inputs, const char *const *paths, struct subject *subject,
                 struct binding binding)
{
    const struct profile *profile = &subject->profile;

    subject->elves = allocate(profile->images.count, sizeof(struct elf_image *));
    /* A file that was found for another profile is as good only if a build ID says so. */
    EACH (image, profile->images)
        subject->elves[image - profile->images.items] =
            best_known(inputs, image->build_id_bytes ? inputs->elves.count : inputs->named_elves,
                       profile, image, binding.prefers_last);
    for (size_t index = 0; index < profile->images.count; index++) {
        const struct image *image = &profile->images.items[index];
        struct elf_image **elf = &subject->elves[index];
        const struct elf_image *impostor = *elf ? NULL : find_impostor(inputs, subject, image);
        const char *reason;

        if (!*elf && (!impostor || binding.has_other_side))
            *elf = search(inputs, paths[index], profile, image);
        if (!*elf && impostor) {
            fitness(impostor, profile, image, &reason);
            warn("%s is not the %s of %s: its %s; give the file that was running", impostor->path,
                 image->name, paths[index], reason);
            return false;
        }
        if (!*elf)
            *elf = best_known(inputs, inputs->elves.count, profile, image, binding.prefers_last);
        doubt_file(subject, image, *elf, paths[index]);
    }
    return true;
}

static size_t addresses_within(const struct elf_image *elf, const struct profile *profile)
{
    size_t count = 0;

    EACH (sample, profile->samples)
        count +=
            overlaps(elf, &(struct image){.start = sample->address, .bytes = sample->coarse_bytes});
    EACH (arc, profile->arcs)
        count += elf_section_at(elf, arc->callee) != NULL;
    EACH (block, profile->blocks)
        count += elf_section_at(elf, block->address) != NULL;
    return count;
}

static void adopt_identity(struct profile *profile, const struct elf_image *elf)
{
    struct image *image = profile->images.items;
    const char *name = last_name(elf->path);

    free(image->name);
    image->name =
        copy_text(name, strrchr(name, '.') ? (size_t)(strrchr(name, '.') - name) : strlen(name));
    image->build_id_bytes = elf->build_id_bytes;
    memcpy(image->build_id, elf->build_id, elf->build_id_bytes);
    if (elf->sections.count) {
        image->start = elf->sections.items->address;
        image->bytes = elf->sections.items->bytes;
    }
    profile->target = elf->target;
}

/* A gmon.out names no program, so it takes the ELF file that holds most of its addresses. */
bool bind_gmon(struct inputs *inputs, const char *path, struct profile *profile, bool prefer_last)
{
    bool is_empty = !profile->samples.count && !profile->arcs.count && !profile->blocks.count;
    const struct elf_image *best = NULL;
    size_t most = 0;

    for (size_t index = 0; index < inputs->named_elves; index++) {
        const struct elf_image *elf = inputs->elves.items[index];
        size_t count =
            is_for_target(elf, &profile->target) ? addresses_within(elf, profile) + is_empty : 0;

        /* Near enough counts as a tie: two builds of one program differ a little in length. */
        if (count > most + most / 4 || (count && count + count / 4 >= most && prefer_last)) {
            best = elf;
            most = count;
        }
    }
    if (best)
        adopt_identity(profile, best);
    else if (inputs->named_elves)
        warn("%s is not a profile of %s%s: none of its addresses lie there", path,
             inputs->elves.items[0]->path,
             inputs->named_elves > 1 ? " or of the other ELF files" : "");
    return best || !inputs->named_elves;
}
