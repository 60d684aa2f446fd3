#include "resolver.h"

#include <inttypes.h>

#include "../cpu/cpu.h"
#include "labels.h"

struct resolver *resolver_open(struct analysis *analysis)
{
    struct resolver *resolver = allocate(1, sizeof *resolver);
    size_t images = analysis->profile->images.count;

    resolver->analysis = analysis;
    resolver->symbol_functions = allocate(images, sizeof(uint32_t *));
    resolver->namesakes = allocate(images, sizeof *resolver->namesakes);
    for (size_t image = 0; image < images; image++) {
        struct elf_image *elf = analysis->elves[image];

        if (elf) {
            elf_load_symbols(elf, cpu_type_of(&elf->target)->symbol_mode_bits);
            resolver->symbol_functions[image] = allocate(elf->names.count, sizeof(uint32_t));
            resolver->namesakes[image].definitions.elf = elf;
        }
    }
    return resolver;
}

void resolver_close(struct resolver *resolver)
{
    if (!resolver)
        return;
    for (size_t image = 0; image < resolver->analysis->profile->images.count; image++) {
        free(resolver->symbol_functions[image]);
        namesakes_free(&resolver->namesakes[image]);
    }
    free(resolver->namesakes);
    free(resolver->symbol_functions);
    free(resolver->run_lengths.items);
    map_free(&resolver->named_functions);
    map_free(&resolver->unknown_functions);
    map_free(&resolver->places);
    key_labels_free(&resolver->keys);
    free(resolver);
}

static uint32_t add_function(struct resolver *resolver, struct function function)
{
    struct analysis *analysis = resolver->analysis;

    if (function.image == NO_IMAGE)
        function.realm = REALM_MARKER;
    else if (analysis->profile->images.items[function.image].is_user)
        function.realm = REALM_USER;
    if (!function.label)
        function.label = format_text("%s", function.name);
    if (!function.inlined || analysis->options.filter.sees_inlined)
        function.matches = (uint8_t)match_function(analysis, &function);
    PUSH(analysis->functions, function);
    return (uint32_t)analysis->functions.count - 1;
}

static uint32_t resolve_unknown(struct resolver *resolver, uint32_t image, uint64_t address)
{
    uint32_t *function = map_at(&resolver->unknown_functions, address, image);
    char *name;

    if (*function != MAP_ABSENT)
        return *function;
    if (image == KERNEL_IMAGE || image == NO_IMAGE)
        name = format_text("0x%" PRIx64, address);
    else
        name = format_text("%s:0x%" PRIx64, resolver->analysis->profile->images.items[image].name,
                           address);
    return *function = add_function(
               resolver,
               (struct function){.name = name, .image = image, .address = address, .bytes = 1});
}

/* The symbol may be the rest of a function that has another within it. */
static struct function function_of(struct resolver *resolver, uint32_t image,
                                   const struct symbol *symbol)
{
    const struct elf_image *elf = resolver->analysis->elves[image];
    const struct code_name *first = &elf->names.items[symbol->first_name];
    const struct symbol *head = elf_symbol_at(elf, first->address);
    struct namesakes *namesakes = &resolver->namesakes[image];
    struct function function = {.image = image, .has_symbol = true};
    bool has_head = head && head->first_name == symbol->first_name;

    symbol = has_head ? head : symbol;
    function.address = symbol->address;
    function.bytes = symbol->bytes;
    if (has_head && first->bytes > symbol->bytes &&
        elf_symbol_at(elf, first->address + first->bytes - 1) &&
        elf_symbol_at(elf, first->address + first->bytes - 1)->first_name == symbol->first_name)
        function.bytes = first->bytes;
    function.identity = identify(namesakes, symbol);
    function.name = demangle(elf->names.items[function.identity.name].text);
    function.label = function.identity.doubt >= DOUBT_FOLDED
                         ? label_of_choice(namesakes, &function.identity)
                         : label_of_name(namesakes, function.identity.name);
    return function;
}

uint32_t resolve_function(struct resolver *resolver, uint32_t image, uint64_t address)
{
    const struct elf_image *elf = image == NO_IMAGE ? NULL : resolver->analysis->elves[image];
    const struct symbol *symbol = elf_symbol_at(elf, address);
    uint32_t *function;

    if (!elf || !symbol)
        return resolve_unknown(resolver, image, address);
    function = &resolver->symbol_functions[image][symbol->first_name];
    if (!*function)
        *function = 1 + add_function(resolver, function_of(resolver, image, symbol));
    return *function - 1;
}

/* A marker, or an inlined function. */
static uint32_t resolve_name(struct resolver *resolver, uint32_t image, const char *name)
{
    uint32_t *function = map_at_text(&resolver->named_functions, name, image);

    if (*function == MAP_ABSENT)
        *function = add_function(resolver, (struct function){.name = demangle(name),
                                                             .image = image,
                                                             .inlined = image != NO_IMAGE});
    return *function;
}

uint32_t resolve_marker(struct resolver *resolver, const char *name)
{
    return resolve_name(resolver, NO_IMAGE, name);
}

static void add_location(struct resolver *resolver, struct location location, unsigned run_length)
{
    PUSH(resolver->analysis->locations, location);
    PUSH(resolver->run_lengths, (uint8_t)run_length);
}

uint32_t resolve_locations(struct resolver *resolver, uint32_t image, uint64_t address,
                           unsigned *count)
{
    struct analysis *analysis = resolver->analysis;
    uint32_t *first = map_at(&resolver->places, address, image);

    if (*first == MAP_ABSENT) {
        bool wants_dwarf =
            image != NO_IMAGE && (analysis->options.lines || analysis->options.inlines);
        struct source_place places[INLINE_DEPTH_MAX];
        unsigned depth = elf_source_at(wants_dwarf ? analysis->elves[image] : NULL, address,
                                       analysis->options.inlines, places);

        *first = (uint32_t)analysis->locations.count;
        for (unsigned level = 0; level < depth; level++) {
            uint32_t function = level ? resolve_name(resolver, image, places[level].inlined)
                                      : resolve_function(resolver, image, address);

            add_location(
                resolver,
                (struct location){function, image, address, places[level].file, places[level].line},
                depth - level);
        }
    }
    *count = resolver->run_lengths.items[*first];
    return *first;
}

uint32_t resolve_marker_location(struct resolver *resolver, const char *name)
{
    uint32_t function = resolve_marker(resolver, name);
    /* No image has this number, so the key is no address's. */
    uint32_t *location = map_at(&resolver->places, function, NO_IMAGE - 1);

    if (*location == MAP_ABSENT) {
        *location = (uint32_t)resolver->analysis->locations.count;
        add_location(resolver, (struct location){.function = function, .image = NO_IMAGE}, 1);
    }
    return *location;
}

uint32_t resolve_whole_function(struct resolver *resolver, uint32_t function)
{
    const struct function *whole = &resolver->analysis->functions.items[function];
    unsigned count;

    return whole->image == NO_IMAGE
               ? resolve_marker_location(resolver, whole->name)
               : resolve_locations(resolver, whole->image, whole->address, &count);
}
