/*
 * One measure of one profile, in the form from which the page sums any selection: a tree of call
 * sites, and entries that each give an amount to a node, an owner and perhaps a time.
 */
#ifndef LEDGER_H
#define LEDGER_H

#include "frames.h"
#include "listings.h"

#define ROOT_NODE 0 /* it is not stored; the others are numbered from 1, parents first */

struct site {
    uint32_t frame;
    struct listed_place place;
};

struct site_node {
    uint32_t parent, site;
};

/* The key may be null. */
struct entry_owner {
    char *process, *thread, *cpu;
    const char *key;
};

struct entry {
    uint32_t node, owner;
    uint64_t when; /* 0 if unknown; else a stream's slice, or one more than a trace's time */
    uint64_t amount;
    struct bills bills; /* in a trace, the count is of the calls that began then */
};

/* Set the first five, and zero the rest. */
struct ledger {
    const struct analysis *analysis;
    struct frames *frames;
    const uint32_t *function_frames;
    struct listings *listings;
    bool is_compared; /* with another run, which has other numbers for its threads, and other times
                       */

    VECTOR(struct site) sites;
    VECTOR(struct site_node) nodes;
    VECTOR(struct entry_owner) owners;
    VECTOR(struct entry) entries;
    struct map site_indexes, children, threads, places, owner_indexes, entry_indexes;
};

/* These add what is not there yet. */
uint32_t site_of(struct ledger *ledger, uint32_t function, uint32_t image, uint64_t address);
uint32_t child_node(struct ledger *ledger, uint32_t parent, uint32_t site);
uint32_t node_of_task(struct ledger *ledger, const struct stack *stack);
uint32_t owner_of_stack(struct ledger *ledger, const struct stack *stack);

/* Adds to the entry that has the same node, owner and slice. */
void sum_entry(struct ledger *ledger, struct entry entry);

void enter_stacks(struct ledger *ledger);

/* `has_spans` if each entry lasts as long as its amount. */
void put_ledger(struct json *json, struct bulk *bulk, const struct ledger *ledger, bool has_spans);
void ledger_free(struct ledger *ledger);

#endif
