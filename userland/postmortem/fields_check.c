/*
 * Stops the build unless fields.h describes each struct of the arena completely. It makes no code.
 * The tests also compile it for every CPU, with and without the features.
 */
#define CHECKING_FIELDS
#include "fields.h"

#define offset_of __builtin_offsetof
#define WORD_BYTES (KPROF_WIDE ? 8 : 4)

#define DECLARE_KIND(kind, type, narrow_bytes, wide_bytes) \
    typedef type type_of_##kind;                           \
    typedef char room_for_##kind[KPROF_WIDE ? (wide_bytes) : (narrow_bytes)];
FIELD_KINDS(DECLARE_KIND) /* NOLINT(bugprone-branch-clone): most kinds have one size */

/* The listed fields, as plain bytes, make a struct that has no padding. */
#define ROOM_FOR_ONE(name, kind, layout) room_for_##kind name##_0;
#define ROOM_FOR_MANY(name, kind, first, count, layout) room_for_##kind name##_##first[count];
#define ROOM_FOR_TABLE(name, layout) room_for_U32 name##_0[3];

#define CHECK_FIELD(field, room, type, layout)                                         \
    _Static_assert(offset_of(real, field) == offset_of(struct listed, room),           \
                   "fields.h lacks a field, or there is padding, before " #field);     \
    _Static_assert(__builtin_types_compatible_p(__typeof__(((real *)0)->field), type), \
                   "fields.h has the wrong kind for " #field);                         \
    _Static_assert((layout) >= 1 && (layout) <= KPROF_ARENA_LAYOUT,                    \
                   "raise KPROF_ARENA_LAYOUT for " #field);
#define CHECK_ONE(name, kind, layout) CHECK_FIELD(name, name##_0, type_of_##kind, layout)
/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is a member */
#define CHECK_MANY(name, kind, first, count, layout) \
    CHECK_FIELD(name[first], name##_##first, type_of_##kind, layout)
/* NOLINTEND(bugprone-macro-parentheses) */
#define CHECK_TABLE(name, layout) CHECK_FIELD(name, name##_0, struct kprof_array, layout)

/* The function only gives the two type names a scope. */
#define CHECK_STRUCT(name)                                                                       \
    KPROF_INLINE void check_##name(void)                                                         \
    {                                                                                            \
        typedef struct kprof_##name real;                                                        \
        struct listed {                                                                          \
            FIELDS_##name(ROOM_FOR_ONE, ROOM_FOR_MANY, ROOM_FOR_TABLE)                           \
        };                                                                                       \
        _Static_assert(sizeof(real) ==                                                           \
                           (sizeof(struct listed) + WORD_BYTES - 1) / WORD_BYTES * WORD_BYTES,   \
                       "fields.h lacks a field of struct kprof_" #name ", or it needs padding"); \
        FIELDS_##name(CHECK_ONE, CHECK_MANY, CHECK_TABLE)                                        \
    }
ARENA_STRUCTS(CHECK_STRUCT)

_Static_assert(offset_of(struct kprof_arena, big_endian) == 22,
               "the host reads this far before it knows the layout, so add fields further on");
