/*
 * The value profilers that -fprofile-generate calls. libgcov's own use vector registers and an
 * allocator. These take no lock, and give the same results to the plain and the atomic names.
 */
#include "gcov.h"

#if KPROF_WITH_VALUES

#if defined(__clang__) ? !defined(__clang_analyzer__) : __GNUC__ < 12 || __GNUC__ > 16
#error "value profiles follow the private counter layout of GCC 12 to 16, and need one of those"
#endif

/* A top-N counter is three words, the last a pointer to a list of at most this many values. */
enum {
    TOPN_TOTAL,
    TOPN_LENGTH,
    TOPN_LIST
};
#define TOPN_VALUES_MAX 32

/* GCC's code reads and writes these itself. */
__thread struct {
    void *callee;
    kprof_u64 *counters;
} __gcov_indirect_call;
kprof_u64 __gcov_time_profiler_counter;

static struct kprof_arena *value_arena; /* null while paused */
static kprof_u32 is_replacing_value;

typedef kprof_u32 __attribute__((__may_alias__)) half_word;
typedef struct kprof_value *__attribute__((__may_alias__)) value_link;

#define VALUE_INLINE static inline __attribute__((__always_inline__)) KPROF_UNCOUNTED

/* It acquires, so that count_value reads the value afterwards. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the atomic builtin writes it */
VALUE_INLINE void add_to_counter(kprof_u64 *counter, kprof_u64 amount)
{
#if KPROF_WIDE
    __atomic_fetch_add(counter, amount, __ATOMIC_ACQUIRE);
#else
    half_word *halves = (half_word *)counter;
    kprof_u32 low =
        __atomic_add_fetch(&halves[KPROF_BIG_ENDIAN], (kprof_u32)amount, __ATOMIC_ACQUIRE);
    kprof_u32 high = (kprof_u32)(amount >> 32) + (low < (kprof_u32)amount);

    if (high)
        __atomic_fetch_add(&halves[!KPROF_BIG_ENDIAN], high, __ATOMIC_RELAXED);
#endif
}

/* A 32-bit CPU reads and writes a counter in halves. */
VALUE_INLINE kprof_u64 read_counter(const kprof_u64 *counter)
{
#if KPROF_WIDE
    return KPROF_PEEK(counter);
#else
    const half_word *halves = (const half_word *)counter;

    return (kprof_u64)KPROF_PEEK(&halves[!KPROF_BIG_ENDIAN]) << 32 |
           KPROF_PEEK(&halves[KPROF_BIG_ENDIAN]);
#endif
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the atomic builtin writes it */
VALUE_INLINE void write_counter(kprof_u64 *counter, kprof_u64 value)
{
#if KPROF_WIDE
    KPROF_PUBLISH(counter, value);
#else
    half_word *halves = (half_word *)counter;

    KPROF_PUBLISH(&halves[!KPROF_BIG_ENDIAN], (kprof_u32)(value >> 32));
    KPROF_PUBLISH(&halves[KPROF_BIG_ENDIAN], (kprof_u32)value);
#endif
}

/* counters: `steps` for the values from `start` up, one for those above, one for those below. */
static KPROF_UNCOUNTED void profile_interval(kprof_u64 *counters, long long value, int start,
                                             unsigned steps)
{
    kprof_u64 step = (kprof_u64)value - (kprof_u64)start;

    add_to_counter(&counters[value < start ? steps + 1 : step < steps ? (unsigned)step : steps], 1);
}

static KPROF_UNCOUNTED void profile_pow2(kprof_u64 *counters, kprof_u64 value)
{
    add_to_counter(&counters[value != 0 && (value & (value - 1)) == 0], 1);
}

static KPROF_UNCOUNTED void profile_average(kprof_u64 *counters, kprof_u64 value)
{
    add_to_counter(&counters[0], value);
    add_to_counter(&counters[1], 1);
}

static KPROF_UNCOUNTED void profile_ior(kprof_u64 *counters, kprof_u64 value)
{
    half_word *halves = (half_word *)counters;

    __atomic_fetch_or(&halves[KPROF_BIG_ENDIAN], (kprof_u32)value, __ATOMIC_RELAXED);
    __atomic_fetch_or(&halves[!KPROF_BIG_ENDIAN], (kprof_u32)(value >> 32), __ATOMIC_RELAXED);
}

/* Apart, as GCC will not inline the helpers into uncounted code. It has no site to profile. */
static KPROF_UNTRACED KPROF_NOINLINE struct kprof_value *new_value(struct kprof_arena *arena,
                                                                   kprof_u64 value)
{
    kprof_u32 used = KPROF_PEEK(&arena->values_used);
    struct kprof_value *node;

    do {
        if (used == arena->values.count) {
            kprof_count_add(&arena->values_dropped, 1);
            return 0;
        }
    } while (!KPROF_SWAP_IF(&arena->values_used, &used, used + 1));
    node = kprof_item(arena, &arena->values, used);
    node->value = value;
    node->count = 1;
    node->next = 0;
    return node;
}

/* Takes one from the count, but never the last. Returns 0 if it has no more than that. */
VALUE_INLINE int lower_count(struct kprof_value *node)
{
    half_word *low = &((half_word *)&node->count)[KPROF_BIG_ENDIAN];
    kprof_u32 count = KPROF_PEEK(low);

    while (count > 1)
        if (KPROF_SWAP_IF(low, &count, count - 1))
            return 1;
    return 0;
}

/* If another value has just taken the node, the count must not stay with that one. */
VALUE_INLINE void count_value(struct kprof_value *node, kprof_u64 value)
{
    add_to_counter(&node->count, 1);
    if (read_counter(&node->value) != value)
        lower_count(node);
}

/*
 * A new value meets a full list: the rarest value loses one count, and at zero gives up its node.
 * So a count is exact while its site has seen at most 32 values, and after that a lower bound. Only
 * one writer may replace a value at a time, since two could leave half of each; the second gives
 * up.
 */
VALUE_INLINE void crowd_in(struct kprof_value *rarest, kprof_u64 value)
{
    if (lower_count(rarest) || read_counter(&rarest->count) != 1 ||
        __atomic_exchange_n(&is_replacing_value, 1, __ATOMIC_ACQUIRE))
        return;
    write_counter(&rarest->value, value);
    write_counter(&rarest->count, 1);
    KPROF_PUBLISH(&is_replacing_value, 0);
}

static KPROF_UNCOUNTED void profile_topn(kprof_u64 *counters, kprof_u64 value)
{
    struct kprof_arena *arena = KPROF_ACQUIRE(&value_arena);
    value_link *link = (value_link *)&counters[TOPN_LIST] + (KPROF_BIG_ENDIAN && !KPROF_WIDE);
    struct kprof_value *node, *rarest = 0, *fresh = 0;

    if (!arena)
        return;
    add_to_counter(&counters[TOPN_TOTAL], 1);
    for (unsigned length = 0; length < TOPN_VALUES_MAX; length++, link = &node->next) {
        node = KPROF_ACQUIRE(link);
        if (!node && !fresh && !(fresh = new_value(arena, value)))
            return;
        if (!node && KPROF_SWAP_IF(link, &node, fresh)) {
            add_to_counter(&counters[TOPN_LENGTH], 1);
            return;
        }
        if (read_counter(&node->value) == value) {
            count_value(node, value);
            return;
        }
        if (!rarest || read_counter(&node->count) < read_counter(&rarest->count))
            rarest = node;
    }
    crowd_in(rarest, value);
}

/* The callee reports its own identity, if the last indirect call on this CPU was to it. */
static KPROF_UNCOUNTED void profile_indirect_call(kprof_u64 identity, void *function)
{
    kprof_u64 *counters = KPROF_PEEK(&__gcov_indirect_call.counters);

    if (__atomic_exchange_n(&__gcov_indirect_call.callee, 0, __ATOMIC_RELAXED) == function &&
        counters)
        profile_topn(counters, identity);
}

#define PROFILER(name, function)                                      \
    __typeof__(function)(name) __attribute__((__alias__(#function))); \
    __typeof__(function) name##_atomic __attribute__((__alias__(#function)))

PROFILER(__gcov_interval_profiler, profile_interval);
PROFILER(__gcov_pow2_profiler, profile_pow2);
PROFILER(__gcov_average_profiler, profile_average);
PROFILER(__gcov_ior_profiler, profile_ior);
PROFILER(__gcov_topn_values_profiler, profile_topn);
PROFILER(__gcov_indirect_call_profiler_v4, profile_indirect_call);

void kprof_values_pause(void)
{
    __atomic_store_n(&value_arena, 0, __ATOMIC_SEQ_CST);
}

void kprof_values_resume(struct kprof_arena *arena, int free_slots)
{
    if (free_slots)
        KPROF_POKE(&arena->values_used, 0);
    kprof_count_take(&arena->values_dropped);
    write_counter(&__gcov_time_profiler_counter, 0);
    KPROF_PUBLISH(&value_arena, arena);
}

#endif
