#include "inputs.h"

#include "../base/text.h"
#include "bins.h"

static bool add_elf(struct inputs *inputs, const char *path)
{
    const char *problem;
    struct elf_image *elf = elf_open(path, &problem);

    if (!elf) {
        warn("%s: cannot read this ELF file: %s", path, problem);
        return false;
    }
    PUSH(inputs->elves, elf);
    inputs->named_elves++;
    return true;
}

bool inputs_add(struct inputs *inputs, const char *path)
{
    struct input_file input = {
        .path = path, .range = inputs->range, .lists_dumps = wants_several_dumps(inputs)};
    char *problem = source_open(
        &input, inputs->wanted_dumps.count && !input.lists_dumps ? *inputs->wanted_dumps.items : 0);

    if (!problem && input.range.is_given && input.kind != SOURCE_ELF && !input.has_stream)
        problem = format_text("--from and --until need a log with a stream; this file has none");
    if (problem) {
        warn("%s: %s", path, problem);
        free(problem);
        source_close(&input.source);
        free(input.dumps.items);
        return false;
    }
    if (input.kind == SOURCE_ELF)
        return add_elf(inputs, path);
    PUSH(inputs->profiles, input);
    return true;
}

static void warn_about(const struct input_file *input, const char *problem, const char *amount)
{
    char number[32] = "";

    if (input->number)
        snprintf(number, sizeof number, ", dump %zu", input->number);
    warn("%s%s: %s%s%s", input->path, number, problem, amount ? "; using what is intact: " : "",
         amount ? amount : "");
}

static void close_input(struct input_file *input)
{
    if (!input->is_borrowed)
        source_close(&input->source);
    free(input->dumps.items);
    input->dumps = (found_dumps){0};
}

static bool read_profile(struct inputs *inputs, size_t index, struct profile *profile,
                         bool prefer_last)
{
    struct input_file *input = &inputs->profiles.items[index];
    struct target hint = inputs->elves.count ? inputs->elves.items[0]->target : (struct target){0};
    bool from_kernel = input->kind != SOURCE_GMON;
    char *problem = NULL;
    enum read_result result = from_kernel ? profile_read_source(profile, &input->source, &problem)
                                          : profile_read_gmon(profile, input->source.bytes,
                                                              input->source.length, hint, &problem);

    if (result == READ_DAMAGED) {
        char *amount = describe_damage(&profile->damage);

        warn_about(input, problem, amount);
        free(amount);
    } else if (result != READ_COMPLETE) {
        warn_about(input, problem, NULL);
    }
    damage_add(&profile->damage, &input->lost_beside);
    inputs->is_damaged |= result == READ_DAMAGED || input->lost_beside.inputs;
    free(problem);
    if (!from_kernel && result <= READ_DAMAGED)
        fit_probe_samples(profile, &input->source, inputs->elves.items, inputs->named_elves);
    if (!profile->recordings.count)
        close_input(input);
    return result <= READ_DAMAGED &&
           (from_kernel || bind_gmon(inputs, input->path, profile, prefer_last));
}

static bool add_profile(struct inputs *inputs, size_t index, struct profile *sum, bool prefer_last)
{
    struct profile part = {0};
    char *problem = NULL;
    bool ok =
        read_profile(inputs, index, &part, prefer_last) && !(problem = profile_add(sum, &part));

    if (problem)
        warn_about(&inputs->profiles.items[index], problem, NULL);
    free(problem);
    profile_free(&part);
    return ok;
}

bool inputs_load(struct inputs *inputs, size_t first, size_t count, struct subject *subject)
{
    VECTOR(const char *) paths = {0};
    bool ok = true;

    join_debug_files(inputs);
    for (size_t index = first; ok && index < first + count; index++) {
        ok = index == first ? read_profile(inputs, first, &subject->profile, first > 0)
                            : add_profile(inputs, index, &subject->profile, first > 0);
        while (paths.count < subject->profile.images.count)
            PUSH(paths, inputs->profiles.items[index].path);
    }
    ok = ok && bind_images(inputs, paths.items, subject,
                           (struct binding){first > 0, count < inputs->profiles.count});
    if (ok)
        trim_bins(&subject->profile, subject->elves);
    free(paths.items);
    return ok;
}

void subject_free(struct subject *subject)
{
    profile_free(&subject->profile);
    free(subject->elves);
    EACH (doubt, subject->doubts)
        free(*doubt);
    free(subject->doubts.items);
}

void inputs_free(struct inputs *inputs)
{
    EACH (elf, inputs->elves)
        elf_close(*elf);
    EACH (input, inputs->profiles)
        close_input(input);
    EACH (input, inputs->split_files)
        close_input(input);
    free(inputs->split_files.items);
    free(inputs->wanted_dumps.items);
    free(inputs->elves.items);
    free(inputs->profiles.items);
    free(inputs->search.items);
}
