/*
 * Comes before each file of the core, and lets the scheduler switch threads at each atomic
 * operation. That reaches every order of events, if ThreadSanitizer finds the other accesses sound.
 */
#ifndef RACES_ATOMICS_H
#define RACES_ATOMICS_H

#include "scheduler.h"

#define RACE_ORDER(order) (race_fault == FAULT_UNORDERED ? __ATOMIC_RELAXED : (order))
#define RACE_POINT(name, ...) (maybe_switch(), (name)(__VA_ARGS__))

/* `race_old` is what the word held. It stores `value` if `condition` holds, and gives `result`. */
#define RACE_DIVIDED(word, condition, value, result)                      \
    __extension__({                                                       \
        __auto_type race_old = (__atomic_load_n)(word, __ATOMIC_SEQ_CST); \
        maybe_switch();                                                   \
        if (condition)                                                    \
            (__atomic_store_n)(word, value, __ATOMIC_SEQ_CST);            \
        result;                                                           \
    })

#define __atomic_load_n(word, order) RACE_POINT(__atomic_load_n, word, RACE_ORDER(order))
#define __atomic_store_n(word, value, order) \
    RACE_POINT(__atomic_store_n, word, value, RACE_ORDER(order))
#define __atomic_add_fetch(word, value, order) \
    RACE_POINT(__atomic_add_fetch, word, value, RACE_ORDER(order))
#define __atomic_sub_fetch(word, value, order) \
    RACE_POINT(__atomic_sub_fetch, word, value, RACE_ORDER(order))
#define __atomic_fetch_sub(word, value, order) \
    RACE_POINT(__atomic_fetch_sub, word, value, RACE_ORDER(order))
#define __atomic_fetch_or(word, value, order) \
    RACE_POINT(__atomic_fetch_or, word, value, RACE_ORDER(order))
#define __atomic_fetch_and(word, value, order) \
    RACE_POINT(__atomic_fetch_and, word, value, RACE_ORDER(order))

#define __atomic_fetch_add(word, value, order)                                         \
    (race_fault == FAULT_DIVIDED ? RACE_DIVIDED(word, 1, race_old + (value), race_old) \
                                 : RACE_POINT(__atomic_fetch_add, word, value, RACE_ORDER(order)))
#define __atomic_exchange_n(word, value, order)   \
    (race_fault == FAULT_DIVIDED                  \
         ? RACE_DIVIDED(word, 1, value, race_old) \
         : RACE_POINT(__atomic_exchange_n, word, value, RACE_ORDER(order)))
#define __atomic_compare_exchange_n(word, expected, value, weak, order, failure_order)             \
    (race_fault == FAULT_DIVIDED                                                                   \
         ? RACE_DIVIDED(word, race_old == *(expected), value,                                      \
                        race_old == *(expected) || (*(expected) = race_old, 0))                    \
         : RACE_POINT(__atomic_compare_exchange_n, word, expected, value, weak, RACE_ORDER(order), \
                      RACE_ORDER(failure_order)))

#endif
