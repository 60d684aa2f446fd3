/* The functions that DWARF defines. A compilation unit is read only when it is asked about. */
#ifndef DEFINITIONS_H
#define DEFINITIONS_H

#include "../base/map.h"
#include "elf_image.h"

/* A file that was given to the compiler. */
struct source_unit {
    char *path;
    bool is_assembly;
};

struct definition {
    const char *name, *linkage_name; /* either may be null */
    uint32_t source;                 /* an index of `sources` */
    uint32_t next;                   /* at the same address, or MAP_ABSENT */
};

struct unit_range {
    uint64_t start, end;
    uint64_t reach; /* the greatest end so far */
    uint32_t unit;
};

/* Zeroed, but for `elf`, means that nothing has been read. */
struct definitions {
    const struct elf_image *elf;
    bool has_listed_units, has_read_all;
    uint64_t bias; /* from DWARF's addresses to link addresses */
    VECTOR(Dwarf_Die) units;
    bool *is_read;
    VECTOR(struct unit_range) ranges;
    VECTOR(struct definition) list;
    VECTOR(struct source_unit) sources;
    struct map by_address, plain_names, source_indexes;
};

/*
 * The definition that a name stands for, or MAP_ABSENT. If other names have that address too,
 * DWARF must spell this one.
 */
uint32_t definition_of(struct definitions *all, const struct code_name *name, bool is_alone);

/* Whether any unit gives this name a body, even one that has no address. It may read them all. */
bool is_defined_anywhere(struct definitions *all, const char *name);

void definitions_free(struct definitions *all);

#endif
