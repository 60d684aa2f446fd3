/* With `--dump all`, or more than one --dump, each dump of a log becomes a profile of its own. */
#include "../base/text.h"
#include "choice.h"
#include "inputs.h"

bool wants_several_dumps(const struct inputs *inputs)
{
    return inputs->wanted_dumps.count > 1 ||
           (inputs->wanted_dumps.count && inputs->wanted_dumps.items[0] == ALL_DUMPS);
}

static void add_dump(struct inputs *inputs, const struct input_file *file, size_t number)
{
    struct input_file part = {.path = file->path, file->kind, file->source, .is_borrowed = true};

    if (file->dumps.count > 1)
        part.number = number;
    if (file->dumps.count)
        narrow_to_dump(&part.source, &file->dumps.items[number - 1]);
    PUSH(inputs->profiles, part);
}

/* One that cannot be read at all is left out, as damage to the first that can. */
static bool add_all_dumps(struct inputs *inputs, const struct input_file *file)
{
    size_t first = inputs->profiles.count;
    struct damage lost = {0};

    for (size_t index = 0; index < file->dumps.count; index++) {
        const struct found_dump *dump = &file->dumps.items[index];

        if (dump->is_out_of_range)
            continue;
        if (try_reading(file->source, dump) != READ_FAILED) {
            add_dump(inputs, file, index + 1);
            continue;
        }
        warn("%s, dump %zu: too little of it is left to read", file->path, index + 1);
        damage_add(&lost, &(struct damage){.inputs = 1,
                                           .cut_inputs = 1,
                                           .lost_lines = dump->lost_lines,
                                           .unreadable_bytes = dump->length});
    }
    if (inputs->profiles.count > first)
        inputs->profiles.items[first].lost_beside = lost;
    return inputs->profiles.count > first;
}

/* A file that is no log or memory image holds one profile. */
static bool add_wanted(struct inputs *inputs, const struct input_file *file, const size_t *wanted,
                       size_t count)
{
    size_t first = inputs->profiles.count, held = file->dumps.count ? file->dumps.count : 1;

    for (size_t index = 0; index < count; index++) {
        if (wanted[index] != ALL_DUMPS && wanted[index] > held) {
            warn("%s: there is no dump %zu: it holds only %zu", file->path, wanted[index], held);
            return false;
        }
        if (wanted[index] != ALL_DUMPS && file->dumps.count &&
            file->dumps.items[wanted[index] - 1].is_out_of_range) {
            warn("%s: " NOTHING_IN_RANGE, file->path, wanted[index]);
            return false;
        }
        if (wanted[index] != ALL_DUMPS || held == 1)
            add_dump(inputs, file, held == 1 ? 1 : wanted[index]);
        else if (!add_all_dumps(inputs, file))
            return false;
    }
    if (inputs->profiles.count - first > 1)
        warn("%s: summing %zu of its %zu dumps; a count that was not reset between them is in "
             "the sum more than once",
             file->path, inputs->profiles.count - first, held);
    return true;
}

static void set_files_aside(struct inputs *inputs)
{
    EACH (file, inputs->profiles)
        PUSH(inputs->split_files, *file);
    inputs->profiles.count = 0;
}

bool split_for_sum(struct inputs *inputs)
{
    if (!wants_several_dumps(inputs))
        return true;
    set_files_aside(inputs);
    EACH (file, inputs->split_files) {
        if (!file->dumps.count)
            add_dump(inputs, file, 1);
        else if (!add_wanted(inputs, file, inputs->wanted_dumps.items, inputs->wanted_dumps.count))
            return false;
    }
    return true;
}

size_t split_for_diff(struct inputs *inputs)
{
    const size_t *wanted = inputs->wanted_dumps.items;
    size_t files = inputs->profiles.count, old_count;

    if (!wants_several_dumps(inputs))
        return 1;
    set_files_aside(inputs);
    if (!add_wanted(inputs, inputs->split_files.items, wanted, 1))
        return 0;
    old_count = inputs->profiles.count;
    return add_wanted(inputs, &inputs->split_files.items[files - 1],
                      &wanted[inputs->wanted_dumps.count - 1], 1)
               ? old_count
               : 0;
}
