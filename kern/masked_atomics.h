/*
 * The compiler's atomic operations, for one core that has no instructions for them. Interrupts are
 * masked from the load to the store. The compiler itself would call a library.
 */
#ifndef KPROF_MASKED_ATOMICS_H
#define KPROF_MASKED_ATOMICS_H

#define KPROF_VOLATILE(word) (*(volatile __typeof__(*(word)) *)(word))

/* Stores `result`, which is in terms of kprof_old and kprof_operand, and gives kprof_old. */
#define KPROF_MASKED(word, operand, result)                                                    \
    __extension__({                                                                            \
        __typeof__(word) kprof_word = (word);                                                  \
        __typeof__(*kprof_word) kprof_operand = (__typeof__(*kprof_word))(operand), kprof_old; \
        uintfptr_t kprof_mask = KPROF_ARCH_MASK();                                             \
        kprof_old = KPROF_VOLATILE(kprof_word);                                                \
        KPROF_VOLATILE(kprof_word) = (result);                                                 \
        KPROF_ARCH_UNMASK(kprof_mask);                                                         \
        kprof_old;                                                                             \
    })

#define __atomic_thread_fence(order) __asm__ volatile("" : : : "memory")
#define __atomic_load_n(word, order)                             \
    __extension__({                                              \
        __typeof__(*(word)) kprof_loaded = KPROF_VOLATILE(word); \
        if ((order) != __ATOMIC_RELAXED)                         \
            __atomic_thread_fence(order);                        \
        kprof_loaded;                                            \
    })
#define __atomic_store_n(word, value, order)    \
    __extension__({                             \
        if ((order) != __ATOMIC_RELAXED)        \
            __atomic_thread_fence(order);       \
        (void)(KPROF_VOLATILE(word) = (value)); \
    })
#define __atomic_exchange_n(word, value, order) KPROF_MASKED(word, value, kprof_operand)
#define __atomic_fetch_add(word, amount, order) \
    KPROF_MASKED(word, amount, kprof_old + kprof_operand)
#define __atomic_fetch_or(word, bits, order) KPROF_MASKED(word, bits, kprof_old | kprof_operand)
#define __atomic_add_fetch(word, amount, order) (__atomic_fetch_add(word, amount, order) + (amount))
#define __atomic_sub_fetch(word, amount, order) __atomic_add_fetch(word, 0 - (amount), order)
#define __atomic_compare_exchange_n(word, expected, value, is_weak, order, failure_order)     \
    __extension__({                                                                           \
        __typeof__(*(expected)) kprof_wanted = *(expected);                                   \
        *(expected) =                                                                         \
            KPROF_MASKED(word, value, kprof_old == kprof_wanted ? kprof_operand : kprof_old); \
        *(expected) == kprof_wanted;                                                          \
    })

#endif
