/* The lines of source that a page holds: those that made its code, and a few around them. */
#ifndef SOURCES_H
#define SOURCES_H

#include "../base/json.h"
#include "../base/map.h"
#include "../elf/elf_image.h"

struct wanted_file {
    char *key;
    const char *path; /* as the ELF file has it */
    char *found;      /* where it is, or null */
    const struct elf_image *elf;
    VECTOR(unsigned) lines;
};

/* Zeroed means empty. */
struct sources {
    VECTOR(struct wanted_file) files;
    struct map indexes;
};

/* Returns the file's number, from 1; or 0 if the place has none. */
uint32_t want_source(struct sources *sources, const struct elf_image *elf, uint64_t address,
                     const struct source_place *place);

void put_sources(struct json *json, struct sources *sources);
void sources_free(struct sources *sources);

#endif
