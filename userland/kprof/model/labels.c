#include "labels.h"

#include <inttypes.h>
#include <string.h>

#include "resolver.h"

#define CHOICES_SHOWN 3

static void replace(char **text, char *new_text)
{
    free(*text);
    *text = new_text;
}

char *label_of_name(struct namesakes *all, uint32_t name)
{
    const struct code_name *symbol = &all->definitions.elf->names.items[name];
    char *label = demangle(symbol->text);
    const struct owner *owner = has_namesake(all, name) ? owner_of(all, name) : NULL;
    const char *file = owner ? owner->own_tag.text : NULL;

    if (file && owner->own_tag.is_shared)
        replace(&label, format_text("%s (%s, 0x%" PRIx64 ")", label, file, owner->address));
    else if (file)
        replace(&label, format_text("%s (%s)", label, file));
    else if (owner && !owner->is_global && !symbol->text[stem_of(symbol->text).bytes])
        replace(&label, format_text("%s (0x%" PRIx64 ")", label, owner->address));
    return label;
}

char *label_of_choice(struct namesakes *all, const struct identity *identity)
{
    size_t count = identity->rivals.count,
           shown = count < CHOICES_SHOWN ? count : CHOICES_SHOWN - 2;
    char *label = label_of_name(all, identity->name);

    for (size_t index = 0; index < shown; index++) {
        char *rival = label_of_name(all, identity->rivals.items[index]);

        replace(&label, format_text("%s or %s", label, rival));
        free(rival);
    }
    if (shown < count)
        replace(&label, format_text("%s or %zu more", label, count - shown));
    return label;
}

const struct symbol *symbol_of(const struct analysis *analysis, const struct function *function)
{
    return function->has_symbol ? elf_symbol_at(analysis->elves[function->image], function->address)
                                : NULL;
}

static const struct code_name *own_name(const struct analysis *analysis,
                                        const struct function *function)
{
    return &analysis->elves[function->image]->names.items[function->identity.name];
}

/* What sets a function apart from the first with its label, or null. To free. */
static char *difference(const struct analysis *analysis, const struct function *function,
                        const struct function *other)
{
    const struct code_name *own = own_name(analysis, function), *theirs = own_name(analysis, other);
    const struct image *images = analysis->profile->images.items;

    if (function->image == other->image)
        return strcmp(own->text, theirs->text) != 0 ? format_text("(%s)", own->text)
                                                    : format_text("(0x%" PRIx64 ")", own->address);
    /* A module may have been loaded twice. */
    if (function->image == KERNEL_IMAGE ||
        strcmp(images[function->image].name, images[other->image].name) == 0)
        return NULL;
    return format_text("[%s]", images[function->image].name);
}

/* Within each image, or among the kernel and its modules. A process tells programs apart. */
static void separate(struct analysis *analysis, bool across_images)
{
    struct function *functions = analysis->functions.items;
    char **additions = allocate(analysis->functions.count, sizeof *additions);
    struct map firsts = {0};

    for (uint32_t index = 0; index < analysis->functions.count; index++) {
        struct function *function = &functions[index];
        uint32_t *first;

        if (!function->has_symbol || (across_images && function->realm == REALM_USER))
            continue;
        first = map_at_text(&firsts, function->label, across_images ? 0 : function->image);
        if (*first == MAP_ABSENT) {
            *first = index;
            continue;
        }
        additions[index] = difference(analysis, function, &functions[*first]);
        if (!additions[*first])
            additions[*first] = difference(analysis, &functions[*first], function);
    }
    map_free(&firsts);
    for (size_t index = 0; index < analysis->functions.count; index++) {
        if (additions[index]) {
            replace(&functions[index].label,
                    format_text("%s %s", functions[index].label, additions[index]));
            functions[index].label_has_image = across_images;
        }
        free(additions[index]);
    }
    free(additions);
}

void separate_labels(struct analysis *analysis)
{
    separate(analysis, false);
    if (analysis->profile->images.count > 1)
        separate(analysis, true);
}

static void add_names(name_indexes *list, const struct elf_image *elf, uint32_t first,
                      uint32_t count)
{
    for (uint32_t name = first; name < first + count; name++)
        if (elf->names.items[name].type != STT_OBJECT)
            PUSH(*list, name);
}

name_indexes names_of(const struct analysis *analysis, const struct function *function)
{
    const struct symbol *symbol = symbol_of(analysis, function);
    const struct elf_image *elf = symbol ? analysis->elves[function->image] : NULL;
    name_indexes list = {0};

    if (!symbol)
        return list;
    add_names(&list, elf, symbol->first_name, symbol->name_count);
    for (uint32_t number = symbol->overlay; number; number = elf->overlays.items[number - 1].next)
        add_names(&list, elf, elf->overlays.items[number - 1].first_name,
                  elf->overlays.items[number - 1].name_count);
    return list;
}

/* An alias or a label must be given in full, or --ignore ^__ would drop memcpy for __memcpy. */
unsigned match_function(const struct analysis *analysis, const struct function *function)
{
    const struct filter *filter = &analysis->options.filter;
    unsigned matches = filter_match(filter, function->name);
    name_indexes names;

    if (!is_filtered(analysis) || !function->has_symbol)
        return matches;
    names = names_of(analysis, function);
    matches |= filter_match_whole(filter, function->label);
    EACH (name, names) {
        char *plain = demangle(analysis->elves[function->image]->names.items[*name].text);
        char *label = label_of_name(&analysis->resolver->namesakes[function->image], *name);

        matches |= filter_match_whole(filter, plain) | filter_match_whole(filter, label);
        free(plain);
        free(label);
    }
    EACH (rival, function->identity.rivals) {
        char *plain = demangle(analysis->elves[function->image]->names.items[*rival].text);

        matches |= filter_match(filter, plain);
        free(plain);
    }
    free(names.items);
    return matches;
}

static bool is_spelt(const char *symbol, const char *name)
{
    char *plain = demangle(symbol);
    bool is_it = strcmp(symbol, name) == 0 ||
                 (strncmp(plain, name, strlen(name)) == 0 && strchr(".(", plain[strlen(name)]));

    free(plain);
    return is_it;
}

/* "poll (uart.c)" stands for that file's poll.cold too. */
static bool is_labelled(struct namesakes *all, uint32_t symbol, const char *name)
{
    const char *bracket = strrchr(name, '(');
    char *label, *before;
    bool is_it;

    if (!bracket || bracket == name || bracket[-1] != ' ')
        return false;
    before = copy_text(name, (size_t)(bracket - name) - 1);
    label = is_spelt(all->definitions.elf->names.items[symbol].text, before)
                ? label_of_name(all, symbol)
                : NULL;
    is_it = label && strrchr(label, '(') && strcmp(strrchr(label, '('), bracket) == 0;
    free(before);
    free(label);
    return is_it;
}

bool answers_to(const struct analysis *analysis, const struct function *function, const char *name)
{
    name_indexes names = names_of(analysis, function);
    bool answers = function->has_symbol && strcmp(function->label, name) == 0;

    EACH (symbol, names)
        answers = answers ||
                  is_spelt(analysis->elves[function->image]->names.items[*symbol].text, name) ||
                  is_labelled(&analysis->resolver->namesakes[function->image], *symbol, name);
    free(names.items);
    return answers;
}
