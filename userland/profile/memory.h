/* Allocation that ends the program, with a message, rather than fail. */
#ifndef MEMORY_H
#define MEMORY_H

#include <stddef.h>
#include <stdlib.h>

void *allocate(size_t count, size_t item_bytes); /* zeroed */
void *reallocate(void *items, size_t count, size_t item_bytes);
char *copy_text(const char *text, size_t bytes);
__attribute__((format(printf, 1, 2))) char *format_text(const char *format, ...);

/* A growing array. Zeroed means empty. */
#define VECTOR(type)        \
    struct {                \
        type *items;        \
        size_t count, room; \
    }

void *vector_grow(void *items, size_t *room, size_t item_bytes);

/* The value must not refer to the vector itself, which may move. */
#define PUSH(vector, ...)                                                            \
    ((vector).count == (vector).room                                                 \
         ? (void)((vector).items = vector_grow((vector).items, &(vector).room,       \
                                               sizeof(__typeof__(*(vector).items)))) \
         : (void)0,                                                                  \
     (vector).items[(vector).count++] = (__VA_ARGS__))

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared */
#define EACH(item, vector)                                   \
    for (__typeof__(&*(vector).items) item = (vector).items; \
         (item) && (item) < (vector).items + (vector).count; (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define SORT(vector, compare)                                                                  \
    ((vector).count                                                                            \
         ? qsort((vector).items, (vector).count, sizeof(__typeof__(*(vector).items)), compare) \
         : (void)0)

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
