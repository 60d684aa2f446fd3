/* The bytes of debugging sections, for the few things that libdw does not tell. */
#ifndef SECTIONS_H
#define SECTIONS_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

/* The section NAME + SUFFIX, or its .zdebug form, if it has contents; else null. */
Elf_Scn *find_section(Elf *file, const char *name, const char *suffix);

/* A read beyond the end gives 0, and sets `has_failed`. */
struct cursor {
    uint8_t *at;
    uint64_t left;
    bool big_endian, has_failed;
};

/* Over that section, decompressed. It has failed if there is none that can be read. */
struct cursor open_section(Elf *file, const char *name, const char *suffix);

static inline uint8_t take_byte(struct cursor *cursor)
{
    if (!cursor->left) {
        cursor->has_failed = true;
        return 0;
    }
    cursor->left--;
    return *cursor->at++;
}

struct cursor take_bytes(struct cursor *cursor, uint64_t bytes);
uint64_t take_number(struct cursor *cursor, unsigned bytes);
uint64_t take_leb128(struct cursor *cursor, bool is_signed);

/* What a DWARF length covers. It also tells the size of the offsets in there. */
struct cursor take_unit(struct cursor *cursor, unsigned *offset_bytes);

#endif
