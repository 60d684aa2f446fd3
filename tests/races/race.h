/* What the cases share: a small core for each round, and a port that knows its hooks in flight. */
#ifndef RACES_RACE_H
#define RACES_RACE_H

#include "../hosted/fixture.h"
#include "scheduler.h"

/* A case is one round: it sets a core up, runs threads together, and checks what they left. */
#define RACE(name)                 \
    static void name##_once(void); \
    static void name##_round(void) \
    {                              \
        set_up_round();            \
        name##_once();             \
    }                              \
    TEST(name)                     \
    {                              \
        run_rounds(name##_round);  \
    }                              \
    static void name##_once(void)

void set_up_round(void);

/* In a fresh round for each atomic operation of `act`, runs all of `interrupt` just before that. */
void interrupt_each_step(void (*prepare)(void), void (*act)(void), void (*interrupt)(void),
                         void (*check)(void));

/* For bookkeeping that must not order the threads. */
#define LOAD(word) __atomic_load_n(word, __ATOMIC_RELAXED)
#define STORE(word, value) __atomic_store_n(word, value, __ATOMIC_RELAXED)
#define ADD(word, amount) __atomic_fetch_add(word, amount, __ATOMIC_RELAXED)

/* Runs the statement as a hook, which the next three count and wait for. */
#define HOOK(...)         \
    do {                  \
        pass_hook_edge(); \
        __VA_ARGS__;      \
        pass_hook_edge(); \
    } while (0)
void pass_hook_edge(void);
unsigned hooks_begun(void);
unsigned hooks_ended(void);
int wait_for_hooks(void);

/* Gives the port a quiesce in half of the rounds. */
void maybe_quiesce(void);

/* Repeats a control call while another is under way. */
#define PATIENTLY(call)                                 \
    do {                                                \
        int patient_error;                              \
        while ((patient_error = (call)) == KPROF_EBUSY) \
            give_way();                                 \
        assert_ok(patient_error);                       \
    } while (0)

/* As read_back, by kprof_dump_and_reset. */
void take_back(void);

/* Every tick in `profile`, wherever it went. */
uint64_t all_ticks(void);

#endif
