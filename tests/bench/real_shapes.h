/* Functions of known shapes. real_shapes.c is compiled twice: with the hooks, and without. */
#ifndef REAL_SHAPES_H
#define REAL_SHAPES_H

#include <stdint.h>

/* Cache lines, many more than any cache holds. Their links form one cycle in random order. */
#define LINES (1ul << 22)
struct line {
    struct line *next;
    uint64_t rest[7];
};
extern struct line *lines;

/* Each call takes the result of the one before, so that two calls cannot overlap. */
struct shape {
    const char *name;
    uint64_t (*function)(uint64_t state);
    int has_stores; /* which no result waits for, so the loop does */
};

/* Each ends with a null name. */
extern const struct shape plain_shapes[], hooked_shapes[];

uint64_t plain_repeat(const struct shape *shape, uint64_t state, unsigned calls);
uint64_t hooked_repeat(const struct shape *shape, uint64_t state, unsigned calls);
void plain_nothing(void);
void hooked_nothing(void);

#endif
