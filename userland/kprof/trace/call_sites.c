#include "call_sites.h"

#include <inttypes.h>
#include <string.h>

/* A function that is only called through pointers is soon trusted, for the sake of speed. */
#define CHECKS 256

void call_sites_init(struct call_sites *sites, struct resolver *resolver)
{
    sites->resolver = resolver;
    sites->entrances = entrances_open(resolver->analysis);
    sites->toplevel = sites->no_thread = NO_FUNCTION;
    sites->cpu = cpu_type_of(&resolver->analysis->profile->target);
}

void call_sites_free(struct call_sites *sites)
{
    entrances_close(sites->entrances);
    free(sites->watches.items);
    map_free(&sites->indexes);
    map_free(&sites->keys);
    map_free(&sites->symbols);
    map_free(&sites->tail_calls);
    EACH (text, sites->texts)
        free(*text);
    free(sites->texts.items);
    free(sites->known.items);
}

static const char *keep_text(struct call_sites *sites, char *text)
{
    return PUSH(sites->texts, text);
}

/* GCC moves the unlikely part of f to f.cold or f.cold.N. Returns the length of "f", or 0. */
static size_t hot_name_bytes(const char *name)
{
    for (const char *suffix = name; (suffix = strstr(suffix, ".cold")); suffix++)
        if (!suffix[5] || suffix[5] == '.')
            return (size_t)(suffix - name);
    return 0;
}

static const struct symbol *symbol_named(struct call_sites *sites, uint32_t image, const char *name)
{
    const struct elf_image *elf = sites->resolver->analysis->elves[image];
    uint32_t *is_indexed = map_at_text(&sites->symbols, "", image), index;

    if (*is_indexed == MAP_ABSENT) {
        *is_indexed = true;
        for (index = 0; index < elf->symbols.count; index++)
            *map_at_text(&sites->symbols, elf->symbols.items[index].name, image) = index;
    }
    index = *map_at_text(&sites->symbols, name, image);
    return index == MAP_ABSENT ? NULL : &elf->symbols.items[index];
}

/* Keys go by name, since of two static functions called f, either may own an f.cold. */
static struct call_site name_hook(struct call_sites *sites, const struct event *event)
{
    struct resolver *resolver = sites->resolver;
    const struct symbol *symbol =
        elf_symbol_at(resolver->analysis->elves[event->image], event->value);
    uint32_t *key;

    if (!symbol && event->kind == EVENT_EXIT)
        return (struct call_site){NO_FUNCTION, KEY_NAMELESS};
    if (!symbol)
        return (struct call_site){resolve_function(resolver, event->image, event->value),
                                  KEY_NAMELESS};
    if (hot_name_bytes(symbol->name)) {
        const char *name = keep_text(sites, copy_text(symbol->name, hot_name_bytes(symbol->name)));
        const struct symbol *hot = symbol_named(sites, event->image, name);

        symbol = hot ? hot : symbol;
    }
    key = map_at_text(&sites->keys, symbol->name, event->image);
    if (*key == MAP_ABSENT)
        *key = KEY_FIRST + (uint32_t)sites->keys.count;
    return (struct call_site){resolve_function(resolver, event->image, symbol->address), *key};
}

/* Null unless that vector has a handler of its own. */
static const char *name_handler(const struct analysis *analysis, uint64_t number)
{
    const struct elf_image *elf = analysis->elves[KERNEL_IMAGE];
    vector_table vectors = elf ? find_vector_table(elf) : (vector_table){0};
    const struct symbol *handler = number < vectors.count ? vectors.items[number] : NULL;
    size_t uses = 0;

    EACH (vector, vectors)
        uses += *vector == handler;
    free(vectors.items);
    return handler && uses == 1 ? handler->name : NULL;
}

/* `kind` is as in kprof_trap_enter. If the traces differ on its name, it keeps its number. */
static const char *name_trap(struct call_sites *sites, unsigned kind, uint64_t number)
{
    static const char *const kinds[] = {"syscall", "trap", "interrupt"};
    const char *name = NULL;
    const struct analysis *analysis = sites->resolver->analysis;
    bool do_agree = true, are_vectors = kind == EVENT_INTERRUPT - EVENT_SYSCALL;

    EACH (recording, analysis->profile->recordings) {
        bool says_so = false;

        EACH (label, recording->labels) {
            says_so |= label->number == KPROF_VECTORS_LABEL;
            if (label->number == KPROF_TRAP_LABEL(kind, number)) {
                do_agree &= !name || strcmp(name, label->text) == 0;
                name = label->text;
            }
        }
        are_vectors &= says_so;
    }
    if (!name && are_vectors)
        name = name_handler(analysis, number);
    return keep_text(sites, name && do_agree
                                ? format_text("[%s %s]", kinds[kind], name)
                                : format_text("[%s %" PRIu64 "]", kinds[kind], number));
}

static struct call_site name_event(struct call_sites *sites, const struct event *event)
{
    const char *name = "[earlier trap]";

    if (event->kind <= EVENT_EXIT && event->image != NO_IMAGE)
        return name_hook(sites, event);
    if (event->kind <= EVENT_EXIT)
        return (struct call_site){resolve_marker(sites->resolver, "[outside]"), KEY_NAMELESS};
    if (event->kind != EVENT_LEAVE)
        name = name_trap(sites, event->kind - EVENT_SYSCALL, event->value);
    return (struct call_site){resolve_marker(sites->resolver, name), KEY_NONE};
}

static void begin_watch(struct call_sites *sites, uint32_t index)
{
    const struct function *function = &sites->resolver->analysis->functions.items[index];
    struct watch watch = {entrance_of(sites->entrances, function), NO_FUNCTION, .is_known = true};

    mark_as_traced(sites->entrances, function);
    watch.checks_left = watch.entrance.kind ? CHECKS_FOR_EVER : watch.entrance.is_hidden * CHECKS;
    while (sites->watches.count <= index)
        PUSH(sites->watches, (struct watch){0});
    sites->watches.items[index] = watch;
}

static bool is_watched(struct call_sites *sites, const struct event *event, uint32_t function)
{
    if (event->kind != EVENT_ENTER || !sites->entrances->has_hooks)
        return false;
    if (!watch_of(sites, function))
        begin_watch(sites, function);
    return sites->watches.items[function].checks_left;
}

struct call_site call_site_of(struct call_sites *sites, const struct event *event)
{
    const struct call_site *recent = recent_site(sites, event);
    uint32_t *index;

    if (recent)
        return *recent;
    index = map_at(&sites->indexes, event->value, event->image << 3 | event->kind);
    if (*index == MAP_ABSENT) {
        struct call_site site = {0, KEY_NAMELESS};

        if (sites->is_closed || sites->known.count == CALL_SITES_MAX) {
            sites->has_refused = true;
            return site;
        }
        site = name_event(sites, event);
        *index = (uint32_t)sites->known.count;
        PUSH(sites->known, site);
    }
    if (!is_watched(sites, event, sites->known.items[*index].function))
        sites->recent[recent_slot(event)] =
            (struct recent_site){event->value, tag_of(event), sites->known.items[*index]};
    return sites->known.items[*index];
}

uint32_t trap_of_handler(struct call_sites *sites, struct watch *watch)
{
    static const char *const kinds[] = {[HANDLER_SYSCALL] = "syscall",
                                        [HANDLER_TRAP] = "trap",
                                        [HANDLER_INTERRUPT] = "interrupt",
                                        [HANDLER_ANY] = "trap or interrupt"};
    const char *kind = kinds[watch->entrance.kind];

    if (watch->trap == NO_FUNCTION && sites->is_closed) {
        sites->has_refused = true;
        return 0;
    }
    if (watch->trap == NO_FUNCTION)
        watch->trap = resolve_marker(
            sites->resolver,
            watch->entrance.number && watch->entrance.kind != HANDLER_ANY
                ? name_trap(sites, watch->entrance.kind - HANDLER_SYSCALL, watch->entrance.number)
                : keep_text(sites, format_text("[%s]", kind)));
    return watch->trap;
}
