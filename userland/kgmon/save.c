/* Writes kprof.out, a gmon.out for each image, and the dump as text. */
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "../../kern/stream/text.h"
#include "../profile/gmon/gmon_write.h"
#include "kgmon.h"

/* The files hold kernel addresses. */
#define PRIVATE_MODE 0600

static bool kernel_has_copy;

static bool cannot_write(const char *path, const char *cause)
{
    return complain("cannot write %s: %s; %s", path, cause,
                    kernel_has_copy ? "the profile is still in the kernel's memory"
                                    : "the kernel has reset its counts, so only what was saved "
                                      "before is left");
}

static bool save_dump(const uint8_t *dump, size_t length)
{
    struct output output;
    const char *problem = open_result(&output, "kprof.out", PRIVATE_MODE);

    if (problem)
        return cannot_write("kprof.out", problem);
    fwrite(dump, 1, length, output.file);
    return output_commit(&output) || cannot_write(output.path, strerror(errno));
}

/* A module's name as part of a file name, in a form that no CPU number can take. */
static char *module_stem(const char *name)
{
    char *stem = format_text("%s%s", isalpha((unsigned char)name[0]) ? "" : "_", name);

    for (char *letter = stem; *letter; letter++)
        if (!isalnum((unsigned char)*letter))
            *letter = '_';
    return stem;
}

static char *module_part(const struct profile *profile, uint32_t image)
{
    char *stem = module_stem(profile->images.items[image].name), *part;
    unsigned namesakes = 0;

    for (uint32_t earlier = 1; earlier < image; earlier++) {
        char *other = module_stem(profile->images.items[earlier].name);

        namesakes += strcmp(other, stem) == 0;
        free(other);
    }
    part = namesakes ? format_text("-%s.%u", stem, namesakes + 1) : format_text("-%s", stem);
    free(stem);
    return part;
}

static char *gmon_path(const struct profile *profile, uint32_t image, uint32_t cpu)
{
    char *module = image == KERNEL_IMAGE ? copy_text("", 0) : module_part(profile, image);
    char *path = cpu == ALL_CPUS ? format_text("gmon%s.out", module)
                                 : format_text("gmon%s-%lu.out", module, (unsigned long)cpu);

    free(module);
    return path;
}

static bool save_image(const struct profile *profile, uint32_t image, uint32_t cpu,
                       const char *path)
{
    struct gmon_omissions omitted;
    struct output output;
    const char *problem = open_result(&output, path, PRIVATE_MODE);

    if (problem)
        return cannot_write(path, problem);
    problem =
        gmon_write(output.file, profile, (struct gmon_choice){image, cpu, TIME_MEASURE}, &omitted);
    if (problem) {
        output_discard(&output);
        return cannot_write(path, problem);
    }
    if (omitted.amount || omitted.calls)
        complain("%s lacks %llu samples and %llu calls: the image has no `elsewhere` symbol", path,
                 (unsigned long long)omitted.amount, (unsigned long long)omitted.calls);
    return output_commit(&output) || cannot_write(path, strerror(errno));
}

static bool save_cpu(const struct profile *profile, uint32_t cpu)
{
    bool saved = true;

    for (uint32_t image = 0; saved && image < profile->images.count; image++) {
        char *path = gmon_path(profile, image, cpu);

        saved = profile->images.items[image].is_user || save_image(profile, image, cpu, path);
        free(path);
    }
    return saved;
}

/* cpu is a number, ALL_CPUS for one merged file, or EACH_CPU. */
static bool save_gmon(const uint8_t *dump, size_t length, uint32_t cpu)
{
    struct profile profile = {0};
    char *problem = NULL;
    bool saved = profile_read_dump(&profile, dump, length, &problem) == READ_COMPLETE ||
                 complain("cannot read the kernel's dump: %s", problem);

    if (saved && cpu != ALL_CPUS && profile.arcs.count && profile.arcs.items->cpu == KPROF_ANY_CPU)
        complain("the CPUs share one arc table, so only the merged gmon.out can hold the calls");
    if (saved && cpu != EACH_CPU)
        saved = save_cpu(&profile, cpu);
    for (uint32_t each = 0; saved && cpu == EACH_CPU && each < profile.cpus; each++)
        saved = save_cpu(&profile, each);
    free(problem);
    profile_free(&profile);
    return saved;
}

static void put_character(int character)
{
    putchar(character);
}

static bool print_dump(const uint8_t *dump, size_t length)
{
    struct kprof_text text;

    kprof_text_open(&text, put_character);
    kprof_text_write(&text, dump, length);
    kprof_text_close(&text);
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           cannot_write("standard output", strerror(errno));
}

bool has_cpu(const struct options *options, const struct kprof_status *status)
{
    return options->cpu >= EACH_CPU || options->cpu < status->cpus ||
           complain("there is no CPU %lu; they are counted from 0 to %lu",
                    (unsigned long)options->cpu, (unsigned long)status->cpus - 1);
}

bool save_as_asked(const struct options *options, const uint8_t *dump, size_t length,
                   bool was_reset)
{
    kernel_has_copy = !was_reset;
    return (!options->write_dump || save_dump(dump, length)) &&
           (!options->write_gmon || save_gmon(dump, length, options->cpu)) &&
           (!options->print_dump || print_dump(dump, length));
}
