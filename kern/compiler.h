/* The compiler extensions that the core relies on; GCC and Clang have them all. */
#ifndef KPROF_COMPILER_H
#define KPROF_COMPILER_H

#include "../arch/arch.h"
#include "../include/kprof/base.h"

/* For code that a hook can reach: instrumenting it would recurse. */
#define KPROF_INLINE static inline __attribute__((__always_inline__, __unused__)) KPROF_UNTRACED
#define KPROF_NOINLINE __attribute__((__noinline__))

/*
 * KPROF_SENDS marks code that a stream runs. It has no hooks, or sending would make more to send.
 * KPROF_PART marks a function of the dump that streams share; without streams it is static.
 */
#if KPROF_WITH_STREAM
#define KPROF_SENDS KPROF_UNTRACED
#define KPROF_PART KPROF_UNTRACED
#else
#define KPROF_SENDS
#define KPROF_PART static
#endif

/* For the parameters of the stubs that stand in for a feature which is left out. */
#define KPROF_UNUSED __attribute__((__unused__))

/* At -Os, short cuts are left out and longer helpers are called rather than copied. */
#ifdef __OPTIMIZE_SIZE__
#define KPROF_SMALL 1
#define KPROF_HELPER static __attribute__((__unused__, __noinline__)) KPROF_UNTRACED
#else
#define KPROF_SMALL 0
#define KPROF_HELPER KPROF_INLINE
#endif

#define KPROF_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define KPROF_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define KPROF_NEEDS_ATOMICS                                                             \
    (KPROF_WITH_ARCS || KPROF_HAS_PROCESSES || KPROF_HAS_TALLY || KPROF_WITH_MODULES || \
     KPROF_WITH_COVERAGE || KPROF_WITH_MEASURES || KPROF_WITH_TRACE || KPROF_WITH_STREAM)

#if !KPROF_HAS_ATOMICS && KPROF_NEEDS_ATOMICS && defined(KPROF_ARCH_MASK)
#include "masked_atomics.h"
#endif

#if KPROF_HAS_ATOMICS || (KPROF_NEEDS_ATOMICS && defined(KPROF_ARCH_MASK))
#define KPROF_PEEK(word) __atomic_load_n(word, __ATOMIC_RELAXED)
#define KPROF_POKE(word, value) __atomic_store_n(word, value, __ATOMIC_RELAXED)
#define KPROF_ACQUIRE(word) __atomic_load_n(word, __ATOMIC_ACQUIRE)
#define KPROF_PUBLISH(word, value) __atomic_store_n(word, value, __ATOMIC_RELEASE)

/* On failure, *expected becomes what the word holds. */
#define KPROF_SWAP_IF(word, expected, value) \
    __atomic_compare_exchange_n(word, expected, value, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

/* This one orders nothing, and may fail for no reason. */
#define KPROF_TRY_SWAP(word, expected, value) \
    __atomic_compare_exchange_n(word, expected, value, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)

/* These return what the word held. */
#define KPROF_ADD(word, amount) __atomic_fetch_add(word, amount, __ATOMIC_RELAXED)
#define KPROF_ADD_AFTER(word, amount) __atomic_fetch_add(word, amount, __ATOMIC_RELEASE)
#define KPROF_FENCE() __atomic_thread_fence(__ATOMIC_SEQ_CST)

#elif KPROF_NEEDS_ATOMICS
#error "this CPU has no atomic instructions, so kprof can only sample on it"
#else
/* Enough for one CPU on which one interrupt takes the samples. */
#define KPROF_FENCE() __asm__ volatile("" : : : "memory")
#define KPROF_PEEK(word) (*(volatile __typeof__(*(word)) *)(word))
#define KPROF_POKE(word, value) ((void)(KPROF_PEEK(word) = (value)))
#define KPROF_ACQUIRE(word) KPROF_PEEK(word)
#define KPROF_PUBLISH(word, value) \
    __extension__({                \
        KPROF_FENCE();             \
        KPROF_POKE(word, value);   \
    })
#define KPROF_SWAP_IF(word, expected, value)                        \
    (KPROF_PEEK(word) == *(expected) ? (KPROF_POKE(word, value), 1) \
                                     : (*(expected) = KPROF_PEEK(word), 0))
#define KPROF_ADD(word, amount) __extension__({ (KPROF_PEEK(word) += (amount)) - (amount); })
#define KPROF_ADD_AFTER KPROF_ADD
#endif

#define KPROF_QUOTE(...) #__VA_ARGS__
#define KPROF_STRING(...) KPROF_QUOTE(__VA_ARGS__)
#define KPROF_STATIC_ASSERT(name, condition) typedef char kprof_assert_##name[(condition) ? 1 : -1]

/* 2^32 divided by the golden ratio: the top bits of a product with it are well mixed. */
#define KPROF_GOLDEN 0x9e3779b1u

/* Volatile, so that the compiler cannot turn the loop into a call to memset. */
KPROF_INLINE void kprof_zero(void *memory, kprof_size bytes)
{
    typedef kprof_u32 __attribute__((__may_alias__)) any_word;
    volatile any_word *word = (volatile any_word *)memory;

    for (; bytes >= sizeof *word; bytes -= sizeof *word)
        *word++ = 0;
}

#endif
