/* What people see of a key: a number, the kernel's name for it, a variable, or an address. */
#ifndef KEYS_H
#define KEYS_H

#include "../base/map.h"
#include "../elf/data_symbols.h"
#include "analysis.h"

struct key_label {
    char *text;
    char *marker; /* such as "[lock proc_lock]", to end a stack with */
};

/* Zeroed at first. */
struct key_labels {
    VECTOR(struct key_label) labels;
    struct map indexes;
    data_symbols symbols;
    bool has_read_symbols;
};

/* The sample's measure must have keys. The texts last as long as `keys` does. */
struct key_label label_key(struct key_labels *keys, const struct analysis *analysis,
                           const struct sample *sample);
void key_labels_free(struct key_labels *keys);

#endif
