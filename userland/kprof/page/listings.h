/* The instructions and source lines of the functions in a page, once for all its measures. */
#ifndef LISTINGS_H
#define LISTINGS_H

#include "../base/map.h"
#include "../elf/elf_image.h"
#include "bulk.h"

struct listed_symbol {
    const struct elf_image *elf;
    const struct symbol *symbol;
    uint32_t number; /* from 1 */
    double claim;    /* to be in a page that has no room for all */
};

/* Zeroed means empty. */
struct listings {
    VECTOR(struct listed_symbol) symbols;
    struct map numbers;
};

struct listed_place {
    uint32_t listing; /* 0 if no symbol is there */
    uint64_t offset;
};

/* `elf` may be null. */
struct listed_place place_in_listings(struct listings *listings, const struct elf_image *elf,
                                      uint64_t address, double claim);

/* As a text in the bulk, which holds JSON. No place can be asked for afterwards. */
void put_listings(struct listings *listings, struct bulk *bulk);

void listings_free(struct listings *listings);

#endif
