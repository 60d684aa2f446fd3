/* An ELF file: its identity, symbols and code. Addresses are link addresses. */
#ifndef ELF_IMAGE_H
#define ELF_IMAGE_H

#include <elfutils/libdwfl.h>

#include "../../instructions/effect.h"
#include "spelling.h"

#define RANK_FUNCTION 4 /* a typed symbol's rank; a label's is 0 */

/* An entry of the symbol table that lies in code. */
struct code_name {
    uint64_t address, bytes;
    const char *text;
    const char *file;       /* of a local name, without its folder; null if the table cannot tell */
    uint32_t unit, section; /* the numbers of its object file and its section */
    uint8_t type, binding;
    bool is_marked_code; /* by its section's flags */
};

/* A function of another section that has some of a symbol's addresses. */
struct overlay {
    uint32_t first_name, name_count;
    uint32_t next; /* counted from 1; 0 for none */
};

struct symbol {
    uint64_t address, bytes;
    const char *name; /* the first of its names, as in the file */
    unsigned rank;
    uint32_t first_name,
        name_count;   /* a function that another interrupts has a symbol for each part */
    uint32_t overlay; /* the first, counted from 1; 0 for none */
};

struct mode_change {
    uint64_t address;
    enum code_mode mode;
    bool is_stated; /* by a mapping symbol, rather than implied by a function's */
};

/* What can go wrong with debugging data. Each kind is told once for a file. */
enum debug_note {
    NOTE_UNPROVEN_DEBUG_FILE,
    NOTE_NO_DEBUG_FILE,
    NOTE_UNREADABLE_DWARF,
    NOTE_NO_SPLIT_UNIT,
    NOTE_NO_SHARED_DWARF,
    NOTE_AMBIGUOUS_LINES,
    DEBUG_NOTES
};

/* What is read only when first asked for, and so changes even in a const image. */
struct lazy_parts {
    struct units *units;
    void (*close_units)(struct units *units);
    bool has_checked_frames;
    bool has_sought_table, has_table; /* the kernel's own, for unwinding */
    char *notes[DEBUG_NOTES];         /* null where all is well */
};

struct elf_image {
    char *path;
    struct target target;
    uint8_t build_id[KPROF_BUILD_ID_MAX];
    unsigned build_id_bytes;
    VECTOR(struct code_section) sections;
    bool has_symbol_table; /* a full one, not just the dynamic symbols */
    bool is_relocatable;   /* so its calls do not hold their targets yet */

    /* Filled by elf_load_symbols; in order, and not overlapping. */
    bool has_loaded_symbols;
    VECTOR(struct symbol) symbols;
    uint32_t *first_symbols; /* for each 2^bucket_shift bytes from the first symbol */
    unsigned bucket_shift;
    VECTOR(struct mode_change) modes;
    VECTOR(struct code_name) names; /* by section and address, and the likeliest first */
    VECTOR(struct overlay) overlays;

    Dwfl *dwfl;
    Elf *file;               /* the one at `path`, which has the code and data */
    Dwfl_Module *module;     /* has the symbols and DWARF, so it may be the debug file's */
    uint64_t dwfl_bias;      /* what libdwfl adds to a link address there */
    Dwfl_Module *own_module; /* the same two for `file` */
    uint64_t own_bias;

    struct elf_image *debug;    /* its separate debug file, or null */
    char *debug_problem;        /* why it has none though it should, or null */
    const char *const *folders; /* where else debugging data may be */
    size_t folder_count;
    struct lazy_parts *lazy;
};

/* Returns null, and a reason that is not to be freed, on failure. */
struct elf_image *elf_open(const char *path, const char **problem);
void elf_close(struct elf_image *elf);

/* Takes over the text. */
void elf_note(const struct elf_image *elf, enum debug_note kind, char *text);

char *folder_of(const char *path); /* to free */

const struct code_section *elf_section_at(const struct elf_image *elf, uint64_t address);

/* The bytes at an address, or null. Cuts *bytes to what the section holds. */
const uint8_t *elf_code(const struct elf_image *elf, uint64_t address, uint64_t *bytes);

/* The instruction of 4 bytes at an address, or 0. `elf` may be null. */
uint32_t elf_word_at(const struct elf_image *elf, uint64_t address, bool big_endian);

/* symbols.c. `mode_bits` are those of a function symbol's value that are not its address. */
void elf_load_symbols(struct elf_image *elf, unsigned mode_bits);
const struct symbol *elf_symbol_at(const struct elf_image *elf, uint64_t address);
enum code_mode elf_mode_at(const struct elf_image *elf, uint64_t address);

/* The index of the symbol at an address, or else of the next one, or else their count. */
size_t elf_first_symbol_from(const struct elf_image *elf, uint64_t address);

/* source_lines.c */
#define INLINE_DEPTH_MAX 32
struct source_place {
    const char *inlined; /* the inlined function's mangled name; null for the outermost */
    const char *file;    /* null if unknown */
    unsigned line;
};

/* Fills `places`, outermost first, and returns how many: one without `inlines`. */
unsigned elf_source_at(const struct elf_image *elf, uint64_t address, bool inlines,
                       struct source_place places[INLINE_DEPTH_MAX]);

/* The folder that the code at an address was compiled in, or null. */
const char *elf_build_folder(const struct elf_image *elf, uint64_t address);

#endif
