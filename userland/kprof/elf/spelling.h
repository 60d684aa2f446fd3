/* What the spelling of a symbol's name tells. */
#ifndef SPELLING_H
#define SPELLING_H

#include <stdbool.h>
#include <stddef.h>

/* A name without the suffixes that compilers add, such as .isra.0 and .llvm.123. */
struct stem {
    size_t bytes;
    bool is_piece; /* a clone or a part of a function, not that function under a private name */
};

struct stem stem_of(const char *name);

bool is_mangled(const char *name);
char *demangle(const char *name); /* a copy, to free */

/* Whether it reads like a linker script's bound of a section, such as _stext or __init_end. */
bool is_spelt_as_bound(const char *name);

#endif
