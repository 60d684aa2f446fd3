#include "gcda.h"

#include <ctype.h>
#include <string.h>

#define MAGIC 0x67636461u
#define TAG_FIRST_COUNTER 0x01a10000u
#define TAG_COUNTER_STEP 0x20000u
#define TAG_SUMMARY 0xa1000000u
#define OLDEST_GCC 12
#define NEWEST_GCC 16
#define TOP_VALUES_MAX 32

enum counter_kind {
    EDGES,
    INTERVAL,
    POWER_OF_TWO,
    TOP_VALUES,
    INDIRECT_CALLS,
    AVERAGE,
    BITWISE_OR,
    FIRST_RUN,
    CONDITIONS,
    PATHS,
    NO_COUNTER
};

/* A negative length stands for that many bytes of zeros, which are left out. */
struct gcda_record {
    uint32_t tag, length;
    enum counter_kind kind;
    const uint32_t *words;
    size_t stored, counters;
};

struct top_value {
    uint64_t value, count;
};
typedef VECTOR(struct top_value) top_list;

/* Returns false at the end mark, or if the record does not fit. */
static bool next_record(const word_list *file, size_t *offset, struct gcda_record *record)
{
    const uint32_t *words = file->items + *offset;
    uint32_t step;
    bool is_zero;

    if (file->count - *offset < 2)
        return false;
    step = words[0] - TAG_FIRST_COUNTER;
    is_zero = words[1] >> 31;
    *record = (struct gcda_record){.tag = words[0],
                                   .length = words[1],
                                   .kind = NO_COUNTER,
                                   .words = words + 2,
                                   .stored = is_zero ? 0 : words[1] / 4,
                                   .counters = (is_zero ? 0 - words[1] : words[1]) / 8};
    if (step % TAG_COUNTER_STEP == 0 && step / TAG_COUNTER_STEP < NO_COUNTER)
        record->kind = (enum counter_kind)(step / TAG_COUNTER_STEP);
    if (record->stored > file->count - *offset - 2 ||
        record->length % (record->kind == NO_COUNTER ? 4 : 8) != 0)
        return false;
    *offset += 2 + record->stored;
    return true;
}

static uint64_t counter_at(const struct gcda_record *record, size_t index)
{
    return 2 * index < record->stored
               ? record->words[2 * index] | (uint64_t)record->words[2 * index + 1] << 32
               : 0;
}

static void push_counter(word_list *words, uint64_t counter)
{
    PUSH(*words, (uint32_t)counter);
    PUSH(*words, (uint32_t)(counter >> 32));
}

static bool has_lists(const struct gcda_record *record)
{
    return record->kind == TOP_VALUES || record->kind == INDIRECT_CALLS;
}

/* Each site has a total, a length, and that many values with their counts. */
static bool lists_fit(const struct gcda_record *record)
{
    size_t index = 0;

    while (index + 2 <= record->stored / 2 && counter_at(record, index + 1) <= TOP_VALUES_MAX)
        index += 2 + 2 * (size_t)counter_at(record, index + 1);
    return index == record->stored / 2 && record->length == 4 * record->stored;
}

char *gcda_check_version(const word_list *file)
{
    char name[5] = {0};
    int major;

    if (file->count < GCDA_HEADER_WORDS || file->items[GCDA_MAGIC] != MAGIC)
        return NULL;
    for (int index = 0; index < 4; index++) {
        int letter = (int)(file->items[GCDA_VERSION] >> (24 - 8 * index) & 0xff);

        name[index] = isgraph(letter) ? (char)letter : '?';
    }
    major = 10 * (name[0] - 'A') + name[1] - '0';
    if (isdigit(name[1]) && major >= OLDEST_GCC && major <= NEWEST_GCC)
        return NULL;
    return format_text("it has gcov version '%s', and this kprof knows those of GCC %d to %d", name,
                       OLDEST_GCC, NEWEST_GCC);
}

char *gcda_check(const word_list *file, uint64_t *largest)
{
    size_t offset = GCDA_HEADER_WORDS;
    struct gcda_record record;

    if (file->count < offset || file->items[GCDA_MAGIC] != MAGIC)
        return format_text("it has no gcda header");
    while (next_record(file, &offset, &record)) {
        if (has_lists(&record) && !lists_fit(&record))
            return format_text("a list of values in it is malformed");
        for (size_t index = 0; record.kind == EDGES && index < record.stored / 2; index++)
            if (counter_at(&record, index) > *largest)
                *largest = counter_at(&record, index);
    }
    return offset + 1 == file->count && file->items[offset] == 0 ? NULL
                                                                 : format_text("it is cut short");
}

static uint64_t merge_counter(enum counter_kind kind, uint64_t a, uint64_t b)
{
    if (kind == BITWISE_OR || kind == CONDITIONS || kind == PATHS)
        return a | b;
    if (kind == FIRST_RUN)
        return a && (!b || a < b) ? a : b;
    return a + b;
}

/* Adds one site's list, and returns its total. That is negative if values were dropped. */
static int64_t take_list(const struct gcda_record *record, size_t *index, top_list *list)
{
    int64_t total = (int64_t)counter_at(record, (*index)++);

    for (uint64_t left = counter_at(record, (*index)++); left; left--, *index += 2) {
        struct top_value seen = {counter_at(record, *index), counter_at(record, *index + 1)};
        size_t place = 0;

        while (place < list->count && list->items[place].value != seen.value)
            place++;
        if (place < list->count)
            list->items[place].count += seen.count;
        else
            PUSH(*list, seen);
    }
    return total;
}

static int commonest_first(const void *a, const void *b)
{
    const struct top_value *first = a, *second = b;

    return first->count != second->count ? COMPARE(second->count, first->count)
                                         : COMPARE(first->value, second->value);
}

static uint64_t magnitude(int64_t number)
{
    return number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
}

static bool merge_lists(word_list *out, const struct gcda_record *a, const struct gcda_record *b)
{
    size_t in_a = 0, in_b = 0;
    top_list list = {0};

    while (in_a < a->counters && in_b < b->counters) {
        int64_t first = take_list(a, &in_a, &list), second = take_list(b, &in_b, &list);
        uint64_t total = magnitude(first) + magnitude(second);

        SORT(list, commonest_first);
        push_counter(out,
                     first < 0 || second < 0 || list.count > TOP_VALUES_MAX ? 0 - total : total);
        list.count = list.count < TOP_VALUES_MAX ? list.count : TOP_VALUES_MAX;
        push_counter(out, list.count);
        EACH (item, list) {
            push_counter(out, item->value);
            push_counter(out, item->count);
        }
        list.count = 0;
    }
    free(list.items);
    return in_a == a->counters && in_b == b->counters;
}

static bool merge_records(word_list *out, const struct gcda_record *a, const struct gcda_record *b)
{
    size_t start = out->count;
    bool agree = a->tag == b->tag;

    PUSH(*out, a->tag);
    PUSH(*out, a->length);
    if (a->kind == NO_COUNTER) {
        agree = agree && a->length == b->length && !memcmp(a->words, b->words, 4 * a->stored);
        for (size_t index = 0; index < a->stored; index++)
            PUSH(*out, a->words[index]);
    } else if (has_lists(a)) {
        agree = agree && merge_lists(out, a, b);
    } else {
        agree = agree && a->counters == b->counters;
        for (size_t index = 0; agree && a->stored + b->stored && index < a->counters; index++)
            push_counter(out, merge_counter(a->kind, counter_at(a, index), counter_at(b, index)));
    }
    if (out->count > start + 2)
        out->items[start + 1] = (uint32_t)(4 * (out->count - start - 2));
    return agree;
}

char *gcda_add(word_list *sum, const word_list *part)
{
    size_t in_sum = GCDA_HEADER_WORDS, in_part = GCDA_HEADER_WORDS;
    bool agree = memcmp(sum->items, part->items, 4 * (size_t)GCDA_HEADER_WORDS) == 0;
    struct gcda_record a, b;
    word_list out = {0};

    for (size_t index = 0; index < GCDA_HEADER_WORDS; index++)
        PUSH(out, sum->items[index]);
    while (agree && next_record(sum, &in_sum, &a))
        agree = next_record(part, &in_part, &b) && merge_records(&out, &a, &b);
    PUSH(out, 0);
    free(sum->items);
    *sum = out;
    if (agree && in_part + 1 == part->count)
        return NULL;
    return format_text("the dumps are from different builds of it; export each build's alone");
}

static void put_word(FILE *file, uint32_t word, bool big_endian)
{
    for (int byte = 0; byte < 4; byte++)
        fputc((int)(word >> 8 * (big_endian ? 3 - byte : byte) & 0xff), file);
}

void gcda_write(FILE *file, const word_list *words, bool big_endian, uint32_t runs,
                uint64_t sum_of_largest)
{
    const uint32_t summary[] = {
        TAG_SUMMARY, 8, runs, sum_of_largest < UINT32_MAX ? (uint32_t)sum_of_largest : UINT32_MAX};

    for (size_t index = 0; index < words->count; index++) {
        for (size_t part = 0; index == GCDA_HEADER_WORDS && part < 4; part++)
            put_word(file, summary[part], big_endian);
        put_word(file, words->items[index], big_endian);
    }
}
