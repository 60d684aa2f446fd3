#include "tally.h"

#define UNSETTLED_AT_FIRST 256

static int compare_keys(const struct tally_item *left, const struct tally_item *right, int numbers)
{
    for (int index = 0; index < numbers; index++)
        if (left->key[index] != right->key[index])
            return COMPARE(left->key[index], right->key[index]);
    return 0;
}

static int compare_items(const void *a, const void *b)
{
    return compare_keys(a, b, TALLY_KEY_NUMBERS);
}

static int compare_starts(const void *a, const void *b)
{
    return compare_keys(a, b, 2);
}

static void add_to_item(struct tally_item *sum, const struct tally_item *part)
{
    sum->sums[0] = add_counts(sum->sums[0], part->sums[0]);
    sum->sums[1] = add_counts(sum->sums[1], part->sums[1]);
    sum->max = part->max > sum->max ? part->max : sum->max;
}

void tally_settle(struct tally *tally)
{
    if (tally->settled == tally->count)
        return;
    SORT(*tally, compare_items);
    tally->settled = 0;
    EACH (item, *tally) {
        if (tally->settled && compare_items(&tally->items[tally->settled - 1], item) == 0)
            add_to_item(&tally->items[tally->settled - 1], item);
        else
            tally->items[tally->settled++] = *item;
    }
    tally->count = tally->settled;
}

void tally_add(struct tally *tally, const struct tally_item *item)
{
    struct tally_item *known =
        tally->settled ? bsearch(item, tally->items, tally->settled, sizeof *item, compare_items)
                       : NULL;

    if (known)
        add_to_item(known, item);
    else
        PUSH(*tally, *item);
    if (tally->count >= 2 * tally->settled + UNSETTLED_AT_FIRST)
        tally_settle(tally);
}

const struct tally_item *tally_find(const struct tally *tally, uint64_t first, uint64_t second)
{
    const struct tally_item wanted = {.key = {first, second}};

    return tally->count
               ? bsearch(&wanted, tally->items, tally->count, sizeof wanted, compare_starts)
               : NULL;
}
