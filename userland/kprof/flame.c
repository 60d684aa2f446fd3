#include "flame.h"

#include <string.h>

#include "base/text.h"
#include "destination.h"
#include "page/frames.h"
#include "page/page.h"
#include "preparation.h"

enum {
    NEW,
    OLD
};

/* A profile with all its measures, and the analysis of a copy that has only one. */
struct side {
    struct subject subject;
    note_list notes; /* for every measure */
    char *name;
    uint32_t first_measure;

    struct profile copy;
    struct analysis analysis;
};

struct flame {
    const struct command *command;
    struct inputs *inputs;
    struct side sides[2];
    size_t count;
    struct page *page;
    bool is_spoiled;
};

static char *name_profiles(const struct input_file *first, size_t count)
{
    const char *name =
        strcmp(first->path, "-") == 0 ? "standard input" : without_folder(first->path);

    return count > 1       ? format_text("%s and %zu more", name, count - 1)
           : first->number ? format_text("%s, dump %zu", name, first->number)
                           : format_text("%s", name);
}

/* Runs that are compared often lie in two folders, under one name. */
static void tell_apart(struct side *side, const char *path)
{
    const char *name = without_folder(path), *folder = name - (name > path);
    char *longer;

    while (folder > path && folder[-1] != '/')
        folder--;
    longer = format_text("%.*s%s", (int)(name - folder), folder, side->name);
    free(side->name);
    side->name = longer;
}

static bool load_side(struct flame *flame, struct side *side, size_t first, size_t count)
{
    struct profile *profile = &side->subject.profile;
    struct selection selection = flame->command->selection;

    side->name = name_profiles(&flame->inputs->profiles.items[first], count);
    if (!inputs_load(flame->inputs, first, count, &side->subject))
        return false;
    EACH (doubt, side->subject.doubts)
        PUSH(side->notes, format_text("%s", *doubt));
    selection.keeps_all = true;
    side->first_measure = select_measure(profile, selection, &side->notes);
    return side->first_measure != NO_MEASURE &&
           has_keys_if_needed(flame->command, &profile->measures.items[side->first_measure]);
}

static bool load_sides(struct flame *flame)
{
    struct inputs *inputs = flame->inputs;
    struct side *sides = flame->sides;
    size_t old = flame->count > 1 ? split_for_diff(inputs) : 0;

    if (flame->count > 1 && (!old || !load_side(flame, &sides[OLD], 0, old)))
        return false;
    if (!load_side(flame, &sides[NEW], old, inputs->profiles.count - old))
        return false;
    if (old && strcmp(sides[OLD].name, sides[NEW].name) == 0) {
        tell_apart(&sides[OLD], inputs->profiles.items[0].path);
        tell_apart(&sides[NEW], inputs->profiles.items[old].path);
    }
    return true;
}

static void free_notes(note_list notes)
{
    EACH (note, notes)
        free(*note);
    free(notes.items);
}

static bool has_counted_measure(const struct profile *profile)
{
    for (uint32_t index = 0; index < profile->measures.count; index++)
        if (!is_from_trace(&profile->measures.items[index]) && is_measure_present(profile, index))
            return true;
    return false;
}

static bool analyse_side(const struct flame *flame, struct side *side, uint32_t measure)
{
    const struct profile *whole = &side->subject.profile;
    struct selection selection = {.measure = whole->measures.items[measure].name};
    note_list notes = {0}, on_other_sheets = {0};

    EACH (note, side->notes)
        PUSH(notes, format_text("%s", *note));
    side->copy = profile_copy(whole);
    measure = select_measure(&side->copy, selection,
                             has_counted_measure(whole) ? &on_other_sheets : &notes);
    free_notes(on_other_sheets);
    return analyse_measure(flame->command, &side->copy, side->subject.elves, measure, notes,
                           &side->analysis);
}

static void put_sheet(struct flame *flame, bool has_common_unit)
{
    struct page_side sides[2];
    const char *problem;

    for (size_t index = 0; index < flame->count; index++)
        sides[index] = (struct page_side){&flame->sides[index].analysis, flame->sides[index].name};
    problem = page_add_sheet(flame->page, sides, flame->count, has_common_unit);
    if (problem)
        warn("cannot follow the trace: %s", problem);
    flame->is_spoiled |= problem != NULL;
}

/* Only the sheet that the page opens with has a say in the messages and the exit status. */
static bool add_sheet(struct flame *flame, const uint32_t measures[2], bool is_first)
{
    static const char *const prefixes[] = {"kprof: ", "kprof: old: "};
    struct side *sides = flame->sides;
    struct comparison comparison = {0};
    bool is_pair = flame->count > 1;
    bool ok = analyse_side(flame, &sides[NEW], measures[NEW]) &&
              (!is_pair || (analyse_side(flame, &sides[OLD], measures[OLD]) &&
                            compare_profiles(&comparison, &sides[OLD].analysis,
                                             &sides[NEW].analysis, flame->command->diff)));

    if (ok)
        put_sheet(flame, comparison.has_common_unit);
    comparison_free(&comparison);
    for (int index = is_pair ? OLD : NEW; index >= NEW; index--) {
        if (is_first)
            admit_damage(flame->inputs, &sides[index].analysis);
        if (is_first && ok)
            print_notes(stderr, &sides[index].analysis, prefixes[index]);
        analysis_free(&sides[index].analysis);
        sides[index].analysis = (struct analysis){0};
        profile_free(&sides[index].copy);
    }
    return ok;
}

static void add_other_sheets(struct flame *flame)
{
    const struct profile *new = &flame->sides[NEW].subject.profile;
    const struct profile *old = flame->count > 1 ? &flame->sides[OLD].subject.profile : new;

    for (uint32_t index = 0; index < new->measures.count; index++) {
        uint32_t measures[2] = {index, find_measure(old, new->measures.items[index].name)};

        if (index != flame->sides[NEW].first_measure && is_measure_present(new, index) &&
            measures[OLD] != NO_MEASURE && is_measure_present(old, measures[OLD]))
            add_sheet(flame, measures, false);
    }
}

bool make_flame(const struct command *command, struct inputs *inputs)
{
    struct flame flame = {command, inputs, .count = compares_two(command) ? 2 : 1,
                          .page = page_open(!command->omits_source)};
    struct command saving = *command;
    bool ok = load_sides(&flame) && add_sheet(&flame,
                                              (uint32_t[]){flame.sides[NEW].first_measure,
                                                           flame.sides[OLD].first_measure},
                                              true);

    if (ok)
        add_other_sheets(&flame);
    saving.export.page = flame.page;
    ok = ok && !flame.is_spoiled && save_result(&saving, NULL);
    page_close(flame.page);
    for (int index = NEW; index <= OLD; index++) {
        subject_free(&flame.sides[index].subject);
        free_notes(flame.sides[index].notes);
        free(flame.sides[index].name);
    }
    return ok;
}
