/* Functions by address: typed symbols, compiler clones among them, and assembly labels. */
#include "symbol_table.h"

#define PADDING_MAX 63
#define THUMB_NOP 0xbf00
#define THUMB_WIDE_NOP 0xf3af
#define THUMB_OLD_NOP 0x46c0

typedef VECTOR(struct symbol) symbol_list;

/* The names at one address of one section, from `first` on. Its size is the one that they state. */
static struct symbol symbol_from(const struct elf_image *elf, uint32_t first)
{
    const struct code_name *best = &elf->names.items[first];
    struct symbol symbol = {best->address, best->bytes, best->text, .first_name = first};

    for (const struct code_name *name = best;
         name < elf->names.items + elf->names.count && name->address == best->address &&
         name->section == best->section;
         name++) {
        symbol.name_count++;
        if (name->type != STT_FUNC && name->type != STT_GNU_IFUNC)
            continue;
        symbol.rank = RANK_FUNCTION;
        symbol.bytes = symbol.bytes ? symbol.bytes : name->bytes;
    }
    return symbol;
}

static uint64_t end_of(const struct symbol *symbol)
{
    return add_counts(symbol->address, symbol->bytes);
}

static bool is_data(const struct elf_image *elf, const struct symbol *symbol)
{
    return elf->names.items[symbol->first_name].type == STT_OBJECT;
}

/* The symbols of the section whose names begin at *next, but no label or data within a function. */
static symbol_list list_starts(const struct elf_image *elf, uint32_t *next)
{
    uint32_t section = elf->names.items[*next].section;
    symbol_list starts = {0};
    uint64_t covered = 0;

    while (*next < elf->names.count && elf->names.items[*next].section == section) {
        struct symbol symbol = symbol_from(elf, *next);

        *next += symbol.name_count;
        if (symbol.rank < RANK_FUNCTION && symbol.address < covered)
            continue;
        if (!is_data(elf, &symbol) && end_of(&symbol) > covered)
            covered = end_of(&symbol);
        PUSH(starts, symbol);
    }
    return starts;
}

/* The part of a function from an address on. It is no entry, so it has the rank of a label. */
static struct symbol rest_of(struct symbol symbol, uint64_t address)
{
    symbol.bytes = end_of(&symbol) - address;
    symbol.address = address;
    symbol.rank = 0;
    return symbol;
}

/*
 * Lays out the code from a symbol to `limit`, where the next begins. A label reaches that far. So
 * does a function, over its padding, unless it lies within one of those that are `open`.
 */
static void lay_out(symbol_list *pieces, symbol_list *open, struct symbol piece, uint64_t limit)
{
    if (end_of(&piece) > limit)
        PUSH(*open, piece);
    while (piece.bytes && end_of(&piece) < limit && open->count) {
        struct symbol outer = open->items[open->count - 1];

        if (end_of(&outer) <= end_of(&piece)) {
            open->count--;
            continue;
        }
        PUSH(*pieces, piece);
        piece = rest_of(outer, end_of(&piece));
    }
    if (!piece.bytes || add_counts(end_of(&piece), PADDING_MAX) >= limit)
        piece.bytes = limit - piece.address;
    PUSH(*pieces, piece);
}

/* The index of the first change of mode above an address. */
static size_t mode_after(const struct elf_image *elf, uint64_t address)
{
    size_t low = 0, high = elf->modes.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (elf->modes.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/*
 * Where the code of the function after `before` begins. newlib's strcmp for Thumb has some ahead of
 * its symbol, which only a mapping symbol tells from padding.
 */
static uint64_t true_start(const struct elf_image *elf, const struct symbol *before,
                           uint64_t symbol)
{
    size_t change = elf->target.machine == EM_ARM && symbol ? mode_after(elf, symbol - 1) : 0;
    const struct mode_change *last = change ? &elf->modes.items[change - 1] : NULL;
    uint32_t first = last ? elf_word_at(elf, last->address, false) & 0xffff : 0;

    return before->bytes && last && last->mode == MODE_USUAL && last->address >= end_of(before) &&
                   symbol - last->address <= PADDING_MAX && first && first != THUMB_NOP &&
                   first != THUMB_WIDE_NOP && first != THUMB_OLD_NOP
               ? last->address
               : symbol;
}

static symbol_list lay_out_section(const struct elf_image *elf, uint32_t *next, uint64_t end)
{
    symbol_list starts = list_starts(elf, next), pieces = {0}, open = {0};

    EACH (start, starts) {
        const struct code_section *code = elf_section_at(elf, start->address);
        bool is_last = start + 1 == starts.items + starts.count;
        uint64_t limit = is_last ? end : start[1].address;
        uint64_t head = is_last || open.count || start[1].rank < RANK_FUNCTION
                            ? limit
                            : true_start(elf, start, limit);
        bool has_head = head < limit;

        limit = head;
        if (!elf->names.items[start->first_name].is_marked_code &&
            limit - code->address > code->bytes)
            limit = code->address + code->bytes;
        if (!is_data(elf, start))
            lay_out(&pieces, &open, *start, limit);
        if (has_head) {
            PUSH(pieces, rest_of(start[1], head));
            pieces.items[pieces.count - 1].bytes = start[1].address - head;
        }
    }
    free(starts.items);
    free(open.items);
    return pieces;
}

/* Overlays share addresses. The file's first section has them, and the others' code is hidden. */
static void place(struct elf_image *elf, struct symbol piece, const section_list *earlier,
                  symbol_list *hidden)
{
    const struct symbol whole = piece;
    bool is_hidden = false;

    EACH (section, *earlier) {
        if (section->start >= end_of(&piece) || section->end <= piece.address)
            continue;
        is_hidden = true;
        if (section->start > piece.address)
            piece.bytes = section->start - piece.address;
        else
            piece = rest_of(piece, section->end < end_of(&piece) ? section->end : end_of(&piece));
    }
    if (is_hidden)
        PUSH(*hidden, whole);
    if (piece.bytes)
        PUSH(elf->symbols, piece);
}

/* Of the sections with names, those before this one that share addresses with it. */
static section_list overlaid_by(const section_list *sections, const struct named_section *own)
{
    section_list earlier = {0};

    for (const struct named_section *other = sections->items; other < own; other++)
        if (other->start < own->end && own->start < other->end)
            PUSH(earlier, *other);
    return earlier;
}

static int compare_symbols(const void *a, const void *b)
{
    return COMPARE(((const struct symbol *)a)->address, ((const struct symbol *)b)->address);
}

static void link_overlays(struct elf_image *elf, const symbol_list *hidden)
{
    struct symbol *symbols = elf->symbols.items;

    EACH (piece, *hidden) {
        for (size_t index = elf_first_symbol_from(elf, piece->address);
             index < elf->symbols.count && symbols[index].address < end_of(piece); index++) {
            if (symbols[index].first_name == piece->first_name)
                continue;
            PUSH(elf->overlays,
                 (struct overlay){piece->first_name, piece->name_count, symbols[index].overlay});
            symbols[index].overlay = (uint32_t)elf->overlays.count;
        }
    }
}

static size_t bucket_of(const struct elf_image *elf, uint64_t address)
{
    return (address - elf->symbols.items->address) >> elf->bucket_shift;
}

/* A table of starting points spares a large image most of the binary search's cache misses. */
static void index_symbols(struct elf_image *elf)
{
    size_t count = elf->symbols.count, bucket = 0;

    while (elf->bucket_shift < 63 && bucket_of(elf, elf->symbols.items[count - 1].address) >= count)
        elf->bucket_shift++;
    elf->first_symbols = allocate(count + 2, sizeof *elf->first_symbols);
    for (uint32_t index = 0; bucket < count + 2; bucket++) {
        while (index < count && bucket_of(elf, elf->symbols.items[index].address) < bucket)
            index++;
        elf->first_symbols[bucket] = index;
    }
}

enum code_mode elf_mode_at(const struct elf_image *elf, uint64_t address)
{
    size_t low = mode_after(elf, address);

    return low ? elf->modes.items[low - 1].mode : MODE_USUAL;
}

void elf_load_symbols(struct elf_image *elf, unsigned mode_bits)
{
    symbol_list hidden = {0};
    section_list sections;
    bool is_sorted = true;

    if (elf->has_loaded_symbols)
        return;
    elf->has_loaded_symbols = true;
    sections = read_symbol_table(elf, mode_bits);
    for (uint32_t next = 0; next < elf->names.count;) {
        const struct named_section *section = &sections.items[elf->names.items[next].section];
        section_list earlier = overlaid_by(&sections, section);
        symbol_list pieces = lay_out_section(elf, &next, section->end);

        EACH (piece, pieces)
            place(elf, *piece, &earlier, &hidden);
        free(pieces.items);
        free(earlier.items);
    }
    for (size_t index = 1; index < elf->symbols.count; index++)
        is_sorted &= elf->symbols.items[index - 1].address < elf->symbols.items[index].address;
    if (!is_sorted)
        SORT(elf->symbols, compare_symbols);
    if (elf->symbols.count)
        index_symbols(elf);
    link_overlays(elf, &hidden);
    free(hidden.items);
    free(sections.items);
}

static const uint32_t *bucket_at(const struct elf_image *elf, uint64_t address)
{
    size_t bucket = bucket_of(elf, address);

    return &elf->first_symbols[bucket < elf->symbols.count ? bucket : elf->symbols.count];
}

size_t elf_first_symbol_from(const struct elf_image *elf, uint64_t address)
{
    const struct symbol *symbols = elf->symbols.items;
    size_t low, high;

    if (!symbols || address < symbols->address)
        return 0;
    low = bucket_at(elf, address)[0];
    high = bucket_at(elf, address)[1];
    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (symbols[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low - (address - symbols[low - 1].address < symbols[low - 1].bytes);
}

const struct symbol *elf_symbol_at(const struct elf_image *elf, uint64_t address)
{
    size_t index = elf ? elf_first_symbol_from(elf, address) : 0;

    return elf && index < elf->symbols.count && elf->symbols.items[index].address <= address
               ? &elf->symbols.items[index]
               : NULL;
}
