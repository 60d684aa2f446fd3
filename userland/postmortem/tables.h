/* What each table of the arena holds. The header's check and the copy both follow this. */
#ifndef TABLES_H
#define TABLES_H

#include "foreign.h"

enum table_form {
    TABLE_PLAIN, /* an item's slots follow its head */
    TABLE_RING,  /* they lie just before it */
    TABLE_KEYED, /* they follow it, but are not copied: copy.c turns them into entries */
    TABLE_UNREAD /* the host has no use for it, and the copy has none */
};

/* Each item of a table is one head and a number of slots. Either may be absent. */
struct table {
    enum table_form form;
    uint64_t items_max;
    struct shape head, slot;
    uint64_t slots;
    size_t slot_stride; /* in the foreign arena; by default, the slot's size */
    size_t place;       /* of its struct kprof_array in the header */
};

#define NOT_A_TABLE(...)
#define TABLE_NUMBER(name, layout) TABLE_##name,
enum {
    FIELDS_arena(NOT_A_TABLE, NOT_A_TABLE, TABLE_NUMBER) TABLE_COUNT
};

/* Only the header of `foreign` is read, and it need not be sound. */
void describe_tables(const struct foreign *foreign, struct table tables[TABLE_COUNT]);

static inline struct kprof_array array_of(const struct kprof_arena *header,
                                          const struct table *table)
{
    return *(const struct kprof_array *)((const char *)header + table->place);
}

#endif
