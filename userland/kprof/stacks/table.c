#include "table.h"

#include "../../../kern/counts/unwind_format.h"
#include "../base/progress.h"
#include "../cpu/cpu.h"
#include "pointers.h"
#include "routes.h"

#define NO_RULE 0
#define BLOCK_ENTRIES_MAX 65535
#define OFFSET_LIMIT (1 << (31 - KPROF_PLACE_SHIFT))
#define PIECE_BYTES_MAX 32768 /* a longer function counts as several */

struct packer {
    struct rulebook book;
    uint64_t origin, block_start, end;
    uint32_t first_entry; /* of the present block */
    bool has_indirect_tail_calls;
    word_list starts, blocks, pages, entries, rules; /* a block's indexes are yet within these */
    struct map rule_numbers;
};

static uint32_t pack_place(struct place place)
{
    static const uint32_t kinds[] = {[PLACE_LOST] = KPROF_PLACE_LOST,
                                     [PLACE_REGISTER] = KPROF_PLACE_REGISTER,
                                     [PLACE_STACK] = KPROF_PLACE_STACK,
                                     [PLACE_COMPUTED] = KPROF_PLACE_COMPUTED};

    return place.offset < -OFFSET_LIMIT || place.offset >= OFFSET_LIMIT
               ? KPROF_PLACE_LOST
               : (uint32_t)place.offset << KPROF_PLACE_SHIFT | kinds[place.kind];
}

/* Those beyond the last number that an entry can hold count as unknown. */
static uint32_t number_rule(struct packer *packer, struct rule rule, bool may_end)
{
    uint32_t words[KPROF_RULE_WORDS] = {0}, *number;

    if (finds_caller(&rule) && pack_place(rule.sp)) {
        words[KPROF_RULE_SP] = pack_place(rule.sp) | (rule.is_from_fp ? KPROF_RULE_FROM_FP : 0);
        words[KPROF_RULE_RETURN] = pack_place(rule.return_address);
        words[KPROF_RULE_FP] = pack_place(rule.fp);
    }
    words[KPROF_RULE_SP] |= may_end ? KPROF_RULE_MAY_END : 0;
    number = map_at(&packer->rule_numbers, (uint64_t)words[0] << 32 | words[1], words[2]);
    if (*number == MAP_ABSENT) {
        *number = (uint32_t)(packer->rules.count / KPROF_RULE_WORDS);
        for (int word = 0; word < KPROF_RULE_WORDS && *number <= KPROF_ENTRY_RULE; word++)
            PUSH(packer->rules, words[word]);
    }
    return *number <= KPROF_ENTRY_RULE ? *number : NO_RULE;
}

static uint32_t *add_entry(struct packer *packer, uint64_t address, uint32_t bits)
{
    PUSH(packer->entries, (uint32_t)(address - packer->block_start) << KPROF_ENTRY_SHIFT | bits);
    return &packer->entries.items[packer->entries.count - 1];
}

/* An address can be taken for a return address only if a call ends there. */
static uint32_t beginning_at(const struct packer *packer, uint64_t address)
{
    return KPROF_ENTRY_BEGINS | (follows_call(&packer->book, address) ? KPROF_ENTRY_AFTER_CALL : 0);
}

/* What follows the last function so far is no function's. */
static void end_code(struct packer *packer)
{
    add_entry(packer, packer->end, beginning_at(packer, packer->end) | KPROF_ENTRY_JUMPED_TO);
}

static void end_block(struct packer *packer)
{
    uint32_t bytes = (uint32_t)(packer->end - packer->block_start), entry = 0;

    end_code(packer);
    PUSH(packer->entries, UINT32_MAX);
    PUSH(packer->blocks, bytes);
    PUSH(packer->blocks, (uint32_t)packer->pages.count);
    PUSH(packer->blocks, packer->first_entry);
    for (uint32_t page = 0; page <= bytes >> KPROF_PAGE_SHIFT; page++) {
        while (packer->entries.items[packer->first_entry + entry + 1] >> KPROF_ENTRY_SHIFT <=
               page << KPROF_PAGE_SHIFT)
            entry++;
        if (page % 2 == 0)
            PUSH(packer->pages, 0);
        packer->pages.items[packer->pages.count - 1] |= entry << page % 2 * 16;
    }
}

static void make_room(struct packer *packer, uint64_t start, uint64_t end)
{
    bool fits = packer->starts.count && end - packer->block_start < KPROF_ENTRY_REACH &&
                packer->entries.count - packer->first_entry + (end - start) + 2 < BLOCK_ENTRIES_MAX;

    if (fits && start != packer->end)
        end_code(packer);
    if (!fits && packer->starts.count)
        end_block(packer);
    if (!fits) {
        packer->block_start = start;
        packer->first_entry = (uint32_t)packer->entries.count;
        PUSH(packer->starts, (uint32_t)(start - packer->origin));
    }
    packer->end = end;
}

static bool is_jumped_to(struct packer *packer, const struct symbol *function)
{
    function_list jumpers = jumpers_to(&packer->book, function);

    free(jumpers.items);
    return jumpers.count ||
           (packer->has_indirect_tail_calls && is_pointed_to(&packer->book, function));
}

/* Data and padding never run, so the rule before them may as well go on. */
static bool can_run(struct packer *packer, const struct ruled_code *code, uint64_t address)
{
    struct machine scratch = {0};

    if (code && code->address <= address)
        return true;
    return elf_mode_at(packer->book.program->elf, address) != MODE_DATA &&
           !take_step(&packer->book.follower, address, &scratch).is_padding;
}

/* `code` is the first with a rule that ends after the address, or null. */
static uint64_t next_place(struct packer *packer, const struct ruled_code *code, uint64_t address)
{
    struct machine scratch = {0};
    unsigned bytes;

    if (code && code->address <= address)
        return code->end;
    bytes = take_step(&packer->book.follower, address, &scratch).effect.bytes;
    address += bytes ? bytes : cpu_type_of(&packer->book.program->elf->target)->alignment;
    return code && code->address < address ? code->address : address;
}

static void add_piece(struct packer *packer, const struct symbol *function, uint64_t start,
                      uint64_t end)
{
    const struct function_facts *facts = facts_of(&packer->book, function);
    const struct ruled_code *code = facts->code.items, *last = code + facts->code.count;
    bool may_end = may_be_root(&packer->book, function);
    uint32_t flags = beginning_at(packer, start);
    uint32_t *entry = NULL;
    bool has_call = false; /* so the entry's KPROF_ENTRY_LEADS_ON is settled */

    if (start != function->address)
        flags |= KPROF_ENTRY_AFTER_CALL | KPROF_ENTRY_JUMPED_TO;
    else if (is_jumped_to(packer, function))
        flags |= KPROF_ENTRY_JUMPED_TO;
    make_room(packer, start, end);
    for (uint64_t address = start, next; address < end; address = next) {
        uint32_t number, leads_on;
        bool is_call;

        while (code != last && code->end <= address)
            code++;
        next = next_place(packer, code != last ? code : NULL, address);
        if (entry && !can_run(packer, code != last ? code : NULL, address))
            continue;
        number = number_rule(packer, rule_at(&packer->book, address), may_end);
        is_call = effect_of(packer->book.program->elf, address).role == ROLE_CALL;
        leads_on = is_call && may_lead_on(&packer->book, next) ? KPROF_ENTRY_LEADS_ON : 0;
        if (!entry || number != (*entry & KPROF_ENTRY_RULE) ||
            (is_call && has_call && leads_on != (*entry & KPROF_ENTRY_LEADS_ON))) {
            entry = add_entry(packer, address, (entry ? 0 : flags) | number);
            has_call = false;
        }
        *entry |= leads_on;
        has_call |= is_call;
    }
}

static void survey(struct packer *packer, struct unwind_table *table, const struct symbol *function)
{
    const struct function_facts *facts = facts_of(&packer->book, function);
    bool is_doubtful = false;

    EACH (passage, facts->passages)
        packer->has_indirect_tail_calls |= !passage->is_call && !passage->to;
    EACH (code, facts->code)
        if (!finds_caller(&code->rule) && follows_call(&packer->book, code->end))
            is_doubtful = true;
    if (!facts->code.count || facts->is_misread)
        is_doubtful = elf_mode_at(packer->book.program->elf, function->address) != MODE_DATA;
    if (is_doubtful && !may_be_root(&packer->book, function))
        PUSH(table->doubtful, function);
}

static void append(word_list *words, const word_list *part)
{
    EACH (word, *part)
        PUSH(*words, *word);
}

static void join_parts(struct packer *packer, word_list *words, uint64_t address)
{
    uint32_t pages =
        (uint32_t)(KPROF_UNWIND_HEADER_WORDS + packer->starts.count + packer->blocks.count);
    uint32_t entries = pages + (uint32_t)packer->pages.count;

    for (size_t block = 0; block < packer->blocks.count; block += KPROF_BLOCK_WORDS) {
        packer->blocks.items[block + KPROF_BLOCK_PAGES] += pages;
        packer->blocks.items[block + KPROF_BLOCK_ENTRIES] += entries;
    }
    PUSH(*words, KPROF_UNWIND_MAGIC + KPROF_UNWIND_VERSION);
    PUSH(*words, (uint32_t)packer->starts.count);
    PUSH(*words, (uint32_t)(packer->origin - address));
    PUSH(*words, entries + (uint32_t)packer->entries.count);
    append(words, &packer->starts);
    append(words, &packer->blocks);
    append(words, &packer->pages);
    append(words, &packer->entries);
    append(words, &packer->rules);
}

/* A kernel's start-up code may be linked for an address far below the rest. */
static bool is_near(const struct elf_image *elf, const struct symbol *function, uint64_t address)
{
    return elf->target.word_bytes == 4 ||
           function->address - address + INT32_MAX < UINT32_MAX - function->bytes;
}

const char *make_unwind_table(struct unwind_table *table, const struct elf_image *elf,
                              uint64_t address)
{
    struct program program = {.elf = elf};
    struct packer packer = {.book = rulebook_open(&program)};

    if (!can_follow(&packer.book))
        return "kprof does not know this CPU's instructions";
    number_rule(&packer, (struct rule){0}, false);
    EACH (function, elf->symbols) {
        progress("following functions", symbol_index(&program, function), elf->symbols.count);
        survey(&packer, table, function);
    }
    progress_end();
    EACH (function, elf->symbols) {
        uint64_t end = function->address + function->bytes;

        if (!packer.starts.count)
            packer.origin = function->address;
        for (uint64_t start = function->address; start < end && is_near(elf, function, address);
             start += PIECE_BYTES_MAX)
            add_piece(&packer, function, start,
                      end - start < PIECE_BYTES_MAX ? end : start + PIECE_BYTES_MAX);
    }
    if (packer.starts.count) {
        end_block(&packer);
        join_parts(&packer, &table->words, address);
    }
    free(packer.starts.items);
    free(packer.blocks.items);
    free(packer.pages.items);
    free(packer.entries.items);
    free(packer.rules.items);
    map_free(&packer.rule_numbers);
    rulebook_close(&packer.book);
    program_free(&program);
    return table->words.count ? NULL : "it has no functions";
}
