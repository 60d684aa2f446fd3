/* Sums the items that a stream repeats, in memory that grows only with the distinct ones. */
#ifndef TALLY_H
#define TALLY_H

#include "../profile.h"

#define TALLY_KEY_NUMBERS 7

struct tally_item {
    uint64_t key[TALLY_KEY_NUMBERS]; /* zeros where there is none */
    uint64_t sums[2], max;
};

/* Zeroed means empty. */
struct tally {
    struct tally_item *items;
    size_t count, room;
    size_t settled; /* so many are in order of their keys, and distinct */
};

void tally_add(struct tally *tally, const struct tally_item *item);

/* Makes that true of all. */
void tally_settle(struct tally *tally);

/* Of a settled tally: an item whose key begins with those two numbers, or null. */
const struct tally_item *tally_find(const struct tally *tally, uint64_t first, uint64_t second);

#endif
