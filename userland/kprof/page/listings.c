#include "listings.h"

#include <math.h>
#include <string.h>

#include "../base/progress.h"
#include "../cpu/objdump.h"
#include "../report/code_text.h"
#include "sources.h"

#define LISTINGS_MAX 1000
#define CODE_BYTES_MAX (256 << 10)
#define SKIPPED_BYTES_MAX                                                  \
    (16 << 10) /* objdump reads so many in the time that it takes to start \
                */

struct listed_place place_in_listings(struct listings *listings, const struct elf_image *elf,
                                      uint64_t address, double claim)
{
    const struct symbol *symbol = elf ? elf_symbol_at(elf, address) : NULL;
    uint32_t *number = symbol ? map_at(&listings->numbers, (uintptr_t)symbol, 0) : NULL;
    struct listed_symbol *listed;

    if (!number)
        return (struct listed_place){0};
    if (*number == MAP_ABSENT) {
        *number = (uint32_t)listings->symbols.count + 1;
        PUSH(listings->symbols, (struct listed_symbol){elf, symbol, *number, 0});
    }
    listed = &listings->symbols.items[*number - 1];
    listed->claim = fmax(listed->claim, claim);
    return (struct listed_place){*number, address - symbol->address};
}

static int compare_claims(const void *a, const void *b)
{
    const struct listed_symbol *left = a, *right = b;

    return left->claim != right->claim ? COMPARE(right->claim, left->claim)
                                       : COMPARE(left->number, right->number);
}

static int compare_places(const void *a, const void *b)
{
    const struct listed_symbol *left = a, *right = b;

    return left->elf != right->elf ? strcmp(left->elf->path, right->elf->path)
                                   : COMPARE(left->symbol->address, right->symbol->address);
}

static void keep_strongest(struct listings *listings)
{
    uint64_t room = CODE_BYTES_MAX;
    size_t kept = 0;

    SORT(listings->symbols, compare_claims);
    EACH (listed, listings->symbols) {
        if (kept < LISTINGS_MAX && listed->claim > 0 && listed->symbol->bytes <= room) {
            room -= listed->symbol->bytes;
            listings->symbols.items[kept++] = *listed;
        }
    }
    listings->symbols.count = kept;
    SORT(listings->symbols, compare_places);
}

static void put_listing(struct json *json, const struct listed_symbol *listed,
                        const struct read_ahead *ahead, struct namesakes *namesakes,
                        struct sources *sources)
{
    const struct symbol *symbol = listed->symbol;
    struct transcript code = transcribe(listed->elf, symbol->address, symbol->bytes, ahead);
    char *name = demangle(symbol->name);

    json_object(json, NULL);
    json_count(json, "number", listed->number);
    json_string(json, "name", name);
    json_address(json, "address", symbol->address);
    json_string(json, "problem", code.problem);
    json_array(json, "rows");
    EACH (line, code.lines) {
        struct source_place places[INLINE_DEPTH_MAX];
        char *text = describe_instruction(namesakes, line);

        elf_source_at(listed->elf, line->address, false, places);
        json_array(json, NULL);
        json_count(json, NULL, line->address - symbol->address);
        json_count(json, NULL, want_source(sources, listed->elf, line->address, places));
        json_count(json, NULL, places->line);
        json_string(json, NULL, text);
        json_end(json);
        free(text);
    }
    json_end(json);
    json_end(json);
    free(name);
    transcript_free(&code);
}

static uint64_t end_of(const struct listed_symbol *listed)
{
    return listed->symbol->address + listed->symbol->bytes;
}

static bool is_next_to(const struct listed_symbol *last, const struct listed_symbol *next)
{
    const struct elf_image *elf = last->elf;
    uint64_t before = last->symbol->address, after = next->symbol->address;

    return next->elf == elf && after - end_of(last) <= SKIPPED_BYTES_MAX &&
           elf_section_at(elf, before) == elf_section_at(elf, after) &&
           elf_mode_at(elf, before) == elf_mode_at(elf, after);
}

/* Returns the first that it has not written. */
static const struct listed_symbol *put_neighbours(struct json *json,
                                                  const struct listed_symbol *first,
                                                  const struct listed_symbol *end,
                                                  struct namesakes *namesakes,
                                                  struct sources *sources)
{
    const struct listed_symbol *last = first;
    uint64_t address = first->symbol->address;
    struct read_ahead ahead = {.mode = elf_mode_at(first->elf, address)};

    while (last + 1 < end && is_next_to(last, last + 1))
        last++;
    if (last > first && elf_section_at(first->elf, address))
        ahead.instructions = ask_objdump(first->elf, address, end_of(last));
    for (; first <= last; first++)
        put_listing(json, first, ahead.instructions.count ? &ahead : NULL, namesakes, sources);
    instructions_free(&ahead.instructions);
    return first;
}

void put_listings(struct listings *listings, struct bulk *bulk)
{
    struct sources sources = {0};
    struct namesakes namesakes = {0};
    char *text = NULL;
    size_t bytes = 0;
    struct json json = {open_memstream(&text, &bytes), .is_for_viewer = true};
    const struct listed_symbol *next;

    keep_strongest(listings);
    json_object(&json, NULL);
    json_array(&json, "listings");
    for (size_t done = 0; done < listings->symbols.count;
         done = (size_t)(next - listings->symbols.items)) {
        next = &listings->symbols.items[done];
        progress("reading code", done, listings->symbols.count);
        if (namesakes.definitions.elf != next->elf) {
            namesakes_free(&namesakes);
            namesakes = (struct namesakes){.definitions.elf = next->elf};
        }
        next = put_neighbours(&json, next, listings->symbols.items + listings->symbols.count,
                              &namesakes, &sources);
    }
    json_end(&json);
    put_sources(&json, &sources);
    json_end(&json);
    fclose(json.file);
    progress_end();
    bulk_text(bulk, text, bytes);
    free(text);
    namesakes_free(&namesakes);
    sources_free(&sources);
}

void listings_free(struct listings *listings)
{
    free(listings->symbols.items);
    map_free(&listings->numbers);
}
