/* The functions that real_cpu.c times. The state is always the number of a cache line. */
#include "real_shapes.h"

#ifdef HOOKED
#define NAMED(name) hooked_##name
#else
#define NAMED(name) plain_##name
#endif

/* Aligned, so that both copies meet the instruction cache alike. */
#define SHAPE(name) static __attribute__((noinline, aligned(64))) uint64_t NAMED(name)

/* Bound by arithmetic: each product waits for the last. The factor is 1, which GCC cannot see. */
#define MULTIPLIES(count)                                                                 \
    SHAPE(multiplies_##count)(uint64_t state)                                             \
    {                                                                                     \
        __asm__(".rept " #count "; imul %1, %0; .endr" : "+r"(state) : "r"((uint64_t)1)); \
        return state;                                                                     \
    }

/* Bound by memory: each load misses the cache, and waits for the last. */
#define LOADS(count)                               \
    SHAPE(loads_##count)(uint64_t state)           \
    {                                              \
        const struct line *line = &lines[state];   \
        for (int load = 0; load < (count); load++) \
            line = line->next;                     \
        return (uint64_t)(line - lines);           \
    }

/* Bound by memory too, but the CPU may finish these after the function has returned. */
#define STORES(count)                                       \
    SHAPE(stores_##count)(uint64_t state)                   \
    {                                                       \
        for (int store = 0; store < (count); store++) {     \
            state = (state * 1664525 + 1013904223) % LINES; \
            lines[state].rest[0] = state;                   \
        }                                                   \
        return state;                                       \
    }

/* clang-format off */
#define EACH_SHAPE(MULTIPLIES, LOADS, STORES) \
    MULTIPLIES(30) MULTIPLIES(100) MULTIPLIES(300) MULTIPLIES(500) MULTIPLIES(1000) \
    LOADS(1) LOADS(2) LOADS(3) LOADS(4) LOADS(8) \
    STORES(8) STORES(32) STORES(128) STORES(512)

EACH_SHAPE(MULTIPLIES, LOADS, STORES)

#define MULTIPLIES_ROW(count) {"multiplies_" #count, NAMED(multiplies_##count), 0},
#define LOADS_ROW(count) {"loads_" #count, NAMED(loads_##count), 0},
#define STORES_ROW(count) {"stores_" #count, NAMED(stores_##count), 1},

const struct shape NAMED(shapes)[] = {EACH_SHAPE(MULTIPLIES_ROW, LOADS_ROW, STORES_ROW) {0}};
/* clang-format on */

uint64_t NAMED(repeat)(const struct shape *shape, uint64_t state, unsigned calls)
{
    while (calls--) {
        state = shape->function(state);
        if (shape->has_stores)
            __asm__ volatile("lock orl $0, (%%rsp); lfence" : : : "memory", "cc");
    }
    return state;
}

void NAMED(nothing)(void)
{
}
