#include "figures.h"

#include <string.h>

#include "../analyse/analyse.h"
#include "../base/map.h"
#include "../counts/false_callers.h"
#include "../report/groups.h"

static void list_groups(figure_list *list, const struct analysis *analysis, enum grouping by)
{
    group_list groups = group_amounts(analysis, by, NO_FUNCTION);

    EACH (group, groups)
        PUSH(*list,
             (struct figure){.name = format_text("%s", group->name), .amount = group->amount});
    groups_free(&groups);
}

static uint32_t *index_of_figure(struct map *indexes, struct map *callees,
                                 const struct figure *figure)
{
    uint32_t *callee = map_at_text(callees, figure->callee ? figure->callee : "", 0);

    if (*callee == MAP_ABSENT)
        *callee = (uint32_t)callees->count;
    return map_at_text(indexes, figure->name, *callee);
}

/* Every program has a main. To free. */
static char *name_of(const struct analysis *analysis, const struct function *function)
{
    if (function->realm != REALM_USER || !function->has_symbol)
        return format_text("%s", function->label);
    return format_text("%s [%s]", function->label,
                       analysis->profile->images.items[function->image].name);
}

/* Two moments are compared by name, and a module or a program may have been loaded twice. */
static void sum_namesakes(figure_list *list)
{
    struct map indexes = {0}, callees = {0};
    figure_list spent = {0};
    size_t kept = 0;

    EACH (figure, *list) {
        uint32_t *index = index_of_figure(&indexes, &callees, figure);

        if (*index >= kept) {
            *index = (uint32_t)kept;
            list->items[kept++] = *figure;
            continue;
        }
        list->items[*index].amount += figure->amount;
        list->items[*index].total += figure->total;
        list->items[*index].calls += figure->calls;
        PUSH(spent, *figure);
    }
    list->count = kept;
    EACH (figure, spent) {
        free(figure->name);
        free(figure->callee);
    }
    free(spent.items);
    map_free(&indexes);
    map_free(&callees);
}

/* Without stacks, totals are estimates, and the difference of two would mean nothing. */
static void list_figures(struct figures *figures, const struct analysis *analysis)
{
    const struct function *functions = analysis->functions.items;
    bool has_stacks = analysis->shown->has_stacks;

    figures->measure = *analysis->shown->measure;
    figures->total = analysis->shown->total;
    figures->has_stacks = has_stacks;
    figures->has_calls = count_calls(analysis);
    EACH (function, analysis->functions)
        if (!function->is_hidden)
            PUSH(figures->lists[LIST_FUNCTIONS],
                 (struct figure){name_of(analysis, function), NULL, function->self,
                                 has_stacks ? whole_amount(function->total) : 0,
                                 function->calls + function->recursive_calls});
    EACH (edge, analysis->edges)
        PUSH(figures->lists[LIST_CALLERS],
             (struct figure){name_of(analysis, &functions[edge->caller]),
                             name_of(analysis, &functions[edge->callee]),
                             has_stacks ? whole_amount(edge->amount) : 0, 0, edge->calls});
    sum_namesakes(&figures->lists[LIST_FUNCTIONS]);
    sum_namesakes(&figures->lists[LIST_CALLERS]);
    list_groups(&figures->lists[LIST_THREADS], analysis, BY_THREAD);
    if (figures->measure.key[0])
        list_groups(&figures->lists[LIST_KEYS], analysis, BY_KEY);
    EACH (note, analysis->notes)
        PUSH(figures->notes, format_text("%s", *note));
}

static const char *list_choices(struct figures *figures, const struct profile *profile,
                                const char *wanted)
{
    const char *found = NULL;

    for (uint32_t index = 0; index < profile->measures.count; index++) {
        if (!is_measure_present(profile, index))
            continue;
        PUSH(figures->choices, profile->measures.items[index]);
        if (wanted && strcmp(profile->measures.items[index].name, wanted) == 0)
            found = wanted;
    }
    return found;
}

static bool analyse_subject(struct figures *figures, struct subject *subject, const char *wanted,
                            bool insists, struct filter filter)
{
    const char *found = list_choices(figures, &subject->profile, wanted);
    struct analysis analysis = {0};
    note_list advice = {0}; /* on options, where top has keys */
    uint32_t measure = select_measure(
        &subject->profile, (struct selection){.measure = insists ? wanted : found}, &advice);
    bool ok = measure != NO_MEASURE;

    figures->is_running = subject->profile.mode;
    EACH (doubt, subject->doubts)
        PUSH(figures->notes, format_text("%s", *doubt));
    if (ok) {
        char *doubt = disown_false_calls(&subject->profile, subject->elves);

        if (doubt)
            PUSH(figures->notes, doubt);
        ok = analyse(&analysis, &subject->profile, subject->elves, measure,
                     (struct analysis_options){.filter = filter});
    }
    if (ok)
        list_figures(figures, &analysis);
    analysis_free(&analysis);
    EACH (note, advice)
        free(*note);
    free(advice.items);
    return ok;
}

/* ELF files that had to be found are closed again, or each turn would add to them. */
static bool figures_of_dump(struct figures *figures, const struct held_dump *dump,
                            const char *measure, bool insists, const struct top_options *options,
                            struct inputs *inputs)
{
    struct subject subject = {0};
    bool ok;

    inputs->profiles.count = 0;
    PUSH(inputs->profiles,
         (struct input_file){.path = options->source,
                             .kind = SOURCE_FOUND_DUMP,
                             .source = {.bytes = (uint8_t *)dump->bytes, .length = dump->length},
                             .is_borrowed = true});
    ok = inputs_load(inputs, 0, 1, &subject) &&
         analyse_subject(figures, &subject, measure, insists, options->filter);
    subject_free(&subject);
    while (inputs->elves.count > inputs->named_elves)
        elf_close(inputs->elves.items[--inputs->elves.count]);
    return ok;
}

static uint64_t less(uint64_t amount, uint64_t part)
{
    return amount > part ? amount - part : 0;
}

static void subtract_list(figure_list *list, const figure_list *earlier)
{
    struct map indexes = {0}, callees = {0};

    EACH (figure, *earlier)
        *index_of_figure(&indexes, &callees, figure) = (uint32_t)(figure - earlier->items);
    EACH (figure, *list) {
        uint32_t index = *index_of_figure(&indexes, &callees, figure);

        if (index >= earlier->count)
            continue;
        figure->amount = less(figure->amount, earlier->items[index].amount);
        figure->total = less(figure->total, earlier->items[index].total);
        figure->calls = less(figure->calls, earlier->items[index].calls);
    }
    map_free(&indexes);
    map_free(&callees);
}

/* Counts only rise, so one that fell shows a reset in between. */
static bool follows(const struct figures *figures, const struct figures *earlier)
{
    struct map indexes = {0};
    const figure_list *list = &figures->lists[LIST_FUNCTIONS];
    bool has_risen = strcmp(figures->measure.name, earlier->measure.name) == 0 &&
                     figures->total >= earlier->total;

    EACH (figure, *list)
        *map_at_text(&indexes, figure->name, 0) = (uint32_t)(figure - list->items);
    EACH (figure, earlier->lists[LIST_FUNCTIONS]) {
        uint32_t index = map_get_text(&indexes, figure->name, 0);

        has_risen &= index >= list->count || list->items[index].amount >= figure->amount;
    }
    map_free(&indexes);
    return has_risen;
}

static int compare_figures(const void *a, const void *b)
{
    const struct figure *left = a, *right = b;

    return left->amount != right->amount ? COMPARE(right->amount, left->amount)
           : left->total != right->total ? COMPARE(right->total, left->total)
           : left->calls != right->calls ? COMPARE(right->calls, left->calls)
                                         : strcmp(left->name, right->name);
}

bool work_out_figures(struct figures *figures, const struct moment *moment, const char *measure,
                      bool insists, const struct top_options *options, struct inputs *inputs)
{
    struct figures earlier = {0};

    *figures = (struct figures){.seconds = moment->base.bytes ? 0 : moment->seconds};
    if (!figures_of_dump(figures, &moment->now, measure, insists, options, inputs))
        return false;
    /* A ring in memory has only recent events anyway. */
    if (moment->base.bytes && !is_from_trace(&figures->measure) &&
        figures_of_dump(&earlier, &moment->base, figures->measure.name, false, options, inputs) &&
        follows(figures, &earlier)) {
        figures->seconds = moment->seconds;
        figures->total -= earlier.total;
        for (int listing = 0; listing < LISTINGS; listing++)
            subtract_list(&figures->lists[listing], &earlier.lists[listing]);
    }
    figures_free(&earlier);
    for (int listing = 0; listing < LISTINGS; listing++)
        SORT(figures->lists[listing], compare_figures);
    return true;
}

void figures_free(struct figures *figures)
{
    for (int listing = 0; listing < LISTINGS; listing++) {
        EACH (figure, figures->lists[listing]) {
            free(figure->name);
            free(figure->callee);
        }
        free(figures->lists[listing].items);
    }
    EACH (note, figures->notes)
        free(*note);
    free(figures->notes.items);
    free(figures->choices.items);
    *figures = (struct figures){0};
}
